#pragma once

#include "Frontend/ReadUnit.h"

namespace warplint {

/// Files include the standard library's headers in any order and number. This
/// sorts \p Jobs into groups, and leaves each job only those common headers
/// that all of its group include, so that one prefix can hoist them for all.
void agreeOnCommonHeaders(llvm::MutableArrayRef<Job> Jobs);

} // namespace warplint
