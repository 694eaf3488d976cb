#pragma once

#include "Analysis/AccessPattern.h"

namespace warplint {

/// Whether a later round of a loop, or another block, comes for the
/// bytes beside \p Access, so that another order of work would join them.
bool isRowWalked(const MemoryAccess &Access, const WarpAccess &Sample,
                 DeviceAnalysis &Analysis);

} // namespace warplint
