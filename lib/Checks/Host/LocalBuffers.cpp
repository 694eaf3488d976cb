#include "Checks/Host/LocalBuffers.h"
#include "Checks/Host/HostCode.h"
#include "llvm/ADT/DenseSet.h"

using namespace clang;

namespace warplint {

bool LocalBuffer::has(PointerUse::Kind Kind) const {
  return llvm::any_of(Mentions, [&](const Mention &Each) {
    return llvm::any_of(Each.Uses,
                        [&](const PointerUse &Use) { return Use.Is == Kind; });
  });
}

bool LocalBuffer::isPinned() const {
  return libraryCallee(Allocation).contains("Host");
}

/// The `p` of `cudaMalloc(&p, size)`.
static const Expr *allocatedBy(const CallExpr *Call) {
  if (Call->getNumArgs() < 2 ||
      !llvm::is_contained({"cudaMalloc", "cudaMallocManaged", "cudaMallocHost",
                           "cudaHostAlloc"},
                          libraryCallee(Call)))
    return nullptr;
  const auto *Address =
      dyn_cast<UnaryOperator>(Call->getArg(0)->IgnoreParenCasts());
  return Address && Address->getOpcode() == UO_AddrOf
             ? Address->getSubExpr()->IgnoreParens()
             : nullptr;
}

LocalBuffers::LocalBuffers(DeviceAnalysis &Analysis) {
  llvm::DenseSet<const VarDecl *> Seen;
  for (const CallExpr *Call : Analysis.shared<HostCalls>().all()) {
    const Expr *Target = allocatedBy(Call);
    const VarDecl *Pointer = Target ? asVariable(Target) : nullptr;
    if (!Pointer || !Pointer->hasLocalStorage() ||
        !Pointer->getType()->isPointerType() || !Seen.insert(Pointer).second ||
        Pointer->getParentFunctionOrMethod() != Analysis.functionOf(Call) ||
        Analysis.runsOnDevice(Call) || hasUnreadUse(Pointer, Analysis))
      continue;
    LocalBuffer &New =
        All.emplace_back(LocalBuffer{Pointer, Call, Call->getArg(1)});
    for (const Expr *Name : Analysis.usesOf(Pointer))
      if (Name != Target)
        New.Mentions.push_back({Name, pointerUsesOf(Name, Analysis)});
  }
}

} // namespace warplint
