// RUN: %check cuda-divergent-barrier %s

__device__ int2 where() { return make_int2(blockIdx.x, threadIdx.x); }

__global__ void members(float *x, int n) {
  int2 at = where();
  if (at.x < n)
    __syncthreads();
  if (at.y < n)
    __syncthreads(); // note manual
}

__global__ void bounds(float *x, int n) {
  for (int i = threadIdx.x; i < ((n + 255) & ~255); i += 256)
    __syncthreads();
  for (int i = threadIdx.x; i < ((n + 127) & ~127); i += 256)
    __syncthreads(); // note manual
}

__global__ void only_the_last_block(float *x, int n) {
  if (blockIdx.x * blockDim.x + threadIdx.x < n)
    __syncthreads(); // note manual
}

__global__ void one_warp(int *x) {
  while (__any_sync(~0u, x[threadIdx.x]-- > 0))
    __syncthreads();
}

__global__ void two_warps(int *x) {
  while (__any_sync(~0u, x[threadIdx.x]-- > 0))
    __syncthreads(); // note manual
}

void run(float *x, int *i, int n) {
  bounds<<<1, 256>>>(x, n);
  only_the_last_block<<<4, 256>>>(x, 1000);
  one_warp<<<1, 32>>>(i);
  two_warps<<<1, 64>>>(i);
}
