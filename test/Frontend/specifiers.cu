// Device code that Clang by itself takes for host code, or refuses.
//
// DEFINE: %{flags} = -arch=sm_100 -std=c++17
// RUN: %read %s -- %{flags} | FileCheck %s --implicit-check-not=mul24] --implicit-check-not="host code"
// RUN: %all-kernels-read %s %{flags}

#include <crt/device_fp128_functions.h>

template <class T> __global__ void kernel(T *) {}
template <> void kernel<int>(int *o) { *o = __mul24(o[1], o[2]); }
// CHECK: specifiers.cu:[[@LINE-1]]:45:{{.*}}mul24]

#define SPECIALIZE(Name, T)                                                    \
  template <> void Name<T>(T * o) { *o = __mul24(o[1], o[2]); }
// CHECK: specifiers.cu:[[@LINE-1]]:{{.*}}mul24]
SPECIALIZE(kernel, short)
SPECIALIZE(kernel, char)

template <class T> __device__ T device(T *o) { return *o; }
template float device<float>(float *);
template <>
int device(int *o) { return __mul24(o[1], o[2]); }
// CHECK: specifiers.cu:[[@LINE-1]]:{{.*}}mul24]

template <class T> __host__ __device__ T both(T *o) { return *o; }
extern template long both<long>(long *);
template <> int both<int>(int *o) { return __mul24(o[1], o[2]); }
// CHECK: specifiers.cu:[[@LINE-1]]:{{.*}}mul24]

template <class T> __device__ T widened(T *o) { return *o; }
template <> __host__ __device__ int widened(int *o) { return o[threadIdx.x]; }
template <> __device__ long widened(long *o) { return __mul24(o[1], o[2]); }
// CHECK: specifiers.cu:[[@LINE-1]]:{{.*}}mul24]

template <class T> struct Members {
  __device__ int plain(int *o);
  template <class U> __device__ int generic(U *o);
  static __device__ int outside(int *o);
};
template <> int Members<int>::plain(int *o) { return __mul24(o[1], o[2]); }
// CHECK: specifiers.cu:[[@LINE-1]]:{{.*}}mul24]
template <>
template <>
int Members<int>::generic<int>(int *o) { return __mul24(o[1], o[2]); }
// CHECK: specifiers.cu:[[@LINE-1]]:{{.*}}mul24]
template <class T> int Members<T>::outside(int *o) { return __mul24(*o, *o); }
// CHECK: specifiers.cu:[[@LINE-1]]:{{.*}}mul24]

__global__ void calls(int *o) {
  Members<int> m;
  *o = device(o) + both(o) + widened(o) + m.plain(o) + m.generic(o) + m.outside(o);
}

struct Scratch { float part[64]; };
struct Constructed { Constructed() {} float a; };
struct Destroyed { ~Destroyed() {} float a; };
template <class T> struct Holder { Holder() {} Constructed inner[2]; };
extern __shared__ float sized[64];
extern __shared__ Scratch scratch;

__global__ void shared(int *o) {
  extern __shared__ float rows[4][8];
  __shared__ Holder<int> holders[2];
  __shared__ Destroyed destroyed;
  *o = __mul24(sized[1] + scratch.part[2] + rows[1][1],
               holders[1].inner[0].a + destroyed.a);
  // CHECK: specifiers.cu:[[@LINE-2]]:8:{{.*}}mul24]
}

__global__ void newer(int *o) {
  auto [x, y, z] = threadIdx;
  const auto &[w, h, d] = blockDim;
  __float128 wide = o[0];
  *o = __mul24(x + h, __tanhf(o[1]) + (double)__nv_fp128_sqrt(wide * wide));
  // CHECK: specifiers.cu:[[@LINE-1]]:8:{{.*}}mul24]
}

struct Filled { int cell = __mul24(threadIdx.x, blockDim.x); };
// CHECK: specifiers.cu:[[@LINE-1]]:28:{{.*}}mul24]
__device__ int lane(int at = __mul24(threadIdx.y, blockDim.y)) { return at; }
// CHECK: specifiers.cu:[[@LINE-1]]:30:{{.*}}mul24]
__global__ void defaults(int *o) {
  Filled filled;
  *o = filled.cell + lane();
}
