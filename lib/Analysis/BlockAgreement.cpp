#include "Analysis/BlockAgreement.h"
#include "Analysis/SettledValue.h"
#include "Analysis/ValueSources.h"
#include "Analysis/WarpEvaluator.h"
#include "clang/AST/ASTContext.h"
#include "llvm/Support/CheckedArithmetic.h"
#include <numeric>

using namespace clang;

namespace warplint {
namespace {

/// The rounds of the loops around a condition that are looked at.
constexpr unsigned SampledRounds = 8;

/// Whether \p Bound is rounded to whole steps, by `& ~(step - 1)` or by
/// `/ step * step`, so that no thread has a round more than another.
bool isRoundedTo(const Expr *Bound, const Expr *Step,
                 DeviceAnalysis &Analysis) {
  auto IsStep = [&](const Expr *E) {
    return isSameExpr(E, Step, Analysis.context());
  };
  Bound = Bound->IgnoreParenImpCasts();
  // The other arm is for a bound that needs no rounding.
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Bound))
    return mentions(Choice->getCond(), asVariable(Step)) &&
           (isRoundedTo(Choice->getTrueExpr(), Step, Analysis) ||
            isRoundedTo(Choice->getFalseExpr(), Step, Analysis));
  const auto *Op = dyn_cast<BinaryOperator>(Bound);
  if (!Op)
    return false;
  if (Op->getOpcode() == BO_Add)
    return IsStep(Op->getRHS()) && isRoundedTo(Op->getLHS(), Step, Analysis);
  if (Op->getOpcode() == BO_Mul)
    return IsStep(Op->getRHS()) || IsStep(Op->getLHS());
  const auto *Mask =
      dyn_cast<UnaryOperator>(Op->getRHS()->IgnoreParenImpCasts());
  const auto *Less =
      Mask && Mask->getOpcode() == UO_Not
          ? dyn_cast<BinaryOperator>(Mask->getSubExpr()->IgnoreParenImpCasts())
          : nullptr;
  return Op->getOpcode() == BO_And && Less && Less->getOpcode() == BO_Sub &&
         IsStep(Less->getLHS()) &&
         constantValue(Less->getRHS(), Analysis.context()) == 1;
}

/// The part of a list such as `i += n, ++j` that bears on \p Condition, unless
/// several do.
const Expr *stepFor(const Expr *Condition, const Expr *Steps) {
  const auto *List = dyn_cast_or_null<BinaryOperator>(Steps);
  if (!List || !List->isCommaOp())
    return Steps;
  auto Bears = [&](const Expr *Part) {
    return contains(Part, [&](const Stmt *S) {
      const VarDecl *Changed = asVariable(assignedBy(S));
      return Changed && mentions(Condition, Changed);
    });
  };
  bool LeftBears = Bears(List->getLHS());
  if (LeftBears == Bears(List->getRHS()))
    return nullptr;
  return stepFor(Condition, LeftBears ? List->getLHS() : List->getRHS());
}

/// Whether \p Operand decides \p Logic, as `N == 64` does in `N == 64 || i <
/// N`, or may do so in a template's instances.
bool mayBeSettledBy(const Expr *Operand, const BinaryOperator *Logic,
                    DeviceAnalysis &Analysis) {
  if (std::optional<int64_t> Value = settledValue(Operand, Analysis))
    return (*Value != 0) == (Logic->getOpcode() == BO_LOr);
  return Logic->getOpcode() == BO_LOr && Operand->isValueDependent() &&
         variablesIn(Operand).empty() &&
         !Analysis.uniformity(Operand).variesIn(Scope::Block);
}

/// One comparison, or one value that is tested against zero.
class Test {
public:
  Test(const Expr *Whole, const Expr *Step, DeviceAnalysis &Analysis)
      : Left(Whole), Step(Step), Analysis(Analysis) {
    const auto *Binary = dyn_cast<BinaryOperator>(Whole);
    if (Binary && (Binary->isRelationalOp() || Binary->isEqualityOp())) {
      Left = Binary->getLHS();
      Right = Binary->getRHS();
      Operator = Binary->getOpcode();
    }
  }

  Agreement inLaunchedBlocks() {
    DependsOnData =
        readsOwnData(Left, Analysis) || readsOwnData(Right, Analysis);
    Agreement Worst = Agreement::Agree;
    const FunctionDecl *Function = Analysis.functionOf(Left);
    for (Shape Block : blockShapes(Function, Analysis))
      Worst = std::max(
          Worst, Block.isKnown()
                     ? in(Block)
                     : inUnknown(Block, maxBlockThreads(Function, Analysis)));
    return Worst;
  }

private:
  Agreement inUnknown(Shape Block, unsigned MaxThreads) {
    // A loop that strides by a fixed number expects a block of that size.
    unsigned Width = MaxThreads;
    if (Step)
      Width = std::clamp<int64_t>(
          constantValue(Step, Analysis.context()).value_or(0), WarpSize,
          std::max(MaxThreads, WarpSize));
    auto Filled = [&](unsigned X, unsigned Y, unsigned Z) {
      Shape Guess{{X, Y, Z}};
      for (auto [Known, Extent] : llvm::zip(Block.Extent, Guess.Extent))
        Extent = Known ? Known : Extent;
      return Guess;
    };
    if (in(Filled(Width, 1, 1)) == Agreement::Agree &&
        in(Filled(16, 16, 2)) == Agreement::Agree)
      return Agreement::Agree;
    // What parts the first warp parts any block but a very small one.
    return Block.Extent[0] == 0 && in({{0, 1, 1}}) == Agreement::Disagree
               ? Agreement::Disagree
               : Agreement::MayDisagree;
  }

  Agreement in(Shape Block) {
    if (DependsOnData)
      return Agreement::MayDisagree;
    for (unsigned Round = 0; Round < SampledRounds; ++Round) {
      UsesCounter = false;
      Agreement Found = inRound(Block, Round);
      // The loop may have ended before a later round.
      if (Found != Agreement::Agree)
        return Round == 0 ? Found : Agreement::MayDisagree;
      if (!UsesCounter || Step)
        break;
    }
    return Agreement::Agree;
  }

  static WarpState warpAt(Shape Block, unsigned First, unsigned Threads) {
    WarpState State;
    State.Block = Block;
    unsigned Width = Block.Extent[0] ? Block.Extent[0] : WarpSize;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
      unsigned Thread = std::min(First + Lane, Threads - 1);
      State.Thread[0][Lane] = Thread % Width;
      State.Thread[1][Lane] = Thread / Width % Block.Extent[1];
      State.Thread[2][Lane] = Thread / Width / Block.Extent[1];
    }
    return State;
  }

  Agreement inRound(Shape Block, unsigned Round) {
    unsigned Threads = Block.isKnown()
                           ? std::min<uint64_t>(Block.size(), MaxBlockThreads)
                           : WarpSize;
    std::optional<IndexForm> InFirstThread;
    std::optional<int64_t> FirstOutcome;
    for (unsigned First = 0; First < Threads; First += WarpSize) {
      WarpState State = warpAt(Block, First, Threads);
      State.Round = Round;
      WarpEvaluator Warp(Analysis, State);
      WarpEvaluator::Value A = Warp.valueOf(Left),
                           B = Right ? Warp.valueOf(Right) : IndexForm(0);
      WarpEvaluator::Value Stride = Step ? Warp.valueOf(Step) : IndexForm(0);
      UsesCounter |= Warp.Seen.LoopCounter;
      DependsOnData = !A || !B || !Stride;
      if (DependsOnData || !Stride->isUniform())
        return Agreement::MayDisagree;
      IndexForm Gap = *A - *B;
      InFirstThread = InFirstThread.value_or(Gap.inLane(0));
      if (!(Gap - *InFirstThread).isNumeric() || hasVaryingSymbol(Gap))
        return Agreement::MayDisagree;

      int64_t Period = std::gcd(
          periodOf(Gap), std::gcd(periodOf(*Stride), Stride->numbers()[0]));
      for (int64_t Number : Gap.numbers()) {
        int64_t Outcome = outcome(Number, Period);
        if (Outcome != FirstOutcome.value_or(Outcome))
          return Gap.isNumeric() && Stride->isNumeric() &&
                         areNonNegative(*A, *B)
                     ? Agreement::Disagree
                     : Agreement::MayDisagree;
        FirstOutcome = Outcome;
      }
    }
    return Agreement::Agree;
  }

  /// The evaluator does not wrap unsigned numbers around.
  static bool areNonNegative(const IndexForm &A, const IndexForm &B) {
    return *llvm::min_element(A.numbers()) >= 0 &&
           *llvm::min_element(B.numbers()) >= 0;
  }

  /// A symbol is the same within a warp, but need not be in the next.
  bool hasVaryingSymbol(const IndexForm &Form) const {
    for (const IndexForm::Term &Term : Form.terms())
      for (const Symbol &Unknown : Term.Symbols)
        if (Analysis.uniformity(Unknown.Spelling).variesIn(Scope::Block))
          return true;
    return false;
  }

  /// A mask leaves a multiple of its lowest bit.
  int64_t periodOf(const Symbol &Unknown) const {
    const auto *And = dyn_cast<BinaryOperator>(
        Analysis.definitionOf(Unknown.Spelling)->IgnoreParenImpCasts());
    if (!And || And->getOpcode() != BO_And)
      return 1;
    auto Mask = static_cast<uint32_t>(
        constantValue(And->getRHS(), Analysis.context()).value_or(0));
    return Mask ? Mask & -Mask : 1;
  }

  /// The unknown part of \p Form is a multiple of this.
  int64_t periodOf(const IndexForm &Form) const {
    int64_t Period = 0;
    for (const IndexForm::Term &Term : Form.terms()) {
      int64_t Factor = Term.Factor[0];
      for (const Symbol &Unknown : Term.Symbols)
        Factor = llvm::checkedMul(Factor, periodOf(Unknown)).value_or(Factor);
      Period = std::gcd(Period, Factor == INT64_MIN ? 1 : Factor);
    }
    return Period;
  }

  /// Equal for two gaps that pass the test alike, whatever multiple of
  /// \p Period is added to both.
  int64_t outcome(int64_t Gap, int64_t Period) const {
    if (Operator == BO_EQ || Operator == BO_NE)
      return (Period ? Gap % Period : Gap) == 0 ? Gap : INT64_MIN;
    Gap -= Operator == BO_LE || Operator == BO_GT;
    return Period ? llvm::divideFloorSigned(Gap, Period) : Gap < 0;
  }

  const Expr *Left;
  const Expr *Right = nullptr;
  BinaryOperatorKind Operator = BO_NE;
  /// What a `for` adds to the tested counter, or takes from it.
  const Expr *Step;
  DeviceAnalysis &Analysis;
  bool UsesCounter = false;
  bool DependsOnData = false;
};

} // namespace

Agreement agreementOn(const Expr *Condition, DeviceAnalysis &Analysis) {
  const Stmt *Owner = Analysis.parentOf(Condition);
  if (isa_and_nonnull<SwitchStmt>(Owner))
    return Agreement::MayDisagree;
  const Expr *Step = nullptr;
  if (isLoop(Owner)) {
    const auto *For = dyn_cast<ForStmt>(Owner);
    const Expr *Moves = For ? stepFor(Condition, For->getInc()) : nullptr;
    const auto *Adds = dyn_cast_or_null<BinaryOperator>(Moves);
    const VarDecl *Counter = Moves ? asVariable(assignedBy(Moves)) : nullptr;
    if (!Counter || Analysis.isChangedIn(Counter, For->getBody()))
      return Agreement::MayDisagree;
    if (Adds && (Adds->getOpcode() == BO_AddAssign ||
                 Adds->getOpcode() == BO_SubAssign))
      Step = Adds->getRHS();
    // A constant step is left to the evaluation, which also checks the start.
    if (const auto *Less = dyn_cast<BinaryOperator>(Condition);
        Step && Less && Less->getOpcode() == BO_LT &&
        asVariable(Less->getLHS()) == Counter &&
        !constantValue(Step, Analysis.context()) &&
        !Analysis.uniformity(Step).variesIn(Scope::Block) &&
        !Analysis.uniformity(Less->getRHS()).variesIn(Scope::Block) &&
        isRoundedTo(Analysis.definitionOf(Less->getRHS()), Step, Analysis))
      return Agreement::Agree;
  }

  SmallVector<const Expr *> Pending{Condition};
  Agreement Worst = Agreement::Agree;
  unsigned Tests = 0;
  while (!Pending.empty()) {
    const Expr *Part = Pending.pop_back_val()->IgnoreParenImpCasts();
    const auto *Binary = dyn_cast<BinaryOperator>(Part);
    const auto *Unary = dyn_cast<UnaryOperator>(Part);
    if (Binary && Binary->isLogicalOp()) {
      if (mayBeSettledBy(Binary->getLHS(), Binary, Analysis) ||
          mayBeSettledBy(Binary->getRHS(), Binary, Analysis))
        continue;
      Pending.append({Binary->getLHS(), Binary->getRHS()});
    } else if (Unary && Unary->getOpcode() == UO_LNot) {
      Pending.push_back(Unary->getSubExpr());
    } else {
      ++Tests;
      if (Analysis.uniformity(Part).variesIn(Scope::Block))
        Worst = std::max(Worst, Test(Part, Step, Analysis).inLaunchedBlocks());
    }
  }
  // One test may make up for another.
  return Tests == 1 ? Worst : std::min(Worst, Agreement::MayDisagree);
}

} // namespace warplint
