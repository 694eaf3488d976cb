// Padding is unsafe if a column steps by whole rows.
// RUN: %check cuda-shared-bank-conflict %s
#define X threadIdx.x
#define Y threadIdx.y
__global__ void unknown_row(float *x, int first) {
  __shared__ float t[32][32];
  t[X][Y] = x[X]; // note unsafe: runs past the end of a row
  __syncthreads();
  for (int r = 0; r < 32; ++r) x[X] += t[first][r * 32 + X];
}
__global__ void running_offset(float *x) {
  __shared__ float t[32][32];
  t[X][Y] = x[X]; // note unsafe: runs past the end of a row
  __syncthreads();
  int at = 0;
  for (int r = 0; r < 32; ++r, at += 32) x[X] += t[Y & 0][at + X];
}
