// More or fewer blocks for a grid-stride loop.

#include "Rewrites/LaunchShapes.h"
#include "Rewrites/StrideLoops.h"

using namespace clang;

namespace warplint {
namespace {

using Op = Formula::Op;

class GridSizeRewrite : public ShapeRewrite {
public:
  explicit GridSizeRewrite(const RewriteTarget &Target)
      : ShapeRewrite(Target) {}

  Refusal checkLegality() override {
    if (Refusal Reason = checkLaunchesAreSeen())
      return Reason;
    const auto *Strided = llvm::find_if(threads().Axes, [](const AxisMap &Map) {
      return Map.Is == AxisMap::GridStride;
    });
    if (Strided == threads().Axes.end())
      return "it is not a grid-stride loop";
    Axis = Strided - threads().Axes.begin();
    Loops.emplace(Model, Strided->StrideLoops, Analysis);
    if (Refusal Reason = Loops->check([](const Event &E) {
          return E.isAccess() && E.Space == MemorySpace::Shared;
        }))
      return Reason;
    if (Refusal Reason = checkStores())
      return Reason;
    return checkPlaceIsFollowed();
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All;
    auto Divide = [&](int64_t Parts) {
      All.push_back({llvm::formatv("grid=1/{0}", Parts),
                     llvm::formatv("launch one block for every {0}", Parts),
                     {int64_t(Op::DivideUp), Parts}});
    };
    int64_t Excess = idleFactor();
    if (Excess > 1)
      Divide(Excess);
    // A block that has run one round so far must not be given a second.
    if (Loops->lacksBarrier())
      return All;
    int64_t Fixed = commonGrid();
    auto Limit = [&](Op Kind, StringRef Sign, StringRef Words, int64_t Blocks) {
      if (Kind != Op::Min && Blocks > Fixed && !stepsStaySmall(Blocks))
        return;
      All.push_back({llvm::formatv("grid{0}{1}", Sign, Blocks),
                     llvm::formatv("launch {0}{1} blocks", Words, Blocks),
                     {int64_t(Kind), Blocks}});
    };
    if (Fixed) {
      for (int64_t Blocks : {2048, 8192, 1024, 512, 32768, 128})
        if (Blocks * 2 <= Fixed || Blocks >= Fixed * 2)
          Limit(Op::Constant, "=", "", Blocks);
      return All;
    }
    bool GrowsWithInput =
        llvm::all_of(launches().Sites, [&](const LaunchSite *Site) {
          return Site->GridExtents[Axis].RoundedUp.has_value();
        });
    if (!GrowsWithInput)
      for (int64_t Blocks : {2048, 16384})
        Limit(Op::Max, ">=", "at least ", Blocks);
    for (int64_t Parts : {4, 16})
      Divide(Parts * Excess);
    for (int64_t Blocks : {4096, 1024})
      Limit(Op::Min, "<=", "at most ", Blocks);
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    auto Kind = Op(Chosen.Values[0]);
    Formula Number = Formula::constant(Chosen.Values[1]);
    LaunchChange Change;
    Change.Grid[Axis] =
        Kind == Op::Constant
            ? Number
            : Formula::binary(Kind, Formula::grid(Axis), Number);
    if (Loops->reordersSum())
      Fix.reordersSums();
    changeLaunches(Fix, Kernel, Change, Unit, OldLaunch::StillWorks);
  }

private:
  /// A lone block may update one place in every round, and several may not.
  Refusal checkStores() const {
    bool HasOneBlock =
        llvm::any_of(launches().Sites, [&](const LaunchSite *Site) {
          return Site->grid().Extent[Axis] == 1;
        });
    for (const Event &Next : Model.Events) {
      const Region *Loop = Loops->loopAround(Next);
      if (Next.Is == Event::Store && Next.Space == MemorySpace::Global &&
          Loop &&
          !(HasOneBlock ? Next.Address.has(Loop->Round)
                        : Next.Address.reaches(Loop->Round)))
        return "its rounds may store to the same place";
    }
    const std::vector<const Region *> &Strided =
        threads().Axes[Axis].StrideLoops;
    for (const Region *Loop : Strided)
      if (roundsMayShareMemory(Model, Loop, HasOneBlock,
                               StrideLoops::AcrossBlocks))
        return "its rounds may store to the same place";
    if (HasOneBlock && (Strided.size() > 1 || ordersItsStores(Strided.front())))
      return "its loops may rely on running in one block";
    return std::nullopt;
  }

  /// Whether the loop runs again, or other code reads the arrays that it
  /// writes.
  bool ordersItsStores(const Region *Loop) const {
    bool Repeats = false;
    for (const Region *Up = Loop->Parent; Up; Up = Up->Parent)
      Repeats |= Up->Is == Region::Loop;
    auto IsGlobal = [](const Event &E) {
      return E.isAccess() && (E.Space == MemorySpace::Global ||
                              E.Space == MemorySpace::Unknown);
    };
    return llvm::any_of(Model.Events, [&](const Event &Store) {
      return Store.writes() && IsGlobal(Store) && Store.isIn(Loop) &&
             llvm::any_of(Model.Events, [&](const Event &Load) {
               return Load.Is == Event::Load && IsGlobal(Load) &&
                      (Load.Address.base() == Store.Address.base()
                           ? !Load.isIn(Loop) || Model.has(Event::Barrier)
                           : Repeats && !Load.Address.base());
             });
    });
  }

  /// Whether the loops' steps are known to stay small with so many blocks.
  bool stepsStaySmall(int64_t Blocks) const {
    for (const LaunchSite *Site : launches().Sites) {
      auto ValueOf = [&](const Atom *Part) -> std::optional<int64_t> {
        if (Part == Model.gridDim(Axis))
          return Blocks;
        std::optional<Poly> Passed = Site->translate(Poly(Part));
        if (Passed && Passed->asConstant())
          return Passed->asConstant();
        // A block's extents together have no more threads than that.
        if (Part->Is == Atom::Builtin)
          return Part == Model.blockDim(Axis) ? MaxBlockThreads : 1;
        return std::nullopt;
      };
      for (const Region *Loop : threads().Axes[Axis].StrideLoops)
        for (const Induction &Counter : Loop->Inductions)
          if (Counter.Step.has(Model.gridDim(Axis)) &&
              !Counter.Variable->getType()->isPointerType() &&
              evaluate(Counter.Step, ValueOf).value_or(INT64_MAX) >
                  MaxIndexStep)
            return false;
    }
    return true;
  }

  int64_t commonGrid() const {
    int64_t Blocks = launches().Sites.front()->grid().Extent[Axis];
    return llvm::all_of(launches().Sites,
                        [&](const LaunchSite *Site) {
                          return Site->grid().Extent[Axis] == Blocks;
                        })
               ? Blocks
               : 0;
  }

  /// How many times as many blocks are launched as ever run a round.
  int64_t idleFactor() const {
    const AxisMap &Map = threads().Axes[Axis];
    std::optional<int64_t> Common;
    for (const LaunchSite *Site : launches().Sites)
      for (const Region *Loop : Map.StrideLoops) {
        int64_t Own = idleFactor(*Site, *Loop);
        Common = std::min(Common.value_or(Own), Own);
      }
    return Common.value_or(1);
  }

  int64_t idleFactor(const LaunchSite &Site, const Region &Loop) const {
    const std::optional<Extent::Quotient> &Blocks =
        Site.GridExtents[Axis].RoundedUp;
    const Atom *Test = Loop.Condition.asAtom();
    std::optional<Poly> Stride =
        Test->Operands[0].strideIn(Model.blockIdx(Axis));
    Stride = Stride ? Site.translate(*Stride) : Stride;
    if (!Blocks || !Blocks->IsExact || !Stride)
      return 1;
    int64_t Taken = Stride->asConstant().value_or(0);
    int64_t Meant = Blocks->Divisor.asConstant().value_or(0);
    if (Meant < 1 || Taken < 2 * Meant || Taken > 65536 || Taken % Meant)
      return 1;
    // The bound may be the size rounded up, which is tried over two periods.
    for (int64_t Size :
         {int64_t(1), Taken - 1, Taken, Taken + 1, 2 * Taken, 2 * Taken + 1}) {
      auto Fails = evaluate(
          Loop.Condition, [&](const Atom *Part) -> std::optional<int64_t> {
            if (Part == Model.blockIdx(Axis))
              return (Size + Taken - 1) / Taken;
            if (Part == Loop.Round || Part == Model.gridDim(Axis) ||
                Part->Dependence ==
                    depends::on({LaunchVariable::ThreadIdx, Axis}))
              return Part->Operands.empty() ? std::optional<int64_t>(0)
                                            : std::nullopt;
            std::optional<Poly> Passed = Site.translate(Poly(Part));
            if (Passed == Blocks->Dividend)
              return Size;
            return Passed ? Passed->asConstant() : std::nullopt;
          });
      if (Fails != 0)
        return 1;
    }
    return Taken / Meant;
  }

  unsigned Axis = 0;
  std::optional<StrideLoops> Loops;
};

RegisterRewrite<GridSizeRewrite> Entry("grid-size",
                                       "another grid for its grid-stride loop");

} // namespace
} // namespace warplint
