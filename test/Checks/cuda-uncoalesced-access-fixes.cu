// RUN: %check cuda-uncoalesced-access %s --nvcc

// Both findings share one rewrite.
// FIXED-LABEL: void dot(
// FIXED: for (int k = lane; k < width; k += 32)
// FIXED: sum += __shfl_xor_sync(0xffffffff, sum, offset);
__global__ void dot(const float *a, const float *b, float *out, int rows, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int k = 0; k < width; ++k) {
    float left = a[row * width + k]; // warning unsafe: let 32 threads share each row
    sum += left * b[row * width + k]; // warning unsafe: no other file launches 'dot'
  }
  out[row] = sum;
}

// FIXED-LABEL: void brighten(
// FIXED: int y = blockIdx.{{.}} * blockDim.x + threadIdx.x;
__global__ void brighten(float *image, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    image[x * height + y] = 1; // warning unsafe: swap the x and y axes
}

// FIXED-LABEL: void grey(
// FIXED: __builtin_assume_aligned(rgba, 16)
__global__ void grey(const float *rgba, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = rgba[4 * i] + rgba[4 * i + 1] + rgba[4 * i + 2]; // note unsafe: move records 16 bytes at a time
}

// Near misses: each round needs the one before, and no launch is in sight.
__global__ void clamped(const float *in, float *out, int rows, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float level = 0;
  for (int k = 0; k < width; ++k)
    level = fmaxf(level + in[row * width + k], 0); // note manual: adjacent rounds
  out[row] = level;
}

__global__ void launchedElsewhere(float *out, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < width; ++k)
    out[row * width + k] = 0; // note manual: adjacent rounds
}

// FIXED-LABEL: void launch(
// FIXED: dot<<<(rows + 255) / 256 * 32, 256>>>
void launch(float *a, float *b, float *out, int rows, int width) {
  dot<<<(rows + 255) / 256, 256>>>(a, b, out, rows, width);
  brighten<<<dim3((width + 15) / 16, (rows + 15) / 16), dim3(16, 16)>>>(a, width, rows);
  grey<<<rows, 256>>>(a, out);
  clamped<<<(rows + 255) / 256, 256>>>(a, out, rows, width);
}

// The threads work together, so the block has to grow.
__global__ void staged(const float *a, const float *v, float *out, int width) {
  __shared__ float weights[32];
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  weights[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < width; ++k)
    sum += a[row * width + k] * weights[k % 32]; // warning unsafe: registers allow a block of 1024 threads
  out[row] = sum;
}
void stage(float *a, float *v, float *out, int blocks, int width) {
  staged<<<blocks, 32>>>(a, v, out, width);
}
