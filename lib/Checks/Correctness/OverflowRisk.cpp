#include "Checks/Correctness/OverflowRisk.h"
#include "Analysis/Trace/Traces.h"
#include "Checks/Correctness/SizeOrigins.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace warplint {

/// Smaller constants are more often a count of fields than a size, and much
/// larger ones a hash's multiplier.
constexpr int64_t SmallestSize = 32, LargestSize = 1 << 24;

unsigned OverflowRisk::bitsOf(const Expr *E) const {
  QualType Type = E->getType();
  return Type.isNull() || Type->isDependentType() || !Type->isIntegerType()
             ? 0
             : Analysis.context().getIntWidth(Type);
}

const BinaryOperator *OverflowRisk::asArithmetic(const Expr *E) const {
  const auto *Binary = dyn_cast<BinaryOperator>(E->IgnoreParenImpCasts());
  return Binary && bitsOf(Binary) == 32 &&
                 (Binary->isAdditiveOp() || Binary->getOpcode() == BO_Mul)
             ? Binary
             : nullptr;
}

bool OverflowRisk::findRiskyProducts(
    const Expr *E, SmallVectorImpl<const BinaryOperator *> &Products,
    unsigned Depth) {
  const BinaryOperator *Binary = asArithmetic(E);
  if (!Binary || Depth > MaxNesting)
    return false;
  bool InLeft = findRiskyProducts(Binary->getLHS(), Products, Depth + 1);
  bool InRight = findRiskyProducts(Binary->getRHS(), Products, Depth + 1);
  if (InLeft || InRight)
    return true;
  if (Binary->getOpcode() != BO_Mul || !canOverflow(Binary) ||
      !(scalesPosition(Binary->getLHS(), Binary->getRHS()) ||
        scalesPosition(Binary->getRHS(), Binary->getLHS())))
    return false;
  // In `a * b * c`, a cast of `a` does it.
  for (const BinaryOperator *Left; (Left = asArithmetic(Binary->getLHS())) &&
                                   Left == Binary->getLHS()->IgnoreImpCasts();)
    Binary = Left;
  Products.push_back(Binary);
  return true;
}

bool OverflowRisk::isPosition(const Expr *E) {
  return Analysis.uniformity(E).variesIn(Scope::Grid) &&
         !Analysis.isInRange(E, 0, MaxBlockThreads) && followsBlockIndex(E, 0);
}

/// Data that is loaded or drawn at random is no position.
bool OverflowRisk::followsBlockIndex(const Expr *E, unsigned Depth) {
  constexpr unsigned MaxDepth = 6;
  bool Found = false;
  walk(E, [&](const Stmt *S) {
    const auto *Part = dyn_cast<Expr>(S);
    if (Found || !Part || isa<ArraySubscriptExpr>(Part))
      return false;
    // The distance between two positions is none.
    if (const BinaryOperator *Gap = asArithmetic(Part);
        Gap && Gap->getOpcode() == BO_Sub &&
        Analysis.uniformity(Gap->getRHS()).variesIn(Scope::Grid))
      return false;
    if (auto Launch = asLaunchVariable(Part))
      Found = Launch->Which == LaunchVariable::BlockIdx;
    else if (const auto *Call = dyn_cast<CallExpr>(Part);
             Call && !libraryCallee(Call).empty())
      Found = llvm::is_contained({"thread_rank", "group_index"},
                                 libraryCallee(Call));
    else if (Depth < MaxDepth)
      Found = llvm::any_of(sourcesOf(Part), [&](const Expr *Source) {
        return followsBlockIndex(Source, Depth + 1);
      });
    const auto *Binary = dyn_cast<BinaryOperator>(Part);
    return !Binary ||
           (Binary->getOpcode() != BO_Rem && Binary->getOpcode() != BO_And);
  });
  return Found;
}

/// The first values of a variable, or the result of a short function.
SmallVector<const Expr *, 2> OverflowRisk::sourcesOf(const Expr *E) {
  if (const FunctionDecl *Callee = calleeOf(E)) {
    const ReturnStmt *Return = finalReturnOf(Callee);
    return {Return ? Return->getRetValue() : nullptr};
  }
  const VarDecl *Variable = isa<DeclRefExpr>(E) ? asVariable(E) : nullptr;
  const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Variable);
  if (!Parameter)
    return {Variable && Variable->hasInit()
                ? Variable->getInit()
                : Analysis.singleDefinition(Variable)};
  SmallVector<const Expr *, 2> Arguments;
  if (const auto *Function =
          dyn_cast<FunctionDecl>(Parameter->getDeclContext()))
    for (const Expr *Call : Analysis.callsOf(Function).take_front(2))
      Arguments.push_back(
          DeviceAnalysis::argumentOf(Call, Parameter->getFunctionScopeIndex()));
  return Arguments;
}

bool OverflowRisk::scalesPosition(const Expr *Position, const Expr *Size) {
  if (Analysis.uniformity(Size).variesIn(Scope::Grid) ||
      !(isPosition(Position) || loadOfRow(Position, Size)))
    return false;
  std::optional<int64_t> Constant = constantValue(Size, Analysis.context());
  if (Constant && (*Constant < SmallestSize || *Constant > LargestSize))
    return false;
  // Such as the number of warps in a block, which turns it into a row.
  if (const auto *Query = dyn_cast<CallExpr>(Size->IgnoreParenImpCasts());
      Query && libraryNamespace(Query) == "cooperative_groups")
    return false;
  // Times a block's size, a position only counts threads.
  bool CountsThreads =
      Constant || Size->isValueDependent() || asLaunchVariable(Size);
  return !CountsThreads || (asLaunchVariable(Position) &&
                            hasThreadPerElement(Analysis.functionOf(Position)));
}

/// Whether the grid grows with the input. One that strides is sized for the
/// machine, and one with rows is far from 2^32 threads wide.
bool OverflowRisk::hasThreadPerElement(const FunctionDecl *Function) {
  auto [Entry, IsNew] = GrowsWithInput.try_emplace(Function);
  if (IsNew)
    Entry->second = !contains(Function->getBody(), [](const Stmt *S) {
      auto Launch = asLaunchVariable(dyn_cast<Expr>(S));
      return Launch &&
             (Launch->Which == LaunchVariable::GridDim || Launch->Axis > 0);
    });
  return Entry->second;
}

bool OverflowRisk::canOverflow(const BinaryOperator *Product) {
  double Limit =
      Product->getType()->isSignedIntegerType() ? INT32_MAX : UINT32_MAX;
  return largest(Product, 0) > Limit && mayExceed(Product, Limit);
}

bool OverflowRisk::mayExceed(const Expr *E, double Limit) {
  if (std::optional<int64_t> Traced = largestTraced(E))
    return *Traced > Limit;
  return !Analysis.shared<SizeOrigins>().hasOnlySmallBuffers(
      Analysis.functionOf(E));
}

/// The largest magnitude of \p E, given the launches in this unit.
double OverflowRisk::largest(const Expr *E, unsigned Depth) {
  constexpr unsigned MaxDepth = 8;
  E = E->IgnoreParenImpCasts();
  if (bitsOf(E) == 0)
    return INFINITY;
  if (const BinaryOperator *Binary = asArithmetic(E);
      Binary && Depth < MaxDepth) {
    double Left = largest(Binary->getLHS(), Depth + 1),
           Right = largest(Binary->getRHS(), Depth + 1);
    return Binary->getOpcode() == BO_Mul ? Left * Right : Left + Right;
  }
  const VarDecl *Variable = asVariable(E);
  if (std::optional<int64_t> Tested = boundFromTests(E))
    return *Tested;
  if (bitsOf(E) < 32)
    return llvm::maxUIntN(bitsOf(E) - E->getType()->isSignedIntegerType());
  if (const Expr *Definition = Analysis.singleDefinition(Variable);
      Definition && Depth < MaxDepth)
    return largest(Definition, Depth + 1);
  if (std::optional<double> Launched = largestLaunched(E))
    return *Launched;
  llvm::ConstantRange Range = Analysis.range(E);
  if (E->getType()->isUnsignedIntegerType())
    return Range.getUnsignedMax().roundToDouble();
  return std::max(Range.getSignedMax().signedRoundToDouble(),
                  -Range.getSignedMin().signedRoundToDouble());
}

/// For a launch variable or a kernel's parameter that all launches fix.
std::optional<double> OverflowRisk::largestLaunched(const Expr *E) {
  const FunctionDecl *Kernel = Analysis.functionOf(E);
  const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(asVariable(E));
  std::optional<LaunchVariable> Which = asLaunchVariable(E);
  if (!isKernel(Kernel) ||
      !(Which || (Parameter && !Analysis.isEverChanged(Parameter))))
    return std::nullopt;
  std::optional<double> Largest;
  for (const CUDAKernelCallExpr *Launch : Analysis.launchesOf(Kernel)) {
    int64_t Value = 0;
    if (Which && (Which->Which == LaunchVariable::BlockIdx ||
                  Which->Which == LaunchVariable::GridDim))
      Value = gridOf(Launch, Analysis).Extent[Which->Axis];
    else if (Which)
      Value = blockOf(Launch, Analysis).Extent[Which->Axis];
    else if (const Expr *Argument = DeviceAnalysis::argumentOf(
                 Launch, Parameter->getFunctionScopeIndex()))
      Value = settledValue(Argument, Analysis).value_or(0);
    if (Value <= 0)
      return std::nullopt;
    Largest = std::max<double>(Largest.value_or(0), Value);
  }
  return Largest;
}

const Expr *OverflowRisk::loadOfRow(const Expr *Row, const Expr *Size) {
  const auto *Load = dyn_cast<ArraySubscriptExpr>(
      Analysis.definitionOf(Row)->IgnoreParenImpCasts());
  return Load && isa_and_nonnull<ParmVarDecl>(asVariable(Size)) &&
                 Row->getType()->isSignedIntegerType() &&
                 Analysis.spaceOf(Load) == MemorySpace::Global &&
                 Analysis.uniformity(Load).variesIn(Scope::Grid)
             ? Load
             : nullptr;
}

/// The constant that a test on the way keeps the variable \p E below.
std::optional<int64_t> OverflowRisk::boundFromTests(const Expr *E) {
  const VarDecl *Variable = asVariable(E);
  if (!Variable || !Variable->hasLocalStorage() ||
      Analysis.isEverChanged(Variable))
    return std::nullopt;
  for (const Expr *Condition : Analysis.controllingConditions(E)) {
    const auto *Test = dyn_cast<BinaryOperator>(Condition->IgnoreParens());
    const auto *If = dyn_cast_or_null<IfStmt>(Analysis.parentOf(Condition));
    if (!If || !Test || !Test->isRelationalOp() ||
        asVariable(Test->getLHS()) != Variable)
      continue;
    bool IsUpper = Test->getOpcode() == BO_LT || Test->getOpcode() == BO_LE;
    bool Leaves = isa<ReturnStmt>(If->getThen()->IgnoreContainers());
    if (Analysis.isWithin(E, If->getThen()) ? IsUpper : !IsUpper && Leaves)
      if (std::optional<int64_t> Limit = settledValue(Test->getRHS(), Analysis))
        return Limit;
  }
  return std::nullopt;
}

std::optional<int64_t> OverflowRisk::largestTraced(const Expr *E) {
  std::optional<int64_t> Largest;
  for (const trace::Trace *Run :
       Analysis.shared<trace::Traces>().allReaching(Analysis.functionOf(E))) {
    auto Found = Run->Largest.find(E);
    if (Run->IsGuessed ||
        (Found != Run->Largest.end() && Found->second == INT64_MAX) ||
        llvm::any_of(Run->Of->Grid,
                     [](auto &Extent) { return !Extent.known(); }))
      return std::nullopt;
    if (Found != Run->Largest.end())
      Largest = std::max(Largest.value_or(0), Found->second);
  }
  return Largest;
}

} // namespace warplint
