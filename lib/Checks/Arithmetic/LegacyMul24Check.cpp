#include "Checks/Arithmetic/Folding.h"
#include "Checks/Arithmetic/LoopCosts.h"
#include "Checks/Check.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds `__mul24` and `__umul24`, which current GPUs emulate.
class LegacyMul24Check : public Check {
public:
  using Check::Check;

  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(callExpr(argumentCountIs(2)).bind("call"), this);
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    const auto *Call = Nodes.getNodeAs<CallExpr>("call");
    StringRef Name = libraryCallee(Call);
    bool IsToolkits = isMul24Name(Name);
    if (!IsToolkits)
      Name = standsInFor(Call);
    if (Name.empty())
      return;
    bool IsSigned = Name == "__mul24";
    const Stmt *Loop = analysis().enclosingLoop(Call);
    bool Costs = IsSigned &&
                 warningInTightLoop(Call, analysis()) == Severity::Warning &&
                 !(Loop && analysis().isInvariantIn(Call, Loop));

    FixBuilder Fix = startFix(Call);
    requireFit(Call, IsSigned, Fix);
    writeProduct(Call, IsSigned ? context().IntTy : context().UnsignedIntTy,
                 Fix);
    Report &Made =
        report(
            Call, Costs ? Severity::Warning : Severity::Note,
            llvm::formatv(
                Costs ? "'{0}' is emulated today, and slower than '*' in a loop"
                      : "'{0}' is no faster than '*' today; '*' gains little "
                        "here, but reads better and keeps all 32 bits",
                Name))
            .advise("multiply with '*', if both operands fit 24 bits")
            .groupAs("a 24-bit multiplication is no faster than '*' today")
            .fix(std::move(Fix));
    if (!IsToolkits ||
        llvm::all_of(Call->arguments(), [&](const Expr *Operand) {
          return isFolded(Operand, analysis());
        }))
      Made.quietly();
  }

  static bool isMul24Name(StringRef Name) {
    return Name == "__mul24" || Name == "__umul24";
  }

  /// The host lacks the intrinsics, so code for both sides may give their names
  /// to functions of its own. One with the same types and no effects agrees to
  /// the edit. Returns the name, or nothing.
  StringRef standsInFor(const CallExpr *Call) const {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee || !Callee->getIdentifier() || Callee->getNumParams() != 2)
      return "";
    StringRef Name = Callee->getName();
    if (SourceLocation Written = Call->getCallee()->getBeginLoc();
        !isMul24Name(Name) && Written.isMacroID())
      Name = Lexer::getImmediateMacroName(Written, context().getSourceManager(),
                                          context().getLangOpts());
    auto IsWord = [&](QualType Type) {
      return context().hasSameUnqualifiedType(
          Type, Name == "__mul24" ? context().IntTy : context().UnsignedIntTy);
    };
    if (!isMul24Name(Name) || !IsWord(Callee->getReturnType()) ||
        !IsWord(Callee->getParamDecl(0)->getType()) ||
        !IsWord(Callee->getParamDecl(1)->getType()))
      return "";
    return analysis().isPure(Call) ? Name : "";
  }

  void requireFit(const CallExpr *Call, bool IsSigned, FixBuilder &Fix) {
    int64_t Min = IsSigned ? llvm::minIntN(24) : 0;
    int64_t Max = IsSigned ? llvm::maxIntN(24) : llvm::maxUIntN(24);
    SmallVector<std::string, 2> Doubtful;
    for (const Expr *Operand : Call->arguments()) {
      if (analysis().isInRange(Operand, Min, Max))
        continue;
      if (constantValue(Operand, context()))
        Fix.giveUp(quote(Operand) + " does not fit 24 bits");
      Doubtful.push_back(quote(Operand));
    }
    if (!Doubtful.empty())
      Fix.unsafeUnless(llvm::formatv("{0} {1} 24 bits",
                                     llvm::join(Doubtful, " and "),
                                     Doubtful.size() == 1 ? "fits" : "fit"));
    // Unlike a call's arguments, the operands of `*` may interleave.
    const Expr *Left = Call->getArg(0), *Right = Call->getArg(1);
    if (!(analysis().isPure(Left) && analysis().isPure(Right)) &&
        !constantValue(Left, context()) && !constantValue(Right, context()))
      Fix.unsafeUnless("the operands' side effects do not touch each other");
  }

  bool productFitsInt(const CallExpr *Call) {
    auto Wide = [&](const Expr *Operand) {
      llvm::ConstantRange Range = analysis().range(Operand);
      return Operand->getType()->isUnsignedIntegerType()
                 ? Range.zextOrTrunc(64)
                 : Range.sextOrTrunc(64);
    };
    llvm::ConstantRange Product =
        Wide(Call->getArg(0)).multiply(Wide(Call->getArg(1)));
    return Product.getSignedMin().sge(INT32_MIN) &&
           Product.getSignedMax().sle(INT32_MAX);
  }

  /// The type that \p Operand would bring to a `*`, if that is `int` or
  /// `unsigned`.
  QualType promotedType(const Expr *Operand) {
    Operand = Operand->IgnoreUnlessSpelledInSource();
    if (asLaunchVariable(Operand))
      return context().UnsignedIntTy;
    QualType Type = Operand->getType().getCanonicalType().getUnqualifiedType();
    if (!Type->isBuiltinType() || !Type->isIntegerType() ||
        Operand->refersToBitField())
      return {};
    if (context().isPromotableIntegerType(Type))
      Type = context().getPromotedIntegerType(Type);
    return context().getIntWidth(Type) == 32 ? Type : QualType();
  }

  /// Whether the result is at once converted to a type of at most 32 bits, so
  /// that its own signedness does not show.
  bool hidesSignedness(const CallExpr *Call) {
    const Stmt *Parent = analysis().parentOf(Call);
    while (isa_and_nonnull<ParenExpr>(Parent))
      Parent = analysis().parentOf(Parent);
    if (const auto *Cast = dyn_cast_or_null<CastExpr>(Parent))
      return Cast->getCastKind() == CK_IntegralCast &&
             context().getIntWidth(Cast->getType()) <= 32 &&
             (!isa_and_nonnull<BinaryOperator, ConditionalOperator>(
                  analysis().parentOf(Cast)) ||
              Cast->getType()->isUnsignedIntegerType() ||
              assignedBy(analysis().parentOf(Cast)));
    if (const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent)) {
      // In a sum that is unsigned anyway, the other term decides.
      const Expr *Other = Binary->getLHS()->IgnoreParens() == Call
                              ? Binary->getRHS()
                              : Binary->getLHS();
      return !Binary->isInstantiationDependent() &&
             (Binary->getOpcode() == BO_Assign ||
              (Binary->isAdditiveOp() &&
               promotedType(Other) == context().UnsignedIntTy &&
               !isMul24(Other)));
    }
    const auto *Declaration = dyn_cast_or_null<DeclStmt>(Parent);
    return Declaration && llvm::all_of(Declaration->decls(), [](const Decl *D) {
             const auto *Variable = dyn_cast<VarDecl>(D);
             return Variable && !Variable->getType()->isDependentType() &&
                    !Variable->getType()->getContainedDeducedType();
           });
  }

  bool isMul24(const Expr *E) const {
    return contains(E, [&](const Stmt *S) {
      const auto *Call = dyn_cast<CallExpr>(S);
      return Call &&
             (isMul24Name(libraryCallee(Call)) || !standsInFor(Call).empty());
    });
  }

  /// Writes `a * b`, with only the casts that keep the result's type.
  void writeProduct(const CallExpr *Call, QualType Result, FixBuilder &Fix) {
    bool IsSigned = Result->isSignedIntegerType();
    std::string Cast = IsSigned ? "(int)" : "(unsigned)";
    // The uses of a macro may differ in their types and surroundings.
    WrittenText Written(context());
    bool InMacro = Written.isInMacroBody(anchorOf(Call));
    std::array<QualType, 2> Types;
    std::array<bool, 2> NeedsCast;
    for (unsigned I : {0, 1}) {
      const Expr *Operand = Call->getArg(I);
      Types[I] = promotedType(Operand);
      NeedsCast[I] =
          Types[I].isNull() ||
          (InMacro && !isa<IntegerLiteral>(Operand->IgnoreParenImpCasts()) &&
           !asLaunchVariable(Operand)) ||
          (InMacro && Written.isMacroParameter(
                          Operand->IgnoreParenImpCasts()->getSourceRange(),
                          anchorOf(Call)));
      if (NeedsCast[I])
        Types[I] = Result;
    }

    bool IsUnsignedProduct =
        Types[0]->isUnsignedIntegerType() || Types[1]->isUnsignedIntegerType();
    bool CanDiffer = !InMacro && hidesSignedness(Call);
    if (!IsSigned && !IsUnsignedProduct && !(CanDiffer && productFitsInt(Call)))
      NeedsCast[0] = true;
    if (IsSigned && !IsUnsignedProduct && !productFitsInt(Call))
      Fix.unsafeUnless("the product fits an int");

    auto Operand = [&](unsigned I, Precedence Needed) {
      return NeedsCast[I]
                 ? Cast + Fix.operand(Call->getArg(I), Precedence::Unary)
                 : Fix.operand(Call->getArg(I), Needed);
    };
    std::string Left = Operand(0, Precedence::Multiplicative) + " *";
    std::string Right = Operand(1, Precedence::Unary);
    if (!(IsSigned && IsUnsignedProduct && !CanDiffer))
      Cast.clear();
    if (hasComment(Call))
      editInPlace(Call, Cast, Left, Right, Fix);
    else if (Cast.empty())
      Fix.replaceExpr(Call, Left + " " + Right, Precedence::Multiplicative);
    else
      Fix.replaceExpr(Call, Cast + "(" + Left + " " + Right + ")",
                      Precedence::Unary);
  }

  bool hasComment(const CallExpr *Call) {
    WrittenText Written(context());
    std::optional<Span> Where =
        Written.locate(Call->getSourceRange(), anchorOf(Call));
    return Where && Call->getBeginLoc().isFileID() &&
           Call->getArg(0)->getEndLoc().isFileID() &&
           llvm::any_of(Written.tokens(*Where), [](const RawToken &Token) {
             return Token.Kind == tok::comment;
           });
  }

  /// Keeps the call's parentheses and layout, and so each comment in its place.
  void editInPlace(const CallExpr *Call, StringRef Cast, StringRef Left,
                   StringRef Right, FixBuilder &Fix) {
    WrittenText Written(context());
    RawToken Comma =
        Written.tokenAfter(Written.spelling(Call->getArg(0)->getEndLoc()));
    Fix.replace(Call->getCallee()->getSourceRange(), Cast);
    Fix.replace(
        {Call->getArg(0)->getBeginLoc(), Written.locationOf(Comma.Where)},
        Left);
    Fix.replace(Call->getArg(1)->getSourceRange(), Right);
  }
};

RegisterCheck<LegacyMul24Check> Entry({"cuda-legacy-mul24", CheckKind::Speed});

} // namespace
} // namespace warplint
