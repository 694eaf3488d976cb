#include "Analysis/FixedBranches.h"
#include "Analysis/Builtins.h"
#include "Analysis/SettledValue.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace warplint {

/// The value of \p E, given the first of its parameters that \p ValueOf knows.
static std::optional<int64_t> valueWithParameter(
    const Expr *E, DeviceAnalysis &Analysis,
    llvm::function_ref<std::optional<int64_t>(const ParmVarDecl *)> ValueOf) {
  for (const VarDecl *Variable : variablesIn(E))
    if (const auto *Parameter = dyn_cast<ParmVarDecl>(Variable))
      if (std::optional<int64_t> Given = ValueOf(Parameter))
        return settledValue(E, Analysis, {Parameter, *Given});
  return settledValue(E, Analysis);
}

std::vector<const Expr *> FixedBranches::usesOf(const FunctionDecl *Function) {
  std::vector<const Expr *> Uses;
  if (isKernel(Function))
    llvm::append_range(Uses, Analysis.launchesOf(Function));
  else if (!Analysis.hasUnknownCallers(Function))
    llvm::append_range(Uses, Analysis.callsOf(Function));
  llvm::erase_if(Uses, [&](const Expr *Use) {
    const FunctionDecl *User = Analysis.functionOf(Use);
    return User && Analysis.isInstantiated(User);
  });
  return Uses;
}

std::optional<int64_t> FixedBranches::passedValue(const ParmVarDecl *Parameter,
                                                  unsigned Depth) {
  const auto *Function = dyn_cast<FunctionDecl>(Parameter->getDeclContext());
  // The entry also ends recursion.
  if (auto [Known, IsNew] = Passed.try_emplace(Parameter);
      !IsNew || !Function || Depth > MaxNesting ||
      !Parameter->getType()->isIntegerType() ||
      Analysis.isEverChanged(Parameter))
    return Known->second;
  std::optional<int64_t> Common;
  for (const Expr *Use : usesOf(Function)) {
    std::optional<int64_t> Given = fixedValue(
        DeviceAnalysis::argumentOf(Use, Parameter->getFunctionScopeIndex()),
        Depth + 1);
    if (!Given || (Common && Given != Common))
      return std::nullopt;
    Common = Given;
  }
  return Passed[Parameter] = Common;
}

std::optional<int64_t> FixedBranches::fixedValue(const Expr *E,
                                                 unsigned Depth) {
  if (!E)
    return std::nullopt;
  return valueWithParameter(E, Analysis, [&](const ParmVarDecl *Parameter) {
    return passedValue(Parameter, Depth);
  });
}

/// Whether \p Condition, which controls \p S, lets no thread get there if it
/// has this \p Outcome.
bool FixedBranches::keepsFrom(const Expr *Condition,
                              std::optional<int64_t> Outcome, const Stmt *S) {
  if (!Outcome || Analysis.isWithin(S, Condition))
    return false;
  const Stmt *Owner = Analysis.parentOf(Condition);
  if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Owner))
    return Analysis.isWithin(S, *Outcome ? Choice->getFalseExpr()
                                         : Choice->getTrueExpr());
  const auto *If = dyn_cast_or_null<IfStmt>(Owner);
  if (!If)
    return false;
  const Stmt *Taken = *Outcome ? If->getThen() : If->getElse();
  if (Analysis.isWithin(S, If))
    return !Taken || !Analysis.isWithin(S, Taken);
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(Taken))
    Taken = Block->body_back();
  // In a loop, the statements before the test are controlled by it too.
  return isa_and_nonnull<ReturnStmt>(Taken) && !Analysis.enclosingLoop(If) &&
         isa<CompoundStmt>(Analysis.parentOf(If)) &&
         Analysis.isWithin(S, Analysis.parentOf(If));
}

bool FixedBranches::isSkippedBy(const Expr *Call, const Stmt *S) {
  auto Argument = [&](const ParmVarDecl *Parameter) -> std::optional<int64_t> {
    if (Analysis.isEverChanged(Parameter))
      return std::nullopt;
    return fixedValue(
        DeviceAnalysis::argumentOf(Call, Parameter->getFunctionScopeIndex()),
        0);
  };
  auto OutcomeOf = [&](const Expr *Condition) {
    return valueWithParameter(Condition, Analysis, Argument);
  };
  const FunctionDecl *Function = Analysis.functionOf(S);
  return Function && !Analysis.hasLabels(Function) &&
         llvm::any_of(Analysis.controllingConditions(S),
                      [&](const Expr *Condition) {
                        return Analysis.functionOf(Condition) == Function &&
                               keepsFrom(Condition, OutcomeOf(Condition), S);
                      });
}

bool FixedBranches::isSwitchedOff(const Stmt *S, unsigned Depth) {
  const FunctionDecl *Function = Analysis.functionOf(S);
  if (!Function || Analysis.hasLabels(Function))
    return false;
  for (const Expr *Condition : Analysis.controllingConditions(S))
    if (keepsFrom(Condition, fixedValue(Condition, 0), S))
      return true;
  // The entry also ends recursion.
  if (auto [Known, IsNew] = IsNeverEntered.try_emplace(Function);
      !IsNew || Depth > MaxNesting)
    return Known->second;
  std::vector<const Expr *> Uses = usesOf(Function);
  bool IsOff = !Uses.empty() && llvm::all_of(Uses, [&](const Expr *Use) {
    return isSwitchedOff(Use, Depth + 1);
  });
  return IsNeverEntered[Function] = IsOff;
}

} // namespace warplint
