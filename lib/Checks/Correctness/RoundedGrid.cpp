#include "Checks/Correctness/RoundedGrid.h"
#include "Analysis/KernelModel.h"
#include "Analysis/LaunchSites.h"
#include "Analysis/Trace/Traces.h"
#include "Checks/Correctness/BufferSizes.h"
#include "Checks/Host/GridFit.h"

using namespace clang;

namespace warplint {
namespace {

constexpr unsigned ItemsInShortBlock = 3;

/// One axis of one launch, whose grid is `Items` divided by the block's extent
/// and rounded up.
class RoundedAxis {
public:
  RoundedAxis(const LaunchSite &Site, unsigned Axis, DeviceAnalysis &Analysis)
      : Site(Site), Axis(Axis), Analysis(Analysis),
        Model(modelOf(Site.Kernel, Analysis)),
        Items(Site.GridExtents[Axis].RoundedUp->Dividend),
        PerBlock(Site.GridExtents[Axis].RoundedUp->Divisor) {}

  /// \p Short is the launch's shortBlockOf, if it has one.
  std::optional<UnguardedAccess> find(const trace::Trace *Short) {
    if (!Model.Gap.empty() || mayDivideEvenly())
      return std::nullopt;
    for (const Event &E : Model.Events) {
      if (!E.isAccess() || E.Space != MemorySpace::Global ||
          !isa<Expr>(E.Code) ||
          E.Address.dependsOn(depends::OnMemory | depends::OnUnknown))
        continue;
      bool IsSplit = splitsPosition(E.Address);
      if (!(IsSplit || followsPosition(E.Address, elementBytes(E))) ||
          !isSizedForItems(E, IsSplit))
        continue;
      const Expr *Code = cast<Expr>(E.Code)->IgnoreParenImpCasts();
      size_t Tests = llvm::count_if(E.conditions(), [&](const Poly &Condition) {
        return Condition.dependsOn(
            depends::on({LaunchVariable::BlockIdx, Axis}) | depends::OnMemory |
            depends::OnUnknown);
      });
      // Where threads share an item, the fourth is no extra one.
      if (Tests && !IsSplit && !E.Address.strideIn(Model.threadIdx(Axis)))
        continue;
      if (!Tests || (Short ? isMadeByExtraThread(Code, *Short)
                           : Tests == 1 && passesOneExtra(E)))
        return UnguardedAccess{Code, Site.Call, Axis, Tests > 0, bound()};
    }
    return std::nullopt;
  }

  /// The parameter that is given the number of items, if any.
  const ParmVarDecl *bound() const {
    for (auto [Parameter, Given] :
         llvm::zip(Site.Kernel->parameters(), Site.ArgumentValues))
      if (Given == Items)
        return Parameter;
    return nullptr;
  }

  /// Whether the address has a stride that the host rounds to whole blocks.
  bool hasPaddedRows(const Event &E) const {
    return E.Address.reaches([&](const Atom *Part) {
      std::optional<Poly> Given =
          Part->Is == Atom::Input ? Site.translate(Poly(Part)) : std::nullopt;
      return Given && hasQuotient(*Given) && Given->dividedBy(PerBlock);
    });
  }

  bool mayDivideEvenly() const {
    return Items.asConstant() || isKeptEven(Site, Items, PerBlock, Analysis) ||
           llvm::any_of(runsOf(Site, Analysis), [&](const trace::Launch *Each) {
             return Each->Grid[Axis].known();
           });
  }

private:
  /// As in `out[i] = i < n ? in[i] : 0`, which is there to pad a buffer.
  bool storesFiller(const Event &E) const {
    const Atom *Choice = E.Is == Event::Store ? E.Value.asAtom() : nullptr;
    return Choice && Choice->Is == Atom::Select &&
           Choice->Operands[0].dependsOn(
               depends::on({LaunchVariable::BlockIdx, Axis})) &&
           !Choice->Operands[0].dependsOn(depends::OnMemory) &&
           Choice->Operands[0].reaches([&](const Atom *Test) {
             return Test->Is == Atom::Less &&
                    Site.translate(Test->Operands[1]) == Items;
           });
  }

  /// The size of the buffer's elements, or of the access if that is less.
  int64_t elementBytes(const Event &E) const {
    const ParmVarDecl *Buffer = bufferOf(E);
    QualType Element =
        Buffer ? Buffer->getType()->getPointeeType() : QualType();
    if (Element.isNull() || Element->isIncompleteType())
      return E.Bytes;
    return std::min<int64_t>(
        E.Bytes, Analysis.context().getTypeSizeInChars(Element).getQuantity());
  }

  /// Whether \p Value is linear in the number of an item: a block moves it by
  /// PerBlock items of whole \p Units, and a thread or a round by fewer.
  bool followsPosition(const Poly &Value, int64_t Units) const {
    auto StrideIn = [&](const Atom *Part) -> std::optional<Poly> {
      std::optional<Poly> Stride = Value.strideIn(Part);
      return Stride && *Stride != 0 ? Site.translate(*Stride) : std::nullopt;
    };
    std::optional<Poly> ByBlock = StrideIn(Model.blockIdx(Axis));
    std::optional<Poly> ByThread = StrideIn(Model.threadIdx(Axis));
    if (ByBlock && ByThread && *ByBlock == *ByThread * PerBlock)
      return true;
    std::optional<Poly> ByItem =
        ByBlock ? ByBlock->dividedBy(PerBlock) : std::nullopt;
    if (!ByItem || Units < 1 || !ByItem->dividedBy(Units))
      return false;
    return Value.reaches([&](const Atom *Part) {
      bool IsInBlock = Part->Is == Atom::Round ||
                       (Part->Is == Atom::Builtin &&
                        Part->Launch.Which == LaunchVariable::ThreadIdx);
      std::optional<Poly> Step = IsInBlock ? StrideIn(Part) : std::nullopt;
      if (Step)
        Step = Step->dividedBy(*ByItem);
      std::optional<int64_t> Count = Step ? Step->asConstant() : std::nullopt;
      return Count > 0 && Count < PerBlock.asConstant();
    });
  }

  /// Whether \p Value grows with a quotient of the position, such as the row of
  /// an element. A remainder would lead the extra threads back to the start.
  bool splitsPosition(const Poly &Value, unsigned Depth = 0) const {
    constexpr unsigned MaxDepth = 4;
    return Depth < MaxDepth &&
           llvm::any_of(
               Value.terms(),
               [&](const Poly::Term &Term) {
                 return Term.Factor > 0 &&
                        llvm::any_of(Term.Atoms, [&](const Atom *Part) {
                          return Part->Is == Atom::Divide &&
                                 !Part->Operands[1].asConstant() &&
                                 (followsPosition(Part->Operands[0], 1) ||
                                  splitsPosition(Part->Operands[0], Depth + 1));
                        });
               });
  }

  /// Whether nothing shows that the buffer has room for whole blocks. A tensor,
  /// or a buffer that \p HasRows, is hardly padded.
  bool isSizedForItems(const Event &E, bool HasRows) const {
    const Expr *Argument = argumentFor(E, Site);
    if (!Argument)
      return false;
    const CallExpr *Allocation = allocationOf(Argument, Site, Analysis);
    if (!Allocation)
      return (bound() || HasRows || isTensorData(Argument)) &&
             !storesFiller(E) && !hasPaddedRows(E) &&
             !isSizedByQuotient(Argument, bufferOf(E)->getFunctionScopeIndex());
    // Pitched memory has room after each row, but no spare rows.
    const Expr *Size = Allocation->getArg(isPitched(Allocation) ? 3 : 1);
    if (isPitched(Allocation) && Axis == 0)
      return false;
    std::optional<Poly> Bytes =
        hostValueOf(Size, Site.Call, Analysis).dividedBy(Items);
    return Bytes && !hasQuotient(*Bytes);
  }

  /// Whether the number of blocks may go into the size of a container, or of an
  /// allocation in another function.
  bool isSizedByQuotient(const Expr *Argument, unsigned Position) const {
    return followsRoundedQuotient(Argument, Analysis) ||
           llvm::any_of(runsOf(Site, Analysis), [&](const trace::Launch *Each) {
             return Position < Each->Arguments.size() &&
                    isPadded(Each->Arguments[Position].Base, Analysis);
           });
  }

  /// PyTorch's `tensor.data_ptr<float>()` and its kin.
  bool isTensorData(const Expr *Pointer) const {
    const FunctionDecl *Callee = calleeOf(
        Analysis.definitionOf(Pointer->IgnoreParenCasts())->IgnoreParenCasts());
    return isa_and_nonnull<CXXMethodDecl>(Callee) && Callee->getIdentifier() &&
           Callee->getName().ends_with("data_ptr");
  }

  /// Whether \p E lies under `i <= n`.
  bool passesOneExtra(const Event &E) const {
    std::optional<ItemBound> Bound = itemBoundOf(Site.Kernel, Axis, Analysis);
    return Bound && Site.translate(Bound->Items) == Items + 1 &&
           llvm::any_of(E.conditions(), [&](const Poly &Condition) {
             return Condition.asAtom() &&
                    Condition.asAtom()->Code == Bound->Test;
           });
  }

  /// An access that only the extra threads make is meant for them, and one to
  /// the first thread's cell is in bounds.
  bool isMadeByExtraThread(const Expr *Code, const trace::Trace &Short) const {
    const std::array<unsigned, 3> &Extent = Short.Block.Extent;
    unsigned Stride = (Axis > 0 ? Extent[0] : 1) * (Axis > 1 ? Extent[1] : 1);
    return Short.Index[Axis] &&
           llvm::any_of(Short.Events, [&](const trace::Event &E) {
             return E.Code == Code && E.Under.Assumed == Short.Of->Assumed &&
                    E.Under.Active[0] &&
                    E.Under.Active[ItemsInShortBlock * Stride] &&
                    E.Address[0] != E.Address[ItemsInShortBlock * Stride] &&
                    PerBlock == Extent[Axis];
           });
  }

  const LaunchSite &Site;
  unsigned Axis;
  DeviceAnalysis &Analysis;
  const KernelModel &Model;
  Poly Items, PerBlock;
};

bool isRounded(const Extent &Along) {
  return Along.RoundedUp && Along.RoundedUp->Divisor != 1 &&
         !Along.RoundedUp->Dividend.asConstant();
}

/// Keeps each launch's short block, which several checks ask for.
struct ShortBlocks {
  explicit ShortBlocks(DeviceAnalysis &) {}
  std::map<std::pair<const trace::Launch *, bool>, const trace::Trace *>
      ByLaunch;
};

const trace::Trace *runShortBlock(const trace::Trace &First,
                                  const LaunchSite &Site, bool EvenIfUnlikely,
                                  DeviceAnalysis &Analysis) {
  trace::Launch Sample = *First.Of;
  bool IsChanged = false;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    if (!isRounded(Site.GridExtents[Axis]))
      continue;
    RoundedAxis Along(Site, Axis, Analysis);
    const ParmVarDecl *Bound = Along.bound();
    std::optional<int64_t> PerBlock =
        Site.GridExtents[Axis].RoundedUp->Divisor.asConstant();
    if (!Bound || PerBlock <= ItemsInShortBlock ||
        (!EvenIfUnlikely && Along.mayDivideEvenly()) ||
        Bound->getFunctionScopeIndex() >= Sample.Arguments.size())
      continue;
    // Each axis gets a size of its own, unless they share the parameter.
    trace::Value Items = First.Of->Arguments[Bound->getFunctionScopeIndex()];
    int64_t Size = *PerBlock * (2 + Axis) + ItemsInShortBlock;
    for (auto [Given, Picked] :
         llvm::zip(First.Of->Arguments, Sample.Arguments))
      if (!Given.Base && Given[0] == Items[0])
        Picked = Size = Picked.known().value_or(Size);
    if (Size % *PerBlock != ItemsInShortBlock)
      return nullptr;
    Sample.Grid[Axis] = Size / *PerBlock + 1;
    IsChanged = true;
  }
  // The host's tests may rule those sizes out.
  for (const trace::Guard *Each = Sample.Assumed; Each->Parent;
       Each = Each->Parent)
    for (auto [Given, Picked] :
         llvm::zip(First.Of->Arguments, Sample.Arguments))
      if (Given[0] != Picked[0] && std::abs(Each->Test->Limit) > 1 &&
          Each->Test->Subject == std::min(Given[0].Unknown, -Given[0].Unknown))
        return nullptr;
  return IsChanged ? &Analysis.shared<trace::Traces>().lastBlockOf(Sample,
                                                                   First.Block)
                   : nullptr;
}

const trace::Trace *findShortBlock(const trace::Trace &First,
                                   bool EvenIfUnlikely,
                                   DeviceAnalysis &Analysis) {
  auto [Entry, IsNew] = Analysis.shared<ShortBlocks>().ByLaunch.try_emplace(
      {First.Of, EvenIfUnlikely});
  if (IsNew && !First.IsGuessed && First.IsComplete &&
      !llvm::all_of(First.Of->Grid,
                    [](auto &Extent) { return Extent.known(); }))
    for (const LaunchSite *Site :
         launchSitesOf(First.Of->Kernel, Analysis).Sites)
      if (Site->Call == First.Of->Call)
        Entry->second = runShortBlock(First, *Site, EvenIfUnlikely, Analysis);
  return Entry->second;
}

} // namespace

const trace::Trace *shortBlockOf(const trace::Trace &First,
                                 DeviceAnalysis &Analysis) {
  return findShortBlock(First, /*EvenIfUnlikely=*/false, Analysis);
}

const trace::Trace *firstBlockOfSample(const trace::Trace &First,
                                       DeviceAnalysis &Analysis) {
  const trace::Trace *Last =
      findShortBlock(First, /*EvenIfUnlikely=*/true, Analysis);
  return Last ? &Analysis.shared<trace::Traces>().inBlock(*Last, {0, 0, 0})
              : nullptr;
}

bool hasRoundedGrid(const FunctionDecl *Kernel, DeviceAnalysis &Analysis) {
  return llvm::any_of(launchSitesOf(Kernel, Analysis).Sites,
                      [](const LaunchSite *Site) {
                        return llvm::any_of(Site->GridExtents, isRounded);
                      });
}

bool isFromPaddedBuffer(const Expr *Access, const FunctionDecl *Kernel,
                        DeviceAnalysis &Analysis) {
  for (const LaunchSite *Site : launchSitesOf(Kernel, Analysis).Sites)
    for (const Event &E : modelOf(Kernel, Analysis).Events)
      if (E.Code == Access && isRounded(Site->GridExtents[0]) &&
          RoundedAxis(*Site, 0, Analysis).hasPaddedRows(E))
        return true;
  return llvm::any_of(Analysis.shared<trace::Traces>().of(Kernel),
                      [&](const trace::Trace *Run) {
                        return llvm::any_of(
                            Run->Events, [&](const trace::Event &E) {
                              return E.Code == Access->IgnoreParenImpCasts() &&
                                     isPadded(E.Address.Base, Analysis);
                            });
                      });
}

std::vector<UnguardedAccess> findUnguarded(const FunctionDecl *Kernel,
                                           DeviceAnalysis &Analysis) {
  std::vector<UnguardedAccess> Found;
  for (const LaunchSite *Site : launchSitesOf(Kernel, Analysis).Sites) {
    const trace::Trace *Short = nullptr;
    for (const trace::Trace *Run : Analysis.shared<trace::Traces>().of(Kernel))
      if (!Short && Run->Of->Call == Site->Call)
        Short = shortBlockOf(*Run, Analysis);
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      if (isRounded(Site->GridExtents[Axis]))
        if (auto Access = RoundedAxis(*Site, Axis, Analysis).find(Short))
          Found.push_back(*Access);
  }
  return Found;
}

} // namespace warplint
