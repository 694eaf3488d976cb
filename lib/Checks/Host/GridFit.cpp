#include "Checks/Host/GridFit.h"
#include "Analysis/KernelModel.h"
#include "Analysis/Trace/Traces.h"
#include "Edit/Operands.h"

using namespace clang;

namespace warplint {
namespace {

/// Stands for a block's extent that is only known at run time.
constexpr int64_t AnyExtent = 32;

/// A test against a smaller number is about a mode or an empty input.
constexpr int64_t LeastLimit = 8;

/// `n % 256`, `n & 255` or `n & (block - 1)`.
bool isRemainder(const Stmt *S) {
  const auto *Binary = dyn_cast<BinaryOperator>(S);
  if (!Binary || Binary->getOpcode() != BO_And)
    return Binary && Binary->getOpcode() == BO_Rem;
  const Expr *Mask = Binary->getRHS()->IgnoreParenImpCasts();
  const auto *Literal = dyn_cast<IntegerLiteral>(Mask);
  return Literal ? Literal->getValue().isMask() && Literal->getValue().ugt(1)
                 : asBinary(Mask, BO_Sub).has_value();
}

bool testsLimit(const trace::Guard *Assumed, DeviceAnalysis &Analysis) {
  for (; Assumed->Parent; Assumed = Assumed->Parent) {
    const auto *Test = dyn_cast_or_null<BinaryOperator>(Assumed->Test->Code);
    const Stmt *Loop = Test ? Analysis.enclosingLoop(Test) : nullptr;
    if (Test && Test->isRelationalOp() &&
        Test->getLHS()->getType()->isIntegerType() &&
        !(Loop && loopCondition(Loop) &&
          Analysis.isWithin(Test, loopCondition(Loop))) &&
        llvm::all_of(
            std::array{Test->getLHS(), Test->getRHS()}, [&](const Expr *Side) {
              return settledValue(Side, Analysis).value_or(LeastLimit) >=
                     LeastLimit;
            }))
      return true;
  }
  return false;
}

/// The terms of \p Excess that place a thread within its block in ways that no
/// stride along \p Thread tells, such as `threadIdx.x / 32`.
Poly placeInBlock(const Poly &Excess, const Atom *Thread) {
  Poly Part;
  for (const Poly::Term &Term : Excess.terms())
    if (Term.Factor == 1 && Term.Atoms.size() == 1 && Term.Atoms[0] != Thread) {
      const Atom *Place = Term.Atoms[0];
      const Atom *Inner =
          Place->Is == Atom::Divide && Place->Operands[1].asConstant() > 0
              ? Place->Operands[0].asAtom()
              : Place;
      if (Inner && Inner->Is == Atom::Builtin &&
          Inner->Launch.Which == LaunchVariable::ThreadIdx)
        Part = Part + Poly(Place);
    }
  return Part;
}

std::optional<ItemBound> asItemBound(const Poly &Condition, unsigned Axis,
                                     const KernelModel &Model) {
  const Atom *Less = Condition.asAtom();
  if (!Less || Less->Is != Atom::Less)
    return std::nullopt;
  Poly Excess = Less->Operands[0] - Less->Operands[1];
  const Atom *Block = Model.blockIdx(Axis), *Thread = Model.threadIdx(Axis);
  // `position / 32 < rows` is `position < 32 * rows`.
  int64_t ThreadsPerItem = 1;
  if (const Atom *Row = Less->Operands[0].asAtom();
      Row && Row->Is == Atom::Divide && Row->Operands[1].asConstant() > 1 &&
      Row->Operands[1].asConstant() <= MaxBlockThreads) {
    ThreadsPerItem = Row->Operands[1].constantTerm();
    Excess = Row->Operands[0] - Less->Operands[1] * ThreadsPerItem;
  }
  Excess = Excess - placeInBlock(Excess, Thread);
  std::optional<Poly> PerBlock = Excess.strideIn(Block),
                      PerThread = Excess.strideIn(Thread);
  Poly Items = Poly() - Excess.substitute(Block, 0).substitute(Thread, 0);
  if (!PerBlock || PerBlock->terms().size() != 1 ||
      PerBlock->terms()[0].Factor < 1 || Items.dependence() || !PerThread)
    return std::nullopt;
  return ItemBound{Items, *PerBlock, Less->Code, *PerThread, ThreadsPerItem};
}

bool isSize(const Atom *Part) {
  return Part->Is < Atom::Divide && !isFloatCeiling(Part);
}

/// The values that \p Value is computed from, in the order of their atoms.
std::vector<const Atom *> sizesOf(const Poly &Value) {
  llvm::SmallSetVector<const Atom *, 8> Parts;
  auto Add = [&](const Poly &From) {
    for (const Poly::Term &Term : From.terms())
      Parts.insert_range(Term.Atoms);
  };
  Add(Value);
  std::vector<const Atom *> Sizes;
  for (size_t Index = 0; Index < Parts.size(); ++Index) {
    if (isSize(Parts[Index]))
      Sizes.push_back(Parts[Index]);
    else
      llvm::for_each(Parts[Index]->Operands, Add);
  }
  llvm::sort(Sizes, [](auto *A, auto *B) { return A->Id < B->Id; });
  return Sizes;
}

std::optional<int64_t> valueAt(const Poly &Value, ArrayRef<const Atom *> Sizes,
                               int64_t Size) {
  return evaluate(Value, [&](const Atom *Part) -> std::optional<int64_t> {
    if (isSize(Part))
      return llvm::is_contained(Sizes, Part) ? Size : AnyExtent;
    if (!isFloatCeiling(Part))
      return std::nullopt;
    std::optional<int64_t> Top = valueAt(Part->Operands[0], Sizes, Size),
                           Bottom = valueAt(Part->Operands[1], Sizes, Size);
    if (!Top || Bottom < 1)
      return std::nullopt;
    return llvm::divideCeilSigned(*Top, *Bottom);
  });
}

std::optional<GridReach> coverageOf(std::optional<int64_t> Items,
                                    std::optional<int64_t> PerBlock,
                                    std::optional<int64_t> Blocks,
                                    int64_t ThreadsPerItem) {
  auto Fits = [](std::optional<int64_t> Count, int64_t Most) {
    return Count > 0 && Count <= Most;
  };
  if (!Fits(Items, int64_t(1) << 48) || !Fits(PerBlock, INT32_MAX) ||
      !Fits(Blocks, INT32_MAX))
    return std::nullopt;
  return GridReach{
      Items.value_or(0) / ThreadsPerItem,
      llvm::divideCeilSigned(PerBlock.value_or(0) * Blocks.value_or(0),
                             ThreadsPerItem)};
}

/// The variables of which each function takes a remainder.
class Dividends {
public:
  using Set = llvm::DenseSet<const VarDecl *>;
  explicit Dividends(DeviceAnalysis &) {}

  const Set &of(const FunctionDecl *Function) {
    auto [Entry, IsNew] = Known.try_emplace(Function);
    Set &Found = Entry->second;
    if (IsNew)
      walk(Function->getBody(), [&](const Stmt *S) {
        if (isRemainder(S))
          Found.insert_range(variablesIn(cast<BinaryOperator>(S)->getLHS()));
        return true;
      });
    return Found;
  }

private:
  std::map<const FunctionDecl *, Set> Known;
};

struct LaunchRuns {
  explicit LaunchRuns(DeviceAnalysis &Analysis) {
    for (const trace::Trace &Run : Analysis.shared<trace::Traces>().onHost())
      for (const trace::Launch &Each : Run.Launches)
        ByCall[Each.Call].push_back(&Each);
  }
  std::map<const CallExpr *, std::vector<const trace::Launch *>> ByCall;
};

struct ItemBounds {
  explicit ItemBounds(DeviceAnalysis &) {}
  std::map<std::pair<const FunctionDecl *, unsigned>, std::optional<ItemBound>>
      Known;
};

} // namespace

static std::optional<ItemBound> findItemBound(const FunctionDecl *Kernel,
                                              unsigned Axis,
                                              DeviceAnalysis &Analysis) {
  if (!Kernel->getBody())
    return std::nullopt;
  const KernelModel &Model = modelOf(Kernel, Analysis);
  unsigned OnBlock = depends::on({LaunchVariable::BlockIdx, Axis});
  if (!Model.Gap.empty() ||
      llvm::any_of(Model.Observed, [&](const Evaluation &Use) {
        return Use.Value.dependsOn(
            depends::on({LaunchVariable::GridDim, Axis}));
      }))
    return std::nullopt;
  std::optional<ItemBound> Found;
  llvm::DenseSet<const Region *> Seen;
  for (const Event &E : Model.Events) {
    if (!E.isAccess() || E.Space == MemorySpace::Local ||
        !Seen.insert(E.Within).second)
      continue;
    for (const Poly &Condition : E.conditions()) {
      if (Condition.dependsOn(OnBlock) &&
          Condition.dependsOn(depends::OnRound) &&
          !Condition.dependsOn(depends::OnMemory))
        return std::nullopt;
      std::optional<ItemBound> Bound = asItemBound(Condition, Axis, Model);
      if (!Bound)
        continue;
      // Of `i < n` and `i + 1 < n`, the first is the one that ends the work.
      std::optional<int64_t> Gap =
          Found ? (Bound->Items - Found->Items).asConstant() : 1;
      if (!Gap || (Found && Bound->PerBlock != Found->PerBlock))
        return std::nullopt;
      if (*Gap > 0)
        Found = Bound;
    }
  }
  // A queue, or a step that is not followed, may lead on to the other items.
  if (Found && llvm::any_of(Model.Regions, [&](const Region &Part) {
        return Part.Is == Region::Loop &&
               Part.Condition.dependsOn(depends::OnUnknown) &&
               llvm::any_of(sizesOf(Found->Items), [&](const Atom *Size) {
                 return Part.Condition.reaches(Size);
               });
      }))
    return std::nullopt;
  return Found;
}

std::optional<ItemBound> itemBoundOf(const FunctionDecl *Kernel, unsigned Axis,
                                     DeviceAnalysis &Analysis) {
  auto [Entry, IsNew] =
      Analysis.shared<ItemBounds>().Known.try_emplace({Kernel, Axis});
  if (IsNew)
    Entry->second = findItemBound(Kernel, Axis, Analysis);
  return Entry->second;
}

/// The value of \p InKernel in the run \p Of, in the first round of each loop.
static std::optional<int64_t> valueIn(const trace::Launch &Of,
                                      const Poly &InKernel) {
  return evaluate(InKernel, [&](const Atom *Part) -> std::optional<int64_t> {
    if (Part->Is == Atom::Builtin &&
        Part->Launch.Which == LaunchVariable::BlockDim)
      return Of.Block[Part->Launch.Axis].known();
    if (Part->Is == Atom::Round)
      return 0;
    const auto *Parameter = Part->Is == Atom::Input
                                ? dyn_cast<ParmVarDecl>(Part->Variable)
                                : nullptr;
    if (!Parameter || !Parameter->getType()->isIntegerType() ||
        Parameter->getFunctionScopeIndex() >= Of.Arguments.size())
      return std::nullopt;
    return Of.Arguments[Parameter->getFunctionScopeIndex()].known();
  });
}

bool isSkippedIn(const trace::Launch &Of, const Region *Part) {
  auto AdmitsNoPosition = [&](const Poly &Condition) {
    const Atom *Less = Condition.asAtom();
    return Less && Less->Is == Atom::Less &&
           valueIn(Of, Less->Operands[1]).value_or(1) <= 0 &&
           llvm::all_of(Less->Operands[0].terms(), [](const Poly::Term &T) {
             return T.Factor > 0 && llvm::all_of(T.Atoms, [](const Atom *Each) {
                      return Each->Is == Atom::Builtin;
                    });
           });
  };
  for (; Part; Part = Part->Parent) {
    // A loop that has no first round has none.
    auto IsOtherRound = [&](const Atom *Each) {
      return Each->Is == Atom::Round && Each != Part->Round;
    };
    if (!Part->Condition.reaches(IsOtherRound) &&
        !isa_and_nonnull<DoStmt>(Part->Code) &&
        (valueIn(Of, Part->Condition) == 0 ||
         AdmitsNoPosition(Part->Condition)))
      return true;
  }
  return false;
}

std::optional<GridReach> coverageIn(const trace::Launch &Of, unsigned Axis,
                                    const ItemBound &Bound) {
  return coverageOf(valueIn(Of, Bound.Items), valueIn(Of, Bound.PerBlock),
                    Of.Grid[Axis].known(), Bound.ThreadsPerItem);
}

std::optional<GridAxis> GridAxis::of(const LaunchSite &Site, unsigned Axis,
                                     const ItemBound &Bound) {
  std::optional<Poly> Items = Site.translate(Bound.Items),
                      PerBlock = Site.translate(Bound.PerBlock);
  if (!Items || !PerBlock)
    return std::nullopt;
  GridAxis Found;
  Found.Items = *Items;
  Found.PerBlock = *PerBlock;
  Found.Blocks = Site.GridExtents[Axis].Value;
  Found.ThreadsPerItem = Bound.ThreadsPerItem;
  Found.Sizes = sizesOf(*Items);
  return Found;
}

bool GridAxis::isSizedBy(const GridAxis &Other) const {
  std::vector<const Atom *> OfGrid = sizesOf(Blocks),
                            OfBlock = sizesOf(PerBlock);
  llvm::erase_if(OfGrid, [&](const Atom *Part) {
    return llvm::is_contained(OfBlock, Part) &&
           !llvm::is_contained(Other.Sizes, Part);
  });
  return !OfGrid.empty() && OfGrid == Other.Sizes;
}

bool GridAxis::isDividedByBlock() const {
  return llvm::all_of(sizesOf(PerBlock),
                      [&](const Atom *Part) { return Blocks.reaches(Part); });
}

bool GridAxis::sharesSizeWith(const GridAxis &Other) const {
  return llvm::any_of(Sizes, [&](const Atom *Part) {
    return llvm::is_contained(Other.Sizes, Part);
  });
}

std::optional<GridReach> GridAxis::at(int64_t Size) const {
  return coverageOf(valueAt(Items, Sizes, Size), valueAt(PerBlock, Sizes, Size),
                    valueAt(Blocks, Sizes, Size), ThreadsPerItem);
}

ArrayRef<const trace::Launch *> runsOf(const LaunchSite &Site,
                                       DeviceAnalysis &Analysis) {
  return Analysis.shared<LaunchRuns>().ByCall[Site.Call];
}

bool isLimitedByHost(const LaunchSite &Site, DeviceAnalysis &Analysis) {
  ArrayRef<const trace::Launch *> Runs = runsOf(Site, Analysis);
  return !Runs.empty() && llvm::all_of(Runs, [&](const trace::Launch *Each) {
    return testsLimit(Each->Assumed, Analysis);
  });
}

bool testsRemainder(const trace::Guard *Assumed) {
  for (; Assumed->Parent; Assumed = Assumed->Parent) {
    bool IsExact = Assumed->Test->IsEquality && Assumed->Holds;
    if (contains(Assumed->Test->Code, [&](const Stmt *S) {
          return isRemainder(S) ||
                 (IsExact && asBinary(dyn_cast<Expr>(S), BO_Mul));
        }))
      return true;
  }
  return false;
}

bool isKeptEven(const LaunchSite &Site, const Poly &Items, const Poly &PerBlock,
                DeviceAnalysis &Analysis) {
  auto IsRounded = [](const Atom *Part) {
    return Part->Is == Atom::Divide || Part->Is == Atom::BitAnd ||
           Part->Is == Atom::ShiftLeft || Part->Is == Atom::ShiftRight;
  };
  if (Items.dividedBy(PerBlock) || Items.reaches(IsRounded))
    return true;
  const Dividends::Set &Divided = Analysis.shared<Dividends>().of(Site.Caller);
  return Items.reaches([&](const Atom *Part) {
    return Divided.contains(Part->Variable);
  }) || llvm::any_of(runsOf(Site, Analysis), [](const trace::Launch *Each) {
           return testsRemainder(Each->Assumed);
         });
}

} // namespace warplint
