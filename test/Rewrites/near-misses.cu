// Kernels and launches that nearly have the shape that a rewrite needs.
// RUN: warplint-rewrite %s -- -arch=sm_90 | FileCheck %s --check-prefix=LIST
// DEFINE: %{apply} = warplint-rewrite %s
// RUN: %{apply} --apply=items-per-thread:items=4 --kernel=halved -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=HALVED
// RUN: %{apply} --apply=items-per-thread:items=4 --kernel=difference -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=BITS
// RUN: %{apply} --apply=warp-atomics:matching-lanes --kernel=publish -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=RELEASE
#include <cuda/atomic>
#include <thrust/extrema.h>
#include <vector>

// The loop changes the size that its head declares.
// HALVED: halved<<<n / 256, 64>>>
__global__ void halved(float *a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  a[i] *= 2;
}
void levels(float *a) {
  for (int n = 1 << 20; n >= 256;) {
    halved<<<n / 256, 256>>>(a);
    n /= 2;
  }
}

// Each round reads what other rounds stored in a local array.
// LIST: forward: lanes-per-row: not tried, {{.*}} stores through a pointer that is not followed
__global__ void forward(const float *a, float *o, int n, int T) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float b0[32] = {}, b1[32] = {}, ll = 0;
  for (int t = 0; t < T; ++t) {
    float *prev = t & 1 ? b1 : b0, *cur = t & 1 ? b0 : b1;
    float s = 0;
    for (int j = 0; j < 32; ++j) {
      float v = 0.5f * (prev[j] + prev[(j + 1) % 32]) + a[(i * T + t) * 32 + j];
      cur[j] = v;
      s += v;
    }
    ll += logf(s);
  }
  o[i] = ll;
}
void launchForward(float *a, float *o, int n, int T) { forward<<<(n + 255) / 256, 256>>>(a, o, n, T); }

// Lanes past the guard must leave for the ballot to end.
// LIST: positives: sum-atomics: not tried
__global__ void positives(const float *a, int *count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    unsigned m = __ballot_sync(0xffffffffu, a[i] > 0);
    if (threadIdx.x % 32 == 0) atomicAdd(count, __popc(m));
  }
}
void launchPositives(float *a, int *count, int n) { positives<<<(n + 255) / 256, 256>>>(a, count, n); }

// The lambda reads the count while it grows.
// LIST: capped: lanes-per-row: not tried, {{.*}} carries 'count'
__global__ void capped(const float *a, int *o, int n, int m, int cap) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int count = 0;
  auto full = [&] { return count >= cap; };
  for (int j = 0; j < m; ++j)
    if (!full() && a[i * m + j] > 0) ++count;
  o[i] = count;
}
void launchCapped(float *a, int *o, int n, int m) { capped<<<(n + 255) / 256, 256>>>(a, o, n, m, 5); }

// With 96 threads, each owns a column.
// LIST: columns: block-stride: not tried, because its rounds may store to the same place
// LIST: columns: wide-access: not tried
__global__ void columns(float *s, const float *a, int n, int C) {
  for (int j = threadIdx.x; j < n; j += blockDim.x) {
    int row = j / C, column = j - row * C;
    s[column] += a[j];
  }
}
void launchColumns(float *s, float *a, int n) { columns<<<1, 96>>>(s, a, n, 96); }

// Smaller blocks would take 'blockIdx.x' past 24 bits.
// LIST: invert: block-order:
// LIST-NEXT: invert: block-size:block=512
// LIST-NEXT: invert: block-size:block=1024
// LIST-NEXT: invert: block-stride:
__global__ void invert(unsigned char *a, int n) {
  int i = __mul24(blockIdx.x, blockDim.x) + threadIdx.x;
  if (i < n) a[i] = ~a[i];
}
void launchInvert(unsigned char *a, int n) { invert<<<(n + 255) / 256, 256>>>(a, n); }

// This maximum takes a NaN from its first argument.
// LIST: rowMax: lanes-per-row: not tried, {{.*}} carries 'top'
__global__ void rowMax(const float *a, float *o, int n, int m) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float top = -1e30f;
  for (int j = 0; j < m; ++j) {
    float v = a[i * m + j];
    top = thrust::max(v, top);
  }
  o[i] = top;
}
void launchRowMax(float *a, float *o, int n, int m) { rowMax<<<(n + 255) / 256, 256>>>(a, o, n, m); }

// Two bit-fields share an address.
// BITS: = a[i + p.left];
// BITS-NEXT: = a[i + p.right];
struct Taps { unsigned left : 4, right : 4; };
__global__ void difference(const float *a, float *o, int n, Taps p) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) o[i] = a[i + p.left] - a[i + p.right];
}
void launchDifference(float *a, float *o, int n, Taps p) { difference<<<(n + 255) / 256, 256>>>(a, o, n, p); }

// The unsigned test can fail in the first round and pass in later ones.
// LIST: window: lanes-per-row: not tried
__global__ void window(const float *a, const int *off, float *o, int n, int m, size_t size) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float s = 0;
  int at = off[i];
  for (int j = 0; j < m && at + j < size; ++j) s += a[at + j];
  o[i] = s;
}
void launchWindow(float *a, int *off, float *o, int n, int m, size_t size) { window<<<(n + 255) / 256, 256>>>(a, off, o, n, m, size); }

// Another party may wait for the addition.
// LIST: waiting: sum-atomics: not tried
__global__ void waiting(int *arrived, int *go) {
  atomicAdd(arrived, 1);
  while (__ldcv(go) == 0) {}
}
void launchWaiting(int *arrived, int *go) { waiting<<<1, 256>>>(arrived, go); }

// The copy keeps the index within the block.
// LIST: captured: block-size: not tried, because a lambda keeps a copy
__global__ void captured(float *a, int n) {
  int i = threadIdx.x;
  auto local = [=] { return i; };
  i += blockIdx.x * blockDim.x;
  if (i < n) a[i] = local();
}
void launchCaptured(float *a, int n) { captured<<<(n + 255) / 256, 256>>>(a, n); }

// A lane's store must follow the addition that another lane makes for it.
// RELEASE: __syncwarp(active);
// RELEASE: memory_order_release
__global__ void publish(const int *a, int *total, int *done) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&total[a[i]], i);
  cuda::atomic_ref<int, cuda::thread_scope_device>(done[i]).store(1, cuda::memory_order_release);
}
void launchPublish(int *a, int *total, int *done, int blocks) { publish<<<blocks, 256>>>(a, total, done); }

// The loop's test uses the atomic's result.
// LIST: tickets: sum-atomics: not tried
__global__ void tickets(int *next, int *rounds, int n) {
  atomicAdd(next, 2);
  do { rounds[threadIdx.x]++; } while (atomicAdd(next, 1) < n);
}
void launchTickets(int *next, int *rounds, int threads, int n) { tickets<<<1, threads>>>(next, rounds, n); }

// The launch leaves no shared memory for the warps of a row to meet in.
// LIST: rowSum: lanes-per-row:lanes=32
// LIST-NOT: rowSum: lanes-per-row:lanes={{128|256|1024}}
__global__ void rowSum(const float *a, float *o, int n, int m) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float s = 0;
  for (int j = 0; j < m; ++j) s += a[i * m + j];
  o[i] = s;
}
void launchRowSum(float *a, float *o, int n, int m) { rowSum<<<(n + 255) / 256, 256, 48 * 1024>>>(a, o, n, m); }

// The size changes between the grid and the argument, so the grid may not cover it.
// LIST: resized: block-size:block=128
// LIST-NOT: resized: block-size:block={{512|1024}}
__global__ void resized(float *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] *= 2;
}
void launchResized(float *a, std::vector<int> *v) {
  int blocks = (v->size() + 255) / 256;
  v->resize(v->size() * 2);
  resized<<<blocks, 256>>>(a, v->size());
}

// With as many threads as columns, each thread runs down its own. Two halves never meet.
// LIST: down: block-stride: not tried, because its rounds may store to the same place
// LIST: halves: block-stride:threads
__global__ void down(float *x, int n, int w) {
  for (int j = threadIdx.x; j < n - w; j += blockDim.x) x[j + w] += x[j];
}
__global__ void halves(float *x, int w) {
  for (int j = threadIdx.x; j < w; j += blockDim.x) x[j] += x[j + w];
}
void launchFolds(float *x, int n) {
  down<<<1, 96>>>(x, n, 96);
  halves<<<1, 96>>>(x, n / 2);
}
