//===- How a launch's grid fits the items that its kernel tests for -------===//
#pragma once

#include "Analysis/LaunchSites.h"
#include "Analysis/Trace/Trace.h"

namespace warplint {

struct Region;

/// The kernel works where `blockIdx * PerBlock + ... < Items` along one axis,
/// and on nothing further. Both are in the kernel's own terms.
struct ItemBound {
  Poly Items, PerBlock;
  /// The comparison.
  const clang::Stmt *Test;
  /// How far apart the positions of neighbouring threads are.
  Poly PerThread;
  /// Where several threads share an item, the counts above are of threads.
  int64_t ThreadsPerItem = 1;
};

/// There is none if the kernel strides over the grid, or tests several bounds.
std::optional<ItemBound> itemBoundOf(const clang::FunctionDecl *Kernel,
                                     unsigned Axis, DeviceAnalysis &Analysis);

/// The items of an axis, and how many of them the grid reaches.
struct GridReach {
  int64_t Items, Reached;
};

/// Whether the arguments of the run \p Of keep all threads from \p Part, which
/// may be null.
bool isSkippedIn(const trace::Launch &Of, const Region *Part);

/// What the host's code gives for \p Bound in the run \p Of, if all is known.
std::optional<GridReach> coverageIn(const trace::Launch &Of, unsigned Axis,
                                    const ItemBound &Bound);

/// One axis of a launch, in the host's values, which can be tried with sizes.
class GridAxis {
public:
  static std::optional<GridAxis> of(const LaunchSite &Site, unsigned Axis,
                                    const ItemBound &Bound);

  /// Whether the grid is computed from just the sizes that \p Other counts.
  bool isSizedBy(const GridAxis &Other) const;
  /// False if the block is not known, and the grid is computed without it.
  bool isDividedByBlock() const;
  bool sharesSizeWith(const GridAxis &Other) const;
  unsigned sizeCount() const { return Sizes.size(); }
  /// The coverage if every size that the items are computed from is \p Size.
  std::optional<GridReach> at(int64_t Size) const;

  Poly Items, PerBlock, Blocks;

private:
  std::vector<const Atom *> Sizes;
  int64_t ThreadsPerItem = 1;
};

/// The executions of \p Site in the runs of the host's code.
llvm::ArrayRef<const trace::Launch *> runsOf(const LaunchSite &Site,
                                             DeviceAnalysis &Analysis);

/// Whether each way to \p Site compares some size with a limit, so that it may
/// turn large inputs away.
bool isLimitedByHost(const LaunchSite &Site, DeviceAnalysis &Analysis);

/// Whether the host makes \p Items a multiple of \p PerBlock or of something
/// else, or tests for a remainder.
bool isKeptEven(const LaunchSite &Site, const Poly &Items, const Poly &PerBlock,
                DeviceAnalysis &Analysis);

/// Whether the host has tested a remainder, or `blocks * 256 == n`.
bool testsRemainder(const trace::Guard *Assumed);

} // namespace warplint
