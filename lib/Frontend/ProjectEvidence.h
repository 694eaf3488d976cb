//===- What the rest of a project says about a warning --------------------===//
#pragma once

#include "Core/Finding.h"
#include "Project/Project.h"

namespace warplint {

/// Makes notes of the \p Warnings in code that nothing uses, and of those about
/// streams in a project whose streams all wait for the default one.
void weighByProject(llvm::ArrayRef<Finding *> Warnings, const Project &Inputs);

} // namespace warplint
