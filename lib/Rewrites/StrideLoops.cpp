#include "Rewrites/StrideLoops.h"
#include "Analysis/Recurrences.h"
#include "Rewrites/AtomicSums.h"
#include "Rewrites/BlockSums.h"

using namespace clang;

namespace warplint {

const Region *StrideLoops::loopAround(const Event &E) const {
  auto Found =
      llvm::find_if(Loops, [&](const Region *Loop) { return E.isIn(Loop); });
  return Found == Loops.end() ? nullptr : *Found;
}

/// The same items are reached with any stride if the test, once it has failed,
/// fails for all later items.
Refusal StrideLoops::checkEnd(const Region &Loop) const {
  const Atom *Test = Loop.Condition.asAtom();
  if (Loop.HasExit || !Test || Test->Is != Atom::Less)
    return "its loop does not simply run up to a bound";
  Poly Excess = Test->Operands[0] - Test->Operands[1];
  std::optional<Poly> Step = Excess.strideIn(Loop.Round);
  bool Rises =
      Step && *Step != 0 &&
      llvm::all_of(Step->terms(), [](const Poly::Term &T) {
        return T.Factor > 0 && llvm::all_of(T.Atoms, [](const Atom *Part) {
                 return Part->Is == Atom::Builtin;
               });
      });
  if (!Rises || Excess.dependsOn(depends::OnUnknown))
    return "its loop does not simply run up to a bound";
  return std::nullopt;
}

bool StrideLoops::isCarried(const Atom *Part) const {
  return Part->Is == Atom::Carried &&
         llvm::any_of(Loops, [&](const Region *Loop) {
           return Loop->Code == Part->Code;
         });
}

/// Whether \p Sum is a variable after one of the loops, which began at zero and
/// was only added to.
bool StrideLoops::isPartialSum(const Atom *Sum) const {
  const Atom *Head =
      Sum && isCarried(Sum) ? Sum->Operands[0].asAtom() : nullptr;
  return Head && isCarried(Head) && isZero(Head->Operands[0]) &&
         llvm::any_of(recurrencesOf(Sum->Code, Analysis),
                      [&](const Recurrence &R) {
                        return R.Variable == Sum->Variable &&
                               R.Is == Recurrence::Sum;
                      }) &&
         // The terms must not come from what another variable carries.
         !Poly(Head).reaches(
             [&](const Atom *Part) { return Part != Head && isCarried(Part); });
}

/// `atomicAdd(total, sum)` after the loop, in every thread.
bool StrideLoops::addsPartialSum(const Event &E) {
  const Atom *Sum = E.Value.asAtom();
  if (!isPlainSum(E, Model) || E.Space != MemorySpace::Global ||
      !isPartialSum(Sum) || E.innermostLoop() || E.Address.dependence() ||
      llvm::any_of(E.conditions(),
                   [](const Poly &C) { return C.dependence(); }) ||
      !Analysis.context().hasSameUnqualifiedType(Sum->Variable->getType(),
                                                 E.Type))
    return false;
  ReordersSum |= !E.Type->isIntegerType();
  return true;
}

/// A thread's own memory and shared memory could carry values between rounds.
/// If nothing outside the loops touches them, each round must fill them anew.
Refusal StrideLoops::checkScratchMemory(Reach Moved) const {
  llvm::SmallPtrSet<const Atom *, 8> Written;
  bool WritesUnknown = false;
  auto IsScratch = [&](const Event &E) {
    return E.isAccess() && E.Space != MemorySpace::Global &&
           E.Space != MemorySpace::Constant &&
           ((Moved == AcrossBlocks && !SumsByBlock) ||
            E.Space != MemorySpace::Shared);
  };
  auto Named = [](const Poly &Address) {
    const Atom *Base = Address.base();
    return Base && Base->Is == Atom::Address ? Base : nullptr;
  };
  for (const Event &Next : Model.Events) {
    if (!loopAround(Next))
      continue;
    if (IsScratch(Next) && Next.writes()) {
      Written.insert(Named(Next.Address));
      WritesUnknown |= !Named(Next.Address);
    }
    if (Next.Is == Event::Opaque) {
      WritesUnknown |= Next.MayCooperate;
      for (const Poly &Argument : Next.Arguments)
        if (Named(Argument))
          Written.insert(Named(Argument));
    }
  }
  for (const Event &Next : Model.Events) {
    if (loopAround(Next) || !IsScratch(Next))
      continue;
    const Atom *Base = Named(Next.Address);
    bool IsParameter = Base && isa_and_nonnull<ParmVarDecl>(Base->Variable) &&
                       !Analysis.isEverChanged(Base->Variable);
    if (!IsParameter &&
        (WritesUnknown || (Base ? Written.contains(Base) : !Written.empty())))
      return "an array or a struct may carry values from round to round";
  }
  return std::nullopt;
}

Refusal StrideLoops::check(llvm::function_ref<bool(const Event &)> IsDoneOnce,
                           Reach Moved) {
  for (const Region *Loop : Loops)
    if (Refusal Reason = checkEnd(*Loop))
      return Reason;
  auto Carries = [&](const Poly &Value) {
    return Value.dependsOn(depends::OnRound) &&
           Value.reaches([&](const Atom *Part) { return isCarried(Part); });
  };
  const char *Carried = "its loop carries a value from round to round";
  SumsByBlock =
      Moved == AcrossBlocks &&
      onlySumsByBlock(
          Model, [&](const Event &E) { return loopAround(E) != nullptr; },
          [&](const Atom *Part) { return isPartialSum(Part); });
  for (const Region &Next : Model.Regions)
    if ((!SumsByBlock || llvm::is_contained(Loops, &Next)) &&
        Carries(Next.Condition))
      return Carried;
  for (const Event &Next : Model.Events) {
    if (SumsByBlock && !loopAround(Next) && Next.Space != MemorySpace::Local) {
      ReordersSum |= Next.Is == Event::Atomic && !Next.Type->isIntegerType();
      continue;
    }
    if (!loopAround(Next) && addsPartialSum(Next))
      continue;
    if (llvm::any_of(Next.conditions(), Carries))
      return Carried;
    if (Carries(Next.Address) || Carries(Next.Value) ||
        llvm::any_of(Next.Arguments, Carries))
      return Carried;
    bool HasEffect =
        Next.Is == Event::Opaque || (Next.writes() && isVisible(Next));
    if (HasEffect && !loopAround(Next) && !IsDoneOnce(Next))
      return "it has effects outside its loop";
  }
  return checkScratchMemory(Moved);
}

/// Whether a barrier is sure to come at the start of \p Steps, or else where
/// a branch or a loop that holds the first of them is skipped.
static bool startsWithBarrier(std::vector<const Event *> Steps) {
  while (!Steps.empty() && Steps.front()->Is == Event::Barrier) {
    const Region *Around = Steps.front()->Within;
    while (Around->Is == Region::Call)
      Around = Around->Parent;
    llvm::erase_if(Steps, [&](const Event *E) { return E->isIn(Around); });
  }
  return Steps.empty();
}

bool StrideLoops::lacksBarrier() const {
  if (SumsByBlock)
    return false;
  for (const Region *Loop : Loops) {
    std::vector<const Event *> Steps;
    bool Writes = false;
    for (const Event &Next : Model.Events) {
      bool MayBeShared =
          Next.MayCooperate ||
          (Next.isAccess() && (Next.Space == MemorySpace::Shared ||
                               Next.Space == MemorySpace::Unknown));
      if (!Next.isIn(Loop) || !(MayBeShared || Next.Is == Event::Barrier))
        continue;
      Steps.push_back(&Next);
      Writes |= Next.writes() || Next.MayCooperate;
    }
    if (Writes && Model.usesSharedMemory() && !startsWithBarrier(Steps) &&
        !startsWithBarrier({Steps.rbegin(), Steps.rend()}))
      return true;
  }
  return false;
}

bool mayHaveOneThread(const FunctionDecl *Kernel, DeviceAnalysis &Analysis) {
  return llvm::any_of(
      launchSitesOf(Kernel, Analysis).Sites,
      [](const LaunchSite *Site) { return Site->block().Extent[0] == 1; });
}

/// As `i % 256` does, unless `i / 256` tells the rounds apart again.
static bool wrapsAround(const Poly &Address, const Atom *Round) {
  auto Has = [&](Atom::Kind One, Atom::Kind Other) {
    return Address.reaches([&](const Atom *Part) {
      return (Part->Is == One || Part->Is == Other) &&
             Part->Operands[0].has(Round);
    });
  };
  return !Address.has(Round) && Has(Atom::Remainder, Atom::BitAnd) &&
         !Has(Atom::Divide, Atom::ShiftRight);
}

/// Whether each round has an address of its own: one that moves in steps, or
/// that takes both the quotient and the remainder of such a number.
static bool tellsRoundsApart(const Poly &Address, const Atom *Round) {
  return Address.strideIn(Round).value_or(0) != 0 ||
         Address.reaches([&](const Atom *Row) {
           bool IsShift = Row->Is == Atom::ShiftRight;
           return (IsShift || Row->Is == Atom::Divide) &&
                  Row->Operands[0].strideIn(Round).value_or(0) != 0 &&
                  Address.reaches([&](const Atom *Column) {
                    return IsShift ? Column->Is == Atom::BitAnd &&
                                         Column->Operands[0] == Row->Operands[0]
                                   : Column->Is == Atom::Remainder &&
                                         Column->Operands == Row->Operands;
                  });
         });
}

/// Whether \p Gap is one named size, as in `x[j + w] += x[j]`, which may be the
/// number of threads. Rounds that end at that size do not get that far.
static bool isOpenDistance(const Poly &Gap, const Region *Loop) {
  if (Gap.terms().size() != 1 || Gap.terms().front().Atoms.size() != 1)
    return false;
  const Atom *Size = Gap.terms().front().Atoms.front();
  return Size->Is == Atom::Input &&
         !Loop->Condition.reaches([&](const Atom *Test) {
           return Test->Is == Atom::Less && Test->Operands[1] == Poly(Size);
         });
}

bool roundsMayShareMemory(const KernelModel &Model, const Region *Loop,
                          bool IsLone, StrideLoops::Reach Moved) {
  auto Repeats = [&](const Poly &Address) {
    return IsLone ? !Address.has(Loop->Round)
                  : wrapsAround(Address, Loop->Round);
  };
  auto ReachesBack = [&](const Event &Store, const Event &Other) {
    if (!Other.isAccess() || !Other.isIn(Loop) || !Store.Bytes)
      return false;
    Poly Distance = Other.Address - Store.Address;
    if (Other.Is == Event::Load &&
        Other.Address.base() == Store.Address.base() &&
        (IsLone ? !Distance.asConstant() : isOpenDistance(Distance, Loop)))
      return true;
    int64_t Gap = Distance.asConstant().value_or(0);
    std::optional<Poly> Stride = Store.Address.strideIn(Loop->Round);
    if (!Gap || !Stride || Stride->terms().size() != 1)
      return false;
    // A stride is a whole number of warps, or of blocks.
    int64_t Least = Stride->terms().front().Factor;
    if (!IsLone && Stride->dependsOn(depends::OnBlockDim))
      Least *= WarpSize;
    return Gap % Least == 0;
  };
  return llvm::any_of(Model.Events, [&](const Event &E) {
    if (!E.isIn(Loop))
      return false;
    if (E.Is == Event::Opaque)
      return llvm::any_of(E.Arguments, [&](const Poly &Argument) {
        return Argument.base() && Argument.reaches(Loop->Round) &&
               Repeats(Argument);
      });
    return E.Is == Event::Store && isVisible(E) &&
           (E.Space != MemorySpace::Shared ||
            Moved == StrideLoops::WithinBlocks) &&
           (Repeats(E.Address) ||
            llvm::any_of(Model.Events, [&](const Event &Other) {
              return ReachesBack(E, Other) ||
                     (Other.Is == Event::Load && Other.isIn(Loop) &&
                      Other.Address == E.Address &&
                      E.Address.reaches(Loop->Round) &&
                      !tellsRoundsApart(E.Address, Loop->Round));
            }));
  });
}

} // namespace warplint
