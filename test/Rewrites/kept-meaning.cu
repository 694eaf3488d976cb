// Text and names that a patch must keep, and values that the items of a group do not share.
// RUN: warplint-rewrite %s -- -arch=sm_90 | FileCheck %s --check-prefix=LIST
// DEFINE: %{apply} = warplint-rewrite %s
// RUN: %{apply} --apply=private-table --kernel=count -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=RETURN
// RUN: %{apply} --apply=swap-axes:same-tile --kernel=bump -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=COMMENT
// RUN: %{apply} --apply=wide-access:items=4 --kernel=delta -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=WRAP
// RUN: %{apply} --apply=sincos:all --kernel=tone -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=PI
// RUN: %{apply} --apply=local-arrays:selects --kernel=tally -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=LENGTH
// RUN: %{apply} --apply=local-arrays:selects --kernel=brief -- -arch=sm_90 | grep -v '^ *//' | FileCheck %s --check-prefix=PRAGMA

// The return calls a function.
// RETURN: [&] {
// RETURN: if (v < 0) return mark(bad, i);
// RETURN: }();
__device__ void mark(int *bad, int i) { bad[i] = 1; }
__global__ void count(const int *x, int *hist, int *bad) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int v = x[i];
  if (v < 0) return mark(bad, i);
  atomicAdd(&hist[v & 255], 1);
}
void launchCount(const int *x, int *hist, int *bad, int blocks) {
  count<<<blocks, 256>>>(x, hist, bad);
}

// The lambda holds one item's index.
// LIST: diff: wide-access: not tried
__global__ void diff(const float *__restrict__ a, float *__restrict__ o, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto left = [=](int d) { return a[max(i - d, 0)]; };
  if (i < n) o[i] = a[i] - left(1);
}
void launchDiff(const float *a, float *o, int n) { diff<<<(n + 255) / 256, 256>>>(a, o, n); }

// A new comment must end its line.
// COMMENT: {{^}}o += blockIdx.z * w * h;
__global__ void bump(float *o, int w, int h)
{ o += blockIdx.z * w * h;
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) o[x * h + y] = 1;
}
void launchBump(float *o, int w, int h, int batches) {
  bump<<<dim3((w + 15) / 16, (h + 15) / 16, batches), dim3(16, 16)>>>(o, w, h);
}

// In one block, each thread reads what it stored a round earlier.
// LIST: columnScan: grid-size: not tried
__global__ void columnScan(const int *a, int *o, int rows, int w) {
  for (int r = blockIdx.x; r < rows; r += gridDim.x)
    o[(r + 1) * w + threadIdx.x] = o[r * w + threadIdx.x] + a[r * w + threadIdx.x];
}
void launchColumnScan(const int *a, int *o, int rows, int w) { columnScan<<<1, w>>>(a, o, rows, w); }

// The difference wraps at 0 before it is widened.
// WRAP: size_t prev = i + item - 1;
__global__ void delta(const float *__restrict__ a, float *__restrict__ o, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  size_t prev = i - 1;
  o[i] = i > 0 ? a[i] - a[prev] : 0.0f;
}
void launchDelta(const float *a, float *o, unsigned n) { delta<<<(n + 255) / 256, 256>>>(a, o, n); }

// Another build may give the constant another value.
// LIST: stencil: launch-bounds:blocks=8 [other-builds]
#ifndef TILE
#define TILE 16
#endif
constexpr int kTile = TILE;
__global__ void stencil(const float *a, float *o, int w) {
  int i = (blockIdx.y * blockDim.y + threadIdx.y) * w + blockIdx.x * blockDim.x + threadIdx.x;
  float s = a[i];
  o[i] = s * a[i + 1] + a[i + 2] * sinf(s) + a[i + 3] * cosf(s) + a[i + 4] * expf(s) + a[i + 5] * logf(s) +
         a[i + 6] * a[i + 7] + a[i + 8] * a[i + 9] + a[i + 10] * a[i + 11];
}
void launchStencil(const float *a, float *o, int w) { stencil<<<dim3(w / kTile, w / kTile), dim3(kTile, kTile)>>>(a, o, w); }

// Only pi is folded.
// PI: sinpif(2.0f * HARMONIC * t)
#ifndef HARMONIC
#define HARMONIC 2
#endif
#define PI 3.14159265358979f
__global__ void tone(float *o) {
  float t = o[threadIdx.x];
  o[threadIdx.x] = sinf(2 * PI * HARMONIC * t);
}
void launchTone(float *o) { tone<<<1, 32>>>(o); }

// Each item needs its own copy of the parameter.
// LIST: dither: wide-access: not tried
__global__ void dither(const unsigned *__restrict__ a, unsigned *__restrict__ o, int n, unsigned seed) {
  auto mix = [&](unsigned v) { seed = seed * 5 + v; return seed; };
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  o[i] = a[i] + mix(i);
}
void launchDither(const unsigned *a, unsigned *o, int n, unsigned seed) { dither<<<(n + 255) / 256, 256>>>(a, o, n, seed); }

// An inner variable hides the array's length.
// LENGTH: slot < int(sizeof(a) / sizeof(a[0]))
constexpr int n = 8;
__global__ void tally(const int *bin, const int *count, int *o, int m) {
  int a[n] = {};
  for (int i = 0; i < m; i++) {
    int j = bin[i];
    int n = count[i];
    a[j] += n;
  }
  for (int k = 0; k < n; k++) o[k] = a[k];
}
void launchTally(const int *bin, const int *count, int *o, int m) { tally<<<1, 1>>>(bin, count, o, m); }

// A new directive must start its line.
// PRAGMA: { int j = x[i];
// PRAGMA-NEXT: {{^ *}}#pragma unroll
__global__ void brief(const int *x, int *o, int m) {
  int a[8] = {};
  for (int i = 0; i < m; i++) { int j = x[i]; a[j] += 1; }
  for (int k = 0; k < 8; k++) o[k] = a[k];
}
