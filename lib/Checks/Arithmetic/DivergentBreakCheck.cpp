#include "Checks/Arithmetic/LoopFlag.h"
#include "Checks/Check.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds a `break` that the threads of a warp take in different rounds.
class DivergentBreakCheck : public Check {
public:
  explicit DivergentBreakCheck(const CheckSetup &Setup)
      : Check(Setup), MaxOperations(Options.get("MaxOperations", 40U)) {}

  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override {
    Options.store(Stored, "MaxOperations", MaxOperations);
  }

  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(forStmt().bind("loop"), this);
    Finder->addMatcher(whileStmt().bind("loop"), this);
    Finder->addMatcher(doStmt().bind("loop"), this);
    Finder->addMatcher(cxxForRangeStmt().bind("loop"), this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    const auto *Loop = Nodes.getNodeAs<Stmt>("loop");
    if (!analysis().runsOnDevice(Loop) ||
        constantValue(loopCondition(Loop), context()) == 0)
      return;
    std::vector<LoopBreak> Breaks = breaksOf(Loop);
    if (Breaks.empty() || operationsIn(loopBody(Loop)) > MaxOperations)
      return;
    FixBuilder Fix = flagFix(Loop, Breaks);
    for (const LoopBreak &Break : Breaks) {
      const Expr *Condition = divergentCondition(Break);
      if (Condition && onlyGuardsCounter(Condition, Loop))
        Condition = nullptr;
      Report &Found =
          report(
              Loop, Severity::Note,
              llvm::formatv(
                  "threads leave this loop in different rounds, as {0} differs "
                  "between them; a flag in the loop's condition gains 0 to 16% "
                  "today",
                  Condition ? quote(Condition) : ""))
              .at(Break.statement())
              .advise("set a flag in place of the 'break', and test it in the "
                      "loop's condition")
              .fix(Fix);
      // Another instantiation or build may see the threads differ.
      if (!Condition)
        Found.quietly();
    }
  }

  /// Counts operators, subscripts and calls, those of callees too, until there
  /// are too many. A flag saves a branch, which shows only beside a few.
  unsigned operationsIn(const Stmt *Body) {
    constexpr unsigned PerInnerLoop = 10;
    unsigned Count = 0;
    SmallVector<const Stmt *> Pending{Body};
    while (!Pending.empty() && Count <= MaxOperations)
      walk(Pending.pop_back_val(), [&](const Stmt *S) {
        Count += isLoop(S) ? PerInnerLoop
                           : isa<BinaryOperator, UnaryOperator,
                                 ArraySubscriptExpr, CallExpr>(S);
        if (const FunctionDecl *Callee =
                isa<CallExpr>(S) ? calleeOf(cast<CallExpr>(S)) : nullptr;
            Callee && !isLibraryDecl(Callee))
          Pending.push_back(Callee->getBody());
        return Count <= MaxOperations;
      });
    return Count;
  }

  /// Whether \p Condition only keeps the counter in bounds, where a flag has no
  /// place: the loop is unrolled, or the test looks ahead to the next step.
  bool onlyGuardsCounter(const Expr *Condition, const Stmt *Loop) {
    constexpr int64_t AlwaysUnrolled = 8;
    const auto *For = dyn_cast<ForStmt>(Loop);
    const auto *Test =
        For ? dyn_cast_or_null<BinaryOperator>(For->getCond()) : nullptr;
    const auto *Guard =
        dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
    if (!Test || Test->getOpcode() != BO_LT || !Guard ||
        !(Guard->isRelationalOp() || Guard->isLogicalOp()) ||
        contains(Guard, llvm::IsaPred<ArraySubscriptExpr>) ||
        !followsCounter(Guard, asVariable(Test->getLHS())))
      return false;
    const auto *Step = dyn_cast_or_null<CompoundAssignOperator>(For->getInc());
    const VarDecl *Stride = Step ? asVariable(Step->getRHS()) : nullptr;
    return isa<AttributedStmt>(analysis().parentOf(Loop)) ||
           (Stride && mentions(Guard, Stride)) ||
           constantValue(Test->getRHS(), context()).value_or(INT64_MAX) <=
               AlwaysUnrolled;
  }

  /// Whether \p E names \p Counter, or a local that is computed from it.
  bool followsCounter(const Expr *E, const VarDecl *Counter) {
    return contains(E, [&](const Stmt *S) {
      const VarDecl *Named =
          isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
      return Named && (Named == Counter ||
                       mentions(analysis().singleDefinition(Named), Counter));
    });
  }

  const Expr *divergentCondition(const LoopBreak &Break) {
    for (const Stmt *Around : llvm::reverse(Break.Path))
      if (const auto *If = dyn_cast<IfStmt>(Around);
          If && analysis().uniformity(If->getCond()).variesIn(Scope::Warp))
        return If->getCond();
    return nullptr;
  }

  FixBuilder flagFix(const Stmt *Loop, ArrayRef<LoopBreak> Breaks) {
    FixBuilder Fix = startFix(Loop);
    const auto *For = dyn_cast<ForStmt>(Loop);
    // One more step may shift or divide by a value that it must not.
    if (!For || !contains(For->getInc(), [](const Stmt *S) {
          const auto *Op = dyn_cast<BinaryOperator>(S);
          return Op &&
                 Op->getOpcodeStr().find_first_of("<>/%") != StringRef::npos;
        }))
      Fix.holdsForAnyValues();
    std::string Flag = Fix.freshName("done");
    Fix.summarize(llvm::formatv("set '{0} = true' in place of the 'break', and "
                                "test '!{0}' in the loop's condition",
                                Flag));
    replaceBreaksWithFlag(Loop, Breaks, Flag, Fix, analysis());
    return Fix;
  }

  const unsigned MaxOperations;
};

RegisterCheck<DivergentBreakCheck> Entry({"cuda-divergent-break",
                                          CheckKind::Speed});

} // namespace
} // namespace warplint
