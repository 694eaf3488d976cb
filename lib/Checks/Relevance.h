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
  /// Code for which the block waits at a barrier costs the whole block's time,
  /// so it counts only with \p OthersMayWait.
  bool runsInOneThread(const clang::Stmt *Code, bool OthersMayWait = false) {
    return isOneThread(Code, OthersMayWait, 0);
  }

private:
  bool isRoot(const clang::FunctionDecl *Function) const;
  bool isOneThread(const clang::Stmt *S, bool OthersMayWait, unsigned Depth);

  DeviceAnalysis &Analysis;
  llvm::DenseMap<const clang::FunctionDecl *, bool> Used, OneThread[2];
};

} // namespace warplint
