// RUN: %check cuda-index-overflow %s --nvcc
#include <cstdint>

__global__ void classic(float *data, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x; // note unsafe: wrapping around
  // FIXED: size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    data[i] = 0;
}

__device__ int64_t offset(int row, int width, int column) {
  return row * width + column; // note safe: overflows from 2^31 on
  // FIXED: return (int64_t)row * width + column;
}

__global__ void casts(float *data, int width, int depth) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  data[offset(row, width, 1)] = 0;
  data[(size_t)(row * width)] = 1; // note safe
  // FIXED: data[(size_t)row * width] = 1;
  data[2 * static_cast<int64_t>(row * width + 1)] = 2; // note safe
  // FIXED: data[2 * ((int64_t)row * width + 1)] = 2;
  long long cell = depth * width * row; // note safe
  // FIXED: long long cell = (long long)depth * width * row;
  cell += (row + 1) * width; // note safe
  // FIXED: cell += (long long)(row + 1) * width;
  data[cell] = 3;
}

template <class T> __global__ void never_instantiated(T *data, int width) {
  int row = blockIdx.x;
  size_t start = row * width; // note safe
  data[start] = T();
}

// Near misses.
__global__ void fine(float *data, const int *keys, int width, int height) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  size_t wide = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  size_t in_block = threadIdx.y * blockDim.x + threadIdx.x;
  size_t bounded = blockIdx.y * blockDim.y + threadIdx.y;
  size_t sizes = width * height;
  size_t fields = row * 3;
  int end = row + 2;
  size_t span = (end - row) * width;
  size_t hash = row * 2654435761u;
  int bytes = row * width * sizeof(float);
  data[row * width] = wide + in_block + bounded + sizes + fields + hash + bytes;
}

template <int Tile> __global__ void tiled(float *data, size_t pitch) {
  int tile = blockIdx.x / 2;
  data[tile * Tile * pitch] = 0;
}

__global__ void strides(float *data, size_t n) {
  size_t stride = blockDim.x * gridDim.x;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
    data[i] = 0;
}

__global__ void tested(float *data, unsigned short pitch) {
  int row = blockIdx.x;
  if (row >= 4096)
    return;
  size_t at = row * pitch;
  data[at] = 0;
}

__global__ void small_grid(float *data) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = 0;
}

size_t on_host(float *data, int row, int width) {
  small_grid<<<128, 256>>>(data);
  return row * width;
}
