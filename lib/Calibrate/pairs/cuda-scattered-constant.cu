#include "Pair.cuh"

__constant__ unsigned constantTable[256];
__device__ unsigned globalTable[256];

PAIR(constant_by_data, unsigned, Loop, "`table[x & 0xff]` in a loop") {
  unsigned x = in[threadId()], sum = 0;
  for (int r = 0; r < n; ++r)
    sum += (Fixed ? globalTable : constantTable)[next(x) >> 24];
  out[threadId()] = sum;
}

PAIR(constant_eight, unsigned, Loop, "eight addresses for each warp, in a loop") {
  unsigned sum = 0;
  for (int r = 0; r < n; ++r)
    sum += (Fixed ? globalTable : constantTable)[(threadIdx.x % 8 + r * arg) & 0xff];
  out[threadId()] = sum;
}

PAIR(constant_once, unsigned, Once, "`table[x & 0xff]`, run once") {
  out[threadId()] = (Fixed ? globalTable : constantTable)[in[threadId()] & 0xff];
}

PAIR(constant_uniform, unsigned, Loop, "one address for each warp, which is not reported") {
  unsigned sum = 0;
  for (int r = 0; r < n; ++r)
    sum += (Fixed ? globalTable : constantTable)[(r * arg) & 0xff];
  out[threadId()] = sum;
}
