#include "Checks/Arithmetic/Powers.h"
#include "Analysis/DeviceAnalysis.h"
#include "clang/AST/ExprCXX.h"
#include <cmath>

using namespace clang;

namespace warplint {

/// A longer product is easier to read with a name for its factor.
static constexpr size_t MaxProductLength = 64;

std::optional<ConstantPower> asConstantPower(const Expr *E,
                                             const ASTContext &Context) {
  const auto *Call = dyn_cast<CallExpr>(E);
  if (!Call || Call->getNumArgs() != 2 ||
      !llvm::is_contained({"pow", "powf", "__powf"}, libraryCallee(Call)))
    return std::nullopt;
  const Expr *Base = Call->getArg(0);
  // A class is copied into the call, and the copy's type has lost its alias.
  if (isa<CXXConstructExpr>(Base))
    Base = Base->IgnoreUnlessSpelledInSource();
  std::optional<long double> Exponent = numericValue(Call->getArg(1), Context);
  if (!Exponent || isCompileTime(Base, Context) ||
      !(Base->getType()->isArithmeticType() || Base->isTypeDependent() ||
        isHalfClass(Base->getType())))
    return std::nullopt;
  long double Size = std::fabs(*Exponent);
  if (Size != 0.5 &&
      (Size < 1 || Size > MaxExponent || Size != std::floor(Size)))
    return std::nullopt;
  return ConstantPower{Call, Base, static_cast<double>(*Exponent)};
}

/// Whether the double \p E is rounded to float with no other double joining it.
static bool endsInFloat(const Expr *E, DeviceAnalysis &Analysis) {
  const ASTContext &Context = Analysis.context();
  auto IsRunTimeDouble = [&](const Stmt *S) {
    const auto *Value = dyn_cast<Expr>(S);
    return Value && Value->isGLValue() && isDouble(Value->getType()) &&
           !isCompileTime(Value, Context);
  };
  for (unsigned Steps = 0; Steps < MaxNesting; ++Steps) {
    const auto *User = dyn_cast_or_null<Expr>(userOf(E, Analysis));
    std::optional<Binary> Op = asBinary(User);
    const auto *Call = dyn_cast_or_null<CallExpr>(User);
    QualType Type = convertedType(E, Analysis);
    // A call with more arguments may have no overload for mixed types.
    bool PassesOn =
        Op     ? !BinaryOperator::isAssignmentOp(Op->Opcode)
        : Call ? Call->getNumArgs() == 1 && !libraryCallee(Call).empty()
               : isa_and_nonnull<UnaryOperator, ConditionalOperator>(User);
    if (!PassesOn)
      return isFloat(Type) && !(Call && isTypeObserved(E, Analysis));
    if (Op && BinaryOperator::isComparisonOp(Op->Opcode))
      return !contains(User, IsRunTimeDouble);
    if (!User->getType()->isRealFloatingType() ||
        (Op &&
         contains(Op->Left->IgnoreParenImpCasts() == E ? Op->Right : Op->Left,
                  IsRunTimeDouble)))
      return false;
    E = User;
  }
  return false;
}

/// The type to compute in. Null where it is the base's own, whatever that is.
static QualType workingType(const ConstantPower &Power,
                            DeviceAnalysis &Analysis) {
  const ASTContext &Context = Analysis.context();
  QualType Base = writtenType(Power.Base);
  if (libraryCallee(Power.Call) != "pow")
    return Context.FloatTy;
  if (Power.Call->isTypeDependent())
    return {};
  // One text serves every type that the name may stand for. A call with more
  // arguments may have no overload for a float beside a double.
  const auto *User = dyn_cast_or_null<CallExpr>(userOf(Power.Call, Analysis));
  bool MeetsOverloads = User && !isa<CXXOperatorCallExpr>(User) &&
                        User->getNumArgs() > 1 && !isAtomic(User);
  if (!genericTypeName(Base, Analysis.functionOf(Power.Call)).empty() &&
      !MeetsOverloads &&
      (Base->isRealFloatingType() ||
       (isHalfClass(Base) && Power.Exponent >= 1)))
    return Base;
  if (isFloat(Base) && isFloat(writtenType(Power.Call->getArg(1))))
    return Context.FloatTy;
  return !isDouble(Base) && endsInFloat(Power.Call, Analysis)
             ? Context.FloatTy
             : Context.DoubleTy;
}

bool expandsToFloat(const ConstantPower &Power, DeviceAnalysis &Analysis) {
  QualType Type = workingType(Power, Analysis);
  return !Type.isNull() && isFloat(Type);
}

/// The statement that evaluates \p Call exactly once and changes nothing
/// before it, if there is one. The base can be computed ahead of that.
static const Stmt *statementAround(const CallExpr *Call,
                                   DeviceAnalysis &Analysis) {
  const Stmt *Node = Call;
  for (const Stmt *Parent = Analysis.parentOf(Node);
       isa_and_nonnull<Expr, DeclStmt, ReturnStmt>(Parent);
       Node = Parent, Parent = Analysis.parentOf(Node)) {
    std::optional<Binary> Op = asBinary(Parent);
    const auto *Declarations = dyn_cast<DeclStmt>(Parent);
    if (isa<AbstractConditionalOperator, LambdaExpr>(Parent) ||
        (Op && BinaryOperator::isLogicalOp(Op->Opcode)) ||
        (Declarations && !Declarations->isSingleDecl()))
      return nullptr;
    // These evaluate their parts in order.
    if ((isa<InitListExpr, CXXConstructExpr>(Parent) ||
         (Op && llvm::is_contained({BO_Comma, BO_Shl, BO_Shr}, Op->Opcode))) &&
        *Parent->child_begin() != Node && !Analysis.isPure(Call))
      return nullptr;
    for (const Stmt *Sibling : Parent->children())
      if (Sibling && Sibling != Node && !Analysis.effectsOf(Sibling).isPure())
        return nullptr;
  }
  const Stmt *Parent = Analysis.parentOf(Node);
  const auto *If = dyn_cast_or_null<IfStmt>(Parent);
  bool IsBody = If ? If->getThen() == Node || If->getElse() == Node
                   : Parent && isLoop(Parent) && loopBody(Parent) == Node;
  return isa_and_nonnull<CompoundStmt>(Parent) || IsBody ? Node : nullptr;
}

/// The first factor of the product and each further one.
static std::pair<std::string, std::string>
factorsOf(const ConstantPower &Power, unsigned Count, QualType Type,
          FixBuilder &Fix, DeviceAnalysis &Analysis) {
  const Expr *Base = Power.Base;
  QualType Own = writtenType(Base);
  bool Converts = !Type.isNull() && !Own->isDependentType() &&
                  !Analysis.context().hasSameType(Own, Type);
  std::string Text = Fix.operand(Base, Precedence::Unary);
  std::string First = Converts ? castTo(Type) + Text : Text;
  // The other factors follow the first into its type, unless they are wider.
  bool Follows = Own->isIntegerType() || isFloat(Own);
  std::pair Repeated(First, Follows ? Text : First);

  // The compiler computes a repeated pure operand once, but not every call.
  bool IsPure = Analysis.isPure(Base);
  bool Calls = contains(Base, llvm::IsaPred<CallExpr>);
  bool IsShort = asVariable(Base) || Text.size() * Count <= MaxProductLength;
  if (Count == 1 || (IsPure && !Calls && IsShort))
    return Repeated;

  const Stmt *Statement = statementAround(Power.Call, Analysis);
  if (Statement && anchorOf(Power.Call).isFileID()) {
    FixBuilder Named = Fix;
    std::string Name = Named.freshName("base");
    const FunctionDecl *Function = Analysis.functionOf(Base);
    std::string Declared = Converts ? "" : genericTypeName(Own, Function).str();
    if (Type.isNull() ||
        (!Converts && !templateParameterName(Own, Function).empty()))
      Declared = "auto";
    else if (Declared.empty())
      Declared = Type.getAsString();
    Named.insertStatementBefore(
        Statement, "const " + Declared + " " + Name + " = " +
                       Named.operand(Base, Precedence::Assignment) + ";");
    if (Named.obstacle().empty()) {
      Fix = std::move(Named);
      return {Name, Name};
    }
  }
  if (!IsPure)
    Fix.giveUp("the base must be evaluated once, and needs a variable");
  return Repeated;
}

static void expandRoot(const ConstantPower &Power, QualType Type, bool Generic,
                       FixBuilder &Fix, const ASTContext &Context) {
  std::string Name = Power.Exponent < 0 ? "rsqrt" : "sqrt";
  if (!Generic && isFloat(Type))
    Name += "f";
  bool Widens = !Generic && isDouble(Type) &&
                !Context.hasSameType(writtenType(Power.Base), Type);
  std::string Base =
      Widens ? castTo(Type) + Fix.operand(Power.Base, Precedence::Unary)
             : Fix.operand(Power.Base, Precedence::Assignment);
  Fix.replaceExpr(Power.Call, Fix.libraryName(Name) + "(" + Base + ")",
                  Precedence::Postfix);
  Fix.unsafeUnless("the base is never -0 or minus infinity");
}

void expandPower(const ConstantPower &Power, FixBuilder &Fix,
                 DeviceAnalysis &Analysis) {
  const ASTContext &Context = Analysis.context();
  QualType Type = workingType(Power, Analysis);
  QualType Own = writtenType(Power.Base);
  bool Generic =
      Type.isNull() ||
      (Context.hasSameType(Own, Type) && libraryCallee(Power.Call) == "pow" &&
       !genericTypeName(Own, Analysis.functionOf(Power.Call)).empty());
  Fix.changesRounding();
  if (isTruncated(Power.Call, Analysis))
    Fix.unsafeUnless("the integer that it becomes may be off by one",
                     ConditionKind::Rounding);
  if (!Type.isNull() && isHalfClass(Type))
    Fix.unsafeUnless("half precision is enough where the base has 16 bits",
                     ConditionKind::Rounding);
  if (Power.Exponent < -1)
    Fix.unsafeUnless("the product neither overflows nor underflows",
                     ConditionKind::Rounding);
  if (Own->isDependentType())
    Fix.unsafeUnless("the base has a floating-point type");
  if (const Expr *Exponent = Power.Call->getArg(1);
      !isSpelledOut(Exponent, Fix))
    Fix.unsafeUnless("the exponent keeps its value",
                     ConditionKind::OtherBuilds);
  if (std::fabs(Power.Exponent) == 0.5)
    return expandRoot(Power, Type, Generic, Fix, Context);

  auto Count = static_cast<unsigned>(std::fabs(Power.Exponent));
  auto [Product, Factor] = factorsOf(Power, Count, Type, Fix, Analysis);
  for (unsigned I = 1; I < Count; ++I)
    Product += " * " + Factor;
  if (Power.Exponent > 0)
    return Fix.replaceExpr(Power.Call, Product,
                           Count > 1 ? Precedence::Multiplicative
                                     : Precedence::Unary);
  std::string One = Generic ? "1" : isFloat(Type) ? "1.0f" : "1.0";
  Fix.replaceExpr(Power.Call,
                  One + " / " + (Count > 1 ? "(" + Product + ")" : Product),
                  Precedence::Multiplicative);
}

} // namespace warplint
