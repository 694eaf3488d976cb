// RUN: %check cuda-shuffle-mask %s

__global__ void short_mask(int *x) {
  x[threadIdx.x] = __ballot_sync(0xffff, x[threadIdx.x]); // error manual: lane 16 calls '__ballot_sync'
}

__device__ float warp_sum(float v) {
  for (int step = 16; step > 0; step /= 2)
    v += __shfl_down_sync(~0u, v, step); // error manual: names lane 8, which does not make the call
  return v;
}
__global__ void few_callers(float *x) {
  if (threadIdx.x < 8)
    x[0] = warp_sum(x[threadIdx.x]);
  __syncthreads();
}

__global__ void tail(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = __shfl_xor_sync(~0u, x[i], 1); // warning manual: the last warp can hang
  __syncthreads();
}

__global__ void absent_source(float *x) {
  if (threadIdx.x % 32 < 16)
    x[threadIdx.x] = __shfl_xor_sync(0xffff, x[threadIdx.x], 16); // error manual: lane 0 reads from lane 16
}

// Near misses.

__global__ void fine(float *x, int n) {
  float v = x[threadIdx.x];
  unsigned mask = __ballot_sync(~0u, threadIdx.x < n);
  if (threadIdx.x < n)
    v += __shfl_down_sync(mask, v, 1);
  if (threadIdx.x % 32 < 16)
    v += __shfl_down_sync(0xffff, v, 8);
  if (threadIdx.x % 2)
    v += __shfl_sync(~0u, v, 0);
  else
    v -= __shfl_sync(~0u, v, 0);
  v += __shfl_sync(0xffffu << (threadIdx.x & 16), v, 0, 16);
  __syncthreads();
  if (threadIdx.x >= 40)
    return;
  x[threadIdx.x] = __shfl_sync(~0u, v, 0);
}

__global__ void small_block(float *x) {
  x[threadIdx.x] = __shfl_sync(0xffff, x[threadIdx.x], 0) + __shfl_sync(~0u, x[threadIdx.x], 1);
  __syncthreads();
}

void run(float *x, int *i, int n) {
  short_mask<<<1, 32>>>(i);
  few_callers<<<1, 256>>>(x);
  tail<<<(n + 255) / 256, 256>>>(x, n);
  absent_source<<<1, 64>>>(x);
  fine<<<1, 64>>>(x, n);
  small_block<<<1, 16>>>(x);
}

__global__ void whole_warps(float *x, int size) {
  const int workers = size == 128 ? 64 : 512;
  int i = blockIdx.x * 512 + threadIdx.x;
  if (i < workers)
    x[i] += __shfl_down_sync(~0u, x[i], 1);
  __syncthreads();
}
void launch_whole_warps(float *x, int size) { whole_warps<<<size, 512>>>(x, size); }

__global__ void twoKindsOfBlock(float *x, int n, int split) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (blockIdx.x < split) {
    if (i >= n) return;
    x[i] = __shfl_down_sync(~0u, x[i], 1);
  } else {
    __syncthreads();
  }
}
void launchTwoKinds(float *x, int n, int split) { twoKindsOfBlock<<<(n + 255) / 256, 256>>>(x, n, split); }
