#include "Checks/Memory/RowWalk.h"

using namespace clang;

namespace warplint {

constexpr int64_t SectorBytes = 32;

/// The loops around \p Access and around the calls that lead to it.
static SmallVector<const Stmt *> loopsAround(const MemoryAccess &Access,
                                             const WarpAccess &Sample,
                                             DeviceAnalysis &Analysis) {
  SmallVector<const Stmt *> Places{Access.LValue}, Loops;
  llvm::append_range(Places, Sample.State.Calls);
  for (const Stmt *Place : Places)
    while ((Place = Analysis.enclosingLoop(Place)))
      Loops.push_back(Place);
  return Loops;
}

bool isRowWalked(const MemoryAccess &Access, const WarpAccess &Sample,
                 DeviceAnalysis &Analysis) {
  auto StepsAlongRow = [&](const Stmt *Loop) {
    WarpState Next = Sample.State;
    Next.LoopsAhead.push_back(Loop);
    WarpEvaluator::Value Address =
        WarpEvaluator(Analysis, Next).addressOf(Access.LValue);
    int64_t Step =
        Address ? (*Address - Sample.Address).asConstant().value_or(0) : 0;
    return Step && Step > -SectorBytes && Step < SectorBytes;
  };
  auto PicksColumn = [&](const IndexForm::Term &Term) {
    const Expr *Column = Term.Symbols[0].Spelling;
    return Term.Symbols.size() == 1 && Column->getType()->isIntegerType() &&
           Term.Factor == IndexForm(Access.Bytes).numbers() &&
           Analysis.uniformity(Column).variesIn(Scope::Grid);
  };
  return any_of(loopsAround(Access, Sample, Analysis), StepsAlongRow) ||
         any_of(Sample.Address.terms(), PicksColumn);
}

} // namespace warplint
