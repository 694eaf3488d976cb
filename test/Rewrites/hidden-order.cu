// Kernels that rely on which thread does what, or in which order, where small sizes would not show it.
// RUN: warplint-rewrite %s -- -arch=sm_90 | FileCheck %s
// RUN: warplint-rewrite --apply=wide-access:items=16 --kernel=huge %s -- -arch=sm_90 | grep 'huge<<<4096, 1024>>>(bytes'
// RUN: warplint-rewrite --apply=private-table --kernel=masked %s -- -arch=sm_90 | grep '[<] 256 ? atomicAdd'
#include <cuda/atomic>
#include <thrust/device_ptr.h>
#define EACH(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
#define ROW int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return;

// CHECK: owned: block-stride: not tried, because its rounds may store to the same place
// CHECK: owned: wide-access: not tried, because a thread may rely on what it did itself
__global__ void owned(float *sums, const float *a, int n) {
  for (int j = threadIdx.x; j < n; j += blockDim.x) sums[j % 96] += a[j];
}
// CHECK: tiled: block-stride:threads=
__global__ void tiled(float *out, const float *a, int n) {
  for (int j = threadIdx.x; j < n; j += blockDim.x) out[j / 96 * 128 + j % 96] = a[j];
}
// CHECK: behind: block-stride: not tried, because its rounds may store to the same place
__global__ void behind(float *x, int n) {
  for (int j = threadIdx.x; j < n; j += blockDim.x) x[j + 96] += x[j];
}
// CHECK: lone: block-stride: not tried, because its rounds may store to the same place
__global__ void lone(int *counts, const int *x, int n) {
  for (int j = threadIdx.x; j < n; j += blockDim.x) counts[x[j]]++;
}

// CHECK: levels: grid-size: not tried, because its loops may rely on running in one block
__device__ float next[1 << 16];
__global__ void levels(float *x, const int *parent, const int *level, int n) {
  for (int d = 1; d < n; ++d) {
    EACH(i, n) next[i] = x[parent[i]];
    __syncthreads();
    EACH(i, n) if (level[i] == d) x[i] += next[i];
    __syncthreads();
  }
}
// CHECK: chunks: grid-size: not tried, because it has no other form
__global__ void chunks(char *x, int n) {
  for (int base = blockIdx.x * (1 << 20); base < n; base += gridDim.x * (1 << 20))
    for (int j = threadIdx.x; j < 1 << 20 && base + j < n; j += blockDim.x) x[base + j] ^= 1;
}
// CHECK: sometimes: grid-size: not tried, because it has no other form
__global__ void sometimes(float *x, int n, bool smooth) {
  __shared__ float s[256];
  for (int r = blockIdx.x; r < n; r += gridDim.x) {
    s[threadIdx.x] = x[r * 256 + threadIdx.x];
    __syncthreads();
    float v = s[255 - threadIdx.x];
    if (smooth) { v += s[threadIdx.x ^ 1]; __syncthreads(); }
    x[r * 256 + threadIdx.x] = v;
  }
}
// CHECK: stateful: grid-size: not tried, because it has a lambda that may change its captures
__global__ void stateful(float *x, int n) {
  auto next = [s = 1u]() mutable { return s = s * 3 + 1; };
  EACH(i, n) x[i] = next();
}

__global__ void huge(unsigned char *x, int n) { EACH(i, n) x[i] = ~x[i]; }
// CHECK: narrow: wide-access: not tried, because its loop carries 's'
__global__ void narrow(const unsigned *x, unsigned long long *total, int n) {
  unsigned s = 0;
  EACH(i, n) s += x[i];
  atomicAdd(total, s);
}
// CHECK: leaving: wide-access: not tried, because its loop carries 's'
__global__ void leaving(const int *x, int *total, int n) {
  int s = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) s += x[i];
  { if (threadIdx.x >= 128) return; }
  atomicAdd(total, s);
}

// CHECK: unpacked: lanes-per-row: not tried, because a statement between its loops has an effect
__global__ void unpacked(const float *a, float *o, int n) {
  ROW
  float q, s = 0;
  memcpy(&q, o + i, sizeof q);
  for (int j = 0; j < n; ++j) s += a[i * n + j] * q;
  o[i] = s;
}
// CHECK: scratch: lanes-per-row: not tried, because it stores through a pointer that may lead to a thread's own array
__global__ void scratch(const float *__restrict__ a, float *o, int n) {
  ROW
  float small[64], s = 0;
  float *row = n <= 64 ? small : o + i * n;
  for (int j = 0; j < n; ++j) row[j] = j * j;
  for (int j = 0; j < n; ++j) s += row[n - 1 - j] * a[i * n + j];
  o[i] = s;
}
// CHECK: wrapped: lanes-per-row: not tried
__global__ void wrapped(const float *a, thrust::device_ptr<float> o, int n) {
  ROW
  for (int j = 0; j < n; ++j) o[i] += a[i * n + j];
}

// CHECK: locked: pack-blocks: not tried, because its blocks may wait for each other
__global__ void locked(float *top, int *lock) {
  cuda::atomic_ref<int, cuda::thread_scope_device> held(*lock);
  if (threadIdx.x == 0) while (held.exchange(1)) {}
  __syncthreads();
  top[threadIdx.x] += blockIdx.x;
  __syncthreads();
  if (threadIdx.x == 0) held.store(0);
}
// CHECK: waiting: sum-atomics: not tried
__global__ void waiting(int *arrived, volatile int *go) {
  atomicAdd(arrived, 1);
  while (*go == 0) {}
}
// CHECK: dependent: restrict: not tried, because it has a fence
__global__ void dependent(const float *in, float *out) {
  cudaGridDependencySynchronize();
  out[threadIdx.x] = in[threadIdx.x];
}
// CHECK: buffers: loads-first: not tried
__global__ void buffers(float *__restrict__ a, float *__restrict__ b, int n) {
  float *both[2] = {a, b};
  float *to = both[n & 1];
  for (int j = 1; j < n; ++j) to[j] = a[j - 1] + 1;
}
// CHECK: nearest: local-arrays: not tried
__device__ int worst(const float *best) { return best[1] > best[0]; }
__global__ void nearest(float *d, int n) {
  float best[2] = {1e30f, 1e30f};
  for (int j = 0; j < n; ++j) best[worst(best)] = d[j];
  d[threadIdx.x] = best[0] + best[1];
}

#define BINS 256
__global__ void masked(const int *x, int *h) { atomicAdd(&h[x[threadIdx.x] & (BINS - 1)], 1); }
// CHECK: voting: private-table: not tried
__global__ void voting(const int *x, int *h) { atomicAdd(&h[x[threadIdx.x]], __syncthreads_count(x[0])); }
// CHECK: optional: private-table: not tried, because a preprocessor directive lies inside
__global__ void optional(const int *x, int *h, int n) {
#ifdef CHECK_BOUNDS
  if (threadIdx.x >= n) return;
#endif
  atomicAdd(&h[x[threadIdx.x] & 255], 1);
}

void launch(float *x, int *k, char *c, unsigned char *bytes, unsigned *u, unsigned long long *total, int n) {
  owned<<<1, 96>>>(x, x, n);
  tiled<<<1, 96>>>(x, x, n);
  behind<<<1, 96>>>(x, n);
  lone<<<1, 1>>>(k, k, n);
  levels<<<1, 1024>>>(x, k, k, n);
  chunks<<<64, 256>>>(c, n);
  sometimes<<<n, 256>>>(x, n, n > 1);
  stateful<<<64, 256>>>(x, n);
  huge<<<65535, 1024>>>(bytes, n);
  narrow<<<1024, 256>>>(u, total, n);
  leaving<<<1, 256>>>(k, k, n);
  unpacked<<<(n + 255) / 256, 256>>>(x, x, n);
  scratch<<<(n + 255) / 256, 256>>>(x, x, n);
  wrapped<<<(n + 255) / 256, 256>>>(x, thrust::device_ptr<float>(x), n);
  locked<<<n, 32>>>(x, k);
}
