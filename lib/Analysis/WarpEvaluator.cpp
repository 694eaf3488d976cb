// The part of WarpEvaluator that knows about operators and addresses.

#include "Analysis/WarpEvaluator.h"
#include "Analysis/AccessPattern.h"
#include "Analysis/Groups.h"
#include "Analysis/LibraryFunctions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

using Value = WarpEvaluator::Value;

constexpr unsigned MaxTerms = 24;
constexpr unsigned MaxSymbolsInTerm = 8;

static QualType elementType(QualType Type) {
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    return Array->getElementType();
  return Type->isPointerType() ? Type->getPointeeType() : Type;
}

QualType accessedType(const Expr *LValue) {
  unsigned Levels = 0;
  for (; LValue->isTypeDependent(); ++Levels) {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(LValue->IgnoreParens());
    if (!Element)
      break;
    LValue = Element->getLHS();
  }
  QualType Type = LValue->getType();
  while (Levels--)
    Type = elementType(Type);
  return Type;
}

WarpEvaluator::WarpEvaluator(DeviceAnalysis &Analysis, const WarpState &State,
                             RowPadding Padding)
    : Analysis(Analysis), State(State), Padding(Padding) {}

/// A template's type parameter is taken for a `float`.
std::optional<int64_t> WarpEvaluator::sizeOf(QualType Type) const {
  ASTContext &Context = Analysis.context();
  if (const auto *Array = Context.getAsConstantArrayType(Type)) {
    std::optional<int64_t> Element = sizeOf(Array->getElementType());
    return Element ? std::optional(*Element * Array->getSExtSize()) : Element;
  }
  if (Type->isTemplateTypeParmType())
    return sizeof(float);
  if (Type->isDependentType() || Type->isIncompleteType() ||
      Type->isPlaceholderType() || Type->containsErrors())
    return std::nullopt;
  return Context.getTypeSizeInChars(Type).getQuantity();
}

Value WarpEvaluator::valueOf(const Expr *E) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (Depth > MaxNesting / 2)
    StepsLeft = 0;
  if (!E || --StepsLeft < 0 || E->getType().isNull() || E->containsErrors())
    return std::nullopt;
  Value Result = evaluate(E->IgnoreParens());
  if (!Result || StepsLeft < 0)
    return std::nullopt;
  if (Result->terms().size() > MaxTerms ||
      any_of(Result->terms(), [](const IndexForm::Term &Each) {
        return Each.Symbols.size() > MaxSymbolsInTerm;
      }))
    return opaque(E);
  return Result;
}

Value WarpEvaluator::evaluate(const Expr *E) {
  if (accessedType(E)->isArrayType())
    return addressOf(E);
  IntegerStep Step = readStep(E, Analysis.context());
  switch (Step.Kind) {
  case IntegerStep::Number:
    return IndexForm(Step.Left.Number);
  case IntegerStep::Launch:
    return launchValue(Step.Which, E);
  case IntegerStep::Same:
    return valueOf(Step.Left.Code);
  case IntegerStep::Cast:
    return castValue(cast<CastExpr>(E));
  case IntegerStep::Binary:
    return operationValue(Step, E);
  case IntegerStep::Choice:
    return choiceValue(Step, E);
  case IntegerStep::Min:
  case IntegerStep::Max:
    return extremeValue(Step, E);
  case IntegerStep::Other:
    break;
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return unaryValue(Unary);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return callValue(Call);
  if (std::optional<LaunchVariable> Which = asGroupIndex(E, Analysis))
    return launchValue(*Which, E);
  if (const VarDecl *Variable = asVariable(E);
      Variable && !Variable->getType()->isReferenceType())
    return variableValue(Variable, E);
  return opaque(E);
}

static IndexForm symbolFor(const Expr *E) {
  E = E->IgnoreParenImpCasts();
  const void *Identity = E;
  if (const VarDecl *Variable = asVariable(E))
    Identity = Variable;
  else if (const auto *Member = dyn_cast<MemberExpr>(E))
    Identity = Member->getMemberDecl();
  return IndexForm(Symbol{Identity, E});
}

Value WarpEvaluator::opaque(const Expr *E) {
  Uniformity Known = Analysis.uniformity(E);
  if (Known.variesIn(Scope::Warp))
    return std::nullopt;
  // Where no kernel calls the code, its parameters have to be taken as uniform.
  const Expr *Outermost = State.Calls.empty() ? E : State.Calls.back();
  Seen.Guess |= Known == Uniformity::unknown() &&
                E->getType()->isIntegerType() &&
                isKernel(Analysis.functionOf(Outermost));
  return symbolFor(E);
}

Value WarpEvaluator::launchValue(LaunchVariable Which, const Expr *E) {
  static const char Identities[4][3] = {};
  if (Which.Which == LaunchVariable::ThreadIdx) {
    Seen.SecondAxis |= Which.Axis > 0;
    return IndexForm(State.Thread[Which.Axis]);
  }
  if (Which.Which == LaunchVariable::BlockDim && State.Block.Extent[Which.Axis])
    return IndexForm(State.Block.Extent[Which.Axis]);
  return IndexForm(Symbol{&Identities[Which.Which][Which.Axis], E});
}

template <class Function> static IndexForm eachLane(Function Compute) {
  Lanes Result;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Result[Lane] = Compute(Lane);
  return IndexForm(Result);
}

Value WarpEvaluator::castValue(const CastExpr *Cast) {
  QualType To = Cast->getType();
  if (To->isFloatingType() || Cast->getSubExpr()->getType()->isFloatingType())
    return opaque(Cast);
  Value Operand = valueOf(Cast->getSubExpr());
  if (!Operand || To->isDependentType() || !To->isIntegerType())
    return Operand;
  unsigned Bits = Analysis.context().getIntWidth(To);
  if (Bits == 1 && !Operand->isNumeric())
    return opaque(Cast);
  if (Bits >= 32 || !Operand->isNumeric())
    return Operand;
  return eachLane([&](unsigned Lane) {
    return convertInteger(Operand->numbers()[Lane], To, Analysis.context());
  });
}

Value WarpEvaluator::unaryValue(const UnaryOperator *Unary) {
  if (Unary->getOpcode() == UO_AddrOf)
    return addressOf(Unary->getSubExpr());
  return Unary->isPostfix() ? valueOf(Unary->getSubExpr()) : opaque(Unary);
}

Value WarpEvaluator::operationValue(IntegerStep Step, const Expr *E) {
  if (Step.Operator == BO_Comma || E->getType()->isFloatingType())
    return opaque(E);
  if (Step.Operator == BO_Add && Step.Right.Code->getType()->isPointerType())
    std::swap(Step.Left, Step.Right);
  auto ValueOf = [&](IntegerOperand Part) -> Value {
    return Part.Code ? valueOf(Part.Code) : IndexForm(Part.Number);
  };
  Value Left = ValueOf(Step.Left);
  return binaryValue(Step.Operator, E, Step.Left.Code ? Step.Left.Code : E,
                     Left, ValueOf(Step.Right));
}

/// Division rounds down, as it does once an aligned symbol is added.
static int64_t applyTo(BinaryOperatorKind Operator, int64_t A, int64_t B) {
  if (Operator != BO_Div && Operator != BO_Rem)
    return applyOperator(Operator, A, B).value_or(0);
  if (B <= 0)
    return 0;
  return Operator == BO_Div ? llvm::divideFloorSigned(A, B) : llvm::mod(A, B);
}

/// The operators that are not polynomial, of which \p E is the result.
static Value nonlinear(BinaryOperatorKind Operator, const Expr *E,
                       const IndexForm &Left, const IndexForm &Right) {
  IndexForm OfNumbers = eachLane([&](unsigned Lane) {
    return applyTo(Operator, Left.numbers()[Lane], Right.numbers()[Lane]);
  });
  if (Left.isNumeric() && Right.isNumeric())
    return OfNumbers;
  if (Operator == BO_Shl && Right.isNumeric())
    return Left * *nonlinear(BO_Shl, E, 1, Right);
  if (Left.isUniform() && Right.isUniform())
    return symbolFor(E);
  if (!Left.hasUniformTerms() || !Right.hasUniformTerms())
    return std::nullopt;
  if (Operator == BO_Xor || Operator == BO_Or)
    return OfNumbers + symbolFor(E);
  if (!Right.isUniform())
    return std::nullopt;
  if (Operator == BO_Div || Operator == BO_Shr)
    return Right.isNumeric() ? OfNumbers + symbolFor(E) : symbolFor(E);
  if (Operator != BO_Rem && Operator != BO_And)
    return std::nullopt;
  if (!Right.isNumeric())
    return IndexForm(Left.numbers()) + symbolFor(E);
  bool DropsSymbols = uint64_t(Right.numbers()[0]) <= WarpSize;
  return DropsSymbols ? OfNumbers : OfNumbers + symbolFor(E);
}

Value WarpEvaluator::binaryValue(BinaryOperatorKind Operator, const Expr *E,
                                 const Expr *LeftOperand, const Value &Left,
                                 const Value &Right) {
  if (!Left || !Right)
    return opaque(E);
  if (Operator == BO_Mul)
    return *Left * *Right;
  if (Operator != BO_Add && Operator != BO_Sub)
    return nonlinear(Operator, E, *Left, *Right);
  std::optional<int64_t> Scale = 1;
  QualType Type = accessedType(LeftOperand);
  if (Type->isPointerType() || Type->isArrayType())
    Scale = E->getType()->isIntegerType() ? std::nullopt
                                          : sizeOf(elementType(Type));
  if (!Scale)
    return opaque(E);
  return *Left + *Right * (Operator == BO_Add ? *Scale : -*Scale);
}

Value WarpEvaluator::choiceValue(const IntegerStep &Step, const Expr *E) {
  Value Condition = valueOf(Step.Test);
  if (!Condition || !Condition->isNumeric())
    return opaque(E);
  if (std::optional<int64_t> Known = Condition->asConstant())
    return valueOf(*Known ? Step.Left.Code : Step.Right.Code);
  Value Yes = valueOf(Step.Left.Code), No = valueOf(Step.Right.Code);
  if (!Yes || !No)
    return std::nullopt;
  return *No + (*Yes - *No) * *nonlinear(BO_NE, E, *Condition, 0);
}

Value WarpEvaluator::libraryValue(const CallExpr *Call, StringRef Name) {
  if (Name != "thread_rank")
    return opaque(Call);
  Group Of = groupOf(objectOf(Call));
  int64_t Width = State.Block.Extent[0], Height = State.Block.Extent[1];
  // Without the block's width, only the first row has known ranks.
  if (Of.Is == Group::Other || (!Width && State.Thread[1] != Lanes{}) ||
      (!Height && State.Thread[2] != Lanes{}))
    return opaque(Call);
  IndexForm Rank = eachLane([&](unsigned Lane) {
    return State.Thread[0][Lane] +
           Width * (State.Thread[1][Lane] + Height * State.Thread[2][Lane]);
  });
  if (Of.Is == Group::Tile)
    return nonlinear(BO_Rem, Call, Rank, Of.Size);
  if (Of.Is == Group::Block)
    return Rank;
  return Rank + *launchValue({LaunchVariable::BlockIdx, 0}, Call) *
                    *launchValue({LaunchVariable::BlockDim, 0}, Call);
}

Value WarpEvaluator::extremeValue(const IntegerStep &Step, const Expr *E) {
  Value A = valueOf(Step.Left.Code), B = valueOf(Step.Right.Code);
  if (!A || !B)
    return opaque(E);
  if (A->isNumeric() && B->isNumeric())
    return eachLane([&](unsigned Lane) {
      auto [Low, High] = std::minmax(A->numbers()[Lane], B->numbers()[Lane]);
      return Step.Kind == IntegerStep::Min ? Low : High;
    });
  // A clamp to a bound changes nothing in a typical warp.
  if (A->isUniform() != B->isUniform())
    return A->isUniform() ? B : A;
  return opaque(E);
}

Value WarpEvaluator::callValue(const CallExpr *Call) {
  if (StringRef Name = libraryCallee(Call); !Name.empty())
    return libraryValue(Call, Name);
  const Expr *Returned = straightResultOf(calleeOf(Call));
  if (!Returned)
    return opaque(Call);
  State.Calls.insert(State.Calls.begin(), Call);
  Value Result = valueOf(Returned);
  State.Calls.erase(State.Calls.begin());
  return Result ? Result : opaque(Call);
}

Value WarpEvaluator::addressOf(const Expr *LValue) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (Depth > MaxNesting / 2 || LValue->containsErrors())
    return std::nullopt;
  LValue = LValue->IgnoreParenImpCasts();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(LValue))
    return elementAddress(Element);
  if (const auto *Member = dyn_cast<MemberExpr>(LValue))
    return memberAddress(Member);
  if (asAccessorSubscript(LValue))
    return accessorAddress(LValue);
  if (const auto *Unary = dyn_cast<UnaryOperator>(LValue);
      Unary && Unary->getOpcode() == UO_Deref)
    return valueOf(Unary->getSubExpr());
  if (const VarDecl *Variable = asVariable(LValue);
      Variable && Variable->getType()->isReferenceType())
    return initialValue(Variable, LValue);
  if (Analysis.addressUniformity(LValue).variesIn(Scope::Warp))
    return std::nullopt;
  return symbolFor(LValue);
}

Value WarpEvaluator::elementAddress(const ArraySubscriptExpr *Element) {
  ASTContext &Context = Analysis.context();
  bool IsPlain = Element->isTypeDependent();
  const Expr *Base = IsPlain ? Element->getLHS() : Element->getBase();
  QualType Type = accessedType(Element);
  std::optional<int64_t> Size = sizeOf(Type);
  Value Start = Size ? valueOf(Base) : std::nullopt;
  Value Index = valueOf(IsPlain ? Element->getRHS() : Element->getIdx());
  if (!Start || !Index)
    return std::nullopt;

  if (const auto *Array = Context.getAsConstantArrayType(
          accessedType(Base->IgnoreParenImpCasts()));
      Array && Index->isNumeric())
    for (auto [Lane, Subscript] : llvm::enumerate(Index->numbers())) {
      Seen.Underrun[Lane] = Seen.Underrun[Lane] || Subscript < 0;
      Seen.Overrun[Lane] =
          Seen.Overrun[Lane] || Subscript >= Array->getSExtSize();
    }

  const ConstantArrayType *Row = Context.getAsConstantArrayType(Type);
  if (Row && Padding.Array && containingVariable(Element) == Padding.Array) {
    while (const auto *Inner =
               Context.getAsConstantArrayType(Row->getElementType()))
      Row = Inner;
    if (int64_t Length = Row->getSExtSize())
      *Size = *Size / Length * (Length + Padding.Elements);
  }
  return *Start + *Index * *Size;
}

/// A tensor is taken to be contiguous. The length of its rows is a symbol that
/// is spelled as the tensor is.
Value WarpEvaluator::accessorAddress(const Expr *Part) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  Part = Analysis.definitionOf(Part->IgnoreParenCasts())->IgnoreParenCasts();
  const CallExpr *Subscript = asAccessorSubscript(Part);
  if (Depth > MaxNesting / 2)
    return std::nullopt;
  if (!Subscript)
    return opaque(Part);
  Value Start = accessorAddress(Subscript->getArg(0));
  Value Index = valueOf(Subscript->getArg(1));
  std::optional<int64_t> Size = sizeOf(Part->getType());
  if (!Start || !Index || !Size)
    return std::nullopt;
  if (Part->isGLValue())
    return *Start + *Index * *Size;
  return *Start + *Index * IndexForm(Symbol{calleeOf(Part), accessBase(Part)});
}

Value WarpEvaluator::memberAddress(const MemberExpr *Member) {
  const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
  if (!Field || Field->getParent()->isDependentType() ||
      Field->getParent()->isInvalidDecl() ||
      Field->getType()->isReferenceType())
    return std::nullopt;
  Value Object = Member->isArrow() ? valueOf(Member->getBase())
                                   : addressOf(Member->getBase());
  if (!Object)
    return std::nullopt;
  return *Object + Analysis.context().getFieldOffset(Field) / 8;
}

} // namespace warplint
