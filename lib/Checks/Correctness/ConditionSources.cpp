#include "Checks/Correctness/ConditionSources.h"
#include "Analysis/BlockShape.h"
#include "Analysis/SettledValue.h"
#include "Analysis/ValueSources.h"
#include "Checks/Correctness/RoundedGrid.h"
#include "Edit/Operands.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace warplint {

/// Whether a launch in sight has several warps along x, or rows along \p Axis.
static bool spansWarps(unsigned Axis, const Stmt *Code,
                       DeviceAnalysis &Analysis) {
  return llvm::any_of(
      blockShapes(Analysis.functionOf(Code), Analysis),
      [&](Shape Block) { return Block.Extent[Axis] > (Axis ? 1 : WarpSize); });
}

/// Whether \p Index differs between the warps of a block that is a warp wide.
static bool namesWarp(const Expr *Index, DeviceAnalysis &Analysis,
                      unsigned Depth = 0) {
  return contains(Index, [&](const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    std::optional<LaunchVariable> Named =
        E ? asLaunchVariable(E) : std::nullopt;
    if (Named && Named->Which == LaunchVariable::ThreadIdx)
      return Named->Axis > 0 || spansWarps(0, S, Analysis);
    return isa<DeclRefExpr>(S) && Depth < MaxNesting &&
           namesWarp(Analysis.singleDefinition(asVariable(E)), Analysis,
                     Depth + 1);
  });
}

static const CallExpr *asVote(const Expr *E) {
  const auto *Call = dyn_cast<CallExpr>(E->IgnoreParenImpCasts());
  return Call && llvm::is_contained({"__all_sync", "__any_sync"},
                                    libraryCallee(Call))
             ? Call
             : nullptr;
}

bool votesOnSharedData(const Expr *Condition, DeviceAnalysis &Analysis) {
  const CallExpr *Vote = asVote(Analysis.definitionOf(Condition));
  if (!Vote)
    return false;
  bool ReadsShared = false, ReadsOther = false;
  walkSources(Vote->getArg(1), Analysis, [&](const Expr *E) {
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
      bool IsShared = Analysis.spaceOf(Element) == MemorySpace::Shared &&
                      !namesWarp(Element->getIdx(), Analysis);
      (IsShared ? ReadsShared : ReadsOther) = true;
      return false;
    }
    ReadsOther |=
        asLaunchVariable(E) && Analysis.uniformity(E).variesIn(Scope::Block);
    return true;
  });
  return ReadsShared && !ReadsOther;
}

/// A launch that is in sight but of unknown shape often has one row.
static bool hasSeveralThreads(unsigned Axis, const Stmt *Code,
                              DeviceAnalysis &Analysis) {
  return Axis == 0 ||
         llvm::all_of(Analysis.kernelsReaching(Analysis.functionOf(Code)),
                      [&](const FunctionDecl *Kernel) {
                        return Analysis.launchesOf(Kernel).empty();
                      }) ||
         spansWarps(Axis, Code, Analysis);
}

namespace {
struct ReducedVariables {
  explicit ReducedVariables(DeviceAnalysis &) {}
  llvm::DenseMap<const VarDecl *, bool> Known;
};
} // namespace

/// Whether a function that synchronizes gets \p Variable by reference, as a
/// reduction does that leaves its result in every thread.
static bool isReducedInPlace(const VarDecl *Variable,
                             DeviceAnalysis &Analysis) {
  if (!Variable || !Analysis.escapes(Variable))
    return false;
  auto [Entry, IsNew] =
      Analysis.shared<ReducedVariables>().Known.try_emplace(Variable);
  if (IsNew)
    Entry->second =
        llvm::any_of(Analysis.usesOf(Variable), [&](const Stmt *Use) {
          const Stmt *User = Analysis.parentOf(Use);
          while (isa_and_nonnull<MemberExpr, UnaryOperator>(User))
            User = Analysis.parentOf(User);
          return isa_and_nonnull<CallExpr>(User) && Analysis.synchronizes(User);
        });
  return Entry->second;
}

bool plainlyDiffersInBlock(const Expr *Condition, DeviceAnalysis &Analysis) {
  const auto *Test = dyn_cast<BinaryOperator>(
      Analysis.definitionOf(Condition)->IgnoreParenImpCasts());
  if (Test && (Test->isRelationalOp() || Test->getOpcode() == BO_Sub)) {
    // In `p < end` or `end - p`, with `end = p + n`, the thread's part cancels
    // out.
    if (llvm::all_of(Test->children(), [&](const Stmt *Side) {
          return Analysis.uniformity(cast<Expr>(Side)).variesIn(Scope::Block);
        }))
      return false;
    // A vote that is ordered against a number has one outcome.
    if (asVote(Test->getLHS()) &&
        constantValue(Test->getRHS(), Analysis.context()) > 1)
      return false;
  }
  auto MayBeShared = [&](const Expr *E) {
    return isa<ArraySubscriptExpr>(E) &&
           llvm::is_contained({MemorySpace::Shared, MemorySpace::Unknown},
                              Analysis.spaceOf(E));
  };
  bool Differs = false;
  walkSources(Condition, Analysis, [&](const Expr *E) {
    if (std::optional<LaunchVariable> Named = asLaunchVariable(E)) {
      Differs |= Named->Which == LaunchVariable::ThreadIdx &&
                 hasSeveralThreads(Named->Axis, Condition, Analysis);
      return false;
    }
    if ((isa<ArraySubscriptExpr>(E) &&
         Analysis.spaceOf(E) == MemorySpace::Shared) ||
        (isa<DeclRefExpr>(E) && isReducedInPlace(asVariable(E), Analysis)))
      return false;
    const auto *Call = dyn_cast<CallExpr>(E);
    // All warps may vote on the same shared data.
    if (Call && Analysis.synchronizes(Call) &&
        (!llvm::is_contained({"__all_sync", "__any_sync", "__ballot_sync"},
                             libraryCallee(Call)) ||
         hasSource(Call, Analysis, MayBeShared)))
      return false;
    Differs |= assignedBy(E) && !Analysis.enclosingLoop(E) &&
               Analysis.controlUniformity(E).variesIn(Scope::Block);
    // A helper without arguments gives the thread's position.
    if ((Call && Call->getNumArgs() == 0) ||
        (isa_and_nonnull<ParmVarDecl>(asVariable(E)) &&
         !asVariable(E)->getType()->isReferenceType() &&
         !Analysis.isEverChanged(asVariable(E))))
      Differs |= Analysis.uniformity(E).variesIn(Scope::Block);
    return true;
  });
  return Differs;
}

static bool followsBlockIdx(const Expr *Value, DeviceAnalysis &Analysis) {
  return hasSource(Value, Analysis, [](const Expr *E) {
    std::optional<LaunchVariable> Named = asLaunchVariable(E);
    return Named && Named->Which == LaunchVariable::BlockIdx;
  });
}

bool supposesSeveralWarps(const Expr *Condition, DeviceAnalysis &Analysis) {
  return !Analysis.uniformity(Condition).variesIn(Scope::Warp) &&
         followsBlockIdx(Condition, Analysis) &&
         llvm::none_of(llvm::seq(3U), [&](unsigned Axis) {
           return spansWarps(Axis, Condition, Analysis);
         });
}

bool testsEdge(const Expr *Condition, DeviceAnalysis &Analysis) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
  if (Test && Test->isLogicalOp())
    return testsEdge(Test->getLHS(), Analysis) &&
           testsEdge(Test->getRHS(), Analysis);
  return Test && Test->isRelationalOp() && !followsOwnData(Test, Analysis) &&
         followsBlockIdx(Test, Analysis);
}

bool hasFixedStep(const Stmt *Loop, DeviceAnalysis &Analysis) {
  const auto *For = dyn_cast<ForStmt>(Loop);
  const auto *Step =
      For && For->getCond()
          ? dyn_cast_or_null<CompoundAssignOperator>(For->getInc())
          : nullptr;
  return Step && constantValue(Step->getRHS(), Analysis.context());
}

static bool callsRounding(const Expr *E) {
  const FunctionDecl *Callee = isa<CallExpr>(E) ? calleeOf(E) : nullptr;
  return Callee && Callee->getIdentifier() && E->getType()->isIntegerType() &&
         (Callee->getName().contains_insensitive("round") ||
          Callee->getName().contains_insensitive("align"));
}

bool hasRoundedBound(const Expr *Condition, DeviceAnalysis &Analysis) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
  // `n * 256` as the bound, or `& ~255` on either side.
  auto IsInWholeWarps = [&](const Expr *Side) {
    std::optional<Binary> Step = asBinary(Analysis.definitionOf(Side));
    return Step && (Step->Opcode == BO_Mul || Step->Opcode == BO_And) &&
           !settledValue(Side, Analysis) &&
           settledValue(Step->Right, Analysis).value_or(1) % WarpSize == 0 &&
           (Side == Test->getRHS() || Step->Opcode == BO_And);
  };
  return Test && Test->isRelationalOp() &&
         (IsInWholeWarps(Test->getLHS()) || IsInWholeWarps(Test->getRHS()) ||
          (isLoop(Analysis.parentOf(Condition)) &&
           hasSource(Test->getRHS(), Analysis, callsRounding)));
}

bool restsOnHostSizes(const Expr *Condition, DeviceAnalysis &Analysis) {
  if (followsOwnData(Condition, Analysis) ||
      hasFixedStep(Analysis.parentOf(Condition), Analysis))
    return false;
  // The last block of a grid that is rounded up is seldom full.
  if (isa<IfStmt>(Analysis.parentOf(Condition)) &&
      followsBlockIdx(Condition, Analysis))
    return llvm::all_of(
        Analysis.kernelsReaching(Analysis.functionOf(Condition)),
        [&](const FunctionDecl *Kernel) {
          return !Analysis.launchesOf(Kernel).empty() &&
                 !hasRoundedGrid(Kernel, Analysis);
        });
  return hasSource(Condition, Analysis, [&](const Expr *E) {
    const VarDecl *Named = asVariable(E);
    bool IsGiven =
        Named ? isa<ParmVarDecl>(Named) || !Named->hasLocalStorage() ||
                    Named->getType()->isReferenceType()
              : isa<ArraySubscriptExpr, MemberExpr, CXXMemberCallExpr>(E);
    return IsGiven && E->getType()->isIntegerType() && !asLaunchVariable(E) &&
           !settledValue(E, Analysis) &&
           !Analysis.uniformity(E).variesIn(Scope::Block);
  });
}

} // namespace warplint
