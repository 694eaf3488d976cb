#include "ParsedCuda.h"
#include "clang/Tooling/Tooling.h"
#include "gtest/gtest.h"

using namespace clang;

namespace warplint {

constexpr const char *Toolkit = R"(
#pragma clang system_header
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(n) __attribute__((launch_bounds(n)))
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
struct int2 { int x, y; };
struct float4 { float x, y, z, w; };
struct __half { unsigned short bits; };
struct Builtin {
  __declspec(property(get = fetch)) unsigned x, y, z;
  static __device__ unsigned fetch();
};
extern const __device__ Builtin threadIdx, blockIdx, blockDim, gridDim;
int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = 0);
int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
float ceilf(float);
__device__ int2 make_int2(int, int);
__device__ int min(int, int), max(int, int), atomicAdd(int *, int);
__device__ float sqrtf(float), powf(float, float);
__device__ int __shfl_sync(unsigned, int, int, int = 32);
__device__ int __shfl_xor_sync(unsigned, int, int), __any_sync(unsigned, int);
__device__ int __syncthreads_or(int), printf(const char *, ...);
template <class T> __device__ int mark(const T &, const char *);
)";

ParsedCuda::ParsedCuda(StringRef Code) {
  Unit = tooling::buildASTFromCodeWithArgs(
      ("#include \"toolkit.h\"\n#line 1\n" + Code).str(),
      {"-xcuda", "-std=c++17", "--cuda-device-only", "--cuda-gpu-arch=sm_90",
       "-nocudainc", "-nocudalib", "--cuda-path=none", "-w",
       "-fbracket-depth=1000"},
      "input.cu", "test", std::make_shared<PCHContainerOperations>(),
      tooling::getClangStripDependencyFileAdjuster(), {{"toolkit.h", Toolkit}});
  EXPECT_FALSE(Unit->getDiagnostics().hasErrorOccurred());
  Analysis = std::make_unique<DeviceAnalysis>(Unit->getASTContext());
}

const FunctionDecl *ParsedCuda::function(StringRef Name) {
  for (const FunctionDecl *Function : Analysis->deviceFunctions())
    if (Function->getNameAsString() == Name &&
        !Analysis->isInstantiated(Function))
      return Function;
  return nullptr;
}

void ParsedCuda::expectMarks(
    llvm::function_ref<std::string(const Expr *)> Describe) {
  unsigned Marks = 0;
  for (const FunctionDecl *Function : Analysis->deviceFunctions())
    walk(Function->getBody(), [&](const Stmt *S) {
      const auto *Call = dyn_cast<CallExpr>(S);
      if (Call && libraryCallee(Call) == "mark") {
        ++Marks;
        EXPECT_EQ(Describe(Call->getArg(0)->IgnoreImplicit()),
                  cast<StringLiteral>(Call->getArg(1)->IgnoreImplicit())
                      ->getString()
                      .str())
            << "on line "
            << Unit->getSourceManager().getPresumedLineNumber(
                   Call->getBeginLoc());
      }
      return true;
    });
  EXPECT_GT(Marks, 0u);
}

} // namespace warplint
