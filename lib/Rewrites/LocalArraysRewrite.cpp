// One subscript that is only known at run time puts a whole local array into
// memory. Selects in its place let the array stay in registers.

#include "Rewrites/CodeText.h"
#include "Rewrites/Rewrite.h"

using namespace clang;

namespace warplint {
namespace {

constexpr uint64_t MaxElements = 32;

class LocalArraysRewrite : public Rewrite {
public:
  using Rewrite::Rewrite;

  Refusal checkLegality() override {
    llvm::MapVector<const VarDecl *, llvm::SetVector<const Stmt *>> Varying;
    for (const Event &Next : Model.Events) {
      const Atom *Base = Next.isAccess() && Next.Space == MemorySpace::Local
                             ? Next.Address.base()
                             : nullptr;
      if (Base && Base->Variable && isSmallArray(Base->Variable) &&
          !isFixed(Next))
        Varying[Base->Variable].insert(Next.Code);
    }
    for (const auto &[Array, Places] : Varying)
      if (llvm::all_of(Places, [&, Array = Array](const Stmt *S) {
            return canSelect(S, Array);
          }))
        for (const Stmt *S : Places)
          Elements.push_back(cast<ArraySubscriptExpr>(S));
    if (Elements.empty())
      return "no small local array has a subscript that selects could replace";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    return {{"selects", "keep small local arrays in registers, by selects"}};
  }

  void edit(const Variant &, FixBuilder &Fix) override {
    CodeText Text(Unit, Fix);
    std::string Slot = Fix.freshName("slot"), Value = Fix.freshName("element");
    // A value that is stored may itself pick from an array.
    llvm::stable_sort(Elements, [&](auto *A, auto *B) {
      return !updateOf(A) && updateOf(B);
    });
    llvm::SmallPtrSet<const Stmt *, 4> Updates;
    for (const ArraySubscriptExpr *Element : Elements) {
      const VarDecl *Array = asVariable(Element->getBase());
      std::string Name = Array->getNameAsString();
      std::string Each =
          llvm::formatv("#pragma unroll\nfor (int {0} = 0; {0} < {1}; ++{0})",
                        Slot, lengthOf(Array, Fix));
      std::string Chosen =
          llvm::formatv("{0} == {1}", Slot, indexOf(Element, Text));
      std::string Cell = llvm::formatv("{0}[{1}]", Name, Slot);
      if (const Expr *Update = updateOf(Element)) {
        std::string Loop = llvm::formatv(
            "{0}{1} = {2} ? {3} : {1};", Each + "\n" + Fix.indentStep(), Cell,
            Chosen, newValue(Update, Cell, Array, Text, Fix));
        Fix.replaceStatement(Update,
                             isa<CompoundStmt>(Analysis.parentOf(Update))
                                 ? Loop
                                 : braced("", Loop, Fix.indentStep()));
        Updates.insert(Update);
        continue;
      }
      std::string Picked = Fix.freshName(Name + "_picked", Element);
      // The compiler would turn a load under the test back into a subscript.
      Fix.insertStatementBefore(
          statementOf(Element),
          llvm::formatv("auto {0} = {1}[0];\n", Picked, Name) +
              braced(Each,
                     llvm::formatv("const auto {0} = {1};\nif ({2}) {3} = {0};",
                                   Value, Cell, Chosen, Picked),
                     Fix.indentStep()));
      Text.replace(Element, Picked);
    }
    for (const ArraySubscriptExpr *Element : Elements)
      if (!Updates.contains(statementOf(Element)))
        Fix.replace(Element->getSourceRange(), Text.text(Element));
  }

private:
  bool isSmallArray(const VarDecl *Variable) const {
    const ConstantArrayType *Type =
        Context.getAsConstantArrayType(Variable->getType());
    return Type && Type->getElementType()->isArithmeticType() &&
           !Type->getElementType().isVolatileQualified() &&
           Type->getZExtSize() <= MaxElements &&
           Variable->getParentFunctionOrMethod() == Kernel;
  }

  /// Whether the offset is a constant once loops of constant length are
  /// unrolled.
  static bool isFixed(const Event &Access) {
    auto IsOpen = [](const Atom *Part) {
      return Part->Is != Atom::Round && Part->Is != Atom::Address &&
             Part->Is < Atom::Divide;
    };
    return !Access.Address.reaches(IsOpen) &&
           llvm::none_of(Access.regions(), [&](const Region *Around) {
             return Around->Is == Region::Loop &&
                    Access.Address.reaches(Around->Round) &&
                    Around->Condition.reaches(IsOpen);
           });
  }

  const Stmt *statementOf(const Stmt *S) const {
    while (isa<Expr>(S) && !standsAlone(S, Analysis))
      S = Analysis.parentOf(S);
    return S;
  }

  const Expr *updateOf(const ArraySubscriptExpr *Element) const {
    const Stmt *Parent = Analysis.parentOf(Element);
    return assignedBy(Parent) == Element ? cast<Expr>(Parent) : nullptr;
  }

  bool canSelect(const Stmt *Place, const VarDecl *Array) const {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Place);
    if (!Element || asVariable(Element->getBase()) != Array ||
        Analysis.functionOf(Element) != Kernel ||
        Element->getBeginLoc().isMacroID() ||
        !Element->getIdx()->getType()->isIntegerType() ||
        contains(Element->getIdx(), [&](const Stmt *S) {
          const auto *Inner = dyn_cast<ArraySubscriptExpr>(S);
          return Inner && containingVariable(Inner);
        }))
      return false;
    const Stmt *Whole = statementOf(Element);
    const Expr *Update = updateOf(Element);
    if (Update ? Update != Whole
               : !isa<ImplicitCastExpr>(Analysis.parentOf(Element)))
      return false;
    // The subscript is then evaluated first, and on every path.
    const auto *Declaration = dyn_cast<DeclStmt>(Whole);
    // An update tests it again after each store, which must not change it.
    const Expr *Index = Element->getIdx();
    if (mentions(Index, Array) ||
        (Analysis.escapes(Array) && (Analysis.effectsOf(Index).ReadsMemory ||
                                     contains(Index, llvm::IsaPred<CallExpr>))))
      return false;
    return (isa<Expr>(Whole) || (Declaration && Declaration->isSingleDecl() &&
                                 standsAlone(Whole, Analysis))) &&
           llvm::all_of(Whole->children(),
                        [&](const Stmt *Part) {
                          return Analysis.effectsOf(Part).isPure();
                        }) &&
           (Update || !Analysis.effectsOf(Element->getIdx()).ReadsMemory);
  }

  std::string indexOf(const ArraySubscriptExpr *Element,
                      const CodeText &Text) const {
    bool IsSigned = Element->getIdx()->getType()->isSignedIntegerType();
    return (IsSigned ? "" : "(int)") +
           Text.text(Element->getIdx(),
                     IsSigned ? Precedence::Shift : Precedence::Unary);
  }

  /// Whether the kernel declares a namesake of something in \p E.
  bool mayBeHidden(const Expr *E) const {
    return contains(E, [&](const Stmt *S) {
      const auto *Name = dyn_cast<DeclRefExpr>(S);
      return Name && contains(body(), [&](const Stmt *Part) {
               const auto *Declaration = dyn_cast<DeclStmt>(Part);
               return Declaration &&
                      llvm::any_of(Declaration->decls(), [&](const Decl *D) {
                        const auto *Other = dyn_cast<NamedDecl>(D);
                        return Other && Other != Name->getDecl() &&
                               Other->getDeclName() ==
                                   Name->getDecl()->getDeclName();
                      });
             });
    });
  }

  std::string lengthOf(const VarDecl *Array, FixBuilder &Fix) const {
    auto Written = Array->getTypeSourceInfo()
                       ->getTypeLoc()
                       .getUnqualifiedLoc()
                       .getAs<ArrayTypeLoc>();
    if (Written && Written.getSizeExpr() && mayBeHidden(Written.getSizeExpr()))
      return llvm::formatv("int(sizeof({0}) / sizeof({0}[0]))",
                           Array->getName());
    if (Written && Written.getSizeExpr())
      return Fix.operand(Written.getSizeExpr(), Precedence::Shift);
    return std::to_string(
        Context.getAsConstantArrayType(Array->getType())->getZExtSize());
  }

  std::string newValue(const Expr *Update, StringRef Cell, const VarDecl *Array,
                       const CodeText &Text, FixBuilder &Fix) const {
    const auto *Binary = dyn_cast<BinaryOperator>(Update);
    if (!Binary)
      return (Cell +
              (cast<UnaryOperator>(Update)->isIncrementOp() ? " + 1" : " - 1"))
          .str();
    // `?:` would convert the old value to the type of the new one, and back.
    QualType Type = Context.getAsArrayType(Array->getType())->getElementType();
    QualType Given = Binary->getRHS()->IgnoreImpCasts()->getType();
    if (!Context.hasSameUnqualifiedType(Type, Given) &&
        !(Given->isIntegerType() && Context.getTypeSize(Given) <= 32))
      Fix.giveUp("a value of another type is stored in the array");
    if (!Binary->isCompoundAssignmentOp())
      return Text.text(Binary->getRHS(), Precedence::Conditional);
    return llvm::formatv("{0} {1} {2}", Cell,
                         Binary->getOpcodeStr().drop_back(),
                         Text.text(Binary->getRHS(), Precedence::Unary));
  }

  std::vector<const ArraySubscriptExpr *> Elements;
};

RegisterRewrite<LocalArraysRewrite> Entry("local-arrays",
                                          "small local arrays in registers");

} // namespace
} // namespace warplint
