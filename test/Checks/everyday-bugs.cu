// Everyday bugs in a late round, in a warp's row, under a guard, or in a size that is not known.
// RUN: %check cuda-byte-count,cuda-global-race,cuda-missing-bounds-check,cuda-shared-race,cuda-short-grid %s
#include <vector>

// The last round lacks its test.
namespace tails {
__global__ void gemm(const float *A, const float *B, float *C, int M, int N, int K) {
  __shared__ float a[16][16], b[16][16];
  int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * 16 + y, c = blockIdx.x * 16 + x;
  float sum = 0;
  for (int t = 0; t < K; t += 16) {
    a[y][x] = r < M && t + x < K ? A[r * K + t + x] : 0.f;
    b[y][x] = c < N ? B[(t + y) * N + c] : 0.f; // error manual: element 64000 of a buffer that has 64000
    __syncthreads();
    for (int j = 0; j < 16; ++j) sum += a[y][j] * b[j][x];
    __syncthreads();
  }
  if (r < M && c < N) C[r * N + c] = sum;
}
__global__ void sum(const float *x, float *out, int n) {
  float v = 0;
  for (int b = 0; b < n; b += 256) v += x[b + threadIdx.x]; // error manual: element 1000 of a buffer
  atomicAdd(out, v);
}
constexpr int SIZE = 1000;
void run() {
  float *A, *B, *C;
  cudaMalloc(&A, 64 * SIZE * sizeof(float));
  cudaMalloc(&B, SIZE * 64 * sizeof(float));
  cudaMalloc(&C, 64 * 64 * sizeof(float));
  cudaMemset(A, 0, 64 * SIZE * sizeof(float));
  cudaMemset(B, 0, 64 * SIZE * sizeof(float));
  gemm<<<dim3(4, 4), dim3(16, 16)>>>(A, B, C, 64, 64, SIZE);
  float *x;
  cudaMalloc(&x, SIZE * sizeof(float));
  cudaMemset(x, 0, SIZE * sizeof(float));
  sum<<<1, 256>>>(x, C, SIZE);
}
}

// A warp takes a row.
namespace rows {
__global__ void byWarp(const float *x, float *y, int rows) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (row < rows) y[row * 32 + threadIdx.x % 32] = x[row];
}
__global__ void byWarp2(const float *x, float *y, int rows) {
  int row = blockIdx.x * 8 + threadIdx.x / 32;
  if (row < rows) y[row * 32 + threadIdx.x % 32] = x[row];
}
__global__ void byY(const float *x, float *y, int rows) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row < rows) y[row * 32 + threadIdx.x] = x[row];
}
void run(const float *x, float *y) {
  int rows = 10000;
  byWarp<<<(rows + 7) / 8, 256>>>(x, y, rows);
  byWarp<<<(rows + 255) / 256, 256>>>(x, y, rows);  // reaches 320 rows // warning manual: reaches 320 of 10000 items
  byWarp2<<<(rows + 255) / 256, 256>>>(x, y, rows); // warning manual: reaches 320 of 10000 items
  byY<<<(rows + 7) / 8, dim3(32, 4)>>>(x, y, rows); // warning manual: reaches 5000 of 10000 items
}
}

// Both blocks make the same tests.
namespace split {
__global__ void splitK(const float *A, const float *B, float *C, int M, int N, int K) {
  int c = blockIdx.x * 16 + threadIdx.x, r = blockIdx.y * 16 + threadIdx.y;
  if (r >= M || c >= N) return;
  float sum = 0;
  for (int j = blockIdx.z; j < K; j += gridDim.z) sum += A[r * K + j] * B[j * N + c];
  C[r * N + c] += sum; // warning unsafe: block (0, 0, 1)
}
__global__ void columnSums(const float *x, float *sums, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  if (c >= cols) return;
  float sum = 0;
  for (int r = blockIdx.y; r < rows; r += gridDim.y) sum += x[r * cols + c];
  sums[c] += sum; // warning unsafe: block (0, 1)
}
void run(float *A, float *B, float *C, int M, int N, int K) {
  splitK<<<dim3((N + 15) / 16, (M + 15) / 16, 8), dim3(16, 16)>>>(A, B, C, M, N, K);
  columnSums<<<dim3((N + 255) / 256, 16), 256>>>(A, C, M, N);
}
}

// Shared memory is counted in elements, or left out.
namespace dynamic {
__global__ void reverse(float *x, int n) {
  extern __shared__ float s[];
  x += blockIdx.x * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) s[i] = x[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = s[n - 1 - i];
}
void elements(float *x, int rows, int n) { reverse<<<rows, 256, n>>>(x, n); } // warning manual: 'n' counts the elements of 's'

__global__ void sum(const float *x, float *y, int n) {
  extern __shared__ float s[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? x[i] : 0.f; // warning manual: a shared array that has 0
  __syncthreads();
  for (int h = blockDim.x / 2; h; h /= 2) {
    if (t < h) s[t] += s[t + h];
    __syncthreads();
  }
  if (t == 0) y[blockIdx.x] = s[0];
}
void none(float *x, float *y, int n, int threads) { sum<<<(n + threads - 1) / threads, threads>>>(x, y, n); }
void count(float *x, float *y, int n, int threads) { sum<<<(n + threads - 1) / threads, threads, threads>>>(x, y, n); } // warning manual: 'threads' counts the elements of 's'
}

// A loop with a barrier polls nothing.
namespace persistent {
__global__ void worker(const float *in, float *out, int *next, int tiles) {
  __shared__ int job;
  int t = threadIdx.x;
  while (true) {
    if (t == 0) job = atomicAdd(next, 1);
    int j = job; // error unsafe: both reach
    if (j >= tiles) break;
    out[j * 256 + t] = 2 * in[j * 256 + t];
    __syncthreads();
  }
}
void run(float *in, float *out, int *next, int tiles) {
  worker<<<132, 256>>>(in, out, next, tiles);
}
}

// The call shows that its size counts elements.
namespace counts {
__constant__ float filter[25];
void symbol(const float *h) { cudaMemcpyToSymbol(filter, h, 25); } // warning unsafe: '25' counts
void vector(float *d, const std::vector<float> &v) { cudaMemcpy(d, v.data(), v.size(), cudaMemcpyHostToDevice); } // warning unsafe: 'v.size()' counts
void parameter(float *d, float *h, int n) {
  cudaMemcpy(d, h, n, cudaMemcpyHostToDevice); // warning unsafe: 'n' counts
  cudaMemcpy(h, d, n * sizeof(float), cudaMemcpyDeviceToHost);
}
float *pitched(const float *h, int w, int rows, size_t *pitch) {
  float *d;
  cudaMallocPitch(&d, pitch, w * sizeof(float), rows);
  cudaMemcpy2D(d, *pitch, h, w * sizeof(float), w, rows, cudaMemcpyHostToDevice); // warning unsafe: 'w' counts
  return d;
}
}

// The buffer has just n items.
namespace last {
__global__ void diff(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i + 1] - x[i]; // warning manual: past the end of its buffer
}
__global__ void stride(float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i <= n; i += gridDim.x * blockDim.x) x[i] = 0; // warning manual: past the end of its buffer
}
__global__ void inner(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 1 < n) y[i] = x[i + 1] - x[i];
}
void run(const float *host, int n) {
  float *x, *y;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  cudaMemcpy(x, host, n * sizeof(float), cudaMemcpyHostToDevice);
  diff<<<(n + 255) / 256, 256>>>(x, y, n);
  stride<<<1024, 256>>>(x, n);
  inner<<<(n + 255) / 256, 256>>>(x, y, n);
  diff<<<(n + 254) / 256, 256>>>(x, y, n - 1);
  cudaFree(x), cudaFree(y);
}
}

// Bins repeat, and a list of rows need not.
namespace weights {
__global__ void coo(const int *row, const int *col, const float *v, const float *x, float *y, int nnz) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < nnz) y[row[i]] += v[i] * x[col[i]];
}
__global__ void weighted(const float *x, const float *w, float *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) bins[min(63, (int)(x[i] * 64))] += w[i]; // warning unsafe: whose data give the same index
}
void run(int *r, int *c, float *v, float *x, float *y) {
  coo<<<400, 256>>>(r, c, v, x, y, 100000);
  weighted<<<400, 256>>>(x, v, y, 100000);
}
}

// Pitched memory has no spare rows.
namespace pitch {
__global__ void invert(float *image, size_t pitch, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float *row = (float *)((char *)image + y * pitch);
  row[x] = 1 - row[x]; // warning manual: rounded up along y
}
void pitched(const float *host, int w, int h) {
  float *d;
  size_t pitch;
  cudaMallocPitch(&d, &pitch, w * sizeof(float), h);
  cudaMemcpy2D(d, pitch, host, w * sizeof(float), w * sizeof(float), h, cudaMemcpyHostToDevice);
  invert<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(d, pitch, w, h);
  cudaFree(d);
}
}

// A comparison of two truths selects no one thread.
namespace sorting {
__global__ void bitonic(int *d) {
  __shared__ int s[256];
  unsigned t = threadIdx.x;
  s[t] = d[t];
  __syncthreads();
  for (unsigned k = 2; k <= 256; k <<= 1)
    for (unsigned j = k >> 1; j; j >>= 1) {
      unsigned p = t ^ j;
      if (p > t) {
        int a = s[t], b = s[p]; // warning safe: both reach
        if ((a > b) == ((t & k) == 0)) { s[t] = b; s[p] = a; }
      }
    }
  d[t] = s[t];
}
void run(int *d) { bitonic<<<1, 256>>>(d); }
}

// No guard fits between the index and the access.
namespace declared {
__global__ void k(int *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, v = a[i]; // warning manual: the index's own declaration
  a[i] = v + 1;
}
void run(int *a, int n) { k<<<(n + 255) / 256, 256>>>(a, n); }
}
