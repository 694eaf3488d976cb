#include "Checks/Check.h"
#include "Edit/Operands.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Larger counts place fields in a word, and their factors are hard to read.
constexpr int MaxCount = 20;
/// How many variables a value is followed through on its way to an index.
constexpr unsigned MaxVariables = 2;

/// Finds `a[(i << 2) + k]`, a shift that scales an index.
class ShiftForMultiplyCheck : public Check {
public:
  using Check::Check;

  void registerMatchers(MatchFinder *Finder) override {
    matchOperators(Finder, {"<<"}, "shift");
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    std::optional<Binary> Shift = asBinary(Nodes.getNodeAs<Expr>("shift"));
    if (!Shift)
      return;
    std::optional<int64_t> Count = constantValue(Shift->Right, context());
    if (!Count || *Count < 1 || *Count > MaxCount)
      return;
    QualType Type = writtenType(Shift->Left);
    if (Type->isBooleanType() ||
        !(Type->isIntegerType() || Type->isDependentType()) ||
        isCompileTime(Shift->Left, context()) || movesBits(*Shift, *Count) ||
        !reachesIndex(Shift->Node, MaxVariables))
      return;

    FixBuilder Fix = startFix(Shift->Node);
    Fix.holdsForAnyValues();
    std::string Factor = std::to_string(1 << *Count);
    bool IsNamed = !isSpelledOut(Shift->Right, Fix);
    if (IsNamed && isParameter(Shift->Right))
      return;
    if (IsNamed)
      Fix.giveUp("the factor should follow " + quote(Shift->Right));
    Fix.parenthesize(Shift->Left, Precedence::Multiplicative);
    Fix.replace(Shift->Operator, "*");
    Fix.replace(Shift->Right->getSourceRange(), Factor);
    Fix.setPrecedence(Shift->Node, Precedence::Multiplicative);
    if (Type->isDependentType())
      Fix.unsafeUnless(quote(Shift->Left) + " is an integer");
    report(Shift->Node, Severity::Note,
           llvm::formatv("a shift scales the index {0}; multiplying by {1} "
                         "reads better and compiles the same",
                         quote(Shift->Left), Factor))
        .advise(IsNamed ? "multiply by a named constant for " + Factor : "")
        .groupAs("a shift scales an index; a multiplication reads better and "
                 "compiles the same")
        .fix(std::move(Fix));
  }

  /// Whether \p Count comes from a template's or a macro's argument.
  bool isParameter(const Expr *Count) const {
    const SourceManager &Sources = context().getSourceManager();
    return contains(Count, [&](const Stmt *S) {
      return isa<SubstNonTypeTemplateParmExpr>(S) ||
             (isa<IntegerLiteral>(S) &&
              Sources.isMacroArgExpansion(S->getBeginLoc()));
    });
  }

  /// Rounding down, hashing and assembling bytes are about bits after all.
  bool movesBits(const Binary &Shift, int64_t Count) const {
    if (std::optional<Binary> Down = asBinary(Shift.Left, BO_Shr))
      if (constantValue(Down->Right, context()) == Count)
        return true;
    std::optional<Binary> Sum = asBinary(userOf(Shift.Node, analysis()));
    if (!Sum || !BinaryOperator::isAdditiveOp(Sum->Opcode))
      return false;
    bool IsLeft = Sum->Left->IgnoreParenImpCasts() == Shift.Node;
    const Expr *Other = IsLeft ? Sum->Right : Sum->Left;
    if (Count % 8 == 0 && writtenType(Shift.Left)->isCharType() &&
        !writtenType(Other)->isPointerType())
      return true;
    return isSameExpr(Other, Shift.Left, context());
  }

  static bool isAddress(const Expr *E) {
    return E->getType()->isPointerType() || E->getType()->isArrayType();
  }

  /// Whether arithmetic alone leads from \p E to a subscript or an offset.
  bool reachesIndex(const Expr *E, unsigned Variables) const {
    for (unsigned Steps = 0; Steps < MaxNesting; ++Steps) {
      const Stmt *User = userOf(E, analysis());
      auto Is = [&](const Expr *Operand) {
        return Operand->IgnoreParenImpCasts() == E;
      };
      if (!User)
        return false;
      if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(User))
        return Is(Subscript->getRHS());
      if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(User);
          Call && Call->getOperator() == OO_Subscript)
        return !Is(Call->getArg(0));
      if (const auto *Declarations = dyn_cast<DeclStmt>(User))
        return llvm::any_of(Declarations->decls(), [&](const Decl *D) {
          const auto *Variable = dyn_cast<VarDecl>(D);
          return Variable && Variable->hasInit() && Is(Variable->getInit()) &&
                 isIndexVariable(Variable, Variables);
        });

      if (std::optional<Binary> Op = asBinary(User)) {
        bool Adds = llvm::is_contained(
            {BO_Add, BO_Sub, BO_AddAssign, BO_SubAssign}, Op->Opcode);
        if (Adds && (isAddress(Op->Left) || isAddress(Op->Right)))
          return true;
        if (BinaryOperator::isAssignmentOp(Op->Opcode)) {
          const VarDecl *Target = asVariable(Op->Left);
          // `step = step << 1` doubles a stride, as `step <<= 1` does.
          return Target && (Adds || Op->Opcode == BO_Assign) &&
                 !mentions(Op->Right, Target) && !Is(Op->Left) &&
                 isIndexVariable(Target, Variables);
        }
        if (!Adds && !BinaryOperator::isMultiplicativeOp(Op->Opcode))
          return false;
      } else if (const auto *Choice = dyn_cast<ConditionalOperator>(User)) {
        if (Is(Choice->getCond()))
          return false;
      } else if (!isa<ExplicitCastExpr>(User)) {
        return false;
      }
      E = cast<Expr>(User);
    }
    return false;
  }

  bool isIndexVariable(const VarDecl *Variable, unsigned Variables) const {
    if (!Variables || !Variable->hasLocalStorage())
      return false;
    auto [Known, IsNew] = IndexVariables.try_emplace({Variable, Variables});
    if (IsNew)
      Known->second =
          llvm::any_of(analysis().usesOf(Variable), [&](const Expr *Use) {
            return reachesIndex(Use, Variables - 1);
          });
    return Known->second;
  }

  mutable std::map<std::pair<const VarDecl *, unsigned>, bool> IndexVariables;
};

RegisterCheck<ShiftForMultiplyCheck> Entry({"cuda-shift-for-multiply",
                                            CheckKind::Style});

} // namespace
} // namespace warplint
