#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "Edit/FixBuilder.h"

namespace warplint {

/// The assignment, `++` or `--` that writes to \p Target, or null.
const clang::Expr *assignmentTo(const clang::Expr *Target,
                                DeviceAnalysis &Analysis);

/// Whether \p Target is written by `++`, `--` or adding a constant.
bool isCount(const clang::Expr *Target, DeviceAnalysis &Analysis);

/// Whether the `=` that writes \p Target takes its value from the same cell, or
/// lies right under a test of it.
bool rewritesItself(const clang::Expr *Target, DeviceAnalysis &Analysis);

/// Makes the statement that updates \p Target one atomic call, or gives up.
/// The threads that race for it lie in one scope of the kind \p Among.
FixBuilder makeAtomic(const clang::Expr *Target, Scope Among, FixBuilder Fix,
                      DeviceAnalysis &Analysis);

} // namespace warplint
