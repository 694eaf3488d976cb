#include "Edit/NameLookup.h"
#include "Edit/EditReach.h"
#include "Edit/EditedUnit.h"
#include "Support/Tokens.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace warplint {

const FunctionDecl *outermostFunction(const FunctionDecl *Function) {
  for (const DeclContext *Scope = Function; Scope; Scope = Scope->getParent())
    if (const auto *Outer = dyn_cast<FunctionDecl>(Scope))
      Function = Outer;
  return Function;
}

namespace {
class NameCollector : public ConstDynamicRecursiveASTVisitor {
public:
  NameCollector(FunctionNames &Names, const ASTContext &Context)
      : Names(Names), Context(Context) {}

  bool VisitNamedDecl(const NamedDecl *D) override {
    if (D->getIdentifier())
      Names.Declared.insert(D->getName());
    return true;
  }
  bool VisitUsingDirectiveDecl(const UsingDirectiveDecl *D) override {
    Names.Opened.push_back(D->getNominatedNamespace());
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Use) override {
    if (Use->getDecl()->getIdentifier())
      Names.Used.insert(Use->getDecl()->getName());
    return true;
  }
  bool VisitMemberExpr(const MemberExpr *Use) override {
    if (Use->getMemberDecl()->getIdentifier())
      Names.Used.insert(Use->getMemberDecl()->getName());
    return true;
  }
  bool VisitCallExpr(const CallExpr *Call) override {
    auto IsLambda = [](const Expr *Argument) {
      const CXXRecordDecl *Class = Argument->getType()->getAsCXXRecordDecl();
      return Class && Class->isLambda();
    };
    if (!Call->isInstantiationDependent() &&
        llvm::any_of(Call->arguments(), IsLambda))
      Names.EvaluatesLambda |= Call->isEvaluatable(Context);
    return true;
  }

private:
  FunctionNames &Names;
  const ASTContext &Context;
};
} // namespace

FunctionNames::FunctionNames(const FunctionDecl *Function,
                             const WrittenText &Written) {
  NameCollector(*this, Function->getASTContext()).TraverseDecl(Function);
  // The text also holds members, types and the branches that were not taken.
  SourceRange Range = Function->getASTContext()
                          .getSourceManager()
                          .getExpansionRange(Function->getSourceRange())
                          .getAsRange();
  std::optional<Span> Whole = Written.locate(Range, Range.getBegin());
  std::vector<RawToken> Tokens =
      Whole ? Written.tokens(*Whole) : std::vector<RawToken>();
  for (auto [Token, Next] :
       llvm::zip(Tokens, llvm::drop_begin(Tokens, !Tokens.empty()))) {
    if (Token.Kind != tok::raw_identifier)
      continue;
    Used.insert(Token.Text);
    if (Next.Kind != tok::l_paren)
      Uncalled.insert(Token.Text);
  }
}

static bool wasEverMacro(StringRef Name, EditedUnit &Unit) {
  return Unit.preprocessor().getIdentifierInfo(Name)->hadMacroDefinition() ||
         Unit.reach().Definitions.defines(Name);
}

StringRef redefinedKeywordIn(StringRef Code, EditedUnit &Unit) {
  const IdentifierTable &Words = Unit.context().Idents;
  for (const SourceToken &Token : tokensOf(Code))
    if (auto Word = Words.find(Token.Text);
        Word != Words.end() && Word->second->hadMacroDefinition() &&
        Word->second->isKeyword(Unit.context().getLangOpts()) &&
        Unit.reach().Definitions.defines(Token.Text))
      return Token.Text;
  return "";
}

/// The lists of template parameters that \p Scope brings into reach.
static SmallVector<const TemplateParameterList *>
templateParametersOf(const DeclContext *Scope) {
  const Decl *Written = cast<Decl>(Scope);
  if (const auto *Function = dyn_cast<FunctionDecl>(Scope);
      Function && Function->getTemplateInstantiationPattern())
    Written = Function->getTemplateInstantiationPattern();
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
      Class && Class->getTemplateInstantiationPattern())
    Written = Class->getTemplateInstantiationPattern();
  SmallVector<const TemplateParameterList *> Lists;
  if (const TemplateParameterList *Own = Written->getDescribedTemplateParams())
    Lists.push_back(Own);
  if (const auto *Member = dyn_cast<DeclaratorDecl>(Written))
    for (unsigned I = 0; I < Member->getNumTemplateParameterLists(); ++I)
      Lists.push_back(Member->getTemplateParameterList(I));
  return Lists;
}

static bool isTemplateParameter(StringRef Name, const FunctionDecl *Function) {
  for (const DeclContext *Scope = Function; Scope; Scope = Scope->getParent())
    for (const TemplateParameterList *List : templateParametersOf(Scope))
      for (const NamedDecl *Parameter : *List)
        if (Parameter->getName() == Name)
          return true;
  return false;
}

bool mayBeHiddenIn(const Stmt *Code, const NamedDecl *Outer) {
  return contains(Code, [&](const Stmt *S) {
    const auto *Declaration = dyn_cast<DeclStmt>(S);
    return Declaration &&
           llvm::any_of(Declaration->decls(), [&](const Decl *D) {
             return D != Outer && isa<VarDecl>(D) &&
                    cast<VarDecl>(D)->getDeclName() == Outer->getDeclName();
           });
  });
}

std::string unusedName(StringRef Wanted, const FunctionDecl *Function,
                       SourceLocation Owner, EditedUnit &Unit) {
  if (!Function)
    return Wanted.str();
  const FunctionDecl *Innermost = Function;
  Function = outermostFunction(Function);
  const FunctionNames &Names = Unit.namesIn(Function);
  auto IsFree = [&](StringRef Name) {
    return !Names.Declared.contains(Name) && !Names.Used.contains(Name) &&
           !wasEverMacro(Name, Unit) &&
           !Unit.reach().Definitions.mentions(Name) &&
           !isTemplateParameter(Name, Innermost);
  };
  return Unit.claimName(Wanted, Function, Owner, IsFree);
}

/// An overload for a class, such as `min(float3, float3)`, takes no call away
/// from the toolkit's overloads beside it.
static bool competes(const NamedDecl *D) {
  const FunctionDecl *Function = D->getUnderlyingDecl()->getAsFunction();
  return !Function ||
         llvm::none_of(Function->parameters(), [](const auto *Param) {
           return Param->getType().getNonReferenceType()->isRecordType();
         });
}

/// Whether lookup in \p Scope finds something other than the toolkit's own.
static bool declaresOther(const DeclContext *Scope, DeclarationName Name) {
  return llvm::any_of(Scope->lookup(Name), [&](const NamedDecl *Found) {
    const NamedDecl *Target = Found->getUnderlyingDecl();
    if (Scope->isTranslationUnit())
      return !isLibraryDecl(Target) && competes(Target);
    return !Scope->isStdNamespace() || !isLibraryDecl(Target) ||
           Name.getAsString() == "min" || Name.getAsString() == "max";
  });
}

/// Also looks in base classes, and in namespaces that \p Scope opens. There
/// `std::min` counts, because it would win for narrow types.
static bool hides(const DeclContext *Start, DeclarationName Name) {
  llvm::SmallSetVector<const DeclContext *, 8> Scopes;
  Scopes.insert(Start);
  for (size_t I = 0; I < Scopes.size(); ++I) {
    const DeclContext *Scope = Scopes[I];
    if (!Scope || !(Scope->isFileContext() || Scope->isRecord()))
      continue;
    if (declaresOther(Scope, Name))
      return true;
    const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
    if (!Class)
      for (const UsingDirectiveDecl *Using : Scope->using_directives())
        Scopes.insert(Using->getNominatedNamespace());
    else if (Class->hasDefinition())
      for (const CXXBaseSpecifier &Base : Class->bases())
        Scopes.insert(Base.getType()->getAsCXXRecordDecl());
  }
  return false;
}

std::optional<std::string> spellLibraryName(StringRef Name,
                                            const FunctionDecl *Function,
                                            EditedUnit &Unit) {
  DeclarationName Id(&Unit.context().Idents.get(Name));
  if (!Function || wasEverMacro(Name, Unit) ||
      declaresOther(Unit.context().getTranslationUnitDecl(), Id))
    return std::nullopt;
  const FunctionNames &Names = Unit.namesIn(outermostFunction(Function));
  bool Hidden = Names.Declared.contains(Name) ||
                Names.Uncalled.contains(Name) ||
                isTemplateParameter(Name, Function) ||
                llvm::any_of(Names.Opened, [&](const DeclContext *Namespace) {
                  return hides(Namespace, Id);
                });
  // A friend that is defined in its class sees the class's members too.
  for (const DeclContext *Scope = Function; Scope; Scope = Scope->getParent())
    for (const DeclContext *Around = Scope; Around && !Hidden;
         Around = Around->getLexicalParent())
      Hidden = hides(Around, Id);
  return ((Hidden ? "::" : "") + Name).str();
}

bool mayBeConstantEvaluated(const Stmt *Code, EditedUnit &Unit) {
  const FunctionDecl *Function = Unit.analysis().functionOf(Code);
  const FunctionDecl *Outermost = outermostFunction(Function);
  if (const auto *E = dyn_cast<Expr>(Code);
      E && !E->isInstantiationDependent() &&
      E->isCXX11ConstantExpr(Unit.context()))
    return true;
  // A lambda is constexpr wherever it can be, so its uses decide.
  if (isLambdaCallOperator(Function) && Function->isConstexpr() &&
      (isLambdaCallOperator(Outermost) ||
       Unit.namesIn(Outermost).EvaluatesLambda))
    return true;
  for (const DeclContext *Scope = Function; Scope; Scope = Scope->getParent())
    if (const auto *Outer = dyn_cast<FunctionDecl>(Scope);
        Outer && !isLambdaCallOperator(Outer) &&
        (Outer->isConstexpr() ||
         Unit.reach().Definitions.maySpecify(Outer, "constexpr")))
      return true;
  return false;
}

bool mayMeetHostCompiler(const FunctionDecl *Function, SourceLocation Anchor,
                         EditedUnit &Unit) {
  const WrittenText &Written = Unit.written();
  FileID File = Written.spelling(Anchor).File;
  StringRef Path = Unit.pathOf(File);
  const auto *Host = outermostFunction(Function)->getAttr<CUDAHostAttr>();
  bool OnHost = Host && !Host->isImplicit();
  if (Path.ends_with(".cu") || !(OnHost || Written.isInMacroBody(Anchor)))
    return false;
  if (!Path.ends_with(".cuh") || Unit.reach().Definitions.defines("__host__") ||
      !Unit.reach().Unread.mentionsOf("__CUDACC__", File).empty())
    return true;
  // A macro of the user's for `__host__` is there to be left out.
  const SourceManager &Sources = Unit.context().getSourceManager();
  return OnHost &&
         Unit.reach().Definitions.defines(Written.text(
             Written.spelling(Sources.getFileLoc(Host->getLocation()))));
}

} // namespace warplint
