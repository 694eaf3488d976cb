#include "Analysis/Trace/GlobalRaces.h"
#include "Analysis/Trace/Races.h"
#include "Analysis/ValueSources.h"
#include "Checks/Correctness/TraceCheck.h"
#include "Checks/Correctness/Updates.h"
#include "Edit/Operands.h"

using namespace clang;

namespace warplint {
namespace {

using namespace trace;

/// Finds many threads that update one cell of global memory without an atomic,
/// and threads that use a cell while another stores to it.
class GlobalRaceCheck : public TraceCheck {
public:
  using TraceCheck::TraceCheck;

private:
  void inspectBlock(const Trace &Run) override {
    if (Run.HasOwnSynchronization || Run.Index != BlockIndex{})
      return;
    for (const Event &E : Run.Events)
      if (isUnprotectedUpdate(E) && !reportWithinBlock(Run, E) &&
          !reportBetweenBlocks(Run, E))
        reportHistogram(Run, E);
    if (Unordered.contains(Run.Of->Kernel))
      return;
    for (const GlobalRace &Met : findGlobalRaces(Run, traces()))
      if (!onlyImproves(*Met.Store.Access) &&
          analysis().functionOf(Met.Store.Access->Code))
        reportStoreAndUse(Run, Met);
  }

  /// Searches that lower or raise a cell are right with the old value too.
  bool onlyImproves(const Event &Store) const {
    const auto *Assignment =
        dyn_cast_or_null<BinaryOperator>(assignmentTo(Store.Code, analysis()));
    if (!Assignment || Assignment->getOpcode() != BO_Assign)
      return false;
    const Expr *Value =
        analysis().definitionOf(Assignment->getRHS())->IgnoreParenCasts();
    const auto *Call = dyn_cast<CallExpr>(Value);
    return rewritesItself(Store.Code, analysis()) &&
           (isa<ConditionalOperator>(Value) ||
            (Call && (libraryCallee(Call).contains("min") ||
                      libraryCallee(Call).contains("max"))));
  }

  static std::string nameOf(const GlobalRace::Side &Of, bool WithBlock) {
    return "thread " + threadName(*Of.Run, Of.Thread) +
           (WithBlock ? " of block " + blockName(*Of.Run) : "");
  }

  void reportStoreAndUse(const Trace &Run, const GlobalRace &Met) {
    const Event &Store = *Met.Store.Access, &Use = *Met.Use.Access;
    // One cause mostly lies behind all such races of a kernel.
    if (!Unordered.insert(Run.Of->Kernel).second ||
        !isNews(Store.Code, Severity::Warning))
      return;
    bool IsAtomic = Use.Is == Event::Atomic, IsApart = Met.isBetweenBlocks();
    bool HasBarrier = llvm::any_of(
        Run.Events, [](const Event &E) { return E.Is == Event::Barrier; });
    Report &Found = reportIn(
        Run, Store.Code, /*IsProven=*/false,
        llvm::formatv("{0} stores to {1}, which {2} {3} {4}, and nothing "
                      "orders the two{5}",
                      nameOf(Met.Store, IsApart), quote(Store.Code),
                      nameOf(Met.Use, IsApart),
                      IsAtomic ? "updates in" : "reads as", quote(Use.Code),
                      IsApart && HasBarrier
                          ? "; a barrier waits only for its own block"
                          : ""));
    Found
        .related(Use.Code->getBeginLoc(),
                 IsAtomic ? "it is updated here" : "it is read here")
        .advise(IsAtomic
                    ? "set it before the launch"
                    : "write to a second buffer, or split the kernel between "
                      "the store and the read");
    if (!Run.Of->Call && (IsApart || !Run.reads({LaunchVariable::BlockIdx, 0})))
      Found.lower("this supposes a launch that has both");
  }

  bool isUnprotectedUpdate(const Event &E) {
    // A test of an atomic's result may be a lock, or may elect one thread.
    const Guard &Assumed = *E.Under.Assumed;
    if (!E.writes() || E.Is == Event::Atomic || E.isShared() ||
        E.witnesses().none() || Assumed.Weakest == Passing::Few ||
        ((Assumed.Sources | E.Address.Sources) & FromUnknown) ||
        !analysis().functionOf(E.Code) ||
        (!E.Address.Base && analysis().spaceOf(E.Code) != MemorySpace::Global &&
         (E.Address.Sources & FromData)))
      return false;
    if (E.Is == Event::Write)
      return rewritesItself(E.Code, analysis());
    // Setting or clearing the same bits twice does no harm.
    const auto *Update =
        dyn_cast_or_null<BinaryOperator>(assignmentTo(E.Code, analysis()));
    return !Update || !constantValue(Update->getRHS(), context()) ||
           (Update->getOpcode() != BO_OrAssign &&
            Update->getOpcode() != BO_AndAssign);
  }

  /// Whether only a guessed block makes these two threads exist.
  static bool isInDoubt(const Trace &Run, unsigned Second) {
    return Run.IsGuessed && (Second > 1 || Run.Block.Extent[0] == 1 ||
                             llvm::none_of(Run.Events, variesByThread));
  }

  /// A kernel without such an access may be written for blocks of one thread.
  static bool variesByThread(const Event &E) {
    return E.Address.width() > 1 || E.Data.width() > 1;
  }

  bool reportWithinBlock(const Trace &Run, const Event &E) {
    Threads Among = E.witnesses();
    llvm::SmallDenseMap<uint64_t, unsigned, 64> FirstAt;
    for (unsigned Thread = 0; Thread < Run.threads(); ++Thread) {
      if (!Among[Thread])
        continue;
      auto [Entry, IsNew] =
          FirstAt.try_emplace(mix(0, E.Address[Thread].hash()) >> 1, Thread);
      if (IsNew)
        continue;
      if (isInDoubt(Run, Thread))
        return false;
      unsigned Gap = Thread - Entry->second, Row = Run.Block.Extent[0];
      unsigned Axis = Gap % Row ? 0 : Gap % (Row * Run.Block.Extent[1]) ? 1 : 2;
      reportRace(Run, E, Run.isCertain(E),
                 llvm::formatv("threads {0} and {1}",
                               threadName(Run, Entry->second),
                               threadName(Run, Thread)),
                 LaunchVariable{LaunchVariable::ThreadIdx, Axis});
      return true;
    }
    return false;
  }

  /// Code that chooses between a plain update and an atomic one does so by
  /// whether blocks share the cell.
  static bool hasAtomicAlternative(const Trace &Run, const Event &E) {
    unsigned Thread = firstOf(E.witnesses());
    return llvm::any_of(Run.Events, [&](const Event &Other) {
      return Other.Is == Event::Atomic && Other.witnesses()[Thread] &&
             Other.Address[Thread] == E.Address[Thread] &&
             isSameBuffer(E.Address.Base, Other.Address.Base) &&
             follows(Other.Under.Assumed, E.Under.Assumed) == false;
    });
  }

  /// Whether tests that are not decided may keep one of two neighbours along
  /// \p Axis from the cell. Those that both blocks make alike cannot.
  static bool mayPartBlocks(const Trace &Run, const Event &E,
                            const Event &Other, unsigned Axis) {
    if (!Run.IsGuessed && Run.Of->Grid[Axis].known() &&
        idSince(E.Under.Assumed, Run.Of->Assumed) ==
            idSince(Other.Under.Assumed, Run.Of->Assumed))
      return false;
    return maySelectBlock(E.Under.Assumed) ||
           maySelectBlock(Other.Under.Assumed) ||
           ((Run.IsGuessed || E.Under.Assumed != Run.Of->Assumed) &&
            (E.Address.Sources & FromBlock));
  }

  bool reportBetweenBlocks(const Trace &Run, const Event &E) {
    const Lane &Cell = E.Address[firstOf(E.witnesses())];
    for (const Trace *Next : traces().neighboursOf(Run))
      for (const Event &Other : Next->Events) {
        unsigned Thread = Other.Code == E.Code && Other.Is == E.Is
                              ? firstOf(Other.witnesses())
                              : MaxBlockThreads;
        if (Thread == MaxBlockThreads || Other.Address[Thread] != Cell ||
            Other.Under.Assumed->Weakest == Passing::Few ||
            !isSameBuffer(E.Address.Base, Other.Address.Base) ||
            follows(Other.Under.Assumed, E.Under.Assumed) == false)
          continue;
        unsigned Axis = llvm::find(Next->Index, 1) - Next->Index.begin();
        if (mayPartBlocks(Run, E, Other, Axis))
          continue;
        if (isBelow(Run.Of->Grid[Axis], 2, E.Under.Assumed) ||
            hasAtomicAlternative(Run, E))
          break;
        reportRace(Run, E,
                   Run.isCertain(E) && Next->isCertain(Other) &&
                       Run.Of->Grid[Axis].known(),
                   "the first block and block " + blockName(*Next),
                   LaunchVariable{LaunchVariable::BlockIdx, Axis});
        return true;
      }
    return false;
  }

  /// A list of ids often has no repeats. A bin that is computed, or a byte,
  /// does.
  bool isIndexedByList(const Expr *Access) const {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Access);
    const Expr *Index =
        Element ? analysis().definitionOf(Element->getIdx())->IgnoreParenCasts()
                : nullptr;
    return isa_and_nonnull<ArraySubscriptExpr>(Index) &&
           Index->getType()->isIntegerType() &&
           context().getIntWidth(Index->getType()) >= 32;
  }

  /// Whether \p Access adds at an index that is cut from a real number, as a
  /// weighted histogram or a deposit of particles does.
  bool isBinned(const Expr *Access) const {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Access);
    return Element &&
           asBinary(assignmentTo(Access, analysis()), BO_AddAssign) &&
           hasSource(Element->getIdx(), analysis(), [&](const Expr *E) {
             const auto *Cut = dyn_cast<CastExpr>(E);
             // An id that is merely stored as a real is no bin.
             return Cut && Cut->getCastKind() == CK_FloatingToIntegral &&
                    isa<BinaryOperator, CallExpr>(
                        analysis()
                            .definitionOf(Cut->getSubExpr())
                            ->IgnoreParenImpCasts()) &&
                    followsOwnData(Cut->getSubExpr(), analysis());
           });
  }

  void reportHistogram(const Trace &Run, const Event &E) {
    if (isIndexedByData(E) && E.Under.Assumed->Weakest <= Passing::First &&
        (isCount(E.Code, analysis()) || isBinned(E.Code)))
      reportRace(Run, E, /*IsProven=*/false,
                 "threads whose data give the same index", std::nullopt);
  }

  void reportRace(const Trace &Run, const Event &E, bool IsProven,
                  const Twine &Witnesses, std::optional<LaunchVariable> Apart) {
    if (!isNews(E.Code, IsProven ? Severity::Error : Severity::Warning))
      return;
    Report &Found = reportIn(Run, E.Code, IsProven,
                             Witnesses + " both update " + quote(E.Code) +
                                 " without an atomic, so the result depends on "
                                 "their timing");
    if (!Apart && isIndexedByList(E.Code))
      Found.lower("that is right if the data hold each index once");
    // The host may well launch one thread, or one row of blocks.
    if (Apart && !Run.Of->Call)
      Found.lower("this supposes a launch that has both");
    bool IsBetweenBlocks = Apart && Apart->Which == LaunchVariable::BlockIdx;
    // Threads that only repeat each other must not each add their share.
    if (Apart && !Run.reads(*Apart) &&
        (Apart->Axis > 0 || (IsBetweenBlocks && E.Address.width() > 1)))
      Found.advise(llvm::formatv(
          "the kernel never reads '{0}.{1}', so launch it with one {2} along "
          "{1}",
          IsBetweenBlocks ? "blockIdx" : "threadIdx", "xyz"[Apart->Axis],
          IsBetweenBlocks ? "block" : "thread"));
    else
      Found.advise("update it with an atomic, or in one thread only")
          .fix(makeAtomic(E.Code, IsBetweenBlocks ? Scope::Grid : Scope::Block,
                          startFix(E.Code), analysis()));
  }

  llvm::DenseSet<const FunctionDecl *> Unordered;
};

RegisterCheck<GlobalRaceCheck> Entry({"cuda-global-race",
                                      CheckKind::Correctness});

} // namespace
} // namespace warplint
