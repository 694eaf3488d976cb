#pragma once

#include "Analysis/BlockShape.h"
#include "Draft/Interval.h"
#include "llvm/ADT/DenseMap.h"

namespace warplint {

/// A launch to try out.
struct TrialLaunch {
  Shape Grid, Block;
  /// An integer parameter's value, or the values that fill an integer buffer.
  llvm::DenseMap<const clang::VarDecl *, Interval> Integers;
};

/// What a kernel may touch in one launch.
struct Footprint {
  struct Buffer {
    /// The offsets of the first and the last byte.
    Interval Bytes;
    bool IsWritten = false;
  };
  /// By pointer parameter or array. Unused ones are absent.
  llvm::DenseMap<const clang::VarDecl *, Buffer> Buffers;

  struct Axis {
    bool UsesThread = false;
    bool UsesBlock = false;
    /// How many times larger the grid must be to reach the first bound that an
    /// index along this axis is tested against.
    int64_t Shortfall = 0;
    /// The fixed number by which the block's index is multiplied, if any.
    int64_t Tile = 0;
  };
  std::array<Axis, 3> Axes;

  /// The most times that one thread runs any statement, where that is known.
  double Rounds = 1;
  /// What is done with loaded values.
  bool ComparesData = false;
  bool NeedsPositiveData = false;
  /// Why the above may be incomplete. Empty if it is not.
  std::string Gap;
  /// The work that it took to find out.
  unsigned Steps = 0;
  bool IsTooLong = false;
};

/// Runs \p Kernel on intervals, all threads and all rounds of a loop at once.
Footprint footprintOf(const clang::FunctionDecl *Kernel,
                      const TrialLaunch &Launch, DeviceAnalysis &Analysis);

} // namespace warplint
