// What depends on a launch or on a thread's index, out of plain sight.
// RUN: warplint-rewrite %s -- -arch=sm_90 | FileCheck %s --check-prefix=LIST
// DEFINE: %{apply} = warplint-rewrite %s
// RUN: %{apply} --apply=items-per-thread:items=4 --kernel=branch -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=BRANCH
// RUN: %{apply} --apply=block-size:block=128 --kernel=sized -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=SIZED
// RUN: %{apply} --apply=lanes-per-row:lanes=256 --kernel=twice -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=TWICE
// RUN: %{apply} --apply=wide-access:items=4 --kernel=shadow -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=SHADOW
#include "Inputs/vendor.cuh"
#define INDEX blockIdx.x * blockDim.x + threadIdx.x

__global__ void branch(float *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] *= 2;
}
__global__ void other(double *a, int n);
template <class T> void either(T *a, int n) {
  // BRANCH: const int blocks = (n + 255) / 256;
  // BRANCH-NEXT: branch<<<(blocks + 3) / 4, 256>>>
  const int blocks = (n + 255) / 256;
  if constexpr (sizeof(T) == 4) branch<<<blocks, 256>>>(a, n);
  else other<<<blocks, 256>>>(a, n);
}
template void either(float *, int);
template void either(double *, int);

__global__ void sized(float *a, int n) { if (INDEX < n) a[INDEX] *= 2; }
void withArray(float *a, int n) {
  // SIZED: constexpr int threads = 256;
  // SIZED-NEXT: threads / 2>>>
  constexpr int threads = 256;
  sized<<<(n + threads - 1) / threads, threads>>>(a, n);
  float first[threads];
  cudaMemcpy(first, a, 1024, cudaMemcpyDeviceToHost);
}

// TWICE: s = s_of_warp[
// TWICE-NEXT: __syncthreads();
__device__ float dot(const float *x, const float *y, int m) {
  float s = 0;
  for (int j = 0; j < m; ++j) s += x[j] * y[j];
  return s;
}
__global__ void twice(const float *a, const float *w, float *o, int n, int m) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float mean = dot(a + i * m, w, m);
  float norm = dot(a + i * m, a + i * m, m);
  o[i] = mean / norm;
}

// SHADOW: if (i + 3 < n &&
// SHADOW: int n =
__global__ void shadow(const float *in, float *out, const int *count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    int n = count[0];
    out[i] = in[i] / n;
  }
}

// LIST: special: block-size: not tried, because the text of its launch also launches other kernels
template <class T> __global__ void special(T *a, int n) { if (INDEX < n) a[INDEX] *= 2; }
template <> __global__ void special<double>(double *a, int n) { __syncthreads(); }
template <class T> void launchSpecial(T *a, int n) {
  const int threads = 256;
  special<T><<<(n + threads - 1) / threads, threads>>>(a, n);
}
template void launchSpecial(float *, int);
template void launchSpecial(double *, int);

// LIST: late: block-size:block=1/4:
__global__ void late(float *a, int n) { if (INDEX < n) a[INDEX] *= 2; }
void launchLate(float *a, int n) {
  int threads = 256;
  auto launch = [&] { late<<<(n + threads - 1) / threads, threads>>>(a, n); };
  if (n > 1 << 24) threads = 1024;
  launch();
}

// LIST: clustered: block-size: not tried, because its blocks form clusters
__global__ void __cluster_dims__(2, 1, 1) clustered(float *a, int n) { if (INDEX < n) a[INDEX] *= 2; }

// LIST: converted: block-size: not tried, because a launch converts its shape
struct Tiles { int count; operator dim3() const { return dim3(count); } };
__global__ void converted(float *a) { a[INDEX] += 1; }

// LIST: library: items-per-thread: not tried, because it has assembly or a call
__global__ void library(float *a, int n) {
  int i = vendor::position();
  if (i < n) a[i] *= 2;
}

// LIST: member: lanes-per-row: not tried, because an initializer or a default argument reads its index
struct Place {
  int i;
  __device__ Place() : i(blockIdx.x * blockDim.x + threadIdx.x) {}
};
__global__ void member(const float *a, float *o, int n, int m) {
  Place at;
  if (at.i >= n) return;
  float s = 0;
  for (int j = 0; j < m; ++j) s += a[at.i * m + j];
  o[at.i] = s;
}

// LIST: byDefault: swap-axes: not tried, because an initializer or a default argument reads its index
__device__ int column(int t = threadIdx.x) { return t; }
__global__ void byDefault(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < n && j < n) x[i * n + j] = column();
}

// LIST: copied: pack-blocks: not tried, because its shared memory cannot be copied
__global__ void copied(float *x) {
  __shared__ float s[32];
  auto at = [=](int j) { return s[j]; };
  s[threadIdx.x] = x[blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  x[blockIdx.x * 32 + threadIdx.x] = at(31 - threadIdx.x);
}

void launch(float *a, int *count, int n, Tiles tiles) {
  twice<<<(n + 255) / 256, 256>>>(a, a, a, n, n);
  shadow<<<(n + 255) / 256, 256>>>(a, a, count, n);
  clustered<<<(n + 511) / 512 * 2, 256>>>(a, n);
  converted<<<tiles, 256>>>(a);
  library<<<1024, 256>>>(a, n);
  member<<<(n + 255) / 256, 256>>>(a, a, n, n);
  byDefault<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(a, n);
  copied<<<n, 32>>>(a);
}
