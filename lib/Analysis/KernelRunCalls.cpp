// The part of KernelRun that follows calls.

#include "Analysis/KernelRun.h"
#include "Analysis/LibraryFunctions.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

/// Whether a call that is not followed may look at other threads, or at the
/// calling thread's place among them.
static bool mayCooperate(const Expr *Call, const FunctionDecl *Callee) {
  if (!Callee || !isLibraryDecl(Callee) || isThirdPartyDeviceCode(Callee))
    return true;
  static const llvm::Regex Names(
      "(^|::)(cub|nvcuda|cooperative_groups|cutlass|cute|ptx|barrier|pipeline)"
      "(::|<|$)|sreg|[lL]ane|[wW]arp|[bB]lock|[cC]luster|__pipeline|mbarrier|"
      "__nvvm_bar|Grid");
  return Names.match(Callee->getQualifiedNameAsString()) ||
         llvm::any_of(argumentsOf(Call), [](const Expr *Argument) {
           const CXXRecordDecl *Class =
               Argument->getType()->getAsCXXRecordDecl();
           return Class && !isLibraryDecl(Class);
         });
}

static bool holdsPointer(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return false;
  return llvm::any_of(Class->bases(),
                      [](const CXXBaseSpecifier &Base) {
                        return holdsPointer(Base.getType());
                      }) ||
         llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
           return Field->getType()->isPointerOrReferenceType() ||
                  holdsPointer(Field->getType());
         });
}

/// Whether a library's function may use the memory that a class such as
/// `atomic_ref` or `device_ptr` points to, and does not just find a place in
/// it.
static bool reachesThroughClass(const Expr *Call, const FunctionDecl *Callee) {
  if (!Callee || isa<CXXConstructorDecl>(Callee) || isSelfContained(Callee))
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  bool OnlyAsks = !assignedBy(Call) &&
                  (Method ? Method->isConst() : Callee->isOverloadedOperator());
  if (OnlyAsks &&
      (Call->isGLValue() || Call->getType()->isPointerType() ||
       holdsPointer(Call->getType()) ||
       llvm::is_contained({"size", "extent", "stride", "empty", "rows", "cols"},
                          libraryCallee(cast<CallExpr>(Call)))))
    return false;
  return (objectOf(Call) &&
          holdsPointer(objectOf(Call)->IgnoreImpCasts()->getType())) ||
         llvm::any_of(argumentsOf(Call), [](const Expr *Argument) {
           return holdsPointer(Argument->getType());
         });
}

KernelRun::Place KernelRun::call(const Expr *Call) {
  const FunctionDecl *Callee = calleeOf(Call);
  ArrayRef<const Expr *> Arguments = argumentsOf(Call);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (Method && Method->isTrivial()) {
    Poly Value = Arguments.empty() ? opaque(nullptr, {}) : value(Arguments[0]);
    const Expr *Object = objectOf(Call);
    if (!Object || Arguments.empty())
      return {Place::Temporary, Value};
    Place To = objectPlace(Object);
    store(To, Value, Object);
    return To;
  }
  if (const auto *Plain = dyn_cast<CallExpr>(Call); Plain && Callee) {
    if (std::optional<Place> Element = accessorElement(Plain))
      return *Element;
    if (isLibraryDecl(Callee) && assignedBy(Call) &&
        !mayCooperate(Call, Callee) &&
        sizeOf(assignedBy(Call)->getType()) <= 4 &&
        !StringRef(Callee->getQualifiedNameAsString()).contains("atomic"))
      return libraryAssignment(llvm::cast<CXXOperatorCallExpr>(Call));
    if (std::optional<Place> Known = knownFunction(Plain))
      return *Known;
    if (std::optional<int64_t> Constant =
            Callee->isConstexpr() ? constantValue(Call, Context) : std::nullopt)
      return {Place::Temporary, *Constant};
  }
  const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
  if (Definition && Definition->getBody() && !isLibraryDecl(Definition) &&
      !isKernel(Definition) && !(Method && Method->isVirtual()) &&
      !Definition->isVariadic() && llvm::none_of(Frames, [&](const Frame &F) {
        return F.Function == Definition;
      }))
    return inlined(Call, Definition);
  return unfollowed(Call, Callee);
}

void KernelRun::noteCopy(const CXXRecordDecl *Lambda, const VarDecl *Variable) {
  if (Variable && !Variable->hasAttr<CUDASharedAttr>() &&
      Analysis.isEverChanged(Variable))
    Copies[Lambda][Variable] = isFollowed(Variable) ? slot(Variable) : nullptr;
}

KernelRun::Place KernelRun::inlined(const Expr *Call,
                                    const FunctionDecl *Callee) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Callee);
  Place This{Place::Temporary};
  if (const Expr *Object = objectOf(Call))
    This = objectPlace(Object);
  // In a lambda, `this` is that of the function around it.
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
      Method && Method->getParent()->isLambda()) {
    This = {Place::Memory, opaque(nullptr, {}, depends::OnUnknown)};
    if (Method->isInstance() && !Method->isConst() &&
        Method->getParent()->capture_size())
      giveUp("it has a lambda that may change its captures");
    for (auto [Variable, Copied] : Copies[Method->getParent()])
      if (!Copied || !slot(Variable) || *Copied != *slot(Variable))
        giveUp("a lambda keeps a copy of a variable that may have changed");
  } else if (Method && (Constructor || !Method->isConst())) {
    This = {Place::Memory, addressOf(This)};
  }
  std::vector<Place> Passed;
  for (auto [Argument, Parameter] :
       llvm::zip(argumentsOf(Call), Callee->parameters()))
    Passed.push_back(Parameter->getType()->isReferenceType()
                         ? place(Argument)
                         : Place{Place::Temporary, value(Argument)});

  // A callee cannot change the variables that are followed.
  llvm::SaveAndRestore Untouched(Current);
  llvm::SaveAndRestore Outside(Here);
  enter(Region::Call, Call, 1).Callee = Callee;
  Model.Functions.insert(Callee);
  Frames.push_back({Callee, Here, This});
  for (auto [Argument, Parameter] : llvm::zip(Passed, Callee->parameters())) {
    const Atom *Copied = Argument.Value.asAtom();
    if (Parameter->getType()->isReferenceType())
      References[Parameter] = Argument;
    else if (Parameter->getType()->isRecordType() && Copied &&
             Copied->Is == Atom::Load && isReadOnly(Copied->Operands[0]) &&
             !Analysis.isEverChanged(Parameter))
      References[Parameter] = {Place::Memory, Copied->Operands[0]};
    else
      initialize(Parameter, Argument.Value, Call);
  }
  if (Constructor)
    for (const CXXCtorInitializer *Member : Constructor->inits()) {
      const Expr *Init = Member->getInit();
      Poly Value = Init->isGLValue() ? addressOf(place(Init)) : value(Init);
      // An initializer that could not be read has no type, and leaves a gap.
      if (!Init->getType().isNull())
        access(Event::Store, Init, This.Value, Init->getType()).Value = Value;
    }
  statement(Callee->getBody());
  std::vector<Result> Results = std::move(Frames.back().Results);
  Frames.pop_back();
  if (Constructor)
    return {Place::Temporary, opaque(Call, {This.Value}, depends::OnUnknown)};
  return joinResults(Call, Results);
}

KernelRun::Place KernelRun::joinResults(const Expr *Call,
                                        std::vector<Result> &Results) {
  if (Results.empty())
    return {Place::Temporary, 0};
  bool InMemory = llvm::any_of(
      Results, [](const Result &R) { return R.Returned.Is == Place::Memory; });
  auto ValueOf = [&](const Result &R) {
    return InMemory ? addressOf(R.Returned) : R.Returned.Value;
  };
  Poly Value = ValueOf(Results.back());
  for (const Result &Earlier : llvm::drop_begin(llvm::reverse(Results)))
    Value = Atoms.operation(Atom::Select,
                            {Earlier.Condition, ValueOf(Earlier), Value}, Call);
  // A return from inside a loop is made in a round that is not known.
  if (llvm::any_of(Results, [&](const Result &R) {
        return R.Condition.reaches([&](const Atom *Part) {
          return Part->Is == Atom::Round && Analysis.functionOf(Part->Code) ==
                                                calleeOf(Call)->getDefinition();
        });
      }))
    Value = opaque(Call, {Value, Results.back().Condition});
  return {InMemory ? Place::Memory : Place::Temporary, Value};
}

/// PyTorch's `a[i][j]` is `data + i * stride(2) + j * stride(1)`, where strides
/// are in bytes and named for the number of subscripts that are left.
std::optional<KernelRun::Place>
KernelRun::accessorElement(const CallExpr *Call) {
  if (!asAccessorSubscript(Call))
    return std::nullopt;
  const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(
      Call->getDirectCallee()->getParent());
  if (!Class)
    return std::nullopt;
  ArrayRef<TemplateArgument> Arguments = Class->getTemplateArgs().asArray();
  const auto *Rank = llvm::find_if(Arguments, [](const TemplateArgument &A) {
    return A.getKind() == TemplateArgument::Integral;
  });
  if (Rank == Arguments.end())
    return std::nullopt;
  Place Object = place(Call->getArg(0));
  Poly Start = Object.Is == Place::Memory ? Object.Value : load(Object, Call);
  if (Object.Is == Place::Memory && isReadOnly(Start))
    Start = function("data", {Start}, Context.VoidPtrTy);
  else if (!Start.base() || Start.base()->Name != "data")
    Start = opaque(Call, {Start}, depends::OnUnknown);
  Poly Stride = function("stride" + Twine(Rank->getAsIntegral().getExtValue()),
                         {Start.base() ? Poly(Start.base()) : Start});
  return Place{Call->isGLValue() ? Place::Memory : Place::Temporary,
               Start + value(Call->getArg(1)) * Stride};
}

std::optional<KernelRun::Place> KernelRun::knownFunction(const CallExpr *Call) {
  StringRef Name = libraryCallee(Call);
  ArrayRef<const Expr *> Arguments = argumentsOf(Call);
  if (Name.empty() || objectOf(Call))
    return std::nullopt;
  auto Values = [&] {
    std::vector<Poly> All;
    for (const Expr *Argument : Arguments)
      All.push_back(value(Argument));
    return All;
  };
  if (Name == "this_thread_block" || Name == "this_grid")
    return Place{Place::Temporary, function(Name, {})};
  if (Arguments.empty())
    return std::nullopt;
  if ((Name == "move" || Name == "forward") && Arguments.size() == 1)
    return place(Arguments[0]);

  QualType First = Arguments[0]->getType();
  if (First->isPointerType() && isAtomic(Call)) {
    std::vector<Poly> All = Values();
    Event &Update =
        access(Event::Atomic, Call, All[0], First->getPointeeType());
    Update.Value = All.back();
    Update.Arguments = All;
    return Place{Place::Temporary,
                 opaque(Call, All, depends::OnMemory | depends::OnUnknown)};
  }
  if (First->isPointerType() &&
      llvm::is_contained({"__ldg", "__ldca", "__ldcg", "__ldcs", "__ldlu"},
                         Name))
    return Place{Place::Temporary,
                 load({Place::Memory, value(Arguments[0])}, Call)};
  if (Arguments.size() != 2 || !Call->getType()->isIntegerType())
    return std::nullopt;
  if (Name == "__mul24" || Name == "__umul24") {
    std::vector<Poly> All = Values();
    return Place{Place::Temporary, All[0] * All[1]};
  }
  if (Name == "__builtin_expect")
    return Place{Place::Temporary, Values()[0]};
  bool IsMin = llvm::is_contained({"min", "umin", "llmin", "ullmin"}, Name);
  if (!IsMin && !llvm::is_contained({"max", "umax", "llmax", "ullmax"}, Name))
    return std::nullopt;
  return Place{Place::Temporary,
               Atoms.operation(IsMin ? Atom::Min : Atom::Max, Values(), Call)};
}

/// The operators of half-precision types work like the built-in ones.
KernelRun::Place KernelRun::libraryAssignment(const CXXOperatorCallExpr *Call) {
  const Expr *Target = Call->getArg(0);
  std::vector<Poly> Operands;
  if (Call->getNumArgs() > 1)
    Operands.push_back(value(Call->getArg(1)));
  Place To = place(Target);
  if (Call->getOperator() != OO_Equal)
    Operands.push_back(load(To, Target));
  store(To, function(getOperatorSpelling(Call->getOperator()), Operands),
        Target);
  return Call->isGLValue() ? To
                           : Place{Place::Temporary, opaque(Call, Operands)};
}

KernelRun::Place KernelRun::unfollowed(const Expr *Call,
                                       const FunctionDecl *Callee) {
  std::vector<Poly> Operands, Pointers;
  auto Pass = [&](const Expr *E, bool IsObject) {
    if (!E->isGLValue()) {
      Operands.push_back(value(E));
      if (E->getType()->isPointerType() && !isReadOnly(Operands.back()))
        Pointers.push_back(Operands.back());
      return;
    }
    Place Where = place(E);
    bool IsConst = E->getType().isConstQualified();
    if (Where.Is != Place::Memory ||
        (IsConst && !IsObject && !Call->isGLValue()))
      return Operands.push_back(load(Where, E->IgnoreParenImpCasts()));
    Operands.push_back(Where.Value);
    if (!isReadOnly(Where.Value))
      Pointers.push_back(Where.Value);
  };
  const auto *Plain = dyn_cast<CallExpr>(Call);
  const Expr *Object = objectOf(Call);
  if (Object)
    Pass(Object, !isa_and_nonnull<CXXConversionDecl>(Callee));
  else if (!Callee)
    Pass(Plain->getCallee(), false);
  size_t FirstArgument = Operands.size();
  for (const Expr *Argument : argumentsOf(Call))
    Pass(Argument, false);

  StringRef Name = Plain ? libraryCallee(Plain) : "";
  Collective Together = Plain ? collectiveOf(Plain) : Collective::None;
  bool Cooperates = mayCooperate(Call, Callee);
  bool IsOwn = llvm::all_of(Pointers, [&](const Poly &Address) {
    return spaceOf(Address) == MemorySpace::Local;
  });
  bool IsImpure = (Plain && isAtomic(Plain)) || Name.contains("clock") ||
                  Name.starts_with("surf") || Name == "malloc" ||
                  Name.contains("printf") ||
                  reachesThroughClass(Call, Callee) ||
                  (Call->getType()->isVoidType() && Pointers.empty());
  std::optional<Event::Kind> Kind;
  if (Together != Collective::None)
    Kind =
        Together == Collective::Block ? Event::Barrier : Event::WarpCollective;
  else if (Name.starts_with("__threadfence") ||
           Name == "cudaGridDependencySynchronize")
    Kind = Event::Fence;
  else if (Cooperates || IsImpure || !IsOwn || Name.starts_with("tex"))
    Kind = Event::Opaque;

  Place::Kind Gives = Call->isGLValue() ? Place::Memory : Place::Temporary;
  if (Kind) {
    Event &New = record(*Kind, Call);
    New.Arguments.assign(Operands.begin() + FirstArgument, Operands.end());
    New.MayCooperate = *Kind == Event::Opaque && Cooperates;
    if (FirstArgument)
      Model.Observed.push_back({Operands.front(), Here});
    return {Gives,
            opaque(Call, Operands, depends::OnMemory | depends::OnUnknown)};
  }
  if (Pointers.empty() && Gives == Place::Temporary)
    return {Gives, function(Callee->getQualifiedNameAsString(), Operands,
                            Call->getType())};
  Poly Value = opaque(Call, Operands, depends::OnUnknown);
  for (const Poly &Address : Pointers)
    access(Event::Store, Call, Address, Context.VoidTy).Value = Value;
  return {Gives, Value};
}

void KernelRun::assembly(const GCCAsmStmt *Assembly) {
  std::vector<Poly> Operands;
  for (const Expr *Input : Assembly->inputs())
    Operands.push_back(value(Input));
  std::vector<Place> Outputs;
  for (unsigned I = 0; I < Assembly->getNumOutputs(); ++I) {
    Outputs.push_back(place(Assembly->getOutputExpr(I)));
    if (Assembly->isOutputPlusConstraint(I))
      Operands.push_back(load(Outputs.back(), Assembly->getOutputExpr(I)));
  }
  static const llvm::Regex Cooperative(
      "%[a-z]|bar|sync|shfl|vote|activemask|shared|mma|matrix|elect|cluster");
  static const llvm::Regex Orders("griddepcontrol|membar|fence");
  if (Orders.match(Assembly->getAsmString()))
    record(Event::Fence, Assembly);
  Event &Run = record(Event::Opaque, Assembly);
  Run.Arguments = Operands;
  Run.MayCooperate = Cooperative.match(Assembly->getAsmString());
  for (auto [Index, Output] : llvm::enumerate(Outputs))
    store(Output, opaque(Assembly, Operands, depends::OnUnknown),
          Assembly->getOutputExpr(Index));
}

} // namespace warplint
