// Which lane has each effect outside the shared loops, and where lanes wait.

#include "Rewrites/RowPlan.h"
#include "Rewrites/CodeText.h"

using namespace clang;

namespace warplint {
namespace {

class RowPlanner {
public:
  RowPlanner(RowPlan &Plan, const KernelModel &Model, DeviceAnalysis &Analysis)
      : Plan(Plan), Model(Model), Analysis(Analysis) {}

  Refusal complete() {
    if (mayWriteLocalUnseen())
      return "it stores through a pointer that may lead to a thread's own "
             "array";
    Plan.Functions.insert(Model.Kernel);
    for (const RowLoop *Loop : Plan.Loops) {
      Plan.Apart.add(Loop->Apart);
      Shared.push_back(Loop->code());
      for (const Region *Up = Loop->Rounds; Up; Up = Up->Parent)
        if (Up->Is == Region::Call) {
          Plan.Functions.insert(Up->Callee);
          Shared.push_back(Up->Code);
        }
    }
    for (const Event &E : Model.Events)
      if (E.Is == Event::Barrier)
        Shared.push_back(E.Code);
    findTails(Model.Kernel->getBody());
    for (const Event &E : Model.Events)
      if (hasEffect(E) && !loopOf(E) && !tailOf(E))
        if (Refusal Why = guard(E))
          return Why;
    if (llvm::any_of(Model.Events, [&](auto &E) { return isContended(E); }))
      return "its lanes could read different values of what other threads "
             "change";
    placeWaits();
    return std::nullopt;
  }

private:
  static bool hasEffect(const Event &E) {
    return E.isAccess() ? E.writes() && E.Space != MemorySpace::Local
                        : E.Is != Event::Barrier && !readsTexture(E);
  }

  static bool pointsToLocal(const Poly &Value) {
    return llvm::any_of(Value.terms(), [](const Poly::Term &T) {
      return llvm::any_of(T.Atoms, [](const Atom *Part) {
        return Part->Is == Atom::Address && Part->Variable &&
               Part->Variable->hasLocalStorage() &&
               !Part->Variable->hasAttr<CUDASharedAttr>();
      });
    });
  }

  /// Each lane has its own copy of a local, and would not see the others'.
  bool mayWriteLocalUnseen() const {
    auto IsUntraced = [](const Event &E) {
      return E.writes() && E.Space == MemorySpace::Unknown;
    };
    return llvm::any_of(Model.Events, IsUntraced) &&
           Model.passesOn(pointsToLocal);
  }

  bool isShared(const Stmt *S) const {
    return llvm::any_of(
        Shared, [&](const Stmt *Part) { return Analysis.isWithin(Part, S); });
  }

  const RowLoop *loopOf(const Event &E) const {
    for (const RowLoop *Loop : Plan.Loops)
      if (E.isIn(Loop->Rounds))
        return Loop;
    return nullptr;
  }

  /// The code that stands for \p E in the innermost function that is edited,
  /// or else in the kernel.
  const Stmt *codeOf(const Event &E, bool InKernel = false) const {
    for (const Region *Each : E.regions())
      if (Each->Is == Region::Call &&
          (InKernel || !Plan.Functions.contains(Each->Callee)))
        return Each->Code;
    return E.Code;
  }

  const Stmt *statementOf(const Event &E) const {
    const Stmt *S = codeOf(E);
    while (isa_and_nonnull<Expr>(Analysis.parentOf(S)))
      S = Analysis.parentOf(S);
    return S;
  }

  /// The statement after which only the first lane is left to reach \p E.
  const Stmt *tailOf(const Event &E) const {
    const Stmt *Code = codeOf(E, /*InKernel=*/true);
    for (auto [Last, Rest] : Tails)
      if (llvm::any_of(Rest,
                       [&](auto *S) { return Analysis.isWithin(Code, S); }))
        return Last;
    return nullptr;
  }

  /// Nothing that the lanes share follows \p Code.
  void findTails(const Stmt *Code) {
    if (const auto *Branch = dyn_cast_or_null<IfStmt>(Code)) {
      findTails(Branch->getThen());
      return findTails(Branch->getElse());
    }
    if (!isa_and_nonnull<CompoundStmt>(Code) || !isShared(Code))
      return;
    Statements All = statementsIn(Code);
    size_t Last = All.size() - 1;
    while (!isShared(All[Last]))
      --Last;
    const auto *Attributed = dyn_cast<AttributedStmt>(All[Last]);
    const Stmt *Anchor = Attributed ? Attributed->getSubStmt() : All[Last];
    Tails.emplace_back(Anchor, All.drop_front(Last + 1));
    if (llvm::any_of(Model.Events, [&](const Event &E) {
          return hasEffect(E) && tailOf(E) == Anchor;
        }))
      Plan.LastShared.push_back(Anchor);
    else
      Tails.pop_back();
    findTails(Anchor);
  }

  bool changesOwnLocal(const Event &E) const {
    if (E.Is == Event::Opaque)
      return llvm::any_of(E.Arguments, pointsToLocal);
    return E.writes() && E.Space == MemorySpace::Local &&
           E.Address.reaches([&](const Atom *Part) {
             return Part->Is == Atom::Address && Part->Variable &&
                    Plan.Functions.contains(dyn_cast_or_null<FunctionDecl>(
                        Part->Variable->getParentFunctionOrMethod()));
           });
  }

  Refusal guard(const Event &Effect) {
    const Stmt *S = statementOf(Effect);
    if (Plan.Guarded.contains(S))
      return std::nullopt;
    const auto *Assignment = dyn_cast<BinaryOperator>(S);
    bool Splits = isShared(S) && Assignment && Assignment->isAssignmentOp() &&
                  !isShared(Assignment->getLHS());
    auto Prevents = [&](const Event &E) {
      return statementOf(E) == S &&
             (changesOwnLocal(E) ||
              (Splits && hasEffect(E) &&
               Analysis.isWithin(codeOf(E), Assignment->getRHS())));
    };
    if (!isa<Expr>(S) || !standsAlone(S, Analysis) || isShared(S) != Splits ||
        Analysis.effectsOf(S).WritesLocals ||
        llvm::any_of(Model.Events, Prevents))
      return "a statement between its loops has an effect, and also a result "
             "that every lane would need";
    Plan.Guarded[S] = Splits ? Assignment : nullptr;
    return std::nullopt;
  }

  bool isFirstLaneOnly(const Event &E) const {
    if (const RowLoop *Loop = loopOf(E))
      return llvm::any_of(Loop->Results, [&](const RowResult &Result) {
        return Result.IsInMemory && llvm::is_contained(Result.Places, E.Code);
      });
    auto Found = Plan.Guarded.find(statementOf(E));
    return tailOf(E) ||
           (Found != Plan.Guarded.end() &&
            !(Found->second &&
              Analysis.isWithin(codeOf(E), Found->second->getRHS())));
  }

  /// Whether all lanes make \p Load, while atomics of other rows may change it.
  bool isContended(const Event &Load) const {
    return Load.Is == Event::Load && Load.Address.base() && !loopOf(Load) &&
           llvm::any_of(Model.Events,
                        [&](const Event &Other) {
                          return Other.Is == Event::Atomic &&
                                 Other.Address.base() == Load.Address.base();
                        }) &&
           !isFirstLaneOnly(Load) &&
           llvm::any_of(Model.Events, [&](const Event &Later) {
             return loopOf(Later) &&
                    (&Later > &Load || isRepeated(Load.Within));
           });
  }

  static bool isRepeated(const Region *From) {
    while (From && From->Is != Region::Loop)
      From = From->Parent;
    return From;
  }

  /// Shuffles take each lane's loads to have arrived, but order no stores.
  bool endsWithShuffle(const Stmt *S) const {
    return llvm::any_of(Plan.Loops, [&](const RowLoop *Loop) {
      return Loop->code() == S && !Loop->Results.empty();
    });
  }

  bool isBarrier(const Stmt *S) const {
    return llvm::any_of(Model.Events, [&](const Event &E) {
      return E.Is == Event::Barrier && E.Code == S;
    });
  }

  void placeWaits() {
    std::vector<bool> Alone;
    Alone.reserve(Model.Events.size());
    for (const Event &E : Model.Events)
      Alone.push_back(isFirstLaneOnly(E));
    for (auto [Index, Write] : llvm::enumerate(Model.Events)) {
      if (!Write.isAccess() || !hasEffect(Write))
        continue;
      const RowLoop *Loop = loopOf(Write);
      const Stmt *Tail = tailOf(Write);
      const Stmt *Own = Loop ? Loop->code() : statementOf(Write);
      bool Repeats = isRepeated(Loop ? Loop->Rounds->Parent : Write.Within);
      for (auto [OtherIndex, Other] : llvm::enumerate(Model.Events)) {
        if (!Other.isAccess() || (Alone[Index] && Alone[OtherIndex]) ||
            Plan.Apart.commute(Write, Other) ||
            (Loop && loopOf(Other) == Loop && !Repeats))
          continue;
        if (Tail && !endsWithShuffle(Tail) && !isBarrier(Tail))
          Plan.WaitAfter.insert(Tail);
        if (!Tail && (Repeats || OtherIndex < Index))
          Plan.WaitBefore.insert(Own);
        if (!Tail && (Repeats || OtherIndex > Index))
          Plan.WaitAfter.insert(Own);
      }
    }
    Plan.WaitBefore.remove_if([&](const Stmt *S) {
      const Stmt *Parent = Analysis.parentOf(S);
      Statements All = statementsIn(Parent);
      const auto *At = llvm::find(All, S);
      return At != All.end() && At != All.begin() &&
             Plan.WaitAfter.contains(At[-1]);
    });
  }

  RowPlan &Plan;
  const KernelModel &Model;
  DeviceAnalysis &Analysis;
  /// The loops, the calls that lead to them, and the barriers.
  std::vector<const Stmt *> Shared;
  std::vector<std::pair<const Stmt *, Statements>> Tails;
};

} // namespace

Refusal completeRowPlan(RowPlan &Plan, const KernelModel &Model,
                        DeviceAnalysis &Analysis) {
  return RowPlanner(Plan, Model, Analysis).complete();
}

} // namespace warplint
