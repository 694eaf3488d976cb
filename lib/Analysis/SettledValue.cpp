#include "Analysis/SettledValue.h"
#include "Analysis/IntegerStep.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace warplint {

using Number = std::optional<int64_t>;

static Number fold(BinaryOperatorKind Operator, Number Left, Number Right) {
  return Left && Right ? applyOperator(Operator, *Left, *Right) : std::nullopt;
}

/// \p Value, unless \p Type would wrap it.
static Number fitted(Number Value, QualType Type, const ASTContext &Context) {
  if (!Value || Type->isDependentType() || !Type->isIntegerType())
    return std::nullopt;
  int64_t Converted = convertInteger(*Value, Type, Context);
  bool Fits =
      Converted == *Value && (*Value >= 0 || Type->isSignedIntegerType());
  return Fits || Type->isBooleanType() ? Number(Converted) : std::nullopt;
}

const Expr *settledDefinition(const VarDecl *Variable,
                              DeviceAnalysis &Analysis) {
  if (!Variable || isa<ParmVarDecl>(Variable) ||
      Variable->getType()->isReferenceType() ||
      Variable->getType().isVolatileQualified())
    return nullptr;
  if (Variable->hasLocalStorage())
    return Analysis.singleDefinition(Variable);
  // Another unit may change a variable that it can name.
  if (Variable->getType().isConstQualified() ||
      (!Variable->isExternallyVisible() && !Analysis.isEverChanged(Variable)))
    return Variable->getAnyInitializer();
  return nullptr;
}

/// \p Steps bounds the work on definitions that mention each other many times.
static Number evaluate(const Expr *E, DeviceAnalysis &Analysis, LoopRound Round,
                       int &Steps) {
  if (!E || --Steps < 0 || E->getType().isNull() ||
      !E->getType()->isIntegerType())
    return std::nullopt;
  const ASTContext &Context = Analysis.context();
  if (Number Constant = constantValue(E, Context))
    return Constant;
  auto ValueOf = [&](IntegerOperand Part) {
    return Part.Code ? evaluate(Part.Code, Analysis, Round, Steps)
                     : Part.Number;
  };
  IntegerStep Step = readStep(E, Context);
  switch (Step.Kind) {
  case IntegerStep::Number:
  case IntegerStep::Same:
    return ValueOf(Step.Left);
  case IntegerStep::Cast:
    return fitted(ValueOf(Step.Left), E->getType(), Context);
  case IntegerStep::Binary: {
    Number Left = Step.IsMul24 ? std::nullopt : ValueOf(Step.Left);
    return fitted(fold(Step.Operator, Left, Left ? ValueOf(Step.Right) : Left),
                  E->getType(), Context);
  }
  default:
    const VarDecl *Variable = asVariable(E);
    if (Variable && Variable == Round.Counter)
      return Round.Value;
    return evaluate(settledDefinition(Variable, Analysis), Analysis, Round,
                    Steps);
  }
}

Number settledValue(const Expr *E, DeviceAnalysis &Analysis, LoopRound Round) {
  int Steps = MaxNesting;
  return evaluate(E, Analysis, Round, Steps);
}

static Number afterStep(const Expr *Step, LoopRound Round,
                        DeviceAnalysis &Analysis) {
  if (const auto *Unary = dyn_cast<UnaryOperator>(Step))
    return fold(Unary->isIncrementOp() ? BO_Add : BO_Sub, Round.Value, 1);
  const auto *Assignment = dyn_cast<BinaryOperator>(Step);
  if (!Assignment)
    return std::nullopt;
  Number Operand = settledValue(Assignment->getRHS(), Analysis, Round);
  if (!Assignment->isCompoundAssignmentOp())
    return Operand;
  return fold(
      BinaryOperator::getOpForCompoundAssignment(Assignment->getOpcode()),
      Round.Value, Operand);
}

SmallVector<LoopRound> roundsOf(const ForStmt *Loop, unsigned MaxRounds,
                                DeviceAnalysis &Analysis) {
  const VarDecl *Counter = soleVariableOf(Loop->getInit());
  const Expr *Step = Loop->getInc();
  if (!Counter || !Step || asVariable(assignedBy(Step)) != Counter)
    return {};
  SmallVector<LoopRound> Rounds;
  for (Number Value = settledValue(Counter->getInit(), Analysis);
       Rounds.size() <= MaxRounds;) {
    if (!fitted(Value, Counter->getType(), Analysis.context()))
      return {};
    LoopRound Round{Counter, *Value};
    Number Continues = settledValue(Loop->getCond(), Analysis, Round);
    if (!Continues)
      return {};
    if (!*Continues)
      return Analysis.isChangedIn(Counter, Loop->getBody())
                 ? SmallVector<LoopRound>()
                 : Rounds;
    Rounds.push_back(Round);
    Value = afterStep(Step, Round, Analysis);
  }
  return {};
}

} // namespace warplint
