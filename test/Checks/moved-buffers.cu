// A buffer is not freed through a pointer that has moved, or that may never have been set.
// RUN: %check cuda-device-leak %s
#define ADVANCE(p, n) ((p) += (n))
__global__ void k(float *x) { x[threadIdx.x] = 1; }
void moved(int n) { float *x; cudaMalloc(&x, n * 4); k<<<1, 32>>>(x); ADVANCE(x, 32); k<<<1, 32>>>(x); } // warning manual: no one place
void maybe(int n) { float *x; bool ok = n > 0 && cudaMalloc(&x, n * 4) == cudaSuccess; if (ok) k<<<1, 32>>>(x); } // warning manual: no edit
void run(int n) { for (int i = 0; i < n; i++) { moved(i); maybe(i); } }
