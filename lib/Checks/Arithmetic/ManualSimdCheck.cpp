#include "Checks/Arithmetic/Intrinsics.h"
#include "Checks/Arithmetic/PackedLanes.h"
#include "Checks/Check.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

constexpr unsigned MaxLanes = 4;

/// `Total |= Term`, `Total += Term` or `++Total`, perhaps under `if (Test)`.
struct Contribution {
  const Expr *Total = nullptr;
  const Expr *Term = nullptr;
  const Expr *Test = nullptr;
  bool Adds = true;
};

std::optional<Contribution> asContribution(const Stmt *S) {
  Contribution Found;
  if (const auto *If = dyn_cast<IfStmt>(S);
      If && !If->getElse() && !If->getInit() && !If->getConditionVariable() &&
      statementsOf(If->getThen()).size() == 1) {
    Found.Test = If->getCond();
    S = statementsOf(If->getThen()).front();
  }
  if (const auto *Full = dyn_cast<FullExpr>(S))
    S = Full->getSubExpr();
  Found.Total = assignedBy(S);
  if (const auto *Update = dyn_cast<CompoundAssignOperator>(S)) {
    Found.Term = Update->getRHS();
    Found.Adds = Update->getOpcode() == BO_AddAssign;
    if (Found.Adds || Update->getOpcode() == BO_OrAssign)
      return Found;
  }
  const auto *Step = dyn_cast<UnaryOperator>(S);
  if (Step && Step->isIncrementOp() && Found.Test)
    return Found;
  return std::nullopt;
}

/// Finds the minimum of two words' bytes, and its kin, taken lane by lane.
class ManualSimdCheck : public Check {
public:
  using Check::Check;

  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(forStmt().bind("loop"), this);
    Finder->addMatcher(compoundStmt().bind("block"), this);
    Finder->addMatcher(
        binaryOperator(hasAnyOperatorName("|", "+")).bind("chain"), this);
    Finder->addMatcher(callExpr(callee(functionDecl(hasAnyName(
                                    "::make_char4", "::make_uchar4",
                                    "::make_short2", "::make_ushort2"))))
                           .bind("vector"),
                       this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    if (const auto *Loop = Nodes.getNodeAs<ForStmt>("loop"))
      inspectLoop(Loop);
    else if (const auto *Block = Nodes.getNodeAs<CompoundStmt>("block"))
      inspectBlock(Block);
    else if (const auto *Chain = Nodes.getNodeAs<BinaryOperator>("chain"))
      inspectChain(Chain);
    else if (const auto *Call = Nodes.getNodeAs<CallExpr>("vector"))
      inspectVector(Call, argumentsOf(Call));
  }

  static std::optional<LaneResult> read(const Contribution &Part,
                                        LaneReader &Reader) {
    return Part.Test ? Reader.resultIf(Part.Test, Part.Term)
                     : Reader.result(Part.Term);
  }

  /// A loop over the lanes: some locals, and then one contribution.
  void inspectLoop(const ForStmt *Loop) {
    SmallVector<const Stmt *> Body = statementsOf(Loop->getBody());
    std::optional<Contribution> Part =
        Body.empty() ? std::nullopt : asContribution(Body.pop_back_val());
    if (!Part || !all_of(Body, llvm::IsaPred<DeclStmt>))
      return;
    SmallVector<LaneResult> Results;
    SmallVector<LoopRound> Rounds = roundsOf(Loop, MaxLanes, analysis());
    for (LoopRound Round : Rounds) {
      LaneReader Reader(analysis(), Round);
      std::optional<LaneResult> Result = read(*Part, Reader);
      if (!Result)
        return;
      Results.push_back(*Result);
    }
    auto Operation = simdOperationFor(Results, Part->Adds, context());
    if (!Operation || mentions(Part->Total, Rounds[0].Counter))
      return;
    if (!analysis().isInvariantIn(Operation->First.Left.Word, Loop) ||
        !analysis().isInvariantIn(Operation->First.Right.Word, Loop))
      return;
    FixBuilder Fix = startFix(Loop);
    for (const Stmt *Declaration : Body)
      if (!analysis().effectsOf(Declaration).isPure())
        Fix.giveUp("the loop does more than this");
    replaceContributions({Loop}, *Part, *Operation, Fix);
    reportOperation(Loop, *Operation, std::move(Fix));
  }

  void inspectBlock(const CompoundStmt *Block) {
    SmallVector<const Stmt *> Body = statementsOf(Block);
    for (ArrayRef<const Stmt *> Rest = Body; !Rest.empty();) {
      size_t Taken = 1;
      for (unsigned Lanes : {MaxLanes, MaxLanes / 2})
        if (Taken == 1 && Rest.size() >= Lanes &&
            (inspectUnrolled(Rest.take_front(Lanes)) ||
             inspectMembers(Rest.take_front(Lanes))))
          Taken = Lanes;
      Rest = Rest.drop_front(Taken);
    }
  }

  /// One contribution for each lane.
  bool inspectUnrolled(ArrayRef<const Stmt *> Run) {
    LaneReader Reader(analysis());
    SmallVector<LaneResult> Results;
    std::optional<Contribution> First = asContribution(Run.front());
    for (const Stmt *S : Run) {
      std::optional<Contribution> Part = asContribution(S);
      if (!Part || Part->Adds != First->Adds ||
          !isSameExpr(Part->Total, First->Total, context()))
        return false;
      std::optional<LaneResult> Result = read(*Part, Reader);
      if (!Result)
        return false;
      Results.push_back(*Result);
    }
    auto Operation = simdOperationFor(Results, First->Adds, context());
    if (!Operation)
      return false;
    FixBuilder Fix = startFix(Run.front());
    requireNoLocals(Reader, Fix);
    replaceContributions(Run, *First, *Operation, Fix);
    reportOperation(Run.front(), *Operation, std::move(Fix));
    return true;
  }

  /// `r.x = min(a.x, b.x); r.y = ...`
  bool inspectMembers(ArrayRef<const Stmt *> Run) {
    SmallVector<const Expr *> Values;
    for (const Stmt *S : Run) {
      const auto *Store = dyn_cast<BinaryOperator>(S);
      const auto *Member = Store && Store->getOpcode() == BO_Assign
                               ? dyn_cast<MemberExpr>(Store->getLHS())
                               : nullptr;
      const auto *Field =
          Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
      if (!Field || Field->getFieldIndex() != Values.size() ||
          !isLibraryDecl(Field))
        return false;
      Values.push_back(Store->getRHS());
    }
    return inspectVector(Run.front(), Values);
  }

  /// \p Values become the members of a `uchar4` or its kin.
  bool inspectVector(const Stmt *Code, ArrayRef<const Expr *> Values) {
    LaneReader Reader(analysis());
    SmallVector<LaneResult> Results;
    for (auto [Index, Value] : llvm::enumerate(Values)) {
      std::optional<LaneResult> Result = Reader.result(Value);
      if (!Result || Result->Shift ||
          context().getIntWidth(Value->getType()) != Result->Left.Bits)
        return false;
      Result->Shift = Index * Result->Left.Bits;
      Result->MaySpill = false;
      Results.push_back(*Result);
    }
    auto Operation = simdOperationFor(Results, false, context());
    if (!Operation)
      return false;
    FixBuilder Fix = startFix(Code);
    Fix.giveUp("the vector would have to become an 'unsigned'");
    reportOperation(Code, *Operation, std::move(Fix));
    return true;
  }

  /// All lanes in one expression.
  void inspectChain(const BinaryOperator *Chain) {
    SmallVector<const Expr *> Pending{Chain};
    SmallVector<LaneResult> Results;
    LaneReader Reader(analysis());
    while (!Pending.empty() && Pending.size() + Results.size() <= MaxLanes) {
      const Expr *Term = Pending.pop_back_val();
      const auto *Link = dyn_cast<BinaryOperator>(Term->IgnoreParenImpCasts());
      if (Link && Link->getOpcode() == Chain->getOpcode()) {
        if (!isWord(Link->getType()))
          return;
        Pending.append({Link->getRHS(), Link->getLHS()});
      } else if (std::optional<LaneResult> Result = Reader.result(Term)) {
        Results.push_back(*Result);
      } else {
        return;
      }
    }
    auto Operation =
        simdOperationFor(Results, Chain->isAdditiveOp(), context());
    if (!Pending.empty() || !Operation)
      return;
    FixBuilder Fix = startFix(Chain);
    requireNoLocals(Reader, Fix);
    // __popc returns an int, and the others an unsigned.
    bool IsSigned = Chain->getType()->isSignedIntegerType();
    StringRef Cast = IsSigned == Operation->NeedsCount ? ""
                     : IsSigned                        ? "(int)"
                                                       : "(unsigned)";
    Fix.replaceExpr(Chain, Cast + call(*Operation, Fix),
                    Cast.empty() ? Precedence::Postfix : Precedence::Unary);
    reportOperation(Chain, *Operation, std::move(Fix));
  }

  static void requireNoLocals(const LaneReader &Reader, FixBuilder &Fix) {
    if (!Reader.Locals.empty())
      Fix.giveUp("the lanes pass through variables of their own");
  }

  std::string call(const SimdOperation &Operation, FixBuilder &Fix) const {
    std::string Words[2];
    for (auto [Text, Word] :
         llvm::zip(Words, std::array{Operation.First.Left.Word,
                                     Operation.First.Right.Word})) {
      if (!isWord(Word->getType()))
        Fix.giveUp("the vector would have to become an 'unsigned'");
      else if (!analysis().isPure(Word))
        Fix.giveUp(quote(Word) + " has effects");
      Text = Fix.operand(Word, Precedence::Assignment);
    }
    std::string Call =
        llvm::formatv("{0}({1}, {2})", Fix.libraryName(Operation.Intrinsic),
                      Words[0], Words[1]);
    return Operation.NeedsCount ? Fix.libraryName("__popc") + "(" + Call + ")"
                                : Call;
  }

  void replaceContributions(ArrayRef<const Stmt *> Run,
                            const Contribution &Part,
                            const SimdOperation &Operation,
                            FixBuilder &Fix) const {
    // The store to anything else might be new, or change the words.
    const VarDecl *Total = asVariable(Part.Total);
    if (!Total || !Total->hasLocalStorage() || !isWord(Total->getType()) ||
        analysis().escapes(Total) ||
        mentions(Operation.First.Left.Word, Total) ||
        mentions(Operation.First.Right.Word, Total))
      return Fix.giveUp(
          "the result is not gathered in a 32-bit local of its own");
    std::string Statement = Fix.text(Part.Total) +
                            (Part.Adds ? " += " : " |= ") +
                            call(Operation, Fix) + ";";
    replaceStatements(Run, Statement, Fix);
    Fix.summarize(Statement);
  }

  void reportOperation(const Stmt *Code, const SimdOperation &Operation,
                       FixBuilder Fix) {
    requireDeviceOnly(analysis().functionOf(Code), Fix);
    constexpr double SavedInstructions = 7;
    const LaneResult &First = Operation.First;
    std::string Words =
        quote(First.Left.Word) + " and " + quote(First.Right.Word);
    Severity Level = warningInLoop(Code);
    report(Code, Level,
           llvm::formatv("the {0} of {1} are {2} one by one, where '{3}' takes "
                         "them all at once{4}",
                         First.Left.Bits == 8 ? "bytes" : "halfwords", Words,
                         First.What == LaneResult::AbsDiff ? "subtracted"
                                                           : "compared",
                         Operation.Intrinsic,
                         Level == Severity::Note
                             ? "; run once, that is shorter but no faster"
                             : ""))
        .gains(gainAt(Code, SavedInstructions))
        .advise(llvm::formatv("call '{0}' on {1}", Operation.Intrinsic, Words))
        .fix(std::move(Fix));
  }
};

RegisterCheck<ManualSimdCheck> Entry({"cuda-manual-simd", CheckKind::Speed});

} // namespace
} // namespace warplint
