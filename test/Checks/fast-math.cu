// What the build already makes cheap is not reported, or not as gravely.
// RUN: %check cuda-slow-divide,cuda-pow-constant,cuda-double-promotion %s --config "{CheckOptions: {cuda-slow-divide.IncludeMinor: true}}" -- --use_fast_math

__device__ float fast(float x, double d, int n) {
  x = powf(x, 2); // note unsafe
  x = pow(x, 2); // note unsafe
  x = x * 0.5;
  for (int i = 0; i < n; ++i) {
    x = x / 3.0f + 1.0f / sqrtf(x);
    x = powf(x, 2); // note unsafe
    x = x * 0.3; // note unsafe
    d = d / 3.0; // note unsafe
  }
  return x + d;
}

__global__ void memory_bound(float *narrow, double *wide, float scale, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    narrow[i] /= scale;
    wide[i] /= n; // note unsafe
  }
}
