#pragma once

#include "Analysis/Trace/Value.h"
#include <deque>
#include <map>

namespace warplint::trace {

/// The threads that pass a test which cannot be decided, from the most to the
/// least reliable as witnesses.
enum class Passing : uint8_t {
  /// All of them or none, as with `if (mode == 1)`.
  Together,
  /// The first ones, and often all, as with `if (i < n)`.
  First,
  /// Those whose own data say so.
  ByData,
  /// Perhaps only one, as with `if (i == k)`.
  Few,
};

/// A test that cannot be decided.
struct Fact {
  /// The same for tests that give the same result in each thread.
  uint64_t Id = 0;
  Passing IfTrue = Passing::Together, IfFalse = Passing::Together;
  uint8_t Sources = 0;
  /// Unless it is zero, the fact says `Subject < Limit` or `Subject == Limit`.
  uint64_t Subject = 0;
  int64_t Limit = 0;
  bool IsEquality = false;
  bool SplitsWarps = false;
  /// A bound on `threadIdx` alone may be small, so only these count as passing.
  Threads Likely = Threads().set();
  const clang::Expr *Code = nullptr;
};

/// The facts that are assumed at some point, as a list from the newest back.
struct Guard {
  const Guard *Parent;
  const Fact *Test;
  bool Holds;
  unsigned Depth;

  /// These sum up the whole list.
  Passing Weakest;
  uint8_t Sources;
  Threads Likely;

  Passing passing() const { return Holds ? Test->IfTrue : Test->IfFalse; }
};

/// The threads that may be at some point, and what they assumed on the way.
struct Path {
  Threads Active;
  const Guard *Assumed;

  bool isDead() const { return Active.none(); }
  bool operator==(const Path &Other) const {
    return Assumed == Other.Assumed && Active == Other.Active;
  }
};

/// Whether \p Test holds under \p Assumed, if that can be told.
std::optional<bool> decide(const Fact &Test, const Guard *Assumed);
/// True if \p Wanted follows from \p Assumed, false if they exclude each other.
std::optional<bool> follows(const Guard *Wanted, const Guard *Assumed);
/// Whether \p Assumed says that the unknown \p V is less than \p Limit.
bool isBelow(const Value &V, int64_t Limit, const Guard *Assumed);
/// \p V as a number, if \p Assumed holds an equality that gives it one.
Value settled(const Value &V, const Guard *Assumed);
const Guard *commonGuard(const Guard *A, const Guard *B);
/// The weakest of the facts that \p Inner adds to \p Outer.
Passing passingSince(const Guard *Inner, const Guard *Outer);
/// A fingerprint of those facts.
uint64_t idSince(const Guard *Inner, const Guard *Outer);

/// Makes and owns facts and guards.
class Guards {
public:
  Guards();

  /// Assumes nothing.
  const Guard *root() const { return &Nodes.front(); }
  const Guard *assume(const Guard *Parent, const Fact *Test, bool Holds);
  const Fact *keep(const Fact &Test) { return &Facts.emplace_back(Test); }
  /// The point at which two paths meet.
  Path merge(const Path &A, const Path &B);
  /// `A < B` or `A == B`, as 0, 1 or an unknown with its Means.
  Value compare(const Value &A, const Value &B, bool IsEquality,
                const Threads &Active, const clang::Expr *Code);
  /// Says that \p Least, the result of a `min`, is at most \p Operand.
  void noteMinimum(const Value &Least, const Value &Operand);

private:
  /// The most that some unknown parts can be.
  std::map<uint64_t, int64_t> Caps;
  std::deque<Fact> Facts;
  std::deque<Guard> Nodes;
};

} // namespace warplint::trace
