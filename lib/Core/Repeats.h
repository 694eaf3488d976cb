#pragma once

#include "Core/Finding.h"

namespace warplint {

/// Leaves each function one warning of a check, the one in the deepest loop,
/// and each file one for copies of the same code. The others become notes that
/// refer to it.
void foldRepeats(std::vector<Finding> &Findings);

/// Makes each repeat a warning again.
void unfoldRepeats(std::vector<Finding> &Findings);

} // namespace warplint
