#include "Analysis/Trace/Machine.h"

using namespace clang;

namespace warplint::trace {

/// An unsigned number above this is taken for a negative one that has wrapped.
constexpr int64_t WrappedNegative = 0xf0000000;

Value Machine::fit(const Value &V, QualType Type) {
  if (!Type->isIntegralOrEnumerationType())
    return V;
  return fitted(V, Context.getIntWidth(Type),
                Type->isSignedIntegerOrEnumerationType());
}

Value Machine::advance(const Value &Pointer, const Value &Count,
                       int64_t Bytes) {
  if (Count.known() == 0 && !Count.Sources)
    return Pointer;
  Value Step = Bytes == 1 ? Count : compute(BO_Mul, Count, Bytes);
  Value Result = compute(BO_Add, Pointer, Bytes ? Step : fresh());
  Result.Base = Pointer.Base;
  Result.Cast = Pointer.Cast;
  return Result;
}

/// The same, for an offset that the code spells as \p Written.
Value Machine::offset(const Value &Pointer, const Value &Count, int64_t Bytes,
                      const Expr *Written) {
  QualType Type = Written->getType();
  int64_t Length =
      Pointer.Base && Bytes > 0 ? Pointer.Base->Bytes.value_or(0) / Bytes : 0;
  if (Length > INT32_MAX && Count.Zeros < 63 && Type->isIntegerType() &&
      Context.getIntWidth(Type) == 32 &&
      Length - 1 > (Type->isSignedIntegerType() ? INT32_MAX : UINT32_MAX))
    Out.ShortOffsets[Written] = Length;
  return advance(Pointer, Count, Bytes);
}

static Value negated(const Value &Truth) {
  Value Result = compute(BO_Xor, Truth, 1);
  Result.Means = Truth.Means;
  Result.IsNegated = !Truth.IsNegated;
  return Result;
}

Value Machine::truthOf(const Value &V, const Expr *Code) {
  if (V.Means)
    return V;
  return negated(
      Unit.Assumptions.compare(V, 0, /*IsEquality=*/true, Now.Active, Code));
}

void Machine::noteLargest(const Expr *E, const Value &V) {
  int64_t &Largest = Out.Largest[E];
  for (unsigned Thread = 0; Thread < V.width() && Largest < INT64_MAX; ++Thread)
    if (V.width() == 1 || Now.Active[Thread])
      Largest = V[Thread].Unknown || V[Thread].Number == INT64_MIN
                    ? INT64_MAX
                    : std::max(Largest, std::abs(V[Thread].Number));
}

/// Marks \p Exact if it lies from \p Min to \p Max in some thread.
void Machine::noteOverflow(const Expr *E, Value &Exact, int64_t Min,
                           int64_t Max) {
  for (unsigned Thread = Exact.width(); Thread-- > 0 && !Exact.Wrapped;) {
    const Lane &Own = Exact[Thread];
    if (!Own.Unknown && Own.Number >= Min && Own.Number <= Max &&
        (Exact.width() == 1 || Now.Active[Thread]))
      Exact.Wrapped = &Out.Overflows.emplace_back(Overflow{
          E, Exact.width() == 1 ? firstOf(Now.Active) : Thread, Own.Number});
  }
}

/// A product with such a number is meant to wrap.
static bool isHashFactor(const Value &V) {
  int64_t Number = V.known().value_or(0);
  return Number > 1 << 28 && Number % 2;
}

static bool hasWrappedNegative(const Value &V) {
  for (unsigned Thread = 0; Thread < V.width(); ++Thread)
    if (V[Thread].Number >= WrappedNegative)
      return true;
  return false;
}

/// \p Number as \p Type holds it, with the sources of its operands.
static Value rounded(double Number, QualType Type, uint8_t Sources) {
  Value Result = real(
      Type->isSpecificBuiltinType(BuiltinType::Float) ? float(Number) : Number);
  Result.Sources = Sources;
  return Result;
}

Value Machine::convertReal(const CastExpr *Cast, const Value &From) {
  constexpr double LargestExact = 1LL << 53;
  QualType Type = Cast->getType();
  std::optional<double> Real = realOf(From);
  if (Cast->getCastKind() == CK_IntegralToFloating && From.known() >= 0)
    return rounded(*From.known(), Type, From.Sources);
  if (Cast->getCastKind() == CK_FloatingCast)
    return Real ? rounded(*Real, Type, From.Sources) : From;
  if (Cast->getCastKind() == CK_IntegralToFloating || !Real ||
      !(std::abs(*Real) < LargestExact))
    return hashed(Cast->getCastKind(), From);
  Value Result = fit(int64_t(*Real), Type);
  Result.Sources = From.Sources;
  return Result;
}

Value Machine::arithmetic(BinaryOperatorKind Operator, const Value &A,
                          const Value &B, QualType Type, const Expr *Code) {
  if (!Type->isIntegralOrEnumerationType()) {
    std::optional<double> X = realOf(A), Y = realOf(B);
    if (X && Y && Operator >= BO_Mul && Operator <= BO_Sub)
      return rounded(Operator == BO_Add   ? *X + *Y
                     : Operator == BO_Sub ? *X - *Y
                     : Operator == BO_Mul ? *X * *Y
                                          : *X / *Y,
                     Type, A.Sources | B.Sources);
    bool Commutes = Operator == BO_Add || Operator == BO_Mul;
    return hashed(Operator, A, Commutes ? B : hashed(0, B));
  }
  Value Exact = compute(Operator, A, B);
  if (Context.getIntWidth(Type) == 32) {
    if (Operator == BO_Mul)
      noteLargest(Code, Exact);
    if (Type->isSignedIntegerType()) {
      if (Operator == BO_Mul || Operator == BO_Add)
        noteOverflow(Code, Exact, int64_t(INT32_MAX) + 1, INT64_MAX);
    } else if (Operator == BO_Mul && !hasWrappedNegative(A) &&
               !hasWrappedNegative(B) && !isHashFactor(A) && !isHashFactor(B)) {
      noteOverflow(Code, Exact, int64_t(UINT32_MAX) + 1, INT64_MAX);
    }
  }
  return fit(Exact, Type);
}

Value Machine::convertInteger(const CastExpr *Cast, Value From) {
  QualType Source = Cast->getSubExpr()->getType(), Target = Cast->getType();
  if (Context.getIntWidth(Target) == 32) {
    int64_t Min = Target->isSignedIntegerType() ? INT32_MAX : UINT32_MAX;
    if (Context.getIntWidth(Source) == 64) {
      noteLargest(Cast, From);
      noteOverflow(Cast, From, Min + 1, INT64_MAX);
    } else if (Source->isUnsignedIntegerType() && Min == INT32_MAX) {
      noteOverflow(Cast, From, Min + 1, WrappedNegative);
    }
  }
  if (Context.getIntWidth(Target) < 32)
    From.Wrapped = nullptr;
  return From.Means ? From : fit(From, Target);
}

Value Machine::comparison(const BinaryOperator *Binary, Value A, Value B) {
  QualType Type = Binary->getLHS()->getType();
  if (Type->isIntegerType() && Context.getIntWidth(Type) == 64) {
    noteLargest(Binary->getLHS(), A);
    noteLargest(Binary->getRHS(), B);
    // Known numbers are kept signed, so this orders them as unsigned ones.
    if (Type->isUnsignedIntegerType() && A.Zeros == 63 && B.Zeros == 63) {
      A = compute(BO_Xor, A, INT64_MIN);
      B = compute(BO_Xor, B, INT64_MIN);
    }
  }
  if (Type->isRealFloatingType()) {
    // An integer that is compared with a whole number stays an integer.
    const auto *Cast = dyn_cast<ImplicitCastExpr>(Binary->getLHS());
    std::optional<double> Right = realOf(B);
    bool IsWhole = Cast && Cast->getCastKind() == CK_IntegralToFloating &&
                   Right && std::abs(*Right) < INT32_MAX &&
                   *Right == std::floor(*Right) && Analysis.isPure(Cast);
    A = IsWhole ? evaluate(Cast->getSubExpr()) : hashed(0, A);
    B = IsWhole ? Value(*Right) : hashed(1, B);
  }
  if (A.Base != B.Base) {
    if (Binary->isEqualityOp() && (A.known() == 0 || B.known() == 0))
      return Binary->getOpcode() == BO_NE;
    A = hashed(0, A, fresh());
  }
  BinaryOperatorKind Operator = Binary->getOpcode();
  if (Operator == BO_GT || Operator == BO_LE)
    std::swap(A, B);
  Value Result = Unit.Assumptions.compare(A, B, Binary->isEqualityOp(),
                                          Now.Active, Binary);
  return Operator == BO_NE || Operator == BO_LE || Operator == BO_GE
             ? negated(Result)
             : Result;
}

/// `+=`, `++` and their kin. Returns the target's address, or for `x++` its
/// old value.
Value Machine::update(const Expr *Target, BinaryOperatorKind Operator,
                      const Value &Operand, QualType Computed,
                      const Expr *Whole) {
  QualType Type = Target->getType();
  Value Address = evaluate(Target);
  Value Old = load(Address, Type, Target, Event::Update), New;
  if (Type->isPointerType()) {
    int64_t Bytes = sizeOf(Type->getPointeeType());
    const auto *Sum = dyn_cast<BinaryOperator>(Whole);
    New = offset(Old, Operand, Operator == BO_Sub ? -Bytes : Bytes,
                 Sum ? Sum->getRHS() : Whole);
  } else {
    New = arithmetic(Operator, Old, Operand, Computed, Whole);
    if (Type->isIntegerType() != Computed->isIntegerType())
      New = hashed(0, New);
    New = Type->isBooleanType() ? truthOf(New, Whole) : fit(New, Type);
  }
  store(Address, Type, New, Target, Event::Update);
  return Whole->isGLValue() ? Address : Old;
}

Value Machine::evaluateUnary(const UnaryOperator *Unary) {
  const Expr *Operand = Unary->getSubExpr();
  QualType Type = Unary->getType();
  if (Unary->isIncrementDecrementOp())
    return update(Operand, Unary->isIncrementOp() ? BO_Add : BO_Sub,
                  Type->isRealFloatingType() ? real(1) : 1, Type, Unary);
  switch (Unary->getOpcode()) {
  case UO_LNot:
    return negated(truthOf(evaluate(Operand), Operand));
  case UO_Minus:
    return arithmetic(BO_Sub, 0, evaluate(Operand), Type, Unary);
  case UO_Not:
    return arithmetic(BO_Sub, -1, evaluate(Operand), Type, Unary);
  case UO_AddrOf:
  case UO_Deref:
  case UO_Plus:
  case UO_Extension:
    return evaluate(Operand);
  default:
    return evaluateUnfollowed(Unary);
  }
}

Value Machine::evaluateBinary(const BinaryOperator *Binary) {
  const Expr *Left = Binary->getLHS(), *Right = Binary->getRHS();
  BinaryOperatorKind Operator = Binary->getOpcode();
  if (Binary->isLogicalOp())
    return evaluateLogic(Binary);
  if (Binary->isPtrMemOp() || Operator == BO_Cmp)
    return evaluateUnfollowed(Binary);
  if (const auto *Compound = dyn_cast<CompoundAssignOperator>(Binary))
    return update(Left, BinaryOperator::getOpForCompoundAssignment(Operator),
                  evaluate(Right), Compound->getComputationResultType(),
                  Binary);
  if (Operator == BO_Assign) {
    Value New = evaluate(Right), Address = evaluate(Left);
    store(Address, Left->getType(), New, Left);
    return Address;
  }
  Value A = evaluate(Left), B = evaluate(Right);
  if (Operator == BO_Comma)
    return B;
  if (Binary->isComparisonOp())
    return comparison(Binary, std::move(A), std::move(B));
  if (Binary->getType()->isPointerType()) {
    int64_t Bytes = sizeOf(Binary->getType()->getPointeeType());
    if (Right->getType()->isPointerType())
      std::swap(A, B);
    return offset(A, B, Operator == BO_Sub ? -Bytes : Bytes,
                  Right->getType()->isPointerType() ? Left : Right);
  }
  if (Left->getType()->isPointerType())
    return A.Base != B.Base
               ? freshInEachThread()
               : compute(BO_Div, compute(BO_Sub, A, B),
                         sizeOf(Left->getType()->getPointeeType()));
  return arithmetic(Operator, A, B, Binary->getType(), Binary);
}

} // namespace warplint::trace
