// RUN: %check cuda-missing-bounds-check %s --nvcc
#include <cassert>

__global__ void unguarded(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // FIXED: if (i >= n) return;
  x[i] = 0; // error unsafe: in thread 232 of block 3, 'x[i]' is element 1000 of a buffer that has 1000
}

__global__ void off_by_one(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > n) return;
  // FIXED: if (i >= n) return;
  x[i] = 0; // error unsafe: i >= n
}

__global__ void small_array(float *x) {
  __shared__ float s[128];
  s[threadIdx.x] = x[0]; // error manual: of a shared array that has 128
}

__global__ void small_pool(double *x) {
  extern __shared__ double pool[];
  pool[threadIdx.x] = x[0]; // error manual: that has 128
}

__global__ void any_size(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = n; // warning unsafe: the grid is rounded up along x
}

__global__ void late(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = x[i]; // warning manual: must still reach a barrier
  __syncthreads();
  if (i < n)
    y[i] = v;
}

__global__ void any_size_off_by_one(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n)
    x[i] = 0; // warning unsafe: the test lets an extra thread reach
}

__global__ void columns_only(float *x, int width, int height) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width)
    x[row * width + column] = 0; // warning manual: along y
}

__global__ void both_for_either(float *x, int width, int height) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width && row >= height)
    return;
  x[row * width + column] = 0; // warning manual: the test lets an extra thread reach
}

__global__ void warp_per_row(float *x, int rows, int width) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  for (int k = threadIdx.x; k < width; k += 32)
    x[row * width + k] = 0; // warning manual: the grid is rounded up along x
}

__global__ void four_each(float *x, int n) {
  ((float4 *)x)[blockIdx.x * blockDim.x + threadIdx.x] = float4(); // warning manual: rounded up
}

__global__ void transposes(float *x, int rows, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i % width * rows + i / width] = 0; // warning manual: rounded up
}

__global__ void fills_tensor(float *x) {
  x[blockIdx.x * blockDim.x + threadIdx.x] = 0; // warning manual: rounded up
}

__global__ void never_launched(const int *keys, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int key = keys[i]; // note unsafe: is read before its index is tested
  if (i >= n)
    return;
  y[i] = key;
}

// Near misses.

__global__ void two_sizes(const float *x, float *y, float *z, int m) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = x[i];
  y[i] = v;
  if (i < m)
    z[i] = v;
}

__global__ void inner_cells(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = x[i];
  if (i < n - 1)
    y[i] = v;
}

__global__ void wraps_around(float *x, int rows, int width) {
  x[(blockIdx.x * blockDim.x + threadIdx.x) / width % rows] = 0;
}

__global__ void partial_sums(float *sums, int n) { sums[blockIdx.x * 256 + threadIdx.x] = n; }

__global__ void guarded(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[min(i, n - 1)] = 0;
  if (i < n)
    x[i] = 1;
}

__global__ void guarded_array(float *x, int n) {
  __shared__ float s[128];
  if (threadIdx.x < n)
    s[threadIdx.x] = x[0];
}

__global__ void padded(float *x, int n) { x[blockIdx.x * blockDim.x + threadIdx.x] = n; }
__global__ void multiple(float *x, int n) { x[blockIdx.x * blockDim.x + threadIdx.x] = n; }

static int blocks_for(int n) { return (n + 255) / 256; }

void known() {
  float *x;
  cudaMalloc(&x, 1000 * sizeof(float));
  unguarded<<<blocks_for(1000), 256>>>(x, 1000);
  off_by_one<<<blocks_for(1000), 256>>>(x, 1000);
  guarded<<<blocks_for(1000), 256>>>(x, 1000);
  small_array<<<1, 256>>>(x);
  small_pool<<<1, 256, 256 * sizeof(float)>>>((double *)x);
}

void unknown(float *given, int n, int m) {
  float *exact, *roomy;
  int blocks = (n + 255) / 256;
  cudaMalloc(&exact, n * sizeof(float));
  cudaMalloc(&roomy, blocks * 256 * sizeof(float));
  any_size<<<blocks, 256>>>(exact, n);
  late<<<blocks, 256>>>(given, exact, n);
  any_size_off_by_one<<<blocks, 256>>>(given, n);
  columns_only<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(given, n, m);
  both_for_either<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(given, n, m);
  guarded<<<blocks, 256>>>(exact, n);
  guarded_array<<<1, 256>>>(exact, n);
  padded<<<blocks, 256>>>(roomy, n);
}

void asserted(float *x, int n) {
  assert(n % 256 == 0);
  multiple<<<(n + 255) / 256, 256>>>(x, n);
}

struct Tensor {
  template <class T> T *data_ptr() const;
};

void shapes(float *x, const Tensor &t, int n, int width) {
  warp_per_row<<<(n + 3) / 4, dim3(32, 4)>>>(x, n, width);
  four_each<<<(n + 1023) / 1024, 256>>>(x, n);
  transposes<<<(n * width + 255) / 256, 256>>>(x, n, width);
  fills_tensor<<<(n + 255) / 256, 256>>>(t.data_ptr<float>());
  wraps_around<<<(n * width + 255) / 256, 256>>>(x, n, width);
  partial_sums<<<(n + 1023) / 1024, 256>>>(x, n);
}

// A bound on the columns is none on the index of a pixel.
__global__ void early_pixel(float *out, const float *in, int pitch, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int at = y * pitch + x;
  float value = in[at]; // note manual: is read before its index is tested
  if (x < width && y < height)
    out[at] = value;
}

__global__ void even_cells(float *out, int n) {
  int at = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  out[at] = 0; // warning manual: the grid is rounded up
}
void launch_even_cells(float *out, int n) { even_cells<<<(n + 255) / 256, 256>>>(out, n); }

__global__ void secondHalf(float *q, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n && i < 2 * n) q[i] = 0;
}
void launchSecondHalf(float *q, int n) { secondHalf<<<(n + 31) / 32, 32>>>(q, n); }

// A group's threads go through its items together, and all store each result.
__global__ void in_groups(bool *found, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x / 16 * 16;
  if (first >= n)
    return;
  int count = n - first < 16 ? n - first : 16;
  for (int i = 0; i < count; ++i)
    found[first + i] = true;
}
void run_in_groups(bool *found, int n) { in_groups<<<(n + 127) / 128, 128>>>(found, n); }

__global__ void one_too_many(unsigned *starts, size_t first, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > n)
    return;
  starts[first + i]++; // warning manual: the test lets an extra thread reach
}

void any_block(unsigned *starts, size_t first, size_t n, size_t threads) {
  one_too_many<<<(n + threads - 1) / threads, threads>>>(starts, first, n);
}
