// Code that runs, or may run in another build, where a rewrite does not look.
// RUN: warplint-rewrite %s -- -arch=sm_90 | FileCheck %s
#include <cstdio>
#include <cub/block/block_scan.cuh>

// CHECK: callback: block-order: not tried, because it has assembly or a call that may depend on the block's place
struct Prefix {
  const int *carry;
  __device__ int operator()(int) { return carry[blockIdx.x * gridDim.y + blockIdx.y]; }
};
__global__ void callback(int *out, const int *in, const int *carry, int w) {
  using Scan = cub::BlockScan<int, 128>;
  __shared__ Scan::TempStorage temp;
  int i = blockIdx.x * w + blockIdx.y * 128 + threadIdx.x;
  int v = in[i];
  Prefix prefix{carry};
  Scan(temp).InclusiveSum(v, v, prefix);
  out[i] = v;
}

// CHECK: trailing: aligned-records: not tried, because a preprocessor directive lies inside
__global__ void trailing(float *out, const float *in, int n, int *count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  out[2 * i] = in[2 * i];
  out[2 * i + 1] = in[2 * i + 1];
#ifdef COUNT
  atomicAdd(count, 1);
#endif
}

// CHECK: chained: block-order: not tried, because its blocks may wait for each other
__global__ void chained(int *out, const int *in, int *turn, int *sum, int w) {
  if (threadIdx.x == 0) {
    int me = blockIdx.y * gridDim.x + blockIdx.x;
    while (atomicAdd(turn, 0) != me) {}
    int before = atomicAdd(sum, in[blockIdx.x * w + blockIdx.y]);
    out[blockIdx.x * w + blockIdx.y] = before;
    atomicAdd(turn, before >= 0);
  }
  __syncthreads();
}

// CHECK: biased: block-order: not tried, because a branch of an '#if' that was not taken uses 'ROW'
#define ROW blockIdx.x
__global__ void biased(float *out, const float *in, const float *bias, int w) {
  int i = blockIdx.x * w + blockIdx.y * blockDim.x + threadIdx.x;
  float v = in[i];
#ifdef BIAS
  v += bias[ROW];
#endif
  out[i] = v;
}

// CHECK: destroyed: restrict: not tried, because it has a destructor
struct Sum {
  float *to, value;
  __device__ ~Sum() { *to += value; }
};
__global__ void destroyed(float *out, const float *in, float *total) {
  {
    Sum s{total, in[0]};
    out[0] = s.value;
  }
  out[1] = in[0];
}

// CHECK: named: aligned-records: not tried, because it uses its own name
__global__ void named(float *out, const float *in, int n) {
  int i = threadIdx.x;
  if (n == 0) printf("%s: empty\n", __func__);
  if (i >= n) return;
  out[2 * i] = in[2 * i];
  out[2 * i + 1] = in[2 * i + 1];
}

// CHECK: helped: block-order: not tried, because a branch of an '#if' that was not taken uses 'row'
__device__ int row() { return blockIdx.x; }
__global__ void helped(float *out, const float *in, const float *bias, int w) {
  int i = blockIdx.x * w + blockIdx.y * blockDim.x + threadIdx.x;
  float v = in[i];
#ifdef BIAS
  v += bias[row()];
#endif
  out[i] = v;
}

// CHECK: harmless: restrict:all
struct Plain {
  float value;
  __device__ ~Plain() {}
};
__global__ void harmless(float *out, const float *in) {
  Plain p{in[threadIdx.x]};
  out[threadIdx.x] = p.value;
}

// Hints to the compiler need no model.
// CHECK: jumps: launch-bounds:blocks=
// CHECK: jumps: restrict: not tried, because it has a 'goto'
// CHECK: jumps: unroll:by=8
__global__ void jumps(float *out, const float *in, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    if (in[i] < 0) goto done;
    sum += in[i];
  }
done:
  out[threadIdx.x] = sum;
}

// CHECK: binned: private-table:entries=256 [other-builds]
#define BINS 256
__device__ void count(int *bin) { atomicAdd(bin, 1); }
__global__ void binned(const int *x, int *h) { count(&h[x[threadIdx.x] & (BINS - 1)]); }
