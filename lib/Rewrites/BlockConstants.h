#pragma once

#include "Rewrites/SiteEditor.h"

namespace warplint {

/// Where the launches compute their grids from the size of their blocks, and
/// nothing else uses that size, a new size is one new number. Returns those
/// edits, or none if \p Change needs more.
std::vector<SiteEdit>
editBlockConstants(llvm::ArrayRef<const LaunchSite *> Sites,
                   const LaunchChange &Change, EditedUnit &Unit);

/// Whether the local \p Variable may have uses that are no expressions of its
/// function: in a type, or in a branch of an `#if` or `if constexpr` not taken.
bool mayHaveUnreadUses(const clang::VarDecl *Variable, EditedUnit &Unit);

} // namespace warplint
