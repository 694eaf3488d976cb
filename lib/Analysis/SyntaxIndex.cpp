#include "Analysis/SyntaxIndex.h"
#include "Analysis/Builtins.h"
#include "Analysis/Expressions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace warplint {

SyntaxIndex::SyntaxIndex(ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  llvm::append_range(PendingDecls, llvm::reverse(Context.getTraversalScope()));
  llvm::DenseSet<const Decl *> Seen;
  while (!PendingDecls.empty()) {
    const Decl *D = PendingDecls.back();
    PendingDecls.pop_back();
    if (!D ||
        (D->getLocation().isValid() &&
         Sources.isInSystemHeader(D->getLocation())) ||
        !Seen.insert(D).second)
      continue;
    size_t First = PendingDecls.size();
    addDecl(D);
    std::reverse(PendingDecls.begin() + First, PendingDecls.end());
  }
}

void SyntaxIndex::addDecl(const Decl *D) {
  if (const auto *Plain = dyn_cast<FunctionDecl>(D)) {
    if (Plain->doesThisDeclarationHaveABody() && Plain->getBody())
      addFunction(Plain);
  } else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(D)) {
    PendingDecls.push_back(Template->getTemplatedDecl());
    // Each pattern comes before its instantiations, with which it shares
    // leaves.
    if (Template->isThisDeclarationADefinition() ||
        !Template->getTemplatedDecl()->isDefined())
      for (const FunctionDecl *Instance : Template->specializations())
        PendingDecls.push_back(Instance->getDefinition());
  } else if (const auto *Template = dyn_cast<ClassTemplateDecl>(D)) {
    PendingDecls.push_back(Template->getTemplatedDecl());
    llvm::append_range(PendingDecls, Template->specializations());
  } else if (const auto *Friend = dyn_cast<FriendDecl>(D)) {
    PendingDecls.push_back(Friend->getFriendDecl());
  } else if (const auto *Global = dyn_cast<VarDecl>(D)) {
    if (const CXXRecordDecl *Class = Global->getType()->getAsCXXRecordDecl();
        Class && Class->isLambda())
      PendingDecls.push_back(Class);
  } else if (const auto *Container = dyn_cast<DeclContext>(D)) {
    llvm::append_range(PendingDecls, Container->decls());
  }
}

void SyntaxIndex::addFunction(const FunctionDecl *Definition) {
  Functions[Definition];
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      addTree(Initializer->getInit(), Definition);
  addTree(Definition->getBody(), Definition);
  // A default counts as part of the first device function that uses it.
  bool MayRunOnDevice =
      Definition->hasAttr<CUDADeviceAttr>() || isKernel(Definition);
  while (!PendingDefaults.empty()) {
    const Expr *Default = PendingDefaults.back();
    PendingDefaults.pop_back();
    SourceLocation Place = Default->getExprLoc();
    if (MayRunOnDevice && Place.isValid() && !Positions.contains(Default) &&
        !Definition->getASTContext().getSourceManager().isInSystemHeader(Place))
      addTree(Default, Definition);
  }
}

static bool repeats(const Stmt *Loop, const Stmt *Child,
                    const ASTContext &Context) {
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    return Child != For->getInit();
  if (const auto *For = dyn_cast<CXXForRangeStmt>(Loop))
    return Child == For->getBody() || Child == For->getLoopVarStmt();
  if (const auto *Do = dyn_cast<DoStmt>(Loop))
    return constantValue(Do->getCond(), Context) != 0;
  return isa<WhileStmt>(Loop);
}

void SyntaxIndex::addTree(const Stmt *Root, const FunctionDecl *Owner) {
  Function &Facts = Functions[Owner];
  struct Visit {
    const Stmt *S;
    Position At;
    bool Leaving;
  };
  SmallVector<Visit, 32> Pending{{Root, {Owner}, false}};
  while (!Pending.empty()) {
    auto [S, At, Leaving] = Pending.pop_back_val();
    if (Leaving) {
      At.Last = Count;
      Positions.try_emplace(S, At);
      continue;
    }
    At.First = ++Count;
    note(S, Facts);
    Pending.push_back({S, At, true});
    size_t First = Pending.size();
    walk(S, [&, S = S, At = At](const Stmt *Child) {
      if (Child == S)
        return true;
      bool Repeated = repeats(S, Child, Owner->getASTContext());
      Pending.push_back(
          {Child,
           {Owner, S, Repeated ? S : At.Loop, At.LoopDepth + Repeated},
           false});
      return false;
    });
    std::reverse(Pending.begin() + First, Pending.end());
  }
}

void SyntaxIndex::note(const Stmt *S, Function &Owner) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
    Uses[Name->getDecl()->getCanonicalDecl()].push_back(Name);
    if (const auto *Named = dyn_cast<FunctionDecl>(Name->getDecl());
        Named && Named->isConstexpr())
      Owner.UnwrittenCallees.push_back(Named);
  } else if (isa<CallExpr, CXXConstructExpr>(S)) {
    Owner.Calls.push_back(cast<Expr>(S));
    if (const auto *Made = dyn_cast<CXXConstructExpr>(S))
      Owner.UnwrittenCallees.push_back(
          Made->getConstructor()->getInheritedConstructor().getConstructor());
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    PendingDecls.push_back(Lambda->getLambdaClass());
    Owner.Lambdas.push_back(Lambda->getCallOperator());
    if (const FunctionTemplateDecl *Generic =
            Lambda->getDependentCallOperator())
      llvm::append_range(Owner.Lambdas, Generic->specializations());
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(S)) {
    for (const Decl *Local : Declaration->decls()) {
      Declarations[Local] = S;
      if (isa<CXXRecordDecl>(Local))
        PendingDecls.push_back(Local);
      else if (const auto *Variable = dyn_cast<VarDecl>(Local))
        if (const auto *Class = Variable->getType()->getAsCXXRecordDecl();
            Class && Class->hasDefinition())
          Owner.UnwrittenCallees.push_back(Class->getDestructor());
    }
  } else if (const Expr *Unwritten = unwrittenPartOf(S)) {
    PendingDefaults.push_back(Unwritten);
  } else if (isa<LabelStmt>(S)) {
    Owner.HasLabels = true;
  }
}

const FunctionDecl *
SyntaxIndex::definitionOf(const FunctionDecl *Declared) const {
  const FunctionDecl *Definition =
      Declared ? Declared->getDefinition() : nullptr;
  return Functions.count(Definition) ? Definition : nullptr;
}

ArrayRef<const Expr *> SyntaxIndex::usesOf(const ValueDecl *D) const {
  auto Found = Uses.find(D->getCanonicalDecl());
  if (Found == Uses.end())
    return {};
  return Found->second;
}

} // namespace warplint
