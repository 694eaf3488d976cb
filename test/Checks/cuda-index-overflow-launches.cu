// RUN: %check cuda-index-overflow %s --nvcc
#include <cstdint>

__global__ void planes(char *x, int side) {
  char *plane = x + blockIdx.x * side * side; // error unsafe: it is 8585740288 in thread 0 of block 2047
  // FIXED: char *plane = x + (size_t)blockIdx.x * side * side;
  plane[threadIdx.x] = 0;
}

__global__ void kept(char *x, int width) {
  int row = blockIdx.x;
  const int at = row * width + threadIdx.x; // error unsafe: every use of 'at' suits 64 bits
  // FIXED: const long long at = (long long)row * width + threadIdx.x;
  x[at] = 0;
}

__global__ void gather(char *table, const int *ids, int width) {
  table[ids[blockIdx.x] * width + threadIdx.x] = 0; // warning safe: its buffer has 8589934592 elements
}

__global__ void loaded(float *table, const int *ids, int width) {
  int64_t start = ids[blockIdx.x] * width; // note safe: widened to 'int64_t' only afterwards
  table[start] = 0;
}

__global__ void narrowed(float *x, int64_t stride) {
  int offset = blockIdx.x * stride; // note unsafe: is narrowed to 'int'
  // FIXED: int64_t offset = blockIdx.x * stride;
  x[offset + threadIdx.x] = 0;
}

__global__ void counter(float *x, size_t n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) // note unsafe: its bound 'n' has 64
    x[i] = 0;
  // FIXED: for (size_t i = blockIdx.x
}

__global__ void long_loop(char *x, int64_t n) {
  for (int k = 0; k < n; ++k) // error unsafe: its bound 'n' is 8589934592
    x[k] = 0;
}

__global__ void shares(int *first, int work) {
  int block = blockIdx.x;
  first[block] = block * work / gridDim.x; // note unsafe: before it is divided among the blocks
}

__global__ void strided(float *x, int stride) {
  int row = blockIdx.x;
  x += row * stride; // note safe: though its stride has 64
  *x = 0;
}

// Near misses.

__global__ void small(char *x, int side, int64_t stride, size_t n) {
  x[blockIdx.x * side * side] = 0;
  int offset = blockIdx.x * stride;
  x[offset] = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = 0;
}

__global__ void merely_possible(float *x, int n, int64_t columns) {
  x[blockIdx.x * n] = 0;
  for (int k = threadIdx.x; k < columns; k += blockDim.x)
    x[k] = 0;
}

__global__ void wraps_on_purpose(char *x) {
  x[blockIdx.x * 2654435761u >> 20] = 0;
  x[(threadIdx.x - 1) * 4 + 4] = 0;
}

void run(float *f, int *ids, size_t pitch, int n) {
  char *x, *spare;
  int side = 2048;
  cudaMalloc(&x, size_t(1) << 33);
  cudaMalloc(&spare, side * side * side * sizeof(char)); // error safe: it is 8589934592
  planes<<<side, 256>>>(x, side);
  kept<<<1 << 20, 256>>>(x, 4096);
  gather<<<64, 256>>>(x, ids, 4096);
  long_loop<<<1, 1>>>(x, int64_t(1) << 33);
  strided<<<n, 1>>>(f, pitch / sizeof(float));
  small<<<64, 256>>>(x, 512, 4096, 1 << 20);
  wraps_on_purpose<<<64, 256>>>(x);
}
