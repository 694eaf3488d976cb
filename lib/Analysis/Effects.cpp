// What running a statement may do, and what stays the same in a loop.

#include "Analysis/LibraryFunctions.h"
#include "Analysis/Parts.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

static Effects &operator|=(Effects &Into, const Effects &More) {
  Into.WritesLocals |= More.WritesLocals;
  Into.ReadsMemory |= More.ReadsMemory;
  Into.WritesMemory |= More.WritesMemory;
  Into.Volatile |= More.Volatile;
  Into.Synchronizes |= More.Synchronizes;
  Into.Opaque |= More.Opaque;
  return Into;
}

/// What a function may do whose body is not known.
static constexpr Effects Anything{false, true, true, false, false, true};

namespace {

class EffectCollector {
public:
  EffectCollector(
      DeviceAnalysis &Analysis,
      llvm::function_ref<const Effects *(const FunctionDecl *)> SummaryOf,
      const FunctionDecl *Owner = nullptr)
      : Analysis(Analysis), SummaryOf(SummaryOf), Owner(Owner) {}

  /// What a call of Owner does, as its caller sees it.
  Effects summarize() {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Owner))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        collect(Initializer->getInit());
    collect(Owner->getBody());
    Does.WritesLocals = false;
    return Does;
  }

  Effects collect(const Stmt *Root) {
    walk(Root, [&](const Stmt *S) {
      add(S);
      return true;
    });
    return Does;
  }

private:
  void opaque() { Does |= Anything; }

  bool isOwnLocal(const VarDecl *Variable, const Expr *Use) {
    if (!Variable || !Variable->hasLocalStorage() ||
        Variable->hasAttr<CUDASharedAttr>() ||
        Variable->getType()->isReferenceType())
      return false;
    return Variable->getParentFunctionOrMethod() ==
           (Owner ? Owner : Analysis.functionOf(Use));
  }

  void write(const Expr *Target) {
    const VarDecl *Variable = containingVariable(Target);
    bool IsLocal = isOwnLocal(Variable, Target);
    Does.WritesLocals |= IsLocal;
    Does.WritesMemory |= !IsLocal || Analysis.isAliased(Variable);
  }

  bool readsMemory(const Expr *E) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
      const auto *Variable = dyn_cast<VarDecl>(Name->getDecl());
      if (!Variable)
        return isa<BindingDecl>(Name->getDecl());
      // Naming an array only takes its address.
      return !isOwnLocal(Variable, E) && !Variable->getType()->isArrayType() &&
             Analysis.isEverChanged(Variable);
    }
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      return Unary->getOpcode() == UO_Deref;
    return isa<ArraySubscriptExpr, MemberExpr, CXXDependentScopeMemberExpr>(
               E) &&
           !asLaunchVariable(E) && !isOwnLocal(containingVariable(E), E);
  }

  void add(const Stmt *S) {
    if (const auto *Assembly = dyn_cast<GCCAsmStmt>(S))
      return addAssembly(Assembly);
    if (const auto *Declaration = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(D))
          addVariable(Variable);
    const auto *E = dyn_cast<Expr>(S);
    if (!E)
      return;
    if (const Expr *Target = assignedBy(E))
      write(Target);
    Does.ReadsMemory |= readsMemory(E);
    Does.Volatile |= E->isGLValue() && !E->getType().isNull() &&
                     E->getType().isVolatileQualified();
    if (isa<CallExpr, CXXConstructExpr>(E))
      addCall(E);
    else if (isa<CXXBindTemporaryExpr>(E))
      addDestructor(E->getType());
    else if (const Expr *Unwritten = unwrittenPartOf(E))
      collect(Unwritten);
    else if (isa<CXXInheritedCtorInitExpr, CXXNewExpr, CXXDeleteExpr,
                 CXXThrowExpr, AtomicExpr, RecoveryExpr, VAArgExpr>(E) ||
             (isa<PseudoObjectExpr>(E) && !asLaunchVariable(E)))
      opaque();
  }

  void addVariable(const VarDecl *Variable) {
    addDestructor(Variable->getType());
    // A structured binding may call `get` for each of its names.
    if (const auto *Whole = dyn_cast<DecompositionDecl>(Variable))
      for (const BindingDecl *Part : Whole->bindings())
        if (const VarDecl *Holder = Part->getHoldingVar())
          collect(Holder->getInit());
  }

  void addAssembly(const GCCAsmStmt *Assembly) {
    opaque();
    Does.WritesLocals = true;
    std::string Text = Assembly->getAsmString();
    for (StringRef Word :
         {"bar.", "barrier", "sync", "shfl", "vote", "activemask"})
      Does.Synchronizes |= StringRef(Text).contains(Word);
  }

  void addDestructor(QualType Type) {
    const CXXRecordDecl *Class =
        Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (Class && Class->hasDefinition() && Class->hasNonTrivialDestructor())
      opaque();
  }

  void addCall(const Expr *Call) {
    const FunctionDecl *Callee = calleeOf(Call);
    const auto *Plain = dyn_cast<CallExpr>(Call);
    if (Callee && Callee->isTrivial())
      return;
    if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
        Operator && !Callee && Operator->getOperator() != OO_Call) {
      Does.ReadsMemory |=
          Operator->getOperator() == OO_Star && Operator->getNumArgs() == 1;
      return;
    }
    if (((Callee && isLibraryDecl(Callee)) ||
         (Plain && !libraryCallee(Plain).empty())) &&
        ((Plain && addNamedFunction(Plain)) ||
         isSelfContained(Callee ? Callee : firstOverload(Plain))))
      return addLibraryCall(Call, Callee);
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    const Effects *Summary = Callee ? SummaryOf(Callee) : nullptr;
    if (!Summary || Callee->isWeak() || (Method && Method->isVirtual()))
      return opaque();
    bool ReadBefore = Does.ReadsMemory;
    Does |= *Summary;
    if (Method && Summary->isPure() && readsOnlyOwnLocal(Call, Method))
      Does.ReadsMemory = ReadBefore;
  }

  /// Whether \p Call, as `m.size(1)` does, reads just the fields of a local.
  bool readsOnlyOwnLocal(const Expr *Call, const CXXMethodDecl *Method) {
    const Expr *Object = objectOf(Call);
    const FunctionDecl *Definition = Method->getDefinition();
    if (!Object || !Object->isGLValue() || !Definition ||
        Method->getParent()->isLambda() ||
        !isOwnLocal(containingVariable(Object->IgnoreParenImpCasts()), Call))
      return false;
    EffectCollector Inside(Analysis, SummaryOf, Definition);
    return !contains(Definition->getBody(), [&](const Stmt *S) {
      const auto *E = dyn_cast<Expr>(S);
      return isa<CallExpr, CXXConstructExpr, LambdaExpr>(S) ||
             (E && Inside.readsMemory(E) && !isPartOfThis(E));
    });
  }

  static bool isPartOfThis(const Expr *E) {
    E = E->IgnoreParenImpCasts();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return Element->getBase()
                 ->IgnoreParenImpCasts()
                 ->getType()
                 ->isArrayType() &&
             isPartOfThis(Element->getBase());
    const auto *Member = dyn_cast<MemberExpr>(E);
    if (!Member || !isa<FieldDecl>(Member->getMemberDecl()) ||
        Member->getMemberDecl()->getType()->isReferenceType())
      return false;
    return Member->isArrow()
               ? isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts())
               : isPartOfThis(Member->getBase());
  }

  static const NamedDecl *firstOverload(const CallExpr *Call) {
    const auto *Name =
        cast<OverloadExpr>(Call->getCallee()->IgnoreParenImpCasts());
    return Name->decls_begin()->getUnderlyingDecl();
  }

  void addLibraryCall(const Expr *Call, const FunctionDecl *Callee) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    if (const Expr *Object = objectOf(Call);
        Object && Method && Method->isInstance()) {
      if (!Method->isConst() && !isAccessorQuery(Method))
        write(Object);
      Does.ReadsMemory |=
          Method->getReturnType()->isReferenceType() && !assignedBy(Call);
    }
    for (auto [Index, Argument] : llvm::enumerate(argumentsOf(Call))) {
      bool IsDeclared = Callee && Index < Callee->getNumParams();
      addLibraryArgument(Argument, IsDeclared
                                       ? Callee->getParamDecl(Index)->getType()
                                       : Argument->getType());
    }
  }

  void addLibraryArgument(const Expr *Argument, QualType Type) {
    const CXXRecordDecl *Class = Argument->getType()->getAsCXXRecordDecl();
    // The library may call back into the user's class.
    if (Class && !isLibraryDecl(Class))
      return opaque();
    if (Type->isPointerType()) {
      Does.ReadsMemory = true;
      Does.WritesMemory |= !Type->getPointeeType().isConstQualified();
    } else if (Type->isLValueReferenceType() &&
               !Type->getPointeeType().isConstQualified()) {
      write(Argument);
    }
  }

  /// Returns whether the name tells what the function does.
  bool addNamedFunction(const CallExpr *Call) {
    StringRef Name = libraryCallee(Call);
    StringRef Namespace = libraryNamespace(Call);
    if (collectiveOf(Call) != Collective::None) {
      Does.Synchronizes = true;
    } else if (Namespace == "cooperative_groups") {
      // A new group is made of the threads that are active.
      Does.Synchronizes |= !calleeOf(Call) || !isSelfContained(calleeOf(Call));
    } else if (isAtomic(Call)) {
      Does.Volatile = Does.ReadsMemory = Does.WritesMemory = true;
    } else if (Name.starts_with("clock") || Name.starts_with("__threadfence") ||
               Name == "__ldcv" || Name.contains("globaltimer")) {
      Does.Volatile = true;
    } else if (Namespace.empty() &&
               (Name.starts_with("tex") ||
                (Name.starts_with("surf") && Name.ends_with("read")))) {
      Does.ReadsMemory = true;
    } else if (Namespace == "cub" || Namespace == "nvcuda" ||
               (Namespace == "cuda" &&
                (Name.contains("wait") || Name.contains("arrive")))) {
      Does.Synchronizes = true;
      opaque();
    } else {
      return false;
    }
    return true;
  }

  DeviceAnalysis &Analysis;
  llvm::function_ref<const Effects *(const FunctionDecl *)> SummaryOf;
  const FunctionDecl *Owner;
  Effects Does;
};

} // namespace

Effects DeviceAnalysis::effectsOf(const Stmt *S) {
  if (auto Known = Self->StatementEffects.find(S);
      Known != Self->StatementEffects.end())
    return Known->second;

  auto &Summaries = Self->FunctionEffects;
  auto Summarize = [&](const FunctionDecl *Function, auto &SummaryOf) {
    Effects Does = EffectCollector(*this, SummaryOf, Function).summarize();
    Summaries[Function] = Does;
  };
  // A function that is still missing here is recursive, and counts as opaque.
  std::function<const Effects *(const FunctionDecl *)> Lookup =
      [&](const FunctionDecl *Callee) {
        const FunctionDecl *Definition = Callee->getDefinition();
        // The call graph has only the user's functions.
        if (Definition && Definition->getBody() &&
            !Self->syntax().definitionOf(Callee) && Self->Depth < MaxNesting &&
            !Summaries.contains(Definition)) {
          llvm::SaveAndRestore Nested(Self->Depth, Self->Depth + 1);
          Summaries[Definition] = Anything;
          Summarize(Definition, Lookup);
        }
        auto Found = Summaries.find(Definition);
        return Found == Summaries.end() ? nullptr : &Found->second;
      };
  auto Compute = [&](const FunctionDecl *Callee) {
    Self->calls().visitCalleesFirst(
        Callee, Lookup,
        [&](const FunctionDecl *Function) { Summarize(Function, Lookup); });
    return Lookup(Callee);
  };
  Effects Does = EffectCollector(*this, Compute).collect(S);
  return Self->StatementEffects[S] = Does;
}

bool DeviceAnalysis::isInvariantIn(const Expr *E, const Stmt *Loop) {
  Effects Reads = effectsOf(E);
  if (!Reads.isPure())
    return false;
  // A `for` runs its init-statement once.
  const auto *For = dyn_cast<ForStmt>(Loop);
  const Stmt *Init = For ? For->getInit() : nullptr;
  bool ReadsChangeableMemory = false;
  bool Changes = contains(E, [&](const Stmt *S) {
    const auto *Part = dyn_cast<Expr>(S);
    if (isa_and_nonnull<CallExpr, CXXThisExpr, UnaryOperator,
                        ArraySubscriptExpr, MemberExpr,
                        CXXDependentScopeMemberExpr>(Part) &&
        !ReadsChangeableMemory && effectsOf(Part).ReadsMemory)
      ReadsChangeableMemory = spaceOf(Part) != MemorySpace::Constant;
    const VarDecl *Variable = isa<DeclRefExpr>(S) ? asVariable(Part) : nullptr;
    if (!Variable)
      return isBinding(S);
    const Stmt *Declaration = Self->syntax().declarationOf(Variable);
    return (Declaration != Init && isWithin(Declaration, Loop)) ||
           isChangedIn(Variable, Loop);
  });
  if (Changes || !ReadsChangeableMemory)
    return !Changes;
  Effects Does = effectsOf(Loop);
  return !Does.WritesMemory && !Does.Synchronizes && !Does.Volatile;
}

} // namespace warplint
