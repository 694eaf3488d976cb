#pragma once

#include "Analysis/AccessPattern.h"
#include "Edit/FixBuilder.h"

namespace warplint {

/// What it would take to lengthen the rows of a `__shared__` array.
struct PaddingPlan {
  /// The number of elements that leaves the fewest conflicts, or zero.
  RowPadding Padding;
  /// Completes "no edit, because ...".
  std::string Obstacle;
  /// Other code gets addresses in the array, and may rely on its layout.
  bool LendsAddresses = false;
  /// Each completes "right if ...".
  std::vector<std::string> Conditions;
};

PaddingPlan planPadding(const clang::VarDecl *Array, DeviceAnalysis &Analysis);

/// Whether the rows of \p Array are declared as a length plus a constant.
bool isPaddedOnPurpose(const clang::VarDecl *Array, DeviceAnalysis &Analysis);

/// Edits the declaration, with the plan's safety.
void padRows(const PaddingPlan &Plan, FixBuilder &Fix);

/// The worst conflict that \p Access has in any sampled warp.
unsigned worstDegree(const MemoryAccess &Access, DeviceAnalysis &Analysis,
                     RowPadding Padding = {});

} // namespace warplint
