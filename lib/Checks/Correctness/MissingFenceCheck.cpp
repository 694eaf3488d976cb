#include "Analysis/AccessPattern.h"
#include "Analysis/KernelModel.h"
#include "Analysis/ValueSources.h"
#include "Checks/Check.h"
#include "Edit/Operands.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds blocks that count themselves as done before their results can be seen,
/// where the last block goes on to read those.
class MissingFenceCheck : public Check {
public:
  using Check::Check;

  void registerMatchers(MatchFinder *Finder) override {
    matchOperators(Finder, {"==", "!="}, "test");
  }

private:
  void inspect(const BoundNodes &Nodes) override {
    std::optional<Binary> Test = asBinary(Nodes.getNodeAs<Expr>("test"));
    if (!Test || !analysis().runsOnDevice(Test->Node) ||
        !countsAnywhere(analysis().functionOf(Test->Node)))
      return;
    for (auto [Ticket, Blocks] :
         {std::pair(Test->Left, Test->Right), {Test->Right, Test->Left}})
      if (const CallExpr *Count = countIn(Ticket);
          Count && hasSource(Blocks, analysis(), isGridDim))
        for (const FunctionDecl *Kernel :
             analysis().kernelsReaching(analysis().functionOf(Count)))
          if (inspectCount(Count, modelOf(Kernel, analysis())))
            return;
  }

  static bool isGridDim(const Expr *E) {
    std::optional<LaunchVariable> Which = asLaunchVariable(E);
    return Which && Which->Which == LaunchVariable::GridDim;
  }

  static bool isCount(const Stmt *S) {
    const auto *Call = dyn_cast<CallExpr>(S);
    return Call &&
           llvm::is_contained({"atomicAdd", "atomicInc"}, libraryCallee(Call));
  }

  bool countsAnywhere(const FunctionDecl *Function) {
    auto [Entry, IsNew] = Counts.try_emplace(Function);
    if (IsNew)
      Entry->second = !Function->isDependentContext() &&
                      contains(Function->getBody(), isCount);
    return Entry->second;
  }

  const CallExpr *countIn(const Expr *Ticket) const {
    const CallExpr *Found = nullptr;
    walkSources(Ticket, analysis(), [&](const Expr *E) {
      if (isCount(E))
        Found = cast<CallExpr>(E);
      return !Found && !isa<ArraySubscriptExpr>(E);
    });
    return Found;
  }

  /// A pointer in a `__device__` variable is loaded anew for each access.
  static bool isSameArray(const Event &A, const Event &B) {
    auto GlobalOf = [](const Event &E) {
      const auto *Code = dyn_cast<Expr>(E.Code);
      const auto *Named = dyn_cast_or_null<VarDecl>(
          Code ? arrayOf(Code->IgnoreParenImpCasts()) : nullptr);
      return Named && Named->hasGlobalStorage() && !E.Type->isPointerType()
                 ? Named
                 : nullptr;
    };
    return (A.Address.base() && A.Address.base() == B.Address.base()) ||
           (GlobalOf(A) && GlobalOf(A) == GlobalOf(B));
  }

  bool inspectCount(const CallExpr *Count, const KernelModel &Model) {
    std::vector<const Event *> At = Model.eventsAt(Count);
    if (!Model.Gap.empty() || At.size() != 1 ||
        At[0]->Space == MemorySpace::Shared)
      return false;
    ArrayRef<Event> Events = Model.Events;
    size_t Index = At[0] - Events.data();
    for (const Event &Store : llvm::reverse(Events.take_front(Index))) {
      if (Store.Is == Event::Fence || Store.Is == Event::Opaque)
        return false;
      if (Store.Is != Event::Store || Store.Space == MemorySpace::Shared ||
          Store.Space == MemorySpace::Local ||
          !Store.Address.dependsOn(depends::OnBlockIdx))
        continue;
      for (const Event &Load : Events.drop_front(Index))
        if (Load.Is == Event::Load && isSameArray(Load, Store) &&
            !Load.Address.dependsOn(depends::OnBlockIdx)) {
          reportCount(Count, Store, Load);
          return true;
        }
    }
    return false;
  }

  void reportCount(const CallExpr *Count, const Event &Store,
                   const Event &Load) {
    auto Stores = [&](const Stmt *S) {
      return analysis().isWithin(Store.Code, S) ||
             llvm::any_of(Store.regions(), [&](const Region *Part) {
               return Part->Callee && analysis().isWithin(Part->Code, S);
             });
    };
    const Stmt *Statement = Count;
    while (analysis().parentOf(Statement) &&
           !isa<CompoundStmt>(analysis().parentOf(Statement)) &&
           !Stores(analysis().parentOf(Statement)))
      Statement = analysis().parentOf(Statement);
    FixBuilder Fix = startFix(Statement);
    if (!isa_and_nonnull<CompoundStmt>(analysis().parentOf(Statement)) ||
        isa<SwitchCase>(Statement))
      Fix.giveUp("the store and the count share a statement");
    Fix.insertStatementBefore(Statement,
                              Fix.libraryName("__threadfence") + "();");
    Fix.unsafeUnless(
        "the thread that counts makes the store, or a barrier lies between");
    Fix.summarize("put '__threadfence();' before the count");
    report(Count, Severity::Warning,
           llvm::formatv("no fence lies between the store to {0} and this "
                         "count, so the last block may read an older value",
                         quote(Store.Code)))
        .related(Store.Code->getBeginLoc(), "each block stores here")
        .related(Load.Code->getBeginLoc(), "the last block reads here")
        .advise("put '__threadfence()' between the store and the count")
        .fix(std::move(Fix));
  }

  llvm::DenseMap<const FunctionDecl *, bool> Counts;
};

RegisterCheck<MissingFenceCheck> Entry({"cuda-missing-fence",
                                        CheckKind::Correctness});

} // namespace
} // namespace warplint
