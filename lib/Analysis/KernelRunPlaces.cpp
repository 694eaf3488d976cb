// The part of KernelRun that knows about lvalues and memory.

#include "Analysis/KernelRun.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

int64_t KernelRun::sizeOf(QualType Type) const {
  const RecordDecl *Record =
      Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (Type->isDependentType() || Type->isIncompleteType() ||
      !Type->isObjectType() || !Type->isConstantSizeType() ||
      (Record && Record->isInvalidDecl()))
    return 0;
  return Context.getTypeSizeInChars(Type).getQuantity();
}

MemorySpace KernelRun::spaceOf(const Poly &Address) {
  const Atom *Base = Address.base();
  if (!Base)
    return MemorySpace::Unknown;
  if (Base->Is == Atom::Address) {
    const VarDecl *Variable = Base->Variable;
    if (!Variable)
      return MemorySpace::Local;
    if (Variable->hasAttr<CUDASharedAttr>())
      return MemorySpace::Shared;
    if (Variable->hasLocalStorage())
      return MemorySpace::Local;
    return Variable->hasAttr<CUDAConstantAttr>() ? MemorySpace::Constant
                                                 : MemorySpace::Global;
  }
  // The host can only pass addresses in global memory.
  if (Base->Is == Atom::Input || Base->Name == "data" ||
      (Base->Is == Atom::Load && isReadOnly(Base->Operands[0])))
    return MemorySpace::Global;
  return MemorySpace::Unknown;
}

bool KernelRun::isReadOnly(const Poly &Address) {
  const Atom *Base = Address.base();
  const VarDecl *Variable =
      Base && Base->Is == Atom::Address ? Base->Variable : nullptr;
  if (!Variable)
    return false;
  if (isa<ParmVarDecl>(Variable))
    return Variable->getDeclContext() == Model.Kernel &&
           !Analysis.isEverChanged(Variable);
  return Variable->hasAttr<CUDAConstantAttr>() ||
         (Variable->hasGlobalStorage() &&
          Variable->getType().isConstant(Context));
}

Event &KernelRun::record(Event::Kind Kind, const Stmt *Code) {
  return Model.Events.emplace_back(Event{Kind, Code, Here});
}

Event &KernelRun::access(Event::Kind Kind, const Stmt *Code,
                         const Poly &Address, QualType Type) {
  Event &New = record(Kind, Code);
  New.Address = Address;
  New.Space = spaceOf(Address);
  New.Type = Type;
  New.Bytes = sizeOf(Type);
  if (const auto *E = dyn_cast<Expr>(Code);
      E && New.Space == MemorySpace::Unknown) {
    if (E->isGLValue())
      New.Space = Analysis.spaceOf(E);
    else if (isa<CallExpr>(E) && !argumentsOf(E).empty())
      New.Space = Analysis.pointeeSpace(argumentsOf(E).front());
  }
  return New;
}

/// A value whose address is wanted is put into a cell of its own.
Poly KernelRun::addressOf(const Place &Where) {
  if (Where.Is == Place::Memory)
    return Where.Value;
  Atom Cell{Atom::Address, {load(Where, nullptr)}};
  Cell.IsPointer = true;
  return Poly(Atoms.unique(std::move(Cell)));
}

Poly KernelRun::load(const Place &From, const Expr *E) {
  if (From.Is == Place::Temporary)
    return From.Value;
  if (From.Is == Place::Variable) {
    const Poly *Value = slot(From.Followed);
    return Value ? *Value : opaque(nullptr, {}, depends::OnUnknown);
  }
  Atom Loaded{Atom::Load, {From.Value}};
  Loaded.Code = E;
  Loaded.IsPointer = E->getType()->isPointerType();
  Event &Read = access(Event::Load, E, From.Value, E->getType());
  if (isReadOnly(From.Value)) {
    Loaded.Name =
        E->getType().getCanonicalType().getUnqualifiedType().getAsString();
    // Several of them share an address.
    if (const FieldDecl *Bits = E->getSourceBitField())
      Loaded.Name += ":" + Bits->getNameAsString();
    return Read.Value = Poly(Atoms.shared(std::move(Loaded)));
  }
  bool IsCommon =
      Read.Space != MemorySpace::Local && Read.Space != MemorySpace::Unknown;
  Loaded.Dependence = depends::OnMemory | (IsCommon ? 0 : depends::OnUnknown);
  return Read.Value = Poly(Atoms.unique(std::move(Loaded)));
}

void KernelRun::store(const Place &To, const Poly &Value, const Expr *E) {
  if (To.Is == Place::Variable)
    set(To.Followed, Value);
  else
    access(Event::Store, E, addressOf(To), E->getType()).Value = Value;
}

KernelRun::Place KernelRun::place(const Expr *E) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (!E->isGLValue() || E->containsErrors() || !canGoOn())
    return {Place::Temporary, value(E)};
  return locate(E);
}

KernelRun::Place KernelRun::named(const VarDecl *Variable, const Expr *E) {
  if (auto Bound = References.find(Variable); Bound != References.end())
    return Bound->second;
  if (Variable->hasLocalStorage() && isFollowed(Variable) && slot(Variable))
    return {Place::Variable, 0, Variable};
  if (isWarpSize(E))
    return {Place::Temporary, value(E)};
  if (std::optional<int64_t> Constant = constantValue(E, Context))
    return {Place::Temporary, *Constant};
  if (isLibraryDecl(Variable) && Variable->getIdentifier() &&
      llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"},
                         Variable->getName()))
    giveUp(("it uses '" + Variable->getName() + "' as a whole").str());
  return {Place::Memory, Atoms.address(Variable)};
}

KernelRun::Place KernelRun::member(const MemberExpr *Member) {
  Place Object = objectPlace(Member->getBase());
  if (const auto *Static = dyn_cast<VarDecl>(Member->getMemberDecl()))
    return named(Static, Member);
  const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
  if (!Field || Field->getParent()->isInvalidDecl())
    return Object;
  if (Object.Is != Place::Memory) {
    Poly Part = function("." + Field->getNameAsString(), {load(Object, Member)},
                         Field->getType());
    return {Field->getType()->isReferenceType() ? Place::Memory
                                                : Place::Temporary,
            Part};
  }
  Object.Value = Object.Value + int64_t(Context.getFieldOffset(Field) / 8);
  if (Field->getType()->isReferenceType())
    Object.Value = opaque(Member, {Object.Value}, depends::OnUnknown);
  return Object;
}

KernelRun::Place KernelRun::locate(const Expr *E) {
  if (const Expr *Inner = E->IgnoreParens(); Inner != E)
    return place(Inner);
  if (asLaunchVariable(E))
    return {Place::Temporary, value(E)};
  if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
    if (const auto *Variable = dyn_cast<VarDecl>(Name->getDecl()))
      return named(Variable, E);
    if (const auto *Part = dyn_cast<BindingDecl>(Name->getDecl()))
      return place(Part->getBinding());
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E);
      Element && Element->getBase()->getType()->isPointerType()) {
    Poly Start = value(Element->getBase());
    return {Place::Memory,
            Start + value(Element->getIdx()) * sizeOf(E->getType())};
  }
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return member(Member);
  if (isa<CallExpr>(E))
    return call(E);
  if (assignedBy(E))
    return assign(E);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E);
      Unary && Unary->getOpcode() == UO_Deref)
    return objectPlace(Unary->getSubExpr());
  if (const auto *Binary = dyn_cast<BinaryOperator>(E);
      Binary && Binary->isCommaOp()) {
    discard(Binary->getLHS());
    return place(Binary->getRHS());
  }
  if (const auto *Cast = dyn_cast<CastExpr>(E)) {
    Place Whole = place(Cast->getSubExpr());
    if (Cast->getCastKind() == CK_NoOp)
      return Whole;
    if (Whole.Is != Place::Memory)
      return {Place::Temporary, function("as " + E->getType().getAsString(),
                                         {load(Whole, E)}, E->getType())};
    for (const CXXBaseSpecifier *Base : Cast->path())
      if (Base->isVirtual() ||
          sizeOf(Base->getType()) != sizeOf(Cast->getSubExpr()->getType()))
        return {Place::Memory,
                Whole.Value +
                    function("offset of " + E->getType().getAsString(), {})};
    return Whole;
  }
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(E)) {
    Place Value{Place::Temporary, value(Temporary->getSubExpr())};
    bool IsFixed =
        E->getType().isConstQualified() || E->getType()->isRecordType();
    return IsFixed ? Value : Place{Place::Memory, addressOf(Value)};
  }
  if (const auto *Full = dyn_cast<FullExpr>(E))
    return place(Full->getSubExpr());
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return place(Default->getExpr());
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    Poly Condition = value(Choice->getCond()), Sides[2];
    auto Side = [&](unsigned Index, const Expr *Chosen) {
      Place Where = place(Chosen);
      if (Where.Is == Place::Variable && !E->getType().isConstQualified() &&
          Analysis.isEverChanged(Where.Followed))
        giveUp("it chooses between variables with '?:'");
      Sides[Index] = addressOf(Where);
      return Poly(1);
    };
    branch(
        Choice, Condition, [&] { return Side(0, Choice->getTrueExpr()); },
        [&] { return Side(1, Choice->getFalseExpr()); });
    return {Place::Memory,
            Atoms.operation(Atom::Select, {Condition, Sides[0], Sides[1]}, E)};
  }
  if (!isa<StringLiteral, PredefinedExpr, DeclRefExpr,
           SubstNonTypeTemplateParmExpr>(E))
    giveUp("it has an expression that is not followed");
  return {Place::Temporary, opaque(E, {})};
}

KernelRun::Place KernelRun::objectPlace(const Expr *Object) {
  if (isa<CXXThisExpr>(Object->IgnoreParenImpCasts()) &&
      isa<CXXThisExpr>(Object->IgnoreParenNoopCasts(Context)))
    return Frames.back().This;
  return Object->getType()->isPointerType()
             ? Place{Place::Memory, value(Object)}
             : place(Object);
}

KernelRun::Place KernelRun::assign(const Expr *E, Poly *Before) {
  const Expr *Target = assignedBy(E);
  QualType Type = Target->getType();
  const auto *Binary = dyn_cast<BinaryOperator>(E);
  Poly Value = Binary ? value(Binary->getRHS()) : 1;
  Place To = place(Target);
  if (!Binary || Binary->isCompoundAssignmentOp()) {
    Poly Old = load(To, Target);
    if (Before)
      *Before = Old;
    if (!IsProbing)
      Model.Values[Target].push_back({Old, Here});
    QualType Wide =
        Type->isIntegerType() && sizeOf(Type) < 4 ? Context.IntTy : Type;
    BinaryOperatorKind Operator;
    if (Binary) {
      Wide = llvm::cast<CompoundAssignOperator>(E)->getComputationLHSType();
      Operator =
          BinaryOperator::getOpForCompoundAssignment(Binary->getOpcode());
    } else {
      Operator =
          llvm::cast<UnaryOperator>(E)->isIncrementOp() ? BO_Add : BO_Sub;
    }
    Value = convert(
        arithmetic(Operator, E, convert(Old, Type, Wide), Wide, Value,
                   Binary ? Binary->getRHS()->getType() : Context.IntTy),
        Wide, Type);
    if (Value.terms().size() > 48)
      Value = opaque(Binary ? Binary->getRHS() : nullptr, {Value});
  }
  store(To, Value, Target);
  return To;
}

} // namespace warplint
