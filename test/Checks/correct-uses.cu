// Correct uses of cuRAND, copies, fills and `__restrict__`, and sums whose place moves.
// RUN: %check cuda-byte-count,cuda-loop-memory-accumulate,cuda-random-state,cuda-restrict-alias,cuda-small-copies %s
#include <curand_kernel.h>
#include <thrust/device_vector.h>

// The copy only looks ahead.
namespace ahead {
__global__ void weights(curandState *states, float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  curandState ahead = states[i];
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += curand_uniform(&ahead);
  for (int k = 0; k < n; ++k) x[k * 2048 + i] = curand_uniform(&states[i]) / sum;
}
void run(curandState *states, float *x, int n) {
  for (int s = 0; s < 100; ++s) weights<<<8, 256>>>(states, x, n);
}
}

// One branch draws, and the caller skips ahead.
namespace once {
__device__ float uniform(curandState s) { return curand_uniform(&s); }
__device__ float normal(curandState s) { return curand_normal(&s); }
__global__ void fill(float *x, int seed, bool gauss) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  curandState s;
  curand_init(seed, i, 0, &s);
  if (gauss) x[i] = normal(s);
  else x[i] = uniform(s);
}
__device__ void seedState(curandState *s) { curand_init(1, 0, 0, s); }
__global__ void start(curandState *states) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  seedState(&states[i]);
  skipahead_sequence(i, &states[i]);
}
}

// Each kernel writes one part of the buffer from the other.
namespace patterns {
__global__ void relax(float *__restrict__ out, const float *__restrict__ in, int n, int color) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1 && (i & 1) == color) out[i] = .5f * (in[i - 1] + in[i + 1]);
}
__global__ void mirror(float *__restrict__ upper, const float *__restrict__ lower, int n) {
  int r = blockIdx.y * 16 + threadIdx.y, c = blockIdx.x * 16 + threadIdx.x;
  if (r < c && c < n) upper[r * n + c] = lower[c * n + r];
}
void run(float *u, float *m, int n) {
  relax<<<(n + 255) / 256, 256>>>(u, u, n, 0);
  mirror<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(m, m, n);
}
}

// The loops have few rounds, or copy nothing.
namespace few {
__global__ void step(float *x) { x[threadIdx.x] = 1; }
void halo(float *d, float *h, int n, int steps) {
  for (int s = 0; s < steps; ++s) {
    step<<<1, 32>>>(d);
    for (int r = n - 2; r < n; ++r) cudaMemcpy(h + r * n, d + r * n, n * sizeof(float), cudaMemcpyDeviceToHost);
  }
}
void chunks(char *d, char *h, int steps) {
  const size_t all = 1 << 30, part = 1 << 28;
  for (int s = 0; s < steps; ++s) {
    step<<<1, 32>>>((float *)d);
    for (size_t at = 0; at < all; at += part) cudaMemcpy(h + at, d + at, part, cudaMemcpyDeviceToHost);
  }
}
void table(thrust::device_vector<float> &d, float **p, int n) {
  for (int i = 0; i < n; ++i) p[i] = (&d[i * 8]).get();
}
void batches(thrust::device_vector<float> &d, float **p, int n) {
  for (int s = 0; s < n; ++s) table(d, p, n);
}
void begin(int argc, char **) {
  halo(nullptr, nullptr, argc * 64, argc * 100);
  chunks(nullptr, nullptr, argc * 100);
}
}

// Each float does get these bits.
namespace pattern {
void clear(float *depth, int n) { cudaMemset(depth, 0x7f7f7f7f, n * sizeof(float)); }
}

// The loop advances the index.
namespace by_reference {
__device__ void sumRuns(float *out, const float *in, const bool *last, int n, int &pos) {
  for (int k = 0; k < n; ++k) {
    out[pos] += in[k];
    if (last[k]) ++pos;
  }
}
__global__ void runs(float *out, const float *in, const bool *last, int n) {
  int pos = threadIdx.x * n;
  sumRuns(out, in, last, n, pos);
}
void begin() { runs<<<1, 32>>>(nullptr, nullptr, nullptr, 2); }
}

// A method advances the index.
namespace by_method {
struct Writer {
  float *out;
  int pos;
  __device__ void next() { ++pos; }
  __device__ void add(const float *in, const bool *last, int n) {
    for (int k = 0; k < n; ++k) {
      out[pos] += in[k];
      if (last[k]) next();
    }
  }
};
__global__ void runs(float *out, const float *in, const bool *last, int n) {
  Writer w{out, (int)threadIdx.x * n};
  w.add(in, last, n);
}
void begin() { runs<<<1, 32>>>(nullptr, nullptr, nullptr, 2); }
}

// Each round copies another state.
__global__ void init(curandState *states) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(1, i, 0, &states[i]);
}
__global__ void fill(curandState *states, float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    curandState local = states[i];
    x[i] = curand_uniform(&local);
  }
}
int main() {
  curandState *states; float *x;
  cudaMalloc(&states, 2048 * sizeof(*states));
  cudaMalloc(&x, 2048 * sizeof(*x));
  init<<<8, 256>>>(states);
  fill<<<2, 256>>>(states, x, 2048);
  cudaFree(states); cudaFree(x);
}

// Each call of the helper copies another state.
namespace moving {
__device__ float draw(curandState *states, int i) {
  curandState local = states[i];
  return curand_uniform(&local);
}
__global__ void fill(curandState *states, float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = draw(states, 2 * i) + draw(states, 2 * i + 1);
}
__global__ void init(curandState *states, int seed) { curand_init(seed, threadIdx.x, 0, &states[threadIdx.x]); }
void once(curandState *states, float *x, int seed) { init<<<1, 1024>>>(states, seed); fill<<<2, 256>>>(states, x, 512); }
}
