#include "Checks/Correctness/LastItem.h"
#include "Checks/Correctness/BufferSizes.h"
#include "Checks/Host/HostCode.h"

using namespace clang;

namespace warplint {

/// Whether \p E reaches past a buffer for the last index that passes its only
/// test, whatever the size is.
static bool passesLastItem(const Event &E, const LaunchSite &Site,
                           DeviceAnalysis &Analysis) {
  const Expr *Argument =
      E.isAccess() && E.Bytes ? argumentFor(E, Site) : nullptr;
  const CallExpr *Allocation =
      Argument ? allocationOf(Argument, Site, Analysis) : nullptr;
  if (!Allocation || !allocatedBy(Allocation) ||
      llvm::any_of(
          variablesIn(Allocation->getArg(1)),
          [&](const VarDecl *Size) { return Analysis.isEverChanged(Size); }))
    return false;
  std::vector<Poly> Conditions = E.conditions();
  const Atom *Test = Conditions.size() == 1 ? Conditions[0].asAtom() : nullptr;
  std::optional<Poly> Index =
      (E.Address - Poly(E.Address.base())).dividedBy(E.Bytes);
  if (!Test || Test->Is != Atom::Less || !Index ||
      (E.Within && E.Within->HasExit))
    return false;
  const Poly &Position = Test->Operands[0], &Bound = Test->Operands[1];
  const KernelModel &Model = modelOf(Site.Kernel, Analysis);
  std::optional<Poly> Items = Site.translate(Bound - Position.constantTerm()),
                      Needed = Site.translate(*Index - Position + Bound),
                      Room = hostValueOf(Allocation->getArg(1), Site.Call,
                                         Analysis)
                                 .dividedBy(E.Bytes);
  std::optional<Poly> PerBlock = Position.strideIn(Model.blockIdx(0));
  PerBlock = PerBlock ? Site.translate(*PerBlock) : std::nullopt;
  return Items && Needed && Room && !Room->asConstant() &&
         (*Needed - *Room).asConstant() > 0 &&
         Position.strideIn(Model.threadIdx(0)) == Poly(1) &&
         PerBlock == Site.BlockExtents[0].Value &&
         (Position.dependsOn(depends::OnRound)
              ? Position.dependsOn(depends::OnGridDim)
              : Site.covers(0, *PerBlock, *Items));
}

const Expr *accessPastLastItem(const LaunchSite &Site,
                               DeviceAnalysis &Analysis) {
  const KernelModel &Model = modelOf(Site.Kernel, Analysis);
  if (Model.Gap.empty())
    for (const Event &E : Model.Events)
      if (isa<Expr>(E.Code) && passesLastItem(E, Site, Analysis))
        return cast<Expr>(E.Code)->IgnoreParenImpCasts();
  return nullptr;
}

} // namespace warplint
