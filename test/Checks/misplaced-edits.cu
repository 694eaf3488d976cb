// Edits that would stand in the wrong place, follow the wrong value, or not compile.
// RUN: %check cuda-boolean-arithmetic,cuda-compare-and-set,cuda-global-race,cuda-index-overflow,cuda-loop-memory-accumulate,cuda-pow-constant,cuda-random-state,cuda-slow-divide,cuda-unset-buffer,cuda-wrong-stream %s --nvcc -- -arch=sm_90 --expt-relaxed-constexpr
#include <curand_kernel.h>

// A copy of the sum would need a cast, and then call the other overload.
namespace bytes {
__host__ __device__ int load(const void *p) { return *(const int *)p; }
__host__ __device__ int load(const char *p) { return *p; }
__host__ __device__ int least(const void *p, int v) {
  if (load(p + 4) < v) v = load(p + 4); // note manual: dialect of nvcc
  return v;
}
__host__ __device__ int masked(const void *p, int v) { return load(p + 4) * (v > 0); } // note manual: dialect of nvcc
__global__ void k(const void *p, int *o) { o[threadIdx.x] = least(p, o[threadIdx.x]) + masked(p, o[threadIdx.x]); }
}

// The index moves under another name.
namespace moving {
__host__ __device__ void binding(float *o, const float *in, int2 at, int n) {
  auto [x, step] = at;
  for (int k = 0; k < n; k++) { o[x] += in[k]; x += step; }
}
__host__ __device__ void reference(float *o, const float *in, int i, int n) {
  const int &j = i;
  for (int k = 0; k < n; k++) { o[j] += in[k]; i++; }
}
__host__ __device__ void pointer(float *o, const float *in, int i, int n) {
  int *j = &i;
  for (int k = 0; k < n; k++) { o[*j] += in[k]; i++; }
}
__global__ void inner(float *o, const float *in, const int2 *cells, int n) {
  for (int k = 0; k < n; k++) { auto [r, c] = cells[k]; o[threadIdx.x * n + c] += in[k]; }
}
__global__ void k(float *o, const float *in, int n) {
  int i = threadIdx.x * (n + 1);
  binding(o, in, {i, 1}, n); reference(o, in, i, n); pointer(o, in, i, n);
}
}

// An unsigned difference wraps around.
namespace wrapping {
__global__ void halo(float *o, long long n, int r) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x - r; i < n; i += blockDim.x * gridDim.x) // note unsafe: no difference in its first value
    if (i >= 0) o[i] = 1;
}
__global__ void row(float *o, long long w, int r) {
  int i = blockIdx.x * w + (threadIdx.x - r); // note unsafe: no difference in its first value
  if (i >= 0) o[i] = 1;
}
}

// The allocation is the test of the branch that uses it.
namespace late {
__global__ void add(float *x, const float *v) { atomicAdd(x + threadIdx.x, v[threadIdx.x]); }
void run(float *h, const float *v, int n) {
  float *x;
  if (cudaMalloc(&x, n * 4) == cudaSuccess) {
    add<<<1, 32>>>(x, v); // warning manual: also uses it
    cudaMemcpy(h, x, n * 4, cudaMemcpyDeviceToHost);
    cudaFree(x);
  }
}
}

// The host has no atomics.
namespace host {
__host__ __device__ void add(int *t, int v) { *t += v; } // error manual: the host may run
__global__ void k(int *t, int *v) { add(t, v[blockIdx.x * blockDim.x + threadIdx.x]); }
void run(int *t, int *v) { k<<<4, 256>>>(t, v); }
}

// A run of terms follows a pointer or a float.
namespace terms {
__global__ void offset(const float *p, float *o, int a, int b) {
  bool c = o[threadIdx.x] > 0;
  o[threadIdx.x] = *(p + a * c + b * (1 - c)); // note manual: added to a pointer
}
__global__ void flags(float *o, const int *v, float z, int n) {
  int x = v[threadIdx.x];
  o[threadIdx.x] = z + (x > 0) + 2 * (x < n);
}
}

// The root is of an integer.
namespace root {
__global__ void k(double *o, int n) {
  double s = o[threadIdx.x];
  for (int k = 1; k < n; k++) s += s / sqrt(k); // warning unsafe: rsqrt((double)k)
  o[threadIdx.x] = s;
}
}

// The index is a part of a binding.
namespace state {
__global__ void moved(curandState *st, float *o, int2 at) {
  auto [i, w] = at;
  i += blockIdx.x * blockDim.x + threadIdx.x;
  curandState s = st[i]; // warning manual: no one place
  i += w;
  o[i] = curand_uniform(&s);
}
void run(curandState *st, float *o, int n) {
  for (int r = 0; r < n; r++) moved<<<4, 256>>>(st, o, {0, 1024});
}
}

// A braced list has an order.
namespace order {
__host__ __device__ float next(float &s) { return s += 1; }
__host__ __device__ float2 pair(float s) {
  float2 v{s, powf(next(s), 2)}; // warning manual: evaluated once
  return v;
}
__global__ void k(float2 *o) { o[threadIdx.x] = pair(o[threadIdx.x].x); }
}

// A counter hides the stream's name.
namespace hidden {
__global__ void k(float *x) { x[threadIdx.x] = 0; }
void run(float *x, cudaStream_t s) {
  k<<<1, 32, 0, s>>>(x);
  for (int s = 0; s < 4; s++) k<<<1, 32>>>(x + s); // note manual: default stream
}
}
