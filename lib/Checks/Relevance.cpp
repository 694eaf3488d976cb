#include "Checks/Relevance.h"
#include "Analysis/BlockShape.h"
#include "Analysis/Builtins.h"
#include "Analysis/Groups.h"
#include "Edit/NameLookup.h"
#include "Edit/Operands.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace warplint {

/// Whether \p Function counts as used, whoever calls it.
bool Relevance::isRoot(const FunctionDecl *Function) const {
  const SourceManager &Sources = Analysis.context().getSourceManager();
  if (Sources.isWrittenInMainFile(
          Sources.getExpansionLoc(Function->getEndLoc())))
    return true;
  if (Function->isDependentContext())
    return false;
  if (isKernel(Function) ||
      (Function->isExternallyVisible() && !Function->isInlined() &&
       Function->getTemplateSpecializationKind() != TSK_ImplicitInstantiation))
    return true;
  // Library code or the host calls it, or takes its address.
  if (!Analysis.callsOf(Function).empty() ||
      Function->getParentFunctionOrMethod())
    return false;
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  return Function->isReferenced() ||
         (Method && (Method->isVirtual() ||
                     Function->getOverloadedOperator() == OO_Call));
}

bool Relevance::isUsed(const FunctionDecl *Function) {
  auto [Known, IsNew] = Used.try_emplace(Function);
  if (!IsNew)
    return Known->second;
  llvm::SmallSetVector<const FunctionDecl *, 16> Users;
  Users.insert(Function);
  for (size_t I = 0; I < Users.size(); ++I) {
    if (isRoot(Users[I]))
      return Known->second = true;
    Users.insert(outermostFunction(Users[I]));
    for (const Expr *Call : Analysis.callsOf(Users[I]))
      Users.insert(Analysis.functionOf(Call));
    for (const Expr *Launch : Analysis.launchesOf(Users[I]))
      Users.insert(Analysis.functionOf(Launch));
  }
  return false;
}

/// Whether \p E is `threadIdx.x`, perhaps plus what a block's threads share.
static bool numbersThreads(const Expr *E, DeviceAnalysis &Analysis,
                           unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  if (!E || Depth > MaxDepth)
    return false;
  E = E->IgnoreParenCasts();
  if (asLaunchVariable(E) == LaunchVariable{LaunchVariable::ThreadIdx, 0})
    return true;
  if (const auto *Call = dyn_cast<CallExpr>(E);
      Call && libraryCallee(Call) == "thread_rank") {
    const auto *Member =
        dyn_cast<MemberExpr>(Call->getCallee()->IgnoreImplicit());
    Group::Kind Of = groupOf(Member ? Member->getBase() : nullptr).Is;
    return Of == Group::Block || Of == Group::Grid;
  }
  std::optional<Binary> Sum = asBinary(E, BO_Add);
  if (!Sum)
    return numbersThreads(Analysis.singleDefinition(asVariable(E)), Analysis,
                          Depth + 1);
  bool LeftIsShared = Analysis.uniformity(Sum->Left).isUniformIn(Scope::Block);
  return LeftIsShared !=
             Analysis.uniformity(Sum->Right).isUniformIn(Scope::Block) &&
         numbersThreads(LeftIsShared ? Sum->Right : Sum->Left, Analysis,
                        Depth + 1);
}

/// Whether only one thread of a block finds \p Condition to be \p Outcome.
static bool picksOneThread(const Expr *Condition, bool Outcome,
                           DeviceAnalysis &Analysis, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  if (!Condition || Depth > MaxDepth)
    return false;
  Condition = Condition->IgnoreParenImpCasts();
  auto Part = [&](const Expr *E, bool Wanted) {
    return picksOneThread(E, Wanted, Analysis, Depth + 1);
  };
  if (numbersThreads(Condition, Analysis))
    return !Outcome;
  if (const auto *Not = dyn_cast<UnaryOperator>(Condition))
    return Not->getOpcode() == UO_LNot && Part(Not->getSubExpr(), !Outcome);
  std::optional<Binary> Test = asBinary(Condition);
  if (!Test)
    return Part(Analysis.singleDefinition(asVariable(Condition)), Outcome);
  if (Test->Opcode == (Outcome ? BO_LAnd : BO_LOr))
    return Part(Test->Left, Outcome) || Part(Test->Right, Outcome);
  auto Picks = [&](const Expr *Index, const Expr *Value) {
    return numbersThreads(Index, Analysis) &&
           Analysis.uniformity(Value).isUniformIn(Scope::Block);
  };
  if (Test->Opcode == (Outcome ? BO_EQ : BO_NE))
    return Picks(Test->Left, Test->Right) || Picks(Test->Right, Test->Left);
  std::optional<int64_t> Bound = constantValue(Test->Right, Analysis.context());
  return numbersThreads(Test->Left, Analysis) &&
         ((Test->Opcode == (Outcome ? BO_LT : BO_GE) && Bound == 1) ||
          (Test->Opcode == (Outcome ? BO_LE : BO_GT) && Bound == 0));
}

/// Whether a barrier follows \p If at once, so that its time is the block's.
static bool holdsUpBlock(const IfStmt *If, DeviceAnalysis &Analysis) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Analysis.parentOf(If));
  if (!Block || Block->body_back() == If)
    return false;
  const auto *Next = dyn_cast<CallExpr>(llvm::find(Block->body(), If)[1]);
  return Next && collectiveOf(Next) == Collective::Block;
}

/// Whether \p Condition, which controls \p S, lets one thread through to it.
static bool admitsOneThread(const Expr *Condition, const Stmt *S,
                            bool OthersMayWait, DeviceAnalysis &Analysis) {
  const auto *If = dyn_cast_or_null<IfStmt>(Analysis.parentOf(Condition));
  if (!If)
    return false;
  if (Analysis.isWithin(S, If))
    return picksOneThread(Condition, Analysis.isWithin(S, If->getThen()),
                          Analysis) &&
           (OthersMayWait || !holdsUpBlock(If, Analysis));
  const Stmt *Last = If->getThen();
  if (const auto *Block = dyn_cast<CompoundStmt>(Last))
    Last = Block->body_back();
  return isa_and_nonnull<ReturnStmt>(Last) &&
         Analysis.isWithin(S, Analysis.parentOf(If)) &&
         picksOneThread(Condition, /*Outcome=*/false, Analysis);
}

/// Whether \p Function is a lambda that is written into a `cg::invoke_one`.
static bool isInvokedByOne(const FunctionDecl *Function) {
  const auto *Outer =
      dyn_cast_or_null<FunctionDecl>(Function->getParentFunctionOrMethod());
  return Outer && contains(Outer->getBody(), [&](const Stmt *S) {
           const auto *Call = dyn_cast<CallExpr>(S);
           return Call && libraryCallee(Call).starts_with("invoke_one") &&
                  contains(Call, [&](const Stmt *Part) {
                    const auto *Lambda = dyn_cast<LambdaExpr>(Part);
                    return Lambda && Lambda->getCallOperator() == Function;
                  });
         });
}

bool Relevance::isOneThread(const Stmt *S, bool OthersMayWait, unsigned Depth) {
  const FunctionDecl *Function = Analysis.functionOf(S);
  for (const Expr *Condition : Analysis.controllingConditions(S, Scope::Block))
    if (admitsOneThread(Condition, S, OthersMayWait, Analysis))
      return true;
  // The entry also ends recursion.
  if (auto [Known, IsNew] = OneThread[OthersMayWait].try_emplace(Function);
      !IsNew || Depth > MaxNesting)
    return Known->second;
  auto IsLoneLaunch = [&](const CUDAKernelCallExpr *Launch) {
    return blockOf(Launch, Analysis).size() == 1 &&
           gridOf(Launch, Analysis).size() == 1;
  };
  bool IsAlone =
      isInvokedByOne(Function) ||
      (isKernel(Function)
           ? !Analysis.launchesOf(Function).empty() &&
                 llvm::all_of(Analysis.launchesOf(Function), IsLoneLaunch)
           : !Analysis.hasUnknownCallers(Function) &&
                 llvm::all_of(
                     Analysis.callsOf(Function), [&](const Expr *Call) {
                       return isOneThread(Call, OthersMayWait, Depth + 1);
                     }));
  return OneThread[OthersMayWait][Function] = IsAlone;
}

static bool isNamedLikeSetup(const FunctionDecl *Function) {
  static const llvm::Regex Verb(
      "(^|_)([Ii]nit(ial(i[sz](e|ation))?)?|[Rr]eset|[Ss]etup)([A-Z_0-9]|$)");
  return Verb.match(Function->getNameAsString());
}

bool Relevance::onlyPrepares(const FunctionDecl *Function) {
  std::vector<const FunctionDecl *> Kernels =
      Analysis.kernelsReaching(Function);
  return !Kernels.empty() && llvm::all_of(Kernels, isNamedLikeSetup);
}

bool Relevance::runsOnceInOneThread(const Stmt *Code) {
  return Analysis.loopDepth(Code) == 0 && runsInOneThread(Code) &&
         !contains(Code, isLoop) &&
         Code != Analysis.functionOf(Code)->getBody();
}

} // namespace warplint
