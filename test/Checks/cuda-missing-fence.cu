// RUN: %check cuda-missing-fence %s --nvcc

__device__ unsigned done;

__global__ void total(const float *x, float *parts, float *result) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = x[blockIdx.x];
    unsigned ticket = atomicInc(&done, gridDim.x); // warning unsafe: no fence lies between the store to 'parts[blockIdx.x]' and this count
    // FIXED: parts[blockIdx.x] = x[blockIdx.x];
    // FIXED-NEXT: __threadfence();
    // FIXED-NEXT: unsigned ticket
    is_last = ticket == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x)
    atomicAdd(result, parts[threadIdx.x]);
}

__global__ void too_early(const float *x, float *parts, float *result) {
  __threadfence();
  parts[blockIdx.x] = x[blockIdx.x];
  unsigned last = gridDim.x - 1;
  if (last == atomicAdd(&done, 1)) // warning unsafe: the last block may read an older value
    for (int k = 0; k <= last; ++k)
      *result += parts[k];
}

__device__ float *block_results;

__global__ void behind_pointer(const float *x, float *result) {
  block_results[blockIdx.x] = x[blockIdx.x];
  if (atomicAdd(&done, 1) == gridDim.x - 1) // warning unsafe: the store to 'block_results[blockIdx.x]'
    *result = block_results[0];
}

// Near misses.

__global__ void fenced(const float *x, float *parts, float *result) {
  parts[blockIdx.x] = x[blockIdx.x];
  __threadfence();
  if (atomicAdd(&done, 1) == gridDim.x - 1)
    *result = parts[0];
}

__global__ void only_resets(const float *x, float *parts) {
  parts[blockIdx.x] = x[blockIdx.x];
  if (atomicAdd(&done, 1) == gridDim.x - 1)
    done = 0;
}

__global__ void in_assembly(const float *x, float *parts, float *result) {
  parts[blockIdx.x] = x[blockIdx.x];
  asm volatile("membar.gl;" ::: "memory");
  if (atomicAdd(&done, 1) == gridDim.x - 1)
    *result = parts[0];
}
