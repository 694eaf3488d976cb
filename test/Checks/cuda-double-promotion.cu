// RUN: %check cuda-double-promotion %s --nvcc --config '{CheckOptions: {cuda-double-promotion.IncludeExact: true}}'

#include <cmath>
#include <cstdio>
#include <cuda/std/complex>

#define GAIN 0.3
#define HALF_OF(v) ((v) * 0.51) // note unsafe: '0.51' pulls
// FIXED: #define HALF_OF(v) ((v) * 0.51f)
#define SCALE(v, k) ((v) * (k))
#define SHARED(v) ((v) * 0.7) // note manual: every use of 'SHARED'
constexpr double Drag = 0.9;

__host__ __device__ float constants(float x, float y, int n) {
  x = x * 0.3; // note unsafe: '0.3' pulls float arithmetic into double precision
  // FIXED: x = x * 0.3f;
  x = (0.5 * x) - (1.0 / 16.0) * (y * y); // note unsafe: (0.5f * x) - (1.0f / 16.0f) * (y * y)
  x *= 1e-3; // note unsafe: x *= 1e-3f
  x = x * M_PI / 180; // note unsafe: x * (float)M_PI / 180
  x = 2.0 * M_PI * x; // note unsafe: (float)(2.0 * M_PI) * x
  x = x * GAIN + Drag; // note unsafe: x * (float)GAIN + (float)Drag
  x = x * sqrt(2.0 / M_PI); // note unsafe: x * (float)sqrt(2.0 / M_PI)
  x = x * (1.0 - 1e-9); // note unsafe: x * (float)(1.0 - 1e-9)
  x = 1.0 / n; // note unsafe: 'n' fits 24 bits
  x = 0.3 + HALF_OF(x); // note unsafe: '0.3' pulls
  // FIXED: x = 0.3f + HALF_OF(x);
  x = SCALE(x, 0.3); // note unsafe
  // FIXED: x = SCALE(x, 0.3f);
  auto deduced = x * 0.5; // note unsafe: a float result is acceptable
  int cell = y * 0.5; // note unsafe
  for (int i = 0; i < n; ++i)
    if (x > 0.1) // note unsafe: x > 0.1f
      x = SHARED(x);
  return x + cell + (float)deduced;
}

__device__ double shares_a_macro(double d) { return SHARED(d); }

__host__ __device__ float calls(float x, float y, int n) {
  x = 1 / (1. + exp(-x * 2.)); // note unsafe: 1 / (1.f + expf(-x * 2.f))
  x = std::sqrt(x + 0.1); // note unsafe: std::sqrt(x + 0.1f)
  x = x / sqrt(n); // note unsafe: 'sqrt' pulls
  // FIXED: x = x / sqrtf(n);
  x = fmax(x * 0.3, 0.0); // note unsafe: fmaxf(x * 0.3f, 0.0f)
  x = max(x, 0.0); // note unsafe: max(x, 0.0f)
  x = pow(x, n); // note unsafe: powf(x, n)
  x = y / pow(x, n); // note unsafe: no step on the way leaves the range of float
  x = pow(-1.0f, n); // note manual: NaN for a power of a negative base
  x = pow(x, 2.2); // note unsafe: powf(x, 2.2f)
  x = 0.5 * pow(x - y, 2.0); // note unsafe
  // FIXED: x = 0.5f * ((x - y) * (x - y));
  return x;
}

template <class T> __device__ T generic(T v) {
  return v * 0.3 + (1.0 / 3); // note unsafe: v * T(0.3) + T(1.0 / 3)
}
__device__ double instantiate(float x, double d) { return generic(x) + generic(d); }

__device__ float exact(float x, float y) {
  x = x * 0.5; // note safe: which the compiler narrows here
  x += 1.0; // note safe
  return y > 0.0 ? 0.1 : x; // note safe: y > 0.0f // note safe: 0.1f : x
}

// Near misses.

__device__ float takes_double(double);

__device__ float near_misses(float x, double d, double *wide, int n) {
  float gain = 0.1, third = 1.0 / 3.0;
  x = x * 0.3f + x * (float)0.3 + sqrt(x) + x * 2;
  float volume = 33, part = volume * 0.65;
  x = x * d + 0.1 + part;
  x = (double)x * 0.1;
  x = x * 1e-50;
  x = pow(x, 2);
  wide[0] = x * 0.1;
  wide[1] += x * 0.1;
  n = ceil(n / 3.0);
  printf("%f", x * 100.1);
  return takes_double(x * 0.1) + gain + third + n;
}

float on_the_host(float x) { return x * 0.3; }

// A method's value comes from its object, and so is no constant.
__device__ float real_part(cuda::std::complex<float> z) {
  return z.real() * 0.3; // note unsafe: '0.3' pulls
}
