#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "llvm/ADT/DenseMap.h"

namespace warplint {

/// Tells the code that this unit never runs, because a test on the way to it is
/// fixed by constants, or by the one value that all callers pass.
class FixedBranches {
public:
  explicit FixedBranches(DeviceAnalysis &Analysis) : Analysis(Analysis) {}

  bool isSwitchedOff(const clang::Stmt *S, unsigned Depth = 0);
  /// Whether the constants of \p Call keep its callee from \p S.
  bool isSkippedBy(const clang::Expr *Call, const clang::Stmt *S);

private:
  std::optional<int64_t> fixedValue(const clang::Expr *E, unsigned Depth);
  std::optional<int64_t> passedValue(const clang::ParmVarDecl *Parameter,
                                     unsigned Depth);
  bool keepsFrom(const clang::Expr *Condition, std::optional<int64_t> Outcome,
                 const clang::Stmt *S);
  /// The calls or launches of \p Function. Empty if there may be others.
  std::vector<const clang::Expr *> usesOf(const clang::FunctionDecl *Function);

  DeviceAnalysis &Analysis;
  llvm::DenseMap<const clang::FunctionDecl *, bool> IsNeverEntered;
  llvm::DenseMap<const clang::Decl *, std::optional<int64_t>> Passed;
};

} // namespace warplint
