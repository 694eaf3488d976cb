#include "Analysis/AccessPattern.h"
#include "Analysis/LibraryFunctions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace warplint {

constexpr unsigned MaxCallPaths = 8;
constexpr unsigned MaxCallDepth = 6;
/// Enough for a stride that doubles, or a diagonal that grows, to span a warp.
constexpr unsigned SampledRounds[] = {0, 1, 2, 3, 4, 5, 14, 30};
constexpr int64_t Banks = 32, BankBytes = 4, SectorBytes = 32;

static unsigned bytesMoved(QualType Type, const ASTContext &Context) {
  if (Type->isTemplateTypeParmType())
    return sizeof(float);
  if (Type->isDependentType() || Type->isIncompleteType() ||
      Type->isPlaceholderType() || Type->isFunctionType() ||
      Type->containsErrors())
    return 0;
  TypeInfoChars Info = Context.getTypeInfoInChars(Type);
  return Info.Width <= Info.Align && Info.Width.getQuantity() <= 16
             ? Info.Width.getQuantity()
             : 0;
}

static bool designatesMemory(const Expr *E) {
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return Unary->getOpcode() == UO_Deref;
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return isa<FieldDecl>(Member->getMemberDecl());
  return isa<ArraySubscriptExpr>(E) ||
         (asAccessorSubscript(E) && E->isGLValue());
}

static bool isLoadIntrinsic(const Stmt *S, DeviceAnalysis &Analysis) {
  while (isa_and_nonnull<CastExpr, ParenExpr>(S))
    S = Analysis.parentOf(S);
  const auto *Call = dyn_cast_or_null<CallExpr>(S);
  return Call && libraryCallee(Call).starts_with("__ld");
}

std::vector<MemoryAccess> memoryAccessesIn(const Stmt *Code,
                                           DeviceAnalysis &Analysis) {
  std::vector<MemoryAccess> Accesses;
  walk(Code, [&](const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    if (!E || !designatesMemory(E) || accessedType(E)->isArrayType())
      return true;
    const Stmt *Child = E, *Parent = Analysis.parentOf(E);
    while (isa_and_nonnull<ParenExpr>(Parent))
      Parent = Analysis.parentOf(Child = Parent);
    const auto *User = dyn_cast_or_null<Expr>(Parent);
    bool IsArrow = false;
    if (User && memberBase(User, IsArrow) && !IsArrow)
      return true;
    if (const auto *Unary = dyn_cast_or_null<UnaryOperator>(User);
        Unary && Unary->getOpcode() == UO_AddrOf &&
        !isLoadIntrinsic(Analysis.parentOf(Unary), Analysis))
      return true;
    Accesses.push_back({E, User && assignedBy(User) == Child,
                        bytesMoved(accessedType(E), Analysis.context())});
    return true;
  });
  return Accesses;
}

const Expr *accessBase(const Expr *LValue) {
  bool IsIndexed = false;
  for (const Expr *E = LValue;;) {
    E = E->IgnoreParenCasts();
    const auto *Unary = dyn_cast<UnaryOperator>(E);
    const auto *Binary = dyn_cast<BinaryOperator>(E);
    const auto *Member = dyn_cast<MemberExpr>(E);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
      E = Element->isTypeDependent() ? Element->getLHS() : Element->getBase();
    } else if (const CallExpr *Subscript = asAccessorSubscript(E)) {
      E = Subscript->getArg(0);
    } else if (Unary) {
      E = Unary->getSubExpr();
    } else if (Binary && Binary->isAdditiveOp()) {
      bool IsRight = Binary->getRHS()->getType()->isPointerType();
      E = IsRight ? Binary->getRHS() : Binary->getLHS();
    } else if (Member && !Member->isImplicitAccess() &&
               (!IsIndexed || (Member->getType()->isArrayType() &&
                               isa<ArraySubscriptExpr>(Member->getBase())))) {
      E = Member->getBase();
      IsIndexed = Member->isArrow();
      continue;
    } else {
      return E;
    }
    IsIndexed = true;
  }
}

const Decl *arrayOf(const Expr *LValue) {
  const Expr *Base = accessBase(LValue);
  const auto *Member = dyn_cast<MemberExpr>(Base);
  return Member ? Member->getMemberDecl() : asVariable(Base);
}

namespace {

class WarpSampler {
public:
  WarpSampler(const MemoryAccess &Access, DeviceAnalysis &Analysis,
              llvm::function_ref<bool(const WarpAccess &)> Matter,
              RowPadding Padding)
      : Access(Access), Analysis(Analysis), Matter(Matter), Padding(Padding) {}

  std::vector<WarpAccess> run() {
    sampleCallers(Analysis.functionOf(Access.LValue));
    return std::move(Samples);
  }

private:
  struct Outcome {
    bool IsReached = true;
    bool DependsOnRound = false;
  };

  void sampleCallers(const FunctionDecl *Function) {
    bool HasCaller = false;
    if (Calls.size() < MaxCallDepth)
      for (const Expr *Call : Analysis.callsOf(Function)) {
        const FunctionDecl *Caller = Analysis.functionOf(Call);
        if (Paths == MaxCallPaths)
          return;
        if (!Caller || Analysis.isInstantiated(Caller))
          continue;
        HasCaller = true;
        Calls.push_back(Call);
        sampleCallers(Caller);
        Calls.pop_back();
      }
    if (HasCaller)
      return;
    ++Paths;
    std::vector<Shape> Blocks = blockShapes(Function, Analysis);
    if (llvm::any_of(Blocks, [](Shape Block) { return Block.Extent[0]; }))
      llvm::erase_if(Blocks, [](Shape Block) { return !Block.Extent[0]; });
    for (Shape Block : Blocks)
      sampleRounds(Block, launchBound(Function).value_or(MaxBlockThreads));
  }

  void sampleRounds(Shape Block, unsigned MaxThreads) {
    WarpAccess Sample;
    Sample.State.Block = Block;
    Sample.State.Calls = Calls;
    Sample.Bytes = Access.Bytes;
    Sample.IsShapeAssumed = !Block.Extent[0];
    Threads = Block.isKnown() ? Block.size() : MaxThreads;
    Width = Sample.IsShapeAssumed ? inferWidth(Sample) : Block.Extent[0];
    if (Sample.IsShapeAssumed && Width < WarpSize)
      Sample.State.Block.Extent[0] = Width;
    const Stmt *Inner = Analysis.enclosingLoop(Access.LValue);
    const Stmt *Outer = Inner ? Analysis.enclosingLoop(Inner) : nullptr;
    for (unsigned Round : SampledRounds) {
      Sample.State.Round = Round;
      Outcome Result = sampleFirstWarp(Sample);
      // In `for (j = 0; j < i; ++j)`, the outer loop has to lead.
      if (!Result.IsReached && Outer) {
        WarpAccess Triangular = Sample;
        Triangular.State.LoopsAhead.push_back(Outer);
        Result = sampleFirstWarp(Triangular);
      }
      if (!Result.DependsOnRound)
        break;
    }
  }

  /// A tile that two thread indices address is as wide as the block.
  unsigned inferWidth(WarpAccess Sample) {
    if (Sample.State.Block.Extent[1] != 1)
      for (Width = WarpSize; Width > 2; Width /= 2) {
        enterWarp(Sample, 0);
        WarpEvaluator Evaluator(Analysis, Sample.State);
        if (!Evaluator.addressOf(Access.LValue) || !Evaluator.Seen.SecondAxis)
          break;
        LaneSet Outside = Evaluator.Seen.Overrun;
        if (Outside.none() ||
            (Outside & Evaluator.lanesReaching(Access.LValue)).none())
          return Width;
      }
    return MaxBlockThreads;
  }

  void enterWarp(WarpAccess &Sample, unsigned First) const {
    unsigned Height = Sample.State.Block.Extent[1];
    Height = Height ? Height : MaxBlockThreads;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
      unsigned Rank = First + Lane;
      Sample.Active[Lane] = Rank < Threads;
      Sample.State.Thread[0][Lane] = Rank % Width;
      Sample.State.Thread[1][Lane] = Rank / Width % Height;
      Sample.State.Thread[2][Lane] = Rank / Width / Height;
    }
  }

  Outcome sampleFirstWarp(WarpAccess Sample) {
    Outcome Result;
    for (unsigned First = 0; First < Threads; First = 2 * First + WarpSize) {
      enterWarp(Sample, First);
      WarpEvaluator Evaluator(Analysis, Sample.State, Padding);
      WarpEvaluator::Value Address = Evaluator.addressOf(Access.LValue);
      if (!Address || Evaluator.Seen.Guess)
        return {};
      Sample.Address = std::move(*Address);
      Result.DependsOnRound = Evaluator.Seen.LoopCounter;
      if (!Matter(Sample))
        return Result;
      LaneSet Outside = Evaluator.Seen.Underrun | Evaluator.Seen.Overrun;
      Sample.Active &= Evaluator.lanesReaching(Access.LValue);
      Sample.LeavesBounds = (Sample.Active & Outside).any();
      Sample.Active &= ~Outside;
      if (Sample.Active.none())
        continue;
      if (Matter(Sample))
        Samples.push_back(Sample);
      return Result;
    }
    Result.IsReached = false;
    return Result;
  }

  const MemoryAccess &Access;
  DeviceAnalysis &Analysis;
  llvm::function_ref<bool(const WarpAccess &)> Matter;
  RowPadding Padding;
  llvm::SmallVector<const Expr *, 2> Calls;
  unsigned Paths = 0;
  /// Of the block that is being sampled.
  unsigned Threads = 0, Width = 0;
  std::vector<WarpAccess> Samples;
};

} // namespace

std::vector<WarpAccess>
sampleWarps(const MemoryAccess &Access, DeviceAnalysis &Analysis,
            llvm::function_ref<bool(const WarpAccess &)> Matter,
            RowPadding Padding) {
  if (!Access.Bytes)
    return {};
  return WarpSampler(Access, Analysis, Matter, Padding).run();
}

std::string WarpAccess::describeBlock() const {
  auto [Width, Height, Depth] = State.Block.Extent;
  if (!Width || Width % WarpSize == 0 || (Height == 1 && Depth == 1))
    return "";
  if (IsShapeAssumed || !Height)
    return llvm::formatv(" in blocks {0} threads wide", Width);
  return llvm::formatv(" in blocks of {0}x{1}", Width, Height).str() +
         (Depth > 1 ? "x" + std::to_string(Depth) : "");
}

std::optional<BankConflict> bankConflictOf(const WarpAccess &Access) {
  if (!Access.Address.hasUniformTerms())
    return std::nullopt;
  // Wide values are served half or a quarter of a warp at a time, and each
  // takes up as many neighbouring banks as it has words.
  int64_t Unit = std::max<int64_t>(Access.Bytes, BankBytes);
  int64_t Group = Banks * BankBytes / Unit;
  BankConflict Result;
  unsigned Words = 0, Crowded = 0;
  for (unsigned First = 0; First < WarpSize; First += Group) {
    SmallVector<int64_t, WarpSize> Distinct;
    std::array<unsigned, Banks> Load = {};
    for (unsigned Lane = First; Lane < First + Group; ++Lane) {
      int64_t Word =
          llvm::divideFloorSigned(Access.Address.numbers()[Lane], Unit);
      if (Access.Active[Lane] && !is_contained(Distinct, Word)) {
        Distinct.push_back(Word);
        ++Load[llvm::mod(Word, Group)];
      }
    }
    for (unsigned InBank : Load) {
      Result.Degree = std::max(Result.Degree, InBank);
      Words += InBank;
      Crowded += InBank > 1 ? InBank : 0;
    }
  }
  Result.IsWidespread = 2 * Crowded > Words;
  return Result;
}

SectorUse sectorUseOf(const WarpAccess &Access) {
  const Lanes &Offsets = Access.Address.numbers();
  auto CountDistinct = [&](int64_t Unit) {
    unsigned Count = 0;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      Count += Access.Active[Lane] &&
               none_of(llvm::seq(Lane), [&](unsigned Earlier) {
                 return Access.Active[Earlier] &&
                        llvm::divideFloorSigned(Offsets[Earlier], Unit) ==
                            llvm::divideFloorSigned(Offsets[Lane], Unit) &&
                        Access.Address.areComparable(Earlier, Lane);
               });
    return Count;
  };
  return {CountDistinct(SectorBytes),
          unsigned(llvm::divideCeil(CountDistinct(Access.Bytes) * Access.Bytes,
                                    SectorBytes))};
}

std::optional<IndexForm> laneStrideOf(const WarpAccess &Access) {
  const IndexForm &Address = Access.Address;
  SmallVector<unsigned, WarpSize> Pairs;
  for (unsigned Lane = 1; Lane < WarpSize; ++Lane)
    if (Access.Active[Lane - 1] && Access.Active[Lane])
      Pairs.push_back(Lane);
  auto HaveSameStep = [&](unsigned A, unsigned B) {
    auto Agree = [&](const Lanes &Of) {
      return uint64_t(Of[A]) - Of[A - 1] == uint64_t(Of[B]) - Of[B - 1];
    };
    return Agree(Address.numbers()) &&
           all_of(Address.terms(),
                  [&](const IndexForm::Term &T) { return Agree(T.Factor); });
  };
  for (unsigned Lane : Pairs)
    if (2 * size_t(count_if(
                Pairs,
                [&](unsigned Other) { return HaveSameStep(Lane, Other); })) >
        Pairs.size())
      return Address.inLane(Lane) - Address.inLane(Lane - 1);
  return std::nullopt;
}

std::optional<int64_t> stepPerRound(const MemoryAccess &Access,
                                    const WarpAccess &Sample,
                                    DeviceAnalysis &Analysis) {
  WarpState Next = Sample.State;
  Next.LoopsAhead.push_back(Analysis.enclosingLoop(Access.LValue));
  WarpEvaluator::Value Address =
      WarpEvaluator(Analysis, Next).addressOf(Access.LValue);
  return Address ? (*Address - Sample.Address).asConstant() : std::nullopt;
}

bool hasAdjacentAccess(ArrayRef<MemoryAccess> Accesses, size_t Index,
                       const WarpAccess &Sample, DeviceAnalysis &Analysis) {
  constexpr size_t Reach = 12;
  const MemoryAccess &Access = Accesses[Index];
  auto IsAdjacent = [&](std::optional<int64_t> Distance) {
    return Distance == Access.Bytes || Distance == -int64_t(Access.Bytes);
  };
  if (IsAdjacent(stepPerRound(Access, Sample, Analysis)))
    return true;
  ArrayRef<MemoryAccess> Nearby =
      Accesses.take_front(Index + Reach)
          .drop_front(Index - std::min(Index, Reach));
  return any_of(Nearby, [&](const MemoryAccess &Other) {
    if (Other.Writes != Access.Writes)
      return false;
    WarpEvaluator::Value Address =
        WarpEvaluator(Analysis, Sample.State).addressOf(Other.LValue);
    return Address && IsAdjacent((*Address - Sample.Address).asConstant());
  });
}

} // namespace warplint
