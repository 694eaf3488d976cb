//===- What a branch's condition is computed from -------------------------===//
#pragma once

#include "Analysis/DeviceAnalysis.h"

namespace warplint {

/// Whether \p Condition is a warp's vote on what it read from shared memory
/// alone. Each warp reads the whole of that, to spare the block a reduction.
bool votesOnSharedData(const clang::Expr *Condition, DeviceAnalysis &Analysis);

/// Whether \p Condition follows, in its own function, from an axis along which
/// a block has several threads, or from a parameter that varies among them.
/// Values from shared memory and from calls are often alike by design.
bool plainlyDiffersInBlock(const clang::Expr *Condition,
                           DeviceAnalysis &Analysis);

} // namespace warplint
