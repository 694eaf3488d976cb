#include "Analysis/Signals.h"

namespace warplint {

bool maySignal(const Event &Access, const KernelModel &Model) {
  if (!Access.isAccess() || !Access.Type.isVolatileQualified())
    return false;
  const Atom *Flag = Access.Address.base();
  return Access.Is != Event::Store || !Flag ||
         llvm::any_of(Model.Events, [&](const Event &Other) {
           return Other.Is == Event::Atomic || Other.Is == Event::Opaque ||
                  (Other.Is == Event::Load && Other.Address.base() == Flag);
         });
}

bool mayPoll(const Event &E) {
  const Region *Loop = E.innermostLoop();
  if (!Loop || E.Space == MemorySpace::Shared ||
      !(Loop->HasExit || llvm::isa<clang::DoStmt>(Loop->Code) ||
        Loop->Condition.dependsOn(depends::OnMemory | depends::OnUnknown)))
    return false;
  const auto *Call = llvm::dyn_cast<clang::CallExpr>(E.Code);
  llvm::StringRef Name = Call ? libraryCallee(Call) : "";
  if (E.Is == Event::Load)
    return E.Type.isVolatileQualified() ||
           (Call && !E.Address.dependsOn(depends::OnRound));
  if (const auto *Assembly = llvm::dyn_cast<clang::GCCAsmStmt>(E.Code))
    return llvm::StringRef(Assembly->getAsmString()).contains("ld.");
  // A swap against the last value seen waits for nobody.
  if (E.Is == Event::Atomic)
    return Name.starts_with("atomicCAS")
               ? !E.Arguments[1].dependsOn(depends::OnMemory |
                                           depends::OnUnknown)
               : Name.starts_with("atomicExch") || E.Value == 0;
  return E.Is == Event::Opaque &&
         (Name == "load" || Name == "__ldcv" || Name.contains("exchange") ||
          Name == "test_and_set");
}

} // namespace warplint
