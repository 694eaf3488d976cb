#include "Bench/Device/Deviation.h"
#include "Bench/Device/Scalars.h"
#include "llvm/ADT/APFloat.h"
#include "gtest/gtest.h"
#include <cfloat>
#include <numeric>
#include <random>

using namespace llvm;
using namespace warplint;
using namespace warplint::bench;

constexpr double Tolerance = 1e-4;

template <class T>
static Deviation between(const std::vector<T> &Expected,
                         const std::vector<T> &Actual,
                         ScalarType Type = ScalarType::Opaque) {
  auto Bytes = [](const std::vector<T> &Values) {
    return StringRef(reinterpret_cast<const char *>(Values.data()),
                     Values.size() * sizeof(T));
  };
  Deviation Found;
  Found.add({Bytes(std::vector<T>(Expected.size())), Bytes(Expected),
             Bytes(Actual), Type, "out"});
  return Found;
}

static bool passes(const Deviation &Found, const Deviation &Noise = {}) {
  return Found.isAcceptable(Tolerance, Noise);
}

template <class T> static std::vector<T> normalValues(unsigned Seed) {
  std::mt19937 Random(Seed);
  std::vector<T> Values(1000);
  for (T &Value : Values)
    Value = std::normal_distribution<T>()(Random);
  return Values;
}

TEST(Deviation, ForgivesCancellationButNoMore) {
  std::vector<float> Expected = normalValues<float>(1);
  Expected[3] = 1e-9F;
  std::vector<float> Actual = Expected;
  Actual[3] = -1e-7F;
  EXPECT_TRUE(passes(between(Expected, Actual, ScalarType::F32)));
  Actual[3] = 0.25;
  Deviation Found = between(Expected, Actual, ScalarType::F32);
  EXPECT_FALSE(passes(Found));
  EXPECT_EQ(Found.Worst, "out[3] is 0.25 but was 9.99999972e-10");
}

TEST(Deviation, MarkersHideNoError) {
  std::vector<float> Expected(5000, FLT_MAX);
  Expected[10] = 1;
  std::vector<float> Actual = Expected;
  Actual[10] = 2;
  EXPECT_EQ(between(Expected, Actual, ScalarType::F32).LargestError, 1);
}

TEST(Deviation, SpecialValues) {
  auto Error = [](float Expected, float Actual) {
    return between<float>({Expected}, {Actual}, ScalarType::F32).LargestError;
  };
  EXPECT_EQ(Error(NAN, -NAN), 0);
  EXPECT_EQ(Error(0.0F, -0.0F), 0);
  EXPECT_EQ(Error(0, 1e-30F), 1);
  EXPECT_EQ(Error(1, NAN), INFINITY);
  EXPECT_EQ(Error(INFINITY, -INFINITY), INFINITY);
}

TEST(Deviation, IndicesMustMatchAndPixelsMayBeNear) {
  EXPECT_FALSE(passes(between<int>({5000000}, {5000001}, ScalarType::I32)));
  EXPECT_FALSE(passes(between<int>({5000000}, {5000001})));
  EXPECT_FALSE(passes(
      between<uint64_t>({1ULL << 60}, {(1ULL << 60) + 1}, ScalarType::U64)));
  EXPECT_EQ(between<uint8_t>({200}, {201}, ScalarType::U8).LargestError, 0.005);
}

TEST(Deviation, HalvesMayMoveOneStep) {
  EXPECT_TRUE(passes(between<uint16_t>({0x3c00}, {0x3c01}, ScalarType::F16)));
  EXPECT_FALSE(passes(between<uint16_t>({0x3c00}, {0x3c02}, ScalarType::F16)));
  EXPECT_TRUE(passes(between<uint16_t>({0x3f80}, {0x3f81}, ScalarType::BF16)));
}

template <class T> static void checkGuessedType(unsigned Seed) {
  std::vector<T> Expected = normalValues<T>(Seed), Actual = Expected;
  for (T &Value : Actual)
    Value *= T(1 + 1e-6);
  Deviation Found = between(Expected, Actual);
  EXPECT_NEAR(Found.LargestError, 1e-6, 2e-7) << Seed;
  EXPECT_TRUE(Found.TypeWasGuessed);
  Actual = Expected;
  Actual[Seed] += 1;
  EXPECT_FALSE(passes(between(Expected, Actual))) << Seed;
}

TEST(Deviation, GuessesFloatsAndDoubles) {
  for (unsigned Seed = 0; Seed < 30; ++Seed) {
    checkGuessedType<float>(Seed);
    checkGuessedType<double>(Seed);
  }
}

TEST(Deviation, GuessesMixedStructs) {
  struct Match {
    int Index;
    float Score;
  };
  std::vector<Match> Expected;
  for (float Score : normalValues<float>(1))
    Expected.push_back({int(Expected.size()) + 100000, Score});
  std::vector<Match> Actual = Expected;
  Actual[4].Score *= 1 + 1e-6F;
  EXPECT_TRUE(passes(between(Expected, Actual)));
  ++Actual[4].Index;
  EXPECT_FALSE(passes(between(Expected, Actual)));
}

TEST(Deviation, NoiseExcusesOnlyItsOwnKind) {
  std::mt19937 Random(1);
  std::vector<float> Expected = normalValues<float>(1), Other = Expected;
  auto Against = [&] { return between(Expected, Other, ScalarType::F32); };
  std::shuffle(Other.begin(), Other.end(), Random);
  Deviation Shuffled = Against();
  std::shuffle(Other.begin(), Other.end(), Random);
  EXPECT_TRUE(passes(Against(), Shuffled));
  for (float &Value : Other)
    Value *= 1.01F;
  EXPECT_FALSE(passes(Against(), Shuffled));
  for (float Lost : {NAN, INFINITY}) {
    Other = Expected;
    Other[7] = Lost;
    EXPECT_FALSE(passes(Against(), Shuffled));
  }

  Other = Expected;
  std::swap(Other[0], Other[1]);
  Deviation OneRace = Against();
  std::reverse(Other.begin(), Other.end());
  EXPECT_FALSE(passes(Against(), OneRace));
}

TEST(Scalars, HalvesAgreeWithAPFloat) {
  for (uint32_t Bits = 0; Bits < 0x10000; Bits += 7) {
    APFloat Half(APFloat::IEEEhalf(), APInt(16, Bits));
    double Value = loadScalar(reinterpret_cast<char *>(&Bits), ScalarType::F16);
    ASSERT_EQ(std::isnan(Value), Half.isNaN());
    if (!Half.isFinite())
      continue;
    ASSERT_EQ(Value, Half.convertToDouble());
    uint16_t Stored = 0;
    storeScalar(reinterpret_cast<char *>(&Stored), ScalarType::F16, Value);
    ASSERT_EQ(Stored, Bits);
  }
}

TEST(Deviation, HoldsAShortIndexToItsValue) {
  EXPECT_FALSE(passes(between<uint16_t>({60000}, {60001}, ScalarType::U16)));
}

TEST(Deviation, ForgivesOneStepOfATinyHalf) {
  EXPECT_TRUE(passes(between<uint16_t>({3}, {4}, ScalarType::F16)));
  EXPECT_FALSE(passes(between<uint16_t>({3}, {6}, ScalarType::F16)));
}

TEST(Deviation, PassesAReorderedSumButNotOneThatLacksATerm) {
  std::vector<float> Forward, Backward, Short;
  for (unsigned Row = 0; Row < 100; ++Row) {
    std::vector<float> Terms = normalValues<float>(Row);
    Forward.push_back(std::accumulate(Terms.begin(), Terms.end(), 0.0F));
    Backward.push_back(std::accumulate(Terms.rbegin(), Terms.rend(), 0.0F));
    Short.push_back(Backward.back() - (Row == 7 ? 0.02F : 0));
  }
  EXPECT_TRUE(passes(between(Forward, Backward, ScalarType::F32)));
  EXPECT_FALSE(passes(between(Forward, Short, ScalarType::F32)));
}
