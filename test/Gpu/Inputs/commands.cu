#include <cstdio>

__global__ void decay(float *values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = values[i];
  for (int step = 0; step < n >> 14; ++step) {
    x = x / 3.0 + 0.3;
    x += i % 100;  // Without this, both precisions settle on the same bits.
  }
  values[i] = x;
}

int main() {
  const int n = 1 << 20, block = 16;
  float *values, first;
  cudaMalloc(&values, n * sizeof(float));
  cudaMemset(values, 0, n * sizeof(float));
  for (int count : {n, n / 2 + 1, n})
    decay<<<(count + block - 1) / block, block>>>(values, count);
  cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  printf("first is %.2f\n", first);
}
