#include "Analysis/Expressions.h"
#include "Analysis/Builtins.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace warplint {

static void appendEvaluatedChildren(const Stmt *S,
                                    SmallVectorImpl<const Stmt *> &Out) {
  if (isa<PseudoObjectExpr, MSPropertyRefExpr, UnaryExprOrTypeTraitExpr,
          CXXNoexceptExpr, CXXTypeidExpr>(S))
    return;
  if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
    llvm::append_range(Out, Lambda->capture_inits());
  else
    llvm::append_range(Out, S->children());
}

void walk(const Stmt *Root, llvm::function_ref<bool(const Stmt *)> Visit) {
  SmallVector<const Stmt *, 32> Pending{Root};
  while (!Pending.empty()) {
    const Stmt *S = Pending.pop_back_val();
    if (!S || !Visit(S))
      continue;
    size_t First = Pending.size();
    appendEvaluatedChildren(S, Pending);
    std::reverse(Pending.begin() + First, Pending.end());
  }
}

bool contains(const Stmt *Root,
              llvm::function_ref<bool(const Stmt *)> Matches) {
  bool Found = false;
  walk(Root, [&](const Stmt *S) {
    Found = Found || Matches(S);
    return !Found;
  });
  return Found;
}

const Expr *unwrittenPartOf(const Stmt *S) {
  if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(S))
    return Argument->getExpr();
  if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(S))
    return Member->getExpr();
  if (const auto *Parts = dyn_cast<CXXParenListInitExpr>(S))
    return Parts->getArrayFiller();
  const auto *List = dyn_cast<InitListExpr>(S);
  return List ? List->getArrayFiller() : nullptr;
}

const VarDecl *asVariable(const Expr *E) {
  const auto *Name =
      E ? dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts()) : nullptr;
  return Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
}

const VarDecl *soleVariableOf(const Stmt *S) {
  const auto *Declaration = dyn_cast_or_null<DeclStmt>(S);
  return Declaration && Declaration->isSingleDecl()
             ? dyn_cast<VarDecl>(Declaration->getSingleDecl())
             : nullptr;
}

bool isBinding(const Stmt *S) {
  const auto *Name = dyn_cast<DeclRefExpr>(S);
  return Name && isa<BindingDecl>(Name->getDecl());
}

bool mentions(const Stmt *S, const VarDecl *Variable) {
  return contains(S, [&](const Stmt *Part) {
    const auto *Name = dyn_cast<DeclRefExpr>(Part);
    return Name && Name->getDecl() == Variable;
  });
}

SmallVector<const VarDecl *> variablesIn(const Stmt *S) {
  SmallVector<const VarDecl *> Variables;
  walk(S, [&](const Stmt *Part) {
    const auto *Name = dyn_cast<DeclRefExpr>(Part);
    if (const auto *Variable =
            Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr)
      Variables.push_back(Variable);
    return true;
  });
  return Variables;
}

/// The type of `sin(x)` or `x + 0.5` under the name that `x` has for it.
static QualType withOperandsName(const Expr *E, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  QualType Type = E->getType().getUnqualifiedType();
  const auto *Call = dyn_cast<CallExpr>(E);
  StringRef Name = Call ? libraryCallee(Call) : "";
  bool FollowsOperands =
      Call ? !Name.empty() && !Name.ends_with("f") && !Name.starts_with("__")
           : isa<BinaryOperator, UnaryOperator>(E);
  if (!FollowsOperands || !Type.isCanonical() || !Type->isRealFloatingType() ||
      Depth == MaxDepth)
    return Type;
  for (const Stmt *Operand : E->children())
    if (QualType Named = withOperandsName(
            cast<Expr>(Operand)->IgnoreParenImpCasts(), Depth + 1);
        Named != Type && Named.getCanonicalType() == Type)
      return Named;
  return Type;
}

QualType writtenType(const Expr *E) {
  E = E->IgnoreParenImpCasts();
  // A class that converts itself to a number is still a class.
  if (const auto *Call = dyn_cast<CXXMemberCallExpr>(E))
    if (const Expr *Object = Call->getImplicitObjectArgument();
        Object && Object->getSourceRange() == Call->getSourceRange())
      E = Object->IgnoreParenImpCasts();
  return withOperandsName(E);
}

bool isFloat(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Float);
}

bool isDouble(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Double);
}

std::optional<int64_t> constantValue(const Expr *E, const ASTContext &Context) {
  if (!E || E->isValueDependent() || E->isTypeDependent() ||
      E->containsErrors() || E->getType().isNull() ||
      !E->getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  Expr::EvalResult Result;
  if (!E->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

/// Compares two nodes of one class, but not their children.
static bool isSameNode(const Expr *A, const Expr *B,
                       const ASTContext &Context) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(A))
    return declaresSameEntity(Name->getDecl(), cast<DeclRefExpr>(B)->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(A))
    return Member->getMemberDecl() == cast<MemberExpr>(B)->getMemberDecl();
  if (const auto *Binary = dyn_cast<BinaryOperator>(A))
    return Binary->getOpcode() == cast<BinaryOperator>(B)->getOpcode();
  if (const auto *Unary = dyn_cast<UnaryOperator>(A))
    return Unary->getOpcode() == cast<UnaryOperator>(B)->getOpcode();
  if (isa<ExplicitCastExpr, CXXConstructExpr>(A))
    return Context.hasSameType(A->getType(), B->getType());
  if (isa<ArraySubscriptExpr, ConditionalOperator, CallExpr, CXXThisExpr>(A))
    return true;
  llvm::FoldingSetNodeID ProfileA, ProfileB;
  A->Profile(ProfileA, Context, /*Canonical=*/true);
  B->Profile(ProfileB, Context, /*Canonical=*/true);
  return ProfileA == ProfileB;
}

bool isSameExpr(const Expr *A, const Expr *B, const ASTContext &Context) {
  SmallVector<std::pair<const Stmt *, const Stmt *>> Pending{{A, B}};
  while (!Pending.empty()) {
    auto [Left, Right] = Pending.pop_back_val();
    A = dyn_cast_or_null<Expr>(Left);
    B = dyn_cast_or_null<Expr>(Right);
    if (!A || !B)
      return false;
    A = A->IgnoreParenImpCasts();
    B = B->IgnoreParenImpCasts();
    if (auto Launch = asLaunchVariable(A)) {
      if (!(Launch == asLaunchVariable(B)))
        return false;
      continue;
    }
    if (A->getStmtClass() != B->getStmtClass() || !isSameNode(A, B, Context) ||
        llvm::range_size(A->children()) != llvm::range_size(B->children()))
      return false;
    for (auto [ChildA, ChildB] : llvm::zip(A->children(), B->children()))
      Pending.emplace_back(ChildA, ChildB);
  }
  return true;
}

const Expr *memberBase(const Expr *E, bool &IsArrow) {
  if (const auto *Member = dyn_cast<MemberExpr>(E)) {
    IsArrow = Member->isArrow();
    return Member->getBase();
  }
  if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(E)) {
    IsArrow = Member->isArrow();
    return Member->isImplicitAccess() ? nullptr : Member->getBase();
  }
  if (const auto *Member = dyn_cast<UnresolvedMemberExpr>(E)) {
    IsArrow = Member->isArrow();
    return Member->isImplicitAccess() ? nullptr : Member->getBase();
  }
  return nullptr;
}

const VarDecl *containingVariable(const Expr *LValue) {
  while (LValue) {
    LValue = LValue->IgnoreParenImpCasts();
    bool IsArrow = false;
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(LValue)) {
      LValue = Element->getLHS()->IgnoreParenImpCasts();
      if (!LValue->getType()->isArrayType())
        return nullptr;
    } else if (const Expr *Base = memberBase(LValue, IsArrow)) {
      const auto *Member = dyn_cast<MemberExpr>(LValue);
      if (IsArrow ||
          (Member && (isa<VarDecl>(Member->getMemberDecl()) ||
                      Member->getMemberDecl()->getType()->isReferenceType())))
        return nullptr;
      LValue = Base;
    } else {
      break;
    }
  }
  return asVariable(LValue);
}

const Expr *assignedBy(const Stmt *S) {
  if (!S)
    return nullptr;
  if (const auto *Binary = dyn_cast<BinaryOperator>(S))
    return Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
  if (const auto *Unary = dyn_cast<UnaryOperator>(S))
    return Unary->isIncrementDecrementOp() ? Unary->getSubExpr() : nullptr;
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(S);
  if (Call && (Call->isAssignmentOp() || Call->getOperator() == OO_PlusPlus ||
               Call->getOperator() == OO_MinusMinus))
    return Call->getArg(0);
  return nullptr;
}

const FunctionDecl *calleeOf(const Expr *Call) {
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Call))
    return Construction->getConstructor();
  const auto *Plain = dyn_cast<CallExpr>(Call);
  if (!Plain)
    return nullptr;
  if (const FunctionDecl *Callee = Plain->getDirectCallee())
    return Callee;
  const auto *Overloads =
      dyn_cast<OverloadExpr>(Plain->getCallee()->IgnoreParenImpCasts());
  if (!Overloads || isa<CXXOperatorCallExpr>(Plain))
    return nullptr;
  const FunctionDecl *Only = nullptr;
  for (const NamedDecl *Found : Overloads->decls()) {
    const FunctionDecl *Candidate = Found->getUnderlyingDecl()->getAsFunction();
    if (!Candidate || Plain->getNumArgs() > Candidate->getNumParams() ||
        Plain->getNumArgs() < Candidate->getMinRequiredArguments())
      continue;
    if (Only)
      return nullptr;
    Only = Candidate;
  }
  return Only;
}

static bool isMemberOperatorCall(const Expr *Call) {
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
  return Operator &&
         isa_and_nonnull<CXXMethodDecl>(Operator->getDirectCallee());
}

const Expr *objectOf(const Expr *Call) {
  const auto *Plain = dyn_cast<CallExpr>(Call);
  if (!Plain)
    return nullptr;
  if (isMemberOperatorCall(Call))
    return Plain->getArg(0);
  bool IsArrow = false;
  return memberBase(Plain->getCallee()->IgnoreParenImpCasts(), IsArrow);
}

ArrayRef<const Expr *> argumentsOf(const Expr *Call) {
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Call))
    return {Construction->getArgs(), Construction->getNumArgs()};
  const auto *Plain = cast<CallExpr>(Call);
  return ArrayRef<const Expr *>(Plain->getArgs(), Plain->getNumArgs())
      .drop_front(isMemberOperatorCall(Call));
}

const ReturnStmt *finalReturnOf(const FunctionDecl *Function) {
  const auto *Body =
      Function ? dyn_cast_or_null<CompoundStmt>(Function->getBody()) : nullptr;
  return Body ? dyn_cast_or_null<ReturnStmt>(Body->body_back()) : nullptr;
}

const Expr *straightResultOf(const FunctionDecl *Function) {
  const ReturnStmt *Return = finalReturnOf(Function);
  if (!Return)
    return nullptr;
  auto Earlier =
      llvm::drop_end(cast<CompoundStmt>(Function->getBody())->body());
  return llvm::all_of(Earlier, llvm::IsaPred<DeclStmt, Expr>)
             ? Return->getRetValue()
             : nullptr;
}

bool endsBefore(const Stmt *First, const Stmt *Second,
                const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  return Sources.isBeforeInTranslationUnit(
      Sources.getExpansionLoc(First->getEndLoc()),
      Sources.getExpansionLoc(Second->getBeginLoc()));
}

bool isLoop(const Stmt *S) {
  return isa_and_nonnull<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S);
}

const Stmt *loopBody(const Stmt *Loop) {
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    return For->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Loop))
    return While->getBody();
  if (const auto *Do = dyn_cast<DoStmt>(Loop))
    return Do->getBody();
  return cast<CXXForRangeStmt>(Loop)->getBody();
}

const Expr *loopCondition(const Stmt *Loop) {
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    return For->getCond();
  if (const auto *While = dyn_cast<WhileStmt>(Loop))
    return While->getCond();
  if (const auto *Do = dyn_cast<DoStmt>(Loop))
    return Do->getCond();
  return cast<CXXForRangeStmt>(Loop)->getCond();
}

} // namespace warplint
