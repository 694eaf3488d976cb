#include "Analysis/LibraryFunctions.h"
#include "Analysis/SettledValue.h"
#include "Analysis/Views.h"
#include "Checks/CheckedUnit.h"
#include "Checks/Memory/CoalescingFixes.h"
#include "Checks/Memory/WarpAccessCheck.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace warplint {
namespace {

/// Fewer lanes than this are a halo or a leader, which cannot do better.
constexpr unsigned MinActiveLanes = 8;
/// Twice the sectors cost nothing measurable; four times as many do.
constexpr unsigned MinWaste = 4;
constexpr int64_t WidestLoad = 16;
/// The caches hold the rest of such a record until its thread comes for it.
constexpr int64_t SmallRecord = 64;
constexpr unsigned Coordinates = 4;
constexpr uint64_t CacheLine = 128;
/// The first cache serves much of a scattered load, and nothing of a store.
constexpr double ScatteredStore = 2 * cost::GlobalAccess,
                 ScatteredLoad = cost::GlobalAccess / 2;

/// Finds `in[row * width + k]` where `row` follows the thread index.
class UncoalescedAccessCheck : public WarpAccessCheck {
public:
  explicit UncoalescedAccessCheck(const CheckSetup &Setup)
      : WarpAccessCheck(Setup), Unit(*Setup.Unit) {}

private:
  std::optional<Cost> costOf(ArrayRef<MemoryAccess> Accesses,
                             size_t Index) override {
    const MemoryAccess &Access = Accesses[Index];
    MemorySpace Space = viewOf(Access.LValue, analysis())
                            ? MemorySpace::Global
                            : analysis().spaceOf(Access.LValue);
    if (Space != MemorySpace::Global && Space != MemorySpace::Unknown)
      return std::nullopt;
    auto Matters = [&](const WarpAccess &Sample) {
      // A stride that only later rounds have comes with the algorithm.
      return Sample.State.Round == 0 && (ReportAll || isScattered(Sample));
    };
    for (const WarpAccess &Sample : sampleWarps(Access, analysis(), Matters)) {
      if (Space == MemorySpace::Unknown && mayBeShared(Access, Sample))
        continue;
      std::optional<IndexForm> Stride = laneStrideOf(Sample);
      if (isWasteful(Accesses, Index, Sample))
        return Cost{Sample, Severity::Warning,
                    llvm::formatv("adjacent threads {0} {1} {2} apart, so {3}",
                                  Access.Writes ? "write" : "read",
                                  quote(accessBase(Access.LValue)),
                                  describe(*Stride, Access.Bytes),
                                  describeSectors(Sample)),
                    describe(*Stride, Access.Bytes),
                    Access.Writes ? ScatteredStore : ScatteredLoad};
      if (ReportAll)
        return Cost{Sample, Severity::Note,
                    "for " + quote(Access.LValue) + ", " +
                        describeSectors(Sample)};
    }
    return std::nullopt;
  }

  void suggest(Report &Found, ArrayRef<MemoryAccess> Accesses, size_t Index,
               const WarpAccess &Sample) override {
    if (Found.Level == Severity::Note) {
      Found.advise("no change is known to gain");
      return;
    }
    IndexForm Stride = *laneStrideOf(Sample);
    Remedy Best = remedyFor(Accesses, Index, Sample, Stride);
    Found.advise(Best.Advice);
    const MemoryAccess &Access = Accesses[Index];
    if (Best.Cause)
      Rewrites.offer(Found, *Best.Cause, rootOf(Access, Sample), Unit);
    StringRef Doubt =
        doubtAbout(Access, Sample, Stride,
                   !Found.Fixes.empty() ||
                       (Best.Cause == CoalescingFixes::Cause::SwappedAxes &&
                        onlyGainBySwap(Accesses)));
    if (!Doubt.empty())
      Found.lower(Doubt);
    if (!Sample.State.Calls.empty())
      for (const WarpAccess &Each :
           sampleWarps(Access, analysis(), [&](const WarpAccess &Other) {
             return Other.State.Round == 0 && isScattered(Other);
           }))
        if (isWasteful(Accesses, Index, Each))
          for (const FunctionDecl *Kernel :
               analysis().kernelsReaching(rootOf(Access, Each)))
            Found.blame(Kernel);
  }

  /// Why a change may not be worth its while, or nothing.
  StringRef doubtAbout(const MemoryAccess &Access, const WarpAccess &Sample,
                       const IndexForm &Stride, bool HasPlainRemedy) const {
    std::optional<int64_t> Bytes = Stride.asConstant();
    if (!Bytes &&
        isNamedLike(Stride.terms()[0].Symbols,
                    "chan|(^|[._])ch?$|class|attr|param|coef|scale|skip|"
                    "comp(onent)?s?$|bpp|^n(um)?_?dims?$"))
      return "it costs little if that is only a few";
    if (Bytes && llvm::AbsoluteValue(*Bytes) < CacheLine)
      return "the cache makes up for much of that";
    if (Bytes && !analysis().loopDepth(Access.LValue) &&
        !followsSecondAxis(Access, Sample))
      return "it costs little unless the records are many";
    if (!HasPlainRemedy)
      return "a new order of work pays only if the array is large";
    if (!spansGrid(Stride, Sample))
      return "it costs little if a block's rows stay in the cache";
    return "";
  }

  /// Whether the next block goes on where this one's rows end.
  bool spansGrid(const IndexForm &Stride, const WarpAccess &Sample) const {
    return any_of(Sample.Address.terms(), [&](const IndexForm::Term &Term) {
      bool HasStride =
          Stride.isNumeric()
              ? llvm::AbsoluteValue(Term.Factor[0]) >=
                    llvm::AbsoluteValue(Stride.numbers()[0])
              : is_contained(Term.Symbols, Stride.terms()[0].Symbols[0]);
      return HasStride && any_of(Term.Symbols, [&](const Symbol &Each) {
               std::optional<LaunchVariable> Named =
                   asLaunchVariable(Each.Spelling);
               return Named ? Named->Which == LaunchVariable::BlockIdx
                            : analysis()
                                  .uniformity(Each.Spelling)
                                  .variesIn(Scope::Warp);
             });
    });
  }

  /// The outermost function through which \p Sample was followed.
  const FunctionDecl *rootOf(const MemoryAccess &Access,
                             const WarpAccess &Sample) const {
    return analysis().functionOf(
        Sample.State.Calls.empty() ? Access.LValue : Sample.State.Calls.back());
  }

  bool isWasteful(ArrayRef<MemoryAccess> Accesses, size_t Index,
                  const WarpAccess &Sample) const {
    const MemoryAccess &Access = Accesses[Index];
    std::optional<IndexForm> Stride = laneStrideOf(Sample);
    if (!Stride || !isScattered(Sample) || !isWide(Access, Sample, *Stride))
      return false;
    const FunctionDecl *Root = rootOf(Access, Sample);
    std::optional<int64_t> Bytes = Stride->asConstant();
    // Nobody knows what a helper without callers is given for a stride.
    if (!Bytes && !isKernel(outermostFunction(Root)) &&
        analysis().callsOf(Root).empty())
      return false;
    if (Access.Bytes >= WidestLoad &&
        ((Bytes && std::abs(*Bytes) <= SmallRecord) ||
         hasAdjacentAccess(Accesses, Index, Sample, analysis())))
      return false;
    return !Bytes || !hasAlignedPath(Access.LValue, Root, analysis());
  }

  static bool isScattered(const WarpAccess &Sample) {
    if (Sample.Active.count() < MinActiveLanes)
      return false;
    SectorUse Sectors = sectorUseOf(Sample);
    // A whole sector for each lane is the worst that wide values can do.
    unsigned Waste = std::min(MinWaste, 32 / Sample.Bytes);
    return Sectors.Touched >= std::max(Waste * Sectors.Needed, MinActiveLanes);
  }

  bool mayBeShared(const MemoryAccess &Access, const WarpAccess &Sample) {
    const FunctionDecl *Root = rootOf(Access, Sample);
    auto [Entry, IsNew] = UsesShared.try_emplace(Root);
    if (IsNew)
      Entry->second = !sharedVariablesOf(Root).empty();
    // Templates get their dynamic shared memory from a helper.
    const Expr *Origin =
        analysis().singleDefinition(asVariable(accessBase(Access.LValue)));
    if (Origin && isa<CallExpr>(Origin->IgnoreParenCasts()) &&
        (Origin->isTypeDependent() || unitUsesShared()))
      return true;
    // Where the callers cannot be traced, any kernel's tile may be passed in.
    return Entry->second || (!isKernel(Root) && unitUsesShared());
  }

  bool unitUsesShared() {
    if (!UnitUsesShared)
      UnitUsesShared = any_of(analysis().deviceFunctions(), [](auto *Function) {
        return contains(Function->getBody(), [](const Stmt *S) {
          const auto *Name = dyn_cast<DeclRefExpr>(S);
          return Name && Name->getDecl()->hasAttr<CUDASharedAttr>();
        });
      });
    return *UnitUsesShared;
  }

  bool isWide(const MemoryAccess &Access, const WarpAccess &Sample,
              const IndexForm &Stride) const {
    if (std::optional<int64_t> Bytes = Stride.asConstant())
      return (*Bytes >= WidestLoad || *Bytes <= -WidestLoad) &&
             !isPartOfVector(Access.LValue, *Bytes);
    ArrayRef<Symbol> Factors = Stride.terms()[0].Symbols;
    // A loop over a point's coordinates shows that a tensor's rows are short.
    if (const auto *For =
            dyn_cast_or_null<ForStmt>(analysis().enclosingLoop(Access.LValue));
        For && asAccessorSubscript(Access.LValue) &&
        !roundsOf(For, Coordinates, analysis()).empty())
      return false;
    // BLAS's `incx`, and a tensor's strides `s0` or `nb00`, are named by
    // convention, and mostly step to the very next element.
    if (isNamedLike(Factors, "^inc|^(nb|s[a-z]?)[0-9]+$"))
      return false;
    // No layout brings the elements of a diagonal together.
    if (Stride.numbers()[0] == Access.Bytes)
      return hasFinerIndex(Access, Sample);
    if (scalesWholeIndex(Factors, Sample) || Stride.numbers()[0])
      return true;
    // Among other terms, it is a row's length only if something walks the row.
    // A convolution's stride looks the same, but is 1 or 2.
    return !isNamedLike(Factors, "stride|dilat|sample|^s[0-9]?$") &&
           hasFinerIndex(Access, Sample);
  }

  bool isNamedLike(ArrayRef<Symbol> Factors, StringRef Pattern) const {
    llvm::Regex Name(Pattern, llvm::Regex::IgnoreCase);
    return all_of(Factors,
                  [&](const Symbol &Each) { return Name.match(spell(Each)); });
  }

  /// `i * width`, as opposed to `i * width + j * depth`.
  static bool scalesWholeIndex(ArrayRef<Symbol> Factors,
                               const WarpAccess &Sample) {
    return all_of(Sample.Address.terms(), [&](const IndexForm::Term &Term) {
      QualType Type = Term.Symbols[0].Spelling->getType();
      return Type->isPointerType() || Type->isArrayType() ||
             any_of(Factors, [&](const Symbol &Each) {
               return is_contained(Term.Symbols, Each);
             });
    });
  }

  /// Whether some other part of the index moves by single elements.
  bool hasFinerIndex(const MemoryAccess &Access,
                     const WarpAccess &Sample) const {
    return stepPerRound(Access, Sample, analysis()) == Access.Bytes ||
           followsSecondAxis(Access, Sample) ||
           any_of(Sample.Address.terms(), [&](const IndexForm::Term &Term) {
             return Term.Symbols.size() == 1 &&
                    Term.Symbols[0].Spelling->getType()->isIntegerType() &&
                    Term.Factor == IndexForm(Access.Bytes).numbers();
           });
  }

  /// The compiler joins the loads of `v[i].x` and `v[i].y` from a `float4`.
  bool isPartOfVector(const Expr *LValue, int64_t Stride) const {
    const auto *Member = dyn_cast<MemberExpr>(LValue);
    if (!Member || Stride != WidestLoad)
      return false;
    QualType Object = Member->getBase()->getType();
    Object = Member->isArrow() ? Object->getPointeeType() : Object;
    return context().getTypeAlignInChars(Object).getQuantity() >= WidestLoad;
  }

  std::string describe(const IndexForm &Stride, int64_t ElementBytes) const {
    if (std::optional<int64_t> Bytes = Stride.asConstant())
      return llvm::formatv("{0} bytes", llvm::AbsoluteValue(*Bytes));
    if (isAccessor(Stride.terms()[0].Symbols[0].Spelling->getType()))
      return "whole rows";
    bool InElements = Stride.numbers()[0] % ElementBytes == 0 &&
                      all_of(Stride.terms(), [&](const IndexForm::Term &Term) {
                        return Term.Factor[0] % ElementBytes == 0;
                      });
    int64_t Unit = InElements ? ElementBytes : 1;
    std::string Sum;
    auto Add = [&](int64_t Factor, ArrayRef<Symbol> Symbols) {
      SmallVector<std::string> Factors;
      if (Symbols.empty() || llvm::AbsoluteValue(Factor) != 1)
        Factors.push_back(std::to_string(llvm::AbsoluteValue(Factor)));
      for (const Symbol &Each : Symbols)
        Factors.push_back(spell(Each));
      Sum += (Factor < 0 ? " - " : " + ") + llvm::join(Factors, " * ");
    };
    for (const IndexForm::Term &Term : Stride.terms())
      Add(Term.Factor[0] / Unit, Term.Symbols);
    if (Stride.numbers()[0])
      Add(Stride.numbers()[0] / Unit, {});
    Sum.replace(0, 3, Sum[1] == '-' ? "-" : "");
    return "'" + Sum + (InElements ? "' elements" : "' bytes");
  }

  std::string spell(const Symbol &Unknown) const {
    const Expr *E = Unknown.Spelling->IgnoreParenImpCasts();
    std::string Text = StringRef(quote(E)).drop_front().drop_back().str();
    return precedenceOf(E) < Precedence::Unary ? "(" + Text + ")" : Text;
  }

  static std::string describeSectors(const WarpAccess &Sample) {
    SectorUse Sectors = sectorUseOf(Sample);
    return llvm::formatv("a warp touches {0}{1} sectors where {2} would do{3}",
                         Sample.Address.hasUniformTerms() ? "" : "up to ",
                         Sectors.Touched, Sectors.Needed,
                         Sample.describeBlock());
  }

  /// \p Sample as it would be if warps ran along threadIdx.y.
  std::optional<WarpAccess> withAxesSwapped(const MemoryAccess &Access,
                                            WarpAccess Sample) const {
    std::swap(Sample.State.Thread[0], Sample.State.Thread[1]);
    WarpEvaluator::Value Address =
        WarpEvaluator(analysis(), Sample.State).addressOf(Access.LValue);
    if (!Address)
      return std::nullopt;
    Sample.Address = *Address;
    return Sample;
  }

  /// Whether the elements would then be adjacent.
  bool followsSecondAxis(const MemoryAccess &Access,
                         const WarpAccess &Sample) const {
    std::optional<WarpAccess> Swapped = withAxesSwapped(Access, Sample);
    std::optional<IndexForm> Stride =
        Swapped ? laneStrideOf(*Swapped) : std::nullopt;
    return Stride && Stride->asConstant() == Access.Bytes;
  }

  /// Whether a swap of the axes mends a load and a store, and scatters no
  /// access. A transpose has one side that would lose.
  bool onlyGainBySwap(ArrayRef<MemoryAccess> Accesses) {
    auto [Entry, IsNew] = GainsBySwap.try_emplace(Accesses[0].LValue, false);
    if (!IsNew)
      return Entry->second;
    bool Mends[2] = {};
    for (const MemoryAccess &Access : Accesses) {
      if (!Access.Bytes ||
          analysis().spaceOf(Access.LValue) == MemorySpace::Local)
        continue;
      for (const WarpAccess &Sample :
           sampleWarps(Access, analysis(), [](const WarpAccess &Each) {
             return Each.State.Round == 0;
           })) {
        std::optional<WarpAccess> Swapped = withAxesSwapped(Access, Sample);
        if (isScattered(Sample))
          Mends[Access.Writes] |= followsSecondAxis(Access, Sample);
        else if (!Swapped || isScattered(*Swapped))
          return false;
      }
    }
    return Entry->second = Mends[0] && Mends[1];
  }

  struct Remedy {
    std::string Advice;
    /// Set if a rewrite may do as advised.
    std::optional<CoalescingFixes::Cause> Cause;
  };

  Remedy remedyFor(ArrayRef<MemoryAccess> Accesses, size_t Index,
                   const WarpAccess &Sample, const IndexForm &Stride) const {
    using Cause = CoalescingFixes::Cause;
    const MemoryAccess &Access = Accesses[Index];
    std::string Base = quote(accessBase(Access.LValue));
    if (followsSecondAxis(Access, Sample))
      return {"swap the roles of threadIdx.x and threadIdx.y in " +
                  quote(Access.LValue) +
                  ", or pass the data through a shared tile if other accesses "
                  "need them as they are",
              Cause::SwappedAxes};
    bool IsRecord = Stride.isNumeric() &&
                    hasAdjacentAccess(Accesses, Index, Sample, analysis());
    if (IsRecord && Stride.asConstant() == WidestLoad)
      return {"move each thread's 16 bytes of " + Base + " at once, as " +
                  (accessedType(Access.LValue)->isIntegerType() ? "an int4"
                                                                : "a float4") +
                  ", if they are aligned",
              Cause::Record};
    if (isa<MemberExpr>(Access.LValue) && Stride.isNumeric())
      return {"keep each field of " + Base + " in an array of its own",
              IsRecord ? std::optional(Cause::Record) : std::nullopt};
    if (stepPerRound(Access, Sample, analysis()) == Access.Bytes)
      return {"let adjacent threads take adjacent rounds of the loop over " +
                  Base + ", or transpose it",
              Cause::Row};
    return {"let threadIdx.x pick the last dimension of " + Base +
                ", or transpose it",
            IsRecord ? std::optional(Cause::Record) : std::nullopt};
  }

  EditedUnit &Unit;
  CoalescingFixes Rewrites;
  llvm::DenseMap<const FunctionDecl *, bool> UsesShared;
  /// By a function's first access.
  llvm::DenseMap<const Expr *, bool> GainsBySwap;
  std::optional<bool> UnitUsesShared;
};

RegisterCheck<UncoalescedAccessCheck> Entry({"cuda-uncoalesced-access",
                                             CheckKind::Speed});

} // namespace
} // namespace warplint
