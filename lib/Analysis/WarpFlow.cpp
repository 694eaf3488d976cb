// The part of WarpEvaluator that knows about variables and conditions.

#include "Analysis/WarpEvaluator.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

using Value = WarpEvaluator::Value;

/// The constant that every launch in this unit passes for a kernel's parameter.
static std::optional<int64_t> launchedWith(const FunctionDecl *Kernel,
                                           unsigned Index,
                                           DeviceAnalysis &Analysis) {
  std::optional<int64_t> Common;
  for (const CUDAKernelCallExpr *Launch : Analysis.launchesOf(Kernel)) {
    if (Index >= Launch->getNumArgs())
      return std::nullopt;
    auto Passed = settledValue(Launch->getArg(Index), Analysis);
    if (!Passed || (Common && Common != Passed))
      return std::nullopt;
    Common = Passed;
  }
  return Common;
}

Value WarpEvaluator::argumentValue(const ParmVarDecl *Parameter,
                                   const Expr *Use) {
  const auto *Owner = dyn_cast<FunctionDecl>(Parameter->getDeclContext());
  unsigned Index = Parameter->getFunctionScopeIndex();
  if (Owner && isKernel(Owner)) {
    if (auto Constant = launchedWith(Owner, Index, Analysis))
      return IndexForm(*Constant);
    return IndexForm(Symbol{Parameter, Use});
  }
  auto *Call = find_if(State.Calls, [&](const Expr *Each) {
    return declaresSameEntity(calleeOf(Each), Owner);
  });
  if (Call == State.Calls.end())
    return opaque(Use);
  const Expr *Argument = DeviceAnalysis::argumentOf(*Call, Index);
  llvm::SaveAndRestore InCaller(
      State.Calls, decltype(State.Calls)(Call + 1, State.Calls.end()));
  if (Argument && Parameter->getType()->isReferenceType())
    return addressOf(Argument);
  return valueOf(Argument);
}

/// For a reference, it is the address.
Value WarpEvaluator::initialValue(const VarDecl *Variable, const Expr *Use) {
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(Variable))
    return argumentValue(Parameter, Use);
  if (!Variable->hasLocalStorage() || !Variable->getInit())
    return std::nullopt;
  if (Variable->getType()->isReferenceType())
    return addressOf(Variable->getInit());
  return valueOf(Variable->getInit());
}

Value WarpEvaluator::afterWrite(const VarDecl *Variable, const Expr *Write,
                                const Value &Before) {
  const Expr *Target = assignedBy(Write);
  if (const auto *Step = dyn_cast<UnaryOperator>(Write))
    return binaryValue(Step->isIncrementOp() ? BO_Add : BO_Sub, Target, Target,
                       Before, IndexForm(1));
  const auto *Assignment = dyn_cast<BinaryOperator>(Write);
  if (!Assignment)
    return std::nullopt;
  llvm::SaveAndRestore Updating(Current, Update{Variable, Write, Before});
  Value Operand = valueOf(Assignment->getRHS());
  if (!Assignment->isCompoundAssignmentOp())
    return Operand;
  return binaryValue(
      BinaryOperator::getOpForCompoundAssignment(Assignment->getOpcode()),
      Write, Target, Before, Operand);
}

namespace {
/// When a write runs, seen from a use of its variable.
enum class When { Always, EachRound, Perhaps, Later };
} // namespace

static When whenOf(const Expr *Write, const Expr *Use, bool IsWrittenFirst,
                   DeviceAnalysis &Analysis) {
  if (Analysis.isWithin(Use, Write))
    return When::Later;
  const Stmt *Statement = Write, *Parent = Analysis.parentOf(Write);
  auto RunsAllOperands = [](const Stmt *S) {
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(S);
    return Binary ? !Binary->isLogicalOp()
                  : isa_and_nonnull<ParenExpr, FullExpr, CastExpr>(S);
  };
  while (RunsAllOperands(Parent))
    Parent = Analysis.parentOf(Statement = Parent);
  bool Surrounds = Parent && Analysis.isWithin(Use, Parent);
  const auto *For = dyn_cast_or_null<ForStmt>(Parent);
  if (For && Surrounds && For->getInc() == Statement &&
      !Analysis.isInInitOf(Use, For))
    return When::EachRound;
  if (!IsWrittenFirst)
    return When::Later;
  if (Surrounds &&
      (For ? For->getInit() == Statement : isa<CompoundStmt>(Parent)))
    return When::Always;
  return When::Perhaps;
}

/// Whether \p Write counts, in a loop around \p Use, how often a test holds in
/// its own lane. After the first round, lanes are then at unrelated places.
static bool countsEvents(const Expr *Write, const Expr *Use,
                         DeviceAnalysis &Analysis) {
  const Stmt *Loop = Analysis.enclosingLoop(Write);
  if (!isa<UnaryOperator>(Write) || !Loop || !Analysis.isWithin(Use, Loop))
    return false;
  for (const Stmt *S = Write; S != Loop; S = Analysis.parentOf(S))
    if (const auto *If = dyn_cast<IfStmt>(S);
        If && Analysis.uniformity(If->getCond()).variesIn(Scope::Warp))
      return true;
  return false;
}

/// Replays the writes that come before \p Use. Those that come later in a loop
/// are left out, so the result is that of the loop's first round.
namespace {
/// Spares each use of a variable a search of all its other uses.
class WriteIndex {
public:
  struct Write {
    const Expr *Assignment = nullptr;
    size_t Rank = 0;
  };
  struct Writes {
    std::vector<Write> InOrder;
    /// The place of each use among all.
    llvm::DenseMap<const Expr *, size_t> Ranks;
  };

  explicit WriteIndex(DeviceAnalysis &Analysis) : Analysis(Analysis) {}

  const Writes &of(const VarDecl *Variable) {
    auto [Entry, IsNew] = Known.try_emplace(Variable);
    Writes &Found = Entry->second;
    if (!IsNew)
      return Found;
    for (const Expr *Name : Analysis.usesOf(Variable)) {
      size_t Rank = Found.Ranks.size();
      Found.Ranks.try_emplace(Name, Rank);
      const Stmt *Parent = Analysis.parentOf(Name);
      while (isa_and_nonnull<ParenExpr>(Parent))
        Parent = Analysis.parentOf(Name = cast<Expr>(Parent));
      if (Parent && assignedBy(Parent) == Name)
        Found.InOrder.push_back({cast<Expr>(Parent), Rank});
    }
    return Found;
  }

private:
  DeviceAnalysis &Analysis;
  std::map<const VarDecl *, Writes> Known;
};
} // namespace

Value WarpEvaluator::variableValue(const VarDecl *Variable, const Expr *Use) {
  if (Current.Variable == Variable && Analysis.isWithin(Use, Current.Write))
    return Current.Before;
  if (!Variable->hasLocalStorage() || Variable->hasAttr<CUDASharedAttr>())
    return opaque(Use);
  bool Changes = Analysis.isEverChanged(Variable);
  if (Changes && (Analysis.escapes(Variable) ||
                  Variable->getDeclContext() != Analysis.functionOf(Use)))
    return opaque(Use);

  Value Now = initialValue(Variable, Use);
  const WriteIndex::Writes &Known = Analysis.shared<WriteIndex>().of(Variable);
  ArrayRef<WriteIndex::Write> Writes;
  if (Changes)
    Writes = Known.InOrder;
  StepsLeft -= Writes.size() / 8;
  for (auto [Write, Rank] : Writes) {
    if (StepsLeft < 0)
      return std::nullopt;
    bool IsWrittenFirst = Rank < Known.Ranks.lookup_or(Use, ~size_t(0));
    When Runs = whenOf(Write, Use, IsWrittenFirst, Analysis);
    Seen.Guess |= countsEvents(Write, Use, Analysis);
    if (Runs == When::Always) {
      Now = afterWrite(Variable, Write, Now);
    } else if (Runs == When::EachRound) {
      Seen.LoopCounter = true;
      bool IsAhead =
          is_contained(State.LoopsAhead, Analysis.enclosingLoop(Write));
      for (unsigned Round = 0; Round < State.Round + IsAhead; ++Round)
        Now = afterWrite(Variable, Write, Now);
    } else if (Runs == When::Perhaps && Now) {
      // Only a step that all lanes share keeps their distances.
      Value Next = afterWrite(Variable, Write, Now);
      if (Next && (*Next - *Now).isUniform())
        Now = *Now + IndexForm(Symbol{Write, Use});
      else
        Now.reset();
    }
  }
  if (!Now)
    return opaque(Use);
  // A run-time value is best known by the name that the user gave it, unless
  // that name would hide that the launch makes it the same in a whole block.
  if (std::optional<Symbol> Only = Now->asSymbol();
      Only && !Changes && !Analysis.uniformity(Use).variesIn(Scope::Block))
    return IndexForm(Symbol{Only->Identity, Use});
  return Now;
}

LaneSet WarpEvaluator::lanesWhere(const Expr *Condition, bool Outcome,
                                  unsigned Nesting) {
  const LaneSet All = LaneSet().set();
  if (Nesting > MaxNesting)
    return All;
  Condition = Condition->IgnoreParenImpCasts();
  if (const auto *Not = dyn_cast<UnaryOperator>(Condition);
      Not && Not->getOpcode() == UO_LNot)
    return lanesWhere(Not->getSubExpr(), !Outcome, Nesting + 1);
  const auto *Binary = dyn_cast<BinaryOperator>(Condition);
  if (Binary && Binary->isLogicalOp()) {
    LaneSet Left = lanesWhere(Binary->getLHS(), Outcome, Nesting + 1);
    LaneSet Right = lanesWhere(Binary->getRHS(), Outcome, Nesting + 1);
    bool NeedsBoth = (Binary->getOpcode() == BO_LAnd) == Outcome;
    return NeedsBoth ? Left & Right : Left | Right;
  }
  if (Value Known = valueOf(Condition); Known && Known->isNumeric()) {
    LaneSet Result;
    for (auto [Lane, Number] : llvm::enumerate(Known->numbers()))
      Result[Lane] = (Number != 0) == Outcome;
    return Result;
  }
  // Indices that differ by lane are equal to one value in one lane.
  if (Binary && Binary->getOpcode() == (Outcome ? BO_EQ : BO_NE)) {
    Value Left = valueOf(Binary->getLHS()), Right = valueOf(Binary->getRHS());
    if (Left && Right && !(*Left - *Right).isUniform())
      return 1;
  }
  return All;
}

/// The outcome of \p Condition, a child of \p Parent, that lets \p S run.
static std::optional<bool> outcomeFor(const Stmt *S, const Stmt *Parent,
                                      DeviceAnalysis &Analysis) {
  if (const auto *If = dyn_cast_or_null<IfStmt>(Parent)) {
    // After an `if` with two branches, either may have been the way out.
    if (!Analysis.isWithin(S, If) && If->getElse())
      return std::nullopt;
    return Analysis.isWithin(S, If->getThen());
  }
  if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Parent))
    return Analysis.isWithin(S, Choice->getTrueExpr());
  if (const auto *Logic = dyn_cast_or_null<BinaryOperator>(Parent))
    return Logic->getOpcode() == BO_LAnd;
  if (isa_and_nonnull<ForStmt, WhileStmt>(Parent) &&
      Analysis.isWithin(S, loopBody(Parent)))
    return true;
  return std::nullopt;
}

LaneSet WarpEvaluator::lanesReaching(const Stmt *S) {
  LaneSet Result = LaneSet().set();
  for (const Expr *Condition : Analysis.controllingConditions(S)) {
    const Stmt *Parent = Analysis.parentOf(Condition);
    while (isa_and_nonnull<Expr>(Parent) && !Analysis.isWithin(S, Parent))
      Parent = Analysis.parentOf(Condition = cast<Expr>(Parent));
    if (std::optional<bool> Outcome = outcomeFor(S, Parent, Analysis))
      Result &= lanesWhere(Condition, *Outcome);
  }
  if (State.Calls.empty())
    return Result;
  const Expr *Call = State.Calls.front();
  llvm::SaveAndRestore InCaller(
      State.Calls,
      decltype(State.Calls)(State.Calls.begin() + 1, State.Calls.end()));
  return Result & lanesReaching(Call);
}

} // namespace warplint
