#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "llvm/ADT/DenseMap.h"

namespace warplint {

/// Tells the device code in which a finding would be pointless, or a guess.
class Relevance {
public:
  explicit Relevance(DeviceAnalysis &Analysis) : Analysis(Analysis) {}

  /// False for a header's helper that this unit only includes. The units that
  /// call it know its arguments and launches, and judge it.
  bool isUsed(const clang::FunctionDecl *Function);
  /// Whether \p Code is in no loop, has none, and only one thread of a block
  /// runs it.
  bool runsOnceInOneThread(const clang::Stmt *Code);
  /// Whether the kernels that run \p Function are named like ones that prepare
  /// data, as `initWeights` is. A program seldom launches those often.
  bool onlyPrepares(const clang::FunctionDecl *Function);
  bool runsInOneThread(const clang::Stmt *Code) { return isOneThread(Code, 0); }

private:
  bool isRoot(const clang::FunctionDecl *Function) const;
  bool isOneThread(const clang::Stmt *S, unsigned Depth);

  DeviceAnalysis &Analysis;
  llvm::DenseMap<const clang::FunctionDecl *, bool> Used, OneThread;
};

} // namespace warplint
