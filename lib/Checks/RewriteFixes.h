#pragma once

#include "Edit/EditedUnit.h"
#include "Edit/FixBuilder.h"

namespace warplint {

/// The first variants of \p Rewrite for \p Kernel, as unsafe fixes of a
/// finding.
std::vector<FixBuilder> fixesFromRewrite(llvm::StringRef Rewrite,
                                         const clang::FunctionDecl *Kernel,
                                         EditedUnit &Unit);

} // namespace warplint
