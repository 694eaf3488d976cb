//===- What a kernel does, in symbols -------------------------------------===//
//
// The kernel is run once on symbols, with its helpers inlined. Each branch and
// each loop's body is entered once, so code in a helper appears once for each
// call. Scalar locals are followed; arrays, structs and scalars that are
// changed through a pointer or reference are memory in the Local space.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "Analysis/Symbolic.h"
#include "llvm/ADT/SetVector.h"

namespace warplint {

/// A variable that grows by the same step in each round of a loop. At the start
/// of a round it holds `Start + Step * Round`.
struct Induction {
  const clang::VarDecl *Variable;
  Poly Start, Step;
};

/// A part of the run: code under a condition, a loop's rounds, or a call.
struct Region {
  enum Kind { Guard, Loop, Call } Is;
  /// Null at the kernel's top level.
  const Region *Parent = nullptr;
  /// The loop, the call, or the `if`, `switch`, `?:`, `&&` or `||`.
  const clang::Stmt *Code = nullptr;
  /// Not zero for the threads that enter a guard or a loop's body.
  Poly Condition = 1;
  /// The guard is what follows Code, in which some threads jump away.
  bool FollowsExit = false;

  /// \name Loops
  /// @{
  const Atom *Round = nullptr;
  std::vector<Induction> Inductions;
  /// The other followed variables that outlive a round and change in it.
  std::vector<const clang::VarDecl *> Carried;
  /// A `break` or `return` may end it before its condition does.
  bool HasExit = false;
  /// @}

  /// For a call, the definition that is run.
  const clang::FunctionDecl *Callee = nullptr;
};

/// Something that a thread does, other than to compute.
struct Event {
  enum Kind {
    /// `a[i] += x` is a Load and then a Store, with one Code.
    Load,
    Store,
    Atomic,
    /// `__syncthreads` and its kin, and a sync of a block or more.
    Barrier,
    /// A shuffle, a vote or `__syncwarp`.
    WarpCollective,
    Fence,
    /// Assembly, output, or a call with effects whose body is not followed.
    Opaque,
  } Is;
  /// The lvalue that is loaded or stored; otherwise the call or the statement.
  const clang::Stmt *Code = nullptr;
  /// The innermost region. Null at the kernel's top level.
  const Region *Within = nullptr;

  /// \name Loads, stores and atomics
  /// @{
  Poly Address;
  MemorySpace Space = MemorySpace::Unknown;
  clang::QualType Type;
  unsigned Bytes = 0;
  /// What is loaded, stored, or passed to the atomic.
  Poly Value;
  /// @}

  /// Of a call, without its object.
  std::vector<Poly> Arguments;
  /// For an opaque event, whether it may depend on the thread's place in its
  /// warp or block, or on other threads. `printf` and `assert` do not.
  bool MayCooperate = false;

  bool isAccess() const { return Is <= Atomic; }
  bool writes() const { return Is == Store || Is == Atomic; }
  /// The regions around it, outermost first.
  std::vector<const Region *> regions() const;
  /// The conditions of those regions, split at each `&&`.
  std::vector<Poly> conditions() const;
  const Region *innermostLoop() const;
  bool isIn(const Region *Outer) const;
};

/// One evaluation of an expression.
struct Evaluation {
  Poly Value;
  const Region *Within;
};

struct KernelModel {
  /// A definition, and no template's pattern.
  const clang::FunctionDecl *Kernel = nullptr;
  /// Why a part of the kernel was not followed: "it has a 'goto'". Nothing can
  /// be proved from the model unless this is empty.
  std::string Gap;

  AtomTable Atoms;
  /// In the order in which a thread meets them. Barriers part the phases.
  std::vector<Event> Events;
  /// Parents come first.
  std::deque<Region> Regions;
  /// The kernel and the functions that were inlined.
  llvm::SetVector<const clang::FunctionDecl *> Functions;
  /// Each place that reads `threadIdx.x` or one of its kin.
  llvm::SetVector<const clang::Expr *> BuiltinReads;
  /// Each value that is used as more than a part of a sum or product, with the
  /// region of that use. What the kernel does is a function of these.
  std::vector<Evaluation> Observed;
  llvm::DenseMap<const clang::Expr *, llvm::SmallVector<Evaluation, 1>> Values;

  /// The value that the rvalue \p E has, or that is read from the lvalue \p E.
  /// There is none if it is never evaluated, or differs from call to call.
  std::optional<Poly> valueOf(const clang::Expr *E) const;
  /// The loads, stores and atomics whose Code is \p E, but for parentheses.
  std::vector<const Event *> eventsAt(const clang::Expr *E) const;
  /// Null unless \p Loop is run in exactly one place.
  const Region *regionOf(const clang::Stmt *Loop) const;
  bool has(Event::Kind Kind) const;
  bool usesSharedMemory() const;
  /// Whether a value for which \p Matches holds is stored, or becomes a part of
  /// another, other than as the address of a load.
  bool passesOn(llvm::function_ref<bool(const Poly &)> Matches) const;
  /// Whether a default argument or a member's initializer reads `threadIdx.x`
  /// or one of its kin, so that an edit of the functions' bodies would miss it.
  bool readsIndexOutsideBodies() const;

  const Atom *threadIdx(unsigned Axis) const {
    return Atoms.builtin(LaunchVariable::ThreadIdx, Axis);
  }
  const Atom *blockIdx(unsigned Axis) const {
    return Atoms.builtin(LaunchVariable::BlockIdx, Axis);
  }
  const Atom *blockDim(unsigned Axis) const {
    return Atoms.builtin(LaunchVariable::BlockDim, Axis);
  }
  const Atom *gridDim(unsigned Axis) const {
    return Atoms.builtin(LaunchVariable::GridDim, Axis);
  }
};

/// The model of \p Kernel, built once.
const KernelModel &modelOf(const clang::FunctionDecl *Kernel,
                           DeviceAnalysis &Analysis);

/// The definitions in the user's files that are compiled from the same text as
/// \p Kernel: itself, or all instances of its template.
std::vector<const clang::FunctionDecl *>
instancesOf(const clang::FunctionDecl *Kernel, DeviceAnalysis &Analysis);

} // namespace warplint
