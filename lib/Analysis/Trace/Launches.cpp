#include "Analysis/Trace/Machine.h"

using namespace clang;

namespace warplint::trace {

bool isLaunch(const Stmt *S) {
  const auto *Call = dyn_cast<CallExpr>(S);
  return Call &&
         (isa<CUDAKernelCallExpr>(Call) ||
          llvm::is_contained({"cudaLaunchKernel", "cudaLaunchCooperativeKernel",
                              "cudaLaunchKernelEx"},
                             libraryCallee(Call)));
}

void Machine::runKernel() {
  const FunctionDecl *Kernel = Out.Of->Kernel;
  SmallVector<Value> Arguments;
  for (auto [Parameter, Argument] :
       llvm::zip(Kernel->parameters(), Out.Of->Arguments)) {
    Value &Passed = Arguments.emplace_back(import(Argument));
    // A buffer of unknown origin is taken to be aligned, as allocators give it.
    if (Parameter->getType()->isPointerType() && !Passed.Base)
      Passed.Zeros = std::max<uint8_t>(Passed.Zeros, 8);
  }
  enter(Kernel, {}, Arguments, nullptr);
}

/// A copy of an argument that later host code does not change.
Value Machine::snapshot(const Value &V, QualType Type) {
  if (Type->isIntegerType() && !V.Base)
    return settled(V, Now.Assumed);
  if (!V.Base || V.Base->Space != MemorySpace::Local)
    return V;
  if (!Type->isRecordType()) {
    if (Type->isPointerType() && !Type->getPointeeType().isConstQualified())
      escape(V);
    return fresh();
  }
  Value Copy = Value::addressOf(create(MemorySpace::Local, nullptr));
  Copy.Base->Rest = fresh();
  SmallVector<std::pair<int64_t, unsigned>> Parts;
  for (const auto &[Offset, Part] : V.Base->Cells)
    if (!V[0].Unknown && Offset >= V[0].Number &&
        Offset < V[0].Number + sizeOf(Type))
      Parts.emplace_back(Offset - V[0].Number, Part.Bytes);
  for (auto [Offset, Size] : Parts)
    writeLocal(advance(Copy, Offset, 1), Size,
               readLocal(advance(V, Offset, 1), Size));
  return Copy;
}

/// Makes a value of the host's run one of this run.
Value Machine::import(const Value &OnHost) {
  Value Result = OnHost;
  Result.Means = nullptr;
  Result.Cast = nullptr;
  const Object *Original = OnHost.Base;
  if (!Original)
    return Result;
  if (Object *Known = Objects.lookup(Original)) {
    Result.Base = Known;
    return Result;
  }
  Result.Base = Objects[Original] = create(Original->Space, Original->Declared);
  Result.Base->Allocation = Original->Allocation;
  Result.Base->OnHost = Original;
  Result.Base->Bytes = Original->Bytes;
  Result.Base->Rest = Original->Rest;
  for (const auto &[Offset, Part] : Original->Cells) {
    const Value &Held = Part.Versions.back().Held;
    if (!Held.Base || Held.Base->Space != MemorySpace::Local)
      writeLocal(advance(Value::addressOf(Result.Base), Offset, 1), Part.Bytes,
                 import(Held));
  }
  return Result;
}

/// \p Configuration holds the grid, the block and the shared bytes.
Launch &Machine::addLaunch(const CallExpr *Call, const Value &Kernel,
                           ArrayRef<Value> Configuration) {
  Launch &New = Out.Launches.emplace_back();
  New.Call = Call;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    for (auto [Index, Extents] : {std::pair(0, &New.Grid), {1, &New.Block}})
      (*Extents)[Axis] = settled(load(advance(Configuration[Index], Axis, 4),
                                      Context.UnsignedIntTy, Call),
                                 Now.Assumed);
  New.SharedBytes = Configuration[2];
  if (Kernel.Base)
    if (const auto *Function =
            dyn_cast_or_null<FunctionDecl>(Kernel.Base->Declared))
      New.Kernel =
          Function->getDefinition() ? Function->getDefinition() : Function;
  New.Assumed = Now.Assumed;
  // The kernel may change a managed variable. Escaping may add to the list.
  for (size_t Index = 0; Index < Escaped.size(); ++Index)
    if (const ValueDecl *Global = Escaped[Index]->Declared;
        Global && Global->hasAttr<CUDADeviceAttr>())
      escape(Value::addressOf(Escaped[Index]));
  ++Notable;
  return New;
}

void Machine::launch(const CUDAKernelCallExpr *Call) {
  const CallExpr *Written = Call->getConfig();
  if (!isOnHost() || !Written || Written->getNumArgs() < 3)
    return forgetEscaped();
  SmallVector<Value, 3> Configuration;
  for (unsigned Index = 0; Index < 3; ++Index)
    Configuration.push_back(evaluate(Written->getArg(Index)));
  Value Kernel = evaluate(Call->getCallee());
  std::vector<Value> Arguments;
  for (const Expr *Argument : Call->arguments())
    Arguments.push_back(snapshot(evaluate(Argument), Argument->getType()));
  if (!Now.isDead())
    addLaunch(Call, Kernel, Configuration).Arguments = std::move(Arguments);
}

/// `cudaLaunchKernelEx(&configuration, kernel, arguments...)`, which takes the
/// arguments by reference.
void Machine::callLaunchEx(const Invocation &Call) {
  // The offsets of `blockDim` and `dynamicSmemBytes` in `cudaLaunchConfig_t`.
  constexpr int64_t BlockAt = 12, SharedBytesAt = 24;
  if (Call.Arguments.size() < 2)
    return;
  const Value &Grid = Call.Arguments[0];
  Launch &New = addLaunch(cast<CallExpr>(Call.Code), Call.Arguments[1],
                          {Grid, advance(Grid, BlockAt, 1),
                           load(advance(Grid, SharedBytesAt, 1),
                                Context.getSizeType(), Call.Code)});
  if (!New.Kernel)
    return;
  for (auto [Parameter, Written, Address] :
       llvm::zip(New.Kernel->parameters(), Call.Written.drop_front(2),
                 llvm::drop_begin(Call.Arguments, 2))) {
    QualType Type = Parameter->getType(), Given = Written->getType();
    if (Type->isRecordType() && Context.hasSameUnqualifiedType(Type, Given))
      New.Arguments.push_back(snapshot(Address, Type));
    else if ((Type->isPointerType() && Given->isPointerType()) ||
             (Type->isIntegerType() && Given->isIntegerType()))
      New.Arguments.push_back(
          snapshot(fit(load(Address, Given, Call.Code), Type), Type));
    else
      New.Arguments.push_back(fresh());
  }
}

/// `cudaLaunchKernel(kernel, grid, block, addresses, bytes, stream)`
void Machine::callLaunch(const Invocation &Call) {
  if (Call.Name == "cudaLaunchKernelEx")
    return callLaunchEx(Call);
  ArrayRef<Value> Given = Call.Arguments;
  if (Given.size() < 5)
    return;
  Launch &New = addLaunch(cast<CallExpr>(Call.Code), Given[0],
                          {Given[1], Given[2], Given[4]});
  if (!New.Kernel)
    return;
  for (auto [Index, Parameter] : llvm::enumerate(New.Kernel->parameters())) {
    QualType Type = Parameter->getType();
    Value Address =
        load(advance(Given[3], Index, 8), Context.VoidPtrTy, Call.Code);
    New.Arguments.push_back(snapshot(
        Type->isRecordType() ? Address : load(Address, Type, Call.Code), Type));
  }
}

} // namespace warplint::trace
