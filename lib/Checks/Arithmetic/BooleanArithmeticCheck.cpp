#include "Checks/Arithmetic/BitPair.h"
#include "Checks/Arithmetic/GuardedTerms.h"
#include "Checks/Arithmetic/LoopCosts.h"
#include "Checks/Check.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Longer sums are read in pieces of this many terms.
constexpr size_t MaxTerms = 32;

/// Finds arithmetic on conditions where a choice is meant: `a*c + b*(1-c)`,
/// `x * (x > 0)`, flag words, and testing a bit only to set it anyway.
class BooleanArithmeticCheck : public Check {
public:
  using Check::Check;

  void registerMatchers(MatchFinder *Finder) override {
    matchOperators(Finder, {"+", "-", "|", "*"}, "sum");
    matchOperators(Finder, {"*="}, "mask");
    Finder->addMatcher(compoundStmt().bind("block"), this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    if (const auto *Block = Nodes.getNodeAs<CompoundStmt>("block")) {
      for (size_t I = 1; I < Block->size(); ++I)
        inspectBitPair(Block->body_begin()[I - 1], Block->body_begin()[I]);
      return;
    }
    if (std::optional<Binary> Mask = asBinary(Nodes.getNodeAs<Expr>("mask")))
      return inspectMask(*Mask);
    std::optional<Binary> Op = asBinary(Nodes.getNodeAs<Expr>("sum"));
    if (Op && !isPartOfLarger(*Op))
      inspectTerms(splitTerms(Op->Node, analysis()));
  }

  /// `x *= x > 0`
  void inspectMask(const Binary &Mask) {
    Term T{Mask.Node};
    T.Switches = {Switch{Mask.Right}};
    T.Factors = {Mask.Left};
    // Through a cast, the product clears the bits of another type on purpose.
    if (contains(Mask.Left, llvm::IsaPred<ExplicitCastExpr>) ||
        !isComparison(Mask.Right) || isCompileTime(Mask.Right, context()) ||
        !isNumber(T))
      return;
    FixBuilder Fix = startFix(Mask.Node);
    if (!analysis().isPure(Mask.Left) || !analysis().isPure(Mask.Right))
      Fix.giveUp(quote(Mask.Left) + " must be evaluated once");
    addTypeCondition(Mask.Node, Fix);
    Fix.replace({Mask.Operator, Mask.Right->getEndLoc()},
                "= " + conditionText(T.Switches, Fix) + " ? " +
                    Fix.operand(Mask.Left, Precedence::Unary) + " : " +
                    zeroFor(T));
    finish(T, describeChoice(&T), !Mask.Node->getType()->isIntegerType(),
           std::move(Fix));
  }

  /// Whether splitTerms reads \p Op together with the operator above it.
  bool isPartOfLarger(const Binary &Op) const {
    std::optional<Binary> Outer = asBinary(userOf(Op.Node, analysis()));
    if (!Outer)
      return false;
    bool OuterAdds = BinaryOperator::isAdditiveOp(Outer->Opcode);
    if (Op.Opcode == BO_Mul)
      return OuterAdds || Outer->Opcode == BO_Or ||
             (Outer->Opcode == BO_Mul &&
              Outer->Left->IgnoreParenImpCasts() == Op.Node);
    return Outer->Left->IgnoreImplicit() == Op.Node &&
           (Op.Opcode == BO_Or ? Outer->Opcode == BO_Or : OuterAdds);
  }

  static bool isNumber(const Term &T) {
    auto Fits = [](const Expr *E) {
      QualType Type = writtenType(E);
      return Type->isArithmeticType() || Type->isDependentType();
    };
    return Fits(T.Whole) && llvm::all_of(T.Factors, Fits);
  }

  void inspectTerms(ArrayRef<Term> Terms) {
    while (!Terms.empty()) {
      bool AtStart = !Terms.front().Joint;
      ArrayRef<Term> Run =
          Terms.take_front(MaxTerms).take_while([&](const Term &T) {
            // `n - a*c` does not overflow where `n + -a` would.
            return !T.Switches.empty() && isNumber(T) &&
                   (AtStart || !T.Subtracted);
          });
      Terms = Terms.drop_front(inspectRun(Run, Terms.front()));
    }
  }

  /// Reports the idiom that \p Run starts with. Returns how many terms it has.
  size_t inspectRun(ArrayRef<Term> Run, const Term &First) {
    auto [Choice, Exhaustive] = exclusivePrefix(Run);
    ArrayRef<Term> Flags = Run;
    while (Flags.size() >= 2 && !isFlagWord(Flags))
      Flags = Flags.drop_back();
    if (Choice.size() >= std::max<size_t>(2, Flags.size()) &&
        multiplies(Choice)) {
      reportChoice(Choice, Exhaustive);
      return Choice.size();
    }
    if (Flags.size() >= 2) {
      reportFlags(Flags);
      return Flags.size();
    }
    auto Compares = [](const Switch &S) { return isComparison(S.Test); };
    if (!First.Factors.empty() && isNumber(First) &&
        llvm::any_of(First.Switches, Compares) &&
        !llvm::all_of(First.Factors, [&](const Expr *Factor) {
          return isCompileTime(Factor, context());
        }))
      reportChoice(First, /*Exhaustive=*/false);
    return 1;
  }

  /// The most terms of which only one can be on, and whether one always is.
  std::pair<ArrayRef<Term>, bool> exclusivePrefix(ArrayRef<Term> Run) const {
    std::vector<Guard> Guards;
    bool Exhaustive = false;
    for (const Term &T : Run) {
      Guards.push_back(T.Switches);
      // A floating-point sum has no safe fix anyway, and is taken to be finite.
      bool MayBeNaN = !nodeOf(Run.take_front(Guards.size()))
                           ->getType()
                           ->isRealFloatingType();
      GuardProof Proof =
          coverageOf(Guards, context(), MayBeNaN, [&](const Expr *Test) {
            return unfoldSwitch(Test, analysis());
          });
      if (!Proof.Exclusive)
        return {Run.take_front(Guards.size() - 1), Exhaustive};
      Exhaustive = Proof.Exhaustive;
    }
    return {Run, Exhaustive};
  }

  /// Conditions that weigh nothing but 1 are being counted.
  static bool multiplies(ArrayRef<Term> Terms) {
    return llvm::any_of(Terms, [](const Term &T) {
      return !T.Factors.empty() && T.Weight != 1;
    });
  }

  /// Each condition has bits of its own. Shifts joined by `|` say so already.
  static bool isFlagWord(ArrayRef<Term> Terms) {
    if (nodeOf(Terms)->getType()->isRealFloatingType())
      return false;
    bool Multiplies = multiplies(Terms);
    uint64_t Bits = 0;
    for (const Term &T : Terms) {
      if (!T.Weight || *T.Weight < 1 || *T.Weight > UINT32_MAX ||
          T.Subtracted || !writtenType(T.Whole)->isIntegerType() ||
          (Bits & uint64_t(*T.Weight)) ||
          !(Multiplies || isComparison(T.Switches.front().Test)))
        return false;
      Bits |= uint64_t(*T.Weight);
    }
    return Multiplies || !asBinary(Terms.back().Joint, BO_Or);
  }

  /// The node whose value the terms end in.
  static const Expr *nodeOf(ArrayRef<Term> Terms) {
    return Terms.size() > 1 ? Terms.back().Joint
                            : Terms.front().Whole->IgnoreParenImpCasts();
  }

  static bool isWholeNode(ArrayRef<Term> Terms) {
    return Terms.size() == 1 || !Terms.front().Joint;
  }

  static SourceRange rangeOf(ArrayRef<Term> Terms) {
    if (isWholeNode(Terms))
      return nodeOf(Terms)->getSourceRange();
    return {Terms.front().Whole->getBeginLoc(),
            Terms.back().Whole->getEndLoc()};
  }

  /// Starts a fix, with the conditions that all forms share.
  FixBuilder rewriteTerms(ArrayRef<Term> Terms) const {
    const Expr *Node = nodeOf(Terms);
    FixBuilder Fix = startFix(Node);
    for (const Term &T : Terms) {
      if (!analysis().isPure(T.Whole))
        Fix.giveUp(quote(T.Whole) + " must be evaluated every time");
      bool SumWidens = Terms.size() > 1 && T.Joint &&
                       !Node->isTypeDependent() &&
                       !context().hasSameUnqualifiedType(T.Joint->getType(),
                                                         Node->getType());
      if (!T.KeepsType || SumWidens)
        Fix.giveUp("the terms have different types");
    }
    if (Node->getType()->isPointerType())
      Fix.giveUp("the terms are added to a pointer one by one");
    addTypeCondition(Node, Fix);
    return Fix;
  }

  static void addTypeCondition(const Expr *Node, FixBuilder &Fix) {
    if (Node->isTypeDependent())
      Fix.unsafeUnless("the values are integers of one type");
    else if (!Node->getType()->isIntegerType())
      Fix.unsafeUnless("the values are finite, and the sign of a zero does not "
                       "matter",
                       ConditionKind::Rounding);
  }

  void replaceTerms(ArrayRef<Term> Terms, const std::string &Text,
                    Precedence Binds, FixBuilder &Fix) const {
    if (isWholeNode(Terms))
      return Fix.replaceExpr(nodeOf(Terms), Text, Binds);
    Fix.replace(rangeOf(Terms), "(" + Text + ")");
  }

  QualType valueType(const Term &T) const {
    if (T.Factors.empty())
      return context().IntTy;
    // Compilers differ on whether a choice promotes a bit-field.
    if (T.Factors.size() == 1 &&
        T.Factors[0]->IgnoreParenImpCasts()->getSourceBitField())
      return writtenType(T.Factors[0]);
    return T.Factors.size() > 1 ? writtenType(T.Whole)
                                : promotedType(T.Factors[0], context());
  }

  /// The term's value, with a cast if the ternary would not give it the type
  /// that the sum did.
  std::string valueText(const Term &T, ArrayRef<Term> Terms,
                        FixBuilder &Fix) const {
    QualType Result = nodeOf(Terms)->getType();
    auto HasResultType = [&](const Term &Other) {
      return Result->isDependentType() ||
             context().hasSameUnqualifiedType(valueType(Other), Result);
    };
    bool Negates = T.Subtracted && Terms.size() > 1;
    bool IsSmall =
        T.Weight && *T.Weight >= 0 && *T.Weight < (1 << 24) && !Negates;
    bool Converts =
        !HasResultType(T) && !(IsSmall && llvm::any_of(Terms, HasResultType));
    QualType Product = writtenType(T.Whole);
    if (Converts && !IsSmall && !context().hasSameType(Product, Result) &&
        !context().hasSameType(Product, valueType(T)))
      Fix.giveUp("the terms have different types");

    std::vector<std::string> Parts;
    bool Prefixed = Converts || Negates;
    for (const Expr *Factor : T.Factors)
      Parts.push_back(Fix.operand(Factor, Prefixed || T.Factors.size() > 1
                                              ? Precedence::Unary
                                              : Precedence::LogicalOr));
    std::string Text = llvm::join(Parts, " * ");
    if (Parts.empty())
      Text = std::to_string(int64_t(*T.Weight));
    if (Prefixed && (Parts.size() > 1 || Text.front() == '-'))
      Text = "(" + Text + ")";
    return (Negates ? "-" : "") +
           (Converts ? castTo(Result, analysis().functionOf(T.Whole)) : "") +
           Text;
  }

  void reportChoice(ArrayRef<Term> Terms, bool Exhaustive) {
    const Expr *Node = nodeOf(Terms);
    FixBuilder Fix = rewriteTerms(Terms);
    std::vector<const Term *> Order;
    for (const Term &T : Terms)
      Order.push_back(&T);
    if (Exhaustive && Terms.size() == 2 && Terms[0].Switches[0].Negated)
      std::swap(Order[0], Order[1]);

    std::string Text;
    for (const Term *T : ArrayRef(Order).drop_back(Exhaustive))
      Text += conditionText(T->Switches, Fix) + " ? " +
              valueText(*T, Terms, Fix) + " : ";
    Text += Exhaustive ? valueText(*Order.back(), Terms, Fix) : zeroFor(Terms);
    replaceTerms(Terms, Text, Precedence::Conditional, Fix);
    if (Exhaustive && isWholeNode(Terms) &&
        showsThroughTernary(Terms, Node, analysis()))
      Fix.unsafeUnless("the result's exact type does not matter");

    bool Gains = Terms.size() > 1 || !Node->getType()->isIntegerType();
    finish(Terms, describeChoice(Order), Gains, std::move(Fix));
  }

  std::string zeroFor(ArrayRef<Term> Terms) const {
    const Expr *Node = nodeOf(Terms);
    const FunctionDecl *Function = analysis().functionOf(Node);
    // A plain 0 suits every type that shared text may have.
    bool Shared = Function->isTemplated() ||
                  Function->isTemplateInstantiation() ||
                  anchorOf(Node).isMacroID();
    return isFloat(Node->getType()) && !Shared &&
                   genericTypeName(Node->getType(), Function).empty()
               ? "0.0f"
               : "0";
  }

  std::string describeChoice(ArrayRef<const Term *> Terms) const {
    auto Value = [&](const Term *T) {
      if (T->Factors.empty())
        return "'" + std::to_string(int64_t(*T->Weight)) + "'";
      return T->Factors.size() == 1 ? quote(T->Factors[0]) : "a product";
    };
    if (Terms.size() > 2)
      return llvm::formatv("multiplications stand in for a choice among {0} "
                           "values",
                           Terms.size());
    return llvm::formatv("{0} in for a choice between {1} and {2}",
                         Terms.size() == 1 ? "a multiplication stands"
                                           : "two multiplications stand",
                         Value(Terms[0]),
                         Terms.size() == 1 ? "zero" : Value(Terms[1]));
  }

  void reportFlags(ArrayRef<Term> Terms) {
    FixBuilder Fix = rewriteTerms(Terms);
    if (!setFlagsByIfs(Terms, Fix)) {
      std::vector<std::string> Flags;
      for (const Term &T : Terms)
        Flags.push_back("(" + conditionText(T.Switches, Fix) + " ? " +
                        valueText(T, Terms, Fix) + " : 0)");
      replaceTerms(Terms, llvm::join(Flags, " | "), Precedence::BitOr, Fix);
    }
    finish(Terms,
           llvm::formatv("a flag word is summed from {0} comparisons",
                         Terms.size()),
           /*Gains=*/true, std::move(Fix));
  }

  /// Turns `flags = sum;` into a run of `if`s, which compiles best.
  bool setFlagsByIfs(ArrayRef<Term> Terms, FixBuilder &Fix) const {
    const Expr *Node = nodeOf(Terms);
    const Stmt *User = userOf(Node, analysis());
    const VarDecl *Target = soleVariableOf(User);
    if (std::optional<Binary> Set = asBinary(User, BO_Assign))
      Target = asVariable(Set->Left);
    if (!Target || !isWholeNode(Terms) || anchorOf(Node).isMacroID() ||
        !isa_and_nonnull<CompoundStmt>(analysis().parentOf(User)) ||
        isa_and_nonnull<StmtExpr>(
            analysis().parentOf(analysis().parentOf(User))))
      return false;
    QualType Type = Target->getType();
    if (!Target->hasLocalStorage() || Type.hasQualifiers() ||
        !Type->isIntegerType() || Type->isBooleanType() ||
        Type->getContainedDeducedType() || mentions(Node, Target) ||
        analysis().escapes(Target) ||
        contains(Node, [](const Stmt *S) { return isa<LambdaExpr>(S); }))
      return false;

    std::vector<std::string> Lines;
    for (const Term &T : Terms)
      Lines.push_back("if (" + conditionText(T.Switches, Fix) + ") " +
                      Target->getNameAsString() +
                      " |= " + valueText(T, Terms, Fix) + ";");
    Fix.restsOn(User);
    Fix.replaceExpr(Node, "0", Precedence::Postfix);
    Fix.insertStatementAfter(User, llvm::join(Lines, "\n"));
    Fix.summarize(Target->getName() + " = 0; " + llvm::join(Lines, " "));
    return true;
  }

  /// Whether \p Choice is a small part of its loop's work.
  bool isLostInLoop(const Expr *Choice) const {
    constexpr unsigned SmallShare = 4;
    const Stmt *Loop = analysis().enclosingLoop(Choice);
    if (!Loop)
      return false;
    unsigned Own = 0;
    walk(Choice, [&](const Stmt *S) {
      Own += isa<BinaryOperator>(S);
      return true;
    });
    LoopCosts Whole = costsOf(Loop, analysis());
    return Whole.StridesOverGrid || Whole.HasInnerLoop ||
           (Whole.Streams && Whole.Operations > SmallShare * Own);
  }

  void finish(ArrayRef<Term> Terms, std::string Message, bool Gains,
              FixBuilder Fix) {
    const Expr *Node = nodeOf(Terms);
    Severity Level = Gains && Fix.obstacle().empty() && !isLostInLoop(Node)
                         ? warningInLoop(Node)
                         : Severity::Note;
    if (Level == Severity::Note)
      Message += "; a condition reads better, for little or no gain here";
    report(Node, Level, Message)
        .at(rangeOf(Terms), anchorOf(Node))
        .gains(gainAt(Node, 2.0 * Terms.size()))
        .advise("choose with '?:' or 'if'")
        .groupAs("arithmetic on conditions stands in for a choice")
        .fix(std::move(Fix));
  }

  void inspectBitPair(const Stmt *First, const Stmt *Second) {
    std::optional<BitPair> Pair = asBitPair(First, Second, analysis());
    if (!Pair)
      return;
    FixBuilder Fix = startFix(First);
    rewriteBitPair(*Pair, Fix, analysis());
    if (!Pair->CounterIsApart)
      Fix.unsafeUnless(llvm::formatv(
          "changing {0} does not change {1} or {2}", quote(Pair->Count.Target),
          quote(Pair->Set.Target), quote(Pair->Offset)));
    bool InMemory = analysis().spaceOf(Pair->Set.Target) != MemorySpace::Local;
    Severity Level = warningInLoop(First);
    report(
        First, Level,
        llvm::formatv("a bit of {0} is {1} even when it is set already; an "
                      "'if' skips that{2}",
                      quote(Pair->Set.Target), InMemory ? "stored" : "set",
                      Level == Severity::Note ? ", for little gain here" : ""))
        .at({First->getBeginLoc(), Second->getEndLoc()}, anchorOf(First))
        .advise("count the bit if it is set, and set it otherwise")
        .fix(std::move(Fix));
  }
};

RegisterCheck<BooleanArithmeticCheck> Entry({"cuda-boolean-arithmetic",
                                             CheckKind::Speed});

} // namespace
} // namespace warplint
