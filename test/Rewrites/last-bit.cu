// Values whose last bit decides far more than itself keep their rounding.
// RUN: warplint-rewrite --only=reciprocals %s -- -arch=sm_90 | FileCheck %s --implicit-check-not=reciprocals:all
// RUN: warplint-rewrite --only=sincos --kernel=slope %s -- -arch=sm_90 | FileCheck %s --check-prefix=SLOPE
// RUN: warplint-rewrite --apply=fast-math:all --kernel=sinc %s -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=SINC

__device__ int cell(float v) { return (int)v; }
__global__ void helper(const float *x, int *h, float w, int n) {
  for (int j = 0; j < n; ++j) h[j] = cell(x[j] / w);
}
__global__ void vector(const float2 *x, int *h, float w) {
  float2 p = x[threadIdx.x];
  float2 g = make_float2(p.x / w, p.y / w);
  h[threadIdx.x] = (int)g.x + 5 * (int)g.y;
}
__global__ void field(const float2 *x, int *h, float w) {
  float2 p = x[threadIdx.x];
  p.x /= w;
  p.y /= w;
  h[threadIdx.x] = (int)p.x + 5 * (int)p.y;
}
// CHECK: otherField: reciprocals:all
__global__ void otherField(const float3 *x, float *o, float w) {
  float3 p = x[threadIdx.x];
  p.x /= w;
  p.y /= w;
  o[(int)p.z] = p.x + p.y;
}
__global__ void steps(float *o, float length, float h) {
  for (int k = 0; k < length / h; ++k) o[k] = k * h;
}
__global__ void quantize(float *x, float s, int n) {
  for (int j = 0; j < n; ++j) x[j] = rintf(x[j] / s) * s;
}
__global__ void edge(float *x, float r, int n) {
  for (int j = 0; j < n; ++j) x[j] = sqrtf(1.0f - x[j] / r);
}
// CHECK: angle: reciprocals: not tried
__global__ void angle(float *x, float r, int n) {
  for (int j = 0; j < n; ++j) x[j] = acosf(x[j] / r);
}

// SLOPE: not tried
__global__ void slope(double *y) { y[0] = 1 / cos(M_PI * y[0]); }

// SINC: float s = sinf(x), c = 1 - cosf(x);
// SINC-NEXT: __fdividef
__global__ void sinc(float *o) {
  float x = o[threadIdx.x];
  float s = sinf(x), c = 1 - cosf(x);
  o[threadIdx.x] = x / s + c / (x * x);
}
