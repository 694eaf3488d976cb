// The part of KernelRun that computes values.

#include "Analysis/KernelRun.h"
#include "Analysis/SettledValue.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

std::optional<Poly> integerOperation(BinaryOperatorKind Operator,
                                     const Poly &Left, const Poly &Right,
                                     AtomTable &Atoms, const Stmt *Code) {
  auto Make = [&](Atom::Kind Kind, const Poly &A, const Poly &B) {
    return Atoms.operation(Kind, {A, B}, Code);
  };
  // clang-format off
  switch (Operator) {
  case BO_Add:  return Left + Right;
  case BO_Sub:  return Left - Right;
  case BO_Mul:  return Left * Right;
  case BO_Div:  return Make(Atom::Divide, Left, Right);
  case BO_Rem:  return Make(Atom::Remainder, Left, Right);
  case BO_Shl:  return Make(Atom::ShiftLeft, Left, Right);
  case BO_Shr:  return Make(Atom::ShiftRight, Left, Right);
  case BO_And:  return Make(Atom::BitAnd, Left, Right);
  case BO_Or:   return Make(Atom::BitOr, Left, Right);
  case BO_Xor:  return Make(Atom::BitXor, Left, Right);
  case BO_LT:   return Make(Atom::Less, Left, Right);
  case BO_GT:   return Make(Atom::Less, Right, Left);
  case BO_LE:   return Make(Atom::Less, Left, Right + 1);
  case BO_GE:   return Make(Atom::Less, Right, Left + 1);
  case BO_EQ:   return Make(Atom::Equal, Left, Right);
  case BO_NE:   return Make(Atom::NotEqual, Left, Right);
  case BO_LAnd: return Make(Atom::And, Left, Right);
  case BO_LOr:  return Make(Atom::Or, Left, Right);
  default:      return std::nullopt;
  }
  // clang-format on
}

static bool isWhole(QualType Type) {
  return Type->isIntegralOrEnumerationType() || Type->isPointerType() ||
         Type->isNullPtrType();
}

/// Products of sums would otherwise grow without bound.
static bool isTooLarge(const Poly &Value) {
  return Value.terms().size() > 48 ||
         llvm::any_of(Value.terms(),
                      [](const Poly::Term &T) { return T.Atoms.size() > 8; });
}

/// A constant as \p Type holds it.
static Poly wrapped(const Poly &Value, QualType Type,
                    const ASTContext &Context) {
  std::optional<int64_t> Constant = Value.asConstant();
  if (!Constant || !Type->isIntegralOrEnumerationType())
    return Value;
  unsigned Bits = std::min(Context.getIntWidth(Type), 64U);
  return Type->isSignedIntegerOrEnumerationType()
             ? llvm::SignExtend64(*Constant, Bits)
             : int64_t(*Constant & llvm::maskTrailingOnes<uint64_t>(Bits));
}

Poly KernelRun::function(const Twine &Name, std::vector<Poly> Operands,
                         QualType Type) {
  Atom New{Atom::Function, std::move(Operands)};
  New.Name = Name.str();
  New.IsPointer = !Type.isNull() && Type->isPointerType();
  return Poly(Atoms.shared(std::move(New)));
}

Poly KernelRun::opaque(const Stmt *Code, std::vector<Poly> Operands,
                       unsigned Dependence) {
  Atom New{Atom::Opaque, std::move(Operands)};
  New.Code = Code;
  New.Dependence = Dependence;
  const auto *E = dyn_cast_or_null<Expr>(Code);
  New.IsPointer = E && (E->isGLValue() || E->getType()->isPointerType());
  return Poly(Atoms.unique(std::move(New)));
}

Poly KernelRun::value(const Expr *E) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (E->containsErrors() || E->getType().isNull() || E->isTypeDependent()) {
    giveUp("a part of it could not be read");
    return opaque(nullptr, {}, depends::OnUnknown);
  }
  if (!canGoOn())
    return opaque(E, {}, depends::OnUnknown);
  Poly Value = compute(E);
  if (isTooLarge(Value))
    Value = opaque(E, {Value});
  if (!IsProbing)
    Model.Values[E].push_back({Value, Here});
  return Value;
}

void KernelRun::discard(const Expr *E) {
  if (E->isGLValue() && !E->containsErrors())
    place(E);
  else
    value(E);
}

Poly KernelRun::compute(const Expr *E) {
  if (const auto *Parens = dyn_cast<ParenExpr>(E))
    return value(Parens->getSubExpr());
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return cast(Cast);
  if (std::optional<LaunchVariable> Builtin = asLaunchVariable(E)) {
    Model.BuiltinReads.insert(E);
    return Poly(Atoms.builtin(Builtin->Which, Builtin->Axis));
  }
  if (isWarpSize(E))
    return WarpSize;
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
    return choice(Choice);
  if (E->isGLValue())
    return load(place(E), E);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return binary(Binary);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return unary(Unary);
  if (isa<CallExpr, CXXConstructExpr>(E))
    return call(E).Value;
  if (isa<CXXThisExpr>(E))
    return addressOf(Frames.back().This);
  if (const auto *Literal = dyn_cast<FloatingLiteral>(E)) {
    SmallString<24> Text;
    Literal->getValue().toString(Text);
    return function(Text, {});
  }
  if (const auto *Full = dyn_cast<ExprWithCleanups>(E))
    return value(Full->getSubExpr());
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return value(Default->getExpr());
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(E))
    return value(Default->getExpr());
  if (const auto *Member = dyn_cast<MemberExpr>(E);
      Member && isa<FieldDecl>(Member->getMemberDecl()))
    return load(member(Member), E);
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && List->getNumInits() == 1 && E->getType()->isScalarType())
    return value(List->getInit(0));
  if (std::optional<int64_t> Constant = constantValue(E, Context))
    return *Constant;

  std::vector<Poly> Operands;
  if (const auto *Lambda = dyn_cast<LambdaExpr>(E)) {
    // Its body names the captured variables themselves.
    for (const LambdaCapture &Capture : Lambda->captures())
      if (Lambda->isInitCapture(&Capture))
        declare(llvm::cast<VarDecl>(Capture.getCapturedVar()));
      else if (Capture.getCaptureKind() == LCK_ByCopy)
        noteCopy(Lambda->getCallOperator()->getParent(),
                 dyn_cast<VarDecl>(Capture.getCapturedVar()));
    return opaque(E, {});
  }
  if (isa<StmtExpr, PseudoObjectExpr, BinaryConditionalOperator>(E))
    giveUp("it has an expression that is not followed");
  else
    for (const Stmt *Child : E->children())
      if (const auto *Part = dyn_cast_or_null<Expr>(Child))
        Operands.push_back(Part->isGLValue() ? addressOf(place(Part))
                                             : value(Part));
  if (!isa<CXXNewExpr, CXXDeleteExpr, AtomicExpr, CXXBindTemporaryExpr>(E))
    return opaque(E, std::move(Operands));
  Event &Unseen = record(Event::Opaque, E);
  Unseen.Arguments = Operands;
  Unseen.MayCooperate = isa<CXXBindTemporaryExpr>(E);
  return opaque(E, std::move(Operands), depends::OnUnknown);
}

Poly KernelRun::cast(const CastExpr *Cast) {
  const Expr *Operand = Cast->getSubExpr();
  if (Cast->isGLValue())
    return Cast->getCastKind() == CK_NoOp ? value(Operand)
                                          : load(place(Cast), Cast);
  switch (Cast->getCastKind()) {
  case CK_LValueToRValue:
  case CK_NoOp:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
    return value(Operand);
  case CK_ArrayToPointerDecay:
    return addressOf(place(Operand));
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
    return opaque(Cast, {});
  case CK_ToVoid:
    discard(Operand);
    return 0;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
  case CK_LValueToRValueBitCast:
    return function("as " + Cast->getType().getAsString(), {value(Operand)},
                    Cast->getType());
  default:
    return convert(value(Operand), Operand->getType(), Cast->getType());
  }
}

Poly KernelRun::convert(const Poly &Value, QualType From, QualType To) {
  if (Context.hasSameUnqualifiedType(From, To))
    return Value;
  if (isWhole(From) && To->isBooleanType())
    return Atoms.operation(Atom::NotEqual, {Value, 0});
  if (isWhole(From) && isWhole(To) &&
      (sizeOf(To) >= 4 || From->isBooleanType() || Value.asConstant()))
    return wrapped(Value, To, Context);
  return function(To.getCanonicalType().getUnqualifiedType().getAsString(),
                  {Value});
}

Poly KernelRun::unary(const UnaryOperator *Unary) {
  const Expr *Operand = Unary->getSubExpr();
  if (Unary->isIncrementDecrementOp()) {
    Poly Before;
    assign(Unary, &Before);
    return Before;
  }
  if (Unary->getOpcode() == UO_AddrOf)
    return addressOf(place(Operand));
  Poly Value = value(Operand);
  QualType Type = Unary->getType();
  if (Unary->getOpcode() == UO_LNot)
    return Atoms.negation(Value);
  if (Unary->getOpcode() == UO_Plus || Unary->getOpcode() == UO_Extension)
    return Value;
  if (!isWhole(Type))
    return function(UnaryOperator::getOpcodeStr(Unary->getOpcode()), {Value});
  return wrapped(Value * -1 - (Unary->getOpcode() == UO_Not), Type, Context);
}

Poly KernelRun::arithmetic(BinaryOperatorKind Operator, const Expr *E,
                           const Poly &Left, QualType LeftType,
                           const Poly &Right, QualType RightType) {
  auto Element = [&](QualType Pointer) {
    return std::max<int64_t>(sizeOf(Pointer->getPointeeType()), 1);
  };
  std::optional<Poly> Value;
  if (!BinaryOperator::isAdditiveOp(Operator) ||
      (!LeftType->isPointerType() && !RightType->isPointerType())) {
    if (isWhole(LeftType) && isWhole(RightType))
      Value = integerOperation(Operator, Left, Right, Atoms, E);
  } else if (!RightType->isPointerType()) {
    Value = Left + Right * (Element(LeftType) * (Operator == BO_Add ? 1 : -1));
  } else if (!LeftType->isPointerType()) {
    Value = Left * Element(RightType) + Right;
  } else {
    Value = Atoms.operation(Atom::Divide, {Left - Right, Element(LeftType)}, E);
  }
  return Value
             ? wrapped(*Value, E->getType(), Context)
             : function(BinaryOperator::getOpcodeStr(Operator), {Left, Right});
}

Poly KernelRun::binary(const BinaryOperator *Binary) {
  if (Binary->isCommaOp()) {
    discard(Binary->getLHS());
    return value(Binary->getRHS());
  }
  Poly Left = value(Binary->getLHS()), Right;
  auto Evaluate = [&] {
    Right = value(Binary->getRHS());
    return Poly(1);
  };
  if (!Binary->isLogicalOp())
    Evaluate();
  else
    branch(Binary, Binary->getOpcode() == BO_LAnd ? Left : Atoms.negation(Left),
           Evaluate, [] { return Poly(1); });
  return arithmetic(Binary->getOpcode(), Binary, Left,
                    Binary->getLHS()->getType(), Right,
                    Binary->getRHS()->getType());
}

Poly KernelRun::choice(const ConditionalOperator *Choice) {
  Poly Condition = value(Choice->getCond()), One, Other;
  branch(
      Choice, Condition,
      [&] {
        One = value(Choice->getTrueExpr());
        return Poly(1);
      },
      [&] {
        Other = value(Choice->getFalseExpr());
        return Poly(1);
      });
  return Atoms.operation(Atom::Select, {Condition, One, Other}, Choice);
}

} // namespace warplint
