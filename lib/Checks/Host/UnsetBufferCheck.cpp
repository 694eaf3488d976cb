#include "Analysis/KernelModel.h"
#include "Checks/Check.h"
#include "Checks/Host/GridFit.h"
#include "Checks/Host/HostCode.h"
#include "Checks/Host/LocalBuffers.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds a kernel that needs the contents of a buffer that is fresh from
/// `cudaMalloc`.
class UnsetBufferCheck : public Check {
public:
  using Check::Check;

private:
  void inspect(const BoundNodes &) override {
    for (const CallExpr *Call : analysis().shared<HostCalls>().all())
      if (libraryCallee(Call).contains("StreamBeginCapture"))
        Capturing.insert(analysis().functionOf(Call));
    for (const LocalBuffer &Buffer : analysis().shared<LocalBuffers>().All)
      if (const PointerUse *Use = firstNeedOf(Buffer))
        reportUnset(Buffer, *Use);
  }

  const PointerUse *firstNeedOf(const LocalBuffer &Buffer) const {
    const auto *First =
        llvm::find_if(ArrayRef(Buffer.Mentions),
                      [](auto &Each) { return !Each.Uses.empty(); });
    if (First == ArrayRef(Buffer.Mentions).end() ||
        First->Uses[0].Calls.empty())
      return nullptr;
    const CallExpr *Call = First->Uses[0].Calls[0];
    if (!analysis().isWithin(First->Name, Call) ||
        !endsBefore(Buffer.Allocation, Call, context()) ||
        !followsAlways(Call, Buffer.Allocation) ||
        llvm::count_if(Buffer.Mentions, [&](auto &Each) {
          return analysis().isWithin(Each.Name, Call);
        }) > 1)
      return nullptr;
    const PointerUse *Need = nullptr;
    for (const PointerUse &Use : First->Uses) {
      if (Use.Is > PointerUse::Update || Use.Calls.empty() ||
          Use.Calls[0] != Call ||
          (Use.Is == PointerUse::Write && !storesBack(Use, First->Uses)))
        return nullptr;
      if (!Need && Use.Is != PointerUse::Write && isAlwaysMade(Use) &&
          !isSkipped(Use))
        Need = &Use;
    }
    return Need && !mayBeCaptured(Call) ? Need : nullptr;
  }

  /// A launch that is recorded in a graph runs later.
  bool mayBeCaptured(const CallExpr *Call) const {
    return Capturing.contains(analysis().functionOf(Call));
  }

  /// Whether the first launch has a count of zero for the loop around \p Use.
  bool isSkipped(const PointerUse &Use) const {
    const FunctionDecl *Kernel = Use.Calls[0]->getDirectCallee();
    if (!isKernel(Kernel) || !Kernel->getDefinition())
      return false;
    for (const LaunchSite *Site :
         launchSitesOf(Kernel->getDefinition(), analysis()).Sites)
      if (Site->Call == Use.Calls[0])
        for (const trace::Launch *First :
             runsOf(*Site, analysis()).take_front()) {
          auto Reads = modelOf(Site->Kernel, analysis())
                           .eventsAt(Use.Code->IgnoreParenImpCasts());
          return !Reads.empty() && llvm::all_of(Reads, [&](const auto *Read) {
            return isSkippedIn(*First, Read->Within);
          });
        }
    return false;
  }

  /// Whether no branch lies around \p Later that is not around \p Earlier, and
  /// no `continue` may pass it by.
  bool followsAlways(const Stmt *Later, const Stmt *Earlier) const {
    for (const Stmt *S = Later;
         S && !(Earlier && analysis().isWithin(Earlier, S));
         S = analysis().parentOf(S))
      if (isa<IfStmt, SwitchStmt, ConditionalOperator>(S) ||
          (isLoop(S) && contains(S, llvm::IsaPred<ContinueStmt>)))
        return false;
    return true;
  }

  /// A test that all threads take alike may be a switch that this launch has
  /// off, with a dummy for its buffer.
  bool isAlwaysMade(const PointerUse &Use) const {
    auto IsMade = [&](const Expr *Code) {
      if (!analysis().runsOnDevice(Code))
        return Code == Use.Calls[0] || followsAlways(Code, nullptr);
      return llvm::none_of(
          analysis().controllingConditions(Code), [&](const Expr *Condition) {
            return !isLoop(analysis().parentOf(Condition)) &&
                   !analysis().uniformity(Condition).variesIn(Scope::Grid);
          });
    };
    return analysis().runsOnDevice(Use.Code) && IsMade(Use.Code) &&
           llvm::all_of(Use.Calls, IsMade);
  }

  /// `x = a[i]; ...; a[i] = x;` needs the old value all the same.
  bool storesBack(const PointerUse &Write, ArrayRef<PointerUse> Uses) const {
    const Stmt *Store = statementOf(Write.Code, analysis());
    return Store && llvm::any_of(Uses, [&](const PointerUse &Read) {
             return Read.Is == PointerUse::Read &&
                    isSameExpr(Read.Code->IgnoreParenImpCasts(), Write.Code,
                               context()) &&
                    analysis().functionOf(Read.Code) ==
                        analysis().functionOf(Store) &&
                    !endsBefore(Store, Read.Code, context()) &&
                    analysis().controllingConditions(Read.Code) ==
                        analysis().controllingConditions(Write.Code);
           });
  }

  void reportUnset(const LocalBuffer &Buffer, const PointerUse &Use) {
    bool Updates = Use.Is == PointerUse::Update;
    Report &Found =
        report(Use.Calls[0], Severity::Warning,
               llvm::formatv("nothing has set '{0}' since '{1}', which does "
                             "not clear it, and the kernel {2} it",
                             Buffer.Pointer->getName(),
                             libraryCallee(Buffer.Allocation),
                             Updates ? "updates" : "reads"))
            .atMacroUse()
            .related(Buffer.Allocation->getBeginLoc(), "it is allocated here")
            .related(Use.Code->getBeginLoc(), "its old value is needed here")
            .advise("give it its first values before the launch");
    const auto *Atomic = dyn_cast<CallExpr>(Use.Code);
    const Stmt *Allocation = statementOf(Buffer.Allocation, analysis());
    if (!Updates || !Allocation || Buffer.isPinned() ||
        !analysis().isPure(Buffer.Size) ||
        (Atomic && !llvm::is_contained({"atomicAdd", "atomicInc", "atomicOr"},
                                       libraryCallee(Atomic))))
      return;
    FixBuilder Fix = startFix(analysis().parentOf(Allocation));
    std::string Clear =
        llvm::formatv("cudaMemset({0}, 0, {1});", Buffer.Pointer->getName(),
                      Fix.text(Buffer.Size));
    if (analysis().isWithin(Use.Calls[0], Allocation))
      Fix.giveUp("the statement that allocates it also uses it");
    Fix.insertStatementAfter(Allocation, Clear);
    Fix.summarize(Clear);
    Fix.unsafeUnless("it is meant to start at zero, and the launch's stream "
                     "waits for the default stream");
    Found.fix(std::move(Fix));
  }

  llvm::DenseSet<const FunctionDecl *> Capturing;
};

RegisterCheck<UnsetBufferCheck>
    Entry({"cuda-unset-buffer", CheckKind::Correctness, CheckSide::Host});

} // namespace
} // namespace warplint
