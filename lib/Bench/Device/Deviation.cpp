#include "Bench/Device/Deviation.h"
#include "Bench/Device/Scalars.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"
#include <cmath>
#include <cstring>

using namespace llvm;

namespace warplint::bench {

static bool differAt(StringRef A, StringRef B, size_t At, unsigned Size) {
  // With a constant size, the comparison is a single instruction.
  const char *First = A.data() + At, *Second = B.data() + At;
  return (Size == 4 ? std::memcmp(First, Second, 4)
                    : std::memcmp(First, Second, Size)) != 0;
}

/// The offsets of some hundreds of the values that either run wrote.
static std::vector<size_t> sampleWritten(const OutputWindow &W, unsigned Size) {
  std::vector<size_t> Offsets;
  // An odd stride visits every member of a small struct.
  for (size_t Stride : {W.Expected.size() / Size / 512 | 1, size_t(1)}) {
    Offsets.clear();
    for (size_t At = 0; At + Size <= W.Expected.size(); At += Stride * Size)
      if (differAt(W.Expected, W.Initial, At, Size) ||
          differAt(W.Expected, W.Actual, At, Size))
        Offsets.push_back(At);
    if (Offsets.size() >= 64)
      break;
  }
  return Offsets;
}

static bool isEverydayFloat(double Value) {
  return std::abs(Value) > 0x1p-50 && std::abs(Value) < 0x1p50;
}

/// Read as a float, a small integer is subnormal or, if negative, a NaN.
static bool isSmallInteger(const char *Word) {
  return std::abs(int64_t(loadAs<int32_t>(Word))) < 1 << 23;
}

/// Floats are tried first: two of them also read as a double, and that reading
/// would hide any error in the first.
static ScalarType guessType(const OutputWindow &W, ScalarType Otherwise) {
  auto MostAre = [&](unsigned Size, auto Fits) {
    std::vector<size_t> Offsets = sampleWritten(W, Size);
    size_t Fitting = count_if(
        Offsets, [&](size_t At) { return Fits(W.Expected.data() + At); });
    return !Offsets.empty() && Fitting >= 0.9 * Offsets.size();
  };
  auto IsWord = [](const char *P) {
    return isSmallInteger(P) || isEverydayFloat(loadScalar(P, ScalarType::F32));
  };
  if (W.Expected.size() % 4 == 0 && MostAre(4, IsWord))
    return ScalarType::F32;
  if (W.Expected.size() % 8 == 0 && MostAre(8, [](const char *P) {
        double Value = loadScalar(P, ScalarType::F64);
        return Value == 0 || isEverydayFloat(Value);
      }))
    return ScalarType::F64;
  return W.Expected.size() % bytesOf(Otherwise) ? ScalarType::U8 : Otherwise;
}

static double medianMagnitude(const OutputWindow &W, ScalarType Type) {
  std::vector<double> Magnitudes;
  for (size_t At : sampleWritten(W, bytesOf(Type)))
    if (double Value = loadScalar(W.Expected.data() + At, Type);
        Value != 0 && std::isfinite(Value))
      Magnitudes.push_back(std::abs(Value));
  // Each counts once, or a marker such as FLT_MAX could hide every error.
  sort(Magnitudes);
  Magnitudes.erase(unique(Magnitudes), Magnitudes.end());
  return Magnitudes.size() < 4 ? 0 : Magnitudes[(Magnitudes.size() - 1) / 2];
}

namespace {
/// Measures errors in values of one type.
class ErrorScale {
public:
  ErrorScale(ScalarType Type, double Floor) : Floor(Floor) {
    // Wide integers are indices, counts and flags, where near is not enough.
    // Narrow ones may be that too, or pixels, for which a user may allow a
    // step.
    if (!isFloatingPoint(Type))
      Least = bytesOf(Type) >= 4 ? 1 : 0x1p-8;
    // The least change before a rounding to 16 bits can move a value one step.
    if (Type == ScalarType::F16 || Type == ScalarType::BF16)
      Allowance = Type == ScalarType::F16 ? 0x1p-10 : 0x1p-7;
    // A half's steps stop shrinking there.
    if (Type == ScalarType::F16)
      this->Floor = std::max(Floor, 0x1p-14);
  }

  /// For two values whose bits differ.
  double errorOf(double Expected, double Actual) const {
    if (!std::isfinite(Expected) || !std::isfinite(Actual))
      return std::isnan(Expected) && std::isnan(Actual) ? 0 : INFINITY;
    double Difference = std::abs(Actual - Expected);
    double Scale = std::max(std::abs(Expected), Floor);
    double Error = Scale > 0 ? Difference / Scale : Difference > 0;
    return std::max(Error - Allowance, Least);
  }

private:
  double Floor;
  double Least = 0;
  double Allowance = 0;
};
} // namespace

static std::string describeValue(const OutputWindow &W, size_t At,
                                 ScalarType Type) {
  int Digits = Type == ScalarType::F64 || !isFloatingPoint(Type) ? 17 : 9;
  std::string Text;
  raw_string_ostream Out(Text);
  uint64_t Index = (W.ByteOffset + At) / bytesOf(Type);
  if (W.BufferName.empty())
    Out << "element " << Index << " of a buffer";
  else
    Out << W.BufferName << '[' << Index << ']';
  Out << format(" is %.*g but was %.*g", Digits,
                loadScalar(W.Actual.data() + At, Type), Digits,
                loadScalar(W.Expected.data() + At, Type));
  return Text;
}

void Deviation::add(const OutputWindow &W) {
  // A char pointer often stands for bytes of any type.
  bool Guess = W.Type == ScalarType::Opaque || W.Type == ScalarType::I8 ||
               W.Expected.size() % bytesOf(W.Type);
  ScalarType Type =
      Guess ? guessType(W, W.Type == ScalarType::I8 ? W.Type : ScalarType::I32)
            : W.Type;
  unsigned Size = bytesOf(Type);
  ErrorScale Values(Type, medianMagnitude(W, Type));
  ErrorScale Integers(ScalarType::I32, 0);
  bool GuessedFloats = Guess && isFloatingPoint(Type);
  double Largest = Worst.empty() ? -1 : LargestError;
  std::optional<std::pair<size_t, ScalarType>> NewWorst;

  for (size_t At = 0; At < W.Expected.size(); At += Size) {
    bool Differs = differAt(W.Expected, W.Actual, At, Size);
    if (!Differs && !differAt(W.Expected, W.Initial, At, Size))
      continue;
    // A buffer of structs may mix integers and floats.
    bool IsInteger = Guess && Type == ScalarType::F32 &&
                     isSmallInteger(W.Expected.data() + At) &&
                     isSmallInteger(W.Actual.data() + At);
    ScalarType As = IsInteger ? ScalarType::I32 : Type;
    auto Load = [&](StringRef Bytes) {
      return As == ScalarType::F32 ? loadAs<float>(Bytes.data() + At)
                                   : loadScalar(Bytes.data() + At, As);
    };
    double Expected = Load(W.Expected), Actual = Load(W.Actual);
    ++ValuesWritten;
    NanShift += int(std::isnan(Actual)) - int(std::isnan(Expected));
    InfinityShift += int(std::isinf(Actual)) - int(std::isinf(Expected));
    double Before = std::isfinite(Expected) ? Expected : 0;
    double After = std::isfinite(Actual) ? Actual : 0;
    SumShift += After - Before;
    SquareShift += (After - Before) * (After + Before);
    MagnitudeSum += std::abs(Before);
    SquareSum += Before * Before;
    if (!Differs)
      continue;
    double Error = (IsInteger ? Integers : Values).errorOf(Expected, Actual);
    ErrorSum += std::min(Error, 1.0);
    TypeWasGuessed |= GuessedFloats && !IsInteger;
    if (Error > Largest) {
      Largest = Error;
      NewWorst = {At, As};
    }
  }
  if (NewWorst) {
    LargestError = Largest;
    Worst = describeValue(W, NewWorst->first, NewWorst->second);
  }
}

void Deviation::merge(const Deviation &Other) {
  if (Worst.empty() || Other.LargestError > LargestError) {
    Worst = Other.Worst;
    LargestError = Other.LargestError;
  }
  TypeWasGuessed |= Other.TypeWasGuessed;
  ValuesWritten += Other.ValuesWritten;
  for (double Deviation::*Sum :
       {&Deviation::ErrorSum, &Deviation::SumShift, &Deviation::SquareShift,
        &Deviation::NanShift, &Deviation::InfinityShift,
        &Deviation::MagnitudeSum, &Deviation::SquareSum})
    this->*Sum += Other.*Sum;
}

void Deviation::widen(const Deviation &Other) {
  if (Worst.empty() || Other.LargestError > LargestError)
    Worst = Other.Worst;
  TypeWasGuessed |= Other.TypeWasGuessed;
  for (double Deviation::*Measure :
       {&Deviation::LargestError, &Deviation::ErrorSum, &Deviation::SumShift,
        &Deviation::SquareShift, &Deviation::NanShift,
        &Deviation::InfinityShift})
    this->*Measure =
        std::max(std::abs(this->*Measure), std::abs(Other.*Measure));
}

bool Deviation::isAcceptable(double Tolerance, const Deviation &Noise) const {
  if (LargestError <= Tolerance)
    return true;
  // The noise is known from a few runs only, so the next may well exceed it.
  constexpr double Headroom = 8;
  auto Within = [&](double Deviation::*Measure, double Scale) {
    return !(std::abs(this->*Measure) >
             std::max(Tolerance * Scale, Headroom * std::abs(Noise.*Measure)));
  };
  // Where values change places, the error of any one of them says nothing.
  bool IsShuffled = Noise.LargestError > 0.1;
  return (IsShuffled || Within(&Deviation::LargestError, 1)) &&
         Within(&Deviation::NanShift, 0) &&
         Within(&Deviation::InfinityShift, 0) &&
         Within(&Deviation::ErrorSum, ValuesWritten) &&
         Within(&Deviation::SumShift, MagnitudeSum) &&
         Within(&Deviation::SquareShift, 2 * SquareSum);
}

} // namespace warplint::bench
