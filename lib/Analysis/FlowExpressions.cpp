#include "Analysis/FlowBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

static Uniformity uniformityOf(LaunchVariable Launch) {
  if (Launch.Which == LaunchVariable::BlockIdx)
    return Uniformity::per(Scope::Block);
  if (Launch.Which != LaunchVariable::ThreadIdx)
    return {};
  // Whether a warp spans several rows depends on the block's width.
  return {Scope::Thread, Launch.Axis == 0 ? Scope::Thread : Scope::Warp};
}

/// Whether \p E counts threads, from a start that is taken to be a multiple of
/// the warp size: `threadIdx.x`, or a product plus that.
static bool countsThreads(const Expr *E, DeviceAnalysis &Analysis) {
  for (unsigned Steps = 0; E && Steps < 8; ++Steps) {
    E = E->IgnoreParenCasts();
    if (asLaunchVariable(E) == LaunchVariable{LaunchVariable::ThreadIdx, 0})
      return true;
    if (const auto *Call = dyn_cast<CallExpr>(E))
      return libraryCallee(Call) == "thread_rank";
    const auto *Sum = dyn_cast<BinaryOperator>(E);
    if (!Sum) {
      E = Analysis.singleDefinition(asVariable(E));
      continue;
    }
    auto IsProduct = [](const Expr *Term) {
      const auto *Product = dyn_cast<BinaryOperator>(Term->IgnoreParenCasts());
      return Product && Product->getOpcode() == BO_Mul;
    };
    if (Sum->getOpcode() != BO_Add ||
        IsProduct(Sum->getLHS()) == IsProduct(Sum->getRHS()))
      return false;
    E = IsProduct(Sum->getLHS()) ? Sum->getRHS() : Sum->getLHS();
  }
  return false;
}

/// Whether \p Binary drops the five bits that tell a warp's lanes apart.
static bool dropsLaneBits(const BinaryOperator *Binary,
                          const ASTContext &Context) {
  BinaryOperatorKind Kind = Binary->getOpcode();
  if (Kind != BO_Shr && Kind != BO_Div && Kind != BO_And)
    return false;
  std::optional<int64_t> Right = constantValue(Binary->getRHS(), Context);
  return Right && (Kind == BO_Shr ? *Right >= 5 : *Right % 32 == 0);
}

FlowNode FlowBuilder::value(const Expr *E) {
  if (!E)
    return 0;
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  FlowNode Value = Depth > MaxNesting ? operands(E) : computeValue(E);
  noteFields(E);
  return Flow.Values[E] = Value;
}

/// Joins the values of the children of \p S. Where the nesting is too deep for
/// that, gives up on all that \p S writes.
FlowNode FlowBuilder::operands(const Stmt *S) {
  bool TooDeep = Depth > MaxNesting;
  FlowNode All = TooDeep ? unknown() : 0;
  walk(S, [&](const Stmt *Part) {
    if (TooDeep) {
      const VarDecl *Named =
          isa<DeclRefExpr>(Part) ? asVariable(cast<Expr>(Part)) : nullptr;
      if (Named && isTracked(Named) && Analysis.isChangedIn(Named, S))
        store(wholeOf(Named), All);
      return true;
    }
    if (Part == S)
      return true;
    if (const auto *Child = dyn_cast<Expr>(Part))
      All = Graph.join(All, value(Child));
    return false;
  });
  return All;
}

static bool designatesObject(const Expr *E) {
  const auto *Unary = dyn_cast<UnaryOperator>(E);
  return isa<DeclRefExpr, ArraySubscriptExpr, MemberExpr,
             CXXDependentScopeMemberExpr, CXXThisExpr>(E) ||
         (Unary && Unary->getOpcode() == UO_Deref);
}

bool FlowBuilder::isFixed(const Expr *E) const {
  return !E->isValueDependent() && !E->containsErrors() &&
         E->isEvaluatable(Analysis.context());
}

FlowNode FlowBuilder::computeValue(const Expr *E) {
  if (auto Launch = asLaunchVariable(E); Launch && !isa<CastExpr, ParenExpr>(E))
    return Graph.source(uniformityOf(*Launch));
  if (isa<CXXThisExpr>(E))
    return load(wholeOf(nullptr));
  if (designatesObject(E)) {
    FlowNode Value = load(place(E));
    // Another warp may store between two warps' loads.
    if (E->getType().isVolatileQualified())
      Value = Graph.join(Value, Graph.source({Scope::Warp, Scope::Grid}));
    return Value;
  }
  if (const Expr *Target = assignedBy(E)) {
    const FunctionDecl *Operator = calleeOf(E);
    if (!Operator || Operator->isDefaulted() || isLibraryDecl(Operator))
      return assignment(E, Target);
  }
  if (isa<CallExpr, CXXConstructExpr>(E))
    return call(E);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return binary(Binary);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    FlowNode Test = value(Choice->getCond()), Arms = 0;
    auto Arm = [&](const Expr *Chosen) {
      noteControl(Chosen);
      Arms = Graph.join(Arms, value(Chosen));
    };
    branch(
        Choice->getCond(), Test, [&] { Arm(Choice->getTrueExpr()); },
        [&] { Arm(Choice->getFalseExpr()); });
    return Graph.join(Test, Arms);
  }
  if (const auto *Block = dyn_cast<StmtExpr>(E)) {
    statement(Block->getSubStmt());
    return Flow.Values.lookup(
        dyn_cast_or_null<Expr>(Block->getSubStmt()->body_back()));
  }
  if (isa<PseudoObjectExpr, RecoveryExpr, CXXNewExpr, AtomicExpr>(E))
    return Graph.join(operands(E), unknown());
  if (const Expr *Unwritten = unwrittenPartOf(E);
      Unwritten && !isFixed(Unwritten))
    return Graph.join(Graph.blur(operands(E)), unknown());
  // Only some of the fields, or of the captures, may vary.
  if (isa<LambdaExpr>(E) ||
      (isa<InitListExpr>(E) && E->getType()->isRecordType()))
    return Graph.blur(operands(E));
  return operands(E);
}

FlowNode FlowBuilder::binary(const BinaryOperator *Binary) {
  FlowNode Left = value(Binary->getLHS()), Right = 0;
  if (Binary->isLogicalOp()) {
    auto Evaluate = [&] {
      noteControl(Binary->getRHS());
      Right = value(Binary->getRHS());
    };
    branch(Binary->getLHS(), Left, Evaluate, [] {});
    return Graph.join(Left, Right);
  }
  Right = value(Binary->getRHS());
  if (Binary->isCommaOp())
    return Right;
  if (dropsLaneBits(Binary, Analysis.context())) {
    if (countsThreads(Binary->getLHS(), Analysis))
      return Graph.limit(Left, Uniformity::per(Scope::Warp));
    if (isa_and_nonnull<ParmVarDecl>(asVariable(Binary->getLHS())))
      return Graph.blur(Left);
  }
  // A thread's number over a run-time size is often that of its warp or block.
  if (Binary->getOpcode() == BO_Div &&
      countsThreads(Binary->getLHS(), Analysis) &&
      !constantValue(Binary->getRHS(), Analysis.context()))
    Left = Graph.blur(Left);
  return Graph.join(Left, Right);
}

FlowNode FlowBuilder::assignment(const Expr *E, const Expr *Target) {
  const Expr *Source = nullptr;
  bool Replaces = false;
  if (const auto *Binary = dyn_cast<BinaryOperator>(E)) {
    Source = Binary->getRHS();
    Replaces = Binary->getOpcode() == BO_Assign;
  } else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(E);
             Call && Call->isAssignmentOp()) {
    Source = Call->getArg(1);
    Replaces = Call->getOperator() == OO_Equal;
  }
  unsigned EarlierButterflies = Butterflies;
  FlowNode Value = value(Source);
  Place To = place(Target);
  FlowNode Old = Flow.Values[Target] = load(To);
  if (!Replaces)
    Value = Graph.join(Value, Old);
  if (Butterflies != EarlierButterflies)
    Value = Graph.limit(Value, {Scope::Thread, Scope::Warp});
  if (Replaces)
    assign(To, Source, Value);
  else
    store(To, Value);
  return Value;
}

FlowBuilder::Place FlowBuilder::place(const Expr *E) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  Place Where = Depth > MaxNesting ? Place{operands(E)} : computePlace(E);
  Flow.Addresses[E] = Where.Address;
  Flow.Values[E] = load(Where);
  if (auto Fields = fieldsAt(Where, E->getType()->getAsCXXRecordDecl());
      !Fields.empty())
    Flow.Fields[E] = std::move(Fields);
  return Where;
}

FlowBuilder::Place FlowBuilder::computePlace(const Expr *E) {
  if (const auto *Parens = dyn_cast<ParenExpr>(E))
    return place(Parens->getSubExpr());
  if (const auto *Cast = dyn_cast<CastExpr>(E); Cast && Cast->isGLValue()) {
    Place Operand = place(Cast->getSubExpr());
    Operand.IsPart |= Cast->getCastKind() != CK_NoOp;
    return Operand;
  }
  if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
    const ValueDecl *D = Name->getDecl();
    if (const auto *Binding = dyn_cast<BindingDecl>(D)) {
      const ValueDecl *Whole = Binding->getDecomposedDecl();
      Place Part =
          Whole && isTracked(Whole) ? wholeOf(Whole) : Place{unknown()};
      Part.IsPart = Part.IsPointee = true;
      return Part;
    }
    // What one thread stores in memory, all that share the address read.
    if (isTracked(D) && D->getType()->isReferenceType() &&
        llvm::is_contained({MemorySpace::Shared, MemorySpace::Global},
                           Analysis.spaceOf(E)))
      return {load(wholeOf(D))};
    if (isTracked(D))
      return wholeOf(D);
    if (D->hasAttr<CUDASharedAttr>())
      return {Graph.source(Uniformity::per(Scope::Block))};
    // A copy of the whole of threadIdx or blockIdx.
    StringRef Global =
        D->getIdentifier() && isLibraryDecl(D) ? D->getName() : "";
    if (Global == "threadIdx" || Global == "blockIdx")
      return {Graph.source(Uniformity::per(
          Global == "threadIdx" ? Scope::Thread : Scope::Block))};
    return {};
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
    Place Array = pointee(Element->getLHS());
    Array.Address = Graph.join(Array.Address, value(Element->getRHS()));
    Array.IsPart = true;
    return Array;
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(E);
      Unary && Unary->getOpcode() == UO_Deref)
    return pointee(Unary->getSubExpr());
  bool IsArrow = false;
  if (const Expr *Base = memberBase(E, IsArrow); Base && !asLaunchVariable(E))
    return member(E, IsArrow ? pointee(Base) : place(Base));
  if (isa<CXXDependentScopeMemberExpr>(E))
    return member(E, wholeOf(nullptr));
  return {computeValue(E)};
}

FlowBuilder::Place FlowBuilder::member(const Expr *E, Place Object) {
  const auto *Member = dyn_cast<MemberExpr>(E);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  if (Field && !Object.IsPart && Object.Size > 1 &&
      Field->getFieldIndex() < Object.Size) {
    Object.First += Field->getFieldIndex();
    Object.Size = 1;
  } else {
    Object.IsPart = true;
  }
  // A reference leads out of the object, as a pointer does.
  if (Field && Field->getType()->isReferenceType())
    return {Graph.join(load(Object), unknown())};
  return Object;
}

FlowBuilder::Place FlowBuilder::pointee(const Expr *Pointer) {
  const Expr *Bare = Pointer->IgnoreParenCasts();
  const auto *Unary = dyn_cast<UnaryOperator>(Bare);
  bool IsAddress = Unary && Unary->getOpcode() == UO_AddrOf;
  if (isa<CXXThisExpr>(Bare) || IsAddress || Bare->getType()->isArrayType()) {
    Place Object = isa<CXXThisExpr>(Bare)
                       ? wholeOf(nullptr)
                       : place(IsAddress ? Unary->getSubExpr() : Bare);
    Object.IsPart |= Bare != Pointer->IgnoreParens();
    Flow.Values[Pointer] = load(Object);
    return Object;
  }
  Place Memory{value(Pointer)};
  const VarDecl *Named = asVariable(Bare);
  if (Named && isTracked(Named) && variable(Named).HasPointee) {
    Memory.Owner = variable(Named);
    Memory.First = Memory.Owner.First + Memory.Owner.Size;
    Memory.Size = 1;
    Memory.IsPart = Memory.IsPointee = true;
  }
  return Memory;
}

} // namespace warplint
