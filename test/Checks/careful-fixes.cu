// Fixes that must keep a sign, a size or an order.
// RUN: %check cuda-atomic-contention,cuda-byte-count,cuda-index-overflow,cuda-missing-fence,cuda-shared-race %s --nvcc

// The code tests for a value below zero.
namespace signs {
__global__ void window(const float *in, float *out, size_t n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) { // note unsafe: long long i
    float s = 0;
    for (int k = 0; k < 4; ++k)
      if (i - k >= 0) s += in[i - k];
    out[i] = s;
  }
}
__global__ void delta(const float *in, float *out, size_t n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x; // note unsafe: long long i
  if (i < n) out[i] = in[i] - (i - 1 >= 0 ? in[i - 1] : 0.f);
}
__global__ void rows(const float *in, float *out, size_t stride) {
  int row = blockIdx.x;
  int above = (row - 1) * stride; // note unsafe: long long above
  out[row * stride + threadIdx.x] = above >= 0 ? in[above + threadIdx.x] : 0.f;
}
}

// One '*' would give the size of a row.
namespace rows {
double host[64][64];
void fetch(const double *dev, int count) {
  cudaMemcpy(host, dev, count * sizeof(float), cudaMemcpyDeviceToHost); // warning unsafe: sizeof(**host)
}
}

// 'min' has no form for 'size_t' and 'int'.
namespace overloads {
__global__ void part(float *x, int n) {
  int begin = blockIdx.x * n / gridDim.x; // note unsafe: (size_t)blockIdx.x * n
  int end = min((blockIdx.x + 1) * n / gridDim.x, n); // note manual: no form for 64 bits
  for (int i = begin + threadIdx.x; i < end; i += blockDim.x) x[i] = 0;
}
}

// No shared memory is left for the sums of the warps.
namespace full {
__global__ void lookup(const float *table, const unsigned *key, float *total) {
  __shared__ float tile[12288];
  for (int j = threadIdx.x; j < 12288; j += 256) tile[j] = table[j];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(total, tile[key[i]]); // note unsafe: sum in each warp
}
void run(float *table, unsigned *key, float *total, int blocks) { lookup<<<blocks, 256>>>(table, key, total); }
}

// The slot and the limit would still come from a plain read.
namespace counts {
__global__ void append(const int *v, int *out) {
  __shared__ int count, list[256];
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  if (v[threadIdx.x] > 0) {
    int *slot = list + count;
    *slot = v[threadIdx.x];
    count++; // warning manual: would still race
  }
  __syncthreads();
  if (threadIdx.x < count) out[threadIdx.x] = list[threadIdx.x];
}
__global__ void capped(const int *v, int *out) {
  __shared__ int count, list[64];
  if (threadIdx.x == 0) count = 0;
  if (threadIdx.x < 64) list[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  if (v[threadIdx.x] > 0 && count < 64) count++; // warning manual: would still race
  __syncthreads();
  if (threadIdx.x < count) out[threadIdx.x] = list[threadIdx.x];
}
void run(int *v, int *out) { append<<<1, 256>>>(v, out); capped<<<1, 256>>>(v, out); }
}

// A fence ahead of the 'if' would come before the store.
namespace fences {
__device__ bool publish(float *parts, float v) { parts[blockIdx.x] = v; return true; }
__global__ void total(float *parts, unsigned *done, float *out, const float *in) {
  if (threadIdx.x == 0 && publish(parts, in[blockIdx.x]) && atomicAdd(done, 1) == gridDim.x - 1) { // warning manual: share a statement
    float sum = 0;
    for (int b = 0; b < gridDim.x; ++b) sum += parts[b];
    *out = sum;
  }
}
}
