#include "Checks/Arithmetic/LoopCosts.h"
#include "Checks/Check.h"
#include "Edit/Operands.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// A choice of the smaller or the larger of two values.
struct Extreme {
  const Stmt *Code;
  Binary Comparison;
  /// The value if the comparison holds, and the value if it does not.
  const Expr *Taken, *Kept;
  bool IsMinimum;
  /// Null if the result is not assigned to one of the two.
  const Expr *Target = nullptr;

  /// The type in which the two are compared.
  QualType type() const {
    QualType Left = Comparison.Left->getType();
    return Left->isDependentType() ? Left : Comparison.Right->getType();
  }
};

/// Finds `if (x < lo) lo = x;` and `lo = x < lo ? x : lo;`.
class CompareAndSetCheck : public Check {
public:
  using Check::Check;

  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(ifStmt(unless(hasElse(stmt()))).bind("if"), this);
    Finder->addMatcher(conditionalOperator().bind("ternary"), this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    if (const auto *If = Nodes.getNodeAs<IfStmt>("if"))
      inspectIf(If);
    else
      inspectTernary(Nodes.getNodeAs<ConditionalOperator>("ternary"));
  }

  void inspectIf(const IfStmt *If) {
    const Stmt *Then = If->getThen();
    if (const auto *Block = dyn_cast<CompoundStmt>(Then))
      Then = Block->size() == 1 ? Block->body_front() : nullptr;
    std::optional<Binary> Set = asBinary(Then, BO_Assign);
    if (!Set || If->getInit() || If->getConditionVariable() ||
        If->isConstexpr())
      return;
    std::optional<Extreme> Found =
        match(If, If->getCond(), Set->Right, Set->Left);
    // An integer that is kept must not pass through a float on the way.
    if (!Found || (writtenType(Set->Left)->isIntegerType() &&
                   Found->type()->isRealFloatingType()))
      return;
    Found->Target = Set->Left;

    FixBuilder Fix = startFix(If);
    Fix.replaceStatement(If, Fix.operand(Set->Left, Precedence::Unary) + " = " +
                                 call(*Found, Fix) + ";");
    bool AddsStore = !isPrivate(Set->Left);
    if (AddsStore)
      Fix.unsafeUnless(quote(Set->Left) + " may be written every time, with no "
                                          "other thread using it");
    diagnose(*Found, !AddsStore, std::move(Fix));
  }

  void inspectTernary(const ConditionalOperator *Choice) {
    std::optional<Extreme> Found =
        match(Choice, Choice->getCond(), Choice->getTrueExpr(),
              Choice->getFalseExpr());
    if (!Found || isUsedAsLValue(Choice))
      return;
    FixBuilder Fix = startFix(Choice);
    std::optional<Binary> Set = asBinary(userOf(Choice, analysis()), BO_Assign);
    if (Set && Fix.isWrittenHere(Set->Operator) &&
        (isSameExpr(Set->Left, Found->Kept, context()) ||
         isSameExpr(Set->Left, Found->Taken, context())))
      Found->Target = Set->Left;

    // Such a macro or function is the user's own min, for any type and
    // compiler.
    std::string Function =
        StringRef(analysis().functionOf(Choice)->getNameAsString()).lower();
    if (!Found->Target &&
        (Fix.isInMacroBody() ||
         llvm::is_contained({"min", "max", "fmin", "fmax", "fminf", "fmaxf"},
                            Function)))
      return;
    bool ChangesType = !Choice->isTypeDependent() &&
                       !context().hasSameUnqualifiedType(Choice->getType(),
                                                         resultType(*Found));
    // Compilers differ on the type of a choice that has a bit-field in it.
    bool OfBitFields =
        Found->Taken->IgnoreParenImpCasts()->getSourceBitField() ||
        Found->Kept->IgnoreParenImpCasts()->getSourceBitField();
    bool Shows =
        ChangesType && !Found->Target && isTypeObserved(Choice, analysis());
    if (Shows && !OfBitFields && Choice->getType()->isBuiltinType())
      Fix.replaceExpr(Choice, castTo(Choice->getType()) + call(*Found, Fix),
                      Precedence::Unary);
    else
      Fix.replaceExpr(Choice, call(*Found, Fix), Precedence::Postfix);
    if (OfBitFields ? !Found->Target
                    : Shows && !Choice->getType()->isBuiltinType())
      Fix.unsafeUnless("the type of the result does not matter");
    diagnose(*Found, /*SavesWork=*/true, std::move(Fix));
  }

  std::optional<Extreme> match(const Stmt *Code, const Expr *Condition,
                               const Expr *Taken, const Expr *Kept) const {
    std::optional<Binary> Test = asBinary(Condition);
    if (!Test || !BinaryOperator::isRelationalOp(Test->Opcode))
      return std::nullopt;
    auto Compares = [&](const Expr *Left, const Expr *Right) {
      return isSameExpr(Test->Left, Left, context()) &&
             isSameExpr(Test->Right, Right, context());
    };
    bool TakesLeft = Compares(Taken, Kept);
    if (TakesLeft == Compares(Kept, Taken) || !isNumber(Taken) ||
        !isNumber(Kept) || isCompileTime(Condition, context()) ||
        !analysis().isPure(Condition) || isPartOfArgmax(Code, Condition))
      return std::nullopt;
    bool IsLess = Test->Opcode == BO_LT || Test->Opcode == BO_LE;
    return Extreme{Code, *Test, Taken, Kept, IsLess == TakesLeft};
  }

  bool isNumber(const Expr *E) const {
    QualType Type = writtenType(E);
    if (Type->isDependentType())
      return !Type->isPointerType();
    if (Type->isBooleanType() || (Type->isEnumeralType() && E->isGLValue()))
      return false;
    return isFloat(Type) || isDouble(Type) ||
           (Type->isIntegerType() && context().getTypeSize(Type) <= 64 &&
            !(Type->isEnumeralType() && !isCompileTime(E, context())));
  }

  /// Whether a neighbouring statement chooses something else by the same test.
  bool isPartOfArgmax(const Stmt *Code, const Expr *Condition) const {
    const Stmt *Parent = analysis().parentOf(Code);
    for (; isa_and_nonnull<Expr, DeclStmt>(Parent);
         Parent = analysis().parentOf(Parent))
      Code = Parent;
    // The runner-up, in the `else` of a branch that records the best.
    if (const auto *If = dyn_cast_or_null<IfStmt>(Parent)) {
      const auto *Best = dyn_cast<CompoundStmt>(If->getThen());
      return If->getElse() == Code && Best && Best->size() > 1;
    }
    const auto *Block = dyn_cast_or_null<CompoundStmt>(Parent);
    if (!Block)
      return false;
    auto RepeatsTest = [&](const Stmt *Neighbour) {
      if (const auto *If = dyn_cast<IfStmt>(Neighbour))
        return If->getCond() && isSameExpr(If->getCond(), Condition, context());
      std::optional<Binary> Set = asBinary(Neighbour, BO_Assign);
      const auto *Choice =
          Set ? dyn_cast<ConditionalOperator>(Set->Right->IgnoreParenImpCasts())
              : nullptr;
      return Choice && isSameExpr(Choice->getCond(), Condition, context()) &&
             !isOperandOf(Choice->getTrueExpr(), Condition);
    };
    if (Blocks.insert(Block).second)
      for (auto [Before, After] :
           llvm::zip(Block->body(), llvm::drop_begin(Block->body())))
        Previous[After] = Before;
    const Stmt *Neighbour = Previous.lookup(Code);
    return Neighbour && RepeatsTest(Neighbour);
  }

  bool isOperandOf(const Expr *E, const Expr *Condition) const {
    Binary Test = *asBinary(Condition);
    return isSameExpr(E, Test.Left, context()) ||
           isSameExpr(E, Test.Right, context());
  }

  bool isUsedAsLValue(const ConditionalOperator *Choice) const {
    if (!Choice->isGLValue() || Choice->isTypeDependent())
      return false;
    const Stmt *Parent = analysis().parentOf(Choice);
    while (isa_and_nonnull<ParenExpr>(Parent) ||
           (isa_and_nonnull<ImplicitCastExpr, ConditionalOperator>(Parent) &&
            cast<Expr>(Parent)->isGLValue()))
      Parent = analysis().parentOf(Parent);
    return !isa_and_nonnull<ImplicitCastExpr>(Parent);
  }

  /// Whether no other thread can see a store to \p Target.
  static bool isPrivate(const Expr *Target) {
    const VarDecl *Variable = containingVariable(Target);
    return Variable && Variable->hasLocalStorage() &&
           !contains(Target, [](const Stmt *S) {
             const ValueDecl *Named = nullptr;
             if (const auto *Member = dyn_cast<MemberExpr>(S))
               Named = Member->getMemberDecl();
             if (const auto *Use = dyn_cast<DeclRefExpr>(S))
               Named = Use->getDecl();
             return Named && Named->getType()->isReferenceType();
           });
  }

  /// A float that is compared with a double literal stays a float.
  QualType resultType(const Extreme &Found) const {
    for (auto [Value, Other] : {std::pair(Found.Taken, Found.Kept),
                                std::pair(Found.Kept, Found.Taken)})
      if (isFloat(writtenType(Value)) && Found.Target &&
          isCompileTime(Other, context()))
        return writtenType(Value);
    for (const Expr *Value : {Found.Kept, Found.Taken})
      if (context().hasSameUnqualifiedType(writtenType(Value), Found.type()))
        return writtenType(Value);
    return Found.type().getUnqualifiedType();
  }

  std::string call(const Extreme &Found, FixBuilder &Fix) const {
    const FunctionDecl *Function = analysis().functionOf(Found.Code);
    QualType Type = resultType(Found);
    StringRef Generic = genericTypeName(writtenType(Found.Kept), Function);
    if (Generic.empty())
      Generic = genericTypeName(writtenType(Found.Taken), Function);
    if (Generic.empty())
      Fix.holdsForAnyValues();
    // The overloaded names suit every instantiation and every use of a macro.
    bool Overloaded =
        !Type->isRealFloatingType() || !Generic.empty() || Fix.isInMacroBody();
    std::string Name = Found.IsMinimum ? "min" : "max";
    if (!Overloaded)
      Name = "f" + Name + (isFloat(Type) ? "f" : "");

    auto Argument = [&](const Expr *E) -> std::string {
      std::string Text = Fix.operand(E, Precedence::Assignment);
      if (!Generic.empty() && isCompileTime(E, context()) &&
          genericTypeName(writtenType(E), Function).empty()) {
        if (!fitsIn(E, Found))
          Fix.giveUp("the constant does not fit the variable's type");
        return (Generic + "(" + Text + ")").str();
      }
      // An argument has its declared type, though it was compared as an int.
      bool IsPassedAsCompared =
          !E->IgnoreParenImpCasts()->getSourceBitField() &&
          !writtenType(E)->isEnumeralType();
      if (Type->isDependentType() ||
          (IsPassedAsCompared &&
           context().hasSameType(promotedType(E, context()), Type)))
        return Text;
      if (std::optional<std::string> Literal = retypedLiteral(E, Type, Fix))
        return *Literal;
      if (Fix.isInMacroBody())
        Fix.giveUp("the macro's operands have different types");
      return Overloaded
                 ? castTo(Type, Function) + Fix.operand(E, Precedence::Unary)
                 : Text;
    };
    bool TakenFirst =
        Found.Target
            ? isSameExpr(Found.Target, Found.Taken, context())
            : isSameExpr(Found.Comparison.Left, Found.Taken, context());
    std::string First = Argument(TakenFirst ? Found.Taken : Found.Kept);
    std::string Second = Argument(TakenFirst ? Found.Kept : Found.Taken);
    return Fix.libraryName(Name) + "(" + First + ", " + Second + ")";
  }

  /// Whether `T(Constant)` keeps the value, where T is the other value's type.
  bool fitsIn(const Expr *Constant, const Extreme &Found) const {
    QualType Type =
        writtenType(Constant == Found.Kept ? Found.Taken : Found.Kept);
    std::optional<long double> Value = numericValue(Constant, context());
    if (Type->isDependentType() || Type->isRealFloatingType())
      return true;
    return Value && Found.type()->isIntegerType() &&
           context().hasSameType(
               promotedType(Constant == Found.Kept ? Found.Taken : Found.Kept,
                            context()),
               Found.type().getUnqualifiedType()) &&
           (context().getTypeSize(Type) >= 32 || (*Value >= 0 && *Value < 128));
  }

  static std::optional<std::string> retypedLiteral(const Expr *E, QualType Type,
                                                   FixBuilder &Fix) {
    const Expr *Literal = E->IgnoreParenImpCasts();
    if (const auto *Minus = dyn_cast<UnaryOperator>(Literal);
        Minus && Minus->getOpcode() == UO_Minus && Type->isRealFloatingType())
      Literal = Minus->getSubExpr();
    if (!isa<IntegerLiteral, FloatingLiteral>(Literal) || !isSpelledOut(E, Fix))
      return std::nullopt;
    std::string Text = Fix.operand(E, Precedence::Assignment);
    if (isa<FloatingLiteral>(Literal))
      return isFloat(Type) && isDouble(Literal->getType())
                 ? std::optional(Text + "f")
                 : std::nullopt;
    if (!Literal->getType()->isSpecificBuiltinType(BuiltinType::Int))
      return std::nullopt;
    if (Type->isSpecificBuiltinType(BuiltinType::UInt))
      return Text + "u";
    StringRef Digits = StringRef(Text).ltrim('-');
    if (Type->isRealFloatingType() && llvm::all_of(Digits, llvm::isDigit) &&
        (Digits == "0" || Digits.front() != '0'))
      return Text + (isFloat(Type) ? ".0f" : ".0");
    return std::nullopt;
  }

  void addConditions(const Extreme &Found, FixBuilder &Fix) const {
    QualType Type = resultType(Found);
    if (Type->isDependentType())
      Fix.unsafeUnless("the values are integers of one type");
    if (!Type->isRealFloatingType())
      return;
    // A comparison with NaN is false, so a NaN that is kept stays; fminf and
    // fmaxf drop it.
    std::string Zero = "the sign of a zero does not matter";
    Fix.unsafeUnless(isCompileTime(Found.Kept, context())
                         ? Zero
                         : quote(Found.Kept) + " is never NaN, and " + Zero,
                     ConditionKind::Rounding);
  }

  /// Whether a warp's threads meet in the target. Either that is a race, which
  /// only an atomic mends, or one thread does the work for the others.
  bool isCommonCell(const Expr *Target) const {
    return Target &&
           llvm::is_contained({MemorySpace::Shared, MemorySpace::Global},
                              analysis().spaceOf(Target)) &&
           analysis().addressUniformity(Target).isUniformIn(Scope::Warp);
  }

  void diagnose(const Extreme &Found, bool SavesWork, FixBuilder Fix) {
    if (isCommonCell(Found.Target))
      return;
    addConditions(Found, Fix);
    QualType Type = resultType(Found);
    StringRef Which = Found.IsMinimum ? "min" : "max";
    bool InLoop = analysis().loopDepth(Found.Code) > 0;
    bool Gains =
        isFloat(Type) && SavesWork &&
        warningInTightLoop(Found.Code, analysis()) == Severity::Warning;
    std::string Outcome;
    if (Gains) {
      Outcome = llvm::formatv("'f{0}f' is one instruction", Which);
    } else if (isFloat(Type)) {
      Outcome =
          llvm::formatv("'f{0}f' reads better, for little gain here", Which);
    } else if (isDouble(Type)) {
      Outcome = llvm::formatv(
          "'f{0}' reads better and ignores a NaN, for no gain", Which);
      if (InLoop)
        Fix.giveUp("it may slow this loop down");
    } else {
      Outcome =
          llvm::formatv("'{0}' reads better, for little or no gain", Which);
    }
    Report &Made =
        report(Found.Code, Gains ? Severity::Warning : Severity::Note,
               llvm::formatv("a comparison picks the {0} of {1} and {2}; {3}",
                             Found.IsMinimum ? "smaller" : "larger",
                             quote(Found.Comparison.Left),
                             quote(Found.Comparison.Right), Outcome))
            .gains(gainAt(Found.Code, 1))
            .advise("call '" +
                    (Type->isRealFloatingType()
                         ? "f" + Which.str() + (isFloat(Type) ? "f" : "")
                         : Which.str()) +
                    "'")
            .groupAs(
                "a comparison picks the smaller or the larger of two values")
            .fix(std::move(Fix));
    // For doubles, the call measured slower than the comparison.
    if (isDouble(Type) && InLoop)
      Made.quietly();
  }

  /// The statement before each one of Blocks.
  mutable llvm::DenseMap<const Stmt *, const Stmt *> Previous;
  mutable llvm::DenseSet<const Stmt *> Blocks;
};

RegisterCheck<CompareAndSetCheck> Entry({"cuda-compare-and-set",
                                         CheckKind::Speed});

} // namespace
} // namespace warplint
