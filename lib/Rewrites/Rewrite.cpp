#include "Rewrites/Rewrite.h"

using namespace clang;

namespace warplint {

Rewrite::Rewrite(const RewriteTarget &Target)
    : Kernel(Target.Kernel), Unit(Target.Unit), Analysis(Unit.analysis()),
      Context(Unit.context()), Model(modelOf(Kernel, Analysis)) {}

const CompoundStmt *Rewrite::body() const {
  return cast<CompoundStmt>(Kernel->getBody());
}

Refusal Rewrite::checkLaunchesAreSeen() const {
  if (!launches().Unseen.empty())
    return launches().Unseen;
  if (launches().Sites.empty())
    return "its file does not launch it";
  return std::nullopt;
}

bool Rewrite::asksForSharedMemory() const {
  return llvm::any_of(launches().Sites, [](const LaunchSite *Site) {
    return Site->SharedValue != 0;
  });
}

std::vector<RegisteredRewrite> &rewriteRegistry() {
  static std::vector<RegisteredRewrite> Registry;
  return Registry;
}

} // namespace warplint
