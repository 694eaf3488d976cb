#include "Checks/Correctness/UnwrittenSlots.h"
#include "Analysis/AccessPattern.h"
#include "Analysis/ValueSources.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace warplint {

/// Whether a later branch tests a bound of \p Exit again, as code does that
/// keeps clear of the unwritten slots.
static bool testsBoundAgain(const Expr *Exit, ArrayRef<Stmt *> Later,
                            DeviceAnalysis &Analysis) {
  auto IsBound = [&](const Stmt *S) {
    const auto *Name = dyn_cast<DeclRefExpr>(S);
    return Name && asVariable(Name) && asVariable(Name)->hasLocalStorage() &&
           Analysis.uniformity(Name).isUniformIn(Scope::Block) &&
           mentions(Exit, asVariable(Name));
  };
  auto TestsBound = [&](const Stmt *S) {
    const auto *If = dyn_cast<IfStmt>(S);
    return If && contains(If->getCond(), IsBound);
  };
  return llvm::any_of(Later,
                      [&](const Stmt *S) { return contains(S, TestsBound); });
}

ArrayRef<Stmt *> statementsAfter(const Stmt *S, DeviceAnalysis &Analysis) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Analysis.parentOf(S));
  if (!Block)
    return {};
  return {std::next(llvm::find(Block->body(), S)), Block->body_end()};
}

std::vector<const Expr *> slotsFilledIn(const Stmt *Code,
                                        DeviceAnalysis &Analysis) {
  std::vector<const Expr *> Fills;
  walk(Code, [&](const Stmt *S) {
    if (const Expr *Target = assignedBy(S);
        Target && Analysis.spaceOf(Target) == MemorySpace::Shared &&
        Analysis.addressUniformity(Target).variesIn(Scope::Warp))
      Fills.push_back(Target);
    return true;
  });
  return Fills;
}

std::vector<const Expr *>
slotsFilledBetween(const Expr *Exit, const Stmt *Barrier,
                   DeviceAnalysis &Analysis,
                   llvm::function_ref<bool(const Stmt *)> HasBarrier) {
  ArrayRef<Stmt *> Later = statementsAfter(Analysis.parentOf(Exit), Analysis);
  const auto *First = llvm::find_if(Later, HasBarrier);
  if (First == Later.end() || *First != Barrier ||
      testsBoundAgain(Exit, Later, Analysis))
    return {};
  std::vector<const Expr *> Fills;
  for (const Stmt *S : ArrayRef(Later.begin(), First))
    if (assignedBy(S))
      llvm::append_range(Fills, slotsFilledIn(S, Analysis));
  return Fills;
}

static std::vector<WarpAccess> samplesOf(const Expr *LValue,
                                         DeviceAnalysis &Analysis) {
  return sampleWarps({LValue, /*Writes=*/false, /*Bytes=*/1}, Analysis,
                     [](const WarpAccess &) { return true; });
}

/// Whether \p Read lies in the slot that its own thread fills, before it, or
/// whole rows further on, where a thread of the same column fills it.
static bool isInOwnColumn(const WarpAccess &Read, const WarpAccess &Fill) {
  std::optional<IndexForm> Stride = laneStrideOf(Fill);
  std::optional<int64_t> Ahead = (Read.Address - Fill.Address).asConstant();
  if (!Stride || !Ahead)
    return false;
  int64_t Slot = Stride->asConstant().value_or(1);
  int64_t Row = Slot * Fill.State.Block.Extent[0];
  return *Ahead < Slot ||
         (Fill.State.Block.Extent[1] > 1 && Row && *Ahead % Row == 0);
}

/// Whether a condition after \p Barrier holds \p Read to a size that the
/// kernel is given.
static bool isBounded(const Expr *Read, const Stmt *Barrier,
                      DeviceAnalysis &Analysis) {
  std::vector<const Expr *> Earlier = Analysis.controllingConditions(Barrier);
  auto IsGiven = [&](const Expr *E) {
    return isa_and_nonnull<ParmVarDecl>(asVariable(E));
  };
  return llvm::any_of(Analysis.controllingConditions(Read),
                      [&](const Expr *Condition) {
                        return !llvm::is_contained(Earlier, Condition) &&
                               hasSource(Condition, Analysis, IsGiven);
                      });
}

const Expr *readOfLaterSlot(ArrayRef<const Expr *> Fills, const Stmt *Barrier,
                            DeviceAnalysis &Analysis) {
  if (Fills.empty())
    return nullptr;
  llvm::DenseMap<const VarDecl *, std::vector<WarpAccess>> Filled;
  for (const Expr *Fill : Fills)
    llvm::append_range(Filled[asVariable(accessBase(Fill))],
                       samplesOf(Fill, Analysis));
  for (const Stmt *S : statementsAfter(Barrier, Analysis))
    for (const MemoryAccess &Access : memoryAccessesIn(S, Analysis)) {
      auto Slots = Filled.find(asVariable(accessBase(Access.LValue)));
      if (Access.Writes || Slots == Filled.end() || Slots->second.empty() ||
          isBounded(Access.LValue, Barrier, Analysis))
        continue;
      // The first thread's slot is the last to be left unwritten.
      auto IsSafe = [&](const WarpAccess &Read) {
        return llvm::any_of(Slots->second, [&](const WarpAccess &Fill) {
          return isInOwnColumn(Read, Fill) ||
                 (Read.Address - Fill.Address.inLane(0)).asConstant() == 0;
        });
      };
      if (!llvm::all_of(samplesOf(Access.LValue, Analysis), IsSafe))
        return Access.LValue;
    }
  return nullptr;
}

} // namespace warplint
