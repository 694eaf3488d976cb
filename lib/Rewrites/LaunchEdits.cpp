#include "Rewrites/LaunchEdits.h"
#include "Analysis/KernelModel.h"
#include "Draft/KernelSignature.h"
#include "Rewrites/BlockConstants.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace warplint {
namespace {

bool multipliesIn24Bits(const KernelModel &Model) {
  return llvm::any_of(Model.Values, [](const auto &Entry) {
    const auto *Call = dyn_cast<CallExpr>(Entry.first);
    return Call && libraryCallee(Call).ends_with("mul24") &&
           Entry.second.front().Value.dependsOn(depends::OnBlockIdx |
                                                depends::OnGridDim);
  });
}

class LaunchEditor {
public:
  LaunchEditor(FixBuilder &Fix, const LaunchChange &Change, OldLaunch Old,
               ArrayRef<Multiple> Needs, EditedUnit &Unit)
      : Fix(Fix), Change(Change), Old(Old), Needs(Needs), Unit(Unit),
        Written(Unit.written()) {}

  /// Returns the symbols of the kernel's instances.
  std::vector<std::string> edit(const FunctionDecl *Kernel,
                                const Packing *Packed = nullptr);

private:
  void add(const FunctionDecl *Instance);
  void checkShapeIsFree(const FunctionDecl *Kernel);
  SourceLocation textOf(const LaunchSite *Site) const {
    return Unit.context().getSourceManager().getSpellingLoc(
        Site->Call->getRParenLoc());
  }
  llvm::DenseSet<SourceLocation> textsOfOtherKernels() const;
  std::vector<SiteEdit> resizeBeforeSwap();
  bool planAll(const Packing *Packed);
  bool isExclusive(const VarDecl *Variable) const;
  bool haveSameEdits(size_t A, size_t B) const;

  FixBuilder &Fix;
  /// What the text of the sites has yet to do.
  LaunchChange Change;
  OldLaunch Old;
  ArrayRef<Multiple> Needs;
  EditedUnit &Unit;
  const WrittenText &Written;
  std::vector<const LaunchSite *> Sites;
  std::vector<std::vector<SiteEdit>> Plans;
  llvm::SmallPtrSet<const VarDecl *, 8> Kept;
};

void LaunchEditor::add(const FunctionDecl *Instance) {
  const KernelLaunches &Launches = launchSitesOf(Instance, Unit.analysis());
  if (!Launches.Unseen.empty())
    Fix.giveUp(Launches.Unseen);
  if (Launches.Sites.empty())
    Fix.giveUp("its file does not launch it");
  for (const LaunchSite *Site : Launches.Sites)
    if (Site->IsCooperative)
      Fix.giveUp("it is launched cooperatively");
  llvm::append_range(Sites, Launches.Sites);
}

void LaunchEditor::checkShapeIsFree(const FunctionDecl *Kernel) {
  if (Kernel->hasAttr<CUDAClusterDimsAttr>())
    Fix.giveUp("its blocks form clusters");
  for (const LaunchSite *Site : Sites)
    if (hasLeaf(Change.Grid[0], Formula::Op::Multiply) &&
        largestValue(Change.Grid[0], *Site) > 1 << 23 &&
        multipliesIn24Bits(modelOf(Site->Kernel, Unit.analysis())))
      Fix.giveUp("more blocks could be too many for its '__mul24'");
  llvm::DenseSet<const LaunchSite *> Own(Sites.begin(), Sites.end());
  llvm::DenseSet<SourceLocation> Places;
  for (const LaunchSite *Site : Sites)
    Places.insert(Site->Call->getRParenLoc());
  // Another instance of the host's template may launch another kernel there.
  for (const LaunchSite *Site : allLaunchSites(Unit.analysis()))
    if (!Own.contains(Site) && Places.contains(Site->Call->getRParenLoc()))
      Fix.giveUp("the text of its launch also launches other kernels");
}

llvm::DenseSet<SourceLocation> LaunchEditor::textsOfOtherKernels() const {
  llvm::DenseSet<const LaunchSite *> Own(Sites.begin(), Sites.end());
  llvm::DenseSet<SourceLocation> Texts;
  for (const LaunchSite *Site : allLaunchSites(Unit.analysis()))
    if (!Own.contains(Site))
      Texts.insert(textOf(Site));
  return Texts;
}

/// Whether every use of \p Variable is a launch that wants its new value.
bool LaunchEditor::isExclusive(const VarDecl *Variable) const {
  DeviceAnalysis &Analysis = Unit.analysis();
  for (const Expr *Use : Analysis.usesOf(Variable)) {
    if (isa_and_nonnull<LambdaExpr>(Analysis.parentOf(Use)))
      continue;
    auto IsPassed = [&](size_t I) {
      return (Analysis.isWithin(Use, Sites[I]->Grid) ||
              Analysis.isWithin(Use, Sites[I]->Block)) &&
             mentions(Sites[I]->Grid, Variable) !=
                 mentions(Sites[I]->Block, Variable) &&
             llvm::any_of(Plans[I], [&](const SiteEdit &E) {
               return E.Home == Variable;
             });
    };
    if (llvm::none_of(llvm::seq(Sites.size()), IsPassed))
      return false;
  }
  return !mayHaveUnreadUses(Variable, Unit);
}

bool LaunchEditor::haveSameEdits(size_t A, size_t B) const {
  return llvm::equal(
      Plans[A], Plans[B], [&](const SiteEdit &X, const SiteEdit &Y) {
        return X.Text == Y.Text && Written.locate(X.Range, X.Anchor) ==
                                       Written.locate(Y.Range, Y.Anchor);
      });
}

/// Fails if it had to add to the variables that are kept.
bool LaunchEditor::planAll(const Packing *Packed) {
  Plans.clear();
  llvm::DenseSet<SourceLocation> Shared = textsOfOtherKernels();
  for (const LaunchSite *Site : Sites) {
    SiteEditor::Settings How{
        Change, Old, Needs, Kept, Shared.contains(textOf(Site)), Packed};
    if (How.IsShared && !Written.isInMacroBody(Site->Call->getRParenLoc()))
      Fix.giveUp("the text of its launch also launches other kernels");
    Plans.push_back(SiteEditor(*Site, How, Fix, Unit).plan());
  }
  size_t Before = Kept.size();
  llvm::DenseMap<SourceLocation, size_t> FirstAt;
  llvm::DenseSet<SourceLocation> Differing;
  llvm::DenseMap<const VarDecl *, std::set<std::string>> NewValues;
  for (auto [I, Site] : llvm::enumerate(Sites)) {
    size_t First = FirstAt.try_emplace(textOf(Site), I).first->second;
    if (!Shared.contains(textOf(Site)) && !haveSameEdits(First, I))
      Differing.insert(textOf(Site));
    llvm::SmallDenseMap<const VarDecl *, std::string> Values;
    for (const SiteEdit &Edit : Plans[I])
      if (Edit.Home)
        Values[Edit.Home] += Edit.Text + ";";
    for (const auto &[Home, Text] : Values)
      NewValues[Home].insert(Text);
  }
  for (auto [Site, Plan] : llvm::zip(Sites, Plans))
    for (const SiteEdit &Edit : Plan)
      if (Edit.Home && Differing.contains(textOf(Site)))
        Kept.insert(Edit.Home);
  for (const auto &[Home, Texts] : NewValues)
    if (Texts.size() > 1 || !isExclusive(Home))
      Kept.insert(Home);
  if (!Differing.empty() && Kept.size() == Before)
    Fix.giveUp("the uses of one launch's text need different edits");
  return Kept.size() == Before;
}

/// Where a change resizes the block and then swaps two of its axes, new numbers
/// may do the first. Only the swap is then left.
std::vector<SiteEdit> LaunchEditor::resizeBeforeSwap() {
  const Formula &First = Change.Block[0];
  const Formula &Source = First.Operands.empty() ? First : First.Operands[0];
  if (Source.Kind != Formula::Op::Block || Source.Value == 0)
    return {};
  LaunchChange Resize = Change, Swap;
  std::swap(Resize.Block[0], Resize.Block[Source.Value]);
  std::swap(Swap.Block[0], Swap.Block[Source.Value]);
  std::vector<SiteEdit> Numbers = editBlockConstants(Sites, Resize, Unit);
  if (Numbers.empty())
    return {};
  Change = Swap;
  // The initializers that were read still have the old numbers.
  for (const LaunchSite *Site : Sites)
    walk(Site->Block, [&](const Stmt *S) {
      if (isa<DeclRefExpr>(S))
        Kept.insert(asVariable(cast<Expr>(S)));
      return true;
    });
  return Numbers;
}

std::vector<std::string> LaunchEditor::edit(const FunctionDecl *Kernel,
                                            const Packing *Packed) {
  std::vector<std::string> Symbols;
  for (const FunctionDecl *Instance : instancesOf(Kernel, Unit.analysis())) {
    add(Instance);
    Symbols.push_back(signatureOf(Instance).Symbol);
  }
  if (Packed || !Change.hasSameFormulas({}))
    checkShapeIsFree(Kernel);
  std::vector<SiteEdit> Numbers = resizeBeforeSwap();
  if (Old == OldLaunch::StillWorks && Needs.empty())
    Plans = {editBlockConstants(Sites, Change, Unit)};
  if (Plans.empty() || Plans.front().empty())
    while (!planAll(Packed) && Fix.obstacle().empty())
      continue;
  Plans.push_back(std::move(Numbers));
  std::set<std::tuple<SourceLocation, SourceLocation, std::string>> Done;
  for (const std::vector<SiteEdit> &Plan : Plans)
    for (const SiteEdit &Edit : Plan)
      if (Done.insert({Edit.Anchor, Edit.Range.getBegin(), Edit.Text}).second) {
        Fix.moveTo(Edit.Anchor);
        if (Edit.Before)
          Fix.insertStatementBefore(Edit.Before, Edit.Text);
        else
          Fix.replace(Edit.Range, Edit.Text);
      }
  Fix.moveTo(Kernel->getBody()->getBeginLoc());
  return Symbols;
}

using Op = Formula::Op;

Formula remainderOf(const Formula &Value, const Formula &Of) {
  return Formula::binary(Op::Subtract, Value,
                         Formula::binary(Op::Divide, Value, Of) * Of);
}

/// \p Number if \p Excess is zero, and otherwise nothing above zero.
Formula unless(const Formula &Excess, const Formula &Number, int64_t Most) {
  return Formula::binary(Op::Subtract, Number,
                         Excess * Formula::constant(Most));
}

/// The largest divisor of `gridDim.x` in a range. Halving the range keeps the
/// formula shallow.
Formula largestDivisor(int64_t Least, int64_t Most) {
  if (Least == Most)
    return unless(remainderOf(Formula::grid(0), Formula::constant(Most)),
                  Formula::constant(Most), Most);
  int64_t Middle = (Least + Most) / 2;
  return Formula::binary(Op::Max, largestDivisor(Least, Middle),
                         largestDivisor(Middle + 1, Most));
}

Formula countOf(const Packing &Packed) {
  Formula Count = Packed.DividesGrid ? largestDivisor(1, Packed.Most)
                                     : Formula::constant(Packed.Most);
  if (!Packed.MaxWidth)
    return Count;
  Formula Width = Formula::block(0), Limit = Formula::constant(Packed.MaxWidth);
  Formula Excess =
      Packed.WidthDivides
          ? remainderOf(Limit, Width)
          : Formula::binary(Op::Subtract,
                            Formula::binary(Op::Max, Width, Limit), Limit);
  return Formula::binary(Op::Max, unless(Excess, Count, Packed.Most),
                         Formula::constant(1));
}

/// Makes \p Change fall back to the old launch unless \p Needed holds.
void makeConditional(LaunchChange &Change, const Multiple &Needed) {
  Formula Fails = Formula::binary(Op::Min, remainderOf(Needed.Value, Needed.Of),
                                  Formula::constant(1));
  auto Choose = [&](Formula &New, const Formula &Old) {
    if (!(New == Old))
      New = Formula::binary(Op::Add, New,
                            Formula::binary(Op::Subtract, Old, New) * Fails);
  };
  for (unsigned Axis : {0, 1, 2}) {
    Choose(Change.Grid[Axis], Formula::grid(Axis));
    Choose(Change.Block[Axis], Formula::block(Axis));
  }
}

} // namespace

void changeLaunches(FixBuilder &Fix, const FunctionDecl *Kernel,
                    LaunchChange Change, EditedUnit &Unit, OldLaunch Old,
                    ArrayRef<Multiple> Needs) {
  Change.Kernels = LaunchEditor(Fix, Change, Old, Needs, Unit).edit(Kernel);
  for (const Multiple &Needed : Needs)
    makeConditional(Change, Needed);
  Fix.setLaunch(std::move(Change));
}

void packLaunches(FixBuilder &Fix, const FunctionDecl *Kernel,
                  const Packing &Packed, EditedUnit &Unit) {
  LaunchChange Change;
  Change.Kernels = LaunchEditor(Fix, Change, OldLaunch::Breaks, {}, Unit)
                       .edit(Kernel, &Packed);
  Change.Block[Packed.Along] = countOf(Packed);
  Change.Grid[0] =
      Formula::binary(Op::DivideUp, Formula::grid(0), countOf(Packed));
  Fix.setLaunch(std::move(Change));
}

std::optional<Formula> formulaOf(const Poly &InKernel) {
  std::optional<Formula> Sum;
  // The constant term comes last, as a person would write it.
  for (const Poly::Term &T : llvm::reverse(InKernel.terms())) {
    std::optional<Formula> Product;
    for (const Atom *Part : T.Atoms) {
      const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Part->Variable);
      if (Part->Is != Atom::Input || !Parameter ||
          !Parameter->getType()->isIntegerType())
        return std::nullopt;
      Formula Argument{Parameter->getType()->isSignedIntegerType()
                           ? Formula::Op::SignedArgument
                           : Formula::Op::UnsignedArgument,
                       Parameter->getFunctionScopeIndex()};
      Product = Product ? *Product * Argument : Argument;
    }
    bool Subtracts = Sum && T.Factor < 0;
    Formula Factor = Formula::constant(Subtracts ? -T.Factor : T.Factor);
    Product = !Product            ? Factor
              : Factor.Value == 1 ? *Product
                                  : *Product * Factor;
    Sum = Sum ? Formula::binary(Subtracts ? Formula::Op::Subtract
                                          : Formula::Op::Add,
                                *Sum, *Product)
              : *Product;
  }
  return Sum.value_or(Formula::constant(0));
}

} // namespace warplint
