// Each function has one fault, and returns whether its symptom shows.
#include <chrono>
#include <cstdio>
#include <curand_kernel.h>
#include <vector>

__device__ int position() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T> T fetch(const T *cell) {
  T value;
  cudaMemcpy(&value, cell, sizeof(T), cudaMemcpyDeviceToHost);
  return value;
}

__global__ void mark(int *x) { x[position()] = 1; }

void use_scratch(size_t bytes) {
  int *scratch;
  cudaMalloc(&scratch, bytes);
  mark<<<1, 32>>>(scratch);
}

bool leaks() {
  size_t before, after, total, bytes = size_t(1) << 28;
  cudaMemGetInfo(&before, &total);
  for (int call = 0; call < 16; ++call)
    use_scratch(bytes);
  cudaMemGetInfo(&after, &total);
  return after + 15 * bytes < before;
}

__global__ void count(int *total) { atomicAdd(total, 1); }

int counted() {
  int *total;
  cudaMalloc(&total, sizeof(int));
  count<<<1, 32>>>(total);
  int result = fetch(total);
  cudaFree(total);
  return result;
}

bool starts_dirty() { return counted() + counted() != 64; }

__global__ void seed(curandState *states) { curand_init(1, position(), 0, &states[position()]); }

__global__ void draw(curandState *states, float *x) {
  curandState local = states[position()];
  x[position()] = curand_uniform(&local);
}

bool repeats(float *x) {
  curandState *states;
  cudaMalloc(&states, 32 * sizeof(curandState));
  seed<<<1, 32>>>(states);
  float drawn[2];
  for (float &each : drawn) {
    draw<<<1, 32>>>(states, x);
    each = fetch(x);
  }
  cudaFree(states);
  return drawn[0] == drawn[1];
}

bool copies_part(int n) {
  std::vector<float> ones(n, 1);
  float *x;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  cudaMemcpy(x, ones.data(), n, cudaMemcpyHostToDevice);
  bool is_short = fetch(x + n - 1) != 1;
  cudaFree(x);
  return is_short;
}

__global__ void dawdle() {
  for (int k = 0; k < 100; ++k)
    __nanosleep(1000000);
}

bool stops_early() {
  auto start = std::chrono::steady_clock::now();
  dawdle<<<1, 1>>>();
  auto end = std::chrono::steady_clock::now();
  bool is_running = cudaStreamQuery(0) == cudaErrorNotReady;
  cudaDeviceSynchronize();
  return is_running && end > start;
}

// These have no sure symptom. Their fixes must keep the result right.

__constant__ unsigned table[256];

__global__ void look_up(unsigned *x) {
  unsigned word = x[position()];
  for (int round = 0; round < 64; ++round)
    word = table[word & 0xff] + (word >> 8) + position();
  x[position()] = word;
}

__global__ void one_each(unsigned *x) { x[blockIdx.x] *= 3; }

__global__ void gather(const unsigned *x, unsigned *parts, unsigned *done, unsigned *total) {
  parts[blockIdx.x] = x[blockIdx.x] + 1;
  if (atomicAdd(done, 1) == gridDim.x - 1)
    for (int k = 0; k < gridDim.x; ++k)
      *total += parts[k];
}

bool goes_wrong(unsigned *x, int n) {
  unsigned entries[256], wanted = 0;
  for (unsigned k = 0; k < 256; ++k)
    entries[k] = k * 2654435761u;
  for (int i = 0; i < 128; ++i) {
    unsigned word = 0;
    for (int round = 0; round < 64; ++round)
      word = entries[word & 0xff] + (word >> 8) + i;
    wanted += 3 * word + 1;
  }
  cudaMemcpyToSymbol(table, entries, sizeof(entries));
  cudaMemset(x, 0, (n + 130) * sizeof(unsigned));
  look_up<<<n / 256, 256>>>(x);
  one_each<<<n, 1>>>(x);
  gather<<<128, 1>>>(x, x + n, x + n + 128, x + n + 129);
  return fetch(x + n + 129) != wanted;
}

int main(int arguments, char **) {
  int n = arguments << 20;
  unsigned *x, *held;
  cudaMalloc(&x, (n + 130) * sizeof(unsigned));
  // While a small block is held, the next one reuses what was freed beside it.
  cudaMalloc(&held, sizeof(unsigned));
  printf("device-leak %d\n", leaks());
  printf("unset-buffer %d\n", starts_dirty());
  printf("random-state %d\n", repeats((float *)x));
  printf("byte-count %d\n", copies_part(n));
  printf("early-timer %d\n", stops_early());
  printf("wrong %d\n", goes_wrong(x, n));
  return cudaDeviceSynchronize() != cudaSuccess;
}
