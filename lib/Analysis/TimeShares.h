//===- Estimates where a kernel's time goes -------------------------------===//
//
// Costs are in units of one simple instruction. Loop lengths and branches that
// the code does not settle are guessed, so the result tells a tenth of a
// kernel's time from a hundredth, and no more.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "llvm/ADT/DenseMap.h"

namespace warplint {

namespace cost {
/// From the instructions that nvcc emits, and their throughput on sm_90.
constexpr double Conversion = 8, DoubleStep = 2, FloatDivision = 10,
                 DoubleDivision = 30, MathCall = 20, Power = 80,
                 SharedAccess = 4, GlobalAccess = 16;
} // namespace cost

class TimeShares {
public:
  explicit TimeShares(DeviceAnalysis &Analysis) : Analysis(Analysis) {}

  /// The part of a kernel's time that one unit of cost at \p Code takes, in the
  /// kernel where it is largest.
  double weightOf(const clang::Stmt *Code);

private:
  struct Estimate {
    /// Of one call, with those that it makes.
    double Cost = 1;
    /// How often each statement of the body runs in one call.
    llvm::DenseMap<const clang::Stmt *, float> Runs;
    std::optional<double> Weight;
  };

  Estimate &estimateOf(const clang::FunctionDecl *Function, unsigned Depth);
  double weightOf(const clang::FunctionDecl *Function, unsigned Depth);
  double ownCost(const clang::Stmt *S, unsigned Depth);
  double accessCost(const clang::Expr *LValue);
  double rounds(const clang::Stmt *Loop);
  double chanceOf(const clang::Expr *Condition, bool HasOtherArm);

  DeviceAnalysis &Analysis;
  llvm::DenseMap<const clang::FunctionDecl *, std::unique_ptr<Estimate>>
      Estimates;
};

/// Whether \p Code names this launch variable, or a local that is set from it.
bool dependsOnSize(const clang::Stmt *Code, LaunchVariable::Kind Size,
                   DeviceAnalysis &Analysis);

} // namespace warplint
