// Seeding a random state writes to it.
// RUN: %check cuda-missing-bounds-check %s --nvcc

#include <curand_kernel.h>

__global__ void seed_all(curandState *states) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(1, i, 0, &states[i]); // error manual: is element 1000 of a buffer that has 1000
}

__global__ void seed_some(curandState *states, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    curand_init(1, i, 0, &states[i]);
}

void run() {
  curandState *states;
  cudaMalloc(&states, 1000 * sizeof(curandState));
  seed_all<<<4, 256>>>(states);
  seed_some<<<4, 256>>>(states, 1000);
}
