//===- Cooperative groups, as another spelling of a thread's position -----===//
#pragma once

#include "Analysis/DeviceAnalysis.h"

namespace warplint {

struct Group {
  enum Kind { Other, Tile, Block, Grid } Is = Other;
  /// Of a tile.
  unsigned Size = 0;
};

/// What the type of \p Object, which may be null, tells of its group.
Group groupOf(const clang::Expr *Object);

/// Recognises `block.thread_index().x` and its kin, also through a local.
std::optional<LaunchVariable> asGroupIndex(const clang::Expr *E,
                                           DeviceAnalysis &Analysis);

} // namespace warplint
