#include "Analysis/Parts.h"

using namespace clang;

namespace warplint {

DeviceAnalysis::DeviceAnalysis(ASTContext &Context)
    : Self(std::make_unique<Parts>(Context)) {}

DeviceAnalysis::~DeviceAnalysis() = default;

std::shared_ptr<void> &DeviceAnalysis::sharedSlot(const void *Key) {
  return Self->Shared[Key];
}

ASTContext &DeviceAnalysis::context() const { return Self->Context; }

const FunctionDecl *DeviceAnalysis::functionOf(const Stmt *S) {
  return Self->syntax().positionOf(S).Function;
}

const Stmt *DeviceAnalysis::parentOf(const Stmt *S) {
  return Self->syntax().positionOf(S).Parent;
}

const Stmt *DeviceAnalysis::enclosingLoop(const Stmt *S) {
  return Self->syntax().positionOf(S).Loop;
}

bool DeviceAnalysis::isWithin(const Stmt *Inner, const Stmt *Outer) {
  SyntaxIndex::Position In = Self->syntax().positionOf(Inner);
  SyntaxIndex::Position Out = Self->syntax().positionOf(Outer);
  return In.Function && Out.First <= In.First && In.First <= Out.Last;
}

bool DeviceAnalysis::isInInitOf(const Stmt *S, const Stmt *Loop) {
  const auto *For = dyn_cast<ForStmt>(Loop);
  return For && For->getInit() && isWithin(S, For->getInit());
}

bool DeviceAnalysis::hasLabels(const FunctionDecl *Function) {
  auto Found = Self->syntax().Functions.find(Function);
  return Found != Self->syntax().Functions.end() && Found->second.HasLabels;
}

bool DeviceAnalysis::runsOnDevice(const FunctionDecl *Function) {
  return Self->calls()[Function].OnDevice;
}

bool DeviceAnalysis::runsOnDevice(const Stmt *S) {
  return runsOnDevice(functionOf(S));
}

ArrayRef<const FunctionDecl *> DeviceAnalysis::deviceFunctions() {
  return Self->calls().DeviceFunctions;
}

bool DeviceAnalysis::isInstantiated(const FunctionDecl *Function) {
  return !Self->calls()[Function].Instantiations.empty();
}

ArrayRef<const Expr *> DeviceAnalysis::callsOf(const FunctionDecl *Function) {
  return Self->calls()[Function].Calls;
}

bool DeviceAnalysis::hasUnknownCallers(const FunctionDecl *Function) {
  const CallGraph::Node &Node = Self->calls()[Function];
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  if (Node.Calls.empty() || Node.HandedToLibrary ||
      (Method && Method->isVirtual()))
    return true;
  return llvm::any_of(Self->syntax().usesOf(Function), [&](const Expr *Name) {
    const Stmt *User = parentOf(Name);
    while (isa_and_nonnull<ParenExpr, ImplicitCastExpr>(User))
      User = parentOf(User);
    const auto *Call = dyn_cast_or_null<CallExpr>(User);
    return !Call || Call->getCallee()->IgnoreParenImpCasts() != Name;
  });
}

const Expr *DeviceAnalysis::argumentOf(const Expr *Call, unsigned Index) {
  ArrayRef<const Expr *> Arguments = argumentsOf(Call);
  return Index < Arguments.size() ? Arguments[Index] : nullptr;
}

std::vector<const FunctionDecl *>
DeviceAnalysis::kernelsReaching(const FunctionDecl *Function) {
  llvm::SmallPtrSet<const FunctionDecl *, 16> Reaching;
  SmallVector<const FunctionDecl *> Pending{
      Self->syntax().definitionOf(Function)};
  std::vector<const FunctionDecl *> Kernels;
  while (!Pending.empty()) {
    const FunctionDecl *Next = Pending.pop_back_val();
    if (!Next || !Reaching.insert(Next).second)
      continue;
    if (isKernel(Next) && !Next->isTemplated())
      Kernels.push_back(Next);
    const CallGraph::Node &Node = Self->calls()[Next];
    llvm::append_range(Pending, Node.Instantiations);
    Pending.push_back(Node.Enclosing);
    for (const Expr *Call : Node.Calls)
      Pending.push_back(functionOf(Call));
  }
  const auto &Functions = Self->syntax().Functions;
  llvm::sort(Kernels, [&](const FunctionDecl *A, const FunctionDecl *B) {
    return Functions.find(A) < Functions.find(B);
  });
  return Kernels;
}

ArrayRef<const CUDAKernelCallExpr *>
DeviceAnalysis::launchesOf(const FunctionDecl *Kernel) {
  return Self->calls()[Kernel].Launches;
}

unsigned DeviceAnalysis::loopDepth(const Stmt *S) {
  SyntaxIndex::Position At = Self->syntax().positionOf(S);
  return At.LoopDepth + Self->calls()[At.Function].CallerLoops;
}

} // namespace warplint
