//===- What the rest of a project says about a warning --------------------===//
#pragma once

#include "Core/Finding.h"
#include "Project/Project.h"

namespace warplint {

/// Makes notes of the \p Warnings in code that nothing uses or that is retired.
void weighByProject(llvm::ArrayRef<Finding *> Warnings, const Project &Inputs);

} // namespace warplint
