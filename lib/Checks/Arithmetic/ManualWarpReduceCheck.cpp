#include "Analysis/SettledValue.h"
#include "Checks/Arithmetic/Intrinsics.h"
#include "Checks/Check.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

constexpr unsigned FirstArchitecture = 80;
/// One for each of the distances 16, 8, 4, 2 and 1.
constexpr unsigned StepsInWarp = 5;

/// `value = value OP shuffle(mask, value, distance)`, however it is spelled.
struct Step {
  const Expr *Value = nullptr;
  const CallExpr *Shuffle = nullptr;
  /// As the intrinsic's name has it: "add", "min"...
  StringRef Operation;

  const Expr *mask() const { return Shuffle->getArg(0); }
  const Expr *distance() const { return Shuffle->getArg(2); }
  bool isButterfly() const {
    return libraryCallee(Shuffle) == "__shfl_xor_sync";
  }
};

StringRef operationOf(BinaryOperatorKind Operator) {
  if (BinaryOperator::isCompoundAssignmentOp(Operator))
    Operator = BinaryOperator::getOpForCompoundAssignment(Operator);
  return Operator == BO_Add   ? "add"
         : Operator == BO_And ? "and"
         : Operator == BO_Or  ? "or"
         : Operator == BO_Xor ? "xor"
                              : "";
}

/// Two of these cannot be the same place.
bool isPlainVariable(const Expr *E) {
  const VarDecl *Variable = asVariable(E);
  return Variable && !Variable->getType()->isReferenceType();
}

/// Finds five shuffles that add up, or otherwise combine, a warp's integers.
class ManualWarpReduceCheck : public Check {
public:
  using Check::Check;

  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(forStmt().bind("loop"), this);
    Finder->addMatcher(compoundStmt().bind("block"), this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    if (build().Architectures.empty() ||
        build().Architectures.back() < FirstArchitecture)
      return;
    if (const auto *Loop = Nodes.getNodeAs<ForStmt>("loop"))
      inspectLoop(Loop);
    else
      inspectBlock(Nodes.getNodeAs<CompoundStmt>("block"));
  }

  void inspectLoop(const ForStmt *Loop) {
    SmallVector<const Stmt *> Body = statementsOf(Loop->getBody());
    SmallVector<Step> Steps;
    for (ArrayRef<const Stmt *> Rest = Body; !Rest.empty();) {
      std::optional<Step> Next = takeStep(Rest);
      if (!Next)
        return;
      Steps.push_back(*Next);
    }
    if (Steps.empty())
      return;
    SmallVector<LoopRound> Rounds = roundsOf(Loop, StepsInWarp, analysis());
    llvm::SmallPtrSet<const VarDecl *, 4> Reduced;
    for (const Step &Each : Steps) {
      SmallVector<int64_t> Distances;
      for (LoopRound Round : Rounds)
        Distances.push_back(
            settledValue(Each.distance(), analysis(), Round).value_or(0));
      if (!spansWarp(Distances) || mentions(Each.Value, Rounds[0].Counter) ||
          !analysis().isInvariantIn(Each.mask(), Loop) ||
          (Steps.size() > 1 && !isPlainVariable(Each.Value)) ||
          !Reduced.insert(asVariable(Each.Value)).second)
        return;
    }
    reportReduction(Loop, {Loop}, Steps);
  }

  void inspectBlock(const CompoundStmt *Block) {
    SmallVector<const Stmt *> Body = statementsOf(Block);
    for (ArrayRef<const Stmt *> Rest = Body; Rest.size() >= StepsInWarp;) {
      ArrayRef<const Stmt *> Run = Rest.take_front(StepsInWarp);
      std::optional<Step> First = unrolledReduction(Run);
      if (First)
        reportReduction(Run.front(), Run, *First);
      Rest = Rest.drop_front(First ? StepsInWarp : 1);
    }
  }

  std::optional<Step> unrolledReduction(ArrayRef<const Stmt *> Run) const {
    std::optional<Step> First;
    SmallVector<int64_t> Distances;
    while (!Run.empty()) {
      std::optional<Step> Next = takeStep(Run);
      First = First ? First : Next;
      if (!Next || !isSame(Next->Value, First->Value) ||
          !isSame(Next->mask(), First->mask()) ||
          mentions(Next->mask(), containingVariable(Next->Value)) ||
          Next->Operation != First->Operation ||
          Next->isButterfly() != First->isButterfly())
        return std::nullopt;
      Distances.push_back(
          settledValue(Next->distance(), analysis()).value_or(0));
    }
    return spansWarp(Distances) ? First : std::nullopt;
  }

  static bool spansWarp(SmallVector<int64_t> Distances) {
    llvm::sort(Distances);
    return Distances == SmallVector<int64_t>{1, 2, 4, 8, 16};
  }

  bool isSame(const Expr *A, const Expr *B) const {
    return isSameExpr(A, B, context());
  }

  /// Reads one step off \p Statements, with the local that holds its shuffle.
  std::optional<Step> takeStep(ArrayRef<const Stmt *> &Statements) const {
    const VarDecl *Holder = nullptr;
    if (const auto *Declaration = dyn_cast<DeclStmt>(Statements.front());
        Declaration && Declaration->isSingleDecl() && Statements.size() > 1) {
      Holder = dyn_cast<VarDecl>(Declaration->getSingleDecl());
      Statements = Statements.drop_front();
    }
    auto [Value, Other, Operation] = combination(Statements.consume_front());
    if (Operation.empty() || !isWord(Value->getType()) ||
        !context().hasSameUnqualifiedType(
            Value->getType(), Other->IgnoreParenImpCasts()->getType()))
      return std::nullopt;
    if (Holder && (asVariable(Other) != Holder || !Holder->hasInit()))
      return std::nullopt;
    const auto *Shuffle = dyn_cast<CallExpr>(
        (Holder ? Holder->getInit() : Other)->IgnoreParenImpCasts());
    if (!Shuffle || Shuffle->getNumArgs() != 4 ||
        !llvm::is_contained({"__shfl_xor_sync", "__shfl_down_sync"},
                            libraryCallee(Shuffle)) ||
        !isSame(Shuffle->getArg(1), Value) ||
        settledValue(Shuffle->getArg(3), analysis()) != WarpSize ||
        !analysis().isPure(Value) || !analysis().isPure(Shuffle->getArg(0)))
      return std::nullopt;
    return Step{Value, Shuffle, Operation};
  }

  struct Combination {
    const Expr *Value = nullptr, *Other = nullptr;
    StringRef Operation;
  };

  /// "min" or "max", if \p Test picks \p Chosen over \p Rejected by their
  /// order.
  StringRef extremeOf(const Expr *Test, const Expr *Chosen,
                      const Expr *Rejected) const {
    const auto *Order = dyn_cast<BinaryOperator>(Test->IgnoreParenImpCasts());
    if (!Order || !Order->isRelationalOp() || !analysis().isPure(Order))
      return "";
    const Expr *Low = Order->getLHS(), *High = Order->getRHS();
    if (Order->getOpcode() == BO_GT || Order->getOpcode() == BO_GE)
      std::swap(Low, High);
    if (isSame(Low, Chosen) && isSame(High, Rejected))
      return "min";
    return isSame(High, Chosen) && isSame(Low, Rejected) ? "max" : "";
  }

  Combination combination(const Stmt *S) const {
    const auto *If = dyn_cast<IfStmt>(S);
    if (If && !If->getElse() && !If->getInit() &&
        statementsOf(If->getThen()).size() == 1)
      S = statementsOf(If->getThen()).front();
    if (const auto *Full = dyn_cast<FullExpr>(S))
      S = Full->getSubExpr();
    const auto *Assignment = dyn_cast<BinaryOperator>(S);
    if (!Assignment || !Assignment->isAssignmentOp())
      return {};
    const Expr *Value = Assignment->getLHS(), *New = Assignment->getRHS();
    if (Assignment->isCompoundAssignmentOp())
      return {Value, New, If ? "" : operationOf(Assignment->getOpcode())};
    if (If)
      return {Value, New, extremeOf(If->getCond(), New, Value)};

    New = New->IgnoreParenImpCasts();
    auto Of = [&](const Expr *A, const Expr *B, StringRef Operation) {
      if (isSame(B, Value))
        std::swap(A, B);
      return Combination{Value, B, isSame(A, Value) ? Operation : ""};
    };
    if (const auto *Binary = dyn_cast<BinaryOperator>(New))
      return Of(Binary->getLHS(), Binary->getRHS(),
                Binary->isAssignmentOp() ? ""
                                         : operationOf(Binary->getOpcode()));
    if (const auto *Choice = dyn_cast<ConditionalOperator>(New))
      return Of(Choice->getTrueExpr(), Choice->getFalseExpr(),
                extremeOf(Choice->getCond(), Choice->getTrueExpr(),
                          Choice->getFalseExpr()));
    const auto *Call = dyn_cast<CallExpr>(New);
    if (Call && Call->getNumArgs() == 2 &&
        llvm::is_contained({"min", "max"}, libraryCallee(Call)) &&
        context().hasSameUnqualifiedType(Call->getType(), Value->getType()))
      return Of(Call->getArg(0), Call->getArg(1), libraryCallee(Call));
    return {};
  }

  /// Such code has the intrinsic in one branch of an `#if` already.
  bool isFallback(const FunctionDecl *Function) const {
    const SourceManager &Sources = context().getSourceManager();
    StringRef Text = Lexer::getSourceText(
        Sources.getExpansionRange(Function->getSourceRange()), Sources,
        context().getLangOpts());
    return Text.contains("__CUDA_ARCH__") && Text.contains("__reduce_");
  }

  void reportReduction(const Stmt *Code, ArrayRef<const Stmt *> Run,
                       ArrayRef<Step> Steps) {
    const FunctionDecl *Function = analysis().functionOf(Code);
    if (isFallback(Function))
      return;
    FixBuilder Fix = startFix(Code);
    SmallVector<std::string> Calls;
    for (const Step &Each : Steps) {
      Calls.push_back(llvm::formatv(
          "{0} = {1}({2}, {0});", Fix.text(Each.Value),
          Fix.libraryName(("__reduce_" + Each.Operation + "_sync").str()),
          Fix.text(Each.mask())));
      if (!Each.isButterfly())
        Fix.unsafeUnless("only lane 0 goes on to use " + quote(Each.Value));
      if (settledValue(Each.mask(), analysis()) != UINT32_MAX)
        Fix.unsafeUnless(quote(Each.mask()) + " names all 32 lanes");
      if (!containingVariable(Each.Value) ||
          analysis().spaceOf(Each.Value) != MemorySpace::Local)
        Fix.unsafeUnless("no other thread uses " + quote(Each.Value));
    }
    bool HasOlderTarget = build().Architectures.front() < FirstArchitecture;
    if (HasOlderTarget)
      Fix.giveUp(
          llvm::formatv("sm_{0} lacks it", build().Architectures.front()));
    requireDeviceOnly(Function, Fix);
    bool StandsAlone = !isa<CompoundStmt>(analysis().parentOf(Code));
    if (Calls.size() > 1 && StandsAlone)
      replaceStatements(Run, "{ " + llvm::join(Calls, " ") + " }", Fix);
    else
      replaceStatements(Run, llvm::join(Calls, "\n"), Fix);
    Fix.summarize(llvm::join(Calls, " "));

    Severity Level = warningInLoop(Code);
    report(Code, Level,
           llvm::formatv("five shuffles reduce {0} across the warp, where "
                         "'__reduce_{1}_sync' is one instruction{2}",
                         quote(Steps[0].Value), Steps[0].Operation,
                         Level == Severity::Note
                             ? "; run once, that is shorter but no faster"
                             : ""))
        .gains(gainAt(Code, 4 * (cost::SharedAccess + 1)))
        .advise(llvm::formatv(
            "call '__reduce_{0}_sync'{1}", Steps[0].Operation,
            HasOlderTarget ? " under '#if __CUDA_ARCH__ >= 800'" : ""))
        .fix(std::move(Fix));
  }
};

RegisterCheck<ManualWarpReduceCheck> Entry({"cuda-manual-warp-reduce",
                                            CheckKind::Speed});

} // namespace
} // namespace warplint
