//===- One block of one launch, thread by thread --------------------------===//
//
// The kernel model says what holds for every launch. A trace finds witnesses
// instead: the host code is followed to a launch, and then all threads of one
// block are run in step, with the numbers that the code gives and unknowns for
// the rest. Both arms of an undecided branch are entered. A long loop makes its
// first rounds, and then one that stands for all later ones.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Analysis/Trace/Guard.h"
#include "llvm/ADT/DenseMap.h"
#include <map>

namespace warplint::trace {

/// What a cell was given by the threads on one path.
struct Version {
  Value Held;
  Path Under;
};

struct Cell {
  unsigned Bytes = 0;
  /// The newest comes last.
  llvm::SmallVector<Version, 1> Versions;
};

/// A variable, a temporary, an allocation or a function.
struct Object {
  MemorySpace Space = MemorySpace::Local;
  const clang::ValueDecl *Declared = nullptr;
  /// The call that allocated it.
  const clang::Expr *Allocation = nullptr;
  /// In a kernel's run, the host's object that it stands for. One call may
  /// allocate many.
  const Object *OnHost = nullptr;
  std::optional<int64_t> Bytes;
  /// Changes with each write, so that a load after it gives another value.
  uint64_t Epoch = 0;

  /// The contents of a local object, by offset.
  std::map<int64_t, Cell> Cells;
  /// What its other cells derive from. Without it, nothing wrote them.
  std::optional<Value> Rest;

  /// For each byte of shared memory, Unwritten or else its Lane::Stale.
  std::vector<uint32_t> Freshness;
  static constexpr uint32_t Unwritten = UINT32_MAX;
  /// Something may have written shared memory at places that are not known.
  bool IsBlurred = false;
};

/// One execution of a statement of a `{ }` block.
struct Place {
  const clang::Stmt *Code;
  /// The statement around it, or the one that called its function.
  const Place *Parent;
  /// The number of events before it.
  unsigned Start;
  bool HasAllThreads;
};

struct Event {
  enum Kind : uint8_t {
    Read,
    Write,
    /// A read and a write in one, as by `+=`.
    Update,
    Atomic,
    Barrier,
    /// `__syncwarp`, a vote or a shuffle.
    WarpCall,
    Fence,
    /// A collective of CUB, which may hold a barrier. Address is the shared
    /// memory that it works in, if it is known to use any.
    BlockCall,
  } Is;
  /// The lvalue, or the call.
  const clang::Expr *Code;
  Path Under;
  const Place *Within;
  /// For a shuffle, the lane that each thread reads.
  Value Address;
  /// What is stored, or the mask of a WarpCall.
  Value Data;
  unsigned Bytes = 0, Alignment = 0;
  /// Which threads get here rests on a round of a loop that is not known.
  bool IsDoubtful = false;
  /// The threads that have left the kernel.
  Threads Ended;

  bool isAccess() const { return Is <= Atomic; }
  bool writes() const { return Is >= Write && Is <= Atomic; }
  bool isShared() const {
    return isAccess() && Address.Base &&
           Address.Base->Space == MemorySpace::Shared;
  }
  /// The threads that a finding may name.
  Threads witnesses() const {
    return IsDoubtful ? Threads() : Under.Active & Under.Assumed->Likely;
  }
};

/// A read of memory that nothing wrote.
struct StaleRead {
  const clang::Expr *Code;
  const Object *From;
  unsigned Thread;
  /// Absent if nothing wrote any part of the object.
  std::optional<int64_t> Offset;
  /// The number of events before it.
  unsigned Position;
  bool IsCertain;
  /// Where what was read goes to global memory, if it was seen to.
  const clang::Expr *Stored = nullptr;
};

/// Whether \p S is a `<<<>>>`, or calls `cudaLaunchKernel` or one of its
/// variants.
bool isLaunch(const clang::Stmt *S);

/// One execution of a launch.
struct Launch {
  /// Null if the unit shows no launch of the kernel.
  const clang::CallExpr *Call = nullptr;
  /// Null if it is launched through a pointer whose value is not known.
  const clang::FunctionDecl *Kernel = nullptr;
  std::array<Value, 3> Grid, Block;
  Value SharedBytes;
  /// Of a structure, the address of a copy.
  std::vector<Value> Arguments;
  const Guard *Assumed = nullptr;
  /// Some of its sizes are not the code's, but were picked from those it
  /// allows.
  bool IsSample = false;
};

/// How the threads that tested a condition took it.
struct Outcome {
  bool Differs = false;
  bool UsesThreadIndex = false;
};

/// Stands for the index of a block that may be any.
constexpr int64_t AnyBlock = -1;
using BlockIndex = std::array<int64_t, 3>;

struct Trace {
  /// Null in a trace of host code.
  const Launch *Of = nullptr;
  Shape Block;
  /// The launch does not give the block's shape.
  bool IsGuessed = false;
  BlockIndex Index = {0, 0, 0};
  /// False if the run was stopped for its length.
  bool IsComplete = true;
  /// Threads wait for each other by means that are not followed.
  bool HasOwnSynchronization = false;
  /// It came across code with an error, which may have set any value.
  bool MetUnreadCode = false;

  /// One bit for each of `threadIdx.x` and its kin that the run came across.
  unsigned VariablesRead = 0;

  std::vector<Event> Events;
  /// Accesses outside a buffer, from the rounds that Events leaves out.
  std::vector<Event> Overruns;
  std::vector<StaleRead> StaleReads;
  std::deque<Launch> Launches;
  /// The overflows that went into the size of an allocation or a copy.
  std::vector<const Overflow *> OverflowedSizes;
  /// The largest magnitude of 32-bit products, and of 64-bit values that are
  /// narrowed or compared. INT64_MAX if one was not known.
  llvm::DenseMap<const clang::Expr *, int64_t> Largest;
  /// The 32-bit offsets of unknown value into a buffer that has more elements
  /// than they can count, with that number.
  llvm::DenseMap<const clang::Expr *, int64_t> ShortOffsets;
  llvm::DenseMap<const clang::Expr *, Outcome> Outcomes;

  std::deque<Object> Objects;
  std::deque<Place> Places;
  std::deque<Overflow> Overflows;

  unsigned threads() const { return Block.size(); }
  static unsigned bitOf(LaunchVariable Variable) {
    return 1U << (Variable.Which * 3 + Variable.Axis);
  }
  bool reads(LaunchVariable Variable) const {
    return VariablesRead & bitOf(Variable);
  }
  /// Whether every such launch gets to \p E, with just these threads.
  bool isCertain(const Event &E) const {
    return !IsGuessed && !Of->IsSample && E.Under.Assumed == Of->Assumed;
  }
};

} // namespace warplint::trace
