// A kernel that `main` launches once need not store its states back.
// RUN: %check cuda-random-state %s --nvcc

#include <curand_kernel.h>

__global__ void once(curandState *states, float *x) {
  curandState local = states[threadIdx.x];
  x[threadIdx.x] = curand_uniform(&local);
}

__global__ void often(curandState *states, float *x) {
  curandState local = states[threadIdx.x]; // warning unsafe: each launch draws the same numbers
  x[threadIdx.x] += curand_uniform(&local);
}

curandState *states;
float *x;

int main(int steps, char **) {
  once<<<1, 32>>>(states, x);
  for (int step = 0; step < steps; ++step)
    often<<<1, 32>>>(states, x);
}
