// nvcc accepts all of this, and Clang by itself none of it.
//
// DEFINE: %{flags} = -arch=sm_100 --extended-lambda -rdc=true -Xcompiler -fopenmp
// RUN: nvcc %{flags} -w -ptx %s -o %t.ptx
// RUN: %read %s -- %{flags} | FileCheck %s --implicit-check-not=mul24]
// RUN: %all-kernels-read %s %{flags}

#include <omp.h>

#define READ(o) __mul24((o)[1], (o)[2])
// CHECK: dialect.cu:[[@LINE-1]]:{{.*}}mul24]

#if !__CUDACC__ || !__NVCC__ || defined(__clang__) || defined(__CUDA__) ||     \
    defined(CUDA_VERSION) || __GNUC__ < 5 || __CUDACC_VER_MAJOR__ < 11
#error "these are not nvcc's branches"
#endif
#include <cuda.h>
static_assert(CUDA_VERSION == CUDART_VERSION, "cuda.h was included");

// Names that older toolkits or Clang's prelude take.
int texture, surface, curandStatus;

template <class T> struct Layout {
  using word = T;
  template <int Pad> __device__ int pitch(int w) const { return w + Pad; }
  template <int A, int B> __device__ static int pick(int w) { return w; }
  template <class U> struct Rebind {
    typedef U type;
  };
};

template <class T> __global__ void templates(T *o) {
  Layout<T> layout;
  typename Layout<T>::Rebind<int>::type x = layout.pitch<1>(2);
  *o = Layout<T>::pick<1, 2>(x) + sizeof(Layout<T>::word) + Layout<T>::word(1);
  int2 narrowed = {threadIdx.x, 1.5};
  *o += __mul24(narrowed.x, layout.pitch<2>(*o));
  // CHECK: dialect.cu:[[@LINE-1]]:9:{{.*}}mul24]
}

// nvcc joins the sides of a function's declarations.
struct Sides {
  __device__ int device(int *o);
  __host__ __device__ int both();
  int Sides::qualified() { return 1; }
};
int Sides::device(int *o) { return __mul24(o[1], o[2]); }
// CHECK: dialect.cu:[[@LINE-1]]:{{.*}}mul24]
__device__ int Sides::both() { return 1; }
__device__ int declared(int *o);
int declared(int *o) { return __mul24(o[1], o[2]); }
// CHECK: dialect.cu:[[@LINE-1]]:{{.*}}mul24]

void report(int);
#pragma nv_exec_check_disable
template <class T> __host__ __device__ T loud(T *o) {
  report(__mul24(o[1], o[2]));
  // CHECK: dialect.cu:[[@LINE-1]]:{{.*}}mul24]
  return 0;
}
int quietly(int *o) { return loud(o); }

struct Zeroed {
  int x;
  __device__ Zeroed() { x = 0; }
};
__managed__ int managed;

template <int N> __global__ void __maxnreg__(32) storage(int *o) {
  __shared__ Zeroed constructed[N];
  __device__ __shared__ int twice[4];
  __shared__ float alignas(16) aligned[4];
  constructed[threadIdx.x].x = __mul24(twice[0], managed);
  // CHECK: dialect.cu:[[@LINE-1]]:{{.*}}mul24]
}

__global__ void statements(int *o) {
  auto thread = threadIdx;
  switch (*o) {
  case 1:
    int jumped = (unsigned)o;
  case 2:
    *o = o > 0;
  }
#pragma unroll
  *o += thread.x;
#define UNROLL #pragma unroll
  UNROLL
  for (int i = 0; i < 3; ++i)
    o[i] = i;
#pragma unroll -1
  for (int i = 0; i < 3; ++i)
    asm volatile("mov.u32 %0, %laneid;" : "=r"(*o));
  asm("st.u32 [%1], %0;" ::"r"(*o) "l"(o));
  *o = READ(o);
}

struct alignas(16) Wide {
  long long a, b;
};

__global__ void intrinsics(int *o, float4 *f, float2 *g, Wide *w) {
  __stcs(f, __ldcs(f + 1));
  __stcg(&f->x, 1);
  *o = __ldca(o) + __ldlu(o) + __reduce_add_sync(~0u, -1);
  *g = __ffma2_rn(*g, *g, *g);
  *w = atomicCAS(w, w[1], w[2]);
#ifdef __CUDACC_DEVICE_ATOMIC_BUILTINS__
  __nv_atomic_fetch_add(o, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
#endif
}

typedef int Word;
template <class T> __device__ int late(T a);
template <class T> __device__ int late(T a = 1) { return a; }
struct Named {
  int value;
};
__global__ void sloppy(__restrict__ Word *o, void *p, const void *q, double d) {
  p += 4;
  auto shadow = [o](int o) { return o; };
  Named named = Named::Named();
  *(int *)(p + 4) = *(const int *)(q - 4) + __signbit(d) + late<int>();
  *o = __mul24(o[1], o[2]) + shadow(named.value);
  // CHECK: dialect.cu:[[@LINE-1]]:{{.*}}mul24]
}

namespace builtins {
__global__ void changed_copy(int *x) { auto p = threadIdx; p.x += blockIdx.x * blockDim.x; x[p.x] = 0; }
__device__ int flat(const dim3 &d) { return d.x * d.y; }
__device__ int flat(const uint3 &u) { return u.x + u.y; }
__global__ void overloads(int *x) { x[flat(threadIdx)] = flat(blockDim); }
struct Index { int i; __device__ Index(uint3 u) : i(u.x) {} };
__global__ void converted(int *x) { Index i = threadIdx; x[i.i] = 0; }
__global__ void chosen(int *x, int n) { uint3 t = n ? threadIdx : blockIdx; x[t.x] = 0; }
}

namespace specifiers {
template <class T> struct Guard { T *v; __host__ __device__ ~Guard(); };
template <class T> Guard<T>::~Guard() { *v = 0; }
__global__ void destructor(float *x) { Guard<float> g{x + threadIdx.x}; }

template <class T> __global__ void fill(T *x);
class Grid { float v; template <class T> friend void fill(T *x); };
template <class T> __global__ void fill(T *x) { x[threadIdx.x] = 0; }
template __global__ void fill(float *);

template <class T> __global__ void copy(T *x);
template <class T> class Matrix { friend void copy<T>(T *x); };
Matrix<float> m;
}

void launch(int *o, int n) {
  // clang-format off
  templates<int> << <min(n, 4), 32 >> > (o);
  storage<4><<<1, 4>> >(o);
  // clang-format on
}
