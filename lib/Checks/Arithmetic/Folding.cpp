#include "Checks/Arithmetic/Folding.h"
#include "Analysis/SettledValue.h"
#include "Edit/Operands.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace warplint {

/// Whether \p Use names the counter of a loop that the compiler unrolls in
/// full.
static bool isUnrolledCounter(const Expr *Use, DeviceAnalysis &Analysis) {
  constexpr unsigned Always = 8, OnRequest = 64;
  for (const Stmt *Loop = Analysis.enclosingLoop(Use); Loop;
       Loop = Analysis.enclosingLoop(Loop)) {
    const auto *For = dyn_cast<ForStmt>(Loop);
    const auto *Start =
        For ? dyn_cast_or_null<DeclStmt>(For->getInit()) : nullptr;
    if (!Start || !llvm::is_contained(Start->decls(), asVariable(Use)))
      continue;
    const auto *Attributed =
        dyn_cast_or_null<AttributedStmt>(Analysis.parentOf(For));
    const auto *Hint =
        Attributed ? dyn_cast<LoopHintAttr>(Attributed->getAttrs().front())
                   : nullptr;
    if (Hint && Hint->getState() != LoopHintAttr::Enable)
      return false;
    return !roundsOf(For, Hint ? OnRequest : Always, Analysis).empty();
  }
  return false;
}

/// What \p Variable is given: one value, or an argument in each call that is
/// inlined. Empty if that is not known.
static SmallVector<const Expr *, 2> valuesOf(const VarDecl *Variable,
                                             DeviceAnalysis &Analysis) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(Variable);
  if (const Expr *Value =
          Parameter ? nullptr : Analysis.singleDefinition(Variable))
    return {Value};
  const auto *Function =
      Parameter ? dyn_cast<FunctionDecl>(Parameter->getDeclContext()) : nullptr;
  if (!Function || Analysis.isEverChanged(Parameter) ||
      Analysis.hasUnknownCallers(Function) ||
      Function->hasAttr<NoInlineAttr>() ||
      (Function->isExternallyVisible() && !Function->isInlined()))
    return {};
  SmallVector<const Expr *, 2> Arguments;
  for (const Expr *Call : Analysis.callsOf(Function).take_front(MaxNesting + 1))
    Arguments.push_back(
        DeviceAnalysis::argumentOf(Call, Parameter->getFunctionScopeIndex()));
  return llvm::is_contained(Arguments, nullptr) ? decltype(Arguments)()
                                                : Arguments;
}

bool isFolded(const Expr *E, DeviceAnalysis &Analysis) {
  llvm::SmallSetVector<const Expr *, 8> Pending;
  Pending.insert(E);
  for (size_t I = 0; I < Pending.size(); ++I) {
    const Expr *Next = Pending[I]->IgnoreParenCasts();
    const VarDecl *Variable = asVariable(Next);
    if (I > MaxNesting)
      return false;
    if (isCompileTime(Next, Analysis.context()))
      continue;
    if (Variable) {
      if (isUnrolledCounter(Next, Analysis))
        continue;
      SmallVector<const Expr *, 2> Values = valuesOf(Variable, Analysis);
      if (Values.empty() || !Variable->getType()->isArithmeticType())
        return false;
      Pending.insert_range(Values);
    } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Next);
               Element &&
               isCompileTime(Element->getBase(), Analysis.context())) {
      Pending.insert(Element->getIdx());
    } else if (const auto *Call = dyn_cast<CallExpr>(Next)) {
      // nvcc was not seen to fold `pow` in double.
      StringRef Name = libraryCallee(Call);
      if (Name.empty() || Name == "pow" || Name.starts_with("__") ||
          isa<CXXMemberCallExpr>(Call) ||
          !Call->getType()->isRealFloatingType())
        return false;
      Pending.insert_range(Call->arguments());
    } else if (isa<BinaryOperator, UnaryOperator, ConditionalOperator>(Next)) {
      for (const Stmt *Operand : Next->children())
        Pending.insert(cast<Expr>(Operand));
    } else {
      return false;
    }
  }
  return true;
}

} // namespace warplint
