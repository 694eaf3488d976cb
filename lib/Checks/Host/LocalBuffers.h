#pragma once

#include "Analysis/PointerUses.h"

namespace warplint {

/// Memory that the runtime allocates for a local pointer, in one place.
struct LocalBuffer {
  const clang::VarDecl *Pointer;
  const clang::CallExpr *Allocation;
  const clang::Expr *Size;

  struct Mention {
    const clang::Expr *Name;
    std::vector<PointerUse> Uses;
  };
  /// The other places that name the pointer, in source order.
  std::vector<Mention> Mentions;

  bool has(PointerUse::Kind Kind) const;
  bool isPinned() const;
};

/// The buffers of the unit's host functions whose every mention was read.
struct LocalBuffers {
  explicit LocalBuffers(DeviceAnalysis &Analysis);
  std::vector<LocalBuffer> All;
};

} // namespace warplint
