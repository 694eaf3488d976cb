#include "Checks/Correctness/BufferSizes.h"
#include "Analysis/ValueSources.h"
#include "Checks/Host/HostCode.h"

using namespace clang;

namespace warplint {
namespace {

/// Each function's last allocation for a variable.
struct AllocationSizes {
  explicit AllocationSizes(DeviceAnalysis &Analysis) {
    for (const CallExpr *Call : Analysis.shared<HostCalls>().all())
      if (libraryCallee(Call).starts_with("cudaMalloc") &&
          Call->getNumArgs() > 1)
        for (const VarDecl *Buffer : variablesIn(Call->getArg(0)))
          Last[{Analysis.functionOf(Call), Buffer}] = Call;
  }

  llvm::DenseMap<std::pair<const FunctionDecl *, const VarDecl *>,
                 const CallExpr *>
      Last;
};

} // namespace

const CallExpr *allocationOf(const Expr *Argument, const LaunchSite &Site,
                             DeviceAnalysis &Analysis) {
  return Analysis.shared<AllocationSizes>().Last.lookup(
      {Site.Caller, asVariable(Argument->IgnoreParenCasts())});
}

bool isPitched(const CallExpr *Allocation) {
  return libraryCallee(Allocation) == "cudaMallocPitch" &&
         Allocation->getNumArgs() == 4;
}

const ParmVarDecl *bufferOf(const Event &E) {
  const Atom *Base = E.Address.base();
  return Base ? dyn_cast_or_null<ParmVarDecl>(Base->Variable) : nullptr;
}

const Expr *argumentFor(const Event &E, const LaunchSite &Site) {
  const ParmVarDecl *Parameter = bufferOf(E);
  // A helper's parameter has an address too.
  return Parameter && E.Space == MemorySpace::Global &&
                 Parameter->getFunctionScopeIndex() < Site.Arguments.size()
             ? Site.Arguments[Parameter->getFunctionScopeIndex()]
             : nullptr;
}

bool followsRoundedQuotient(const Expr *Size, DeviceAnalysis &Analysis) {
  return hasSource(Size, Analysis, [](const Expr *E) {
    const auto *Quotient = dyn_cast<BinaryOperator>(E);
    return Quotient && Quotient->getOpcode() == BO_Div &&
           isa<BinaryOperator>(Quotient->getLHS()->IgnoreParenImpCasts());
  });
}

bool hasQuotient(const Poly &Value) {
  return Value.reaches(
      [](const Atom *Part) { return Part->Is == Atom::Divide; });
}

bool isPadded(const trace::Object *Buffer, DeviceAnalysis &Analysis) {
  return Buffer && isa_and_nonnull<CallExpr>(Buffer->Allocation) &&
         llvm::any_of(argumentsOf(Buffer->Allocation), [&](const Expr *Size) {
           return followsRoundedQuotient(Size, Analysis) ||
                  (Size->getType()->isIntegerType() &&
                   hasQuotient(hostValueOf(
                       Size, cast<CallExpr>(Buffer->Allocation), Analysis)));
         });
}

} // namespace warplint
