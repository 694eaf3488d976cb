// Where variables are written, and whether they can be reached by other names.

#include "Analysis/LibraryFunctions.h"
#include "Analysis/Parts.h"
#include "clang/Analysis/Analyses/Dominators.h"
#include "clang/Analysis/CFG.h"

using namespace clang;

namespace warplint {

/// Dominance between the expressions of one function.
class Dominance {
public:
  explicit Dominance(const FunctionDecl *Function) {
    // Clang builds no dependable graph of a template's pattern.
    if (Function->isTemplated())
      return;
    CFG::BuildOptions Options;
    Options.PruneTriviallyFalseEdges = false;
    Options.setAlwaysAdd(Stmt::DeclRefExprClass)
        .setAlwaysAdd(Stmt::BinaryOperatorClass);
    Graph = CFG::buildCFG(Function, Function->getBody(),
                          &Function->getASTContext(), Options);
    if (!Graph)
      return;
    Tree.buildDominatorTree(Graph.get());
    for (const CFGBlock *Block : *Graph)
      for (auto [Index, Element] : llvm::enumerate(*Block))
        if (auto S = Element.getAs<CFGStmt>())
          Places.try_emplace(S->getStmt(), Block, Index);
  }

  bool dominates(const Stmt *First, const Stmt *Second) const {
    auto [FirstBlock, FirstIndex] = Places.lookup(First);
    auto [SecondBlock, SecondIndex] = Places.lookup(Second);
    if (!FirstBlock || !SecondBlock)
      return false;
    return FirstBlock == SecondBlock ? FirstIndex < SecondIndex
                                     : Tree.dominates(FirstBlock, SecondBlock);
  }

private:
  std::unique_ptr<CFG> Graph;
  CFGDomTree Tree;
  llvm::DenseMap<const Stmt *, std::pair<const CFGBlock *, size_t>> Places;
};

namespace {

/// What one mention of a variable does to it. Each includes those before.
enum class Use { Read, Written, Lent, Aliased };

bool isConstObject(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Type.isConstQualified() &&
         !(Class && Class->hasDefinition() && Class->hasMutableFields());
}

bool isConstAccess(QualType Type) {
  if (!Type->isReferenceType() && !Type->isPointerType())
    return !Type->isDependentType();
  return isConstObject(Type->getPointeeType());
}

/// Whether the lvalue or the address \p E is only read, or handed on as const.
bool isOnlyRead(const Expr *E, const SyntaxIndex &Syntax, unsigned Depth = 0) {
  for (;;) {
    if (!E->isGLValue() && !E->getType()->isPointerType())
      return false;
    if (E->isGLValue() ? isConstObject(E->getType())
                       : isConstAccess(E->getType()))
      return true;
    const Stmt *Parent = Syntax.positionOf(E).Parent;
    const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
    if (Cast && Cast->getCastKind() == CK_LValueToRValue)
      return true;
    if (const auto *Declaration = dyn_cast_or_null<DeclStmt>(Parent)) {
      const auto *Copy = dyn_cast<VarDecl>(*Declaration->decl_begin());
      return Declaration->isSingleDecl() && Copy && Copy->hasLocalStorage() &&
             Copy->getType()->isPointerType() && Depth < 4 &&
             llvm::all_of(
                 Syntax.usesOf(Copy),
                 [&](const Expr *Name) {
                   const auto *Value = dyn_cast_or_null<ImplicitCastExpr>(
                       Syntax.positionOf(Name).Parent);
                   return Value && Value->getCastKind() == CK_LValueToRValue &&
                          isOnlyRead(Value, Syntax, Depth + 1);
                 });
    }
    const auto *Sum = dyn_cast_or_null<BinaryOperator>(Parent);
    if (!Cast && !(Sum && Sum->isAdditiveOp()) &&
        !isa_and_nonnull<ParenExpr, MemberExpr, ArraySubscriptExpr>(Parent))
      return false;
    E = cast<Expr>(Parent);
  }
}

/// Whether \p Method could be const, as the `operator[]` of a view could.
bool leavesObjectAlone(const CXXMethodDecl *Method, const SyntaxIndex &Syntax) {
  const Stmt *Body = Method->getBody();
  return Body && !Method->isVirtual() && !Method->isDependentContext() &&
         !Method->isDefaulted() && !isLibraryDecl(Method) &&
         !isa<CXXDestructorDecl>(Method) && !Method->getParent()->isLambda() &&
         !contains(Body, [&](const Stmt *S) {
           return isa<LambdaExpr, RecoveryExpr>(S) ||
                  (isa<CXXThisExpr>(S) && !isOnlyRead(cast<Expr>(S), Syntax));
         });
}

/// Of an lvalue, or of a pointer to it, that \p Call gets.
Use useByCall(const Expr *Call, const Expr *Operand, bool IsAddress,
              const SyntaxIndex &Syntax) {
  const FunctionDecl *Callee = calleeOf(Call);
  ArrayRef<const Expr *> Arguments = argumentsOf(Call);
  size_t Index = llvm::find(Arguments, Operand) - Arguments.begin();
  if (Index == Arguments.size()) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    // PyTorch's accessors are views, also where they are not const.
    return Method && (asAccessorSubscript(Call) || Method->isStatic() ||
                      isConstAccess(Method->getThisType()) ||
                      leavesObjectAlone(Method, Syntax))
               ? Use::Read
               : Use::Lent;
  }
  if (IsAddress)
    return isa<CXXConstructExpr>(Call) ? Use::Aliased : Use::Lent;
  if (Callee && Index < Callee->getNumParams()) {
    QualType Type = Callee->getParamDecl(Index)->getType();
    return !Type->isReferenceType() || isConstAccess(Type) ? Use::Read
                                                           : Use::Lent;
  }
  const auto *Plain = dyn_cast<CallExpr>(Call);
  StringRef Name = Plain ? libraryCallee(Plain) : "";
  return isa<CXXOperatorCallExpr>(Call) || (!Name.empty() && Name != "swap" &&
                                            libraryNamespace(Plain) != "cub")
             ? Use::Read
             : Use::Lent;
}

/// Whether \p Parent designates the same object as \p Child, or part of it.
bool passesOnObject(const Stmt *Parent, const Expr *Child) {
  bool IsArrow = false;
  if (isa<Expr>(Parent) && memberBase(cast<Expr>(Parent), IsArrow))
    return !IsArrow;
  if (const auto *Cast = dyn_cast<CastExpr>(Parent))
    return Cast->isGLValue();
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Parent))
    return Child != Choice->getCond() && Choice->isGLValue();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Parent))
    return (Binary->isCommaOp() && Child == Binary->getRHS()) ||
           (Binary->getOpcode() == BO_PtrMemD && Child == Binary->getLHS());
  // In a template, the type of the base may be unknown, or not yet decayed.
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Parent))
    return Child == Element->getLHS() && !Child->getType()->isPointerType();
  return isa<ParenExpr, FullExpr>(Parent);
}

class UseClassifier {
public:
  explicit UseClassifier(const SyntaxIndex &Syntax) : Syntax(Syntax) {}

  Use ofObject(const Expr *E) {
    Use Result = Use::Read;
    const Stmt *Parent = parent(E);
    while (Parent) {
      if (assignedBy(Parent) == E)
        Result = Use::Written;
      else if (const Expr *Element = elementOf(Parent))
        Parent = Element;
      else if (!passesOnObject(Parent, E))
        return std::max(Result, byParent(Parent, E));
      E = cast<Expr>(Parent);
      Parent = parent(E);
    }
    return Result;
  }

private:
  const Stmt *parent(const Stmt *S) { return Syntax.positionOf(S).Parent; }

  static bool isDecay(const Stmt *S) {
    const auto *Cast = dyn_cast<CastExpr>(S);
    return Cast && Cast->getCastKind() == CK_ArrayToPointerDecay;
  }

  const Expr *elementOf(const Stmt *Decay) {
    return isDecay(Decay) ? dyn_cast_or_null<ArraySubscriptExpr>(parent(Decay))
                          : nullptr;
  }

  Use byParent(const Stmt *Parent, const Expr *E) {
    const auto *Unary = dyn_cast<UnaryOperator>(Parent);
    if (isDecay(Parent) || (Unary && Unary->getOpcode() == UO_AddrOf))
      return ofAddress(cast<Expr>(Parent));
    if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Parent);
        Operator && Operator->getOperator() == OO_Amp &&
        Operator->getNumArgs() == 1)
      return ofAddress(Operator);
    if (E->getType()->isArrayType() && !isa<LambdaExpr>(Parent))
      return ofAddress(E);
    if (isa<CallExpr, CXXConstructExpr>(Parent))
      return useByCall(cast<Expr>(Parent), E, /*IsAddress=*/false, Syntax);
    if (const auto *Assembly = dyn_cast<AsmStmt>(Parent))
      return llvm::is_contained(Assembly->outputs(), E) ? Use::Written
                                                        : Use::Read;
    if (const auto *Declaration = dyn_cast<DeclStmt>(Parent))
      return bindsReference(Declaration, E) ? Use::Aliased : Use::Read;
    // In a template, `T a(b)` calls a constructor that is not known yet.
    if (isa<LambdaExpr, ParenListExpr>(Parent))
      return Use::Lent;
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Parent))
      return Cast->getTypeAsWritten()->isReferenceType() ? Use::Aliased
                                                         : Use::Read;
    if (isa<InitListExpr, CXXParenListInitExpr, RecoveryExpr>(Parent))
      return Use::Aliased;
    return Use::Read;
  }

  static bool bindsReference(const DeclStmt *Declaration, const Expr *E) {
    return llvm::any_of(Declaration->decls(), [&](const Decl *D) {
      const auto *Variable = dyn_cast<VarDecl>(D);
      return Variable && Variable->getInit() == E &&
             Variable->getType()->isReferenceType();
    });
  }

  Use ofAddress(const Expr *Pointer) {
    const Stmt *Parent = parent(Pointer);
    while (isa_and_nonnull<ParenExpr, CastExpr>(Parent)) {
      Pointer = cast<Expr>(Parent);
      Parent = parent(Pointer);
    }
    if (isa_and_nonnull<CallExpr, CXXConstructExpr>(Parent))
      return useByCall(cast<Expr>(Parent), Pointer, /*IsAddress=*/true, Syntax);
    return Use::Aliased;
  }

  const SyntaxIndex &Syntax;
};

} // namespace

const VariableUses &DeviceAnalysis::Parts::usesOf(const VarDecl *Variable) {
  auto [Entry, IsNew] = Variables.try_emplace(Variable);
  VariableUses &Uses = Entry->second;
  if (!IsNew)
    return Uses;
  bool IsConst = Variable->getType().isConstant(Context) &&
                 !Variable->getType()->isRecordType();
  Uses.Escapes = Uses.Aliased = isa<DecompositionDecl>(Variable);
  for (const Expr *Name : syntax().usesOf(Variable)) {
    Use Kind = UseClassifier(syntax()).ofObject(Name);
    Uses.Escapes |= Kind >= Use::Lent;
    Uses.Aliased |= Kind == Use::Aliased;
    // What a lambda does with a capture shows in its body.
    if (Kind != Use::Read && !IsConst &&
        !isa_and_nonnull<LambdaExpr>(syntax().positionOf(Name).Parent))
      Uses.Writes.push_back(Name);
  }
  Uses.SingleDefinition = findSingleDefinition(Variable, Uses);
  return Uses;
}

const Expr *
DeviceAnalysis::Parts::findSingleDefinition(const VarDecl *Variable,
                                            const VariableUses &Uses) {
  QualType Type = Variable->getType();
  if (!Variable->hasLocalStorage() ||
      isa<ParmVarDecl, DecompositionDecl>(Variable) ||
      Variable->hasAttr<CUDASharedAttr>() || Variable->isCXXForRangeDecl() ||
      Type->isReferenceType() || Type.isVolatileQualified())
    return nullptr;
  // The arguments of a dependent `T a(b)` are no value, and have no type.
  if (Uses.Writes.empty())
    return isa_and_nonnull<ParenListExpr>(Variable->getInit())
               ? nullptr
               : Variable->getInit();
  if (Uses.Writes.size() > 1 || Variable->hasInit() || Uses.Escapes)
    return nullptr;

  SyntaxIndex::Position At = syntax().positionOf(Uses.Writes.front());
  const auto *Assignment = dyn_cast_or_null<BinaryOperator>(At.Parent);
  if (!Assignment || Assignment->getOpcode() != BO_Assign ||
      Assignment->getLHS() != Uses.Writes.front())
    return nullptr;
  std::shared_ptr<Dominance> &Order = Dominators[At.Function];
  if (!Order)
    Order = std::make_shared<Dominance>(At.Function);
  for (const Expr *Name : syntax().usesOf(Variable))
    if (Name != Assignment->getLHS() && !Order->dominates(Assignment, Name))
      return nullptr;
  return Assignment->getRHS();
}

const Expr *DeviceAnalysis::singleDefinition(const VarDecl *Variable) {
  return Variable ? Self->usesOf(Variable).SingleDefinition : nullptr;
}

const Expr *DeviceAnalysis::definitionOf(const Expr *E) {
  const Expr *Definition = singleDefinition(asVariable(E));
  return Definition ? Definition : E;
}

ArrayRef<const Expr *> DeviceAnalysis::usesOf(const VarDecl *Variable) {
  return Self->syntax().usesOf(Variable);
}

/// Whether code that does not name \p Variable can get at it by design.
static bool isReachableElsewhere(const VarDecl *Variable) {
  return !Variable->hasLocalStorage() || Variable->hasAttr<CUDASharedAttr>() ||
         Variable->getType()->isReferenceType();
}

bool DeviceAnalysis::isEverChanged(const VarDecl *Variable) {
  if (isReachableElsewhere(Variable))
    return !Variable->getType().isConstant(context());
  return !Self->usesOf(Variable).Writes.empty();
}

bool DeviceAnalysis::escapes(const VarDecl *Variable) {
  return Self->usesOf(Variable).Escapes;
}

bool DeviceAnalysis::isAliased(const VarDecl *Variable) {
  return Self->usesOf(Variable).Aliased;
}

bool DeviceAnalysis::isChangedIn(const VarDecl *Variable, const Stmt *S) {
  if (!S || !isEverChanged(Variable) || Variable->hasAttr<CUDAConstantAttr>())
    return false;
  const VariableUses &Uses = Self->usesOf(Variable);
  const SyntaxIndex &Syntax = Self->syntax();
  unsigned First = Syntax.positionOf(S).First;
  auto Next = llvm::partition_point(Uses.Writes, [&](const Expr *Name) {
    return Syntax.positionOf(Name).First < First;
  });
  if (Next != Uses.Writes.end() && isWithin(*Next, S))
    return true;
  if (!Uses.Escapes && !isReachableElsewhere(Variable))
    return false;
  Effects Does = effectsOf(S);
  return Does.WritesMemory || (isReachableElsewhere(Variable) &&
                               (Does.Synchronizes || Does.Volatile));
}

} // namespace warplint
