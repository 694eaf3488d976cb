#include "Analysis/KernelRun.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

/// Statements and expressions, those of each inlined call counted anew.
constexpr unsigned MaxSteps = 100000;

void KernelRun::run() {
  const FunctionDecl *Kernel = Model.Kernel;
  Model.Functions.insert(Kernel);
  Frames.push_back({Kernel, nullptr, {Place::Temporary}});
  for (const ParmVarDecl *Parameter : Kernel->parameters()) {
    QualType Type = Parameter->getType();
    if (Type->isReferenceType())
      References[Parameter] = {Place::Memory, opaque(nullptr, {})};
    else if (Type->isScalarType())
      initialize(Parameter, Atoms.input(Parameter), Kernel->getBody());
    else
      References[Parameter] = {Place::Memory, Atoms.address(Parameter)};
  }
  statement(Kernel->getBody());
}

void KernelRun::giveUp(StringRef Why) {
  if (Model.Gap.empty())
    Model.Gap = Why.str();
}

bool KernelRun::canGoOn() {
  if (++Steps > MaxSteps)
    giveUp("it is too long to follow");
  else if (Depth > 2 * MaxNesting)
    giveUp("it is nested too deeply to follow");
  else
    return true;
  return false;
}

bool KernelRun::isFollowed(const VarDecl *Variable) {
  QualType Type = Variable->getType();
  if (!Variable->hasLocalStorage() || Variable->hasAttr<CUDASharedAttr>() ||
      Type.isVolatileQualified() || Type->isArrayType())
    return false;
  return !Analysis.isEverChanged(Variable) ||
         (Type->isScalarType() && !Analysis.escapes(Variable));
}

const Poly *&KernelRun::slot(const VarDecl *Variable) {
  auto [Entry, IsNew] = SlotNumbers.try_emplace(Variable, SlotOwners.size());
  if (IsNew)
    SlotOwners.push_back(Variable);
  Current.resize(SlotOwners.size());
  return Current[Entry->second];
}

void KernelRun::set(const VarDecl *Variable, Poly Value) {
  slot(Variable) = &Stored.emplace_back(std::move(Value));
}

void KernelRun::initialize(const VarDecl *Variable, const Poly &Value,
                           const Stmt *Code) {
  References.erase(Variable);
  if (isFollowed(Variable))
    set(Variable, Value);
  else
    access(Event::Store, Code, Atoms.address(Variable), Variable->getType())
        .Value = Value;
}

void KernelRun::declare(const VarDecl *Local) {
  if (Local->isInvalidDecl())
    return giveUp("a part of it could not be read");
  if (!Local->hasLocalStorage() || Local->hasAttr<CUDASharedAttr>())
    return;
  const Expr *Init = Local->getInit();
  const auto *Construction = dyn_cast_or_null<CXXConstructExpr>(Init);
  if (Construction && Construction->getNumArgs() == 0 &&
      Construction->getConstructor()->isTrivial())
    Init = nullptr;
  if (Init && Local->getType()->isReferenceType()) {
    Place Target = place(Init);
    References[Local] = std::move(Target);
  } else if (Init) {
    initialize(Local, value(Init), Init);
  } else if (isFollowed(Local)) {
    set(Local, opaque(nullptr, {}));
  }
  if (const auto *Parts = dyn_cast<DecompositionDecl>(Local))
    for (const BindingDecl *Part : Parts->bindings())
      if (const VarDecl *Holder = Part->getHoldingVar())
        declare(Holder);
  const CXXRecordDecl *Class =
      Local->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (Class && Class->hasDefinition() && Class->hasNonTrivialDestructor() &&
      Init)
    record(Event::Opaque, Init).MayCooperate = true;
}

Region &KernelRun::enter(Region::Kind Kind, const Stmt *Code, Poly Condition) {
  Region &New = Model.Regions.emplace_back(
      Region{Kind, Here, Code, std::move(Condition)});
  Here = &New;
  return New;
}

Poly KernelRun::conditionSince(const Region *Outside) {
  Poly All = 1;
  for (const Region *Around = Here; Around != Outside && canGoOn();
       Around = Around->Parent)
    All = Atoms.operation(Atom::And, {Around->Condition, All});
  return All;
}

Poly KernelRun::statement(const Stmt *S) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  return S && canGoOn() ? dispatch(S) : 1;
}

Poly KernelRun::dispatch(const Stmt *S) {
  if (const auto *Block = dyn_cast<CompoundStmt>(S))
    return sequence({Block->body_begin(), Block->body_end()});
  if (const auto *Attributed = dyn_cast<AttributedStmt>(S))
    return statement(Attributed->getSubStmt());
  if (const auto *If = dyn_cast<IfStmt>(S)) {
    statement(If->getInit());
    statement(If->getConditionVariableDeclStmt());
    return branch(
        If,
        If->getCond() ? value(If->getCond()) : Poly(If->isNegatedConsteval()),
        [&] { return statement(If->getThen()); },
        [&] { return statement(If->getElse()); });
  }
  if (isLoop(S)) {
    size_t Outer = SlotOwners.size();
    Poly GoesOn = loop(S);
    // Each later loop would look at the variables that end with this one.
    if (Outer < Current.size())
      std::fill(Current.begin() + ssize_t(Outer), Current.end(), nullptr);
    return GoesOn;
  }
  if (const auto *Switch = dyn_cast<SwitchStmt>(S))
    return switchStatement(Switch);
  if (isa<BreakStmt, ContinueStmt, ReturnStmt>(S)) {
    jump(S);
    return 0;
  }
  if (const auto *E = dyn_cast<Expr>(S)) {
    discard(E);
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declaration->decls())
      if (const auto *Local = dyn_cast<VarDecl>(D))
        declare(Local);
  } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(S)) {
    assembly(Assembly);
  } else if (!isa<NullStmt>(S)) {
    giveUp(isa<GotoStmt, LabelStmt>(S)
               ? "it has a 'goto'"
               : "it has a statement that is not followed");
  }
  return 1;
}

Poly KernelRun::sequence(ArrayRef<const Stmt *> Statements) {
  llvm::SaveAndRestore Outside(Here);
  Poly All = 1;
  for (const Stmt *S : Statements) {
    Poly GoesOn = statement(S);
    if (GoesOn == 0)
      return 0;
    if (GoesOn == 1)
      continue;
    All = Atoms.operation(Atom::And, {All, GoesOn});
    enter(Region::Guard, S, GoesOn).FollowsExit = true;
  }
  return All;
}

Poly KernelRun::branch(const Stmt *Code, const Poly &Condition,
                       llvm::function_ref<Poly()> Then,
                       llvm::function_ref<Poly()> Else) {
  if (std::optional<int64_t> Known = Condition.asConstant())
    return *Known ? Then() : Else();
  auto Guarded = [&](const Poly &Holds, llvm::function_ref<Poly()> Side) {
    llvm::SaveAndRestore Outside(Here);
    enter(Region::Guard, Code, Holds);
    return Side();
  };
  Poly Opposite = Atoms.negation(Condition);
  State Taken = Current;
  Poly AfterThen = Guarded(Condition, Then);
  std::swap(Taken, Current);
  Poly AfterElse = Guarded(Opposite, Else);

  if (AfterElse == 0) {
    Current = std::move(Taken);
    return Atoms.operation(Atom::And, {Condition, AfterThen});
  }
  if (AfterThen == 0)
    return Atoms.operation(Atom::And, {Opposite, AfterElse});
  for (auto [One, Other] : llvm::zip(Taken, Current))
    if (One != Other)
      Other = One && Other ? &Stored.emplace_back(Atoms.operation(
                                 Atom::Select, {Condition, *One, *Other}, Code))
                           : nullptr;
  return Atoms.operation(Atom::And,
                         {Atoms.operation(Atom::Or, {Opposite, AfterThen}),
                          Atoms.operation(Atom::Or, {Condition, AfterElse})});
}

void KernelRun::jump(const Stmt *S) {
  Frame &Running = Frames.back();
  if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    Place Returned{Place::Temporary};
    if (const Expr *E = Return->getRetValue())
      Returned = E->isGLValue() ? place(E) : Place{Place::Temporary, value(E)};
    if (Returned.Is == Place::Variable)
      Returned = {Place::Temporary, load(Returned, Return->getRetValue())};
    if (Return->getRetValue())
      Running.Results.push_back({conditionSince(Running.Start), Returned});
  }
  for (JumpTarget &Target : llvm::reverse(Running.Targets)) {
    arriveAt(Target);
    Target.Controls.push_back(conditionSince(Target.Outside));
    bool Lands =
        isa<BreakStmt>(S) || (isa<ContinueStmt>(S) && isLoop(Target.Code));
    Target.IsBroken |= !isa<ContinueStmt>(S);
    Target.IsBypassed |= !Lands;
    if (Lands)
      break;
  }
}

} // namespace warplint
