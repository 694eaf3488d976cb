// RUN: %check cuda-index-overflow %s --nvcc
// With sizes that are not known, an offset is reported only if the code shows that it is meant to be large.
#include <cstdint>

struct Tensor {
  int64_t stride(int) const;
};

__global__ void wide_bound(float *x, int64_t n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x; // note unsafe: though its bound has 64
  // FIXED: size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}

__global__ void twin(const float *x, float *y, int width) {
  int row = blockIdx.x;
  y[row * width] = x[(int64_t)row * width]; // note safe: the same product has 64 elsewhere
}

__global__ void wide_row(float *x, const int64_t *slots, int width) {
  const int slot = slots[blockIdx.x];
  x[slot * width] = 0; // note safe: its row has 64 before it is narrowed
}

__global__ void strided(float *x, int stride) {
  int row = blockIdx.x;
  x[row * stride] = 0; // note safe: its stride has 64 before it is narrowed
}

__device__ void clear(float *x, int at) { x[at] = 0; }

__global__ void narrowed(float *x, int64_t stride) {
  int at;
  at = blockIdx.x * stride; // note manual: is narrowed to 'int'
  x[at] = 0;
  clear(x, blockIdx.x * stride + 1); // note manual: is narrowed to 'int'
}

__global__ void loops(float *x, size_t n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (i < n) { // note unsafe: its bound 'n' has 64
    x[i] = 0;
    i += gridDim.x * blockDim.x;
  }
}

// Near misses.

__global__ void small_bound(float *x, int n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}

__global__ void widened_bound(float *x, size_t n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}

__global__ void small_buffer(float *x, int width) {
  long at = blockIdx.x * width;
  x[at] = 0;
}

__global__ void other_product(const float *x, float *y, int width, int kept) {
  int row = blockIdx.x;
  y[row * kept] = x[(int64_t)row * width];
}

__global__ void counted_in_int(float *x, size_t n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}

__global__ void image(float *x, int pitch) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  x[row * pitch] = 0;
}

__global__ void row_number(float *x, int height, int pitch) {
  int z = blockIdx.x;
  x[(size_t)(z * height + threadIdx.y) * pitch] = 0;
}

template <class T> __global__ void initializes(T *x, int width) {
  int at = blockIdx.x * width;
  T made(at, 1);
}

int blocks_for(int n);

void launch_others(float *x, size_t n, int rows) {
  counted_in_int<<<blocks_for(n), 256>>>(x, n);
  size_t pitch;
  cudaMallocPitch(&x, &pitch, 4096, rows);
  image<<<dim3(1, rows), dim3(16, 16)>>>(x, pitch / sizeof(float));
}

static void launch_strided(float *x, int stride, int rows) { strided<<<rows, 1>>>(x, stride); }

void run(float *x, const Tensor &t, int rows, int width) {
  launch_strided(x, static_cast<int>(t.stride(0)), rows);
  size_t n = rows, bytes = rows * width * sizeof(float);
  widened_bound<<<(n + 255) / 256, 256>>>(x, n);
  float *own;
  cudaMalloc(&own, bytes);
  small_buffer<<<rows, 1>>>(own, width);
}

using index_t = unsigned;
__global__ void chosen_width(float *x, index_t stride) {
  index_t row = blockIdx.x;
  x[row * stride] = 0; // note unsafe: its stride has 64
}
void launch_chosen(float *x, size_t pitch, int rows) { chosen_width<<<rows, 1>>>(x, pitch / sizeof(float)); }
