#pragma once

#include "Analysis/LaunchSites.h"
#include "clang/AST/ExprCXX.h"

namespace warplint {

/// Works out the host's expressions as they stand when one launch is made.
class HostValues {
public:
  /// The calls of each of the user's functions. A null stands for unseen ones.
  using CallerMap = llvm::DenseMap<const clang::FunctionDecl *,
                                   std::vector<const clang::CallExpr *>>;

  HostValues(const clang::CallExpr *Launch, AtomTable &Atoms,
             const CallerMap &Callers, DeviceAnalysis &Analysis)
      : Launch(Launch), Atoms(Atoms), Callers(Callers), Analysis(Analysis) {}

  Poly valueOf(const clang::Expr *E);
  /// Of a `dim3`, or of an integer that stands for one.
  Extent extentOf(const clang::Expr *Dimensions, unsigned Axis);
  bool isUnchangedUntilLaunch(const clang::Expr *Use) {
    return asVariable(Use) && originOf(Use, std::nullopt).IsStable;
  }

private:
  /// What a variable holds where it is read.
  struct Origin {
    /// The value that it was last given, if that is known.
    const clang::Expr *Definition = nullptr;
    /// The definition is that of the one member that was asked for.
    bool IsMember = false;
    /// It holds the same at the launch.
    bool IsStable = false;
  };

  Origin originOf(const clang::Expr *Use, std::optional<unsigned> Member);
  bool isMemoryKeptSince(const clang::Expr *Use);
  std::optional<Poly> pathTo(const clang::MemberExpr *Member,
                             bool IsIndirect = false);
  Poly compute(const clang::Expr *E);
  Poly variable(const clang::Expr *Use);
  std::optional<Poly> passedConstant(const clang::ParmVarDecl *Parameter);
  Poly member(const clang::MemberExpr *Member);
  Poly call(const clang::CallExpr *Call);
  std::optional<Poly> ceiling(const clang::Expr *Quotient);
  Extent locate(const clang::Expr *Dimensions, unsigned Axis);
  Poly function(const llvm::Twine &Name, std::vector<Poly> Operands);
  Poly unknown(const clang::Expr *E);

  const clang::CallExpr *Launch;
  AtomTable &Atoms;
  const CallerMap &Callers;
  DeviceAnalysis &Analysis;
  /// The parameters of the helpers that are being followed.
  llvm::DenseMap<const clang::VarDecl *, Poly> Bound;
  unsigned Depth = 0;
  int StepsLeft = 4000;
};

} // namespace warplint
