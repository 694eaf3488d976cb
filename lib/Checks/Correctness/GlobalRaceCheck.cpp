#include "Analysis/Trace/Races.h"
#include "Checks/Correctness/TraceCheck.h"
#include "Checks/Correctness/Updates.h"

using namespace clang;

namespace warplint {
namespace {

using namespace trace;

/// Finds many threads that update one cell of global memory without an atomic.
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

  /// Whether a test on the way may pass for one block only.
  static bool maySelectBlock(const Guard *Assumed) {
    for (; Assumed->Parent; Assumed = Assumed->Parent) {
      const Fact &Test = *Assumed->Test;
      if (Assumed->passing() == Passing::Together &&
          (Test.Sources & FromBlock) &&
          (!Test.Subject || Test.IsEquality || (Test.Sources & FromData)))
        return true;
    }
    return false;
  }

  bool reportBetweenBlocks(const Trace &Run, const Event &E) {
    if (maySelectBlock(E.Under.Assumed))
      return false;
    const Lane &Cell = E.Address[firstOf(E.witnesses())];
    for (const Trace *Next : traces().neighboursOf(Run))
      for (const Event &Other : Next->Events) {
        unsigned Thread = Other.Code == E.Code && Other.Is == E.Is
                              ? firstOf(Other.witnesses())
                              : MaxBlockThreads;
        if (Thread == MaxBlockThreads || Other.Address[Thread] != Cell ||
            Other.Under.Assumed->Weakest == Passing::Few ||
            maySelectBlock(Other.Under.Assumed) ||
            !isSameBuffer(E.Address.Base, Other.Address.Base) ||
            follows(Other.Under.Assumed, E.Under.Assumed) == false ||
            ((Run.IsGuessed || E.Under.Assumed != Run.Of->Assumed) &&
             (E.Address.Sources & FromBlock)))
          continue;
        unsigned Axis = llvm::find(Next->Index, 1) - Next->Index.begin();
        reportRace(Run, E,
                   Run.isCertain(E) && Next->isCertain(Other) &&
                       Run.Of->Grid[Axis].known(),
                   "the first block and block " + blockName(*Next),
                   LaunchVariable{LaunchVariable::BlockIdx, Axis});
        return true;
      }
    return false;
  }

  static bool isSameBuffer(const Object *A, const Object *B) {
    return A && B ? A->Declared == B->Declared && A->Allocation == B->Allocation
                  : A == B;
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

  void reportHistogram(const Trace &Run, const Event &E) {
    if (isIndexedByData(E) && E.Under.Assumed->Weakest <= Passing::First &&
        isCount(E.Code, analysis()))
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
};

RegisterCheck<GlobalRaceCheck> Entry({"cuda-global-race",
                                      CheckKind::Correctness});

} // namespace
} // namespace warplint
