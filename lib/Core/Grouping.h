#pragma once

#include "Core/Finding.h"

namespace warplint {

/// Fewer findings than this are easier to read one by one.
constexpr size_t MinGroupSize = 16;

/// Folds the findings of one check, cause, kernel and class of fix into one,
/// whose fix makes all of their edits, and then folds repeats. \p Findings must
/// be normalized, and stay sorted by place.
///
/// Baselines and other filters come first, so that a group holds only what is
/// to be shown, and takes its severity from that.
void groupFindings(std::vector<Finding> &Findings);

/// Replaces each group with its members. If they are grouped in the same way
/// again, the group keeps its verdict.
void ungroupFindings(std::vector<Finding> &Findings);

} // namespace warplint
