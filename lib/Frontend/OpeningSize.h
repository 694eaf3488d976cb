#pragma once

#include "Frontend/IncludeWalker.h"
#include "Frontend/Opening.h"

namespace warplint {

/// Roughly how many bytes a parse of \p Start reads. Those of the user's
/// headers are counted, and those of the system's are guessed from their names.
size_t sizeOf(const Opening &Start, const ParseSettings &Settings,
              IncludeWalker &Walker);

} // namespace warplint
