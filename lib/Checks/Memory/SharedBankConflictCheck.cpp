#include "Checks/Memory/PadRows.h"
#include "Checks/Memory/WarpAccessCheck.h"

using namespace clang;

namespace warplint {
namespace {

/// From this degree on, a conflict repays a change that is made by hand.
constexpr unsigned WorthNewLayout = 16;
/// Rows that are padded to stay aligned for wide loads conflict up to this
/// much.
constexpr unsigned LeftByPadding = 4;

/// Finds `tile[threadIdx.x][k]`, whose lanes meet in one bank.
class SharedBankConflictCheck : public WarpAccessCheck {
public:
  using WarpAccessCheck::WarpAccessCheck;

private:
  std::optional<Cost> costOf(ArrayRef<MemoryAccess> Accesses,
                             size_t Index) override {
    const MemoryAccess &Access = Accesses[Index];
    if (analysis().spaceOf(Access.LValue) != MemorySpace::Shared)
      return std::nullopt;
    auto Matters = [&](const WarpAccess &Sample) {
      std::optional<BankConflict> Conflict = bankConflictOf(Sample);
      return Conflict && (ReportAll || Conflict->IsWidespread);
    };
    std::vector<WarpAccess> Samples = sampleWarps(Access, analysis(), Matters);
    llvm::erase_if(Samples, [&](const WarpAccess &Sample) {
      return !ReportAll && (isVectorised(Accesses, Index, Sample) ||
                            isInherent(Access, Sample));
    });
    if (Samples.empty())
      return std::nullopt;

    auto [Mildest, Worst] = std::minmax_element(
        Samples.begin(), Samples.end(),
        [](auto &A, auto &B) { return degreeOf(A) < degreeOf(B); });
    unsigned Degree = degreeOf(*Worst);
    const VarDecl *Array = containingVariable(Access.LValue);
    if (!ReportAll && Degree <= LeftByPadding &&
        (hasAlignedPadding(*Worst) ||
         (Array && isPaddedOnPurpose(Array, analysis()))))
      return std::nullopt;
    bool IsCostly = Degree == WarpSize ||
                    (Degree > 1 && analysis().loopDepth(Access.LValue) > 0);
    // A mild conflict that only some threads meet, once, is not worth a look.
    if (!IsCostly && !ReportAll &&
        analysis().controlUniformity(Access.LValue).variesIn(Scope::Block))
      return std::nullopt;
    return Cost{
        *Worst,
        IsCostly ? Severity::Warning : Severity::Note,
        llvm::formatv(
            "{0} {1} {2} {3}-way bank conflict{4}{5}",
            Access.Writes ? "writing" : "reading", quote(Access.LValue),
            degreeOf(*Mildest) < Degree ? "has up to" : "has",
            article(Degree) + std::to_string(Degree), Worst->describeBlock(),
            IsCostly ? "" : ", which costs little unless it is repeated"),
        std::to_string(Degree),
        (Degree - 1) * cost::SharedAccess,
        Saving::Extra};
  }

  bool sharesFault(const WarpAccess &Other, const WarpAccess &) const override {
    std::optional<BankConflict> Conflict = bankConflictOf(Other);
    return Conflict && Conflict->IsWidespread;
  }

  static unsigned degreeOf(const WarpAccess &Sample) {
    return bankConflictOf(Sample)->Degree;
  }

  /// Rows of 36 or 68 floats are padded, however their length is written.
  static bool hasAlignedPadding(const WarpAccess &Sample) {
    constexpr int64_t AllBanks = 128, WidestLoad = 16;
    std::optional<IndexForm> Stride = laneStrideOf(Sample);
    int64_t Bytes = Stride ? Stride->asConstant().value_or(0) : 0;
    return Bytes > AllBanks && Bytes % AllBanks == WidestLoad;
  }

  static std::string article(unsigned Number) {
    return Number == 8 || Number == 11 || Number == 18 ? "an " : "a ";
  }

  /// Runs of adjacent words with gaps between them, as in a sorting network,
  /// conflict two ways whatever one does, unless they are rows that can move.
  static bool isInherent(const MemoryAccess &Access, const WarpAccess &Sample) {
    if (degreeOf(Sample) > 2)
      return false;
    const VarDecl *Array = containingVariable(Access.LValue);
    const ArrayType *Rows =
        Array ? Array->getType()->getAsArrayTypeUnsafe() : nullptr;
    std::optional<IndexForm> Stride = laneStrideOf(Sample);
    return !(Rows && Rows->getElementType()->isArrayType()) &&
           (!Stride || Stride->asConstant() == Access.Bytes);
  }

  /// The compiler moves a thread's neighbouring words with one instruction.
  /// A run of 32 bytes takes two, which padding would break up.
  bool isVectorised(ArrayRef<MemoryAccess> Accesses, size_t Index,
                    const WarpAccess &Sample) const {
    std::optional<IndexForm> Stride = laneStrideOf(Sample);
    int64_t Bytes = Stride ? Stride->numbers()[0] : 0;
    return (Bytes == 8 || Bytes == 16 || Bytes == 32) &&
           hasAdjacentAccess(Accesses, Index, Sample, analysis());
  }

  void suggest(Report &Found, ArrayRef<MemoryAccess> Accesses, size_t Index,
               const WarpAccess &Sample) override {
    const MemoryAccess &Access = Accesses[Index];
    std::string Base = quote(accessBase(Access.LValue));
    const VarDecl *Array = containingVariable(Access.LValue);
    if (Array && !Plans.count(Array))
      Plans[Array] = planPadding(Array, analysis());
    RowPadding Padding = Array ? Plans[Array].Padding : RowPadding();
    if (Padding.Elements &&
        worstDegree(Access, analysis(), Padding) < degreeOf(Sample)) {
      FixBuilder Fix = startFix(Access.LValue);
      padRows(Plans[Array], Fix);
      Found
          .advise(llvm::formatv("make each row of {0} longer by {1}{2}", Base,
                                Padding.Elements,
                                Plans[Array].LendsAddresses
                                    ? ", if the code that gets its addresses "
                                      "needs no alignment and no dense tile"
                                    : ""))
          .related(Array->getLocation(), "the array is declared here")
          .fix(std::move(Fix));
    } else if (isa<MemberExpr>(Access.LValue)) {
      Found.advise("keep each field of " + Base + " in an array of its own");
    } else {
      Found.advise("let adjacent threads use adjacent elements of " + Base +
                   ", or ones an odd number of words apart");
    }
    // A mild conflict is not worth a new layout by hand.
    if (Found.Fixes.empty() && degreeOf(Sample) < WorthNewLayout)
      Found.Level = Severity::Note;
  }

  llvm::DenseMap<const VarDecl *, PaddingPlan> Plans;
};

RegisterCheck<SharedBankConflictCheck> Entry({"cuda-shared-bank-conflict",
                                              CheckKind::Speed});

} // namespace
} // namespace warplint
