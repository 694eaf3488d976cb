#include "Draft/LaunchDraft.h"
#include "Analysis/ParsedCuda.h"
#include "Core/LaunchFile.h"
#include "Draft/Interval.h"
#include "gtest/gtest.h"
#include <random>

using namespace warplint;

namespace {

KernelLaunch draft(llvm::StringRef Code) {
  ParsedCuda Unit(Code);
  return draftLaunch(Unit.function("k"), Unit.analysis());
}

/// Such as "8x1x1 256x1x1 n=2048 x[2048]".
std::string describe(const KernelLaunch &Launch) {
  std::string Text =
      llvm::formatv("{0:$[x]} {1:$[x]}", llvm::iterator_range(Launch.Grid),
                    llvm::iterator_range(Launch.Block));
  for (const KernelArgument &Argument : Launch.Arguments)
    Text += Argument.IsPointer
                ? llvm::formatv(" {0}[{1}]", Argument.Name,
                                Argument.Count.value_or(0))
                      .str()
                : llvm::formatv(" {0}={1}", Argument.Name,
                                int64_t(Argument.Value.value_or(-1)))
                      .str();
  return Text + llvm::toString(checkLaunch(Launch));
}

TEST(LaunchDraft, CoversAGuardedIndex) {
  EXPECT_EQ(describe(draft(R"(enum Mode { Fast = 2, Slow };
    __device__ float apply(float v, Mode m) { switch (m) { case Fast: return v; default: return -v; } }
    __global__ void k(float *x, float4 *y, int n, Mode m) {
      int i = (blockIdx.x + blockIdx.y * gridDim.x) * blockDim.x + threadIdx.x;
      if (i < n) x[i] = apply(y[i].x, m);
    }
    void run(int n) { k<<<n, 512>>>(0, 0, n, Mode(n)); })")),
            "8192x1x1 512x1x1 x[4194304] y[16777216] n=4194304 m=2");
}

TEST(LaunchDraft, ShrinksSidesUntilTheBuffersFit) {
  EXPECT_EQ(
      describe(draft(
          R"(__global__ void k(const float *in, int batch, int rows, int length, float *sums) {
      int row = blockIdx.x * blockDim.x + threadIdx.x, g, j;
      if (row >= rows) return;
      for (g = 0; g < batch; ++g)
        for (j = 0; j < length; ++j) sums[row] += in[(g * rows + row) * length + j];
    })")),
      "1x1x1 256x1x1 in[16777216] batch=256 rows=256 length=256 sums[256]");
}

TEST(LaunchDraft, KeepsACountWithinAFixedArray) {
  for (std::string Space : {"", "static __constant__"})
    EXPECT_EQ(describe(draft(R"(__global__ void k(float *x, int n, int dims) {
      )" + Space + R"( float part[6];
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      for (int d = 0; d < dims && i < n; ++d) x[i * dims + d] = part[d];
    })")),
              "16384x1x1 256x1x1 x[25165824] n=4194304 dims=6");
}

TEST(LaunchDraft, TilesAPlane) {
  EXPECT_EQ(
      describe(draft(
          R"(__global__ void k(float *out, const float *in, int w, int h) {
      int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
      if (x > 0 && x < w && y < h) out[y * w + x] = in[y * w + x - 1];
    })")),
      "128x128x1 16x16x1 out[4194304] in[4194303] w=2048 h=2048");
}

TEST(LaunchDraft, KeepsToSharedMemoryAndFills) {
  KernelLaunch Launch =
      draft(R"(__global__ void k(float *out, const int *where, int n) {
      __shared__ float fixed[64];
      extern __shared__ float dynamic[];
      fixed[threadIdx.x] = dynamic[2 * threadIdx.x];
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[where[i]] = 0;
    })");
  EXPECT_EQ(describe(Launch),
            "65536x1x1 64x1x1 out[2048] where[4194304] n=4194304");
  EXPECT_EQ(Launch.SharedBytes, 127 * 4u);
  EXPECT_EQ(Launch.Arguments[1].Max, 2047);
}

TEST(LaunchDraft, SaysWhatItCannotWorkOut) {
  KernelLaunch Launch = draft(R"(struct Mixed { int a; float b; };
    __global__ void k(Mixed m, float *before, float *endless, float **rows) {
      before[int(threadIdx.x) - 1] = rows[0][0];
      while (*endless) ++endless;
    })");
  std::string Todo = llvm::join(Launch.Todo, "\n");
  for (const char *Part : {"'m' is a 'Mixed'", "'before', and scalars",
                           "'endless': no bound", "not a parameter"})
    EXPECT_NE(Todo.find(Part), std::string::npos) << Part << " in " << Todo;
}

TEST(LaunchDraft, NamesKernelsAsNvccDoes) {
  EXPECT_EQ(draft("static __global__ void k(float *) {}").Symbol, "_Z1kPf");
  EXPECT_EQ(draft("extern \"C\" __global__ void k(float *) {}").Symbol, "k");
  KernelLaunch Launch =
      draft(R"(namespace n { template <class T> __global__ void k(T *) {} }
    template __global__ void n::k(__half *);)");
  EXPECT_EQ(Launch.Symbol, "_ZN1n1kI6__halfEEvPT_");
  EXPECT_EQ(Launch.Name, "n::k<__half>");
  EXPECT_EQ(Launch.Arguments[0].Type, ScalarType::F16);
}

TEST(Interval, HoldsEveryResult) {
  using namespace clang;
  std::mt19937 Random(1);
  auto Between = [&](int64_t Min, int64_t Max) {
    return Min + int64_t(Random() % (Max - Min + 1));
  };
  for (int Case = 0; Case < 5000; ++Case) {
    int64_t A = Between(-40, 40), B = Between(-4, 12);
    Interval Left{A - Between(0, 2), A + Between(0, 9)},
        Right{B - Between(0, 2), B + Between(0, 2)};
    std::vector<std::pair<BinaryOperatorKind, int64_t>> Results = {
        {BO_Add, A + B}, {BO_Sub, A - B}, {BO_Mul, A * B},
        {BO_And, A & B}, {BO_Or, A | B},  {BO_Xor, A ^ B}};
    if (B != 0)
      Results.insert(Results.end(), {{BO_Div, A / B}, {BO_Rem, A % B}});
    if (B >= 0)
      Results.insert(Results.end(), {{BO_Shl, A * (1 << B)}, {BO_Shr, A >> B}});
    for (auto [Operator, Result] : Results)
      ASSERT_FALSE(Left.apply(Operator, Right)
                       .where(BO_EQ, Interval::of(Result))
                       .isEmpty())
          << A << BinaryOperator::getOpcodeStr(Operator).str() << B;
  }
}

} // namespace
