// A barrier is unsafe in a loop whose test reads what the kernel writes, under whatever name.
// RUN: warplint --checks='-*,cuda-shared-race' --format=json --fail-on=never %s -- -arch=sm_90 > %t.json
// RUN: FileCheck %s --implicit-check-not='"safe"' < %t.json
// CHECK-COUNT-6: always reach it together
#define X threadIdx.x
__device__ int found;
__global__ void scalar_flag(int *p) {
  __shared__ int s[256];
  while (!found) { s[X] = p[X]; p[X + 999] += s[255 - X]; if (blockIdx.x == 7 && X == 0) found = 1; }
  __syncthreads();
}
__global__ void counter(int *p, int *c) {
  __shared__ int s[256];
  while (*c < 1000) { s[X] = p[X]; p[X + 999] += s[255 - X]; atomicAdd(c, 1); }
  __syncthreads();
}
struct Args { int *out, *count; };
__global__ void in_struct(Args a) {
  __shared__ int s[256];
  while (*a.count < 1000) { s[X] = a.out[X]; a.out[X + 999] += s[255 - X]; atomicAdd(a.count, 1); }
  __syncthreads();
}
__device__ void bump(int *n) { atomicAdd(n, 1); }
__global__ void in_helper(int *p, int *c) {
  __shared__ int s[256];
  while (*c < 1000) { s[X] = p[X]; p[X + 999] += s[255 - X]; bump(c); }
  __syncthreads();
}
__global__ void alias(int *p, int *q) {
  __shared__ int s[256];
  int *r = q;
  for (int i = 0; i < *q; ++i) { s[X] = p[X + i]; p[X + 999] += s[255 - X]; if (X == 5) --*r; }
  __syncthreads();
}
__device__ bool done(const int *c) { return *c >= 1000; }
__global__ void in_test(int *p, int *c) {
  __shared__ int s[256];
  while (!done(c)) { s[X] = p[X]; p[X + 999] += s[255 - X]; atomicAdd(c, 1); }
  __syncthreads();
}
