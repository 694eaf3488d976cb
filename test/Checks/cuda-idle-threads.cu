// RUN: %check cuda-idle-threads %s --nvcc
// RUN: (warplint --checks=-*,cuda-idle-threads %s -- -arch=sm_90 || true) | FileCheck %s --check-prefix=TEXT
// TEXT: new launch: gridDim.x is worked out by the host, blockDim.y is worked out by the host{{$}}

__global__ void one_each(float *x, int n) { x[blockIdx.x] *= 2; }

__global__ void small_tiles(float *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    image[y * width + x] *= 2;
}

__global__ void too_many(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] *= 2;
}

__global__ void all_blocks(float *x, const float *y, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[i] = y[i];
}

__global__ void all_rows(float *x, const float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = y[i];
}

__global__ void init_items(float *x) { x[blockIdx.x] = 0; }

__global__ void one_block(float *x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[i] *= 2;
}

template <int> __global__ void long_walk(float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] *= 2;
}

void slow(float *x, float *y, int n, int width, int height) {
  one_each<<<n, 1>>>(x, n); // warning unsafe: a block of 1 thread leaves 31 lanes of its warp idle
  small_tiles<<<dim3((width + 3) / 4, (height + 3) / 4), dim3(4, 4)>>>(x, width, height); // note unsafe: a block of 16 threads
  too_many<<<n, 256>>>(x, n); // warning manual: 256 times as many threads along x
  all_blocks<<<(n + 255) / 256, 256>>>(x, y, n); // warning manual: never reads 'blockIdx.x', so all blocks along x do the same work
  all_rows<<<(n + 31) / 32, dim3(32, 8)>>>(x, y, n); // warning manual: never reads 'threadIdx.y'
  one_block<<<1, 256>>>(x, n); // note manual: it matters only for many thousands of items
  long_walk<0><<<1, 256>>>(x, 1 << 20); // warning manual: all multiprocessors but one are idle
  init_items<<<n, 1>>>(x); // note unsafe: only if the kernel runs often
}

// Near misses.

__global__ void few(float *x) { x[blockIdx.x] *= 2; }
__global__ void counted(int *count) { atomicAdd(count, 1); }
__global__ void whole_warps(float *x) { x[blockIdx.x * 32 + threadIdx.x] *= 2; }
template <int Threads> __global__ void fitted(float *x) { x[blockIdx.x * Threads + threadIdx.x] = 0; }

__global__ void together(float *x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[i] *= 2;
  __syncthreads();
  x[threadIdx.x] += x[n - 1];
}

void fine(float *x, int *count, int n) {
  long_walk<1><<<1, 256>>>(x, 1000);
  together<<<1, 256>>>(x, 1 << 20);
  fitted<1><<<n, 1>>>(x);
  fitted<64><<<n, 64>>>(x);
  few<<<100, 1>>>(x);
  few<<<1, 1>>>(x);
  counted<<<n, 256>>>(count);
  whole_warps<<<n, 32>>>(x);
}
