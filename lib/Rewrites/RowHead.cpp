// Whether the head of a loop lets each lane skip the rounds of the others.

#include "Rewrites/CodeText.h"
#include "Rewrites/RowLoop.h"

using namespace clang;

namespace warplint {

/// A shorter loop is not worth its shuffles.
constexpr int64_t MinRounds = 12;
/// A larger step is that of threads which share the loop already.
constexpr int64_t MaxStep = 16;

static const Induction *inductionOf(const VarDecl *Variable,
                                    const Region &Rounds) {
  for (const Induction &Each : Rounds.Inductions)
    if (Each.Variable == Variable)
      return &Each;
  return nullptr;
}

bool startsAtOrAboveZero(const RowLoop &Loop, DeviceAnalysis &Analysis) {
  if (Loop.Counted.Start)
    return Analysis.isInRange(Loop.Counted.Start, 0, INT64_MAX);
  return inductionOf(Loop.Counted.Counter, *Loop.Rounds)
             ->Start.asConstant()
             .value_or(-1) >= 0;
}

/// Whether \p Condition, once it is \p Outcome, stays so in all later rounds.
static bool settlesAt(const Expr *Condition, bool Outcome, const RowLoop &Loop,
                      const KernelModel &Model, DeviceAnalysis &Analysis) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
  if (Test && Test->isLogicalOp())
    return settlesAt(Test->getLHS(), Outcome, Loop, Model, Analysis) &&
           settlesAt(Test->getRHS(), Outcome, Loop, Model, Analysis);
  if (!Test || !Test->isRelationalOp() || !Analysis.isPure(Test) ||
      !Test->getLHS()->getType()->isIntegerType())
    return false;
  std::optional<Poly> Left = Model.valueOf(Test->getLHS());
  std::optional<Poly> Right = Model.valueOf(Test->getRHS());
  if (!Left || !Right)
    return false;
  bool IsLess = Test->getOpcode() == BO_LT || Test->getOpcode() == BO_LE;
  Poly Lead = IsLess == Outcome ? *Right - *Left : *Left - *Right;
  std::optional<Poly> Gain = Lead.strideIn(Loop.Rounds->Round);
  // As an unsigned number, a value that passes zero jumps.
  auto StaysAboveZero = [&](const Expr *Code, const Poly &Side) {
    Code = Code->IgnoreParenImpCasts();
    bool MayBeNegative =
        Code->getType()->isSignedIntegerType() &&
        !Analysis.isInRange(Code, 0, INT64_MAX) &&
        Side.reaches([](const Atom *Part) {
          return Part->Is != Atom::Builtin && Part->Is != Atom::Round;
        });
    return !Side.reaches(Loop.Rounds->Round) ||
           (!MayBeNegative &&
            llvm::all_of(Side.terms(), [](auto &T) { return T.Factor > 0; }));
  };
  return Gain && Gain->asConstant() >= 0 &&
         isFixedIn(Lead.substitute(Loop.Rounds->Round, 0), Loop.Rounds,
                   Model) &&
         (Test->getLHS()->getType()->isSignedIntegerType() ||
          (StaysAboveZero(Test->getLHS(), *Left) &&
           StaysAboveZero(Test->getRHS(), *Right)));
}

/// Whether the loop is only left at a bound that each round tests first, so
/// that every lane stops where the one thread did.
static bool endsAtBounds(const RowLoop &Loop, const KernelModel &Model,
                         DeviceAnalysis &Analysis) {
  const Stmt *Body = loopBody(Loop.code());
  Statements Rest = statementsIn(Body).drop_while([&](const Stmt *S) {
    const auto *Branch = dyn_cast<IfStmt>(S);
    if (!Branch) {
      Effects Does = Analysis.effectsOf(S);
      return isa<DeclStmt>(S) && Does.isPure() && !Does.ReadsMemory;
    }
    const Stmt *Then = Branch->getThen();
    return !Branch->getElse() && !Branch->getInit() &&
           statementsIn(Then).size() == 1 &&
           isa<BreakStmt>(statementsIn(Then)[0]) &&
           settlesAt(Branch->getCond(), true, Loop, Model, Analysis);
  });
  bool Leaves = jumpsIn(Loop.code()).Returns;
  for (const Stmt *Each : Rest)
    walk(Each, [&](const Stmt *S) {
      Leaves |= isa<BreakStmt>(S);
      return !isLoop(S) && !isa<SwitchStmt>(S);
    });
  return !Leaves;
}

/// Reads a loop that is no counted one, but tests an index or a pointer that
/// each round moves.
static bool readCursorHead(RowLoop &Loop, const KernelModel &Model,
                           DeviceAnalysis &Analysis) {
  const Stmt *Code = Loop.code();
  const Expr *Condition = loopCondition(Code);
  const auto *Test =
      isa<ForStmt, WhileStmt>(Code) && Condition
          ? dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts())
          : nullptr;
  while (Test && Test->getOpcode() == BO_LAnd) {
    if (!settlesAt(Test, false, Loop, Model, Analysis))
      return false;
    Test = dyn_cast<BinaryOperator>(Test->getLHS()->IgnoreParenImpCasts());
  }
  const Induction *Moving =
      Test ? inductionOf(asVariable(Test->getLHS()), *Loop.Rounds) : nullptr;
  if (!Moving || !Test->isComparisonOp() || Test->getOpcode() == BO_EQ ||
      !Analysis.isInvariantIn(Test->getRHS(), Code))
    return false;
  if (const auto *For = dyn_cast<ForStmt>(Code); For && For->getInit()) {
    Effects Start = Analysis.effectsOf(For->getInit());
    Start.WritesLocals = false;
    if (!Start.isPure())
      return false;
  }
  QualType Type = Moving->Variable->getType();
  int64_t Step = Moving->Step.asConstant().value_or(0);
  if (Type->isPointerType() && Step)
    Step /= Analysis.context()
                .getTypeSizeInChars(Type->getPointeeType())
                .getQuantity();
  LoopJumps Jumps = jumpsIn(Code);
  Loop.Step = std::abs(Step);
  Loop.Counted.Counter = Moving->Variable;
  Loop.Counted.Bound = Test->getRHS();
  Loop.Counted.Comparison = Test->getOpcode();
  Loop.Counted.CountsDown = Step < 0;
  Loop.Counted.HasExit = Jumps.Breaks || Jumps.Returns;
  return true;
}

/// Whether larger steps would take the counter past the end of its type.
static bool mayWrap(const RowLoop &Loop, DeviceAnalysis &Analysis) {
  const CountedLoop &Head = Loop.Counted;
  QualType Type = Head.Counter->getType();
  if (Type->isPointerType())
    return false;
  if (Analysis.context().getTypeSize(Type) < 32 ||
      (Head.Start && !Head.Start->IgnoreImpCasts()->getType()->isIntegerType()))
    return true;
  if (Type->isSignedIntegerType() &&
      Head.Bound->getType()->isSignedIntegerType())
    return false;
  // A counted loop's new start tests the old one.
  return Head.CountsDown || ((!Head.Loop || Head.Comparison == BO_NE) &&
                             !startsAtOrAboveZero(Loop, Analysis));
}

Refusal describeRowHead(RowLoop &Loop, const KernelModel &Model,
                        DeviceAnalysis &Analysis) {
  CountedLoop &Head = Loop.Counted;
  if (std::optional<CountedLoop> Counted =
          asCountedLoop(Loop.code(), Analysis)) {
    Head = *Counted;
    Loop.Step = Head.Step
                    ? constantValue(Head.Step, Analysis.context()).value_or(0)
                    : 1;
  } else if (!readCursorHead(Loop, Model, Analysis)) {
    return "does not count up to a bound";
  }
  if (Head.Comparison == BO_NE ? Loop.Step != 1
                               : Head.CountsDown != (Head.Comparison == BO_GT ||
                                                     Head.Comparison == BO_GE))
    return "does not count up to a bound";
  if (Head.HasExit && !endsAtBounds(Loop, Model, Analysis))
    return "may end early";
  if (Loop.Step < 1 || Loop.Step > MaxStep || mayWrap(Loop, Analysis))
    return "has a counter that cannot take larger steps";
  if (isReadAfter(Head.Counter, Loop.code(), Analysis) && !Head.DeclaresCounter)
    return "leaves a counter that is read later";
  if (Head.Loop && roundsOf(Head, Model).value_or(MinRounds) < MinRounds)
    return "has few rounds";
  return std::nullopt;
}

} // namespace warplint
