#pragma once

#include "Frontend/ReadUnit.h"
#include "Frontend/Workers.h"

namespace warplint {

/// Making a prefix costs about one and a half parses of it.
constexpr unsigned MinSharers = 3;

/// Puts the prefixes into \p Store that will repay their making: those that
/// several of \p Jobs share and, when few files are linted, their whole
/// openings, since one of them is likely to be edited and linted again.
/// Returns whether it made any.
bool preparePrefixes(llvm::ArrayRef<Job> Jobs, const Cache &Store,
                     Disk &Validator, IncludeWalker &Walker,
                     const WorkerLimits &Limits);

} // namespace warplint
