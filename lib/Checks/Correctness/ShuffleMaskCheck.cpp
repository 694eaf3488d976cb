#include "Checks/Correctness/TraceCheck.h"
#include "Checks/Host/GridFit.h"
#include "Edit/Operands.h"
#include "llvm/ADT/bit.h"

using namespace clang;

namespace warplint {
namespace {

using namespace trace;

/// Finds a mask of a shuffle, vote or `__syncwarp` that omits the caller or the
/// source, or names lanes that cannot arrive.
class ShuffleMaskCheck : public TraceCheck {
public:
  using TraceCheck::TraceCheck;

private:
  /// One warp at one call.
  struct Meeting {
    const Trace &Run;
    const Event &Call;
    unsigned Warp;
    uint32_t Callers;

    unsigned thread(unsigned Lane) const { return Warp * WarpSize + Lane; }
    std::optional<uint32_t> maskOf(unsigned Lane) const {
      const trace::Lane &Mask = Call.Data[thread(Lane)];
      return Mask.Unknown ? std::nullopt : std::optional<uint32_t>(Mask.Number);
    }
  };

  void inspectBlock(const Trace &Run) override {
    for (const Event &E : Run.Events) {
      if (E.Is != Event::WarpCall || E.IsDoubtful || Done.contains(E.Code) ||
          !analysis().functionOf(E.Code))
        continue;
      for (unsigned Warp = 0; Warp * WarpSize < Run.threads(); ++Warp) {
        Meeting At{Run, E, Warp, lanesOf(E.Under.Active, Warp)};
        if (At.Callers && At.maskOf(llvm::countr_zero(At.Callers)) &&
            (omitsCaller(At) || namesAbsentLane(At) || omitsSource(At))) {
          Done.insert(E.Code);
          break;
        }
      }
    }
  }

  /// Under a test that is not decided, fewer lanes may call than are listed.
  static bool areCallersKnown(const Meeting &At) {
    return At.Call.Under.Assumed->Weakest == Passing::Together;
  }

  static std::string nameOf(const Meeting &At) {
    return libraryCallee(cast<CallExpr>(At.Call.Code)).str();
  }

  bool omitsCaller(const Meeting &At) {
    for (unsigned Lane = 0; Lane < WarpSize && areCallersKnown(At); ++Lane) {
      std::optional<uint32_t> Mask =
          At.Callers >> Lane & 1 ? At.maskOf(Lane) : std::nullopt;
      if (!Mask || *Mask >> Lane & 1)
        continue;
      // A mask of 8 or 16 lanes may be for a block of that size.
      if (At.Run.IsGuessed && llvm::isPowerOf2_32(llvm::popcount(*Mask)))
        return false;
      reportIn(
          At.Run, At.Call.Code, At.Run.isCertain(At.Call),
          llvm::formatv("lane {0} calls '{1}', but its mask {2:x8} does not "
                        "name it",
                        Lane, nameOf(At), *Mask))
          .advise(llvm::formatv("name the lanes that make the call: {0:x8}",
                                At.Callers));
      return true;
    }
    return false;
  }

  /// The barrier at which \p Thread waits instead of making the call, if any.
  /// It may also meet the callers in another call of the same kind.
  static const Event *barrierInstead(const Meeting &At, unsigned Thread) {
    const Event *First = At.Run.Events.data();
    auto Meets = [&](const Event &E) {
      return E.Is == Event::WarpCall && E.Under.Active[Thread] &&
             !E.Under.Active[At.thread(llvm::countr_zero(At.Callers))];
    };
    for (const Event &E : llvm::reverse(ArrayRef(First, &At.Call))) {
      if (E.Is == Event::Barrier)
        break;
      if (Meets(E))
        return nullptr;
    }
    for (const Event &E :
         llvm::drop_begin(At.Run.Events, &At.Call - First + 1)) {
      if (Meets(E))
        return nullptr;
      if (E.Is == Event::Barrier)
        return E.Under.Active[Thread] ? &E : nullptr;
    }
    return nullptr;
  }

  bool namesAbsentLane(const Meeting &At) {
    uint32_t Mask = *At.maskOf(llvm::countr_zero(At.Callers));
    uint32_t Absent = Mask & ~At.Callers & ~lanesOf(At.Call.Ended, At.Warp);
    unsigned Lane = llvm::countr_zero(Absent);
    if (!Absent || At.thread(Lane) >= At.Run.threads())
      return Mask == UINT32_MAX && isUnderSplit(At);
    const Event *Barrier = barrierInstead(At, At.thread(Lane));
    // How the rows of a guessed block fall into warps is not known.
    if (!Barrier ||
        (At.Run.IsGuessed && (At.Warp || At.Run.Block.Extent[1] > 1)))
      return false;
    reportIn(
        At.Run, At.Call.Code,
        At.Run.isCertain(At.Call) && At.Run.isCertain(*Barrier),
        llvm::formatv("the mask of '{0}' names lane {1}, which does not make "
                      "the call but waits at a barrier; the warp can hang",
                      nameOf(At), Lane))
        .related(Barrier->Code->getBeginLoc(), "that lane waits here")
        .advise(llvm::formatv("name only the lanes that make the call, {0:x8}, "
                              "or let all lanes make it",
                              At.Callers));
    return true;
  }

  /// `i < (small ? 64 : 512)`, which no warp straddles.
  bool boundsByWholeWarps(const Expr *Test) const {
    const auto *Less = dyn_cast_or_null<BinaryOperator>(Test);
    if (!Less || Less->getOpcode() != BO_LT)
      return false;
    const Expr *Bound = analysis().definitionOf(Less->getRHS());
    const auto *Choice =
        dyn_cast<ConditionalOperator>(Bound->IgnoreParenImpCasts());
    auto IsWhole = [&](const Expr *Count) {
      return constantValue(Count, context()).value_or(1) % WarpSize == 0;
    };
    return Choice && IsWhole(Choice->getTrueExpr()) &&
           IsWhole(Choice->getFalseExpr());
  }

  /// A full mask under `i < n`, where the other lanes go on to a barrier.
  bool isUnderSplit(const Meeting &At) {
    const Event *Barrier =
        std::find_if(&At.Call, At.Run.Events.data() + At.Run.Events.size(),
                     [](auto &E) { return E.Is == Event::Barrier; });
    if (Barrier == At.Run.Events.data() + At.Run.Events.size() ||
        At.Run.IsGuessed || testsRemainder(At.Run.Of->Assumed))
      return false;
    const Guard *Common =
        commonGuard(At.Call.Under.Assumed, Barrier->Under.Assumed);
    // A barrier under a test of its own may be for other blocks.
    if (Common != Barrier->Under.Assumed)
      return false;
    for (const Guard *Each = At.Call.Under.Assumed; Each != Common;
         Each = Each->Parent) {
      const Fact &Test = *Each->Test;
      if (!Test.SplitsWarps || Each->passing() != Passing::First ||
          !(Test.Sources & FromBlock) || analysis().enclosingLoop(Test.Code) ||
          boundsByWholeWarps(Test.Code) ||
          std::any_of(&At.Call, Barrier, [&](const Event &E) {
            return E.Is == Event::WarpCall &&
                   follows(Each, E.Under.Assumed) == false;
          }))
        continue;
      reportIn(At.Run, At.Call.Code, /*IsProven=*/false,
               llvm::formatv("the mask of '{0}' names all lanes, but those for "
                             "which {1} fails skip the call and wait at a "
                             "barrier; the last warp can hang",
                             nameOf(At), quote(Test.Code)))
          .related(Test.Code->getBeginLoc(), "the lanes part here")
          .advise("let all lanes make the call, with a neutral value in those "
                  "that have no data");
      return true;
    }
    return false;
  }

  /// Whether the result goes to a local that is only used under a further test.
  bool mayDropResult(const Expr *Call) const {
    const VarDecl *Result = soleVariableOf(userOf(Call, analysis()));
    return Result &&
           llvm::all_of(analysis().usesOf(Result), [&](const Stmt *Use) {
             while (Use && !isa<IfStmt, ConditionalOperator>(Use))
               Use = analysis().parentOf(Use);
             return Use && !analysis().isWithin(Call, Use);
           });
  }

  /// A reduction reads past its last lanes and drops what it gets, so for a
  /// shift it only counts if no caller has a source.
  bool omitsSource(const Meeting &At) {
    std::optional<unsigned> Reader;
    bool HasSource = false;
    for (unsigned Lane = 0; Lane < WarpSize && areCallersKnown(At); ++Lane) {
      if (!(At.Callers >> Lane & 1))
        continue;
      const trace::Lane &From = At.Call.Address[At.thread(Lane)];
      std::optional<uint32_t> Mask = At.maskOf(Lane);
      if (From.Unknown || !Mask)
        return false;
      if (*Mask >> From.Number & 1)
        HasSource |= From.Number != Lane;
      else if (!Reader)
        Reader = Lane;
    }
    if (!Reader || mayDropResult(At.Call.Code) ||
        (HasSource && At.Call.Address.common(At.Call.Under.Active) == nullptr))
      return false;
    reportIn(
        At.Run, At.Call.Code, At.Run.isCertain(At.Call),
        llvm::formatv("lane {0} reads from lane {1}, which the mask {2:x8} "
                      "of '{3}' does not name, so it gets an undefined value",
                      *Reader, At.Call.Address[At.thread(*Reader)].Number,
                      *At.maskOf(*Reader), nameOf(At)))
        .advise(
            "let the source lane make the call too, and name it in the mask");
    return true;
  }

  llvm::DenseSet<const Expr *> Done;
};

RegisterCheck<ShuffleMaskCheck> Entry({"cuda-shuffle-mask",
                                       CheckKind::Correctness});

} // namespace
} // namespace warplint
