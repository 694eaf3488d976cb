#include "Analysis/AccessPattern.h"
#include "Analysis/Trace/Races.h"
#include "Analysis/ValueSources.h"
#include "Checks/Correctness/HarmlessRaces.h"
#include "Checks/Correctness/RoundedGrid.h"
#include "Checks/Correctness/TraceCheck.h"
#include "Checks/Correctness/Updates.h"

using namespace clang;

namespace warplint {
namespace {

using namespace trace;

/// Finds two threads that reach one cell of shared memory, one of them writing,
/// with no barrier between.
class SharedRaceCheck : public TraceCheck {
public:
  using TraceCheck::TraceCheck;

private:
  void inspectBlock(const Trace &Run) override {
    auto IsError = [&](const Race &Met) {
      return isProven(Run, Met) && !isHarmless(Met, analysis()) &&
             whyLikelyHarmless(Run, Met, analysis()).empty();
    };
    std::vector<Race> Races = findSharedRaces(Run);
    // A race stands for those that its barrier would mend, but not for graver
    // ones: it may be accepted, and never get that barrier.
    if (!Run.IsGuessed && !llvm::all_of(Races, IsError))
      llvm::append_range(Races, findSharedRaces(Run, IsError));
    for (const Race &Met : Races)
      if (!isHarmless(Met, analysis()) && !needsSmallerGrid(Run, Met))
        reportRace(Run, Met);
    for (const Event &E : Run.Events)
      if (!Run.HasOwnSynchronization && E.isShared() && isRacyCount(E) &&
          isNews(E.Code, Severity::Warning))
        reportIn(
            Run, E.Code, /*IsProven=*/false,
            llvm::formatv("threads whose data give the same index all "
                          "update {0} without an atomic, so counts are lost",
                          quote(E.Code)))
            .advise("update it with an atomic")
            .fix(
                makeAtomic(E.Code, Scope::Block, startFix(E.Code), analysis()));
  }

  /// Whether \p Thread writes the cell of \p Access only by walking on from
  /// another, in a round that the loop is merely assumed to make.
  bool walksToCell(const Trace &Run, const Event &Access,
                   unsigned Thread) const {
    if (!Access.writes() || !analysis().enclosingLoop(Access.Code))
      return false;
    const Event &First = *llvm::find_if(
        Run.Events, [&](const Event &E) { return E.Code == Access.Code; });
    return First.Under.Active[Thread] &&
           First.Under.Assumed != Access.Under.Assumed &&
           Access.Address[Thread].Number > First.Address[Thread].Number;
  }

  /// Whether \p Met lies between the rounds of a grid-stride loop whose grid
  /// has a block for each round's items.
  bool needsSmallerGrid(const Trace &Run, const Race &Met) {
    auto StridesOverGrid = [&](const Stmt *Code) {
      const auto *Loop = dyn_cast<ForStmt>(Code);
      return Loop && contains(Loop->getInc(),
                              [&](const Stmt *S) { return readsGridDim(S); });
    };
    const Place *Loop = Met.Later->Within;
    while (Loop && !StridesOverGrid(Loop->Code))
      Loop = Loop->Parent;
    const Trace *Sample = Loop ? firstBlockOfSample(Run, analysis()) : nullptr;
    if (!Sample || !Sample->IsComplete)
      return false;
    // A sample that passes the access by says nothing about it.
    return llvm::any_of(Sample->Events,
                        [&](auto &E) { return E.Code == Met.Later->Code; }) &&
           llvm::none_of(findSharedRaces(*Sample), [&](const Race &Each) {
             return Each.Later->Code == Met.Later->Code;
           });
  }

  bool readsGridDim(const Stmt *S) const {
    auto IsGridDim = [](const Stmt *Part) {
      std::optional<LaunchVariable> Which =
          asLaunchVariable(dyn_cast<Expr>(Part));
      return Which && Which->Which == LaunchVariable::GridDim;
    };
    return IsGridDim(S) ||
           (isa<DeclRefExpr>(S) &&
            contains(analysis().singleDefinition(asVariable(cast<Expr>(S))),
                     IsGridDim));
  }

  bool isRacyCount(const Event &E) {
    return E.Is == Event::Update && isIndexedByData(E) && E.witnesses().any() &&
           E.Under.Assumed->Weakest <= Passing::First &&
           isCount(E.Code, analysis());
  }

  static bool isProven(const Trace &Run, const Race &Met) {
    // Lanes of a warp mostly do run in step, which volatile code relies on.
    return Run.isCertain(*Met.Earlier) && Run.isCertain(*Met.Later) &&
           !Met.IsByData && Met.Later->isAccess() &&
           !(Met.isWithinWarp() &&
             Met.Later->Code->getType().isVolatileQualified()) &&
           (Met.Earlier->Is != Event::Write || Met.Later->Is != Event::Write);
  }

  static std::string witness(const Trace &Run, const Race &Met) {
    const Event &E = *Met.Later;
    std::string Name = E.Address.Base->Declared->getNameAsString();
    if (E.Is == Event::BlockCall)
      return "this collective uses '" + Name +
             "' while other warps may still be in the previous one";
    if (Met.IsByData)
      return "an index from data can reach an element of '" + Name +
             "' that another thread " +
             (E.Is == Event::Atomic || Met.Earlier->Is == Event::Atomic
                  ? "uses"
                  : "writes");
    const Lane &At = E.Address[Met.LaterThread];
    auto [Low, High] = std::minmax(Met.EarlierThread, Met.LaterThread);
    return llvm::formatv(
        "threads {0} and {1} both reach {2}, {3}", threadName(Run, Low),
        threadName(Run, High),
        cellName(*E.Address.Base,
                 At.Unknown ? std::nullopt : std::optional(At.Number), E.Bytes),
        Met.Earlier->writes() && E.writes() ? "both writing" : "one writing");
  }

  static StringRef verbOf(const Event &E) {
    return E.Is == Event::Read    ? "reads"
           : E.Is == Event::Write ? "writes"
                                  : "updates";
  }

  const Stmt *statementOf(const Stmt *Part) const {
    while (isa_and_nonnull<Expr>(analysis().parentOf(Part)))
      Part = analysis().parentOf(Part);
    return Part;
  }

  /// Two launches may meet the race of `s[i] += s[j]` at different accesses.
  /// The first one met stands for its statement.
  bool speaksForStatement(const Expr *Access, bool IsProven) {
    return Speakers
               .try_emplace({statementOf(Access)->getBeginLoc(), IsProven},
                            Access->getBeginLoc())
               .first->second == Access->getBeginLoc();
  }

  void reportRace(const Trace &Run, const Race &Met) {
    const Event &Earlier = *Met.Earlier, &Later = *Met.Later;
    bool IsProven = isProven(Run, Met);
    // A variable in which each thread keeps its own value has that one fault.
    const ValueDecl *Variable = Later.Address.Base->Declared;
    if (Overwritten.lookup_or(Variable, Later.Code) != Later.Code)
      return;
    if (&Earlier == &Later && Later.Is == Event::Write &&
        !Variable->getType()->isArrayType())
      Overwritten[Variable] = Later.Code;
    if (!speaksForStatement(Later.Code, IsProven) ||
        !isNews(Later.Code, IsProven ? Severity::Error : Severity::Warning))
      return;
    const Event *Fence = std::find_if(
        &Earlier, &Later, [](auto &E) { return E.Is == Event::Fence; });
    StringRef Remark = Fence != &Later      ? "; a fence waits for no thread"
                       : Met.isWithinWarp() ? "; a warp need not run in step"
                                            : "";
    Report &Found =
        reportIn(Run, Later.Code, IsProven,
                 witness(Run, Met) +
                     (&Earlier == &Later ? ", in this one access"
                                         : ", with no barrier between") +
                     Remark);
    if (StringRef Why = whyLikelyHarmless(Run, Met, analysis()); !Why.empty())
      Found.lower(Why);
    if (!IsProven && !Met.IsByData &&
        (walksToCell(Run, Earlier, Met.EarlierThread) ||
         walksToCell(Run, Later, Met.LaterThread)))
      Found.lower("this supposes that the loop goes so far");
    if (Run.IsGuessed && !Met.IsByData &&
        (cutsUpDynamicMemory(Met) || needsLargeBlock(Run, Met)))
      Found.lower(
          llvm::formatv("this supposes a block of {0} threads", Run.threads()));
    if (Run.IsGuessed && llvm::none_of(llvm::seq(3U), [&](unsigned Axis) {
          return Run.reads({LaunchVariable::ThreadIdx, Axis});
        }))
      Found.lower("a kernel that never reads 'threadIdx' may have one thread "
                  "in a block");
    // Code for blocks of several rows mostly suits only one shape.
    if (Run.IsGuessed && Run.Block.Extent[1] > 1 && !Met.IsByData &&
        !IsProven && &Earlier != &Later)
      Found.lower(llvm::formatv("this supposes a block of {0}x{1}",
                                Run.Block.Extent[0], Run.Block.Extent[1]));
    if (&Earlier == &Later) {
      Found.advise(Later.Is == Event::Update
                       ? "update it with an atomic, or in one thread only"
                       : "let only one thread write each element");
      if (Later.Is == Event::Update)
        Found.fix(makeAtomic(Later.Code, Scope::Block, startFix(Later.Code),
                             analysis()));
      return;
    }
    std::string Other = Met.IsByData || !Later.isAccess()
                            ? "another thread"
                            : "thread " + threadName(Run, Met.EarlierThread);
    Found.related(Earlier.Code->getBeginLoc(),
                  llvm::formatv("{0} {1} it here{2}", Other, verbOf(Earlier),
                                isInEarlierRound(Earlier, Later)
                                    ? ", in an earlier round"
                                    : ""));
    Found.advise(Met.isWithinWarp()
                     ? "read into a variable, and put '__syncwarp()' between "
                       "each read and write of the warp"
                     : "put '__syncthreads()' between the two, where all "
                       "threads reach it");
    if (const Place *Before = placeForBarrier(Run, Met))
      Found.fix(barrierBefore(Before->Code, Run));
  }

  /// Parts of dynamic shared memory are cut to fit the real block.
  static bool cutsUpDynamicMemory(const Race &Met) {
    const Event &Earlier = *Met.Earlier, &Later = *Met.Later;
    return Later.isAccess() &&
           Later.Address.Base->Declared->getType()->isIncompleteArrayType() &&
           arrayOf(Earlier.Code) != arrayOf(Later.Code);
  }

  /// Whether a block of two warps is free of this race, and does not read
  /// unwritten cells in its place.
  bool needsLargeBlock(const Trace &Run, const Race &Met) {
    constexpr unsigned Small = 2 * WarpSize;
    if (Run.Of->Block[0].known() || Run.threads() != Run.Block.Extent[0] ||
        std::max(Met.EarlierThread, Met.LaterThread) < Small)
      return false;
    auto [Entry, IsNew] = FaultsInSmallBlock.try_emplace(&Run);
    if (IsNew) {
      const Trace &Smaller = traces().withBlock(Run, {{Small, 1, 1}});
      for (const Race &Each : findSharedRaces(Smaller))
        Entry->second.insert(statementOf(Each.Later->Code));
      for (const StaleRead &Read : Smaller.StaleReads)
        if (Read.From->Space == MemorySpace::Shared)
          Entry->second.insert(statementOf(Read.Code));
    }
    return !Entry->second.contains(statementOf(Met.Later->Code));
  }

  bool isInEarlierRound(const Event &Earlier, const Event &Later) const {
    const SourceManager &Sources = context().getSourceManager();
    return analysis().functionOf(Earlier.Code) ==
               analysis().functionOf(Later.Code) &&
           analysis().enclosingLoop(Later.Code) &&
           Sources.getExpansionLineNumber(Earlier.Code->getBeginLoc()) >
               Sources.getExpansionLineNumber(Later.Code->getBeginLoc());
  }

  /// The outermost statement around the later access that starts after the
  /// earlier one, if all threads reach it.
  const Place *placeForBarrier(const Trace &Run, const Race &Met) const {
    const Place *Found = nullptr;
    for (const Place *Each = Met.Later->Within;
         Each && Each->Start > Met.Earlier - Run.Events.data();
         Each = Each->Parent)
      Found = Each;
    if (!Found || !Found->HasAllThreads || isa<SwitchCase>(Found->Code))
      return nullptr;
    for (const Place *Each = Found; Each; Each = Each->Parent)
      if (analysis().controlUniformity(Each->Code).variesIn(Scope::Block) ||
          liesInOpenBranch(Each->Code))
        return nullptr;
    return Found;
  }

  /// Whether \p Code lies in an `if` that is not known to be taken by all.
  bool liesInOpenBranch(const Stmt *Code) const {
    for (const Stmt *S = analysis().parentOf(Code); S;
         S = analysis().parentOf(S))
      if (const auto *If = dyn_cast<IfStmt>(S);
          If && If->getCond() &&
          !analysis().uniformity(If->getCond()).isUniformIn(Scope::Block))
        return true;
    return false;
  }

  /// Threads may read a flag at different times while the kernel sets it.
  bool mayFollowFlag(const Stmt *Code, const Trace &Run) const {
    llvm::SmallDenseSet<const Decl *> Written;
    std::set<std::pair<const Object *, uint64_t>> Reached;
    auto BufferOf = [](const Event &E) {
      return std::pair(E.Address.Base,
                       E.Address.Base ? 0 : E.Address[0].Unknown);
    };
    llvm::SmallDenseSet<const Expr *> Flags;
    for (const Event &E : Run.Events)
      if (E.writes()) {
        Written.insert(arrayOf(E.Code));
        Reached.insert(BufferOf(E));
      }
    for (const Event &E : Run.Events)
      if (E.Is == Event::Read &&
          (Written.contains(arrayOf(E.Code)) || Reached.count(BufferOf(E))))
        Flags.insert(E.Code);
    auto MayBeFlag = [&](const Expr *E) {
      const VarDecl *Named = asVariable(E);
      return Flags.contains(E) ||
             (Named && Named->hasAttr<CUDADeviceAttr>() &&
              !Named->hasAttr<CUDAConstantAttr>() &&
              analysis().isChangedIn(Named, Run.Of->Kernel->getBody())) ||
             (isa<CallExpr>(E) && analysis().effectsOf(E).ReadsMemory);
    };
    return llvm::any_of(analysis().controllingConditions(Code),
                        [&](const Expr *Condition) {
                          return hasSource(Condition, analysis(), MayBeFlag);
                        });
  }

  FixBuilder barrierBefore(const Stmt *Statement, const Trace &Run) {
    FixBuilder Fix = startFix(Statement);
    Fix.insertStatementBefore(Statement, "__syncthreads();");
    Fix.summarize("put '__syncthreads();' before " + quote(Statement));
    Fix.restsOnControlFlow();
    if (analysis().functionOf(Statement) != Run.Of->Kernel ||
        mayFollowFlag(Statement, Run) ||
        !analysis().controlUniformity(Statement).isUniformIn(Scope::Block))
      Fix.unsafeUnless("all threads of a block always reach it together");
    return Fix;
  }

  std::map<std::pair<SourceLocation, bool>, SourceLocation> Speakers;
  llvm::DenseMap<const ValueDecl *, const Expr *> Overwritten;
  llvm::DenseMap<const Trace *, llvm::DenseSet<const Stmt *>>
      FaultsInSmallBlock;
};

RegisterCheck<SharedRaceCheck> Entry({"cuda-shared-race",
                                      CheckKind::Correctness});

} // namespace
} // namespace warplint
