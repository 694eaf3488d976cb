// A block counts itself as done while its part may still be on the way to memory.
__global__ void sum(const float *x, float *parts, float *total, unsigned *done) {
  parts[blockIdx.x] = x[2 * blockIdx.x] + x[2 * blockIdx.x + 1];
  if (atomicAdd(done, 1) == gridDim.x - 1)
    for (int k = 0; k < gridDim.x; ++k) *total += parts[k];
}

void run(const float *x, float *parts, float *total, unsigned *done) { sum<<<128, 1>>>(x, parts, total, done); }
