// A finding about speed is a warning only where it takes a fair part of its kernel's time.
// RUN: %check cuda-pow-constant,cuda-loop-memory-accumulate %s

__global__ void alone(float *out) {
  out[threadIdx.x] = powf(out[threadIdx.x], 2); // warning unsafe
}

__global__ void beforeLongLoops(float *out, const float *in, int n) {
  float sum = powf(out[threadIdx.x], 2); // note unsafe: other work
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      sum += in[i * n + j];
  out[threadIdx.x] = sum;
}

__global__ void beforeShortLoops(float *out, const float *in) {
  float sum = powf(out[threadIdx.x], 2); // warning unsafe
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j)
      sum += in[i * 2 + j];
  out[threadIdx.x] = sum;
}

static __device__ float seldom(float x) { return powf(x, 2); } // note unsafe: other work
static __device__ float often(float x) { return powf(x, 3); } // warning unsafe
__global__ void callers(float *out, int n) {
  float x = seldom(out[threadIdx.x]);
  for (int i = 0; i < n; ++i)
    x = often(x) + 1;
  out[threadIdx.x] = x;
}

static __device__ float recursive(float x, int n) {
  return n ? recursive(powf(x, 2), n - 1) : x; // warning unsafe
}
__global__ void recursion(float *out, int n) { out[threadIdx.x] = recursive(out[threadIdx.x], n); }

__global__ void initWeights(float *out) {
  out[threadIdx.x] = powf(out[threadIdx.x], 2); // note unsafe: only if the kernel runs often
}
__global__ void infinite(float *out) {
  out[threadIdx.x] = powf(out[threadIdx.x], 2); // warning unsafe
}
