// Each fix here is right, and must be seen to be on a launch that is made up.
#include <thrust/complex.h>

// Thrust's namespace holds the architecture, so Clang and nvcc may mangle these apart.
template <class T> __global__ void damp(thrust::complex<T> *z, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = z[i].real() / 3.0 + 0.3;
}
template <class T> __global__ void damp(int n, float *out, float by, thrust::complex<T> *z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = z[i].imag() / 7.0 + by;
}

__global__ void fewDimensions(const float *x, float *out, int n, int dims) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float part[6];
  for (int d = 0; d < dims; ++d) part[d] = x[d * n + i] / 3.0 + 0.3;
  out[i] = part[i % dims];
}

__global__ void unrolled(const float *x, float *out, int n, int m) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
#pragma unroll 4
  for (int j = 0; j < m; ++j) out[i] += x[j * n + i];
}

__global__ void widened(const double *a, double *out, int n, int m) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < m; ++j) sum += a[i * m + j];
  out[i] = sum;
}

void launch(thrust::complex<float> *z, float *x, float *out, double *a, double *wide, int n, int m) {
  int blocks = (n + 127) / 128;
  damp<<<blocks, 128>>>(z, out, n);
  damp<<<blocks, 128>>>(n, out, 0.5f, z);
  fewDimensions<<<blocks, 128>>>(x, out, n, m);
  unrolled<<<blocks, 128>>>(x, out, n, m);
  widened<<<blocks, 128>>>(a, wide, n, m);
}
