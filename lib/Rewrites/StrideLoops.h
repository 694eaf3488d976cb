#pragma once

#include "Rewrites/Rewrite.h"

namespace warplint {

/// No rewrite makes an index step further, unless it did so before.
constexpr int64_t MaxIndexStep = 1 << 26;

/// Tells whether the rounds of some loops can be dealt out anew among threads
/// or blocks, as when a grid-stride loop gets another grid.
class StrideLoops {
public:
  StrideLoops(const KernelModel &Model, std::vector<const Region *> Loops,
              DeviceAnalysis &Analysis)
      : Model(Model), Loops(std::move(Loops)), Analysis(Analysis) {}

  /// Rounds that stay in their block keep their shared memory.
  enum Reach { AcrossBlocks, WithinBlocks };

  /// \p IsDoneOnce says that an effect outside the loops happens equally often,
  /// however the rounds are dealt out.
  Refusal check(llvm::function_ref<bool(const Event &)> IsDoneOnce,
                Reach Moved = AcrossBlocks);

  /// Whether a floating-point sum gets its terms in another order.
  bool reordersSum() const { return ReordersSum; }
  /// Whether a round's use of shared memory may overlap the next one's.
  bool lacksBarrier() const;
  const Region *loopAround(const Event &E) const;

private:
  Refusal checkEnd(const Region &Loop) const;
  Refusal checkScratchMemory(Reach Moved) const;
  bool isCarried(const Atom *Part) const;
  bool isPartialSum(const Atom *Sum) const;
  bool addsPartialSum(const Event &E);

  const KernelModel &Model;
  std::vector<const Region *> Loops;
  DeviceAnalysis &Analysis;
  bool ReordersSum = false;
  /// Each block only sums up what its rounds add, and adds that to memory.
  bool SumsByBlock = false;
};

/// Whether a launch of \p Kernel has one thread in a block along x.
bool mayHaveOneThread(const clang::FunctionDecl *Kernel,
                      DeviceAnalysis &Analysis);

/// Whether two rounds of \p Loop may use one place, which is no race as long as
/// one thread runs both. With \p IsLone, one thread or block runs them all.
bool roundsMayShareMemory(const KernelModel &Model, const Region *Loop,
                          bool IsLone, StrideLoops::Reach Moved);

} // namespace warplint
