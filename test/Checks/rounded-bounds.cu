// A barrier under a test that is rounded to whole warps is no warning.
// RUN: %check cuda-divergent-barrier %s
#define X threadIdx.x
#define B __syncthreads()
__global__ void masked(int *p, int n) { int i = blockIdx.x * 256 + X; if ((i & ~255) < n) { p[i] = 1; B; } B; } // note manual: rounded to whole blocks
void launch(int *p, int n) {
  masked<<<(n + 255) / 256, 256>>>(p, n);
}
__global__ void whole_tiles(int *p, int n) { int i = blockIdx.x * 256 + X; if (i < n * 256) { p[i] = 0; B; } B; } // note manual: rounded to whole blocks
__global__ void rounded_down(int *p, int n) { int i = blockIdx.x * 256 + X; if (i < (n & ~255)) { p[i] = 0; B; } B; } // note manual: rounded to whole blocks
