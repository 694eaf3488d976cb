// RUN: %check cuda-uninitialized-read %s

__global__ void never_cleared(const int *keys, int *out) {
  __shared__ int bins[64];
  atomicAdd(&bins[keys[threadIdx.x]], 1); // error manual: 'bins' is read before anything has written it
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

__global__ void last_block(const float *in, float *out, int n) {
  __shared__ float s[64];
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n)
    s[threadIdx.x] = in[i];
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) {
    if (threadIdx.x < half)
      s[threadIdx.x] += s[threadIdx.x + half]; // error manual: which no thread of block 1 has written
    __syncthreads();
  }
  if (threadIdx.x == 0)
    out[blockIdx.x] = s[0];
}

__global__ void local_sum(const float *in, float *out, int n) {
  float sum;
  for (int k = 0; k < n; ++k)
    sum += in[k]; // warning manual: give 'sum' a first value
  out[threadIdx.x] = sum;
}

__global__ void any_size(const float *in, float *out, int n) {
  __shared__ float s[64];
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n)
    s[threadIdx.x] = in[i];
  __syncthreads();
  if (threadIdx.x == 0)
    out[blockIdx.x] = s[0] + s[63]; // warning manual: of a partly filled last block
}

// Near misses.

__global__ void clamped_loop(float *x, int n) {
  float sums[4];
  for (int k = 0; k < 4; ++k)
    sums[k] = x[k];
  int end = 4;
  if (end > n)
    end = n;
  for (int k = 0; k < end; ++k)
    x[threadIdx.x * 4 + k] = sums[k];
}

__global__ void dropped(const float *in, float *out) {
  __shared__ float s[65];
  s[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float right = s[threadIdx.x + 1];
  if (threadIdx.x < 63)
    out[threadIdx.x] = right;
}

__device__ void fill(float *s, int n) {
  for (int k = threadIdx.x; k < n; k += blockDim.x)
    s[k] = 0;
}
__global__ void filled(const int *order, float *out, int n) {
  __shared__ float a[512], b[64], c[64];
  fill(a, n);
  b[order[threadIdx.x]] = 1;
  memset(&c[threadIdx.x], 0, sizeof(float));
  __syncthreads();
  out[threadIdx.x] = a[400 + threadIdx.x] + b[threadIdx.x] + c[threadIdx.x];
}

__global__ void only_a_race(float *out) {
  __shared__ float s;
  if (threadIdx.x > 0)
    out[threadIdx.x] = s;
  else
    s = 1;
}

void run(float *x, int *i, int n) {
  never_cleared<<<1, 64>>>(i, i);
  last_block<<<2, 64>>>(x, x, 100);
  local_sum<<<1, 64>>>(x, x, n);
  any_size<<<(n + 63) / 64, 64>>>(x, x, n);
  dropped<<<1, 64>>>(x, x);
  filled<<<1, 64>>>(i, x, n);
  only_a_race<<<1, 64>>>(x);
}

__global__ void copied_by_assembly(int *out, const int4 *in) {
  __shared__ int stage[4];
  unsigned address = __cvta_generic_to_shared(stage);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(address), "l"(in));
  __syncthreads();
  out[threadIdx.x] = stage[0];
}
