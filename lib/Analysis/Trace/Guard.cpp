#include "Analysis/Trace/Guard.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace warplint::trace {

/// How many threads surely pass `threadIdx.x < n`, for a useful n.
constexpr int64_t FewestPassing = 4;

/// What `Known`, or its opposite, says about another test of its subject.
static std::optional<bool> infer(const Fact &Known, bool Holds,
                                 const Fact &Test) {
  if (Known.IsEquality && !Holds)
    return std::nullopt;
  int64_t Low = Known.IsEquality || !Holds ? Known.Limit : INT64_MIN;
  int64_t High = Known.IsEquality ? Known.Limit
                 : Holds          ? Known.Limit - 1
                                  : INT64_MAX;
  if (Test.IsEquality)
    return Test.Limit < Low || Test.Limit > High ? std::optional(false)
                                                 : std::nullopt;
  if (High < Test.Limit || Low >= Test.Limit)
    return High < Test.Limit;
  return std::nullopt;
}

std::optional<bool> decide(const Fact &Test, const Guard *Assumed) {
  for (; Assumed->Parent; Assumed = Assumed->Parent) {
    const Fact &Known = *Assumed->Test;
    if (Known.Id == Test.Id)
      return Assumed->Holds;
    if (Test.Subject && Known.Subject == Test.Subject)
      if (std::optional<bool> Answer = infer(Known, Assumed->Holds, Test))
        return Answer;
  }
  return std::nullopt;
}

bool isBelow(const Value &V, int64_t Limit, const Guard *Assumed) {
  Guards Scratch;
  Value Less =
      Scratch.compare(V, Limit, /*IsEquality=*/false, Threads().set(), nullptr);
  return Less.Means && decide(*Less.Means, Assumed) == !Less.IsNegated;
}

Value settled(const Value &V, const Guard *Assumed) {
  if (std::optional<bool> Holds =
          V.Means ? decide(*V.Means, Assumed) : std::nullopt)
    return *Holds != V.IsNegated;
  uint64_t Unknown = V[0].Unknown;
  if (V.width() > 1 || V.Base || !Unknown)
    return V;
  for (; Assumed->Parent; Assumed = Assumed->Parent) {
    const Fact &Known = *Assumed->Test;
    if (Known.IsEquality && Assumed->Holds &&
        Known.Subject == std::min(Unknown, -Unknown))
      return int64_t(uint64_t(V[0].Number) + (Known.Subject == Unknown
                                                  ? Known.Limit
                                                  : -uint64_t(Known.Limit)));
  }
  return V;
}

const Guard *commonGuard(const Guard *A, const Guard *B) {
  while (A != B) {
    const Guard *&Deeper = A->Depth > B->Depth ? A : B;
    Deeper = Deeper->Parent;
  }
  return A;
}

std::optional<bool> follows(const Guard *Wanted, const Guard *Assumed) {
  std::optional<bool> Result = true;
  for (const Guard *End = commonGuard(Wanted, Assumed); Wanted != End;
       Wanted = Wanted->Parent) {
    std::optional<bool> Answer = decide(*Wanted->Test, Assumed);
    if (!Answer)
      Result.reset();
    else if (*Answer != Wanted->Holds)
      return false;
  }
  return Result;
}

Passing passingSince(const Guard *Inner, const Guard *Outer) {
  Passing Weakest = Passing::Together;
  for (Outer = commonGuard(Inner, Outer); Inner != Outer; Inner = Inner->Parent)
    Weakest = std::max(Weakest, Inner->passing());
  return Weakest;
}

uint64_t idSince(const Guard *Inner, const Guard *Outer) {
  uint64_t Id = 0;
  for (Outer = commonGuard(Inner, Outer); Inner != Outer; Inner = Inner->Parent)
    Id = mix(Id + Inner->Holds, Inner->Test->Id);
  return Id;
}

Guards::Guards() {
  Nodes.push_back(
      {nullptr, nullptr, true, 0, Passing::Together, 0, Threads().set()});
}

const Guard *Guards::assume(const Guard *Parent, const Fact *Test, bool Holds) {
  Guard &New = Nodes.emplace_back(*Parent);
  New.Parent = Parent;
  New.Test = Test;
  New.Holds = Holds;
  ++New.Depth;
  New.Weakest = std::max(New.Weakest, New.passing());
  New.Sources |= Test->Sources;
  if (New.passing() == Passing::First)
    New.Likely &= Test->Likely;
  return &New;
}

Path Guards::merge(const Path &A, const Path &B) {
  if (A.isDead() || B.isDead())
    return A.isDead() ? B : A;
  const Guard *Common = commonGuard(A.Assumed, B.Assumed);
  Path Met{A.Active | B.Active, Common};
  bool AreArms = A.Assumed->Parent == Common && B.Assumed->Parent == Common &&
                 A.Assumed->Test->Id == B.Assumed->Test->Id &&
                 A.Assumed->Holds != B.Assumed->Holds;
  if (A.Assumed == B.Assumed || (AreArms && A.Active == B.Active))
    return Met;
  Fact Either;
  Either.Id = mix(idSince(A.Assumed, Common), idSince(B.Assumed, Common));
  Either.Sources = A.Assumed->Sources | B.Assumed->Sources;
  if (A.Active != B.Active ||
      passingSince(A.Assumed, Common) != Passing::Together ||
      passingSince(B.Assumed, Common) != Passing::Together)
    Either.IfTrue = Either.IfFalse = Passing::Few;
  Met.Assumed = assume(Common, keep(Either), true);
  return Met;
}

/// The result of `Gap < 0` or `Gap == 0` in one thread. Threads that must agree
/// get one fingerprint: `256 * k + t < 0` is the same for t from 0 to 255.
static Lane outcome(const Lane &Gap, unsigned Zeros, bool IsEquality) {
  if (!Gap.Unknown)
    return {0, IsEquality ? Gap.Number == 0 : Gap.Number < 0};
  if (!IsEquality)
    return {mix(Gap.Unknown, Gap.Number >> Zeros)};
  if (Gap.Number & ((uint64_t(1) << Zeros) - 1))
    return {0, 0};
  return {mix(~Gap.Unknown, Gap.Number)};
}

/// Whether `A - B` grows with the thread's index, if that can be told.
static std::optional<bool> grows(const Value &A, const Value &B,
                                 const Value &Gap, const Threads &Active) {
  const Lane &First = Gap[firstOf(Active)];
  for (unsigned Thread = Gap.width(); Thread-- > 0;)
    if (Active[Thread] && Gap[Thread].Unknown == First.Unknown &&
        Gap[Thread].Number != First.Number)
      return Gap[Thread].Number > First.Number;
  if ((A.Sources ^ B.Sources) & FromThread)
    return (A.Sources & FromThread) != 0;
  return std::nullopt;
}

/// As in `(a > b) == ascending`, which selects no one thread.
static bool comparesTruths(const Expr *Code) {
  const auto *Test = dyn_cast_or_null<BinaryOperator>(Code);
  return Test && Test->isEqualityOp() &&
         Test->getLHS()->IgnoreParenImpCasts()->getType()->isBooleanType() &&
         Test->getRHS()->IgnoreParenImpCasts()->getType()->isBooleanType();
}

static void classifyVarying(Fact &Test, const Value &A, const Value &B,
                            const Value &Gap, const Threads &Active) {
  Test.IfTrue = Test.IfFalse = Passing::Few;
  if (Test.Sources & FromUnknown)
    return;
  if (!(Test.Sources & FromThread) ||
      ((Test.Sources & FromData) && comparesTruths(Test.Code))) {
    Test.IfTrue = Test.IfFalse = Passing::ByData;
    return;
  }
  if (Test.IsEquality) {
    Test.IfFalse = Passing::ByData;
    return;
  }
  std::optional<bool> Grows = grows(A, B, Gap, Active);
  if (!Grows)
    return;
  (*Grows ? Test.IfTrue : Test.IfFalse) = Passing::First;
  // A position in the grid is below its bound in whole blocks.
  if ((A.Sources & FromThread ? A : B).Sources & FromBlock)
    return;
  const Lane &First = Gap[firstOf(Active)];
  for (unsigned Thread = 0; Thread < Gap.width(); ++Thread) {
    uint64_t Distance = uint64_t(Gap[Thread].Number) - First.Number;
    Test.Likely[Thread] =
        Gap[Thread].Unknown == First.Unknown &&
        int64_t(*Grows ? Distance : -Distance) < FewestPassing;
  }
}

static bool splitsWarps(const Value &Result, const Threads &Active) {
  const Lane *First = nullptr;
  for (unsigned Thread = 0; Thread < Result.width(); ++Thread) {
    if (Thread % WarpSize == 0)
      First = nullptr;
    if (Active[Thread] && First && *First != Result[Thread])
      return true;
    if (Active[Thread])
      First = &Result[Thread];
  }
  return false;
}

/// Gives `n < 5` and `4 < n` one subject. Returns whether the comparison is
/// the opposite of the fact.
static bool nameSubject(Fact &Test, const Lane &Gap) {
  bool IsMirrored = -Gap.Unknown < Gap.Unknown;
  Test.Subject = IsMirrored ? -Gap.Unknown : Gap.Unknown;
  Test.Limit = IsMirrored ? uint64_t(Gap.Number) + !Test.IsEquality
                          : -uint64_t(Gap.Number);
  Test.Id = mix(Test.Subject + Test.IsEquality, Test.Limit);
  return IsMirrored && !Test.IsEquality;
}

void Guards::noteMinimum(const Value &Least, const Value &Operand) {
  if (std::optional<int64_t> Cap = Operand.known();
      Cap && Least.width() == 1 && Least[0].Unknown && !Least[0].Number)
    Caps[Least[0].Unknown] = *Cap;
}

Value Guards::compare(const Value &A, const Value &B, bool IsEquality,
                      const Threads &Active, const Expr *Code) {
  Value Gap = compute(BO_Sub, A, B);
  bool IsDecided = true;
  Value Result = Value::generate(Gap.width(), [&](unsigned Thread) {
    if (!IsEquality && !A[Thread].Unknown && !B[Thread].Unknown)
      return Lane{0, A[Thread].Number < B[Thread].Number};
    if (!IsEquality && !A[Thread].Unknown)
      if (auto Cap = Caps.find(B[Thread].Unknown);
          Cap != Caps.end() && Gap[Thread].Number >= Cap->second)
        return Lane{0, 0};
    Lane Outcome = outcome(Gap[Thread], Gap.Zeros, IsEquality);
    IsDecided &= !Outcome.Unknown || (Gap.width() > 1 && !Active[Thread]);
    return Outcome;
  });
  Result.Sources = Gap.Sources;
  if (IsDecided || Active.none())
    return Result;

  Fact Test;
  Test.Id = Result.fingerprint();
  Test.Sources = Gap.Sources;
  Test.IsEquality = IsEquality;
  Test.Code = Code;
  if (const Lane *Same = Gap.common(Active)) {
    Result.IsNegated = nameSubject(Test, *Same);
  } else if (!Result.common(Active)) {
    classifyVarying(Test, A, B, Gap, Active);
    Test.SplitsWarps = splitsWarps(Result, Active);
  }
  Result.Zeros = 0;
  Result.Means = keep(Test);
  return Result;
}

} // namespace warplint::trace
