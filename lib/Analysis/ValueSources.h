//===- What a value is computed from, in its own function -----------------===//
#pragma once

#include "Analysis/DeviceAnalysis.h"

namespace warplint {

/// Walks \p Value, and all that is assigned to the variables in it. \p Visit
/// returns whether to enter an expression.
void walkSources(const clang::Expr *Value, DeviceAnalysis &Analysis,
                 llvm::function_ref<bool(const clang::Expr *)> Visit);

/// Whether \p Matches holds for any expression that walkSources visits.
bool hasSource(const clang::Expr *Value, DeviceAnalysis &Analysis,
               llvm::function_ref<bool(const clang::Expr *)> Matches);

/// Whether \p Value follows from what each thread loads for itself.
bool followsOwnData(const clang::Expr *Value, DeviceAnalysis &Analysis);

/// The same, as far as a few definitions show it. It takes no search.
bool readsOwnData(const clang::Expr *E, DeviceAnalysis &Analysis,
                  unsigned Depth = 0);

} // namespace warplint
