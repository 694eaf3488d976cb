#include "Analysis/PointerUses.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {
namespace {

PointerUse::Kind libraryUse(const CallExpr *Call) {
  StringRef Name = libraryCallee(Call);
  if (Name.starts_with("cudaFree") || Name.starts_with("cuMemFree"))
    return PointerUse::Free;
  if (Name == "curand_init" || Name.starts_with("atomicExch"))
    return PointerUse::Write;
  if (isAtomic(Call) || Name == "curand" || Name.starts_with("curand_"))
    return PointerUse::Update;
  if (Name.starts_with("__ld"))
    return PointerUse::Read;
  static const llvm::Regex Borrows(
      "^(cudaMem(cpy|set|Prefetch|Advise)|curandGenerate|cufftExec|nppi|"
      "cublas([SDCZHI][a-df-z]|Gemm|[GS]et(Vector|Matrix))|cusolverDn[SDCZ]|"
      "mem(cpy|set)$|f?printf$|f(read|write)$)");
  return Borrows.match(Name) || libraryNamespace(Call) == "cub"
             ? PointerUse::Borrow
             : PointerUse::Escape;
}

class Follower {
public:
  explicit Follower(DeviceAnalysis &Analysis) : Analysis(Analysis) {}

  /// \p E holds the pointer, or with \p IsPlace lies in the buffer.
  void follow(const Expr *E, bool IsPlace) {
    const Stmt *Parent = Analysis.parentOf(E);
    const auto *Outer = dyn_cast_or_null<Expr>(Parent);
    if (--StepsLeft < 0 || !Parent ||
        (Outer && (Outer->containsErrors() || Outer->getType().isNull())))
      return add(PointerUse::Escape, E);
    if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr>(Parent))
      return follow(Outer, IsPlace);
    if (const auto *Declaration = dyn_cast<DeclStmt>(Parent)) {
      for (const Decl *D : Declaration->decls())
        if (const auto *Local = dyn_cast<VarDecl>(D);
            Local && Local->getInit() == E)
          return followVariable(Local, E, IsPlace);
      return add(PointerUse::Escape, E);
    }
    if (const auto *Call = dyn_cast<CallExpr>(Parent))
      return followArgument(E, Call, IsPlace);
    if (!Outer)
      return isa<ReturnStmt, AsmStmt, CXXForRangeStmt>(Parent)
                 ? add(PointerUse::Escape, E)
                 : void();
    IsPlace ? followPlace(E, Outer) : followPointer(E, Outer);
  }

  std::vector<PointerUse> Found;

private:
  void add(PointerUse::Kind Is, const Expr *Code) {
    Found.push_back({Is, Code, Calls});
  }

  void followPointer(const Expr *E, const Expr *Outer) {
    const auto *Unary = dyn_cast<UnaryOperator>(Outer);
    const auto *Binary = dyn_cast<BinaryOperator>(Outer);
    if (isa<ArraySubscriptExpr, MemberExpr>(Outer) ||
        (Unary && Unary->getOpcode() == UO_Deref))
      return follow(Outer, /*IsPlace=*/true);
    if (Binary && Binary->getOpcode() == BO_Assign) {
      if (Binary->getRHS() == E)
        followVariable(asVariable(Binary->getLHS()), E, /*IsPlace=*/false);
      return follow(Outer, /*IsPlace=*/false);
    }
    if (Outer->getType()->isBooleanType() ||
        isa<UnaryExprOrTypeTraitExpr>(Outer))
      return;
    if (Outer->getType()->isPointerType() &&
        (isa<CastExpr, ConditionalOperator>(Outer) || Binary ||
         (Unary && Unary->isIncrementDecrementOp())))
      return follow(Outer, /*IsPlace=*/false);
    add(PointerUse::Escape, E);
  }

  void followPlace(const Expr *E, const Expr *Outer) {
    const auto *Cast = dyn_cast<CastExpr>(Outer);
    const auto *Unary = dyn_cast<UnaryOperator>(Outer);
    const auto *Made = dyn_cast<CXXConstructExpr>(Outer);
    if ((Cast && Cast->getCastKind() == CK_LValueToRValue) ||
        (Made && Made->getConstructor()->isTrivial()))
      return add(PointerUse::Read, E);
    if ((Cast && Cast->getCastKind() == CK_ArrayToPointerDecay) ||
        (Unary && Unary->getOpcode() == UO_AddrOf))
      return follow(Outer, /*IsPlace=*/false);
    if (assignedBy(Outer) == E)
      return add(Unary || isa<CompoundAssignOperator>(Outer)
                     ? PointerUse::Update
                     : PointerUse::Write,
                 E);
    if (isa<MemberExpr, CastExpr, ConditionalOperator>(Outer) &&
        Outer->isGLValue())
      return follow(Outer, /*IsPlace=*/true);
    // A member function hardly keeps its object's address.
    add(isa<MemberExpr>(Outer) ? PointerUse::Borrow : PointerUse::Escape, E);
  }

  void followArgument(const Expr *E, const CallExpr *Call, bool IsPlace) {
    const FunctionDecl *Callee = calleeOf(Call);
    if (IsPlace && isa<CXXOperatorCallExpr>(Call)) {
      bool Sets = cast<CXXOperatorCallExpr>(Call)->getOperator() == OO_Equal;
      return add(!Sets                  ? PointerUse::Borrow
                 : Call->getArg(0) == E ? PointerUse::Write
                                        : PointerUse::Read,
                 E);
    }
    if (Callee && isLibraryDecl(Callee))
      return add(IsPlace && Call->isPRValue() &&
                         Call->getType()->isArithmeticType()
                     ? PointerUse::Borrow
                     : libraryUse(Call),
                 Call);
    ArrayRef<const Expr *> Arguments = argumentsOf(Call);
    size_t Index = llvm::find(Arguments, E) - Arguments.begin();
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    if (!Callee || Index >= Callee->getNumParams() ||
        (Method && Method->isVirtual()))
      return add(PointerUse::Escape, Call);
    if (!Callee->getBody(Callee))
      return add(isKernel(Callee) && takesOnlyNumbers(Callee)
                     ? PointerUse::Borrow
                     : PointerUse::Escape,
                 Call);
    Calls.push_back(Call);
    followVariable(Callee->getParamDecl(Index), E, IsPlace);
    Calls.pop_back();
  }

  /// Such a kernel is given no place in which to keep a pointer.
  static bool takesOnlyNumbers(const FunctionDecl *Kernel) {
    return llvm::all_of(Kernel->parameters(), [](const ParmVarDecl *Parameter) {
      return Parameter->getType()
          ->getPointeeOrArrayElementType()
          ->isArithmeticType();
    });
  }

  void followVariable(const VarDecl *Variable, const Expr *Given,
                      bool IsPlace) {
    if (!Variable || !Variable->hasLocalStorage() ||
        Variable->getType()->isReferenceType() != IsPlace ||
        hasUnreadUse(Variable, Analysis))
      return add(PointerUse::Escape, Given);
    if (Followed.insert(Variable).second)
      for (const Expr *Use : Analysis.usesOf(Variable))
        follow(Use, IsPlace);
  }

  DeviceAnalysis &Analysis;
  SmallVector<const CallExpr *, 2> Calls;
  llvm::DenseSet<const VarDecl *> Followed;
  int StepsLeft = 2000;
};

/// How often each function's text has each name.
struct WrittenNames {
  explicit WrittenNames(DeviceAnalysis &Analysis)
      : Context(Analysis.context()) {}

  const llvm::StringMap<unsigned> &in(const Stmt *Body) {
    auto [Entry, IsNew] = ByBody.try_emplace(Body);
    if (!IsNew)
      return Entry->second;
    std::string Text =
        Lexer::getSourceText(Context.getSourceManager().getExpansionRange(
                                 Body->getSourceRange()),
                             Context.getSourceManager(), Context.getLangOpts())
            .str();
    Lexer Raw({}, Context.getLangOpts(), Text.data(), Text.data(),
              Text.data() + Text.size());
    bool IsMember = false;
    for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
      if (Next.is(tok::raw_identifier) && !IsMember)
        ++Entry->second[Next.getRawIdentifier()];
      IsMember = Next.isOneOf(tok::period, tok::arrow);
    }
    return Entry->second;
  }

  ASTContext &Context;
  llvm::DenseMap<const Stmt *, llvm::StringMap<unsigned>> ByBody;
};

} // namespace

std::vector<PointerUse> pointerUsesOf(const Expr *Name,
                                      DeviceAnalysis &Analysis) {
  Follower Walk(Analysis);
  Walk.follow(Name, /*IsPlace=*/false);
  return std::move(Walk.Found);
}

bool hasUnreadUse(const VarDecl *Local, DeviceAnalysis &Analysis) {
  const auto *Function =
      dyn_cast_or_null<FunctionDecl>(Local->getParentFunctionOrMethod());
  if (!Function || !Function->getBody())
    return true;
  const SourceManager &Sources = Analysis.context().getSourceManager();
  llvm::SmallDenseSet<SourceLocation, 16> Read;
  if (!isa<ParmVarDecl>(Local))
    Read.insert(Sources.getFileLoc(Local->getLocation()));
  for (const Expr *Use : Analysis.usesOf(Local))
    Read.insert(Sources.getFileLoc(Use->getBeginLoc()));
  return Analysis.shared<WrittenNames>()
             .in(Function->getBody())
             .lookup(Local->getName()) > Read.size();
}

} // namespace warplint
