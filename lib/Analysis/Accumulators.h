#pragma once

#include "Analysis/DeviceAnalysis.h"

namespace warplint {

/// One place in memory that a loop keeps updating.
struct Accumulator {
  const clang::Expr *Update;
  const clang::Expr *Target;
  /// The outermost loop that could do without the memory.
  const clang::Stmt *Loop = nullptr;
  /// Every mention of the place in that loop.
  std::vector<const clang::Expr *> Mentions;
  /// What stops the compiler from keeping it in a register.
  const clang::Expr *Rival = nullptr;
};

/// The assignment that \p Update makes, overloaded or not. A step is a `+=`.
clang::BinaryOperatorKind operatorOf(const clang::Expr *Update);

/// The places that the loops in \p Code update, and that the compiler stores in
/// every round for no other reason than that another access may overlap them.
std::vector<Accumulator> accumulatorsIn(const clang::Stmt *Code,
                                        DeviceAnalysis &Analysis,
                                        bool RestrictKernels);

} // namespace warplint
