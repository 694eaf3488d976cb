#include "Checks/Arithmetic/Folding.h"
#include "Checks/Arithmetic/LoopCosts.h"
#include "Checks/Check.h"
#include "Edit/Operands.h"
#include <cfloat>
#include <cmath>

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds divisions in loops that a multiplication can replace: by a constant,
/// by a loop invariant, or by a square root.
class SlowDivideCheck : public Check {
public:
  explicit SlowDivideCheck(const CheckSetup &Setup)
      : Check(Setup), IncludeMinor(Options.get("IncludeMinor", false)) {}

  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override {
    Options.store(Stored, "IncludeMinor", IncludeMinor);
  }

  void registerMatchers(MatchFinder *Finder) override {
    matchOperators(Finder, {"/", "/="}, "division");
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    std::optional<Binary> Division =
        asBinary(Nodes.getNodeAs<Expr>("division"));
    if (!Division || !isSlow(*Division) ||
        isCompileTime(Division->Node, context()))
      return;
    const Stmt *Loop = analysis().enclosingLoop(Division->Node);
    // The compiler moves a division whose operands are both invariant.
    if (Loop && analysis().isInvariantIn(Division->Node, Loop))
      return;
    if (isCompileTime(Division->Right, context()))
      inspectConstant(*Division);
    else if (Loop && analysis().isInvariantIn(Division->Right, Loop))
      inspectInvariant(*Division, Loop);
    else
      inspectRoot(*Division);
  }

  /// `x / 3.0`, stored to a float, is a float division for all practical ends.
  QualType typeOf(const Binary &Division) const {
    auto IsFloatOrLiteral = [](const Expr *E) {
      return isFloat(writtenType(E)) ||
             isa<FloatingLiteral>(E->IgnoreParenImpCasts());
    };
    if (IsFloatOrLiteral(Division.Left) && IsFloatOrLiteral(Division.Right) &&
        isFloat(convertedType(Division.Node, analysis())))
      return context().FloatTy;
    return Division.Node->getType().getUnqualifiedType();
  }

  /// Other floats that are divided in double are cuda-double-promotion's.
  bool isSlow(const Binary &Division) const {
    if (isFloat(typeOf(Division)))
      return build().PreciseDivide &&
             (!isDouble(writtenType(Division.Right)) ||
              isa<FloatingLiteral>(Division.Right->IgnoreParenImpCasts()));
    auto Reads = [&](bool (*HasType)(QualType)) {
      return contains(Division.Node, [&](const Stmt *S) {
        const auto *E = dyn_cast<Expr>(S);
        return E && E->isGLValue() && HasType(E->getType()) &&
               !isCompileTime(E, context());
      });
    };
    return isDouble(typeOf(Division)) && (Reads(isDouble) || !Reads(isFloat));
  }

  StringRef genericType(const Binary &Division) const {
    const FunctionDecl *Function = analysis().functionOf(Division.Node);
    for (const Expr *Operand : {Division.Left, Division.Right})
      if (context().hasSameUnqualifiedType(writtenType(Operand),
                                           typeOf(Division)))
        if (StringRef Name = genericTypeName(writtenType(Operand), Function);
            !Name.empty())
          return Name;
    return "";
  }

  std::string reciprocal(const Binary &Division, FixBuilder &Fix) const {
    StringRef Generic = genericType(Division);
    std::string One = isFloat(typeOf(Division)) ? "1.0f" : "1.0";
    std::string Divisor = Fix.operand(Division.Right, Precedence::Unary);
    if (isa<FloatingLiteral>(Division.Right->IgnoreParenImpCasts()) &&
        isDouble(writtenType(Division.Right))) {
      if (!Generic.empty())
        Divisor = (Generic + "(" + Divisor + ")").str();
      else if (isFloat(typeOf(Division)))
        Divisor = isSpelledOut(Division.Right, Fix) ? Divisor + "f"
                                                    : "(float)" + Divisor;
    }
    return (Generic.empty() ? One : (Generic + "(1)").str()) + " / " + Divisor;
  }

  static void multiplyBy(const Binary &Division, const Twine &Factor,
                         FixBuilder &Fix) {
    Fix.replace(Division.Operator, Division.Opcode == BO_Div ? "*" : "*=");
    Fix.replace(Division.Right->getSourceRange(), Factor);
    Fix.changesRounding();
  }

  void multiplyInPlace(const Binary &Division, FixBuilder &Fix) const {
    std::string Factor = reciprocal(Division, Fix);
    multiplyBy(Division,
               Division.Opcode == BO_Div ? "(" + Factor + ")" : Factor, Fix);
  }

  void inspectConstant(const Binary &Division) {
    std::optional<long double> Value = numericValue(Division.Right, context());
    int Exponent = 0;
    // The compiler multiplies by itself where the reciprocal is exact.
    if (Division.Right->isValueDependent() ||
        (Value && (std::fabs(std::frexp(*Value, &Exponent)) == 0.5 ||
                   !std::isnormal(static_cast<float>(1 / *Value)))))
      return;
    FixBuilder Fix = startFix(Division.Node);
    multiplyInPlace(Division, Fix);
    diagnose(Division, "a division by the constant " + quote(Division.Right),
             "a product with its reciprocal", std::move(Fix));
  }

  void inspectInvariant(const Binary &Division, const Stmt *Loop) {
    FixBuilder Fix = startFix(Division.Node);
    if (!hoistReciprocal(Division, Loop, Fix))
      multiplyInPlace(Division, Fix);
    Fix.unsafeUnless("the reciprocal of " + quote(Division.Right) +
                         " neither overflows nor underflows",
                     ConditionKind::Rounding);
    diagnose(Division,
             "a division by the loop-invariant " + quote(Division.Right),
             "a product with its reciprocal", std::move(Fix));
  }

  /// Names a variable's reciprocal ahead of the loop, once for all its uses.
  bool hoistReciprocal(const Binary &Division, const Stmt *Loop,
                       FixBuilder &Fix) const {
    const VarDecl *Divisor = asVariable(Division.Right);
    const SourceManager &Sources = context().getSourceManager();
    if (!Divisor || !Divisor->hasLocalStorage() ||
        Division.Operator.isMacroID() || Loop->getBeginLoc().isMacroID() ||
        !Sources.isBeforeInTranslationUnit(Divisor->getLocation(),
                                           Loop->getBeginLoc()) ||
        analysis().isChangedIn(Divisor, Loop))
      return false;
    FixBuilder Hoisted = Fix;
    std::string Type = genericType(Division).str();
    if (Type.empty())
      Type = isFloat(typeOf(Division)) ? "float" : "double";
    std::string Name = Hoisted.freshName(
        ((Type == "double" && !isDouble(Divisor->getType()) ? "inv_double_"
                                                            : "inv_") +
         Divisor->getName())
            .str(),
        Loop);
    std::string Declaration = "const " + Type + " " + Name + " = " +
                              reciprocal(Division, Hoisted) + ";";
    Hoisted.insertStatementBefore(Loop, Declaration);
    multiplyBy(Division, Name, Hoisted);
    Hoisted.summarize("multiply by " + Name + ", with '" + Declaration +
                      "' before the loop");
    if (!Hoisted.obstacle().empty())
      return false;
    Fix = std::move(Hoisted);
    return true;
  }

  void inspectRoot(const Binary &Division) {
    const auto *Root =
        dyn_cast<CallExpr>(Division.Right->IgnoreParenImpCasts());
    StringRef Name = Root ? libraryCallee(Root) : "";
    if ((Name != "sqrt" && Name != "sqrtf") ||
        !context().hasSameUnqualifiedType(Root->getType(), typeOf(Division)))
      return;
    FixBuilder Fix = startFix(Division.Node);
    if (Name == "sqrt" && Root->getArg(0)->getType()->isIntegerType())
      Fix.replaceExpr(Root->getArg(0),
                      "(double)" +
                          Fix.operand(Root->getArg(0), Precedence::Unary),
                      Precedence::Unary);
    bool Generic =
        Name == "sqrt" && !genericTypeName(writtenType(Root->getArg(0)),
                                           analysis().functionOf(Root))
                               .empty();
    std::string Inverse =
        isFloat(Root->getType()) && !Generic ? "rsqrtf" : "rsqrt";
    Fix.replace(Root->getCallee()->getSourceRange(), Fix.libraryName(Inverse));
    if (Division.Opcode == BO_Div &&
        numericValue(Division.Left, context()) == 1 &&
        isSpelledOut(Division.Left, Fix)) {
      Fix.replace(Division.Left->getSourceRange(), "");
      Fix.replaceBetween(Division.Left->getEndLoc(),
                         Division.Right->getBeginLoc(), "");
      Fix.setPrecedence(Division.Node, Precedence::Postfix);
    } else {
      Fix.replace(Division.Operator, Division.Opcode == BO_Div ? "*" : "*=");
    }
    Fix.changesRounding();
    diagnose(Division, "a division by a square root", "'" + Inverse + "'",
             std::move(Fix));
  }

  /// Whether an `if` lies between the division and \p Loop, or its function.
  bool isConditional(const Binary &Division, const Stmt *Loop) const {
    for (const Stmt *S = Division.Node; S && S != Loop;
         S = analysis().parentOf(S))
      if (isa<IfStmt>(S))
        return true;
    return false;
  }

  /// Whether the division is a small part of its loop's work.
  bool isLostIn(const Binary &Division, const Stmt *Loop) {
    LoopCosts Others = costsOf(Loop, analysis());
    if (Others.HasInnerLoop || !Others.Streams)
      return Others.HasInnerLoop;
    return (Others.CallsMath || isConditional(Division, Loop) ||
            (Others.Stores && analysis().isInvariantIn(Division.Right, Loop) &&
             !isCompileTime(Division.Right, context())));
  }

  void diagnose(const Binary &Division, const std::string &What,
                const std::string &Instead, FixBuilder Fix) {
    const Stmt *Loop = analysis().enclosingLoop(Division.Node);
    // With a reciprocal, a whole quotient could be truncated one lower.
    if (isTruncated(Division.Node, analysis()))
      return;
    Fix.holdsForAnyValues();
    LoopCosts Others = Loop ? costsOf(Loop, analysis()) : LoopCosts();
    bool Streams = Others.Streams || Others.StridesOverGrid;
    std::string Message = What + " runs in a loop; " + Instead + " is cheaper";
    if (Streams)
      Message += ", though it gains little if the loop waits for memory";
    double Cost =
        isFloat(typeOf(Division)) ? cost::FloatDivision : cost::DoubleDivision;
    Report &Made =
        report(Division.Node, Streams ? Severity::Note : Severity::Warning,
               Message)
            .advise("use " + Instead)
            .gains(gainAt(Division.Node, Cost), Saving::Inexact)
            .groupAs("a division in a loop could be a cheaper product")
            .fix(std::move(Fix));
    if (!analysis().loopDepth(Division.Node) ||
        isFolded(Division.Node, analysis()) ||
        (!IncludeMinor &&
         (Loop ? isLostIn(Division, Loop) : isConditional(Division, Loop))))
      Made.quietly();
  }

  const bool IncludeMinor;
};

RegisterCheck<SlowDivideCheck> Entry({"cuda-slow-divide", CheckKind::Speed});

} // namespace
} // namespace warplint
