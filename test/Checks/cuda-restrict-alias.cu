// RUN: %check cuda-restrict-alias %s

__global__ void scale(const float *__restrict__ in, float *__restrict__ out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void shift(const float *__restrict__ in, float *__restrict__ out) { out[threadIdx.x] = in[threadIdx.x + 1]; }

static void apply(const float *from, float *to) {
  shift<<<1, 64>>>(from, to); // error manual: the kernel writes through 'out'
}

void run(float *x) {
  float *same = x;
  scale<<<1, 64>>>(x, same); // note manual: is passed for both 'out' and 'in'
  apply(x, x);
}

// Near misses.

__global__ void halves(const float *__restrict__ in, float *__restrict__ out, int n) { out[n + threadIdx.x] = in[threadIdx.x]; }
__global__ void reads(const float *__restrict__ a, float *__restrict__ b, float *out) { out[threadIdx.x] = a[0] + b[0]; }

void fine(float *x, float *y, int n) {
  scale<<<1, 64>>>(x, y);
  scale<<<1, 64>>>(x, x + n);
  scale<<<1, 64>>>(nullptr, nullptr);
  halves<<<1, 64>>>(x, x, n);
  reads<<<1, 64>>>(x, x, y);
  float *other = x;
  other = y;
  scale<<<1, 64>>>(x, other);
}

// The compiler may move this read before the write.
__global__ void reread(const float *__restrict__ in, float *__restrict__ out, float *copy) {
  out[threadIdx.x] = 1;
  copy[threadIdx.x] = in[threadIdx.x];
}
void run_reread(float *x, float *y) {
  reread<<<1, 64>>>(x, x, y); // warning manual
}
