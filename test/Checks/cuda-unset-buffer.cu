// RUN: %check cuda-unset-buffer %s --nvcc

#include <curand_kernel.h>

__device__ int position() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void sum(const float *x, float *total, int n) {
  if (position() < n)
    atomicAdd(total, x[position()]);
}

__global__ void accumulate(float *y, const float *x) { y[position()] += x[position()]; }

__global__ void draw(curandState *states, float *x) {
  curandState local = states[position()];
  x[position()] = curand_uniform(&local);
  states[position()] = local;
}

static void start(const float *x, float *total, int n) { sum<<<4, 256>>>(x, total, n); }

void unset(float *x, int n) {
  float *total, *y, *other, *input;
  curandState *states;
  cudaMalloc(&total, sizeof(float));
  // FIXED: cudaMalloc(&total, sizeof(float));
  // FIXED-NEXT: cudaMemset(total, 0, sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  cudaMalloc(&other, sizeof(float));
  cudaMalloc(&input, n * sizeof(float));
  cudaMalloc(&states, n * sizeof(curandState));
  sum<<<4, 256>>>(x, total, n); // warning unsafe: nothing has set 'total' since 'cudaMalloc', which does not clear it, and the kernel updates it
  for (int k = 0; k < n; ++k)
    accumulate<<<4, 256>>>(y, x); // warning unsafe: nothing has set 'y'
  start(x, other, n); // warning unsafe: nothing has set 'other'
  accumulate<<<4, 256>>>(x, input); // warning manual: the kernel reads it
  draw<<<4, 256>>>(states, x); // warning manual: nothing has set 'states'
}

// Near misses.

__global__ void clear_first(float *y, const float *x, int n) {
  y[position()] = 0;
  for (int k = 0; k < n; ++k)
    y[position()] += x[k];
}

__global__ void optional(float *y, const float *bias, bool has_bias) {
  if (has_bias)
    y[position()] += bias[position()];
}

__global__ void copy(float *to, const float *from) { to[position()] = from[position()]; }
void prepare(float *x);

static void clear_and_start(const float *x, float *total, int n) {
  cudaMemset(total, 0, sizeof(float));
  start(x, total, n);
}

void fine(float *x, int n) {
  float *a, *b, *c, *d, *e, *f, *g, *h, *i;
  cudaMalloc(&a, n);
  cudaMalloc(&b, n);
  cudaMalloc(&c, n);
  cudaMalloc(&d, n);
  cudaMalloc(&e, n);
  cudaMalloc(&f, n);
  cudaMalloc(&g, n);
  cudaMalloc(&h, n);
  cudaMalloc(&i, n);
  cudaMemset(a, 0, n);
  sum<<<4, 256>>>(x, a, n);
  clear_first<<<4, 256>>>(b, x, n);
  optional<<<4, 256>>>(x, c, false);
  prepare(d);
  sum<<<4, 256>>>(x, d, n);
  for (int k = 0; k < n; ++k) {
    if (k > 0)
      accumulate<<<4, 256>>>(x, e);
    copy<<<4, 256>>>(e, x);
  }
  float *alias = f;
  copy<<<4, 256>>>(f, x);
  accumulate<<<4, 256>>>(x, alias);
  clear_and_start(x, g, n);
#ifdef CLEAR
  cudaMemset(h, 0, n);
#endif
  sum<<<4, 256>>>(x, h, n);
  clear_first<<<4, 256>>>(i, i, n);
}
