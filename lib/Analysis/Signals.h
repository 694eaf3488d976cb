#pragma once

#include "Analysis/KernelModel.h"

namespace warplint {

/// Whether \p Access is volatile, and a thread may wait at it or for it. A flag
/// that the kernel only sets is for the host or for a later kernel.
bool maySignal(const Event &Access, const KernelModel &Model);

/// Whether \p E may poll, in a loop, for what another block or the host does.
bool mayPoll(const Event &E);

} // namespace warplint
