// Each use of a macro that reads an array gets a name of its own.
// RUN: warplint-rewrite --apply=items-per-thread:items=4 %s -- -arch=sm_90 > %t.items.cu
// RUN: warplint-rewrite --apply=wide-access:items=4 %s -- -arch=sm_90 > %t.wide.cu
// RUN: cat %t.items.cu %t.wide.cu | grep -v '^//' | FileCheck %s
// RUN: nvcc -arch=sm_90 -ptx %t.items.cu -o %t.ptx && nvcc -arch=sm_90 -ptx %t.wide.cu -o %t.ptx
// CHECK: float in_items2[4];
// CHECK: in_items2 = *(const

#define IN(row, column) in[(row) * 1024 + (column)]
__global__ void rows(const float *__restrict__ in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float above = IN(0, i);
  float below = IN(1, i);
  out[i] = above + below;
}
void launch(const float *in, float *out) { rows<<<4096, 256>>>(in, out); }
