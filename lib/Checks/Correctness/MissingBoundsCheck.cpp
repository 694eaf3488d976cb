#include "Analysis/AccessPattern.h"
#include "Checks/Correctness/LastItem.h"
#include "Checks/Correctness/LateGuard.h"
#include "Checks/Correctness/RoundedGrid.h"
#include "Checks/Correctness/TraceCheck.h"
#include "Edit/Operands.h"

using namespace clang;

namespace warplint {
namespace {

using namespace trace;

/// Finds threads that reach past the end of a buffer or a shared array.
class MissingBoundsCheck : public TraceCheck {
public:
  using TraceCheck::TraceCheck;

private:
  void inspectBlock(const Trace &Run) override {
    for (const Event &E : llvm::concat<const Event>(Run.Events, Run.Overruns)) {
      // No block fits into shared memory that the launch does not give.
      bool HasNoRoom = E.isShared() && E.Address.Base->Bytes == 0;
      // A test that is not decided may be the guard.
      if ((Run.IsGuessed && !HasNoRoom) || !E.isAccess() || E.Address.Wrapped ||
          E.Under.Assumed->Weakest != Passing::Together ||
          (E.Under.Assumed->Sources & (FromThread | FromBlock | FromData)) ||
          !analysis().functionOf(E.Code))
        continue;
      if (std::optional<unsigned> Thread = firstOutside(E, E.witnesses()))
        reportOutside(Run, E, *Thread);
    }
  }

  /// An `extern` array may stand for memory that PTX declares.
  static bool mayBeReservedInAssembly(const Object &Array, const Trace &Run) {
    return Array.Declared &&
           Array.Declared->getType()->isIncompleteArrayType() &&
           contains(Run.Of->Kernel->getBody(), isAssemblyWithSharedMemory);
  }

  void reportOutside(const Trace &Run, const Event &E, unsigned Thread) {
    const Object &Buffer = *E.Address.Base;
    int64_t Offset = E.Address[Thread].Number;
    bool IsProven = Run.isCertain(E);
    Severity Level = IsProven ? Severity::Error : Severity::Warning;
    if (!Faulty.add({Run.Of->Kernel, Buffer.Allocation, Buffer.Declared},
                    Level) ||
        (E.isShared() && mayBeReservedInAssembly(Buffer, Run)) ||
        !isNews(E.Code, Level))
      return;
    int64_t Length = *Buffer.Bytes / E.Bytes;
    Report &Found = reportIn(
        Run, E.Code, IsProven,
        llvm::formatv("in thread {0} of block {1}, {2} is element {3} of {4} "
                      "that has {5}",
                      threadName(Run, Thread), blockName(Run), quote(E.Code),
                      llvm::divideFloorSigned(Offset, int64_t(E.Bytes)),
                      E.isShared() ? "a shared array" : "a buffer", Length));
    if (Buffer.Allocation)
      Found.related(Buffer.Allocation->getBeginLoc(), "it is allocated here");
    else
      Found.related(Buffer.Declared->getLocation(), "it is declared here");
    Found.advise(E.isShared()
                     ? "size the array for the block, or test the index"
                     : "test the index before this access");
    if (E.isShared() || Offset < 0 || !(E.Address.Sources & FromBlock))
      return;
    for (auto [Parameter, Argument] :
         llvm::zip(Run.Of->Kernel->parameters(), Run.Of->Arguments))
      if (Parameter->getType()->isIntegerType() && Argument.known() == Length) {
        offerGuard(Found, E.Code, Parameter);
        break;
      }
  }

  void inspectKernel(const FunctionDecl *Kernel) override {
    if (traces().of(Kernel).empty())
      return;
    for (const UnguardedAccess &Access : findUnguarded(Kernel, analysis())) {
      if (!isNews(Access.Code, Severity::Warning))
        continue;
      Report &Found =
          report(Access.Code, Severity::Warning,
                 llvm::formatv("the grid is rounded up along {0}, and {1} {2}",
                               "xyz"[Access.Axis],
                               Access.IsTested
                                   ? "the test lets an extra thread reach"
                                   : "no test keeps the extra threads from",
                               quote(Access.Code)))
              .atMacroUse()
              .blame(Kernel)
              .related(Access.Launch->getBeginLoc(), "with this launch")
              .advise("test the index before this access");
      if (Access.Bound)
        offerGuard(Found, Access.Code, Access.Bound, Access.Axis);
    }
    for (const LaunchSite *Site : launchSitesOf(Kernel, analysis()).Sites)
      if (const Expr *Access = accessPastLastItem(*Site, analysis());
          Access && isNews(Access, Severity::Warning))
        report(Access, Severity::Warning,
               "for the last index that passes the test, " + quote(Access) +
                   " lies past the end of its buffer")
            .atMacroUse()
            .blame(Kernel)
            .related(Site->Call->getBeginLoc(), "with this launch")
            .advise("test the index of this access, or enlarge the buffer");
    // Known launches have had their say, and may have no extra threads.
    if (llvm::none_of(traces().of(Kernel), [](const Trace *Run) {
          return Run->Of->Grid[0].known();
        }))
      reportEarlyLoad(Kernel);
  }

  void reportEarlyLoad(const FunctionDecl *Kernel) {
    std::optional<EarlyLoad> Load = findEarlyLoad(Kernel, analysis());
    if (!Load || isFromPaddedBuffer(Load->Code, Kernel, analysis()) ||
        !isNews(Load->Code, Severity::Warning))
      return;
    Report &Found =
        report(Load->Code, Severity::Warning,
               quote(Load->Code) + " is read before its index is tested, so "
                                   "the extra threads read past the end")
            .atMacroUse()
            .blame(Kernel)
            .related(Load->Test->getBeginLoc(), "the index is tested here")
            .advise("test the index before this access");
    if (!hasRoundedGrid(Kernel, analysis()))
      Found.lower("this supposes a launch that has any");
    if (Load->Bound)
      offerGuard(Found, Load->Code, Load->Bound);
  }

  /// For `a[i]` in the kernel itself, where `i` is declared at its top level.
  /// If \p Bound is known to be that of one \p Axis, `i` must run along it.
  void offerGuard(Report &Found, const Expr *Access, const ParmVarDecl *Bound,
                  std::optional<unsigned> Axis = std::nullopt) {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Access);
    const VarDecl *Index = Element ? asVariable(Element->getIdx()) : nullptr;
    const FunctionDecl *Kernel = analysis().functionOf(Access);
    if (!Index || Kernel != Bound->getDeclContext() ||
        !Bound->getIdentifier() || analysis().isEverChanged(Index) ||
        analysis().isEverChanged(Bound))
      return;
    std::optional<unsigned> Counted =
        axisCountedBy(Element->getIdx(), analysis());
    if (!Counted || (Axis && Counted != Axis))
      return;
    if (!tightenTest(Found, Access, Index, Bound))
      returnEarly(Found, Access, Index, Bound);
  }

  /// Turns `i <= n` into `i < n`, and `i > n` into `i >= n`.
  bool tightenTest(Report &Found, const Expr *Access, const VarDecl *Index,
                   const VarDecl *Bound) {
    for (const Expr *Condition : analysis().controllingConditions(Access)) {
      std::optional<Binary> Test = asBinary(Condition);
      if (!Test || (Test->Opcode != BO_LE && Test->Opcode != BO_GT) ||
          asVariable(Test->Left) != Index || asVariable(Test->Right) != Bound)
        continue;
      StringRef Operator = Test->Opcode == BO_LE ? "<" : ">=";
      FixBuilder Fix = startFix(Test->Node);
      Fix.replace(Test->Operator, Operator);
      Fix.summarize(
          llvm::join_items(" ", Index->getName(), Operator, Bound->getName()));
      Fix.unsafeUnless("that last thread has nothing else to do");
      Found.fix(std::move(Fix));
      return true;
    }
    return false;
  }

  void returnEarly(Report &Found, const Expr *Access, const VarDecl *Index,
                   const VarDecl *Bound) {
    const auto *Body =
        dyn_cast<CompoundStmt>(analysis().functionOf(Access)->getBody());
    if (!Body)
      return;
    for (const Stmt *Statement : Body->body()) {
      const auto *Declaration = dyn_cast<DeclStmt>(Statement);
      if (!Declaration || !llvm::is_contained(Declaration->decls(), Index))
        continue;
      std::string Guard = llvm::formatv("if ({0} >= {1}) return;",
                                        Index->getName(), Bound->getName());
      FixBuilder Fix = startFix(Statement);
      Fix.insertStatementAfter(Statement, Guard);
      Fix.summarize(Guard);
      Fix.unsafeUnless("the extra threads have nothing else to do");
      if (analysis().isWithin(Access, Statement))
        Fix.giveUp("the access stands in the index's own declaration");
      if (analysis().synchronizes(Body))
        Fix.giveUp("the extra threads must still reach a barrier or a shuffle");
      Found.fix(std::move(Fix));
    }
  }

  /// One finding for each buffer of a kernel is enough to find its guard.
  ReportedFaults<
      std::tuple<const FunctionDecl *, const Expr *, const ValueDecl *>>
      Faulty;
};

RegisterCheck<MissingBoundsCheck> Entry({"cuda-missing-bounds-check",
                                         CheckKind::Correctness});

} // namespace
} // namespace warplint
