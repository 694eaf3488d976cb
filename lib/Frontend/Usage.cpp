#include "Frontend/Usage.h"
#include "Analysis/Builtins.h"
#include "Analysis/Expressions.h"
#include "Frontend/Opening.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace warplint {
namespace {

class DefinitionLister : public DynamicRecursiveASTVisitor {
public:
  DefinitionLister() { ShouldVisitTemplateInstantiations = true; }

  bool TraverseStmt(Stmt *) override { return true; }
  bool TraverseTypeLoc(TypeLoc, bool) override { return true; }
  bool VisitFunctionDecl(FunctionDecl *Function) override {
    if (Function->doesThisDeclarationHaveABody())
      Functions.push_back(Function);
    return true;
  }
  bool VisitVarDecl(VarDecl *Variable) override {
    if (Variable->isFileVarDecl() && Variable->hasInit())
      Initializers.push_back(Variable->getInit());
    return true;
  }

  std::vector<const FunctionDecl *> Functions;
  std::vector<const Stmt *> Initializers;
};

Demand ownDemand(const FunctionDecl &Function) {
  const SourceManager &SM = Function.getASTContext().getSourceManager();
  SourceLocation Where = SM.getExpansionLoc(Function.getLocation());
  if (SM.isInMainFile(Where) || SM.getFilename(Where) == OpeningPath ||
      Function.getTemplateSpecializationKind() ==
          TSK_ExplicitInstantiationDefinition)
    return Demand::Certain;
  if (Function.isDependentContext() || Function.isTemplateInstantiation())
    return Demand::None;
  if (isKernel(&Function))
    return Demand::Possible;
  // Not isInlined, which the parser sets on each function for both sides.
  if (Function.isInlineSpecified() || Function.isConstexpr() ||
      Function.getLexicalDeclContext()->isRecord() ||
      !Function.isExternallyVisible())
    return Demand::None;
  return Function.hasAttr<CUDADeviceAttr>() ? Demand::Possible
                                            : Demand::Certain;
}

/// Marks all that its roots reach, and that has no mark yet.
class Marker {
public:
  explicit Marker(Usage &Result) : Result(Result) {}

  void addRoot(const Stmt *Code) { Pending.push_back(Code); }
  void reach(const FunctionDecl *Function);
  void run();

  Demand Mark = Demand::Certain;

private:
  void visit(const Stmt *S);
  void reachCallee(const FunctionDecl *Callee, ArrayRef<const Expr *> Given);
  void reachMethods(QualType Type, bool OnlyImplicitCalls);

  Usage &Result;
  std::vector<const Stmt *> Pending;
  llvm::DenseSet<const FunctionDecl *> Reached;
  llvm::DenseSet<std::pair<const CXXRecordDecl *, unsigned>> Opened;
};

void Marker::reach(const FunctionDecl *Function) {
  if (!Function || !Reached.insert(Function).second)
    return;
  // A library's body is there only if it can lead to the user's templates.
  if (isLibraryDecl(Function) &&
      (!Function->isTemplateInstantiation() || Function->isFromASTFile()))
    return;
  const FunctionDecl *Definition = Function->getDefinition();
  if (!Definition && isKernel(Function) && Function->getIdentifier())
    Result.ForeignKernels.insert(Function->getName().str());
  if (!Definition ||
      (Definition != Function && !Reached.insert(Definition).second))
    return;
  Pending.push_back(Definition->getBody());
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      Pending.push_back(Initializer->getInit());
  if (!isLibraryDecl(Definition) && !Definition->isImplicit() &&
      !Definition->getParentFunctionOrMethod())
    Result.Functions[Definition] = Mark;
}

/// No expression names a destructor or an overrider, or what a library calls.
void Marker::reachMethods(QualType Type, bool OnlyImplicitCalls) {
  if (Type.isNull())
    return;
  const CXXRecordDecl *Class =
      Type->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || isLibraryDecl(Class) ||
      !Opened.insert({Class, OnlyImplicitCalls}).second)
    return;
  for (const Decl *Member : Class->decls()) {
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Member))
      if (!OnlyImplicitCalls || Method->isVirtual() ||
          isa<CXXDestructorDecl>(Method))
        reach(Method);
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Member);
        Template && !OnlyImplicitCalls)
      for (const FunctionDecl *Instance : Template->specializations())
        reach(Instance);
  }
  for (const CXXBaseSpecifier &Base : Class->bases())
    reachMethods(Base.getType(), OnlyImplicitCalls);
}

void Marker::reachCallee(const FunctionDecl *Callee,
                         ArrayRef<const Expr *> Given) {
  reach(Callee);
  if (!Callee || !Callee->isTemplateInstantiation() || !isLibraryDecl(Callee))
    return;
  for (const Expr *Argument : Given)
    reachMethods(Argument->getType(), /*OnlyImplicitCalls=*/false);
  if (const auto *Arguments = Callee->getTemplateSpecializationArgs())
    for (const TemplateArgument &Argument : Arguments->asArray())
      if (Argument.getKind() == TemplateArgument::Type)
        reachMethods(Argument.getAsType(), /*OnlyImplicitCalls=*/false);
}

void Marker::visit(const Stmt *S) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
    reach(dyn_cast<FunctionDecl>(Name->getDecl()));
  } else if (const auto *Member = dyn_cast<MemberExpr>(S)) {
    reach(dyn_cast<FunctionDecl>(Member->getMemberDecl()));
  } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
    reachCallee(Call->getDirectCallee(), {Call->getArgs(), Call->getNumArgs()});
  } else if (const auto *Made = dyn_cast<CXXConstructExpr>(S)) {
    reachCallee(Made->getConstructor(), {Made->getArgs(), Made->getNumArgs()});
    reachMethods(Made->getType(), /*OnlyImplicitCalls=*/true);
  } else if (const auto *Overloads = dyn_cast<OverloadExpr>(S)) {
    for (const NamedDecl *Candidate : Overloads->decls())
      if (const auto *Function = dyn_cast<FunctionDecl>(Candidate))
        reach(Function);
  } else if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(S)) {
    reach(Inherited->getConstructor());
  } else if (const Expr *Unwritten = unwrittenPartOf(S)) {
    Pending.push_back(Unwritten);
  }
}

void Marker::run() {
  while (!Pending.empty()) {
    const Stmt *S = Pending.back();
    Pending.pop_back();
    if (!S)
      continue;
    visit(S);
    for (const Stmt *Child : S->children())
      Pending.push_back(Child);
  }
}

} // namespace

Usage findUsage(ASTContext &Context) {
  DefinitionLister Lister;
  Lister.TraverseAST(Context);
  Usage Result;
  for (const FunctionDecl *Function : Lister.Functions)
    Result.Functions[Function] = Demand::None;

  Marker Reach(Result);
  for (const Stmt *Initializer : Lister.Initializers)
    Reach.addRoot(Initializer);
  for (Demand Level : {Demand::Certain, Demand::Possible}) {
    Reach.Mark = Level;
    for (const FunctionDecl *Function : Lister.Functions)
      if (ownDemand(*Function) == Level)
        Reach.reach(Function);
    Reach.run();
  }
  return Result;
}

} // namespace warplint
