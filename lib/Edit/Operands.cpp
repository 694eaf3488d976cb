#include "Edit/Operands.h"
#include "Analysis/DeviceAnalysis.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace warplint {

std::optional<Binary> asBinary(const Stmt *S) {
  const auto *E = dyn_cast_or_null<Expr>(S);
  E = E ? E->IgnoreParenImpCasts() : nullptr;
  if (const auto *Op = dyn_cast_or_null<BinaryOperator>(E))
    return Binary{Op->getOpcode(), Op, Op->getLHS(), Op->getRHS(),
                  Op->getOperatorLoc()};
  const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(E);
  if (!Call || !Call->isTypeDependent() || !Call->isInfixBinaryOp() ||
      precedenceOf(Call) >= Precedence::Unary)
    return std::nullopt;
  return Binary{BinaryOperator::getOverloadedOpcode(Call->getOperator()), Call,
                Call->getArg(0), Call->getArg(1), Call->getOperatorLoc()};
}

std::optional<Binary> asBinary(const Stmt *S, BinaryOperatorKind Opcode) {
  std::optional<Binary> Op = asBinary(S);
  return Op && Op->Opcode == Opcode ? Op : std::nullopt;
}

QualType promotedType(const Expr *E, const ASTContext &Context) {
  QualType Type = writtenType(E);
  if (Type->isDependentType())
    return Type;
  QualType OfField = Context.isPromotableBitField(
      const_cast<Expr *>(E->IgnoreParenImpCasts()));
  if (!OfField.isNull())
    return OfField;
  return Context.isPromotableIntegerType(Type)
             ? Context.getPromotedIntegerType(Type)
             : Type;
}

std::optional<long double> numericValue(const Expr *E,
                                        const ASTContext &Context) {
  if (E->isValueDependent() || E->isTypeDependent()) {
    E = E->IgnoreParens();
    if (const auto *Made = dyn_cast<CXXUnresolvedConstructExpr>(E);
        Made && Made->getNumArgs() == 1)
      return numericValue(Made->getArg(0), Context);
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(E))
      return numericValue(Cast->getSubExpr(), Context);
    return std::nullopt;
  }
  Expr::EvalResult Result;
  if (!E->getType()->isArithmeticType() || !isCompileTime(E, Context) ||
      !E->EvaluateAsRValue(Result, Context) || Result.HasSideEffects)
    return std::nullopt;
  if (Result.Val.isInt() && Result.Val.getInt().getBitWidth() <= 64) {
    const llvm::APSInt &Value = Result.Val.getInt();
    return Value.isSigned() ? static_cast<long double>(Value.getSExtValue())
                            : static_cast<long double>(Value.getZExtValue());
  }
  if (Result.Val.isFloat() && (isFloat(E->getType()) || isDouble(E->getType())))
    return Result.Val.getFloat().convertToDouble();
  return std::nullopt;
}

static bool isCompileTime(const Expr *E, const ASTContext &Context,
                          unsigned Depth) {
  auto NeedsRunning = [&](const Stmt *S) {
    if (const auto *Call = dyn_cast<CallExpr>(S)) {
      const FunctionDecl *Callee = Call->getDirectCallee();
      if (asBinary(Call) || (Callee && Callee->isConstexpr()))
        return false;
      return Call->getNumArgs() == 0 || libraryCallee(Call).empty() ||
             !Call->getType()->isRealFloatingType() ||
             collectiveOf(Call) != Collective::None;
    }
    const auto *Use = dyn_cast<DeclRefExpr>(S);
    const auto *Variable = Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
    if (!Variable)
      return isa<CXXThisExpr, PseudoObjectExpr, LambdaExpr, StmtExpr,
                 RecoveryExpr>(S) ||
             isBinding(S) ||
             (isa<CXXDependentScopeMemberExpr>(S) &&
              cast<CXXDependentScopeMemberExpr>(S)->isImplicitAccess());
    QualType Type = Variable->getType();
    const Expr *Init = Variable->getAnyInitializer();
    return isa<ParmVarDecl>(Variable) || !Type.isConstQualified() ||
           Type.isVolatileQualified() || !Init || Depth > 8 ||
           !isCompileTime(Init, Context, Depth + 1);
  };
  // The right operand of a long chain is the short one, so it goes first.
  while (std::optional<Binary> Op = asBinary(E)) {
    if (contains(Op->Right, NeedsRunning))
      return false;
    E = Op->Left;
  }
  return !contains(E, NeedsRunning);
}

bool isCompileTime(const Expr *E, const ASTContext &Context) {
  return isCompileTime(E, Context, 0);
}

bool isSpelledOut(const Expr *E, const FixBuilder &Fix) {
  return !contains(E, [&](const Stmt *S) {
    if (isa<IntegerLiteral, FloatingLiteral>(S))
      return !Fix.isWrittenHere(S->getBeginLoc());
    return !isa<ParenExpr, CastExpr, UnaryOperator, BinaryOperator,
                CXXUnresolvedConstructExpr>(S);
  });
}

static bool isTransparent(const Stmt *S) {
  return isa_and_nonnull<ParenExpr, ImplicitCastExpr, FullExpr,
                         MaterializeTemporaryExpr>(S);
}

const Stmt *userOf(const Expr *E, DeviceAnalysis &Analysis) {
  const Stmt *Parent = Analysis.parentOf(E);
  while (isTransparent(Parent))
    Parent = Analysis.parentOf(Parent);
  return Parent;
}

QualType convertedType(const Expr *E, DeviceAnalysis &Analysis) {
  const Stmt *Parent = Analysis.parentOf(E);
  for (; isTransparent(Parent); Parent = Analysis.parentOf(Parent))
    E = cast<Expr>(Parent);
  if (const auto *Cast = dyn_cast_or_null<ExplicitCastExpr>(Parent))
    E = Cast;
  else if (const auto *Update =
               dyn_cast_or_null<CompoundAssignOperator>(Parent))
    E = Update;
  return E->getType().getUnqualifiedType();
}

/// Whether \p Call had only one function to choose from, with fixed parameters.
static bool hasFixedCallee(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (!Callee || Callee->getPrimaryTemplate() || Callee->isVariadic() ||
      Callee->isOverloadedOperator())
    return false;
  const Expr *Name = Call->getCallee()->IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Name))
    return !Member->hadMultipleCandidates();
  return isa<DeclRefExpr>(Name) &&
         !cast<DeclRefExpr>(Name)->hadMultipleCandidates();
}

static bool cutsToWhole(StringRef Function) {
  return llvm::any_of(
      ArrayRef<StringRef>{"trunc", "floor", "ceil", "modf", "fmod",
                          "__float2int", "__float2uint", "__double2int",
                          "__double2uint"},
      [&](StringRef Stem) { return Function.starts_with(Stem); });
}

bool isTruncated(const Expr *E, DeviceAnalysis &Analysis) {
  for (unsigned Steps = 0; E && Steps < MaxNesting; ++Steps) {
    if (!E->getType()->isRealFloatingType())
      return false;
    QualType Type = convertedType(E, Analysis);
    if (Type->isIntegerType())
      return !Type->isBooleanType();
    const Stmt *User = userOf(E, Analysis);
    if (const auto *Call = dyn_cast_or_null<CallExpr>(User))
      return cutsToWhole(libraryCallee(Call));
    E = isa_and_nonnull<BinaryOperator, UnaryOperator, ExplicitCastExpr>(User)
            ? cast<Expr>(User)
            : nullptr;
  }
  return false;
}

bool isTypeObserved(const Expr *E, DeviceAnalysis &Analysis) {
  const Stmt *User = userOf(E, Analysis);
  if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(User))
    return llvm::any_of(Declarations->decls(), [](const Decl *D) {
      const auto *Variable = dyn_cast<VarDecl>(D);
      return Variable && (Variable->getType()->getContainedDeducedType() ||
                          Variable->getType()->isReferenceType());
    });
  if (isa_and_nonnull<ReturnStmt>(User))
    return Analysis.functionOf(E)
        ->getDeclaredReturnType()
        ->getContainedDeducedType();
  if (!User)
    return true;
  // These pass the value on, with its type.
  std::optional<Binary> Op = asBinary(User);
  const auto *Choice = dyn_cast<ConditionalOperator>(User);
  if ((Op && Op->Opcode == BO_Comma) ||
      (Choice && !Analysis.isWithin(E, Choice->getCond())))
    return isTypeObserved(cast<Expr>(User), Analysis);
  if (isa<CompoundStmt>(User))
    return isa_and_nonnull<StmtExpr>(Analysis.parentOf(User));
  if (const auto *Call = dyn_cast<CallExpr>(User); Call && !Op)
    return !hasFixedCallee(Call);
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(User))
    return !Cast->getType()->isScalarType();
  return !Op && !Choice && !isLoop(User) &&
         !isa<ArraySubscriptExpr, UnaryOperator, IfStmt>(User);
}

} // namespace warplint
