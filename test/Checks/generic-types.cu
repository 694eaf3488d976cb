// A fix names a type as the code does, so that it suits every type behind that name.
// RUN: %check cuda-double-promotion,cuda-pow-constant,cuda-slow-divide,cuda-compare-and-set %s --nvcc -- --extended-lambda

#include "Inputs/tensors.cuh"

typedef double Real_t;
namespace physics { using Small = float; }
using physics::Small;

__device__ Real_t wide(Real_t x, Real_t scale, int n) {
  for (int i = 0; i < n; ++i)
    x = x / scale + 1; // warning unsafe
  // FIXED: const Real_t inv_scale = Real_t(1) / scale;
  x += pow(sin(x), 2); // note unsafe
  // FIXED: const Real_t base = sin(x);
  if (x < 0) x = 0; // note unsafe: x = max(x, Real_t(0))
  return x * 0.3;
}

__device__ Small small(Small x) {
  x = x * 0.3 + 1; // note unsafe: x * Small(0.3) + 1
  return pow(x, 0.5f); // warning unsafe: sqrt(x)
}

__device__ float hidden(physics::Small Small) {
  return Small * 0.3; // note unsafe: Small * 0.3f
}

template <class scalar_t>
__global__ void norms(at::PackedTensorAccessor<scalar_t, 2> a, int r, int c) {
  scalar_t v = a[r][c];
  a[r][0] = 0.5 * v + 0.1; // note unsafe: half precision is enough
  // FIXED: a[r][0] = scalar_t(0.5) * v + scalar_t(0.1);
  a[r][1] = 0.3 * a[r][c]; // note unsafe: scalar_t(0.3) * a[r][c]
  a[r][2] = pow(a[r][c], 2); // warning unsafe
  // FIXED: const scalar_t base = a[r][c];
  // FIXED-NEXT: a[r][2] = base * base;
}

void dispatch(int kind) {
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(kind, ([&] { norms<scalar_t><<<1, 32>>>({}, 0, 0); }));
  AT_DISPATCH_FLOATING_TYPES(kind, [&] {
    at::PackedTensorAccessor<scalar_t, 2> a{};
    at::apply<<<1, 32>>>([=] __device__(scalar_t v) mutable {
      a[0][0] = 0.3 * v; // note unsafe: scalar_t(0.3) * v
      a[0][1] = pow(a[1][1], 2); // warning unsafe: a[1][1] * a[1][1]
    });
  });
}
