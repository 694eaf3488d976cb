#pragma once

#include "Analysis/Trace/Traces.h"

namespace warplint::trace {

/// One thread stores to a cell of global memory that a thread of another warp
/// or block reads, or updates with an atomic, and nothing orders the two.
struct GlobalRace {
  struct Side {
    const Trace *Run;
    const Event *Access;
    unsigned Thread;
  } Store, Use;

  bool isBetweenBlocks() const { return Store.Run != Use.Run; }
};

/// The races within the block \p First and with its neighbours, one for each
/// store in the code.
std::vector<GlobalRace> findGlobalRaces(const Trace &First, Traces &All);

/// Whether a test on the way may pass for one block only.
bool maySelectBlock(const Guard *Assumed);

/// Whether two objects, perhaps of two runs, stand for the same buffer.
bool isSameBuffer(const Object *A, const Object *B);

} // namespace warplint::trace
