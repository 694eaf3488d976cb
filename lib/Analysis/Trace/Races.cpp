#include "Analysis/Trace/Races.h"
#include "llvm/ADT/DenseSet.h"
#include <numeric>

namespace warplint::trace {
namespace {

/// A wide access is compared in at most this many pieces.
constexpr unsigned MaxPieces = 16;

struct Touch {
  const Event *By = nullptr;
  unsigned Thread = 0;
  /// How often its warp had synchronized.
  unsigned WarpEpoch = 0;
};

/// The accesses to one piece of memory since the last barrier.
struct History {
  Touch Write;
  /// Each pair is of two threads, so one of them is not the next to come.
  std::array<Touch, 2> Reads, Atomics;
  /// Several threads wrote it, with no sign that their values differ.
  bool HasManyWriters = false;
};

/// The same for one whole object.
struct Coverage {
  int64_t WrittenBytes = 0;
  const Event *LastWrite = nullptr, *ByData = nullptr;
  /// One for each place in the code for which tableOf answers.
  llvm::SmallVector<const Event *, 4> InTables;
};

/// The `table` of `table[i]` or of an atomic on it, unless `i` is a sum and so
/// may select one part of a pool.
const clang::VarDecl *tableOf(const Event &Access) {
  using namespace clang;
  const Expr *Code = Access.Code, *Table = nullptr, *Index = nullptr;
  if (const auto *Call = dyn_cast<CallExpr>(Code); Call && Call->getNumArgs())
    Code = Call->getArg(0)->IgnoreParenImpCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(Code))
    Code = Address->getSubExpr()->IgnoreParenImpCasts();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Code)) {
    Table = Element->getBase();
    Index = Element->getIdx();
  } else if (const auto *Sum = dyn_cast<BinaryOperator>(Code);
             Sum && Sum->getOpcode() == BO_Add) {
    Table = Sum->getLHS();
    Index = Sum->getRHS();
  } else {
    return nullptr;
  }
  if (const VarDecl *Named = asVariable(Index); Named && Named->hasInit())
    Index = Named->getInit();
  const auto *Sum = dyn_cast<BinaryOperator>(Index->IgnoreParenCasts());
  return Sum && Sum->getOpcode() == BO_Add ? nullptr : asVariable(Table);
}

class RaceFinder {
public:
  RaceFinder(const Trace &Run, RaceFilter Wanted) : Run(Run), Wanted(Wanted) {
    for (const Event &E : Run.Events)
      if (E.isShared()) {
        unsigned &Bytes = PieceBytes[E.Address.Base];
        Bytes = std::gcd(Bytes, E.Bytes);
      }
    // A guessed block without a barrier may be a single warp.
    IsOneWarp = Run.threads() <= WarpSize ||
                (Run.IsGuessed && !launchBound(Run.Of->Kernel) &&
                 llvm::none_of(Run.Events, [](const Event &E) {
                   return E.Is == Event::Barrier;
                 }));
  }

  std::vector<Race> find() {
    llvm::ArrayRef<Event> Rest = Run.Events;
    while (!Rest.empty()) {
      llvm::ArrayRef<Event> Phase = Rest.take_until([&](const Event &E) {
        return E.Is == Event::Barrier || E.Is == Event::BlockCall ||
               (E.Is == Event::WarpCall && IsOneWarp);
      });
      searchPhase(Phase);
      Rest = Rest.drop_front(std::min(Phase.size() + 1, Rest.size()));
    }
    searchStorageReuse();
    return std::move(Found);
  }

private:
  void searchPhase(llvm::ArrayRef<Event> Phase) {
    llvm::SmallDenseSet<const Object *> Written, RacedInWarp;
    for (const Event &E : Phase)
      if (E.isShared() && E.writes())
        Written.insert(E.Address.Base);
    forget();
    for (const Event &E : Phase) {
      if (E.Is == Event::WarpCall)
        noteWarpCall(E);
      if (!E.isShared() || !Written.contains(E.Address.Base))
        continue;
      std::optional<Race> Met = visit(E);
      if (!Met || (Wanted && !Wanted(*Met)))
        continue;
      // Code for warps in lockstep races in each line, for one reason.
      if (!RacedInWarp.contains(E.Address.Base))
        Found.push_back(*Met);
      if (Met->isWithinWarp())
        RacedInWarp.insert(E.Address.Base);
      forget();
      visit(E);
    }
  }

  /// CUB's collectives need a barrier before their storage is used again.
  void searchStorageReuse() {
    const Event *Last = nullptr;
    for (const Event &E : Run.Events) {
      if (E.Is == Event::Barrier)
        Last = nullptr;
      if (E.Is != Event::BlockCall || E.IsDoubtful)
        continue;
      if (Last && Last->Address.Base && Run.threads() > WarpSize &&
          Last->Address.Base == E.Address.Base &&
          Last->Address[0] == E.Address[0] && canBothRun(*Last, E))
        Found.push_back({Last, &E, 0, WarpSize});
      Last = &E;
    }
  }

  void forget() {
    Histories.clear();
    Coverages.clear();
  }

  void noteWarpCall(const Event &Call) {
    for (unsigned Warp = 0; Warp * WarpSize < Run.threads(); ++Warp)
      WarpEpochs[Warp] += lanesOf(Call.Under.Active, Warp) != 0;
  }

  /// Whether two given threads are likely to pass the tests on their ways.
  static bool areLikely(const Event &A, const Event &B) {
    const Event *Weak = &A, *Strong = &B;
    if (Weak->Under.Assumed->Weakest < Strong->Under.Assumed->Weakest)
      std::swap(Weak, Strong);
    Passing Weakest = Weak->Under.Assumed->Weakest;
    if (&A == &B)
      return Weakest <=
             (A.Is == Event::Update ? Passing::ByData : Passing::First);
    if (Strong->Under.Assumed->Weakest > Passing::First || !canBothRun(A, B))
      return false;
    // Whichever thread it is, it meets the others if all use one cell.
    return Weakest < Passing::Few ||
           (Weak->Address.width() == 1 && Strong->Address.width() == 1 &&
            Strong->witnesses().count() > 1);
  }

  bool isUnordered(const Touch &Old, const Touch &New) const {
    return Old.By && Old.Thread != New.Thread &&
           (Old.Thread / WarpSize != New.Thread / WarpSize ||
            Old.WarpEpoch == New.WarpEpoch) &&
           (Old.By->Is != Event::Atomic || New.By->Is != Event::Atomic);
  }

  /// Whether the order of two plain writes can be seen not to matter, or at
  /// least cannot be seen to.
  bool writeAlike(const Touch &Old, const Touch &New) const {
    const Value &A = Old.By->Data, &B = New.By->Data;
    return Old.By->Is == Event::Write && New.By->Is == Event::Write &&
           (A[Old.Thread] == B[New.Thread] ||
            (Old.By->Code == New.By->Code &&
             (Run.IsGuessed || (A.Sources & FromUnknown))));
  }

  /// Adds \p New, and returns an earlier access that it races with, if any.
  std::optional<Touch> add(History &Past, const Touch &New) {
    const Event &E = *New.By;
    auto Races = [&](const Touch &Old) {
      return isUnordered(Old, New) && areLikely(*Old.By, E);
    };
    std::optional<Touch> Other;
    for (const Touch &Atomic : Past.Atomics)
      if (Races(Atomic))
        Other = Atomic;
    if (E.Is == Event::Read || E.Is == Event::Atomic) {
      for (const Touch &Read : Past.Reads)
        if (E.Is == Event::Atomic && Races(Read))
          Other = Read;
      if ((!Past.HasManyWriters || E.Is == Event::Atomic) && Races(Past.Write))
        Other = Past.Write;
      auto &Pair = E.Is == Event::Read ? Past.Reads : Past.Atomics;
      Pair[Pair[0].By && Pair[0].Thread != New.Thread] = New;
      return Other;
    }
    bool IsAlike = Past.Write.By && writeAlike(Past.Write, New);
    // In a guessed block, threads that share a cell show a wrong guess.
    bool IsWrongGuess = Run.IsGuessed && E.Address.width() > 1 &&
                        (Past.HasManyWriters || Past.Write.By == &E);
    if (!IsAlike && !IsWrongGuess && Races(Past.Write))
      Other = Past.Write;
    for (const Touch &Read : Past.Reads)
      if (!IsWrongGuess && Races(Read) && (!Other || Other->By == &E))
        Other = Read;
    Past.HasManyWriters =
        IsWrongGuess ||
        (IsAlike && (Past.HasManyWriters || Past.Write.Thread != New.Thread));
    if (!Past.Write.By && E.Is == Event::Write &&
        !E.Address[New.Thread].Unknown)
      Coverages[E.Address.Base].WrittenBytes += PieceBytes[E.Address.Base];
    Past.Write = New;
    return Other;
  }

  std::optional<Race> visit(const Event &E) {
    const Object *Target = E.Address.Base;
    int64_t Piece = PieceBytes[Target];
    unsigned Pieces = std::min<unsigned>(E.Bytes / Piece, MaxPieces);
    Threads Among = E.witnesses();
    std::optional<Race> Best;
    for (unsigned Thread = 0, Seen = 0; Thread < Run.threads(); ++Thread) {
      // Where all use one cell, two threads and one of each warp will do.
      if (!Among[Thread] ||
          (E.Address.width() == 1 && Seen++ > 1 && Thread % WarpSize))
        continue;
      const Lane &At = E.Address[Thread];
      if (!At.Unknown && Target->Bytes &&
          uint64_t(At.Number) >= uint64_t(*Target->Bytes))
        continue;
      for (unsigned Index = 0; Index < Pieces; ++Index) {
        uint64_t Key = mix(mix(Target->Epoch, At.Unknown),
                           llvm::divideFloorSigned(At.Number, Piece) + Index);
        std::optional<Touch> Other = add(
            Histories[Key >> 1], {&E, Thread, WarpEpochs[Thread / WarpSize]});
        if (!Other)
          continue;
        Race Met{Other->By, &E, Other->Thread, Thread};
        if (!Best || (Best->isWithinWarp() && !Met.isWithinWarp()))
          Best = Met;
      }
    }
    if (!Best)
      Best = visitWhole(E);
    return Best ? Best : visitTable(E);
  }

  /// Whatever the size of a table, an atomic at an index from data meets the
  /// accesses that go through it from its start.
  std::optional<Race> visitTable(const Event &E) {
    const clang::VarDecl *Table = E.witnesses().any() ? tableOf(E) : nullptr;
    auto &Past = Coverages[E.Address.Base].InTables;
    if (!Table || llvm::any_of(Past, [&](const Event *Old) {
          return Old->Code == E.Code && Old->Is == E.Is;
        }))
      return std::nullopt;
    for (const Event *Old : Past)
      if (tableOf(*Old) == Table && !isOrderedByWarp(*Old, E) &&
          (meetsByData(*Old, E) || meetsByData(E, *Old)))
        return Race{Old, &E, 0, 0, true};
    Past.push_back(&E);
    return std::nullopt;
  }

  /// Whether one warp makes both accesses, and synchronizes between them.
  static bool isOrderedByWarp(const Event &First, const Event &Second) {
    Threads Both = First.Under.Active | Second.Under.Active;
    unsigned Warp = firstOf(Both) / WarpSize;
    return Both.any() &&
           size_t(llvm::popcount(lanesOf(Both, Warp))) == Both.count() &&
           std::any_of(&First, &Second, [&](const Event &E) {
             return E.Is == Event::WarpCall && lanesOf(E.Under.Active, Warp);
           });
  }

  bool meetsByData(const Event &ByData, const Event &ByThread) const {
    const Lane &Start = ByThread.Address[firstOf(ByThread.witnesses())];
    return ByData.Is == Event::Atomic && ByThread.Is != Event::Atomic &&
           isIndexedByData(ByData) && ByData.witnesses().count() > 1 &&
           !(ByThread.Address.Sources & (FromData | FromUnknown)) &&
           Start.Number == ByData.Address[firstOf(ByData.witnesses())].Number &&
           areLikely(ByData, ByThread);
  }

  /// An index from data may be any, so it meets a write of the whole object.
  std::optional<Race> visitWhole(const Event &E) {
    Coverage &Whole = Coverages[E.Address.Base];
    if (E.witnesses().none())
      return std::nullopt;
    if (isIndexedByData(E))
      Whole.ByData = &E;
    else if (E.Is == Event::Write && E.witnesses().count() > 1)
      Whole.LastWrite = &E;
    else
      return std::nullopt;
    if (!Whole.ByData || !Whole.LastWrite ||
        Whole.WrittenBytes != E.Address.Base->Bytes ||
        !areLikely(*Whole.ByData, *Whole.LastWrite) ||
        isOrderedByWarp(*std::min(Whole.ByData, Whole.LastWrite), E))
      return std::nullopt;
    return Race{std::min(Whole.ByData, Whole.LastWrite), &E, 0, 0, true};
  }

  const Trace &Run;
  RaceFilter Wanted;
  bool IsOneWarp;
  llvm::DenseMap<const Object *, unsigned> PieceBytes;
  std::array<unsigned, MaxBlockThreads / WarpSize> WarpEpochs = {};
  llvm::DenseMap<uint64_t, History> Histories;
  llvm::DenseMap<const Object *, Coverage> Coverages;
  std::vector<Race> Found;
};

} // namespace

bool canBothRun(const Event &A, const Event &B) {
  return follows(A.Under.Assumed, B.Under.Assumed) != false &&
         follows(B.Under.Assumed, A.Under.Assumed) != false;
}

bool isIndexedByData(const Event &Access) {
  const Value &Address = Access.Address;
  return (Address.Sources & ~FromBlock) == FromData &&
         !Address.common(Access.Under.Active);
}

std::vector<Race> findSharedRaces(const Trace &Run, RaceFilter Wanted) {
  return Run.HasOwnSynchronization ? std::vector<Race>()
                                   : RaceFinder(Run, Wanted).find();
}

} // namespace warplint::trace
