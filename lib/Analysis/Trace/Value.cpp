#include "Analysis/Trace/Value.h"
#include "llvm/ADT/bit.h"

using namespace clang;

namespace warplint::trace {

unsigned firstOf(const Threads &Set) {
  unsigned Thread = 0;
  while (Thread < MaxBlockThreads && !Set[Thread])
    ++Thread;
  return Thread;
}

uint32_t lanesOf(const Threads &Set, unsigned Warp) {
  uint32_t Bits = 0;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Bits |= uint32_t(Set[Warp * WarpSize + Lane]) << Lane;
  return Bits;
}

uint64_t mix(uint64_t A, uint64_t B) {
  uint64_t Bits = (A ^ A >> 31) * 0xbf58476d1ce4e5b9 + B + 0x2545f4914f6cdd1d;
  Bits = (Bits ^ Bits >> 29) * 0x94d049bb133111eb;
  return (Bits ^ Bits >> 32) | 1;
}

Value::Value(std::vector<Lane> Each) : One(Each.front()) {
  const Lane *Next = Each.data(), *End = Next + Each.size();
  while (Next != End && *Next == One && Next->Stale == One.Stale)
    ++Next;
  if (Next == End)
    return;
  Count = Each.size();
  Storage = std::make_shared<std::vector<Lane>>(std::move(Each));
  Lanes = Storage->data();
}

Value Value::unknown(uint64_t Fingerprint, uint8_t Sources) {
  Value Result(Lane{Fingerprint});
  Result.Sources = Sources;
  Result.Zeros = 0;
  return Result;
}

Value Value::addressOf(Object *Target) {
  Value Result;
  Result.Base = Target;
  return Result;
}

std::optional<int64_t> Value::known() const {
  if (Count != 1 || One.Unknown || Base)
    return std::nullopt;
  return One.Number;
}

const Lane *Value::common(const Threads &Among) const {
  if (Count == 1)
    return &One;
  const Lane *Found = nullptr;
  for (unsigned Thread = 0; Thread < Count; ++Thread) {
    if (!Among[Thread])
      continue;
    if (Found && *Found != Lanes[Thread])
      return nullptr;
    Found = &Lanes[Thread];
  }
  return Found;
}

uint64_t Value::fingerprint() const {
  uint64_t Result = 0;
  for (unsigned Thread = 0; Thread < Count; ++Thread)
    Result = mix(Result, (*this)[Thread].hash());
  return Result;
}

Value &Value::like(const Value &Other) {
  Base = Other.Base;
  Sources = Other.Sources;
  Zeros = Other.Zeros;
  Wrapped = Other.Wrapped;
  Cast = Other.Cast;
  return *this;
}

template <class Function>
static Value zip(const Value &A, const Value &B, Function Combine) {
  auto At = [&](unsigned Thread) {
    const Lane &X = A[Thread], &Y = B[Thread];
    Lane Result = Combine(X, Y);
    // A known result, such as a product with zero, owes nothing to memory.
    if (Result.Unknown)
      Result.Stale = X.Stale ? X.Stale : Y.Stale;
    return Result;
  };
  unsigned Count = std::max(A.width(), B.width());
  Value Result = Count == 1 ? Value(At(0)) : Value::generate(Count, At);
  Result.Sources = A.Sources | B.Sources;
  Result.Zeros = std::min(A.Zeros, B.Zeros);
  return Result;
}

/// The whole of \p V is a multiple of 2 to this power.
static unsigned zerosOf(const Value &V) {
  uint64_t Bits = uint64_t(1) << V.Zeros;
  for (unsigned Thread = 0; Thread < V.width(); ++Thread)
    Bits |= V[Thread].Number;
  return llvm::countr_zero(Bits);
}

static Value product(const Value &A, const Value &B) {
  Value Result = zip(A, B, [](const Lane &X, const Lane &Y) {
    return Lane{X.Unknown * (Y.Unknown + Y.Number) + Y.Unknown * X.Number,
                int64_t(uint64_t(X.Number) * Y.Number)};
  });
  if (Result.Zeros < 63)
    Result.Zeros = std::min({A.Zeros + zerosOf(B), B.Zeros + zerosOf(A), 63U});
  return Result;
}

static Lane foldKnown(BinaryOperatorKind Operator, int64_t X, int64_t Y) {
  // clang-format off
  switch (Operator) {
  case BO_And: return {0, X & Y};
  case BO_Or:  return {0, X | Y};
  case BO_Xor: return {0, X ^ Y};
  case BO_Div: if (Y > 0) return {0, X / Y}; break;
  case BO_Rem: if (Y > 0) return {0, X % Y}; break;
  case BO_Shr: if (Y >= 0 && Y < 64) return {0, X >> Y}; break;
  case BO_Shl: if (Y >= 0 && Y < 64) return {0, int64_t(uint64_t(X) << Y)}; break;
  default: break;
  }
  // clang-format on
  return {mix(mix(Operator, X), Y)};
}

/// Splits a multiple of 2^Bits plus a number into its high and low parts.
static Value part(const Value &A, unsigned Bits, bool IsHigh) {
  Value Result = zip(A, {}, [&](const Lane &X, const Lane &) {
    if (!IsHigh)
      return Lane{0, X.Number & ((int64_t(1) << Bits) - 1)};
    return Lane{X.Unknown ? mix(X.Unknown, Bits) : 0, X.Number >> Bits};
  });
  Result.Zeros = IsHigh ? A.Zeros - Bits : 63;
  return Result;
}

/// `/`, `%`, `>>` and `&` by a power of two that divides the unknown part.
static std::optional<Value> splitAtPower(BinaryOperatorKind Operator,
                                         const Value &A, int64_t B) {
  int64_t Power = Operator == BO_And ? int64_t(uint64_t(B) + 1) : B;
  if (Operator == BO_Shr)
    Power = B >= 0 && B < 62 ? int64_t(1) << B : 0;
  if (Operator == BO_Or || Operator == BO_Xor || Operator == BO_Shl ||
      Power <= 0 || !llvm::isPowerOf2_64(Power) || A.Zeros == 63 ||
      llvm::Log2_64(Power) > A.Zeros)
    return std::nullopt;
  return part(A, llvm::Log2_64(Power),
              Operator == BO_Div || Operator == BO_Shr);
}

Value compute(BinaryOperatorKind Operator, const Value &A, const Value &B) {
  std::optional<int64_t> Right = B.known();
  Value Result;
  if (Operator == BO_Add || Operator == BO_Sub) {
    uint64_t Sign = Operator == BO_Add ? 1 : -1;
    Result = zip(A, B, [&](const Lane &X, const Lane &Y) {
      return Lane{X.Unknown + Sign * Y.Unknown,
                  int64_t(X.Number + Sign * Y.Number)};
    });
  } else if (Operator == BO_Mul) {
    Result = product(A, B);
  } else if (Operator == BO_Shl && Right && *Right >= 0 && *Right < 62) {
    Result = product(A, int64_t(1) << *Right);
  } else if (auto Split =
                 Right ? splitAtPower(Operator, A, *Right) : std::nullopt) {
    Result = *Split;
  } else {
    bool IsKnown = true;
    Result = zip(A, B, [&](const Lane &X, const Lane &Y) {
      Lane Folded = X.Unknown || Y.Unknown
                        ? Lane{mix(mix(Operator, X.hash()), Y.hash())}
                        : foldKnown(Operator, X.Number, Y.Number);
      IsKnown &= !Folded.Unknown;
      return Folded;
    });
    Result.Zeros = IsKnown              ? 63
                   : Operator == BO_And ? std::max(zerosOf(A), zerosOf(B))
                                        : 0;
  }
  Result.Sources = A.Sources | B.Sources;
  if (Operator == BO_Add || Operator == BO_Sub || Operator == BO_Mul ||
      Operator == BO_Div)
    Result.Wrapped = A.Wrapped ? A.Wrapped : B.Wrapped;
  return Result;
}

Value minimum(const Value &A, const Value &B, bool IsMaximum) {
  bool IsKnown = true;
  Value Result = zip(A, B, [&](const Lane &X, const Lane &Y) {
    if (X.Unknown == Y.Unknown)
      return (X.Number < Y.Number) != IsMaximum ? X : Y;
    IsKnown = false;
    return Lane{mix(IsMaximum, X.hash()) + mix(IsMaximum, Y.hash())};
  });
  if (!IsKnown)
    Result.Zeros = std::min(zerosOf(A), zerosOf(B));
  return Result;
}

Value fitted(const Value &V, unsigned Bits, bool IsSigned) {
  if (Bits >= 64)
    return V;
  unsigned Spare = 64 - Bits;
  auto Fit = [&](const Lane &X, const Lane &) {
    // An index of 32 bits that is not known is taken to fit.
    if (X.Unknown)
      return Bits < 32 ? Lane{mix(Bits, X.hash())} : X;
    uint64_t High = uint64_t(X.Number) << Spare;
    return Lane{0, IsSigned ? int64_t(High) >> Spare : int64_t(High >> Spare)};
  };
  unsigned Thread = 0;
  while (Thread < V.width() && Fit(V[Thread], {}) == V[Thread])
    ++Thread;
  if (Thread == V.width())
    return V;
  Value Result = zip(V, {}, Fit);
  Result.like(V);
  if (Bits < 32 && V.Zeros < 63)
    Result.Zeros = 0;
  return Result;
}

Value hashed(uint64_t Name, const Value &A, const Value &B) {
  Value Result = zip(A, B, [&](const Lane &X, const Lane &Y) {
    return Lane{mix(Name, mix(Name, X.hash()) + mix(Name, Y.hash()))};
  });
  Result.Zeros = 0;
  return Result;
}

/// The fingerprint of a lane whose number holds the bits of a double.
constexpr uint64_t RealMark = 0x5851f42d4c957f2d;

Value real(double Number) {
  Value Result(Lane{RealMark, llvm::bit_cast<int64_t>(Number)});
  Result.Zeros = 0;
  return Result;
}

std::optional<double> realOf(const Value &V) {
  if (V.width() > 1 || V[0].Unknown != RealMark)
    return std::nullopt;
  return llvm::bit_cast<double>(V[0].Number);
}

} // namespace warplint::trace
