#include "Analysis/KernelModel.h"
#include "Analysis/ValueSources.h"
#include "Checks/Check.h"
#include "Checks/Host/GridFit.h"
#include <set>

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds a launch that has too few threads for the items of its kernel.
class ShortGridCheck : public Check {
public:
  using Check::Check;

private:
  /// A multiple of any usual block, and a size that is a multiple of none.
  static constexpr int64_t EvenSize = 4096, OddSize = 2003;
  /// Inputs with more items than this are rare.
  static constexpr int64_t ManyItems = int64_t(1) << 25;

  struct Axis {
    const LaunchSite &Site;
    unsigned Index;
    ItemBound Bound;
    std::optional<GridAxis> Grid;
    /// The launch that follows in the same function.
    const LaunchSite *Next;
  };

  void inspect(const BoundNodes &) override {
    ArrayRef<const LaunchSite *> Sites = allLaunchSites(analysis());
    for (auto [Position, Site] : llvm::enumerate(Sites)) {
      const LaunchSite *Next =
          Position + 1 < Sites.size() &&
                  Sites[Position + 1]->Caller == Site->Caller
              ? Sites[Position + 1]
              : nullptr;
      SmallVector<Axis, 3> Axes;
      for (unsigned Index : {0, 1, 2})
        if (auto Bound = itemBoundOf(Site->Kernel, Index, analysis()))
          Axes.push_back(
              {*Site, Index, *Bound, GridAxis::of(*Site, Index, *Bound), Next});
      if (llvm::none_of(Axes, [&](const Axis &Along) {
            return inspectAxis(Along, Axes);
          }))
        inspectCeilings(*Site, Axes);
    }
  }

  /// `ceil(n / 256)` shows what was meant, whatever the kernel tests.
  void inspectCeilings(const LaunchSite &Site, ArrayRef<Axis> Axes) {
    for (auto [Index, Blocks] : llvm::enumerate(Site.GridExtents)) {
      const Expr *Ceiling = ceilingOfInteger(Blocks);
      bool IsOfFloat = Blocks.RoundedUp && Blocks.RoundedUp->Divisor == 1;
      const Atom *Quotient =
          (IsOfFloat ? Blocks.RoundedUp->Dividend : Blocks.Value).asAtom();
      if (!Ceiling || (Blocks.RoundedUp && !IsOfFloat) || !Quotient ||
          Quotient->Is != Atom::Divide ||
          hasLargerBlocks(Axes, Index, Quotient->Operands[1]) ||
          mayStride(Site.Kernel, Index) ||
          isKeptEven(Site, Quotient->Operands[0], Quotient->Operands[1],
                     analysis()) ||
          llvm::any_of(runsOf(Site, analysis()),
                       [Index = Index](const trace::Launch *Run) {
                         return Run->Grid[Index].known();
                       }))
        continue;
      Report &Found =
          report(
              Site.Call, Severity::Warning,
              llvm::formatv(
                  "the integer division in {0} has already rounded "
                  "down, so the grid has no block for the last items along {1}",
                  quote(Ceiling), "xyz"[Index]))
              .atMacroUse()
              .advise("round the number of blocks up");
      if (!testsPosition(Site.Kernel, Index))
        Found.lower(IfEven);
      return;
    }
  }

  /// Blocks that take more items than \p Divisor make up for the rounding.
  static bool hasLargerBlocks(ArrayRef<Axis> Axes, unsigned Index,
                              const Poly &Divisor) {
    return llvm::any_of(Axes, [&](const Axis &Along) {
      std::optional<Poly> Taken = Along.Site.translate(Along.Bound.PerBlock);
      return Along.Index == Index && Taken &&
             Taken->asConstant() > Divisor.asConstant().value_or(INT64_MAX);
    });
  }

  /// A kernel without such a test is written for whole blocks.
  bool testsPosition(const FunctionDecl *Kernel, unsigned Index) const {
    return llvm::any_of(modelOf(Kernel, analysis()).Regions,
                        [&](const Region &Part) {
                          return Part.Condition.dependsOn(
                              depends::on({LaunchVariable::BlockIdx, Index}));
                        });
  }

  bool mayStride(const FunctionDecl *Kernel, unsigned Index) const {
    return !Kernel->getBody() ||
           llvm::any_of(
               modelOf(Kernel, analysis()).Regions, [&](const Region &Loop) {
                 return llvm::any_of(
                     Loop.Inductions, [&](const Induction &Counter) {
                       return Counter.Step.dependsOn(
                           depends::on({LaunchVariable::GridDim, Index}));
                     });
               });
  }

  bool inspectAxis(const Axis &Along, ArrayRef<Axis> Axes) {
    if (isOnePart(Along) || hasHalo(Along) || hasTailLaunch(Along))
      return false;
    ArrayRef<const trace::Launch *> Runs = runsOf(Along.Site, analysis());
    bool AreKnown = !Runs.empty();
    for (const trace::Launch *Run : Runs) {
      std::optional<GridReach> Known =
          coverageIn(*Run, Along.Index, Along.Bound);
      AreKnown &= Known.has_value();
      // A launch that leaves an axis out is for builds with fewer dimensions.
      if (Known && isShort(Known) && (Along.Index == 0 || Known->Reached > 1)) {
        reportShort(Along, "it", *Known).advise(Enlarge);
        return true;
      }
    }
    if (AreKnown || !Along.Grid)
      return false;
    if (Along.Grid->isSizedBy(*Along.Grid))
      return isCapped(Along, *Along.Grid) || fallsShort(Along, *Along.Grid);
    for (const Axis &Other : Axes)
      if (Other.Grid && Along.Grid->sizeCount() &&
          Along.Grid->isSizedBy(*Other.Grid) &&
          !Along.Grid->sharesSizeWith(*Other.Grid) &&
          !areHeldEqual(Along.Site, Along.Grid->Items, Other.Grid->Items) &&
          !areGivenEqual(Along, Other)) {
        reportAt(Along,
                 llvm::formatv("the grid's {0} is computed from the size that "
                               "the kernel tests along {1}, so items are left "
                               "out where the size along {0} is the larger",
                               "xyz"[Along.Index], "xyz"[Other.Index]))
            .advise("compute each axis of the grid from its own size");
        return true;
      }
    return false;
  }

  /// Whether the host tests two sizes for equality, as for a square image.
  static bool areHeldEqual(const LaunchSite &Site, const Poly &One,
                           const Poly &Other) {
    auto Names = [](const Expr *Side, const Poly &Size) {
      const VarDecl *Variable = asVariable(Side);
      return Variable && Size.reaches([&](const Atom *Part) {
        return Part->Variable == Variable;
      });
    };
    return contains(Site.Caller->getBody(), [&](const Stmt *S) {
      const auto *Test = dyn_cast<BinaryOperator>(S);
      return Test && Test->isEqualityOp() &&
             ((Names(Test->getLHS(), One) && Names(Test->getRHS(), Other)) ||
              (Names(Test->getLHS(), Other) && Names(Test->getRHS(), One)));
    });
  }

  /// Whether each run passes one value for the items of both axes.
  bool areGivenEqual(const Axis &One, const Axis &Other) const {
    auto Given = [](const trace::Launch *Run,
                    const Axis &Along) -> std::optional<trace::Lane> {
      const Atom *Size = Along.Bound.Items.asAtom();
      const auto *Parameter =
          dyn_cast_or_null<ParmVarDecl>(Size ? Size->Variable : nullptr);
      if (!Parameter || Size->Is != Atom::Input ||
          Parameter->getFunctionScopeIndex() >= Run->Arguments.size())
        return std::nullopt;
      return Run->Arguments[Parameter->getFunctionScopeIndex()][0];
    };
    ArrayRef<const trace::Launch *> Runs = runsOf(One.Site, analysis());
    return !Runs.empty() && llvm::all_of(Runs, [&](const trace::Launch *Run) {
      std::optional<trace::Lane> Size = Given(Run, One);
      return Size && Size == Given(Run, Other);
    });
  }

  /// Whether the next launch is told where this one ends, or how many items
  /// are left.
  bool hasTailLaunch(const Axis &Along) const {
    if (!Along.Grid)
      return false;
    Poly Reached = Along.Grid->Blocks * Along.Grid->PerBlock;
    return Along.Next && Reached != Along.Grid->Items &&
           (llvm::is_contained(Along.Next->ArgumentValues, Reached) ||
            llvm::is_contained(Along.Next->ArgumentValues,
                               Along.Grid->Items - Reached));
  }

  /// Blocks that overlap reach further than their steps add up to.
  static bool hasHalo(const Axis &Along) {
    std::optional<Poly> Step = Along.Site.translate(Along.Bound.PerBlock);
    std::optional<int64_t> Threads =
        Along.Site.BlockExtents[Along.Index].Value.asConstant();
    return Step && Along.Bound.PerThread.asConstant() > 0 &&
           Threads > Step->asConstant().value_or(INT64_MAX);
  }

  /// `i <= n` lets one more thread pass than there are items.
  static bool isShort(std::optional<GridReach> Of) {
    return Of && Of->Reached + 1 < Of->Items;
  }

  bool isCapped(const Axis &Along, const GridAxis &Grid) {
    int64_t Huge = int64_t(1) << (34 / Grid.sizeCount());
    std::optional<GridReach> Large = Grid.at(Huge), Larger = Grid.at(2 * Huge);
    if (!Large || !Larger || Large->Reached != Larger->Reached)
      return false;
    if (!isShort(Larger) || isLimitedByHost(Along.Site, analysis()))
      return true;
    Report &Found =
        reportAt(Along,
                 llvm::formatv("the grid's {0} is capped and the kernel does "
                               "not loop, so items past the first {1} are "
                               "left out",
                               "xyz"[Along.Index], Larger->Reached))
            .advise("drop the cap, or let the kernel stride over the grid");
    if (Larger->Reached >= ManyItems || Along.Index > 0 ||
        !Grid.PerBlock.asConstant())
      Found.lower("this supposes so large an input");
    return true;
  }

  /// Whether the host hands the items over in parts, so that other launches
  /// take the rest.
  bool isOnePart(const Axis &Along) const {
    const LaunchSite &Site = Along.Site;
    const Stmt *Loop = analysis().enclosingLoop(Site.Call);
    if (Loop && Along.Grid && Along.Grid->Items.reaches([&](const Atom *Part) {
          return Part->Variable && analysis().isChangedIn(Part->Variable, Loop);
        }))
      return true;
    bool TakesOffset =
        llvm::any_of(Along.Bound.Items.terms(), [](const Poly::Term &Term) {
          return Term.Factor < 0 && !Term.Atoms.empty();
        });
    if (!TakesOffset)
      return false;
    std::set<int64_t> Remaining;
    for (const trace::Launch *Run : runsOf(Site, analysis()))
      if (auto Known = coverageIn(*Run, Along.Index, Along.Bound))
        Remaining.insert(Known->Items);
    return Remaining.size() > 1 ||
           llvm::any_of(launchSitesOf(Site.Kernel, analysis()).Sites,
                        [&](const LaunchSite *Other) {
                          return Other->Caller == Site.Caller &&
                                 Other->translate(Along.Bound.Items) !=
                                     Site.translate(Along.Bound.Items);
                        });
  }

  bool fallsShort(const Axis &Along, const GridAxis &Grid) {
    if (!Grid.isDividedByBlock())
      return false;
    int64_t PerBlock =
        std::max<int64_t>(Grid.PerBlock.asConstant().value_or(1), 1);
    if (std::optional<GridReach> Even =
            Grid.at(llvm::alignTo(EvenSize, PerBlock));
        Even && isShort(Even)) {
      reportShort(Along, "for some sizes it", *Even).advise(Enlarge);
      return true;
    }
    std::optional<GridReach> Odd = Grid.at(OddSize);
    if (!Odd || !isShort(Odd) ||
        isKeptEven(Along.Site, Grid.Items, Grid.PerBlock, analysis()))
      return false;
    const Expr *Ceiling = ceilingOfInteger(Along.Site.GridExtents[Along.Index]);
    Report &Found = reportShort(
        Along,
        Ceiling ? "the integer division in " + quote(Ceiling) +
                      " has already rounded down, so for some sizes it"
                : "it is rounded down, so for some sizes it",
        *Odd);
    Found.advise("round the number of blocks up");
    if (!Ceiling)
      Found.lower(IfEven);
    return true;
  }

  const Expr *ceilingOfInteger(const Extent &Blocks) const {
    const Expr *Written = Blocks.Written;
    const Expr *Found = nullptr;
    if (Written)
      walkSources(Written, analysis(), [&](const Expr *E) {
        const auto *Call = dyn_cast<CallExpr>(E);
        if (Call && libraryCallee(Call).starts_with("ceil") &&
            Call->getNumArgs() == 1 &&
            Call->getArg(0)->IgnoreParenCasts()->getType()->isIntegerType())
          Found = Call;
        return !Found;
      });
    return Found;
  }

  Report &reportShort(const Axis &Along, const Twine &Subject, GridReach Of) {
    return reportAt(Along, llvm::formatv("the grid is too small along {0}: {1} "
                                         "reaches {2} of {3} items",
                                         "xyz"[Along.Index], Subject.str(),
                                         Of.Reached, Of.Items));
  }

  Report &reportAt(const Axis &Along, const Twine &Message) {
    Report &Found =
        report(Along.Site.Call, Severity::Warning, Message).atMacroUse();
    if (Along.Bound.Test)
      Found.related(Along.Bound.Test->getBeginLoc(),
                    "the kernel tests for its items here");
    return Found;
  }

  static constexpr StringRef IfEven =
      "that is right if the size is a multiple of the block";
  static constexpr StringRef Enlarge = "round the grid up from the number of "
                                       "items, or correct the kernel's test";
};

RegisterCheck<ShortGridCheck> Entry({"cuda-short-grid", CheckKind::Correctness,
                                     CheckSide::Host});

} // namespace
} // namespace warplint
