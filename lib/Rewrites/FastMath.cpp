// Uses the hardware's approximations, but only for arguments at which they are
// close: the others still go to the library's function.

#include "Rewrites/FloatCode.h"
#include <cmath>

using namespace clang;
using llvm::formatv;

namespace warplint {
namespace {

/// What a variant replaces, as a set of bits.
enum : unsigned {
  Exponentials = 1,
  /// Powers too. Near 1 their error is absolute, which some formulas magnify.
  Logarithms = 2,
  Angles = 4,
  Quotients = 8,
  Everything = 15
};

/// Up to here, `__sinf` is off by about as much as the angle's last bit.
constexpr StringRef LargestAngle = "64.0f";
/// An argument that a test repeats must stay readable.
constexpr size_t MaxRepeatedText = 80;

const Expr *withoutParentheses(const Expr *E) {
  const auto *Parens = dyn_cast<ParenExpr>(E->IgnoreImplicit());
  return Parens && Parens->getLParen().isFileID() ? Parens->getSubExpr() : E;
}

class FastMath : public Rewrite {
public:
  using Rewrite::Rewrite;

  Refusal checkLegality() override {
    for (const FunctionDecl *Function : editableFunctions(Model, Analysis))
      for (const Expr *E : expressionsOf(Function))
        if (unsigned Kind = kindOf(E);
            Kind && canEdit(E) && !realConstant(E, Context) && !isGeneric(E) &&
            !decidesExactly(E, Analysis)) {
          Found[Function].emplace_back(E, Kind);
          Kinds |= Kind;
        }
    if (Found.empty())
      return "it has no function or division with a cheaper form";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All;
    auto Add = [&](StringRef Key, StringRef What, int64_t Wanted) {
      Wanted &= Kinds;
      if (Wanted && llvm::none_of(All, [&](const Variant &Each) {
            return Each.Values[0] == Wanted;
          }))
        All.push_back({Key.str(), "use cheaper " + What.str(), {Wanted}});
    };
    Add("all", "forms of its functions and divisions", Everything);
    Add("functions", "forms of its functions", Everything & ~Quotients);
    Add("exponentials", "exponentials, logarithms and powers",
        Exponentials | Logarithms);
    Add("angles", "sines and cosines", Angles);
    Add("quotients", "divisions and roots", Quotients);
    Add("no-logarithms", "forms of all but its logarithms and powers",
        Everything & ~Logarithms);
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    for (auto &[Function, Places] : Found) {
      // What the host cannot run is written twice, statement by statement.
      llvm::MapVector<const Stmt *, CodeText> Twice;
      for (auto [E, Kind] : Places)
        if (Kind & Chosen.Values[0] && !isDeviceOnly(Function) && !suitsHost(E))
          Twice.try_emplace(statementOf(E), Unit, Fix);
      Fix.moveTo(Function->getBody()->getBeginLoc());
      std::optional<CodeText> InPlace;
      // Operands first, since an edit copies their text.
      for (auto [E, Kind] : llvm::reverse(Places)) {
        if (!(Kind & Chosen.Values[0]))
          continue;
        auto *Own = Twice.find(statementOf(E));
        if (Own == Twice.end() && !InPlace)
          InPlace = startRealEdits(Function, Unit, Fix);
        CodeText &Text = Own == Twice.end() ? *InPlace : Own->second;
        if (const auto *Division = dyn_cast<BinaryOperator>(E))
          editDivision(Division, Text, Fix);
        else
          editCall(cast<CallExpr>(E), Text, Fix);
      }
      if (InPlace)
        InPlace->applyInPlace();
      for (auto &[S, Text] : Twice)
        writeForDevice(S, Text, Fix);
    }
  }

private:
  /// The simple statement of a block that holds \p E, if there is one.
  const Stmt *statementOf(const Expr *E) const {
    const Stmt *S = E;
    while (isa<Expr, DeclStmt, ReturnStmt>(Analysis.parentOf(S)))
      S = Analysis.parentOf(S);
    return isa<CompoundStmt>(Analysis.parentOf(S)) &&
                   S->getBeginLoc().isFileID()
               ? S
               : nullptr;
  }

  static bool suitsHost(const Expr *E) {
    return mathFunction(E) == "pow" && !isSingle(E->getType());
  }

  void writeForDevice(const Stmt *S, const CodeText &Text,
                      FixBuilder &Fix) const {
    const WrittenText &Written = Unit.written();
    Span First = Written.spelling(S->getBeginLoc());
    bool SharesLine =
        Written.lineOf(First).Begin + Written.indentOf(First).size() <
        First.Begin;
    RawToken Next =
        Written.tokenAfter(findText(S->getSourceRange(), Unit).value_or(First));
    if (Next.Kind == tok::semi)
      Next = Written.tokenAfter(Next.Where);
    bool IsFollowed =
        Written.lineOf(Next.Where).Begin + Written.indentOf(Next.Where).size() <
        Next.Where.Begin;
    Fix.changesRounding();
    Fix.replaceStatement(
        S, formatv("{0}#ifdef __CUDA_ARCH__\n{1}\n#else\n{2}\n#endif{3}",
                   SharesLine ? "\n" : "", Text.text(Statements(S)),
                   CodeText(Unit, Fix).text(Statements(S)),
                   IsFollowed ? "\n" : ""));
  }

  /// Whether \p E and its operands are written out, and are expanded once.
  bool canEdit(const Expr *E) const {
    const FunctionDecl *Function = Analysis.functionOf(E);
    std::optional<Span> Where = findText(E->getSourceRange(), Unit);
    auto IsWritten = [&](const Expr *Part) {
      return findText(Part->getSourceRange(), Unit).has_value();
    };
    auto IsTwin = [&](const Stmt *S) {
      return S != E && S->getStmtClass() == E->getStmtClass() &&
             findText(S->getSourceRange(), Unit) == Where;
    };
    const auto *Division = dyn_cast<BinaryOperator>(E);
    const CallExpr *Call = Division ? rootIn(Division) : cast<CallExpr>(E);
    return Where && (!Call || llvm::all_of(Call->arguments(), IsWritten)) &&
           (!Division ||
            (IsWritten(Division->getLHS()) && IsWritten(Division->getRHS()) &&
             findText(Division->getOperatorLoc(), Unit))) &&
           (anchorOf(E).isFileID() || !contains(Function->getBody(), IsTwin)) &&
           (isDeviceOnly(Function) || suitsHost(E) || statementOf(E));
  }

  /// Whether other instances of a template compute \p E in another type.
  bool isGeneric(const Expr *E) const {
    const auto *Call = dyn_cast<CallExpr>(E);
    if ((Call && libraryCallee(Call).ends_with("f")) ||
        instancesOf(Kernel, Analysis).size() == 1)
      return false;
    return contains(E, [&](const Stmt *S) {
      const auto *Part = dyn_cast<Expr>(S);
      if (!Part ||
          !(isReal(Part->getType()) || Part->getType()->isRecordType()))
        return false;
      std::optional<SpelledType> Type =
          spellType(Part->getType(), Analysis.functionOf(E));
      return !Type || Type->IsDependent;
    });
  }

  bool canRepeat(const CallExpr *Call) const {
    const auto *Choice =
        dyn_cast_or_null<ConditionalOperator>(writtenParent(Call, Analysis));
    const auto *Fast =
        Choice ? dyn_cast<CallExpr>(Choice->getTrueExpr()) : nullptr;
    std::optional<Span> Where =
        Unit.written().locate(Call->getSourceRange(), anchorOf(Call));
    return !(Fast && libraryCallee(Fast).starts_with("__")) && Where &&
           Where->End - Where->Begin <= MaxRepeatedText &&
           Analysis.isPure(Call->getArg(0));
  }

  /// With such an exponent, a negative base gives NaN in any case.
  bool isFraction(const Expr *Exponent) const {
    std::optional<double> Value = realConstant(Exponent, Context);
    return Value && *Value != std::round(*Value) && std::isfinite(*Value);
  }

  bool isPositive(const Expr *Base) const {
    return realConstant(Base, Context).value_or(0) > 0;
  }

  static const CallExpr *rootIn(const BinaryOperator *Division) {
    const Expr *Divisor = Division->getRHS()->IgnoreParens();
    return mathFunction(Divisor) == "sqrt" ? cast<CallExpr>(Divisor) : nullptr;
  }

  unsigned kindOf(const Expr *E) const {
    if (const auto *Division = dyn_cast<BinaryOperator>(E)) {
      bool IsSlow = isSingle(E->getType()) &&
                    isSingle(Division->getRHS()->getType()) &&
                    !realConstant(Division->getRHS(), Context);
      return (Division->getOpcode() == BO_Div &&
              (IsSlow || rootIn(Division))) ||
                     (Division->getOpcode() == BO_DivAssign &&
                      isReal(E->getType()) && (IsSlow || rootIn(Division)) &&
                      Analysis.isPure(Division->getLHS()))
                 ? +Quotients
                 : 0;
    }
    StringRef Name = mathFunction(E);
    if (Name.empty())
      return 0;
    const auto *Call = cast<CallExpr>(E);
    if (Name == "pow" && isReal(Call->getArg(1)->getType()) &&
        !isSingle(E->getType()))
      return isFraction(Call->getArg(1)) ? +Logarithms : 0;
    if (!isSingle(Call->getArg(0)->getType()))
      return 0;
    if (llvm::is_contained({"exp", "exp10", "log", "log2", "log10"}, Name))
      return Name.starts_with("exp") ? Exponentials : Logarithms;
    if (Name == "pow") {
      const Expr *Exponent = Call->getArg(1);
      bool IsWhole = Exponent->IgnoreImpCasts()->getType()->isIntegerType() ||
                     realConstant(Exponent, Context);
      return isFraction(Exponent) || (!IsWhole && canRepeat(Call)) ? +Logarithms
                                                                   : 0;
    }
    if (llvm::is_contained({"sin", "cos", "sincos"}, Name))
      // Near zero, the error of `__sinf` is absolute.
      return canRepeat(Call) &&
                     !isInQuotient(Call, /*AsDivisor=*/false, Analysis)
                 ? +Angles
                 : 0;
    const auto *Around =
        dyn_cast_or_null<BinaryOperator>(Analysis.parentOf(Call));
    return Name == "sqrt" &&
                   !(Around && kindOf(Around) && rootIn(Around) == Call)
               ? +Quotients
               : 0;
  }

  void editDivision(const BinaryOperator *Division, CodeText &Text,
                    FixBuilder &Fix) const {
    const FunctionDecl *Function = Analysis.functionOf(Division);
    if (const CallExpr *Root = rootIn(Division)) {
      Text.replace(Division->getOperatorLoc(),
                   Division->isAssignmentOp() ? "*=" : "*");
      Text.replace(Division->getRHS()->getSourceRange(),
                   mathName("r" + libraryCallee(Root), Function, Unit, Fix) +
                       "(" + Text.text(Root->getArg(0)) + ")");
      return;
    }
    auto Operand = [&](const Expr *E) {
      return Text.text(withoutParentheses(E), Precedence::Assignment);
    };
    std::string Quotient =
        formatv("{0}({1}, {2})", mathName("__fdividef", Function, Unit, Fix),
                Operand(Division->getLHS()), Operand(Division->getRHS()));
    if (Division->isAssignmentOp())
      Text.replace(Division, Text.text(Division->getLHS()) + " = " + Quotient,
                   Precedence::Assignment);
    else
      Text.replace(Division, Quotient);
  }

  void editCall(const CallExpr *Call, CodeText &Text, FixBuilder &Fix) const {
    auto Library = [&](const Twine &Name) {
      return mathName(Name, Analysis.functionOf(Call), Unit, Fix);
    };
    StringRef Name = mathFunction(Call);
    const Expr *First = Call->getArg(0);
    // Unlike `x * rsqrtf(x)`, this is right at zero and at infinity.
    if (Name == "sqrt")
      return Text.replace(Call,
                          formatv("{0}(1.0f, {1}({2}))", Library("__fdividef"),
                                  Library("rsqrtf"), Text.text(First)));
    if (Name == "pow" && !isSingle(Call->getType())) {
      std::string Base =
          isSingle(First->IgnoreImpCasts()->getType())
              ? "(double)" + Text.text(First, Precedence::Unary)
              : Text.text(withoutParentheses(First), Precedence::Assignment);
      return Text.replace(Call,
                          formatv("{0}({1} * {2}({3}))", Library("exp"),
                                  Text.text(withoutParentheses(Call->getArg(1)),
                                            Precedence::Multiplicative),
                                  Library("log"), Base));
    }

    std::string Intrinsic = Library("__" + Name + "f"), Test;
    if (llvm::is_contained({"sin", "cos", "sincos"}, Name))
      Test = formatv("{0}({1}) < {2}", Library("fabsf"), Text.text(First),
                     LargestAngle);
    else if (Name == "pow" && !isFraction(Call->getArg(1)) &&
             !isPositive(First))
      Test = Text.text(First, Precedence::Shift) + " > 0.0f";
    if (Test.empty() && Text.canReach(Call->getCallee()->getSourceRange()))
      return Text.replace(Call->getCallee()->getSourceRange(), Intrinsic);
    std::vector<std::string> Arguments;
    for (const Expr *Each : Call->arguments())
      Arguments.push_back(Text.text(Each));
    if (Test.empty())
      return Text.replace(Call,
                          Intrinsic + "(" + llvm::join(Arguments, ", ") + ")");
    Text.replace(Call,
                 formatv("{0} ? {1}({2}) : {3}", Test, Intrinsic,
                         llvm::join(Arguments, ", "), Text.text(Call)),
                 Precedence::Conditional);
  }

  llvm::MapVector<const FunctionDecl *,
                  std::vector<std::pair<const Expr *, unsigned>>>
      Found;
  unsigned Kinds = 0;
};

RegisterRewrite<FastMath> Entry("fast-math",
                                "cheaper floating-point functions");

} // namespace
} // namespace warplint
