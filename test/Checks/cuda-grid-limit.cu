// RUN: %check cuda-grid-limit %s
#include <algorithm>
#include <cstdio>

__global__ void kernel() {}
__global__ void __launch_bounds__(128) bounded() {}

static void launch_rows(int rows) {
  dim3 grid;
  grid.y = rows;
  kernel<<<grid, 32>>>(); // error manual: the grid's y is 70000, but ends at 65535
}

template <int Side> void launch_tile() {
  kernel<<<1, dim3(Side, Side)>>>(); // error manual: the block has 4096 threads
}

void refused(int rows, int planes) {
  launch_rows(70000);
  launch_tile<64>();
  kernel<<<100 / 256, 256>>>(); // error manual: the grid's x is 0
  kernel<<<1, dim3(1, 1, 128)>>>(); // error manual: the block's z is 128, but ends at 64
  bounded<<<1, 256>>>(); // error manual: '__launch_bounds__' allows 128
  cudaLaunchKernel((void *)kernel, dim3(1, 1, 70000), 32, nullptr, 0, 0); // error manual: the grid's z is 70000
  kernel<<<dim3(1, ceil(1e7 / 128)), 128>>>(); // error manual: the grid's y is 78125
  if (planes > 65535)
    return;
  kernel<<<dim3(1, rows, planes), 32>>>(); // note manual: test y too
}

void capped(int rows, int planes) {
  kernel<<<dim3(1, rows, std::min(planes, 65535)), 32>>>(); // note manual: cap y too
  kernel<<<dim3(1, rows < 65535 ? rows : 65535, planes), 32>>>(); // note manual: cap z too
  kernel<<<dim3(1, rows / std::min(planes, 8), std::min(planes, 65535)), 32>>>(); // note manual: cap y too
  kernel<<<dim3(1, std::min(rows, 1024), std::min(planes, 65535)), 32>>>();
}

void configured() {
  cudaLaunchConfig_t config = {};
  config.gridDim = 1;
  config.blockDim = dim3(64, 32);
  cudaLaunchKernelEx(&config, kernel); // error manual: the block has 2048 threads
  config.blockDim.y = 16;
  cudaLaunchKernelEx(&config, kernel);
}

// Near misses.

void fine(int rows, int planes, const char *text) {
  kernel<<<dim3(70000, 65535, 65535), dim3(32, 32)>>>();
  kernel<<<dim3(1, rows, planes), 32>>>();
  int blocks = 0;
  if (blocks > 0)
    kernel<<<blocks, 32>>>();
  sscanf(text, "%d", &blocks);
  kernel<<<blocks, 32>>>();
  int counted = 0;
  for (int k = 0; k < rows; ++k)
    if (k % 1000 == 999)
      ++counted;
  kernel<<<counted, 32>>>();
  int threads = 4096;
  while (threads > 1024)
    threads /= 2;
  kernel<<<1, threads>>>();
  if (rows <= 65535 && planes <= 65535)
    kernel<<<dim3(1, rows, planes), 32>>>();
}

// Sizes for devices that allow more.
__global__ void portable() {}
template <int Threads> void launch_with() {
  portable<<<1, Threads>>>();
}
void pick(int most_threads, int vendor) {
  if (most_threads >= 2048)
    portable<<<1, 2048>>>();
  if (vendor == 1)
    portable<<<1, 1536>>>(); // error manual
  if (vendor == 2)
    launch_with<4096>();
  else
    launch_with<256>();
}

// No other device allows an empty grid, or more than the kernel's own bound.
template <int Items> void launch_for() {
  portable<<<Items / 256, 256>>>(); // error manual: the grid's x is 0
}
template <int Threads> void launch_bounded() {
  bounded<<<1, Threads>>>(); // error manual: '__launch_bounds__' allows 128
}
void pick_badly(int kind) {
  if (kind == 1) {
    launch_for<128>();
    launch_bounded<256>();
  } else {
    launch_for<512>();
    launch_bounded<64>();
  }
}

__global__ void either_order(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

void swapped(float *x, int n) {
  either_order<<<256, (n + 255) / 256>>>(x); // warning manual: a launch names its grid first
  either_order<<<(n + 255) / 256, 256>>>(x);
  either_order<<<4, (n + 3) / 4>>>(x);
}
