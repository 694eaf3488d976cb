#pragma once

#include "Analysis/Trace/Trace.h"

namespace clang {
class CallExpr;
class ParmVarDecl;
} // namespace clang

namespace warplint {

/// An access that the extra threads of a rounded-up grid make too.
struct UnguardedAccess {
  const clang::Expr *Code;
  const clang::CallExpr *Launch;
  unsigned Axis;
  /// There is a test, but it lets some of them pass.
  bool IsTested;
  /// The parameter that is given the number of items, if any.
  const clang::ParmVarDecl *Bound;
};

/// The first such access for each launch and axis of \p Kernel whose number of
/// items is not a constant. It leaves out buffers that may be padded, and sizes
/// that the host tests for a remainder.
std::vector<UnguardedAccess> findUnguarded(const clang::FunctionDecl *Kernel,
                                           DeviceAnalysis &Analysis);

/// Whether some launch gives \p Access a buffer that is sized in whole blocks.
bool isFromPaddedBuffer(const clang::Expr *Access,
                        const clang::FunctionDecl *Kernel,
                        DeviceAnalysis &Analysis);

/// Whether some launch of \p Kernel rounds an unknown size up to whole blocks.
bool hasRoundedGrid(const clang::FunctionDecl *Kernel,
                    DeviceAnalysis &Analysis);

/// The last block of \p First's launch, for sizes that leave it only a few
/// items. Null unless the grid is rounded up from sizes that the kernel is
/// given and that are not known.
const trace::Trace *shortBlockOf(const trace::Trace &First,
                                 DeviceAnalysis &Analysis);
/// The first block for such sizes, also where the host may rule them out.
const trace::Trace *firstBlockOfSample(const trace::Trace &First,
                                       DeviceAnalysis &Analysis);

} // namespace warplint
