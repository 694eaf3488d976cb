#include "Checks/Correctness/LateGuard.h"
#include "Analysis/KernelModel.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace warplint {
namespace {

/// The test `position < size`, as `position - size < 0`.
struct PositionTest {
  Poly Excess;
  /// The axis of the block that counts the position by ones.
  const Atom *Thread;
};

std::optional<PositionTest> asPositionTest(const Poly &Condition,
                                           const KernelModel &Model) {
  const Atom *Less = Condition.asAtom();
  if (!Less || Less->Is != Atom::Less)
    return std::nullopt;
  Poly Excess = Less->Operands[0] - Less->Operands[1];
  if (Excess.constantTerm() != 0 || !Excess.dependsOn(depends::OnBlockIdx) ||
      (Excess.dependence() & ~depends::OnLaunch) ||
      !Excess.reaches([](const Atom *Part) { return Part->Is == Atom::Input; }))
    return std::nullopt;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    if (Excess.strideIn(Model.threadIdx(Axis)) == Poly(1))
      return PositionTest{Excess, Model.threadIdx(Axis)};
  return std::nullopt;
}

bool isAtPosition(const Event &E, const PositionTest &Test) {
  std::optional<Poly> Stride = E.Address.strideIn(Test.Thread);
  if (!Stride || *Stride == 0)
    return false;
  Poly Rest = E.Address - Test.Excess * *Stride;
  return !Rest.dependsOn((Test.Excess.dependence() &
                          (depends::OnThreadIdx | depends::OnBlockIdx)) |
                         depends::OnMemory | depends::OnUnknown);
}

/// Whether some test on the way to \p E may stand in for that of the position.
bool mayBeGuarded(const Event &E) {
  return llvm::any_of(E.conditions(), [](const Poly &Condition) {
    return Condition.dependsOn(depends::OnBlockIdx | depends::OnMemory |
                               depends::OnUnknown);
  });
}

const ParmVarDecl *boundOf(const PositionTest &Test) {
  const ParmVarDecl *Bound = nullptr;
  for (const Poly::Term &Term : Test.Excess.terms()) {
    if (Term.Factor > 0)
      continue;
    if (Bound || Term.Factor != -1 || Term.Atoms.size() != 1)
      return nullptr;
    Bound = dyn_cast_or_null<ParmVarDecl>(Term.Atoms[0]->Variable);
  }
  return Bound;
}

} // namespace

std::optional<EarlyLoad> findEarlyLoad(const FunctionDecl *Kernel,
                                       DeviceAnalysis &Analysis) {
  const KernelModel &Model = modelOf(Kernel, Analysis);
  if (!Model.Gap.empty())
    return std::nullopt;
  for (const Region &Guard : Model.Regions) {
    if (Guard.Is != Region::Guard)
      continue;
    auto ActsOutside = [&](const Event &E) {
      return !E.isIn(&Guard) && E.Is != Event::Load &&
             !(E.isAccess() && E.Space == MemorySpace::Local);
    };
    for (const Poly &Condition : conjunctsOf(Guard.Condition)) {
      std::optional<PositionTest> Test = asPositionTest(Condition, Model);
      if (!Test || llvm::any_of(Model.Events, ActsOutside))
        continue;
      for (const Event &E : Model.Events)
        if (E.Is == Event::Load && E.Space == MemorySpace::Global &&
            isa<Expr>(E.Code) && !mayBeGuarded(E) && isAtPosition(E, *Test))
          return EarlyLoad{cast<Expr>(E.Code)->IgnoreParenImpCasts(),
                           Guard.Code, boundOf(*Test)};
    }
  }
  return std::nullopt;
}

std::optional<unsigned> axisCountedBy(const Expr *Index,
                                      DeviceAnalysis &Analysis) {
  const KernelModel &Model = modelOf(Analysis.functionOf(Index), Analysis);
  std::optional<Poly> Value = Model.valueOf(Index);
  for (unsigned Axis = 0; Value && Axis < 3; ++Axis) {
    const Atom *Block = Model.blockIdx(Axis);
    if (Value->substitute(Block, 0) == Poly(Model.threadIdx(Axis)))
      return Axis;
  }
  return std::nullopt;
}

} // namespace warplint
