#include "Analysis/Recurrences.h"
#include "Analysis/ThreadMap.h"
#include "ParsedCuda.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

using namespace clang;

namespace warplint {
namespace {

const std::string Index = "int i = blockIdx.x * blockDim.x + threadIdx.x;";

/// The addresses that the kernel `k` stores to in global memory.
std::vector<std::string> storesOf(const std::string &Code) {
  ParsedCuda Parsed(Code);
  const KernelModel &Model = modelOf(Parsed.function("k"), Parsed.analysis());
  std::vector<std::string> Addresses;
  for (const Event &Next : Model.Events)
    if (Next.Is == Event::Store && Next.Space == MemorySpace::Global)
      Addresses.push_back(Next.Address.str());
  return Model.Gap.empty() ? Addresses : std::vector{Model.Gap};
}

using Texts = std::vector<std::string>;

TEST(KernelModel, FollowsLocalsHelpersAndCounters) {
  EXPECT_EQ(storesOf(R"(
    __device__ char &at(char *base, int row, int width) { return base[row * width]; }
    __global__ void k(char *a, int n) {
      int i = threadIdx.x;
      i <<= 1;
      at(a, i + 1, n) = 0;
      for (char *p = a + 3; p != a + n; p += 2) *p = 0;
      int j = 0;
      if (n > 1) j = 5;
      a[j] = 0;
      while (j < n) { j *= 2; a[j] = 0; }
    })"),
            (Texts{"2*n*threadIdx.x + a + n", "2*round + 3 + a",
                   "a + select(less(1, n), 5, 0)", "2*carried(j) + a"}));
}

TEST(KernelModel, DoesNotTakeAConditionalStepForACounter) {
  EXPECT_EQ(storesOf(R"(__global__ void k(char *a, int n) {
      for (int r = 0, j = 0; r < n; ++r) { if (a[r]) continue; a[j] = 0; ++j; }
    })"),
            Texts{"a + carried(j)"});
}

TEST(KernelModel, NamesWhatItCannotFollow) {
  EXPECT_EQ(storesOf("__global__ void k(char *a) { goto end; end: *a = 0; }"),
            Texts{"it has a 'goto'"});
  std::string Deep = "__device__ int f0(int x) { return x / 3; }";
  for (int Level = 1; Level < 30; ++Level)
    Deep += llvm::formatv(
        "__device__ int f{0}(int x) {{ return f{1}(x) ^ f{1}(x + 1); }", Level,
        Level - 1);
  EXPECT_EQ(storesOf(Deep + "__global__ void k(char *a) { *a = f29(*a); }"),
            Texts{"it is too long to follow"});
}

AxisMap::Kind axisOf(const std::string &Body) {
  ParsedCuda Parsed("__global__ void k(int *a, int n) {" + Body +
                    "} void f(int *a) { k<<<4, 64>>>(a, 9); }");
  return threadMapOf(Parsed.function("k"), Parsed.analysis()).Axes[0].Is;
}

TEST(ThreadMap, TellsHowAnAxisIsUsed) {
  EXPECT_EQ(axisOf("*a = 0;"), AxisMap::Unused);
  EXPECT_EQ(axisOf(Index + "a[i / n] = i % n;"), AxisMap::Global);
  EXPECT_EQ(axisOf("a += blockIdx.x * 64; a[threadIdx.x] = 0;"),
            AxisMap::Global);
  EXPECT_EQ(axisOf("a[blockIdx.x * 32 + threadIdx.x] = 0;"), AxisMap::Other);
  EXPECT_EQ(axisOf(Index + "a[i] = threadIdx.x & 1;"), AxisMap::Other);
  EXPECT_EQ(axisOf(Index + "int t[1] = {int(threadIdx.x)}; a[i] = t[0];"),
            AxisMap::Other);
  EXPECT_EQ(axisOf("a[blockIdx.x] = 0;"), AxisMap::BlockOnly);
  std::string Loop =
      Index + "for (; i < n; i += gridDim.x * blockDim.x) a[i] = 0;";
  EXPECT_EQ(axisOf(Loop), AxisMap::GridStride);
  EXPECT_EQ(axisOf(Loop + "*a = i;"), AxisMap::Other);
}

bool isCovered(const std::string &Host,
               const std::string &Guard = "if (i >= n) return;") {
  ParsedCuda Parsed(
      "__global__ void k(int *a, int n) {" + Index + Guard +
      "a[i] = 0; } void change(int &); struct S { int n; S *in; } *p; int all;"
      "void f(int *a, int n, int b) {" +
      Host + "}");
  return threadMapOf(Parsed.function("k"), Parsed.analysis()).Axes[0].IsCovered;
}

TEST(LaunchSites, ProveThatAGridCoversItsBound) {
  for (const char *Grid : {"(n + b - 1) / b", "(n - 1) / b + 1", "n / b + 1",
                           "n / b + (n % b != 0)", "n % b ? n / b + 1 : n / b",
                           "n / b + (n % b == 0 ? 0 : 1)"})
    EXPECT_TRUE(isCovered("k<<<" + std::string(Grid) + ", b>>>(a, n);"))
        << Grid;
  EXPECT_TRUE(
      isCovered("change(n); dim3 g; g.x = (n + 63) / 64; k<<<g, 64>>>(a, n);"));
  EXPECT_TRUE(isCovered("k<<<((n + 63) / 64 * 4 + 1) / 2, 32>>>(a, n);"));

  for (const char *Host :
       {"k<<<n / 64, 64>>>(a, n);", "k<<<(n + 63) / 64, 32>>>(a, n);",
        "k<<<(n + 63) / 64, 64>>>(a, n + 1);",
        "int g = (n + 63) / 64; change(n); k<<<g, 64>>>(a, n);",
        "int g = (n + 63) / 64; if (b) g = 1; k<<<g, 64>>>(a, n);",
        "int g = (n + 63) / 64; for (; b; n *= 2) k<<<g, 64>>>(a, n);",
        "int g = (n + 63) / 64; while (b) { k<<<g, 64>>>(a, n); --g; }"})
    EXPECT_FALSE(isCovered(Host)) << Host;
  const char *Exact = "k<<<(n + 63) / 64, 64>>>(a, n);";
  EXPECT_FALSE(isCovered(Exact, "if (i > n) return;"));
  EXPECT_FALSE(isCovered(Exact, "int early = a[i]; if (i >= n) return;"));
}

TEST(LaunchSites, FollowMemoryOnlyWhileNothingCanChangeIt) {
  for (std::string Size : {"p->n", "p->in->n", "all"}) {
    auto IsCoveredAfter = [&](const std::string &Between) {
      return isCovered(llvm::formatv(
          "int g = ({0} + 63) / 64; {1} k<<<g, 64>>>(a, {0});", Size, Between));
    };
    EXPECT_TRUE(IsCoveredAfter("int other = b; ++other;")) << Size;
    for (const char *Between :
         {"change(b);", "*a = 0;", "++all; ++p->n;", "int &r = *a; r = 0;",
          "for (; b; ++*a)", "again: if (b) goto again;"})
      EXPECT_FALSE(IsCoveredAfter(Between)) << Size << ' ' << Between;
  }
}

TEST(LaunchSites, ProveNothingFromAFloatOrFromTheFirstCall) {
  EXPECT_FALSE(isCovered("k<<<ceilf(n / 64.f), 64>>>(a, n);"));
  EXPECT_FALSE(
      isCovered("static const int g = (n + 63) / 64; k<<<g, 64>>>(a, n);"));
  EXPECT_TRUE(
      isCovered("static const int w = 64; k<<<(n + w - 1) / w, w>>>(a, n);"));
}

/// What the loop does to `s`.
Recurrence::Kind recurrenceOf(const std::string &Round) {
  ParsedCuda Parsed("__global__ void k(int *a, int n) { int s = 0, t = 0;"
                    "for (int j = 0; j < n; ++j) {" +
                    Round + "} }");
  const Stmt *Loop =
      cast<CompoundStmt>(Parsed.function("k")->getBody())->body_back();
  for (const Recurrence &Found : recurrencesOf(Loop, Parsed.analysis()))
    if (Found.Variable->getName() == "s")
      return Found.Is;
  ADD_FAILURE() << Round;
  return Recurrence::Other;
}

TEST(Recurrences, TellReductionsFromOtherCarriedValues) {
  EXPECT_EQ(recurrenceOf("s = a[j] + s - 1; if (j) ++s;"), Recurrence::Sum);
  EXPECT_EQ(recurrenceOf("s = min(a[j], s);"), Recurrence::Min);
  EXPECT_EQ(recurrenceOf("s = s < a[j] ? a[j] : s;"), Recurrence::Max);
  EXPECT_EQ(recurrenceOf("if (a[j] > t) { t = a[j]; s = j; }"),
            Recurrence::Companion);
  EXPECT_EQ(recurrenceOf("s = a[j]; t += s;"), Recurrence::Scratch);
  for (const char *Round :
       {"s = a[j] - s;", "s += a[j]; a[j] = s;", "s += 0.5f;",
        "t = s; s = a[j];", "if (a[j] > s) { s = a[j]; t += 1; }"})
    EXPECT_EQ(recurrenceOf(Round), Recurrence::Other) << Round;
}

} // namespace
} // namespace warplint
