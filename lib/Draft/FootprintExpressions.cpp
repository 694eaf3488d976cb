#include "Draft/FootprintRun.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

Interval FootprintRun::sizeOf(QualType Type) const {
  if (Type->isIncompleteType() || !Type->isObjectType() ||
      Type->isDependentType() || Type->containsErrors() ||
      !Type->isConstantSizeType())
    return {};
  return Interval::of(Context.getTypeSizeInChars(Type).getQuantity());
}

/// The scalar that \p E names, if the path holds its value.
const VarDecl *FootprintRun::asLocal(const Expr *E) const {
  const VarDecl *Variable = isa<DeclRefExpr>(E) ? asVariable(E) : nullptr;
  if (!Variable || !Variable->hasLocalStorage() ||
      Variable->hasAttr<CUDASharedAttr>())
    return nullptr;
  QualType Type = Variable->getType();
  if (Type->isReferenceType() && Type->getPointeeType().isConstQualified())
    Type = Type->getPointeeType();
  return Type->isScalarType() ? Variable : nullptr;
}

FootprintRun::Value FootprintRun::value(const Expr *E) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (outOfSteps())
    return {};
  if (E->containsErrors()) {
    giveUp("a part of it could not be read");
    return {};
  }
  E = E->IgnoreParens();
  if (const VarDecl *Variable = asLocal(E))
    return Analysis.isAliased(Variable) && Analysis.isEverChanged(Variable)
               ? Value()
               : Now.Locals.lookup(Variable);
  IntegerStep Step = readStep(E, Context);
  switch (Step.Kind) {
  case IntegerStep::Number:
    return {Interval::of(Step.Left.Number)};
  case IntegerStep::Launch:
    return launchValue(Step.Which);
  case IntegerStep::Same:
    return value(Step.Left.Code);
  case IntegerStep::Cast:
    return castValue(cast<CastExpr>(E));
  case IntegerStep::Binary:
    return operationValue(Step, E);
  case IntegerStep::Choice:
    return choiceValue(Step);
  case IntegerStep::Min:
  case IntegerStep::Max:
    return extremeValue(Step);
  case IntegerStep::Other:
    break;
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(E);
      Binary && Binary->isAssignmentOp())
    return assignmentValue(Binary);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return unaryValue(Unary);
  if (isa<CallExpr, CXXConstructExpr>(E))
    return E->isGLValue() ? access(call(E), E->getType(), false) : call(E);
  if (isa<ArraySubscriptExpr, MemberExpr, DeclRefExpr>(E))
    return E->isGLValue() || isa<MemberExpr>(E)
               ? access(address(E), E->getType(), false)
               : Value();
  walk(E, [&](const Stmt *Part) {
    if (Part != E)
      statement(Part);
    return Part == E;
  });
  return {};
}

FootprintRun::Value FootprintRun::launchValue(LaunchVariable Which) {
  Footprint::Axis &Axis = Result.Axes[Which.Axis];
  int64_t Threads = Launch.Block.Extent[Which.Axis],
          Blocks = Launch.Grid.Extent[Which.Axis];
  switch (Which.Which) {
  case LaunchVariable::ThreadIdx:
    Axis.UsesThread = true;
    return {{0, Threads - 1}};
  case LaunchVariable::BlockIdx:
    Axis.UsesBlock = true;
    return {{0, Blocks - 1}, nullptr, 1u << Which.Axis};
  case LaunchVariable::BlockDim:
    return {Interval::of(Threads)};
  case LaunchVariable::GridDim:
    return {Interval::of(Blocks)};
  }
  llvm_unreachable("all launch variables are handled");
}

FootprintRun::Value FootprintRun::castValue(const CastExpr *Cast) {
  if (Cast->getCastKind() == CK_ArrayToPointerDecay)
    return address(Cast->getSubExpr());
  if (Cast->getCastKind() == CK_LValueBitCast)
    return access(address(Cast), Cast->getType(), false);
  if (Cast->getCastKind() == CK_NullToPointer)
    return {Interval::of(0)};
  Value Operand = value(Cast->getSubExpr());
  QualType Type = Cast->getType();
  if (Type->isPointerType())
    return Operand;
  if (Cast->getCastKind() == CK_PointerToIntegral ||
      Cast->getCastKind() == CK_PointerToBoolean)
    Operand = {};
  if (!Type->isIntegralOrEnumerationType()) {
    Operand.Range = {};
  } else if (unsigned Bits = Context.getIntWidth(Type); Bits < 32) {
    Interval Whole = Type->isSignedIntegerOrEnumerationType()
                         ? Interval{llvm::minIntN(Bits), llvm::maxIntN(Bits)}
                         : Interval{0, int64_t(llvm::maxUIntN(Bits))};
    if (Operand.Range.Min < Whole.Min || Operand.Range.Max > Whole.Max)
      Operand.Range = Whole;
  }
  return Operand;
}

FootprintRun::Value FootprintRun::unaryValue(const UnaryOperator *Unary) {
  const Expr *Operand = Unary->getSubExpr();
  if (Unary->getOpcode() == UO_AddrOf)
    return address(Operand);
  if (Unary->getOpcode() == UO_Deref)
    return access(value(Operand), Unary->getType(), false);
  Value Old = value(Operand);
  if (Unary->isIncrementDecrementOp()) {
    Value New = combine(Unary->isIncrementOp() ? BO_Add : BO_Sub, Old,
                        Operand->getType(), {Interval::of(1)});
    store(Operand, New);
    return Unary->isPrefix() ? New : Old;
  }
  return Old;
}

FootprintRun::Value FootprintRun::combine(BinaryOperatorKind Operator,
                                          Value Left, QualType LeftType,
                                          Value Right) {
  if (LeftType->isPointerType() && BinaryOperator::isAdditiveOp(Operator)) {
    if (Right.Buffer)
      return {};
    return {Left.Range.apply(Operator,
                             Right.Range * sizeOf(LeftType->getPointeeType())),
            Left.Buffer};
  }
  Result.NeedsPositiveData |= Operator == BO_Div && Right.IsData;
  Result.ComparesData |=
      BinaryOperator::isRelationalOp(Operator) && (Left.IsData || Right.IsData);
  if (Operator == BO_Mul)
    for (auto [Index, Factor] :
         {std::pair(Left, Right), std::pair(Right, Left)})
      if (Index.BlockAxes && Index.Range.isPoint() && Factor.Range.isPoint() &&
          !Factor.UsesParameter)
        if (int64_t &Tile =
                Result.Axes[llvm::countr_zero(Index.BlockAxes)].Tile;
            Tile <= 1)
          Tile = Factor.Range.Min;

  // An unsigned number that seems negative has wrapped around.
  bool Divides = Operator == BO_Div || Operator == BO_Rem || Operator == BO_Shr;
  if (Divides && LeftType->isUnsignedIntegerType() && Left.Range.Min < 0)
    Left.Range = {0, Interval::Open};
  bool Grows = Operator != BO_Rem && Operator != BO_And;
  return {Left.Range.apply(Operator, Right.Range), nullptr,
          Grows ? Left.BlockAxes | Right.BlockAxes : 0,
          Left.UsesParameter || Right.UsesParameter,
          Left.IsData || Right.IsData};
}

FootprintRun::Value FootprintRun::operationValue(IntegerStep Step,
                                                 const Expr *E) {
  if (BinaryOperator::isLogicalOp(Step.Operator)) {
    const Expr *Right = Step.Right.Code;
    branch(
        Step.Left.Code,
        [&] { statement(Step.Operator == BO_LAnd ? Right : nullptr); },
        [&] { statement(Step.Operator == BO_LOr ? Right : nullptr); });
    return {{0, 1}};
  }
  if (Step.Operator == BO_Comma) {
    value(Step.Left.Code);
    return value(Step.Right.Code);
  }
  if (Step.Operator == BO_Add && Step.Right.Code->getType()->isPointerType())
    std::swap(Step.Left, Step.Right);
  auto ValueOf = [&](IntegerOperand Part) {
    return Part.Code ? value(Part.Code) : Value{Interval::of(Part.Number)};
  };
  Value Right = ValueOf(Step.Right);
  return combine(Step.Operator, ValueOf(Step.Left),
                 (Step.Left.Code ? Step.Left.Code : E)->getType(), Right);
}

FootprintRun::Value FootprintRun::choiceValue(const IntegerStep &Step) {
  std::optional<Value> Either;
  auto Arm = [&](const Expr *Chosen) {
    Value New = value(Chosen);
    Either = Either ? merged(*Either, New) : New;
  };
  branch(
      Step.Test, [&] { Arm(Step.Left.Code); }, [&] { Arm(Step.Right.Code); });
  return Either.value_or(Value());
}

FootprintRun::Value FootprintRun::extremeValue(const IntegerStep &Step) {
  Value A = value(Step.Left.Code), B = value(Step.Right.Code);
  if (!Step.Left.Code->getType()->isIntegerType())
    return {};
  Value Both = merged(A, B);
  if (Step.Kind == IntegerStep::Min)
    Both.Range.Max = std::min(A.Range.Max, B.Range.Max);
  else
    Both.Range.Min = std::max(A.Range.Min, B.Range.Min);
  return Both;
}

FootprintRun::Value
FootprintRun::assignmentValue(const BinaryOperator *Assignment) {
  const Expr *Target = Assignment->getLHS();
  Value New = value(Assignment->getRHS());
  if (Assignment->isCompoundAssignmentOp())
    New = combine(
        BinaryOperator::getOpForCompoundAssignment(Assignment->getOpcode()),
        value(Target), Target->getType(), New);
  store(Target, New);
  return New;
}

void FootprintRun::store(const Expr *Target, const Value &New) {
  if (const VarDecl *Variable = asLocal(Target->IgnoreParens()))
    set(Variable, New);
  else
    access(address(Target), Target->getType(), true);
}

FootprintRun::Value FootprintRun::address(const Expr *LValue) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (outOfSteps())
    return {};
  LValue = LValue->IgnoreParens();
  if (const auto *Cast = dyn_cast<CastExpr>(LValue); Cast && Cast->isGLValue())
    return address(Cast->getSubExpr());
  if (const VarDecl *Variable =
          isa<DeclRefExpr>(LValue) ? asVariable(LValue) : nullptr) {
    if (Variable->getType()->isReferenceType() && !asLocal(LValue))
      return Now.Locals.lookup(Variable);
    // The parameter itself is not the buffer that it points to.
    if (!asLocal(LValue))
      return {Interval::of(0), Variable};
    if (Analysis.isEverChanged(Variable))
      Now.Locals.erase(Variable);
    return {Interval::of(0)};
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(LValue))
    return combine(BO_Add, value(Element->getBase()),
                   Element->getBase()->getType(), value(Element->getIdx()));
  if (const auto *Unary = dyn_cast<UnaryOperator>(LValue);
      Unary && Unary->getOpcode() == UO_Deref)
    return value(Unary->getSubExpr());
  if (const auto *Member = dyn_cast<MemberExpr>(LValue)) {
    const Expr *Base = Member->getBase();
    if (isa<CXXThisExpr>(Base->IgnoreParenImpCasts()))
      return {Interval::of(0)};
    Value Object = Member->isArrow() ? value(Base) : address(Base);
    // The whole object has to be there, wherever its member lies.
    access(Object,
           Member->isArrow() ? Base->getType()->getPointeeType()
                             : Base->getType(),
           false);
    return Object;
  }
  if (isa<CallExpr>(LValue) && LValue->isGLValue())
    return call(LValue);
  if (!isa<DeclRefExpr>(LValue))
    value(LValue);
  return {Interval::of(0)};
}

/// An address with a known offset and no buffer is that of a local.
FootprintRun::Value FootprintRun::access(const Value &Address, QualType Type,
                                         bool Writes) {
  const VarDecl *Buffer = Address.Buffer;
  if (!Buffer) {
    if (!Address.Range.isBounded())
      giveUp("it follows a pointer that is not a parameter");
    return {};
  }
  bool HoldsData =
      Buffer->hasAttr<CUDASharedAttr>() ||
      (isa<ParmVarDecl>(Buffer) && Buffer->getType()->isPointerType());
  if (!HoldsData && !Buffer->getType()->isConstantArrayType())
    return {};
  Interval Bytes = Address.Range + Interval{0, sizeOf(Type).Max - 1};
  Footprint::Buffer &Use =
      Result.Buffers.try_emplace(Buffer, Footprint::Buffer{Bytes})
          .first->second;
  Use.Bytes = Use.Bytes | Bytes;
  Use.IsWritten |= Writes;
  QualType Element = Buffer->getType()->getPointeeType();
  bool IsAsFilled = Type->isIntegerType() && !Element.isNull() &&
                    Element->isIntegerType() &&
                    sizeOf(Type).Max == sizeOf(Element).Max;
  return {IsAsFilled ? Launch.Integers.lookup(Buffer) : Interval(), nullptr, 0,
          false, HoldsData};
}

FootprintRun::Value FootprintRun::call(const Expr *Call) {
  const FunctionDecl *Callee = calleeOf(Call);
  if (const Expr *Object = objectOf(Call)) {
    bool IsPointer = Object->getType()->isPointerType();
    if (!isa<CXXThisExpr>(Object->IgnoreParenImpCasts()))
      access(IsPointer ? value(Object) : address(Object),
             IsPointer ? Object->getType()->getPointeeType()
                       : Object->getType(),
             assignedBy(Call));
  }
  const FunctionDecl *Definition =
      Callee && !isLibraryDecl(Callee) && !Callee->isDefaulted()
          ? Callee->getDefinition()
          : nullptr;
  if (!Definition || !Definition->getBody())
    return libraryCall(Call);

  for (auto [Parameter, Argument] :
       llvm::zip(Definition->parameters(), argumentsOf(Call)))
    bind(Parameter, Argument);
  llvm::SaveAndRestore<std::optional<Value>> Inner(Returned, std::nullopt);
  // What the callee's tests reveal does not hold on all its ways out.
  Path Before = Now;
  statement(Definition->getBody());
  Result.Steps += Before.Locals.size() / 4;
  for (auto &[Variable, Held] : Before.Locals)
    if (Analysis.escapes(Variable) && Analysis.isEverChanged(Variable) &&
        !Variable->getType()->isReferenceType())
      Held = {};
  Now = std::move(Before);
  return Returned.value_or(Value());
}

FootprintRun::Value FootprintRun::libraryCall(const Expr *Call) {
  const auto *Plain = dyn_cast<CallExpr>(Call);
  StringRef Name = Plain ? libraryCallee(Plain) : "";
  bool TouchesOneElement =
      !Name.empty() && libraryNamespace(Plain).empty() && !Name.contains("mem");
  if (Name.starts_with("tex") || Name.starts_with("surf"))
    giveUp("it reads a texture or a surface");

  SmallVector<Value, 2> Arguments;
  for (const Expr *Argument : argumentsOf(Call)) {
    Arguments.push_back(value(Argument));
    Value &Given = Arguments.back();
    if (Argument->isLValue() && !Argument->getType().isConstQualified())
      store(Argument, {});
    if (!Argument->getType()->isPointerType() ||
        isa<StringLiteral, PredefinedExpr>(Argument->IgnoreParenImpCasts()))
      continue;
    if (!TouchesOneElement && Given.Buffer)
      Given.Range = {};
    QualType Element = Argument->getType()->getPointeeType();
    Value Loaded = access(Given, Element, !Element.isConstQualified());
    if (Name == "__ldg")
      return Loaded;
  }
  for (StringRef Partial : {"sqrt", "log", "pow"})
    Result.NeedsPositiveData |=
        Name.contains(Partial) && !Arguments.empty() && Arguments[0].IsData;
  return Call->isGLValue() ? Value{Interval::of(0)} : Value();
}

} // namespace warplint
