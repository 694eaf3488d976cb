#include "Analysis/BlockAgreement.h"
#include "Analysis/FixedBranches.h"
#include "Analysis/Trace/Traces.h"
#include "Analysis/ValueSources.h"
#include "Checks/Check.h"
#include "Checks/Correctness/ConditionSources.h"
#include "Checks/Correctness/UnwrittenSlots.h"
#include "Checks/Host/GridFit.h"
#include "Edit/Operands.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds a `__syncthreads` that only some of a block's threads reach.
class DivergentBarrierCheck : public Check {
public:
  using Check::Check;

  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(callExpr().bind("call"), this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    const auto *Call = Nodes.getNodeAs<CallExpr>("call");
    if (!analysis().runsOnDevice(Call) || !leadsTo(Collective::Block, Call) ||
        !analysis().controlUniformity(Call).variesIn(Scope::Block))
      return;
    SmallVector<const Expr *> Culprits, Exits;
    for (const Expr *Condition :
         analysis().controllingConditions(Call, Scope::Block))
      if (!onlyEndsRound(Condition, Call) &&
          agreement(Condition) != Agreement::Agree)
        (onlyEndsThreads(Condition, Call) ? Exits : Culprits)
            .push_back(Condition);
    if (!Culprits.empty())
      reportDivergence(Call, Culprits.front(),
                       Culprits.size() + Exits.size() == 1);
    else if (!Exits.empty())
      reportEarlyExit(Call, Exits.front());
  }

  /// Whether \p Call is a collective of this kind, or calls a function that has
  /// one.
  bool leadsTo(Collective Kind, const CallExpr *Call, unsigned Depth = 0) {
    if (collectiveOf(Call) == Kind)
      return true;
    const FunctionDecl *Callee = calleeOf(Call);
    if (!Callee || isKernel(Callee) || Depth > MaxNesting)
      return false;
    if (isLibraryDecl(Callee)) {
      const auto *Class = dyn_cast<CXXRecordDecl>(Callee->getDeclContext());
      return Kind == Collective::Block && Class &&
             libraryNamespace(Call) == "cub" &&
             llvm::is_contained({"BlockReduce", "BlockScan", "BlockRadixSort"},
                                Class->getName());
    }
    return llvm::any_of(
        collectivesIn(Kind, Callee->getBody(), Depth + 1),
        [&](const Stmt *Inner) {
          return !analysis().shared<FixedBranches>().isSkippedBy(Call, Inner);
        });
  }

  ArrayRef<const Stmt *> collectivesIn(Collective Kind, const Stmt *Code,
                                       unsigned Depth) {
    // The entry also ends recursion.
    auto [Entry, IsNew] = Collectives.try_emplace({Code, Kind});
    if (IsNew) {
      std::vector<const Stmt *> Found;
      walk(Code, [&](const Stmt *S) {
        if (isa<CallExpr>(S) && leadsTo(Kind, cast<CallExpr>(S), Depth))
          Found.push_back(S);
        return true;
      });
      Entry->second = std::move(Found);
    }
    return Entry->second;
  }

  bool has(Collective Kind, const Stmt *Code) {
    return !collectivesIn(Kind, Code, 0).empty();
  }

  bool containsBarrier(const Stmt *Code) {
    return has(Collective::Block, Code);
  }

  Agreement agreement(const Expr *Condition) {
    auto [Entry, IsNew] = Agreements.try_emplace(Condition, Agreement::Agree);
    if (IsNew && analysis().uniformity(Condition).variesIn(Scope::Block))
      Entry->second = agreementOn(Condition, analysis());
    if (IsNew && Entry->second == Agreement::MayDisagree &&
        (votesOnSharedData(Condition, analysis()) || agreesInTraces(Condition)))
      Entry->second = Agreement::Agree;
    return Entry->second;
  }

  /// Whether the threads of any block take \p Condition alike in each launch.
  /// This sees through structures, helpers, shared memory and shuffles.
  bool agreesInTraces(const Expr *Condition) {
    auto &All = analysis().shared<trace::Traces>();
    bool IsReached = false;
    for (const trace::Trace *Block :
         All.allReaching(analysis().functionOf(Condition))) {
      const trace::Trace &Run = All.inBlock(
          *Block, {trace::AnyBlock, trace::AnyBlock, trace::AnyBlock});
      auto Found = Run.Outcomes.find(Condition->IgnoreParenImpCasts());
      if (Found == Run.Outcomes.end() && Run.IsComplete)
        continue;
      if (!Run.IsComplete || Found->second.Differs ||
          (Run.IsGuessed && Found->second.UsesThreadIndex))
        return false;
      IsReached = true;
    }
    return IsReached;
  }

  /// True of a kernel, and of a function that is only ever its last statement.
  bool returnEndsThread(const FunctionDecl *Function) {
    return isKernel(Function) ||
           (!analysis().hasUnknownCallers(Function) &&
            llvm::all_of(analysis().callsOf(Function), [&](const Stmt *Call) {
              const FunctionDecl *Caller = analysis().functionOf(Call);
              const auto *Body = dyn_cast<CompoundStmt>(Caller->getBody());
              const auto *Last =
                  Body ? dyn_cast_or_null<Expr>(Body->body_back()) : nullptr;
              return isKernel(Caller) && Last && Last->IgnoreImplicit() == Call;
            }));
  }

  /// Whether the threads that \p Condition turns away leave the kernel. A
  /// barrier does not wait for those.
  bool onlyEndsThreads(const Expr *Condition, const CallExpr *Call) {
    const Stmt *Owner = analysis().parentOf(Condition);
    if (!returnEndsThread(analysis().functionOf(Call)) ||
        analysis().isWithin(Call, Owner))
      return false;
    // A `break` or `continue` skips only the barriers of its own loop.
    const Stmt *Loop = analysis().enclosingLoop(Owner);
    if (Loop && !analysis().isWithin(Call, Loop))
      return true;
    bool Jumps = false;
    walk(Owner, [&](const Stmt *S) {
      Jumps |= isa<BreakStmt, ContinueStmt>(S);
      return !isLoop(S);
    });
    return !Jumps;
  }

  /// Whether \p Condition leads to a `continue` that comes after \p Call, so
  /// that all threads have passed it, and will again in the next round.
  bool onlyEndsRound(const Expr *Condition, const CallExpr *Call) {
    const auto *If = dyn_cast_or_null<IfStmt>(analysis().parentOf(Condition));
    return If && !analysis().isWithin(Call, If) &&
           contains(If, llvm::IsaPred<ContinueStmt>) &&
           !contains(If, llvm::IsaPred<BreakStmt, ReturnStmt, GotoStmt>) &&
           endsBefore(Call, If, context());
  }

  /// Whether the threads that skip or leave \p Owner meet no further barrier.
  bool othersOnlyEnd(const Stmt *Owner) {
    if (!returnEndsThread(analysis().functionOf(Owner)))
      return false;
    // A thread that is past the edge in one round stays so.
    const auto *If = dyn_cast<IfStmt>(Owner);
    bool SkipsForGood = If && testsEdge(If->getCond(), analysis());
    for (const Stmt *S = Owner; S; S = analysis().parentOf(S))
      if ((S != Owner && isLoop(S) && !SkipsForGood) ||
          llvm::any_of(statementsAfter(S, analysis()), [&](const Stmt *Later) {
            return containsBarrier(Later);
          }))
        return false;
    return true;
  }

  /// Whether \p Condition, around \p Call, is as harmless as an early return.
  bool actsLikeEarlyReturn(const Expr *Condition, const CallExpr *Call) {
    const Stmt *Owner = analysis().parentOf(Condition);
    if (!othersOnlyEnd(Owner))
      return false;
    if (takesWholeWarps(Condition))
      return true;
    // A shuffle does miss the lanes that have ended. In a loop, their slots
    // hold an earlier round's values.
    return llvm::none_of(Owner->children(),
                         [&](const Stmt *Part) {
                           return Part != Condition &&
                                  has(Collective::Warp, Part);
                         }) &&
           !(hasFixedStep(Owner, analysis()) &&
             readOfLaterSlot(slotsFilledIn(Owner, analysis()), Call,
                             analysis()));
  }

  /// Whether \p Exit is a way out that says what went wrong.
  static bool reportsFailure(const Stmt *Exit) {
    return isa<IfStmt>(Exit) && contains(Exit, [](const Stmt *S) {
             return isa<CallExpr>(S) &&
                    llvm::is_contained({"printf", "__assert_fail", "__trap"},
                                       libraryCallee(cast<CallExpr>(S)));
           });
  }

  /// `threadIdx.x < 64`, as a kernel has it that gives its warps roles.
  bool splitsWholeWarps(const Expr *Condition) {
    std::optional<Binary> Test = asBinary(Condition, BO_LT);
    return Test &&
           constantValue(Test->Right, context()).value_or(1) % WarpSize == 0;
  }

  bool takesWholeWarps(const Expr *Condition) {
    return !analysis().uniformity(Condition).variesIn(Scope::Warp) ||
           (isa<IfStmt>(analysis().parentOf(Condition)) &&
            splitsWholeWarps(Condition));
  }

  bool hostKeepsEdgeWhole(const Expr *Condition) {
    if (!testsEdge(Condition, analysis()))
      return false;
    std::vector<const trace::Trace *> Runs =
        analysis().shared<trace::Traces>().allReaching(
            analysis().functionOf(Condition));
    return !Runs.empty() && llvm::all_of(Runs, [](const trace::Trace *Run) {
      return testsRemainder(Run->Of->Assumed);
    });
  }

  std::string nameOf(const CallExpr *Call) {
    const FunctionDecl *Callee = calleeOf(Call);
    if (collectiveOf(Call) == Collective::Block)
      return "'" + libraryCallee(Call).str() + "'";
    return "the barrier in " + (Callee && Callee->getIdentifier()
                                    ? "'" + Callee->getName().str() + "'"
                                    : quote(Call));
  }

  /// The text of \p Condition, which may lie outside the barrier's macro.
  std::string conditionText(const Expr *Condition) {
    WrittenText Written(context());
    std::optional<Span> Where =
        Written.locate(Condition->getSourceRange(),
                       analysis().parentOf(Condition)->getBeginLoc());
    return Where ? "'" + shortened(onOneLine(Written.text(*Where)), 60) + "'"
                 : "a condition";
  }

  void reportDivergence(const CallExpr *Call, const Expr *Condition,
                        bool IsOnly) {
    const Stmt *Owner = analysis().parentOf(Condition);
    const auto *If = dyn_cast<IfStmt>(Owner);
    bool Encloses = analysis().isWithin(Call, Owner);
    // Barriers in two arms are undefined, but often happen to pair up.
    bool BothArms =
        If && containsBarrier(If->getThen()) && containsBarrier(If->getElse());
    bool IsCertain = IsOnly && Encloses && !BothArms &&
                     collectiveOf(Call) == Collective::Block &&
                     agreement(Condition) == Agreement::Disagree;

    std::string Text = conditionText(Condition);
    const char *Advice =
        "end the branch on {0} before the barrier, and test again after it";
    if (isLoop(Owner))
      Advice = "give all threads the same number of rounds, and test {0} "
               "inside the loop, around all but the barrier";
    else if (!Encloses)
      Advice = "instead of leaving on {0}, skip the work and still reach the "
               "barrier";
    else if (BothArms)
      Advice = "replace the barriers in both branches on {0} with one that all "
               "threads reach";
    const char *Doubt = nullptr;
    // One change mends all the barriers under a condition.
    if (IsCertain && !Proven.insert(Condition).second)
      Doubt = "so it is with an earlier barrier";
    else if (BothArms && splitsWholeWarps(Condition))
      Doubt = "that is undefined, though barriers that whole warps reach in "
              "turn pair up";
    else if (!IsCertain && !plainlyDiffersInBlock(Condition, analysis()))
      Doubt = "that is right only if they always agree";
    else if (!Encloses && reportsFailure(Owner))
      Doubt = "that happens only after a failure";
    else if (!Encloses && contains(Owner, llvm::IsaPred<ContinueStmt>) &&
             agreement(Condition) != Agreement::Disagree &&
             !followsOwnData(Condition, analysis()))
      Doubt = "that is right only if whole blocks skip a round";
    else if ((!IsCertain || takesWholeWarps(Condition)) && Encloses &&
             !BothArms && actsLikeEarlyReturn(Condition, Call))
      Doubt = "that is undefined, though a barrier does not wait for threads "
              "that have ended";
    else if (!IsCertain && (restsOnHostSizes(Condition, analysis()) ||
                            hostKeepsEdgeWhole(Condition)))
      Doubt = "that is right only if the host fits the block to the size";
    else if (!IsCertain && hasRoundedBound(Condition, analysis()))
      Doubt = "that is right only if the bound is rounded to whole blocks";
    else if (!IsCertain && supposesSeveralWarps(Condition, analysis()))
      Doubt = "this supposes a block of several warps or rows";
    report(Call,
           Doubt       ? Severity::Note
           : IsCertain ? Severity::Error
                       : Severity::Warning,
           llvm::formatv(
               "{0} {1} {2}, as {3} {4} between them; {5}",
               IsCertain ? "only some of a block's threads reach"
                         : "a block's threads may not all reach",
               nameOf(Call), isLoop(Owner) ? "equally often" : "together", Text,
               IsCertain ? "differs" : "can differ",
               Doubt ? Doubt : "the block can hang or read stale data"))
        .atMacroUse()
        .related(Condition->getBeginLoc(), "the threads part here")
        .advise(llvm::formatv(Advice, Text));
  }

  void reportEarlyExit(const CallExpr *Call, const Expr *Condition) {
    std::vector<const Expr *> Fills =
        slotsFilledBetween(Condition, Call, analysis(),
                           [&](const Stmt *S) { return containsBarrier(S); });
    const Expr *Read = readOfLaterSlot(Fills, Call, analysis());
    if (!Read)
      return;
    std::string Text = conditionText(Condition);
    // The sizes that the host passes mostly keep the reads from those slots.
    report(Call, Severity::Note,
           llvm::formatv("threads that return on {0} never reach {1}, and "
                         "leave unwritten their part "
                         "of the shared memory that it publishes",
                         Text, nameOf(Call)))
        .atMacroUse()
        .related(Condition->getBeginLoc(), "the threads part here")
        .related(Read->getBeginLoc(), "another thread reads it here")
        .advise(llvm::formatv("let those threads store a neutral value, and "
                              "return on {0} after the last barrier",
                              Text));
  }

  std::map<std::pair<const Stmt *, Collective>, std::vector<const Stmt *>>
      Collectives;
  llvm::DenseMap<const Expr *, Agreement> Agreements;
  llvm::DenseSet<const Expr *> Proven;
};

RegisterCheck<DivergentBarrierCheck> Entry({"cuda-divergent-barrier",
                                            CheckKind::Correctness});

} // namespace
} // namespace warplint
