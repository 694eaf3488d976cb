#include "Analysis/Trace/Traces.h"
#include "Analysis/Trace/Machine.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace warplint::trace {
namespace {

/// How many launches of a kernel are run, and how many instances of a template.
constexpr size_t MaxLaunches = 4, MaxInstances = 3;
constexpr unsigned GuessedThreads = 256, GuessedRows = 2, FewestGuessed = 16;

class HostFunctionFinder : public DynamicRecursiveASTVisitor {
public:
  HostFunctionFinder() { ShouldVisitTemplateInstantiations = true; }
  bool TraverseDecl(Decl *D) override {
    return !D ||
           (!isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(D) &&
            isLibraryDecl(D)) ||
           DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitFunctionDecl(FunctionDecl *Function) override {
    if (Function->doesThisDeclarationHaveABody() && Function->getBody() &&
        !Function->isDependentContext() && !Function->isInvalidDecl() &&
        !isKernel(Function) &&
        (!Function->hasAttr<CUDADeviceAttr>() ||
         Function->hasAttr<CUDAHostAttr>()))
      Found.insert(Function);
    return true;
  }

  llvm::SetVector<const FunctionDecl *> Found;
};

/// How a kernel and its helpers use `threadIdx`.
struct ThreadUse {
  std::array<bool, 3> Axes = {true, false, false};
  /// The constant in `threadIdx.y * 32 + threadIdx.x`.
  unsigned RowLength = 0;
};

ThreadUse threadUseOf(const FunctionDecl *Kernel, DeviceAnalysis &Analysis) {
  auto IsAxis = [](const Expr *E, unsigned Axis) {
    return asLaunchVariable(E) ==
           LaunchVariable{LaunchVariable::ThreadIdx, Axis};
  };
  ThreadUse Use;
  auto NoteRow = [&](const Expr *Scaled, const Expr *Column) {
    const auto *Row = dyn_cast<BinaryOperator>(Scaled->IgnoreParenImpCasts());
    if (Row && Row->getOpcode() == BO_Mul && IsAxis(Column, 0) &&
        (IsAxis(Row->getLHS(), 1) || IsAxis(Row->getRHS(), 1)))
      Use.RowLength = std::clamp<int64_t>(
          settledValue(IsAxis(Row->getLHS(), 1) ? Row->getRHS() : Row->getLHS(),
                       Analysis)
              .value_or(0),
          0, MaxBlockThreads);
  };
  llvm::SetVector<const FunctionDecl *> Functions;
  Functions.insert(Kernel);
  for (size_t Index = 0; Index < Functions.size(); ++Index)
    walk(Functions[Index]->getBody(), [&](const Stmt *S) {
      const auto *E = dyn_cast<Expr>(S);
      for (unsigned Axis : {1, 2})
        Use.Axes[Axis] |= IsAxis(E, Axis);
      if (const auto *Sum = dyn_cast<BinaryOperator>(S);
          Sum && Sum->getOpcode() == BO_Add && !Use.RowLength) {
        NoteRow(Sum->getLHS(), Sum->getRHS());
        NoteRow(Sum->getRHS(), Sum->getLHS());
      }
      if (const FunctionDecl *Callee = E ? calleeOf(E) : nullptr;
          Callee && !isLibraryDecl(Callee) && Callee->getBody())
        Functions.insert(Callee);
      return true;
    });
  return Use;
}

/// Fills in the extents of \p Block that are zero.
Shape guessBlock(Shape Block, const FunctionDecl *Kernel,
                 DeviceAnalysis &Analysis) {
  ThreadUse Use = threadUseOf(Kernel, Analysis);
  unsigned Room = std::clamp(launchBound(Kernel).value_or(GuessedThreads), 1U,
                             MaxBlockThreads);
  auto &[X, Y, Z] = Block.Extent;
  if (!Z)
    Z = Use.Axes[2] ? 2 : 1;
  if (!Y && !Use.Axes[1])
    Y = 1;
  if (!X)
    X = Y ? Room / Y / Z : Use.RowLength ? Use.RowLength : WarpSize;
  X = std::max(X, 1U);
  if (!Y)
    Y = launchBound(Kernel) && Use.RowLength ? std::max(Room / X / Z, 1U)
                                             : GuessedRows;
  return Block;
}

uint64_t fingerprintOf(const Launch &Of) {
  uint64_t Result = Of.SharedBytes.fingerprint();
  for (const Value &V :
       llvm::concat<const Value>(Of.Grid, Of.Block, Of.Arguments))
    Result = mix(mix(Result, V.fingerprint()),
                 V.Base ? V.Base->Bytes.value_or(1) : 0);
  for (const Value &V : Of.Arguments)
    if (V.Base && V.Base->Space == MemorySpace::Local)
      Result = mix(Result, V.Base->Epoch);
  return Result;
}

/// Whether the runtime refuses it, so that no block runs.
bool isRefused(const Launch &Of) {
  int64_t Size = 1;
  for (const Value &Extent : Of.Block)
    Size *= std::min<int64_t>(Extent.known().value_or(1), MaxBlockThreads + 1);
  return Size == 0 || Size > MaxBlockThreads ||
         llvm::any_of(Of.Grid,
                      [](auto &Extent) { return Extent.known() == 0; });
}

} // namespace

std::optional<unsigned> firstOutside(const Event &Access,
                                     const Threads &Among) {
  const Object *Target = Access.Address.Base;
  if (!Access.isAccess() || !Target || !Target->Bytes)
    return std::nullopt;
  for (unsigned Thread = 0; Thread < Access.Address.width(); ++Thread) {
    const Lane &At = Access.Address[Thread];
    if (At.Unknown ||
        (At.Number >= 0 && At.Number <= *Target->Bytes - Access.Bytes))
      continue;
    if (Access.Address.width() == 1 && Among.any())
      return firstOf(Among);
    if (Among[Thread])
      return Thread;
  }
  return std::nullopt;
}

Traces::Traces(DeviceAnalysis &Analysis)
    : Analysis(Analysis), Unit(std::make_unique<Setting>(Analysis)) {}
Traces::~Traces() = default;

void Traces::findLeadsToDevice() {
  HostFunctionFinder Finder;
  Finder.TraverseAST(Analysis.context());
  llvm::DenseMap<const FunctionDecl *, SmallVector<const FunctionDecl *>>
      Callers;
  llvm::SetVector<const FunctionDecl *> Leads;
  for (size_t Index = 0; Index < Finder.Found.size(); ++Index) {
    const FunctionDecl *Function = Finder.Found[Index];
    walk(Function->getBody(), [&](const Stmt *S) {
      const auto *Call = dyn_cast<CallExpr>(S);
      if (Call &&
          (isLaunch(Call) || libraryCallee(Call).starts_with("cudaMalloc")))
        Leads.insert(Function);
      const auto *Lambda = dyn_cast<LambdaExpr>(S);
      const FunctionDecl *Callee = Lambda         ? Lambda->getCallOperator()
                                   : isa<Expr>(S) ? calleeOf(cast<Expr>(S))
                                                  : nullptr;
      if (!Callee || isLibraryDecl(Callee) || !Callee->getBody(Callee) ||
          Callee->isDependentContext() || isKernel(Callee))
        return true;
      Callers[Callee].push_back(Function);
      if (isLambdaCallOperator(Callee) && !Callee->hasAttr<CUDADeviceAttr>())
        Finder.Found.insert(Callee);
      Called.insert(Callee);
      return true;
    });
  }
  for (size_t Index = 0; Index < Leads.size(); ++Index)
    Leads.insert_range(Callers.lookup(Leads[Index]));
  Unit->LeadsToDevice.insert_range(Leads);
  // Callers come before their callees.
  HostFunctions.assign(Leads.rbegin(), Leads.rend());
  llvm::stable_sort(HostFunctions, [&](auto *A, auto *B) {
    return Called.contains(A) < Called.contains(B);
  });
}

const std::deque<Trace> &Traces::onHost() {
  if (HostRuns)
    return *HostRuns;
  HostRuns.emplace();
  findLeadsToDevice();
  for (const FunctionDecl *Function : HostFunctions) {
    // One that no run came to starts its own, with unknown arguments.
    if (Unit->Entered.contains(Function))
      continue;
    Trace &Run = HostRuns->emplace_back();
    Machine(*Unit, Run).runHost(Function);
    for (const Launch &Each : Run.Launches)
      Launches[Each.Kernel].push_back(&Each);
  }
  return *HostRuns;
}

void Traces::sampleKernels() {
  onHost();
  llvm::MapVector<SourceLocation, SmallVector<const FunctionDecl *>> ByText;
  for (const FunctionDecl *Function : Analysis.deviceFunctions())
    if (isKernel(Function) && !Function->isDependentContext() &&
        !Function->isInvalidDecl() && Function->getBody())
      ByText[Function->getBody()->getBeginLoc()].push_back(Function);
  Sample.emplace();
  for (auto &[Text, Instances] : ByText) {
    // An instance that the run passed by may be one for other sizes.
    auto IsUnused = [&](auto *Kernel) { return !Launches.contains(Kernel); };
    if (!llvm::all_of(Instances, IsUnused))
      llvm::erase_if(Instances, IsUnused);
    size_t Count = std::min(Instances.size(), MaxInstances);
    for (size_t Index = 0; Index < Count; ++Index)
      Sample->insert(Instances[Index * (Instances.size() - 1) /
                               std::max<size_t>(Count - 1, 1)]);
  }
}

const Trace &Traces::run(const Launch &Of, Shape Block, bool IsGuessed,
                         BlockIndex Index) {
  Trace &Run = KernelRuns.emplace_back();
  Run.Of = &Of;
  Run.Block = Block;
  Run.IsGuessed = IsGuessed;
  Run.Index = Index;
  Machine(*Unit, Run).runKernel();
  return *(ByBlock[{&Of, Index}] = &Run);
}

const Trace &Traces::runFirstBlock(const Launch &Of) {
  Shape Given;
  for (auto [Extent, V] : llvm::zip(Given.Extent, Of.Block))
    Extent = V.known().value_or(0);
  if (Given.isKnown())
    return run(Of, Given, /*IsGuessed=*/false, {0, 0, 0});
  Shape Guess = guessBlock(Given, Of.Kernel, Analysis);
  while (Guess.Extent[0] > 1 &&
         isBelow(Of.Block[0], Guess.Extent[0], Of.Assumed))
    Guess.Extent[0] /= 2;
  // A guess is too large if the block does not fit its shared arrays.
  for (;;) {
    const Trace &Run = run(Of, Guess, /*IsGuessed=*/true, {0, 0, 0});
    unsigned Axis = Guess.Extent[1] > GuessedRows && !Given.Extent[1];
    if (Given.Extent[Axis] || Guess.size() <= FewestGuessed ||
        llvm::none_of(Run.Events, [](const Event &E) {
          return E.isShared() && firstOutside(E, E.witnesses());
        }))
      return Run;
    Guess.Extent[Axis] = llvm::divideCeil(Guess.Extent[Axis], 2);
    if (Guess == Run.Block)
      return Run;
    KernelRuns.pop_back();
  }
}

void Traces::runLaunches(const FunctionDecl *Kernel, Runs &Into) {
  std::vector<const Launch *> Seen = Launches.lookup(Kernel), Distinct;
  if (Seen.empty()) {
    Launch &Any = MadeUp.emplace_back();
    Any.Kernel = Kernel;
    Any.Assumed = Unit->Assumptions.root();
    // The host's run may have missed launches that still show a flat axis.
    ArrayRef<const CUDAKernelCallExpr *> Missed = Analysis.launchesOf(Kernel);
    auto Extent = [&](auto ShapeOf, unsigned Axis, uint64_t Salt) {
      bool IsFlat = !Missed.empty() && llvm::all_of(Missed, [&](auto *Call) {
        return ShapeOf(Call, Analysis).Extent[Axis] == 1;
      });
      return IsFlat ? Value(1) : Value::unknown(mix(Axis, Salt));
    };
    for (unsigned Axis = 0; Axis < 3; ++Axis) {
      Any.Grid[Axis] = Extent(gridOf, Axis, 2);
      Any.Block[Axis] = Extent(blockOf, Axis, 3);
    }
    Any.SharedBytes = Value::unknown(mix(0, 4));
    Seen.push_back(&Any);
  }
  // Each place in the code comes before any place's second launch.
  llvm::DenseSet<uint64_t> Fingerprints;
  llvm::DenseSet<const CallExpr *> Places;
  for (bool MayRepeat : {false, true})
    for (const Launch *Each : Seen)
      if (!isRefused(*Each) &&
          (Places.insert(Each->Call).second || MayRepeat) &&
          Fingerprints.insert(fingerprintOf(*Each)).second)
        Distinct.push_back(Each);
  Into.HasAllLaunches =
      Distinct.size() <= MaxLaunches &&
      llvm::all_of(Analysis.launchesOf(Kernel), [&](const CallExpr *Call) {
        return Places.contains(Call) ||
               Analysis.functionOf(Call)->isDependentContext();
      });
  for (const Launch *Each : ArrayRef(Distinct).take_front(MaxLaunches)) {
    const Trace &First = runFirstBlock(*Each);
    Into.Blocks.push_back(&First);
    BlockIndex Last;
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      Last[Axis] = Each->Grid[Axis].known().value_or(1) - 1;
    if (Last != First.Index && !First.IsGuessed)
      Into.Blocks.push_back(&inBlock(First, Last));
    // Long runs would cost much, and mostly repeat each other.
    if (!First.IsComplete)
      break;
  }
}

ArrayRef<const Trace *> Traces::of(const FunctionDecl *Kernel) {
  if (!Sample)
    sampleKernels();
  auto [Entry, IsNew] = ByKernel.try_emplace(Kernel);
  if (IsNew && Sample->contains(Kernel))
    runLaunches(Kernel, Entry->second);
  return Entry->second.Blocks;
}

const Trace &Traces::inBlock(const Trace &Like, BlockIndex Index) {
  auto Found = ByBlock.find({Like.Of, Index});
  return Found != ByBlock.end()
             ? *Found->second
             : run(*Like.Of, Like.Block, Like.IsGuessed, Index);
}

const Trace &Traces::withBlock(const Trace &Like, Shape Block) {
  return run(MadeUp.emplace_back(*Like.Of), Block, /*IsGuessed=*/false,
             Like.Index);
}

const Trace &Traces::lastBlockOf(Launch Sample, Shape Block) {
  BlockIndex Last;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Last[Axis] = Sample.Grid[Axis].known().value_or(1) - 1;
  Sample.IsSample = true;
  return run(MadeUp.emplace_back(std::move(Sample)), Block, /*IsGuessed=*/false,
             Last);
}

std::vector<const Trace *> Traces::neighboursOf(const Trace &First) {
  std::vector<const Trace *> Found;
  for (unsigned Axis = 0; Axis < 3 && First.Index == BlockIndex{}; ++Axis) {
    std::optional<int64_t> Extent = First.Of->Grid[Axis].known();
    BlockIndex Next = {0, 0, 0};
    Next[Axis] = 1;
    if (Extent ? *Extent > 1
               : First.reads({LaunchVariable::BlockIdx, Axis}) &&
                     !isBelow(First.Of->Grid[Axis], 2, First.Of->Assumed))
      Found.push_back(&inBlock(First, Next));
  }
  return Found;
}

std::vector<const Trace *> Traces::allReaching(const FunctionDecl *Function) {
  std::vector<const Trace *> Found;
  for (const FunctionDecl *Kernel : Analysis.kernelsReaching(Function)) {
    ArrayRef<const Trace *> Blocks = of(Kernel);
    if (Blocks.empty() || !ByKernel[Kernel].HasAllLaunches ||
        !llvm::all_of(Blocks, [](auto *Run) { return Run->IsComplete; }))
      return {};
    llvm::append_range(Found, Blocks);
  }
  return Found;
}

} // namespace warplint::trace
