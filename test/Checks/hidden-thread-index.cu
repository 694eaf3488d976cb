// No barrier is safe under a test of the thread's index, wherever that index is written.
// RUN: warplint --checks='-*,cuda-shared-race' --format=json --fail-on=never %s -- -arch=sm_90 > %t.json
// RUN: FileCheck %s --implicit-check-not='"safe"' < %t.json
// CHECK-COUNT-7: "check": "cuda-shared-race"

// In a range's first iterator.
namespace ranges {
struct It {
  int i;
  __device__ int operator*() const { return i; }
  __device__ void operator++() { i += 256; }
  __device__ bool operator!=(It e) const { return i < e.i; }
};
struct Range {
  int n;
  __device__ It begin() const { return {(int)threadIdx.x}; }
  __device__ It end() const { return {n}; }
};
__global__ void k(int *o, int n) {
  __shared__ int s[256];
  for (int i : Range{n}) {
    s[threadIdx.x] = o[i];
    o[i] = s[threadIdx.x ^ 64];
  }
  __syncthreads();
}
void run(int *o) { k<<<1, 256>>>(o, 256); k<<<1, 256>>>(o, 300); }
}

// In an initializer, a default argument or a constructor that nobody wrote.
namespace defaults {
#define X threadIdx.x
struct Member { int i = X; };
struct Own { int i; __device__ Own() : i(X) {} };
struct Derived : Own {};
struct Holder { Own t; };
__device__ int tid(int i = X) { return i; }
__global__ void a(int *o, int n) { __shared__ int s[256]; Member t; if (t.i < n) { s[X] = o[X]; o[X] = s[X ^ 64]; } __syncthreads(); }
__global__ void b(int *o, int n) { __shared__ int s[256]; Derived t; if (t.i < n) { s[X] = o[X]; o[X] = s[X ^ 64]; } __syncthreads(); }
__global__ void c(int *o, int n) { __shared__ int s[256]; Holder h; if (h.t.i < n) { s[X] = o[X]; o[X] = s[X ^ 64]; } __syncthreads(); }
__global__ void d(int *o, int n) { __shared__ int s[256]; if (tid() < n) { s[X] = o[X]; o[X] = s[X ^ 64]; } __syncthreads(); }
__global__ void e(int *o, int n) { __shared__ int s[256]; Own t[2] = {}; if (t[1].i < n) { s[X] = o[X]; o[X] = s[X ^ 64]; } __syncthreads(); }
void run(int *o) {
  a<<<1, 256>>>(o, 256); b<<<1, 256>>>(o, 256); c<<<1, 256>>>(o, 256); d<<<1, 256>>>(o, 256); e<<<1, 256>>>(o, 256);
  a<<<1, 256>>>(o, 128); b<<<1, 256>>>(o, 128); c<<<1, 256>>>(o, 128); d<<<1, 256>>>(o, 128); e<<<1, 256>>>(o, 128);
}
}
