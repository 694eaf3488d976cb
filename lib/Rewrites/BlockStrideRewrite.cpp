// More or fewer threads for blocks that walk their work in steps of `blockDim`.

#include "Rewrites/LaunchShapes.h"
#include "Rewrites/StrideLoops.h"

using namespace clang;

namespace warplint {
namespace {

class BlockStrideRewrite : public ShapeRewrite {
public:
  explicit BlockStrideRewrite(const RewriteTarget &Target)
      : ShapeRewrite(Target) {}

  Refusal checkLegality() override {
    if (Refusal Reason = checkLaunchesAreSeen())
      return Reason;
    std::vector<const Region *> Found;
    for (const Region &Next : Model.Regions)
      if (llvm::any_of(Next.Inductions, [&](const Induction &Counter) {
            return Counter.Step.has(Model.blockDim(0));
          }))
        Found.push_back(&Next);
    if (Found.empty() || !onlyStridesIn(Found))
      return "its threads do not share their work in steps of 'blockDim.x'";
    Loops.emplace(Model, Found, Analysis);
    Old = commonBlockOf(Kernel, Analysis);
    if (Old.Extent[1] != 1 || Old.Extent[2] != 1)
      return "its blocks are not lines";
    for (const Event &Next : Model.Events) {
      if (Next.MayCooperate || Next.Is == Event::WarpCollective)
        return "the threads of a warp may work together";
      const Region *Loop = Loops->loopAround(Next);
      if (Loop && Next.Is == Event::Barrier)
        return "its loop has a barrier";
      if (Loop && Next.Is == Event::Store && isVisible(Next) &&
          !Next.Address.reaches(Loop->Round))
        return "its rounds may store to the same place";
    }
    for (const Region *Loop : Found)
      if (roundsMayShareMemory(Model, Loop, mayHaveOneThread(Kernel, Analysis),
                               StrideLoops::WithinBlocks))
        return "its rounds may store to the same place";
    // One warp may rely on its lanes keeping in step, without a barrier.
    if (Old.Extent[0] && Old.Extent[0] <= WarpSize && Found.size() > 1 &&
        !Model.has(Event::Barrier))
      return "its loops may rely on running in one warp";
    if (Refusal Reason =
            Loops->check([&](const Event &E) { return isInFirstThread(E); },
                         StrideLoops::WithinBlocks))
      return Reason;
    return checkPlaceIsFollowed();
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All;
    for (int64_t Threads : {512, 128, 256, 1024, 64, 32})
      if (Threads != Old.Extent[0] && allowsBlockOf(Threads))
        All.push_back({llvm::formatv("threads={0}", Threads),
                       llvm::formatv("give each block {0} threads", Threads),
                       {Threads}});
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    LaunchChange Change;
    Change.Block[0] = Formula::constant(Chosen.Values[0]);
    if (Loops->reordersSum())
      Fix.reordersSums();
    changeLaunches(Fix, Kernel, Change, Unit);
  }

private:
  bool asksForFirstThread(const Atom *Test) const {
    return Test && (Test->Is == Atom::Equal || Test->Is == Atom::NotEqual) &&
           Test->Operands[0] == Poly(Model.threadIdx(0)) &&
           Test->Operands[1] == 0;
  }

  bool isInFirstThread(const Event &E) const {
    return llvm::any_of(E.conditions(), [&](const Poly &Condition) {
      return asksForFirstThread(Condition.asAtom()) &&
             Condition.asAtom()->Is == Atom::Equal;
    });
  }

  /// Whether the thread's number is only used as `threadIdx + round * blockDim`
  /// in \p Found, or to pick the first thread.
  bool onlyStridesIn(ArrayRef<const Region *> Found) const {
    const Atom *Thread = Model.threadIdx(0), *Threads = Model.blockDim(0);
    size_t Bare = 0;
    for (const Evaluation &Use : Model.Observed) {
      Poly Rest = Use.Value;
      const auto *Loop = llvm::find_if(
          Found, [&](const Region *L) { return Rest.has(L->Round); });
      if (Loop != Found.end())
        Rest = Rest.substitute(Thread, Poly(Thread) - Poly((*Loop)->Round) *
                                                          Poly(Threads));
      else if (Rest == Poly(Thread))
        ++Bare;
      else if (Rest.has(Thread))
        return false;
      if (Rest.has(Threads) || llvm::any_of(Found, [&](const Region *L) {
            return Rest.has(L->Round);
          }))
        return false;
    }
    // Each comparison that is used accounts for one bare use.
    llvm::SmallPtrSet<const Atom *, 4> Tests;
    for (const Evaluation &Use : Model.Observed)
      if (asksForFirstThread(Use.Value.asAtom()))
        Tests.insert(Use.Value.asAtom());
    return Bare == Tests.size() &&
           llvm::none_of(Model.Events, [&](const Event &E) {
             // The other threads are not the same in number.
             return E.Is != Event::Load &&
                    llvm::any_of(E.conditions(), [&](const Poly &C) {
                      return asksForFirstThread(C.asAtom()) &&
                             (C.asAtom()->Is == Atom::NotEqual ||
                              llvm::any_of(Found, [&](const Region *L) {
                                return E.isIn(L);
                              }));
                    });
           });
  }

  Shape Old;
  std::optional<StrideLoops> Loops;
};

RegisterRewrite<BlockStrideRewrite>
    Entry("block-stride", "another number of threads for each block's loops");

} // namespace
} // namespace warplint
