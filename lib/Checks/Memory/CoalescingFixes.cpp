#include "Checks/Memory/CoalescingFixes.h"
#include "Checks/RewriteFixes.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace warplint {

static StringRef rewriteFor(CoalescingFixes::Cause Why) {
  switch (Why) {
  case CoalescingFixes::Cause::Row:
    return "lanes-per-row";
  case CoalescingFixes::Cause::Record:
    return "aligned-records";
  case CoalescingFixes::Cause::SwappedAxes:
    return "swap-axes";
  }
  llvm_unreachable("all causes are covered");
}

void CoalescingFixes::offer(Report &Found, Cause Why,
                            const FunctionDecl *Kernel, EditedUnit &Unit) {
  if (!isKernel(Kernel) || Kernel->isDependentContext())
    return;
  auto [Known, IsNew] = Offers.try_emplace(Kernel, Offer{Why});
  if (IsNew)
    Known->second.Fixes = fixesFromRewrite(rewriteFor(Why), Kernel, Unit);
  if (Known->second.Why == Why)
    for (const FixBuilder &Fix : Known->second.Fixes)
      Found.fix(Fix);
}

namespace {
struct AlignmentHints {
  explicit AlignmentHints(DeviceAnalysis &) {}
  llvm::DenseMap<const FunctionDecl *, bool> ByFunction;
};
} // namespace

bool hasAlignedPath(const Stmt *Access, const FunctionDecl *Root,
                    DeviceAnalysis &Analysis) {
  auto TestsAlignment = [](const Stmt *S) {
    const auto *Trait = dyn_cast<UnaryExprOrTypeTraitExpr>(S);
    return Trait && Trait->getKind() == UETT_AlignOf;
  };
  auto IsWideAccess = [&](const Stmt *S) {
    constexpr unsigned WidestBits = 128;
    const auto *Element = dyn_cast<ArraySubscriptExpr>(S);
    return Element && !Element->isTypeDependent() &&
           Analysis.context().getTypeAlignIfKnown(Element->getType()) >=
               WidestBits;
  };
  for (const Stmt *Up = Access; Up; Up = Analysis.parentOf(Up))
    if (const auto *If = dyn_cast<IfStmt>(Up);
        If && (contains(If->getCond(), TestsAlignment) ||
               (If->getElse() && Analysis.isWithin(Access, If->getElse()) &&
                contains(If->getThen(), IsWideAccess))))
      return true;
  auto [Entry, IsNew] =
      Analysis.shared<AlignmentHints>().ByFunction.try_emplace(Root);
  if (IsNew)
    Entry->second =
        contains(outermostFunction(Root)->getBody(), [](const Stmt *S) {
          const auto *Call = dyn_cast<CallExpr>(S);
          return Call && Call->getBuiltinCallee() ==
                             Builtin::BI__builtin_assume_aligned;
        });
  return Entry->second;
}

} // namespace warplint
