// Computes the sine and cosine of one angle together, and takes pi out of
// angles, which spares the costly reduction of their range.

#include "Rewrites/FloatCode.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace clang;
using llvm::formatv;

namespace warplint {
namespace {

const Expr *angleOf(const Expr *Call) {
  return cast<CallExpr>(Call)->getArg(0);
}

/// A factor of an angle that is a small multiple of pi.
struct PiFactor {
  const Expr *Code;
  std::string Multiple;
};

struct AngleUses {
  const FunctionDecl *Function;
  std::vector<SharedValue> Pairs;
  /// The other calls, whose angle has pi as a factor.
  std::vector<const Expr *> WithPi;
};

class SineAndCosine : public Rewrite {
public:
  using Rewrite::Rewrite;

  Refusal checkLegality() override {
    for (const FunctionDecl *Function : editableFunctions(Model, Analysis)) {
      if (!isDeviceOnly(Function))
        continue;
      std::vector<const Expr *> Calls;
      for (const Expr *E : expressionsOf(Function))
        if (llvm::is_contained({"sin", "cos", "sincos"}, mathFunction(E)) &&
            E->getBeginLoc().isFileID() && E->getEndLoc().isFileID() &&
            !realConstant(angleOf(E), Context) && !isSlowPath(E) &&
            !decidesExactly(E, Analysis) &&
            // Without pi, a zero is exact, and a quotient by it infinite.
            !(piIn(angleOf(E)) &&
              isInQuotient(E, /*AsDivisor=*/true, Analysis)))
          Calls.push_back(E);
      AngleUses Found{Function, pairsIn(Function, Calls)};
      for (const Expr *E : Calls)
        if (piIn(angleOf(E)) && llvm::none_of(Found.Pairs, [&](auto &Pair) {
              return llvm::is_contained(Pair.Uses, E);
            }))
          Found.WithPi.push_back(E);
      if (!Found.Pairs.empty() || !Found.WithPi.empty())
        All.push_back(std::move(Found));
    }
    if (All.empty())
      return "it has no sine and cosine of one angle, and no angle with pi";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    return {{"all", "use sincos, and sinpi and its kin", {}}};
  }

  void edit(const Variant &, FixBuilder &Fix) override {
    for (const AngleUses &Each : All) {
      CodeText Text = startRealEdits(Each.Function, Unit, Fix);
      for (const Expr *Call : Each.WithPi)
        Text.replace(cast<CallExpr>(Call)->getCallee()->getSourceRange(),
                     rewriteAngle(mathFunction(Call), Call, Text, Fix));
      llvm::MapVector<const Stmt *, std::vector<std::string>> Definitions;
      for (const SharedValue &Pair : Each.Pairs)
        Definitions[Pair.Before].push_back(
            join(Pair, Each.Function, Text, Fix));
      for (auto &[Before, Lines] : Definitions)
        Fix.insertStatementBefore(Before, llvm::join(Lines, "\n"));
      Text.applyInPlace();
    }
  }

private:
  /// Whether \p Call only serves the angles that an intrinsic cannot.
  bool isSlowPath(const Expr *Call) const {
    const auto *Choice =
        dyn_cast_or_null<ConditionalOperator>(writtenParent(Call, Analysis));
    const auto *Fast =
        Choice ? dyn_cast<CallExpr>(Choice->getTrueExpr()) : nullptr;
    return Fast && libraryCallee(Fast).starts_with("__");
  }

  std::vector<SharedValue> pairsIn(const FunctionDecl *Function,
                                   std::vector<const Expr *> Calls) const {
    llvm::erase_if(Calls, [](auto *E) { return mathFunction(E) == "sincos"; });
    return shareValues(
        Function, Calls, angleOf,
        [&](const SharedValue &Group) {
          return !crossesDirective(Group, Unit) &&
                 !llvm::all_equal(llvm::map_range(Group.Uses, mathFunction));
        },
        Analysis);
  }

  std::optional<PiFactor> piIn(const Expr *Angle) const {
    const Expr *E = Angle->IgnoreParenImpCasts();
    const auto *Product = dyn_cast<BinaryOperator>(E);
    if (std::optional<double> Value = realConstant(E, Context);
        Value && namesOnlyPi(E)) {
      double Halves = *Value / llvm::numbers::pi * 2,
             Whole = std::round(Halves);
      // Only pi as closely as its type can hold it, not 3.14.
      if (Whole < 1 || Whole > 16 ||
          std::abs(Halves / Whole - 1) >
              (isSingle(E->getType()) ? 1e-7 : 1e-15))
        return std::nullopt;
      return PiFactor{
          Angle->IgnoreImpCasts(),
          formatv("{0:f1}{1}", Whole / 2, isSingle(E->getType()) ? "f" : "")};
    }
    if (!Product || Product->getOperatorLoc().isMacroID() ||
        (Product->getOpcode() != BO_Mul && Product->getOpcode() != BO_Div))
      return std::nullopt;
    std::optional<PiFactor> Left = piIn(Product->getLHS());
    return Left || Product->getOpcode() == BO_Div ? Left
                                                  : piIn(Product->getRHS());
  }

  /// Any other name in a constant is there to be changed.
  bool namesOnlyPi(const Expr *E) const {
    E = E->IgnoreParenCasts();
    const auto *Both = dyn_cast<BinaryOperator>(E);
    if (Both && Both->getOperatorLoc().isFileID())
      return namesOnlyPi(Both->getLHS()) && namesOnlyPi(Both->getRHS());
    if (E->getBeginLoc().isFileID() && isa<IntegerLiteral, FloatingLiteral>(E))
      return true;
    const SourceManager &Sources = Context.getSourceManager();
    StringRef Name =
        Lexer::getSourceText(Sources.getExpansionRange(E->getSourceRange()),
                             Sources, Context.getLangOpts());
    return Name.contains_insensitive("pi") || Name.contains_insensitive("tau");
  }

  /// Takes pi out of \p Call's angle, and gives the function that then fits.
  std::string rewriteAngle(StringRef Stem, const Expr *Call, CodeText &Text,
                           FixBuilder &Fix) const {
    std::optional<PiFactor> Pi = piIn(angleOf(Call));
    if (Pi)
      Text.replace(Pi->Code->getSourceRange(), Pi->Multiple);
    // Without its suffix, the name fits each type of a template.
    bool HasSuffix = libraryCallee(cast<CallExpr>(Call)).ends_with("f");
    return mathName(Stem + (Pi ? "pi" : "") + (HasSuffix ? "f" : ""),
                    Analysis.functionOf(Call), Unit, Fix);
  }

  std::string join(const SharedValue &Pair, const FunctionDecl *Function,
                   CodeText &Text, FixBuilder &Fix) const {
    const Expr *First = Pair.Uses[0], *Angle = angleOf(First);
    CodeText Own(Unit, Fix);
    std::string Both = rewriteAngle("sincos", First, Own, Fix);
    std::string Sine = unusedName("sine", Function, anchorOf(First), Unit);
    std::string Cosine = unusedName("cosine", Function, anchorOf(First), Unit);
    for (const Expr *Call : Pair.Uses)
      Text.replace(Call, mathFunction(Call) == "sin" ? Sine : Cosine);
    std::optional<SpelledType> Type = spellType(Angle->getType(), Function);
    if (!Type)
      Fix.giveUp("the type of an angle has no name here");
    return formatv("{0} {1}, {2};\n{3}({4}, &{1}, &{2});",
                   Type ? Type->Text : "", Sine, Cosine, Both, Own.text(Angle));
  }

  std::vector<AngleUses> All;
};

RegisterRewrite<SineAndCosine>
    Entry("sincos", "sine and cosine together, and without pi");

} // namespace
} // namespace warplint
