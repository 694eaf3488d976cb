#include "Analysis/Trace/GlobalRaces.h"
#include "Analysis/Trace/Races.h"
#include "llvm/ADT/Hashing.h"

using namespace clang;

namespace warplint::trace {
namespace {

using Side = GlobalRace::Side;

/// Threads this close to each other, or to the block's first, exist in any
/// useful launch, whatever bounds the kernel tests.
constexpr int Near = 2;

/// An access whose threads and cells are known.
bool isEvident(const Event &E) {
  const Guard &Assumed = *E.Under.Assumed;
  return E.isAccess() && !E.isShared() && E.witnesses().any() &&
         Assumed.Weakest <= Passing::First &&
         !((Assumed.Sources | E.Address.Sources) & FromUnknown) &&
         (E.Address.Base || !(E.Address.Sources & FromData));
}

bool isStore(const Event &E) {
  return E.Is == Event::Write || E.Is == Event::Update;
}

uint64_t partOf(const Event &E, unsigned Thread) {
  const Object *Buffer = E.Address.Base;
  return llvm::hash_combine(Buffer ? Buffer->Declared : nullptr,
                            Buffer ? Buffer->OnHost : nullptr,
                            E.Address[Thread].Unknown) >>
         1;
}

uint64_t cellOf(const Event &E, unsigned Thread) {
  return mix(partOf(E, Thread), E.Address[Thread].Number) >> 1;
}

/// Fences and volatile accesses are how blocks talk to each other on purpose.
bool signals(const Trace &Run) {
  return Run.HasOwnSynchronization ||
         llvm::any_of(Run.Events, [](const Event &E) {
           return E.Is == Event::Fence ||
                  (E.isAccess() && !E.isShared() &&
                   E.Code->getType().isVolatileQualified());
         });
}

std::array<int64_t, 3> positionOf(const Side &Of) {
  auto [X, Y, Z] = Of.Run->Block.Extent;
  const BlockIndex &Block = Of.Run->Index;
  return {Block[0] * X + Of.Thread % X, Block[1] * Y + Of.Thread / X % Y,
          Block[2] * Z + Of.Thread / X / Y};
}

bool areNear(std::array<int64_t, 3> A, std::array<int64_t, 3> B) {
  return llvm::all_of(llvm::seq(3), [&](int Axis) {
    return std::abs(A[Axis] - B[Axis]) <= Near;
  });
}

/// The stores of one block to the parts that it or the first block uses.
class Stores {
public:
  explicit Stores(const Trace &Run, const Stores *OfFirst = nullptr)
      : Run(Run) {
    if (OfFirst)
      UsedParts = OfFirst->UsedParts;
    for (const Event &E : Run.Events) {
      Phases.push_back(Phases.empty() ? 0 : Phases.back());
      Phases.back() += E.Is == Event::Barrier || E.Is == Event::BlockCall;
    }
    for (const Event &E : Run.Events)
      if (isEvident(E) && !isStore(E))
        forEachWitness(E, [&](unsigned T) { UsedParts.insert(partOf(E, T)); });
    for (const Event &E : Run.Events)
      if (isEvident(E) && isStore(E))
        forEachWitness(E, [&](unsigned Thread) {
          if (UsedParts.contains(partOf(E, Thread)))
            add({&Run, &E, Thread});
        });
  }

  struct Cell {
    Side First, Last;
    bool HasManyWriters = false;
  };

  template <class Function> void forEachWitness(const Event &E, Function Do) {
    Threads Among = E.witnesses();
    for (unsigned Thread = 0; Thread < Run.threads(); ++Thread)
      if (Among[Thread])
        Do(Thread);
  }
  const Cell *at(const Event &E, unsigned Thread) const {
    auto Found = Cells.find(cellOf(E, Thread));
    return Found == Cells.end() ? nullptr : &Found->second;
  }
  unsigned phaseOf(const Event *E) const {
    return Phases[E - Run.Events.data()];
  }
  bool empty() const { return Cells.empty(); }

  const Trace &Run;

private:
  void add(const Side &Store) {
    Cell &Into =
        Cells.try_emplace(cellOf(*Store.Access, Store.Thread), Cell{Store})
            .first->second;
    Into.HasManyWriters |= Into.First.Thread != Store.Thread;
    Into.Last = Store;
  }

  std::vector<unsigned> Phases;
  llvm::DenseSet<uint64_t> UsedParts;
  llvm::DenseMap<uint64_t, Cell> Cells;
};

class GlobalRaceFinder {
public:
  std::vector<GlobalRace> find(const Trace &First, Traces &All) {
    Stores Own(First);
    if (Own.empty())
      return {};
    search(Own, Own);
    if (MayReachOthers)
      for (const Trace *Next : All.neighboursOf(First)) {
        Stores Other(*Next, &Own);
        search(Own, Other);
        search(Other, Own);
      }
    return std::move(Found);
  }

private:
  void search(Stores &Writer, Stores &User) {
    for (const Event &E : User.Run.Events) {
      if (!isEvident(E) || isStore(E))
        continue;
      User.forEachWitness(E, [&](unsigned Thread) {
        const Stores::Cell *Cell = Writer.at(E, Thread);
        // Most kernels only read the element that the thread itself stores.
        MayReachOthers |= !Cell || Cell->First.Thread != Thread ||
                          E.Address.width() == 1 ||
                          !(E.Address.Sources & FromBlock);
        if (!Cell)
          return;
        for (const Side &Store : {Cell->First, Cell->Last}) {
          GlobalRace Met{Store, {&User.Run, &E, Thread}};
          if (!Racing.contains(Store.Access->Code) && isUnordered(Met, User) &&
              isLikely(Met) && !raisesFlag(Met) &&
              !storesAlike(Met, *Cell, User)) {
            Racing.insert(Store.Access->Code);
            Found.push_back(Met);
          }
        }
      });
    }
  }

  static bool isUnordered(const GlobalRace &Met, const Stores &User) {
    return Met.isBetweenBlocks() ||
           (Met.Store.Thread / WarpSize != Met.Use.Thread / WarpSize &&
            User.phaseOf(Met.Store.Access) == User.phaseOf(Met.Use.Access));
  }

  static bool isLikely(const GlobalRace &Met) {
    const Event &Store = *Met.Store.Access, &Use = *Met.Use.Access;
    const Trace &Run = *Met.Store.Run;
    if (Store.Bytes != Use.Bytes || !canBothRun(Store, Use))
      return false;
    if (Met.isBetweenBlocks() &&
        (maySelectBlock(Store.Under.Assumed) ||
         maySelectBlock(Use.Under.Assumed) ||
         // A guessed block may be larger than the part that it works on.
         (Run.IsGuessed && Store.Address.width() > 1)))
      return false;
    if (Run.isCertain(Store) && Run.isCertain(Use))
      return true;
    return areNear(positionOf(Met.Store), positionOf(Met.Use)) ||
           (Use.Address.common(Use.Under.Active) && Met.Store.Thread <= Near) ||
           (Met.isBetweenBlocks() && Met.Store.Thread <= Near &&
            Met.Use.Thread <= Near);
  }

  /// `if (failed) *stop = 1` is meant to be seen by others at any time.
  static bool raisesFlag(const GlobalRace &Met) {
    const Event &Store = *Met.Store.Access;
    return Met.Use.Access->Is == Event::Read && Store.Is == Event::Write &&
           Store.Data.known() && (Store.Under.Assumed->Sources & FromData);
  }

  /// A read cannot tell apart threads that all store the same value.
  static bool storesAlike(const GlobalRace &Met, const Stores::Cell &Cell,
                          const Stores &User) {
    const Event &Store = *Met.Store.Access, &Use = *Met.Use.Access;
    if (Use.Is == Event::Atomic)
      return false;
    const Stores::Cell *Own = User.at(Use, Met.Use.Thread);
    if (!Met.isBetweenBlocks() && !Cell.HasManyWriters)
      return false;
    // Threads that all update one cell are another finding.
    return Own && (Store.Is == Event::Update || Store.Code == Use.Code ||
                   Met.Store.Run->IsGuessed ||
                   (Own->First.Access->Data[Own->First.Thread] ==
                        Store.Data[Met.Store.Thread] &&
                    Own->First.Access->Data[Own->First.Thread] ==
                        Own->Last.Access->Data[Own->Last.Thread]));
  }

  bool MayReachOthers = false;
  llvm::DenseSet<const Expr *> Racing;
  std::vector<GlobalRace> Found;
};

} // namespace

bool maySelectBlock(const Guard *Assumed) {
  for (; Assumed->Parent; Assumed = Assumed->Parent) {
    const Fact &Test = *Assumed->Test;
    if (Assumed->passing() == Passing::Together && (Test.Sources & FromBlock) &&
        (!Test.Subject || Test.IsEquality || (Test.Sources & FromData)))
      return true;
  }
  return false;
}

bool isSameBuffer(const Object *A, const Object *B) {
  return A && B ? A->Declared == B->Declared && A->OnHost == B->OnHost : A == B;
}

std::vector<GlobalRace> findGlobalRaces(const Trace &First, Traces &All) {
  return signals(First) ? std::vector<GlobalRace>()
                        : GlobalRaceFinder().find(First, All);
}

} // namespace warplint::trace
