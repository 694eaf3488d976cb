#include "Checks/Correctness/Widening.h"
#include "Edit/EditedUnit.h"
#include "Edit/NameLookup.h"
#include "Edit/Operands.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace warplint {

std::string spellInteger(QualType Type, const ASTContext &Context) {
  Type = Type.getUnqualifiedType();
  if (const auto *Alias = Type->getAs<TypedefType>();
      Alias &&
      Alias->getDecl()
          ->getDeclContext()
          ->getRedeclContext()
          ->isTranslationUnit() &&
      !Alias->getDecl()->getName().starts_with("_"))
    return Alias->getDecl()->getNameAsString();
  if (Context.hasSameType(Type, Context.getSizeType()))
    return "size_t";
  return Type.getCanonicalType().getAsString();
}

StringRef wideTypeFor(QualType Narrow) {
  return Narrow->isSignedIntegerType() ? "long long" : "size_t";
}

static void requireVisible(StringRef Type, const Expr *At, FixBuilder &Fix) {
  const FunctionDecl *Function = Fix.unit().analysis().functionOf(At);
  if (Function &&
      Fix.unit().namesIn(outermostFunction(Function)).Declared.contains(Type))
    Fix.giveUp("the function has another '" + Type + "'");
}

void widenOperations(ArrayRef<const BinaryOperator *> Operations,
                     StringRef Type, FixBuilder &Fix) {
  for (const BinaryOperator *Operation : Operations) {
    requireVisible(Type, Operation, Fix);
    // In `a * b * c`, a cast of `a` does it.
    for (const BinaryOperator *Left;
         (Left = dyn_cast<BinaryOperator>(
              Operation->getLHS()->IgnoreImpCasts())) &&
         Left->getOpcode() == BO_Mul;)
      Operation = Left;
    Fix.parenthesize(Operation->getLHS(), Precedence::Unary);
    Fix.insertBefore(Operation->getLHS()->getBeginLoc(), "(" + Type + ")");
  }
}

void dropCast(const ExplicitCastExpr *Cast, const Expr *Narrow,
              FixBuilder &Fix) {
  const Expr *Inner = Narrow->IgnoreParens();
  if (!Cast->getBeginLoc().isFileID() || !Cast->getEndLoc().isFileID() ||
      !Narrow->getBeginLoc().isFileID() ||
      (isa<CStyleCastExpr>(Cast) &&
       cast<ParenExpr>(Narrow)->getSubExpr() != Inner) ||
      (!isa<CStyleCastExpr>(Cast) && Narrow != Inner))
    return;
  Fix.replace(Cast->getBeginLoc(), "");
  Fix.replaceBetween(Cast->getBeginLoc(), Inner->getBeginLoc(), "");
  Fix.replaceBetween(Inner->getEndLoc(), Cast->getEndLoc(), "");
  Fix.replace(Cast->getEndLoc(), "");
  Fix.setPrecedence(Cast, precedenceOf(Inner));
}

/// Whether \p Variable, or a sum that it is a part of, may be below zero.
static bool needsSign(const VarDecl *Variable, DeviceAnalysis &Analysis) {
  auto Subtracts = [](const Stmt *S) {
    const auto *Unary = dyn_cast<UnaryOperator>(S);
    const auto *Binary = dyn_cast<BinaryOperator>(S);
    return Unary ? Unary->getOpcode() == UO_Minus || Unary->isDecrementOp()
                 : Binary && llvm::is_contained({BO_Sub, BO_SubAssign},
                                                Binary->getOpcode());
  };
  return contains(Variable->getInit(), Subtracts) ||
         llvm::any_of(Analysis.usesOf(Variable), [&](const Expr *Use) {
           const Expr *Whole = wholeAround(Use, Analysis);
           const Stmt *User = Analysis.parentOf(Whole);
           return !isOffset(Whole, Analysis) &&
                  (contains(Whole, Subtracts) || (User && Subtracts(User)));
         });
}

void widenVariable(const VarDecl *Variable, StringRef Type, bool IsUnsigned,
                   FixBuilder &Fix, DeviceAnalysis &Analysis) {
  const auto *Declaration =
      dyn_cast_or_null<DeclStmt>(Analysis.parentOf(Variable->getInit()));
  if (!Declaration || !Declaration->isSingleDecl() ||
      Analysis.escapes(Variable) ||
      Variable->getType()->getAs<SubstTemplateTypeParmType>())
    return Fix.giveUp("the type of '" + Variable->getName() +
                      "' is not its own");
  bool LosesSign = IsUnsigned && Variable->getType()->isSignedIntegerType() &&
                   !Variable->getType()->getContainedAutoType();
  if (LosesSign && needsSign(Variable, Analysis)) {
    Type = wideTypeFor(Variable->getType());
    LosesSign = false;
  }
  if (!Variable->getType()->getContainedAutoType()) {
    SourceRange Written = Variable->getTypeSourceInfo()
                              ->getTypeLoc()
                              .getUnqualifiedLoc()
                              .getSourceRange();
    if (StringRef(Fix.text(Written)).contains("const"))
      return Fix.giveUp("its type is written in parts");
    requireVisible(Type, Variable->getInit(), Fix);
    Fix.replace(Written, Type);
  }
  if (Variable->getType()->isSignedIntegerType() &&
      contains(Variable->getInit(), [](const Stmt *S) {
        std::optional<Binary> Difference = asBinary(S, BO_Sub);
        return Difference && Difference->Node->getType()->isSpecificBuiltinType(
                                 BuiltinType::UInt);
      }))
    Fix.unsafeUnless("no difference in its first value is below zero");
  Fix.unsafeUnless("every use of '" + Variable->getName() + "' suits 64 bits" +
                   (LosesSign ? " without a sign" : ""));
}

const Expr *wholeAround(const Expr *Part, DeviceAnalysis &Analysis) {
  for (;;) {
    const auto *User = dyn_cast_or_null<Expr>(Analysis.parentOf(Part));
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(User);
    if (!(isa_and_nonnull<ParenExpr, ImplicitCastExpr>(User) ||
          (Binary &&
           (Binary->isAdditiveOp() || Binary->getOpcode() == BO_Mul))) ||
        !User->getType()->isIntegerType())
      return Part;
    Part = User;
  }
}

const VarDecl *variableGiven(const Expr *Whole, DeviceAnalysis &Analysis) {
  if (const auto *Declaration =
          dyn_cast_or_null<DeclStmt>(Analysis.parentOf(Whole)))
    for (const Decl *D : Declaration->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D);
          Variable && Variable->getInit() == Whole)
        return Variable;
  return nullptr;
}

bool isOffset(const Expr *Whole, DeviceAnalysis &Analysis) {
  const Stmt *User = Analysis.parentOf(Whole);
  const auto *Sum = dyn_cast_or_null<BinaryOperator>(User);
  return isa_and_nonnull<ArraySubscriptExpr>(User) ||
         (Sum && Sum->getType()->isPointerType() &&
          (Sum->isAdditiveOp() || Sum->getOpcode() == BO_AddAssign));
}

} // namespace warplint
