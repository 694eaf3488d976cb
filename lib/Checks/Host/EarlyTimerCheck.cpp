#include "Analysis/Trace/Trace.h"
#include "Checks/Check.h"
#include "Checks/Host/HostCode.h"
#include "Edit/Operands.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

bool readsClock(const CallExpr *Call) {
  return llvm::is_contained({"clock", "now", "gettimeofday", "clock_gettime",
                             "omp_get_wtime", "MPI_Wtime"},
                            libraryCallee(Call));
}

bool readsEvents(const CallExpr *Call) {
  return libraryCallee(Call) == "cudaEventElapsedTime";
}

/// Whether \p Call is known to return without waiting for the device.
bool returnsAtOnce(const CallExpr *Call) {
  return !HostCalls::leadsTo(Call, [](const CallExpr *Each) {
    const FunctionDecl *Callee = Each->getDirectCallee();
    StringRef Name = libraryCallee(Each);
    if (Callee && !isLibraryDecl(Callee) && !isKernel(Callee))
      return !Callee->getBody();
    return !trace::isLaunch(Each) && !readsClock(Each) &&
           !(Callee && Callee->isOverloadedOperator() &&
             libraryNamespace(Each) == "std") &&
           !Name.ends_with("CallConfiguration") &&
           !llvm::is_contained({"cudaGetLastError", "cudaPeekAtLastError",
                                "cudaGetErrorString", "cudaEventRecord",
                                "printf", "fprintf", "exit", "abort"},
                               Name);
  });
}

/// Finds a timer that is read while the kernel that it is meant to time may
/// still run.
class EarlyTimerCheck : public Check {
public:
  using Check::Check;

private:
  void inspect(const BoundNodes &) override {
    llvm::SetVector<const CompoundStmt *> Blocks;
    for (const CallExpr *Call : analysis().shared<HostCalls>().all())
      if ((readsClock(Call) || readsEvents(Call)) &&
          !analysis().runsOnDevice(Call))
        if (const Stmt *Statement = statementOf(Call, analysis()))
          Blocks.insert(cast<CompoundStmt>(analysis().parentOf(Statement)));
    llvm::DenseSet<const FunctionDecl *> Reported;
    for (const CompoundStmt *Block : Blocks)
      if (!Reported.contains(analysis().functionOf(Block)) &&
          inspectBlock(Block))
        Reported.insert(analysis().functionOf(Block));
  }

  bool inspectBlock(const CompoundStmt *Block) {
    bool HasStarted = false;
    const CallExpr *Running = nullptr;
    const Stmt *Previous = nullptr;
    // The events that were recorded behind the running kernel.
    SmallVector<const Expr *> Pending;
    ArrayRef<const Stmt *> Rest(Block->body_begin(), Block->body_end());
    while (!Rest.empty()) {
      const Stmt *Statement = Rest.consume_front();
      if (Previous && hasTextBetween(Previous, Statement))
        Running = nullptr;
      Previous = Statement;
      std::vector<const CallExpr *> Calls = callsIn(Statement);
      const auto *Timer =
          llvm::find_if(ArrayRef(Calls), [&](const CallExpr *Call) {
            return (readsClock(Call) || readsEvents(Call)) &&
                   statementOf(Call, analysis()) == Statement;
          });
      if (Timer != ArrayRef(Calls).end() && Running &&
          (readsEvents(*Timer) ? readsOneOf(*Timer, Pending)
                               : HasStarted && !timesWaitToo(Rest) &&
                                     !onlyStartsSpan(Statement)) &&
          std::all_of(ArrayRef(Calls).begin(), Timer,
                      [&](const CallExpr *Before) {
                        return analysis().isWithin(*Timer, Before) ||
                               returnsAtOnce(Before);
                      })) {
        reportTimer(*Timer, Running, Statement);
        return true;
      }
      HasStarted |= Timer != ArrayRef(Calls).end() && readsClock(*Timer);
      if (!llvm::all_of(Calls, returnsAtOnce) || mayWaitUnseen(Statement)) {
        // A span that holds other work is not the kernel's alone.
        HasStarted &= Timer != ArrayRef(Calls).end();
        Running = nullptr;
      } else if (auto Launch = llvm::find_if(Calls, trace::isLaunch);
                 Launch != Calls.end()) {
        Running = *Launch;
      } else if (isLoop(Statement) && !isa<DoStmt>(Statement)) {
        // The host's own work is timed while the kernel runs.
        Running = nullptr;
      }
      if (!Running)
        Pending.clear();
      for (const CallExpr *Call : Calls)
        if (Running && libraryCallee(Call) == "cudaEventRecord" &&
            Call->getNumArgs())
          Pending.push_back(Call->getArg(0));
    }
    return false;
  }

  bool readsOneOf(const CallExpr *Timer, ArrayRef<const Expr *> Events) const {
    return Timer->getNumArgs() == 3 &&
           llvm::any_of(Events, [&](const Expr *Event) {
             return isSameExpr(Event, Timer->getArg(2), context());
           });
  }

  /// Whether \p Reading declares a variable that is only ever subtracted.
  bool onlyStartsSpan(const Stmt *Reading) const {
    const VarDecl *Time = soleVariableOf(Reading);
    return Time &&
           llvm::all_of(
               analysis().usesOf(Time),
               [&](const Expr *Use) {
                 const Stmt *User = userOf(Use, analysis());
                 const auto *Overloaded =
                     dyn_cast_or_null<CXXOperatorCallExpr>(User);
                 std::optional<Binary> Plain =
                     asBinary(dyn_cast_or_null<Expr>(User), BO_Sub);
                 return Plain ? asVariable(Plain->Right) == Time
                              : Overloaded &&
                                    Overloaded->getOperator() == OO_Minus &&
                                    Overloaded->getNumArgs() == 2 &&
                                    asVariable(Overloaded->getArg(1)) == Time;
               }) &&
           !analysis().usesOf(Time).empty();
  }

  /// A wait and a second reading right after it show that the launch alone is
  /// meant.
  static bool timesWaitToo(ArrayRef<const Stmt *> After) {
    return After.size() > 1 &&
           llvm::any_of(callsIn(After[0]),
                        [](const CallExpr *Call) {
                          return libraryCallee(Call).ends_with("Synchronize");
                        }) &&
           llvm::any_of(callsIn(After[1]), readsClock);
  }

  /// An object may copy or free memory, a loop may poll a flag, and broken code
  /// may do anything.
  static bool mayWaitUnseen(const Stmt *Statement) {
    return contains(Statement, [](const Stmt *S) {
      const auto *Made = dyn_cast<CXXConstructExpr>(S);
      return isa<RecoveryExpr, CXXDeleteExpr>(S) ||
             (isLoop(S) &&
              contains(loopCondition(S),
                       [](const Stmt *Part) {
                         const auto *Flag = dyn_cast<Expr>(Part);
                         return Flag && Flag->isGLValue() &&
                                Flag->getType().isVolatileQualified();
                       })) ||
             (Made && Made->getType().isDestructedType());
    });
  }

  /// A directive, or a macro that is empty here, may wait in another build.
  bool hasTextBetween(const Stmt *First, const Stmt *Second) const {
    const SourceManager &Sources = context().getSourceManager();
    std::optional<Token> Next;
    for (SourceLocation At =
             Sources.getExpansionRange(First->getEndLoc()).getEnd();
         (Next = Lexer::findNextToken(At, Sources, context().getLangOpts())) &&
         Next->is(tok::semi) && Next->getLocation() != Second->getBeginLoc();)
      At = Next->getLocation();
    return !Next || Next->getLocation() !=
                        Sources.getExpansionLoc(Second->getBeginLoc());
  }

  void reportTimer(const CallExpr *Timer, const CallExpr *Launch,
                   const Stmt *Statement) {
    FixBuilder Fix = startFix(analysis().parentOf(Statement));
    std::string Wait =
        readsEvents(Timer) && Timer->getNumArgs() == 3 &&
                analysis().isPure(Timer->getArg(2))
            ? "cudaEventSynchronize(" + Fix.text(Timer->getArg(2)) + ");"
            : "cudaDeviceSynchronize();";
    Fix.insertStatementBefore(Statement, Wait);
    Fix.summarize("put '" + Wait + "' before it");
    Fix.unsafeUnless("the kernel's time is wanted, and the host may wait");
    report(Timer, Severity::Warning,
           readsEvents(Timer) ? "nothing has waited for the kernel, so this "
                                "fails while its event is pending"
                              : "nothing has waited for the kernel, so this "
                                "times only its launch")
        .atMacroUse()
        .related(Launch->getBeginLoc(), "the launch returns at once")
        .advise("wait for the device before reading the timer")
        .fix(std::move(Fix));
  }
};

RegisterCheck<EarlyTimerCheck> Entry({"cuda-early-timer",
                                      CheckKind::Correctness, CheckSide::Host});

} // namespace
} // namespace warplint
