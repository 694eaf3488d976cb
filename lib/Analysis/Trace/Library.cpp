#include "Analysis/LibraryFunctions.h"
#include "Analysis/Trace/Machine.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace warplint::trace {

static bool isOneOf(StringRef Name, std::initializer_list<StringRef> Names) {
  return llvm::is_contained(Names, Name);
}

/// \p V in the form that the type of \p Call asks for.
Value Machine::resultOf(const Expr *Call, const Value &V) {
  if (Call->isGLValue() || Call->getType()->isScalarType() ||
      Call->getType()->isVoidType())
    return V;
  // The call's own temporary may be the object that is being constructed.
  Value Address = temporary(reinterpret_cast<const char *>(Call) + 1);
  Address.Base->Rest = V;
  return Address;
}

/// A `dim3` or one of the vector types.
Value Machine::vectorOf(const Expr *Call, ArrayRef<Value> Parts) {
  Value Address = resultOf(Call, fresh());
  unsigned Bytes = sizeOf(Call->getType()) / Parts.size();
  for (auto [Index, Part] : llvm::enumerate(Parts))
    writeLocal(advance(Address, Index, Bytes), Bytes, Part);
  return Address;
}

/// The value of an argument, also of one that is passed by reference.
Value Machine::operand(const Invocation &Call, unsigned Index) {
  const Expr *Written = Call.Written[Index];
  if (Written->isPRValue() && Written->getType()->isScalarType())
    return Call.Arguments[Index];
  return digest(Call.Arguments[Index], Written->getType(), Written);
}

Value Machine::callAtomic(const Invocation &Call) {
  const Value &Address = Call.Arguments[0];
  QualType Type = Call.Written[0]->getType()->getPointeeType();
  Value New = Call.Arguments.size() > 1 ? operand(Call, 1) : Value();
  if (!Call.Name.starts_with("atomicExch")) {
    Value Old = load(Address, Type, Call.Code, Event::Update);
    New = hashed(0, Old, New);
    // Where it adds is often not known, so the value cannot be followed.
    if (Address.Base && Address.Base->Space == MemorySpace::Shared &&
        Address.Base->Freshness.empty() && Address.Zeros < 63)
      markStored(Old, Call.Code);
  }
  store(Address, Type, New, Call.Code, Event::Atomic);
  return resultOf(Call.Code, freshInEachThread());
}

std::optional<Value> Machine::callRuntime(const Invocation &Call) {
  if (isLaunch(Call.Code)) {
    callLaunch(Call);
    return Value(0);
  }
  int SizeIndex = llvm::StringSwitch<int>(Call.Name)
                      .Cases({"malloc", "alloca"}, 0)
                      .Cases({"cudaMalloc", "cudaMallocManaged"}, 1)
                      .Cases({"cudaMallocAsync", "cudaMallocHost"}, 1)
                      .Case("cudaHostAlloc", 1)
                      .Cases({"cudaMemcpy", "cudaMemcpyAsync"}, 2)
                      .Cases({"cudaMemset", "cudaMemsetAsync"}, 2)
                      .Default(-1);
  if (SizeIndex < 0 || size_t(SizeIndex) >= Call.Arguments.size())
    return std::nullopt;
  const Value &Bytes = Call.Arguments[SizeIndex];
  if (Bytes.Wrapped)
    Out.OverflowedSizes.push_back(Bytes.Wrapped);
  if (SizeIndex != 1)
    return std::nullopt;
  Object *Buffer = create(MemorySpace::Global, nullptr);
  Buffer->Allocation = Call.Code;
  if (!Bytes.Wrapped && Bytes.known() > 0)
    Buffer->Bytes = Bytes.known();
  store(Call.Arguments[0], Context.VoidPtrTy, Value::addressOf(Buffer),
        Call.Code);
  return Value(0);
}

std::optional<Value> Machine::callKnown(const Invocation &Call) {
  StringRef Name = Call.Name;
  size_t Count = Call.Arguments.size();
  QualType Type = Call.Code->getType();
  bool AreScalars = llvm::all_of(Call.Written, [](const Expr *Written) {
    return Written->isPRValue() && Written->getType()->isArithmeticType();
  });
  if (auto Which = convertedLaunchVariable(Call.Callee); Which && !isOnHost())
    return launchVector(Call.Code, *Which);
  if (Count == 0)
    return std::nullopt;
  // An accessor gives the same place, or size, for the same index.
  if (Call.Receiver && !isOnHost() && isAccessorQuery(Call.Callee)) {
    Value Tensor = digest(Call.This, Call.Receiver->getType(), Call.Receiver);
    return resultOf(Call.Code, hashed(llvm::xxh3_64bits(Name),
                                      hashed(1, Tensor), operand(Call, 0)));
  }
  if (isOneOf(Name, {"move", "forward", "__builtin_expect",
                     "__builtin_assume_aligned"}) &&
      (Count == 1 || Name.starts_with("__")))
    return Call.Arguments[0];
  if (Count > 1 && AreScalars && Type->isRecordType() &&
      (Name == "dim3" ||
       (Name.starts_with("make_") && Name.ends_with(std::to_string(Count)) &&
        !Name.contains("half") && !Name.contains("bfloat"))))
    return vectorOf(Call.Code, Call.Arguments);
  if (Count == 2 && Type->isIntegerType() &&
      isOneOf(Name, {"min", "max", "umin", "umax"})) {
    Value A = fit(operand(Call, 0), Type), B = fit(operand(Call, 1), Type);
    Value Result = minimum(A, B, Name.ends_with("max"));
    if (Name.ends_with("min"))
      Unit.Assumptions.noteMinimum(Result, A.known() ? A : B);
    if (!Call.Code->isGLValue())
      return Result;
    Value Address = temporary(Call.Code);
    writeLocal(Address, sizeOf(Type), Result);
    return Address;
  }
  if (Count == 2 && isOneOf(Name, {"__mul24", "__umul24"}))
    return fit(compute(BO_Mul, Call.Arguments[0], Call.Arguments[1]), Type);
  if (Count == 2 && AreScalars &&
      isOneOf(Name, {"min", "max", "fmin", "fmax", "fminf", "fmaxf"}))
    return hashed(Name.contains("max"), Call.Arguments[0], Call.Arguments[1]);
  if (std::optional<double> Real = realOf(Call.Arguments[0]);
      Real && isOneOf(Name, {"ceil", "ceilf", "floor", "floorf"}))
    return real(Name.starts_with("ceil") ? std::ceil(*Real)
                                         : std::floor(*Real));
  if (isOnHost())
    return callRuntime(Call);
  // Each thread gets memory of its own.
  if (Name == "malloc" || Name.ends_with("alloca"))
    return freshInEachThread();
  if (Name == "curand_init" && Call.Arguments.back().Base &&
      Call.Arguments.back().Base->Space == MemorySpace::Global) {
    store(Call.Arguments.back(),
          Call.Written.back()->getType()->getPointeeType(), freshInEachThread(),
          Call.Code);
    return Value();
  }
  QualType First = Call.Written[0]->getType();
  if (First->isPointerType() && Name.starts_with("atomic") && !Call.Receiver)
    return callAtomic(Call);
  if (First->isPointerType() && Count == 1 && Name.starts_with("__ld"))
    return resultOf(Call.Code, digest(Call.Arguments[0],
                                      First->getPointeeType(), Call.Code));
  return std::nullopt;
}

/// Reads what a call is given, and loses track of what it may change.
Value Machine::callOpaque(const Invocation &Call) {
  const FunctionDecl *Callee = Call.Callee;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  bool IsLibrary = Callee && isLibraryDecl(Callee);
  // The types for half precision assign and add through their operators.
  OverloadedOperatorKind Operator =
      IsLibrary && !isOnHost() ? Callee->getOverloadedOperator() : OO_None;
  bool Assigns = CXXOperatorCallExpr::isAssignmentOp(Operator);
  bool IsPure = IsLibrary && !isOnHost() && !Call.Code->isGLValue() &&
                (Call.Receiver || !Call.Written.empty()) &&
                ignoresPosition(Callee);
  Value Result = Value::unknown(
      mix(llvm::xxh3_64bits(Call.Name), Operator + Call.Code->getStmtClass()));

  auto EscapeParts = [&](const Value &Whole) {
    if (Whole.Base && Whole.Base->Space == MemorySpace::Local)
      for (const auto &[Offset, Part] : std::map(Whole.Base->Cells))
        escape(Part.Versions.back().Held);
  };
  SmallVector<std::pair<const Expr *, Value>> Inputs;
  if (Call.Receiver)
    Inputs.emplace_back(Call.Receiver, Call.This);
  for (auto [Written, Argument] : llvm::zip(Call.Written, Call.Arguments))
    Inputs.emplace_back(Written, Argument);
  for (const auto &[Written, V] : llvm::drop_begin(Inputs, Assigns)) {
    QualType Type = Written->getType();
    bool IsChangeable = Written->isGLValue() && !Type.isConstQualified() &&
                        !isa<MaterializeTemporaryExpr>(Written);
    if (Written == Call.Receiver && Method)
      IsChangeable = !Method->isConst();
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    Out.HasOwnSynchronization |= Class && Class->isLambda();
    if (Type->isPointerType() && (Written->isPRValue() || !IsChangeable)) {
      IsPure = false;
      if (!Type->getPointeeType().isConstQualified())
        escape(Written->isPRValue() ? V : load(V, Type, Written));
      else if (Written->isPRValue())
        EscapeParts(V);
    } else if (IsChangeable) {
      IsPure = false;
      escape(V);
    } else if (Written->isPRValue() && Type->isScalarType()) {
      Result = hashed(0, hashed(1, Result), V);
    } else if (Class && (!isLibraryDecl(Class) || sizeOf(Type) > 16)) {
      IsPure = false;
      EscapeParts(V);
    } else {
      Result = hashed(0, hashed(1, Result), digest(V, Type, Written));
    }
  }
  if (Assigns && !Inputs.empty()) {
    const auto &[Target, Address] = Inputs.front();
    QualType Type = Target->getType();
    if (Operator != OO_Equal)
      Result = hashed(0, Result, load(Address, Type, Target, Event::Update));
    if (Address.Base && Address.Base->Space == MemorySpace::Local)
      writeLocal(Address, sizeOf(Type), Result);
    else
      store(Address, Type, Result, Target,
            Operator == OO_Equal ? Event::Write : Event::Update);
    return Address;
  }
  if (!IsPure && (!IsLibrary || Method || Callee->isInStdNamespace()))
    forgetEscaped();
  return resultOf(Call.Code, IsPure ? Result : freshInEachThread());
}

Value Machine::callUnfollowed(const Invocation &Call) {
  bool IsLibrary = Call.Callee && isLibraryDecl(Call.Callee);
  if (IsLibrary) {
    std::optional<Value> Result =
        isOnHost() ? std::nullopt : callCollective(Call);
    if (!Result)
      Result = callKnown(Call);
    if (Result)
      return *Result;
  }
  // A function that cannot be seen may hold a barrier.
  Out.HasOwnSynchronization |=
      !IsLibrary && !isa_and_nonnull<CXXConstructorDecl>(Call.Callee);
  Value Result = callOpaque(Call);
  if (Call.Callee && (Call.Callee->isNoReturn() ||
                      isOneOf(Call.Name, {"__trap", "__assert_fail"}))) {
    ++Halts;
    jump(nullptr);
  }
  return Result;
}

} // namespace warplint::trace
