#pragma once

#include "Analysis/DeviceAnalysis.h"

namespace clang {
class ParmVarDecl;
} // namespace clang

namespace warplint {

/// A load at a thread's position that comes before the test of that position.
struct EarlyLoad {
  const clang::Expr *Code;
  const clang::Stmt *Test;
  /// The parameter that the position is tested against, if it is just one.
  const clang::ParmVarDecl *Bound;
};

/// The first such load of \p Kernel, if the threads that fail the test have no
/// effect at all. The test then shows that they exist and have no item,
/// whatever the launch is.
std::optional<EarlyLoad> findEarlyLoad(const clang::FunctionDecl *Kernel,
                                       DeviceAnalysis &Analysis);

/// The axis along which \p Index is the thread's position, if any. A bound on
/// the items says nothing about `2 * i`, or about `y * pitch + x`.
std::optional<unsigned> axisCountedBy(const clang::Expr *Index,
                                      DeviceAnalysis &Analysis);

} // namespace warplint
