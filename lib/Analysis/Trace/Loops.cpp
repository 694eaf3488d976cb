#include "Analysis/Recurrences.h"
#include "Analysis/Trace/Machine.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint::trace {

/// The rounds that are followed one by one, while their test is decided.
constexpr unsigned MaxRounds = 300, MaxLaunchingRounds = 3;
/// The work that a loop gets if it only computes.
constexpr int64_t PlainLoopWork = 12'000;

static bool hasBarrier(const Stmt *Loop) {
  return contains(Loop, [](const Stmt *S) {
    return isa<CallExpr>(S) &&
           collectiveOf(cast<CallExpr>(S)) == Collective::Block;
  });
}

void Machine::runRound(const Stmt *Loop, bool IsSummary, Jumps &Exits) {
  const auto *For = dyn_cast<ForStmt>(Loop);
  const auto *Range = dyn_cast<CXXForRangeStmt>(Loop);
  const auto *While = dyn_cast<WhileStmt>(Loop);
  auto Test = [&] {
    declare(For     ? For->getConditionVariable()
            : While ? While->getConditionVariable()
                    : nullptr);
    if (const Expr *Condition = loopCondition(Loop)) {
      Split Arms = split(Condition);
      if (!Arms.False.isDead())
        Exits.push_back(Arms.False);
      Now = Arms.True;
    }
  };
  if (!isa<DoStmt>(Loop))
    Test();
  const Guard *OuterSummary = Summary;
  if (IsSummary && !Summary)
    Summary = Now.Assumed;
  Jumps Skips;
  Jumps *OuterBreaks = std::exchange(Breaks, &Exits);
  Jumps *OuterContinues = std::exchange(Continues, &Skips);
  Path Start = Now;
  size_t LeftBefore = Exits.size() + Halts + Departures;
  if (Range)
    run(Range->getLoopVarStmt());
  run(loopBody(Loop));
  Now = LeftBefore == Exits.size() + Halts + Departures && WorkLeft >= 0
            ? Start
            : rejoin(Skips);
  Breaks = OuterBreaks;
  Continues = OuterContinues;
  Summary = OuterSummary;
  run(For ? For->getInc() : Range ? Range->getInc() : nullptr);
  if (isa<DoStmt>(Loop))
    Test();
}

/// What a variable holds in any later round, going by two rounds in a row.
Value Machine::widen(const Value &Before, const Value &After) {
  Value Step = compute(BO_Sub, After, Before);
  const Lane *Same = Step.common(Now.Active);
  if (Before.Base != After.Base) {
    escape(Before);
    escape(After);
    return hashed(0, After, Value::unknown(fresh()[0].Unknown, FromUnknown));
  }
  if (Same && *Same == Lane())
    return After;
  Value Result = hashed(0, After, hashed(1, Before, fresh()));
  if (Same) {
    Value Steps = fresh();
    Steps.Zeros = llvm::countr_zero(Same->Number | uint64_t(1) << Step.Zeros);
    Result = compute(BO_Add, After, Steps);
  }
  Result.Base = After.Base;
  Result.Wrapped = nullptr;
  return Result;
}

/// Makes one more round to see how variables change, and then one in which
/// they hold what they may hold in any round.
void Machine::summarize(const Stmt *Loop, size_t RoundStart, Jumps &Exits) {
  auto Read = [&](CellKey Key) -> std::optional<Value> {
    auto Found = Key.first->Cells.find(Key.second);
    if (Found == Key.first->Cells.end())
      return std::nullopt;
    return readCell(Found->second, std::nullopt);
  };
  llvm::MapVector<CellKey, std::optional<Value>> Changed;
  auto Collect = [&] {
    for (; RoundStart < WrittenCells.size(); ++RoundStart)
      if (CellKey Key = WrittenCells[RoundStart]; !Changed.contains(Key))
        Changed[Key] = Read(Key);
  };
  Collect();
  size_t Known = Changed.size();
  runRound(Loop, /*IsSummary=*/false, Exits);
  if (Now.isDead())
    return;
  Collect();
  for (auto [Index, Entry] : llvm::enumerate(Changed)) {
    auto &[Key, Before] = Entry;
    std::optional<Value> After = Read(Key);
    if (!After)
      continue;
    if (Index >= Known || !Before)
      Before = compute(BO_Add, *After, fresh()).like(*After);
    Before->Zeros = Index < Known ? Before->Zeros : 0;
    writeLocal(advance(Value::addressOf(Key.first), Key.second, 1),
               Key.first->Cells[Key.second].Bytes, widen(*Before, *After));
  }
  runRound(Loop, /*IsSummary=*/true, Exits);
}

/// What the counter of \p Loop holds in each thread's last round, if all that
/// decides it is known.
std::optional<Value> Machine::lastCounterOf(const Stmt *Loop) {
  std::optional<CountedLoop> Counted = asCountedLoop(Loop, Analysis);
  if (!Counted || !Counted->DeclaresCounter || Counted->CountsDown ||
      Counted->HasExit || Counted->ReadsMemory ||
      (Counted->Comparison != BO_LT && Counted->Comparison != BO_LE))
    return std::nullopt;
  Value Next = readLocal(Value::addressOf(objectFor(Counted->Counter)),
                         sizeOf(Counted->Counter->getType()));
  std::optional<int64_t> Bound = evaluate(Counted->Bound).known(),
                         Step = Counted->Step ? evaluate(Counted->Step).known()
                                              : 1;
  if (!Bound || !Step || *Step < 1 || *Bound < 0 || *Bound >= INT32_MAX)
    return std::nullopt;
  int64_t Most = *Bound - (Counted->Comparison == BO_LT);
  return Value::generate(Next.width(),
                         [&](unsigned Thread) {
                           Lane At = Next[Thread];
                           if (!At.Unknown && At.Number >= 0 &&
                               At.Number <= Most)
                             At.Number += (Most - At.Number) / *Step * *Step;
                           return At;
                         })
      .like(Next);
}

/// A tail that lacks its test shows only in the last round. That round does not
/// follow on the one before it, so of its events only overruns are kept.
void Machine::summarizeToEnd(const Stmt *Loop, size_t RoundStart,
                             Jumps &Exits) {
  auto HasSize = [](const Value &V) { return V.Base && V.Base->Bytes; };
  std::optional<Value> Last;
  if (!isOnHost() && !Summary && !Out.IsGuessed &&
      Now.Assumed == Out.Of->Assumed &&
      llvm::any_of(Out.Of->Arguments, HasSize) &&
      LoopsRunToEnd.insert(Loop).second)
    Last = lastCounterOf(Loop);
  Path Remaining = Now;
  int64_t WorkBefore = WorkLeft;
  summarize(Loop, RoundStart, Exits);
  if (!Last || WorkLeft < WorkBefore / 2)
    return;

  llvm::SaveAndRestore After(Now, Remaining);
  llvm::SaveAndRestore Waits(Out.HasOwnSynchronization);
  const VarDecl *Counter =
      asVariable(assignedBy(cast<ForStmt>(Loop)->getInc()->IgnoreParens()));
  writeLocal(Value::addressOf(objectFor(Counter)), sizeOf(Counter->getType()),
             *Last);
  size_t First = Out.Events.size();
  WorkBefore = WorkLeft;
  Jumps Ignored;
  runRound(Loop, /*IsSummary=*/true, Ignored);
  for (Event &Each : llvm::drop_begin(Out.Events, First))
    keepIfOverrun(std::move(Each));
  Out.Events.erase(Out.Events.begin() + ssize_t(First), Out.Events.end());
  if (WorkLeft >= 0)
    WorkLeft = WorkBefore;
}

void Machine::runLoop(const Stmt *Loop) {
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    run(For->getInit());
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Loop))
    for (const Stmt *Part : std::initializer_list<const Stmt *>{
             Range->getInit(), Range->getRangeStmt(), Range->getBeginStmt(),
             Range->getEndStmt()})
      run(Part);
  // A loop that polls memory waits for another thread.
  const Expr *Condition = loopCondition(Loop);
  if (!isOnHost() && !isa<ForStmt>(Loop) && Condition &&
      (Analysis.effectsOf(Condition).Volatile ||
       (constant(Condition).value_or(0) && Analysis.effectsOf(Loop).Volatile &&
        !hasBarrier(Loop))))
    Out.HasOwnSynchronization = true;

  Path Entry = Now;
  unsigned LeftBefore = Halts + Departures, NotableBefore = Notable;
  int64_t WorkBefore = WorkLeft;
  Jumps Exits;
  for (unsigned Round = 1; !Now.isDead(); ++Round) {
    size_t RoundStart = WrittenCells.size(), ExitsBefore = Exits.size();
    const Guard *Assumed = Now.Assumed;
    runRound(Loop, /*IsSummary=*/false, Exits);
    bool IsNotable = Notable != NotableBefore;
    bool MayHaveEnded = Exits.size() > ExitsBefore && Now.Assumed != Assumed;
    if (!Now.isDead() &&
        (MayHaveEnded ||
         Round >= (IsNotable && isOnHost() ? MaxLaunchingRounds : MaxRounds) ||
         WorkBefore - WorkLeft >
             (IsNotable ? WorkBefore / 6 : PlainLoopWork))) {
      summarizeToEnd(Loop, RoundStart, Exits);
      break;
    }
  }
  if (LeftBefore == Halts + Departures && WorkLeft >= 0)
    Now = Entry;
  else
    Now = rejoin(Exits);
  Ended &= ~Now.Active;
}

} // namespace warplint::trace
