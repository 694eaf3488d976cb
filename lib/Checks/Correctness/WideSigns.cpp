#include "Checks/Correctness/WideSigns.h"
#include "Checks/Correctness/OverflowRisk.h"
#include "Checks/Correctness/SizeOrigins.h"

using namespace clang;

namespace warplint {
namespace {

/// The explicit 64-bit product of the same two variables, in their function.
const Expr *wideTwinOf(const Expr *Position, const Expr *Size,
                       DeviceAnalysis &Analysis) {
  const VarDecl *Factor = asVariable(Size);
  if (!Factor || !Factor->hasLocalStorage())
    return nullptr;
  for (const Expr *Use : Analysis.usesOf(Factor)) {
    const Stmt *User = Analysis.parentOf(Use);
    while (isa_and_nonnull<ParenExpr, CastExpr>(User))
      User = Analysis.parentOf(User);
    const auto *Twin = dyn_cast_or_null<BinaryOperator>(User);
    if (Twin && Twin->getOpcode() == BO_Mul &&
        Analysis.shared<OverflowRisk>().bitsOf(Twin) == 64 &&
        llvm::any_of(Twin->children(), [&](const Stmt *Operand) {
          return isSameExpr(cast<Expr>(Operand)->IgnoreParenCasts(),
                            Position->IgnoreParenCasts(), Analysis.context());
        }))
      return Twin;
  }
  return nullptr;
}

std::optional<WideSign> signInFactors(const Expr *Position, const Expr *Size,
                                      DeviceAnalysis &Analysis) {
  auto &Risk = Analysis.shared<OverflowRisk>();
  if (!Risk.scalesPosition(Position, Size))
    return std::nullopt;
  const Expr *Stride = Analysis.shared<SizeOrigins>().narrowedStride(Size);
  // A pitch in bytes has 64 bits for any image, with a thread for each pixel.
  bool IsImageRow = isa_and_nonnull<BinaryOperator>(Stride) &&
                    asVariable(Position) &&
                    Analysis.uniformity(Position).variesIn(Scope::Block);
  if (Stride && !IsImageRow)
    return WideSign{Stride,
                    "is an offset in 32 bits, though its stride has 64 before "
                    "it is narrowed",
                    "the stride is narrowed here"};
  if (const Expr *Row = Risk.loadOfRow(Position, Size);
      Row && Risk.bitsOf(Row) == 64)
    return WideSign{
        Row,
        "is an offset in 32 bits, though its row has 64 before it is narrowed",
        "the row is narrowed here"};
  if (const Expr *Twin = wideTwinOf(Position, Size, Analysis))
    return WideSign{
        Twin,
        "is an offset in 32 bits, though the same product has 64 elsewhere",
        "it has 64 bits here"};
  return std::nullopt;
}

std::optional<WideSign> signInProducts(const Expr *E, DeviceAnalysis &Analysis,
                                       unsigned Depth) {
  const BinaryOperator *Binary =
      Analysis.shared<OverflowRisk>().asArithmetic(E);
  if (!Binary || Depth > MaxNesting)
    return std::nullopt;
  for (auto [Part, Other] : {std::pair(Binary->getLHS(), Binary->getRHS()),
                             std::pair(Binary->getRHS(), Binary->getLHS())}) {
    std::optional<WideSign> Sign = signInProducts(Part, Analysis, Depth + 1);
    if (!Sign && Binary->getOpcode() == BO_Mul)
      Sign = signInFactors(Other, Part, Analysis);
    if (Sign)
      return Sign;
  }
  return std::nullopt;
}

} // namespace

SmallVector<const Expr *, 2> boundsOf(const VarDecl *Position,
                                      DeviceAnalysis &Analysis) {
  SmallVector<const Expr *, 2> Bounds;
  if (!Position)
    return Bounds;
  for (const Expr *Use : Analysis.usesOf(Position)) {
    const Stmt *User = Analysis.parentOf(Use);
    // Later tests are about another value.
    if (assignedBy(User) == Use)
      break;
    while (isa_and_nonnull<ParenExpr, ImplicitCastExpr>(User))
      User = Analysis.parentOf(User);
    const auto *Test = dyn_cast_or_null<BinaryOperator>(User);
    if (Test && (Test->getOpcode() == BO_LT || Test->getOpcode() == BO_GE) &&
        asVariable(Test->getLHS()) == Position &&
        !Analysis.uniformity(Test->getRHS()).variesIn(Scope::Grid))
      Bounds.push_back(Test->getRHS());
  }
  return Bounds;
}

std::optional<WideSign> findWideSign(const BinaryOperator *Offset,
                                     const VarDecl *Holder,
                                     DeviceAnalysis &Analysis) {
  for (const Expr *Bound : boundsOf(Holder, Analysis))
    if (Analysis.shared<OverflowRisk>().bitsOf(Bound) == 64 &&
        !Analysis.shared<SizeOrigins>().comesFrom32Bits(Bound))
      return WideSign{Bound, "is an index in 32 bits, though its bound has 64",
                      "this is the bound"};
  return signInProducts(Offset, Analysis, 0);
}

} // namespace warplint
