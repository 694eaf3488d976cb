// Correct programs that look like bugs. What makes each one correct stands apart from the kernel's access.
// RUN: %check cuda-byte-count,cuda-device-leak,cuda-divergent-barrier,cuda-early-timer,cuda-global-race,cuda-grid-limit,cuda-index-overflow,cuda-missing-bounds-check,cuda-random-state,cuda-shared-race,cuda-short-grid,cuda-shuffle-mask,cuda-uninitialized-read,cuda-unset-buffer,cuda-wrong-stream %s
#include <chrono>
#include <cooperative_groups.h>
#include <cstdio>
#include <curand_kernel.h>

// The grid has one layer where the kernel adds without an atomic.
namespace splits {
__global__ void gemm(const float *in, float *out, int splits) {
  int t = threadIdx.x;
  float v = in[blockIdx.y * 128 + t];
  if (splits == 1) out[t] += v;
  else atomicAdd(&out[t], v);
}
void run(float *in, float *out, int splits) { gemm<<<dim3(1, splits), 128>>>(in, out, splits); }
}

// The first kernel counts into the managed variable.
namespace managed {
__managed__ int count;
__global__ void pick(const int *v, int *out) {
  if (threadIdx.x == 0 || v[threadIdx.x] > 0) out[atomicAdd(&count, 1)] = threadIdx.x;
}
__global__ void use(int *out, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) out[i]++;
}
void run(int *v, int *out) {
  count = 0;
  pick<<<1, 256>>>(v, out);
  cudaDeviceSynchronize();
  use<<<(count + 255) / 256, 256>>>(out, count);
}
}

// The host launches only whole blocks.
namespace whole_blocks {
__global__ void sums(const float *in, float *out, int n) {
  __shared__ float s[8];
  int i = blockIdx.x * 256 + threadIdx.x;
  float v = 0;
  if (i < n) {
    v = in[i];
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  }
  if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = s[0] + s[7];
}
__global__ void flip(float *x, int n) {
  __shared__ float s[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  if (i < n) {
    s[t] = x[i];
    __syncthreads(); // note manual: right only if the host fits the block to the size
    x[i] = s[255 - t];
  }
  __syncthreads();
  if (t == 0) x[i] += x[i + 255];
}
void run(float *in, float *out, int n) {
  if (n % 256 != 0) return;
  sums<<<(n + 255) / 256, 256>>>(in, out, n);
  flip<<<(n + 255) / 256, 256>>>(in, n);
}
}

// Four launches take a quarter each.
namespace chunks {
__global__ void fill(float *x, int n, int offset) {
  int i = offset + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 1;
}
void part(float *x, int n, int offset, int count, cudaStream_t s) {
  fill<<<(count + 255) / 256, 256, 0, s>>>(x, n, offset);
}
void run(float *x, cudaStream_t *s) {
  for (int c = 0; c < 4; ++c) part(x, 4096, c * 1024, 1024, s[c]);
}
}

// The test after the shuffle drops each undefined value.
namespace dropped {
__global__ void sum(const int *in, int *out) {
  int t = threadIdx.x, v = in[t];
  unsigned mask = (1u << blockDim.x) - 1;
  for (int d = 16; d; d /= 2) {
    int other = __shfl_down_sync(mask, v, d);
    if (t + d < blockDim.x) v += other;
  }
  if (t == 0) *out = v;
}
void run(int *in, int *out) { sum<<<1, 16>>>(in, out); }
}

// Only the first warp touches the table.
namespace first_warp {
__global__ void histogram(const int *bin, int *out) {
  __shared__ int h[32];
  int t = threadIdx.x;
  if (t < 32) {
    h[t] = 0;
    __syncwarp();
    atomicAdd(&h[bin[t]], 1);
    __syncwarp();
    out[t] = h[t];
  }
}
void run(int *bin, int *out) { histogram<<<1, 128>>>(bin, out); }
}

// The first launch reads nothing.
namespace empty_first {
__global__ void grow(const int *old, int n, int *out, int cap) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < cap) out[i] = i < n ? old[i] : 0;
}
void run(int *out, int cap, int steps) {
  int *old;
  cudaMalloc(&old, cap * sizeof(int));
  for (int n = 0; n < steps; ++n) {
    grow<<<(cap + 255) / 256, 256>>>(old, n, out, cap);
    cudaMemcpy(old, out, cap * sizeof(int), cudaMemcpyDeviceToDevice);
  }
  cudaFree(old);
}
}

// The host launches one warp at most.
namespace small_block {
__global__ void flip(const float *in, float *out) {
  __shared__ float s[512];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncwarp();
  out[t] = s[blockDim.x - 1 - t];
  __syncthreads();
}
void run(float *in, float *out, int n) {
  if (n > 32) return;
  flip<<<1, n>>>(in, out);
}
}

// The host waits for a mapped flag.
namespace polled {
__global__ void ping(volatile int *flag) { *flag = 1; }
long latency(volatile int *flag) {
  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 100; ++i) {
    *flag = 0;
    ping<<<1, 1>>>(flag);
    while (!*flag) {}
  }
  auto stop = std::chrono::steady_clock::now();
  return (stop - start).count();
}
int start() { int *flag; cudaHostAlloc(&flag, 4, cudaHostAllocMapped); long time = latency(flag); cudaFreeHost(flag); return time < 0; }
}

// The second reading starts the span of the host's own work.
namespace overlapped {
__global__ void work(float *x) { x[threadIdx.x] = 1; }
void on_cpu(float *);
void run(float *x, float *h) {
  using Clock = std::chrono::steady_clock;
  auto start = Clock::now();
  work<<<1, 32>>>(x);
  auto cpu_start = Clock::now();
  on_cpu(h);
  auto cpu_stop = Clock::now();
  cudaDeviceSynchronize();
  auto stop = Clock::now();
  printf("%ld %ld\n", (long)(stop - start).count(), (long)(cpu_stop - cpu_start).count());
}
}

// An event orders the two streams.
namespace joined {
__global__ void fill(float *x) { x[threadIdx.x] = 1; }
__global__ void step(float *x) { x[threadIdx.x] += 1; }
cudaStream_t getCurrentCUDAStream();
float *run(cudaEvent_t e) {
  cudaStream_t s = getCurrentCUDAStream();
  float *x;
  cudaMalloc(&x, 128);
  fill<<<1, 32>>>(x);
  cudaEventRecord(e, 0);
  cudaStreamWaitEvent(s, e);
  step<<<1, 32, 0, s>>>(x);
  return x;
}
}

// The product is meant to wrap.
namespace hashed {
__global__ void scatter(int *table) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = i * 2654435761u;
  atomicAdd(&table[h / 4194304u], 1);
}
void run(int *table) { scatter<<<4096, 256>>>(table); }
}

// An unwritten integer is multiplied by 0.
namespace times_zero {
__global__ void stencil(const int *in, int *out) {
  __shared__ int s[258];
  int t = threadIdx.x;
  s[t + 1] = in[t];
  __syncthreads();
  out[t] = s[t + 1] + (t > 0) * s[t] + (t < 255) * s[t + 2];
}
void run(int *in, int *out) { stencil<<<1, 256>>>(in, out); }
}

// Each copy moves the bytes of one plane.
namespace planes {
void run(const float *h, int n) {
  float *d;
  cudaMalloc(&d, 4 * n * 4);
  cudaMemcpy(d, h, n * 4, cudaMemcpyHostToDevice);
  for (int c = 1; c < 4; ++c) cudaMemcpy(d + c * n, h, n * 4, cudaMemcpyHostToDevice);
  cudaFree(d);
}
}

// The reset frees the buffer.
namespace reset {
__global__ void probe(float *x) { x[threadIdx.x] = 1; }
void run(int devices) {
  for (int i = 0; i < devices; ++i) {
    cudaSetDevice(i);
    float *d;
    cudaMalloc(&d, 1 << 20);
    probe<<<1, 32>>>(d);
    cudaDeviceReset();
  }
}
}

// One thread draws.
namespace one_thread {
namespace cg = cooperative_groups;
__global__ void draw(curandState *st, float *out) {
  __shared__ float u;
  auto block = cg::this_thread_block();
  cg::invoke_one(block, [&] { u = curand_uniform(&st[blockIdx.x]); });
  block.sync();
  out[blockIdx.x * blockDim.x + threadIdx.x] = u;
}
void run(curandState *st, float *out) { draw<<<4, 256>>>(st, out); }
}

// The large block returns before it uses the array.
namespace flag {
__global__ void run_one(const float *in, float *out, bool big) {
  __shared__ float s[128];
  int t = threadIdx.x;
  if (big) { out[t] = in[t]; return; }
  s[t] = in[t];
  __syncthreads();
  out[t] = s[0];
}
void run(float *in, float *out, int d) {
  bool big = d > 128;
  if (big) run_one<<<1, 256>>>(in, out, big);
  else run_one<<<1, 128>>>(in, out, big);
}
}

// The copy writes through an address in its parameters.
namespace escaped {
__global__ void fill(float *x, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) x[i] = 1;
}
void run(float *x, cudaMemcpy3DParms from) {
  int n = 0;
  cudaMemcpy3DParms p = from;
  p.dstPtr.ptr = &n;
  cudaMemcpy3D(&p);
  fill<<<(n + 255) / 256, 256>>>(x, n);
}
}

// Each thread of the rounded grid has a state.
__global__ void draw(unsigned *st, float *out, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  unsigned s = st[i] * 1664525u + 1013904223u + i;
  st[i] = s;
  if (i < n) out[i] = s;
}
void launch(unsigned *st, float *out, int n) { draw<<<(n + 255) / 256, 256>>>(st, out, n); }
int main(int argc, char **) {
  int n = argc * 1000;
  size_t bytes = (n + 255) / 256 * 256 * sizeof(unsigned);
  unsigned *st; float *out;
  cudaMalloc(&st, bytes);
  cudaMemset(st, 0, bytes);
  cudaMalloc(&out, n * sizeof(float));
  launch(st, out, n);
}

// The plain update is for a grid with one row.
namespace quotient {
__global__ void gemm(const float *in, float *out, int k, int chunk) {
  int t = threadIdx.x;
  float v = in[blockIdx.y * chunk + t];
  if (k <= chunk) out[t] += v;
  else atomicAdd(&out[t], v);
}
void run(float *in, float *out, int k, int chunk) { gemm<<<dim3(1, (k + chunk - 1) / chunk), 128>>>(in, out, k, chunk); }
}

// A second kernel takes the last items, and an image is square.
namespace covered {
__global__ void body(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] = 1; }
__global__ void tail(float *x, int from, int n) { int i = from + threadIdx.x; if (i < n) x[i] = 1; }
void whole(float *x) {
  int n = 1000, full = n / 256;
  body<<<full, 256>>>(x, n);
  tail<<<1, 256>>>(x, full * 256, n);
}
__global__ void fill(float *x, int w, int h) {
  int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
  if (c < w && r < h) x[r * w + c] = 1;
}
void square(float *x, int w, int h) {
  if (w != h) return;
  fill<<<dim3((h + 15) / 16, (w + 15) / 16), dim3(16, 16)>>>(x, w, h);
}
}

// The only caller joins a table with itself.
namespace self_join {
__global__ void pairs(int *o, int left, int right) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < left && j < right) o[i * right + j] = 1;
}
static void join(int *o, int left, int right) { pairs<<<dim3((right + 15) / 16, (left + 15) / 16), dim3(16, 16)>>>(o, left, right); }
void run(int *o, int n) { join(o, n, n); }
}

// The loop has a second counter, and all lanes make the same rounds.
namespace two_counters {
__global__ void columns(float *o) {
  __shared__ float s[32];
  unsigned lane = threadIdx.x % 32;
  for (unsigned col = blockIdx.x * 32 + lane, half = lane; col < 4096; col += 128, half += 64) {
    if (threadIdx.x < 32) s[lane] = o[col];
    __syncthreads();
    if (threadIdx.x < 32) o[4096 + col] = s[31 - lane] + half;
    __syncthreads();
  }
}
}

// A constant of the call rules out the helper's barrier.
namespace switched_off {
template <int N> __device__ int reduce(int v) { v += __shfl_xor_sync(~0u, v, 1); if (N > 32) __syncthreads(); return v; }
__global__ void last_warp(int *p) { if (threadIdx.x < 32) p[threadIdx.x] = reduce<32>(p[threadIdx.x]); __syncthreads(); }
template <bool Sync> __device__ void step(int *p) { p[threadIdx.x]++; if (Sync) __syncthreads(); }
__global__ void flag(int *p) { if (threadIdx.x < 7) step<false>(p); __syncthreads(); }
__device__ void step2(int *p, bool sync) { p[threadIdx.x]++; if (sync) __syncthreads(); }
__global__ void argument(int *p) { if (p[threadIdx.x] < 7) step2(p, false); step2(p, true); }
template <int N> __device__ int reduce2(int v) { if (N <= 32) return v + __shfl_xor_sync(~0u, v, 1); __syncthreads(); return v; }
__global__ void early(int *p) { if (p[threadIdx.x / 32]) p[threadIdx.x] = reduce2<32>(p[threadIdx.x]); __syncthreads(); }
}

// The extra threads are there to store a filler, or read a buffer of whole blocks.
namespace padding {
__global__ void pad(const float *in, float *out, int w, int ld) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  out[blockIdx.y * ld + x] = x < w ? in[blockIdx.y * w + x] : 0.f;
}
void padRows(const float *in, float *out, int w, int h) {
  int blocks = (w + 127) / 128, ld = blocks * 128;
  pad<<<dim3(blocks, h), 128>>>(in, out, w, ld);
}
__global__ void sentinels(const int *in, int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  keys[i] = i < n ? in[i] : 0x7fffffff;
}
void padKeys(const int *in, int *keys, int n) { sentinels<<<(n + 255) / 256, 256>>>(in, keys, n); }
__global__ void ell(const float *val, float *y, int rows, int ld, int width) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < width; ++j) sum += val[j * ld + r];
  if (r < rows) y[r] = sum;
}
void run(int rows, int width) {
  int blocks = (rows + 127) / 128, ld = blocks * 128;
  float *val, *y;
  cudaMalloc(&val, sizeof(float) * ld * width);
  cudaMalloc(&y, sizeof(float) * rows);
  cudaMemset(val, 0, sizeof(float) * ld * width);
  ell<<<blocks, 128>>>(val, y, rows, ld, width);
  cudaFree(val), cudaFree(y);
}
static int blocksFor(int n) { return (n + 127) / 128; }
__global__ void rowsOf(const float *val, float *y, int rows, int ld) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = val[ld + r];
  if (r < rows) y[r] = sum;
}
void given(const float *val, float *y, int rows) { rowsOf<<<blocksFor(rows), 128>>>(val, y, rows, blocksFor(rows) * 128); }
void throughHelper(float *y, int rows) {
  float *val;
  cudaMalloc(&val, sizeof(float) * 2 * blocksFor(rows) * 128);
  cudaMemset(val, 0, sizeof(float) * 2 * blocksFor(rows) * 128);
  rowsOf<<<blocksFor(rows), 128>>>(val, y, rows, blocksFor(rows) * 128);
  cudaFree(val);
}
}

// A helper changes a parameter that the kernel has no counterpart of.
namespace helper_parameter {
struct Pair { int a[2]; };
__device__ int pick(int, int, int, int at, Pair p) { p.a[at] = 1; return p.a[0]; }
__global__ void k(int *o) { o[threadIdx.x] = pick(0, 0, 0, o[threadIdx.x] & 1, {}); }
void run(int *o) { k<<<1, 32>>>(o); }
}

// A template's argument settles the test, and four lanes share a row.
namespace shares {
template <int Size, int Most> __global__ void halves(float *o) {
  __shared__ float s[128];
  if (Size == Most || threadIdx.x < Size) {
    s[threadIdx.x] = o[threadIdx.x];
    __syncthreads();
    o[threadIdx.x] = s[threadIdx.x ^ 1];
  }
  __syncthreads();
}
__global__ void quarters(const float *in, float *out, int rows) {
  int row = blockIdx.x * 32 + threadIdx.y * 8 + threadIdx.x / 4;
  if (row >= rows) return;
  for (int part = 0; part < 2; ++part) out[row * 8 + threadIdx.x % 4 + part * 4] = in[row];
}
void run(float *in, float *out, int rows) { quarters<<<(rows + 31) / 32, dim3(32, 4)>>>(in, out, rows); }
}

// The size shrinks between the allocation and the launch.
namespace shrinking {
__global__ void diff(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i + 1] - x[i];
}
void run(float *y, int n) {
  float *x;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  --n;
  diff<<<(n + 255) / 256, 256>>>(x, y, n);
  cudaFree(x);
}
}
