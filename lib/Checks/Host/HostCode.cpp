#include "Checks/Host/HostCode.h"
#include "Edit/Operands.h"
#include "clang/AST/ASTLambda.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {

const FunctionDecl *hostFunctionOf(const Stmt *Code, DeviceAnalysis &Analysis) {
  const FunctionDecl *Function = Analysis.functionOf(Code);
  while (Function && isLambdaCallOperator(Function)) {
    const auto *Outer =
        dyn_cast_or_null<FunctionDecl>(Function->getParentFunctionOrMethod());
    if (!Outer)
      break;
    Function = Outer;
  }
  return Function;
}

static void collectCalls(const Stmt *Code,
                         std::vector<const CallExpr *> &Calls) {
  walk(Code, [&](const Stmt *S) {
    if (const auto *Call = dyn_cast<CallExpr>(S))
      Calls.push_back(Call);
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
      collectCalls(Lambda->getBody(), Calls);
    return true;
  });
}

std::vector<const CallExpr *> callsIn(const Stmt *Code) {
  std::vector<const CallExpr *> Calls;
  collectCalls(Code, Calls);
  return Calls;
}

const Stmt *statementOf(const Stmt *Code, DeviceAnalysis &Analysis) {
  for (const Stmt *Parent; (Parent = Analysis.parentOf(Code)); Code = Parent) {
    if (isa<CompoundStmt>(Parent) && Parent->getBeginLoc().isFileID())
      return Code;
    const auto *If = dyn_cast<IfStmt>(Parent);
    std::optional<Binary> Logic = asBinary(Parent);
    const auto *Choice = dyn_cast<ConditionalOperator>(Parent);
    if ((Choice && Choice->getCond() != Code) ||
        (Logic && BinaryOperator::isLogicalOp(Logic->Opcode) &&
         Logic->Right == Code))
      break;
    bool IsPlain =
        isa<Expr, DeclStmt, ReturnStmt, CompoundStmt>(Parent) ||
        (isa<DoStmt>(Parent) && Analysis.enclosingLoop(Code) != Parent);
    if (If ? If->getCond() != Code : !IsPlain)
      break;
  }
  return nullptr;
}

const Expr *allocatedBy(const CallExpr *Call) {
  if (Call->getNumArgs() < 2 ||
      !llvm::is_contained({"cudaMalloc", "cudaMallocAsync", "cudaMallocManaged",
                           "cudaMallocHost", "cudaHostAlloc"},
                          libraryCallee(Call)))
    return nullptr;
  const auto *Address =
      dyn_cast<UnaryOperator>(Call->getArg(0)->IgnoreParenCasts());
  return Address && Address->getOpcode() == UO_AddrOf
             ? Address->getSubExpr()->IgnoreParens()
             : nullptr;
}

HostCalls::HostCalls(DeviceAnalysis &Analysis) : Analysis(Analysis) {
  for (const BoundNodes &Nodes :
       match(callExpr().bind("call"), Analysis.context())) {
    const auto *Call = Nodes.getNodeAs<CallExpr>("call");
    const FunctionDecl *Callee = Call->getDirectCallee();
    const FunctionDecl *Caller = Analysis.functionOf(Call);
    if (!Callee || !Caller || Caller->isDependentContext())
      continue;
    Calls[Callee->getCanonicalDecl()].push_back(Call);
    All.push_back(Call);
  }
}

Repetition HostCalls::repetitionOf(const FunctionDecl *Function) const {
  Repetition Found = Repetition::None;
  llvm::SmallSetVector<const FunctionDecl *, 8> Callers;
  Callers.insert(Function);
  for (size_t Index = 0; Index < Callers.size(); ++Index) {
    if (!Callers[Index]->isMain() && callsOf(Callers[Index]).empty())
      Found = Repetition::Unknown;
    for (const CallExpr *Call : callsOf(Callers[Index])) {
      if (Analysis.enclosingLoop(Call))
        return Repetition::Seen;
      Callers.insert(Analysis.functionOf(Call));
    }
  }
  return Found;
}

ArrayRef<const CallExpr *>
HostCalls::callsOf(const FunctionDecl *Function) const {
  auto Found = Calls.find(Function->getCanonicalDecl());
  if (Found == Calls.end())
    return {};
  return Found->second;
}

bool HostCalls::leadsTo(const CallExpr *Call,
                        llvm::function_ref<bool(const CallExpr *)> Matches) {
  llvm::SetVector<const Stmt *> Bodies;
  auto Visit = [&](const CallExpr *Each) {
    const FunctionDecl *Callee = Each->getDirectCallee();
    if (Callee && !isLibraryDecl(Callee) && !isKernel(Callee) &&
        Callee->getBody())
      Bodies.insert(Callee->getBody());
    return Matches(Each);
  };
  if (Visit(Call))
    return true;
  for (size_t Index = 0; Index < Bodies.size(); ++Index)
    if (llvm::any_of(callsIn(Bodies[Index]), Visit))
      return true;
  return false;
}

} // namespace warplint
