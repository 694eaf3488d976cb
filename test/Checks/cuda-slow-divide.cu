// RUN: %check cuda-slow-divide %s --nvcc

__host__ __device__ float constants(float x, double d, int n) {
  for (int i = 0; i < n; ++i) {
    x = x / 3.0f; // warning unsafe: a division by the constant '3.0f' runs in a loop
    // FIXED: x = x * (1.0f / 3.0f);
    x /= 7; // warning unsafe: x *= 1.0f / 7
    x = x / 255.0; // warning unsafe: x * (1.0f / 255.0f)
    d = d / 3.0 / 5.0; // warning unsafe // warning unsafe
    // FIXED: d = d * (1.0 / 3.0) * (1.0 / 5.0);
  }
  return x + d;
}

__host__ __device__ float invariants(float x, float y, float scale, int n) {
  #pragma unroll 2
  for (int i = 0; i < n; ++i) {
    x = x / scale + 1; // warning unsafe: the loop-invariant 'scale'
    y /= scale; // warning unsafe
    y = y / (n + 1); // warning unsafe: y * (1.0f / (n + 1))
  }
  // FIXED: {{^}}  const float inv_scale = 1.0f / scale;
  // FIXED-NEXT: #pragma unroll 2
  // FIXED: x = x * inv_scale + 1;
  // FIXED-NEXT: y *= inv_scale;
  switch (n) {
  case 1:
    ++x;
    while (x > 1)
      x /= y; // warning unsafe: x *= 1.0f / y
  default:
    ++x;
  }
  return x + y;
}

__host__ __device__ float roots(float x, float y, int n) {
  for (int i = 0; i < n; ++i) {
    x = 1.0f / sqrtf(x + 1); // note unsafe: a division by a square root
    // FIXED: x = rsqrtf(x + 1);
    y = y / sqrt(x); // note unsafe: y * rsqrtf(x)
    y = 2 * (1.0 / sqrt(y + x * x) > 1);
  }
  return x + y;
}

__device__ float third(float x) { return x / 3; } // note unsafe

template <class T> __device__ T generic(T x, T scale, int n) {
  while (n--)
    x = x / scale + 1; // warning unsafe: const T inv_scale = T(1) / scale;
  return x;
}

__global__ void streaming(float *data, double *wide, float scale, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    data[i] = third(data[i]) / 255; // note unsafe: gains little if the loop waits for memory
  wide[0] = generic(wide[0], wide[1], n) + generic(data[0], scale, n);
}

// Near misses.

__device__ float near_misses(float x, float y, float a, float b, int n) {
  x = x / 3.0f + 1.0f / sqrtf(x);
  for (int round = 0; round < n; ++round) {
    for (int i = 0; i < n; ++i)
      x = x * x + 1;
    x /= 150;
  }
  for (int i = 1; i < n; ++i) {
    x = x / 4.0f + x / y + a / b + a / 3.0f + 1.0f / sqrtf(a);
    float rate = 10, slower = rate / 165;
    x = (x + 33.5) / 10 + slower;
    n -= (int)(x / 41.0f + 1);
    y += i / 3 + x * (1.0f / 3.0f) + x / 1e-39f + x / 0.0f;
  }
  return x;
}

__global__ void memory_bound(float *data, float scale, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    data[i] /= scale;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    data[i] = expf(data[i]) / 3;
}

float on_the_host(float x, int n) {
  while (n--)
    x /= 3;
  return x;
}
