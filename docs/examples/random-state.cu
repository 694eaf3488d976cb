// The state is never stored back, so each launch adds the same noise.
#include <curand_kernel.h>

__global__ void shake(curandState *states, float *x) {
  curandState local = states[threadIdx.x];
  x[threadIdx.x] += curand_normal(&local);
}

void run(curandState *states, float *x, int steps) {
  for (int step = 0; step < steps; ++step) shake<<<1, 256>>>(states, x);
}
