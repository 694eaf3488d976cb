// A branch that this build leaves out adds a specialization, an overload, a field or a destructor.
// RUN: %check cuda-boolean-arithmetic,cuda-manual-warp-reduce,cuda-shared-bank-conflict %s
#define X threadIdx.x
template <class T> struct Traits { static constexpr int half = 16; };
struct Item {
  int v;
#ifdef BIG
  int extra[3];
#endif
};
struct Scope {
  int *p;
#ifdef BIG
  __device__ ~Scope() { atomicAdd(p, 1); }
#endif
};
__device__ int next(const int *p) { return *p; }
#ifdef BIG
template <> struct Traits<int> { static constexpr int half = 4; };
__device__ int next(int *p) { return atomicAdd(p, 1); }
#endif
__device__ int specialized(int v) { for (int d = Traits<int>::half; d; d >>= 1) v += __shfl_xor_sync(~0u, v, d); return v; } // note unsafe: 'half' as other builds
__device__ int sized(int v) { for (int d = sizeof(Item) == 4 ? 16 : 4; d; d >>= 1) v += __shfl_xor_sync(~0u, v, d); return v; } // note unsafe: 'Item' as other builds
__device__ int overloaded(int *p, int k) { bool c = k > 0; return next(p) * c + k * (1 - c); } // note unsafe: 'next' as other builds
__device__ int load(int *p) { Scope s{p}; return p[1]; }
__device__ int destructor(int *p, int k) { bool c = k > 0; return load(p) * c + k * (1 - c); } // note unsafe: 'Scope' as other builds
__global__ void padded(float *x) {
  __shared__ Item q[32];
  __shared__ float t[371][32];
  q[X].v = x[1];
  t[X][threadIdx.y] = x[X]; // warning unsafe: has room
  __syncthreads();
  x[X] = t[threadIdx.y][X] + q[0].v;
}

// A second declaration of the same function is no rival.
#ifndef _WIN32
__device__ int gap(int at);
#endif
__device__ int gap(int at) { return at * 3 + 1; }
__device__ int declared_twice(int row) { return gap(row - 1) * (row != 0); } // note safe
