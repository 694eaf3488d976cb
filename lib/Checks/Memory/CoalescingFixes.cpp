#include "Checks/Memory/CoalescingFixes.h"
#include "Analysis/ThreadMap.h"
#include "Rewrites/Propose.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace warplint {

/// `warplint tune` tries the others.
constexpr size_t MaxFixes = 2;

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

/// Other files can launch what a header declares.
static bool isDeclaredInHeader(const FunctionDecl *Kernel) {
  const SourceManager &Sources = Kernel->getASTContext().getSourceManager();
  const FunctionDecl *Pattern = Kernel->getTemplateInstantiationPattern();
  return any_of((Pattern ? Pattern : Kernel)->redecls(), [&](auto *Each) {
    return !Sources.isInMainFile(Sources.getFileLoc(Each->getLocation()));
  });
}

/// A block that has grown may need more registers than a multiprocessor has.
static void requireRegisters(FixBuilder &Fix, const FunctionDecl *Kernel,
                             DeviceAnalysis &Analysis) {
  constexpr unsigned AlwaysFit = 256;
  Shape Old = commonBlockOf(Kernel, Analysis);
  if (!Fix.launch() || !Old.isKnown() || launchBound(Kernel))
    return;
  std::optional<LaunchShape> New = llvm::expectedToOptional(Fix.launch()->apply(
      {{1, 1, 1}, Old.Extent}, [](unsigned, bool) { return std::nullopt; }));
  uint64_t Threads = New ? Shape{New->Block}.size() : 0;
  if (Threads > std::max<uint64_t>(Old.size(), AlwaysFit))
    Fix.unsafeUnless(llvm::formatv(
        "the kernel's registers allow a block of {0} threads", Threads));
}

static std::vector<FixBuilder>
fixesFor(StringRef Rewrite, const FunctionDecl *Kernel, EditedUnit &Unit) {
  std::vector<FixBuilder> Fixes;
  for (FixBuilder &Fix : propose(Rewrite, Kernel, Unit).Fixes) {
    if (Fixes.size() == MaxFixes ||
        (Fix.launch() && isDeclaredInHeader(Kernel)))
      break;
    Fix.unsafeUnless(Fix.launch() ? "no other file launches '" +
                                        Kernel->getNameAsString() + "'"
                                  : "a second copy of the kernel's code is "
                                    "acceptable");
    requireRegisters(Fix, Kernel, Unit.analysis());
    // With the rewrite's own key, tuning's candidate would get that condition.
    Fix.setKey(Rewrite + ":" + Fix.key());
    Fixes.push_back(std::move(Fix));
  }
  return Fixes;
}

void CoalescingFixes::offer(Report &Found, Cause Why,
                            const FunctionDecl *Kernel, EditedUnit &Unit) {
  if (!isKernel(Kernel) || Kernel->isDependentContext())
    return;
  auto [Known, IsNew] = Offers.try_emplace(Kernel, Offer{Why});
  if (IsNew)
    Known->second.Fixes = fixesFor(rewriteFor(Why), Kernel, Unit);
  if (Known->second.Why == Why)
    for (const FixBuilder &Fix : Known->second.Fixes)
      Found.fix(Fix);
}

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
  return contains(outermostFunction(Root)->getBody(), [](const Stmt *S) {
    const auto *Call = dyn_cast<CallExpr>(S);
    return Call &&
           Call->getBuiltinCallee() == Builtin::BI__builtin_assume_aligned;
  });
}

} // namespace warplint
