#include "Checks/RewriteFixes.h"
#include "Analysis/ThreadMap.h"
#include "Rewrites/Propose.h"

using namespace clang;

namespace warplint {

/// `warplint tune` tries the others.
constexpr size_t MaxFixes = 2;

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

std::vector<FixBuilder> fixesFromRewrite(StringRef Rewrite,
                                         const FunctionDecl *Kernel,
                                         EditedUnit &Unit) {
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

} // namespace warplint
