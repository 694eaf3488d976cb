// RUN: warplint-rewrite --only=lanes-per-row %s -- -arch=sm_90 | FileCheck %s --check-prefix=LIST
// RUN: warplint-rewrite --apply=lanes-per-row:lanes=32 %s -- -arch=sm_90 > %t.cu
// RUN: grep -v '^//' %t.cu | FileCheck %s
// RUN: warplint-rewrite --only=lanes-per-row %t.cu -- -arch=sm_90 | FileCheck %s --check-prefix=AGAIN
// AGAIN: not tried
// AGAIN-NOT: lanes=

#define ROW (blockIdx.x * blockDim.x + threadIdx.x)
typedef float Real;

// LIST: stats: lanes-per-row:lanes=32 [sum-order]:
// LIST: stats: lanes-per-row:lanes=8
// LIST: stats: lanes-per-row:lanes=256
// CHECK-LABEL: void stats(
// CHECK: const int lane = threadIdx.x % 32;
// CHECK-NEXT: int i = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
// CHECK: if (lane != 0) sum = 0;
// CHECK-NEXT: for (int j = lane; j < m; j += 32) {
// CHECK: sum += __shfl_xor_sync(0xffffffff, sum, offset);
// CHECK-NEXT: top = max(top, __shfl_xor_sync(0xffffffff, top, offset));
// CHECK: if (lane != 0) return;
// CHECK-NEXT: if (sum > top)
__global__ void stats(const Real *a, Real *out, int *count, int n, int m) {
  int i = ROW;
  if (i >= n) return;
  Real sum = 1, top = -1e30f;
  for (int j = 0; j < m; j++) {
    sum += a[i * m + j];
    top = fmaxf(top, a[i * m + j]);
  }
  if (sum > top)
    out[atomicAdd(count, 1)] = sum;
}

// LIST: firstBest: lanes-per-row:lanes=32: let
// CHECK-LABEL: void firstBest(
// CHECK: if (other_best > best || (other_best == best && other_at < at)) {
__global__ void firstBest(const Real *a, int *out, int n, int m) {
  int i = blockIdx.x * 128 + threadIdx.x;
  Real best = 0;
  int at = -1;
  for (int j = 0; j < m; j++)
    if (a[i * m + j] > best) {
      best = a[i * m + j];
      at = j;
    }
  out[i] = at;
}

// A double that takes a float's sum gets a float's tolerance.
// LIST: widened: lanes-per-row:lanes=32 [rounding]:
__global__ void widened(const double *a, double *out, int n, int m) {
  int i = ROW;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < m; j++)
    sum += a[i * m + j];
  out[i] = sum;
}

// LIST: inMemory: lanes-per-row:lanes=32 [sum-order] [no-overlap]:
// CHECK-LABEL: void inMemory(
// CHECK: if (lane == 0) out[i] = 0;
// CHECK-NEXT: Real part = 0;
// CHECK: part += a[i * m + j];
// CHECK: if (lane == 0 && part != 0) out[i] += part;
__global__ void inMemory(const Real *a, Real *out, int n, int m) {
  int i = blockIdx.y * n + ROW;
  out[i] = 0;
  for (int j = 0; j < m; j++)
    out[i] += a[i * m + j];
}

// CHECK-LABEL: T dot(
// CHECK: for (int j = lane; j < m; j += 32)
// CHECK-LABEL: void viaHelper(
// CHECK: const auto result = dot(a + i * m, m);
// CHECK-NEXT: __syncwarp();
// CHECK-NEXT: if (lane == 0) out[i] = result;
template <class T> __device__ T dot(const T *row, int m) {
  T sum = 0;
  for (int j = 0; j < m; j++)
    sum += row[j] * row[j];
  return sum;
}
// LIST: viaHelper: lanes-per-row:lanes=32
template <class T> __global__ void viaHelper(const T *a, T *out, int n, int m) {
  int i = ROW;
  if (i < n)
    out[i] = dot(a + i * m, m);
}

// LIST: clamped: lanes-per-row: not tried, {{.*}} carries 'level'
__global__ void clamped(const Real *a, Real *out, int n, int m) {
  Real level = 0;
  for (int j = 0; j < m; j++)
    level = fmaxf(level + a[ROW * m + j], 0);
  out[ROW] = level;
}

// LIST: takesNaN: lanes-per-row:lanes=32 [sum-order]:
// CHECK-LABEL: void takesNaN(
// CHECK: top_met_nan |= top != top;
// CHECK: if (top_met_nan) {
// CHECK: top = top_first;
// CHECK-NEXT: for (int j = 0; j < m; j++)
__global__ void takesNaN(const Real *a, Real *out, int n, int m) {
  Real top = 0;
  for (int j = 0; j < m; j++)
    top = top > a[ROW * m + j] ? top : a[ROW * m + j];
  out[ROW] = top;
}

// LIST: range: lanes-per-row:lanes=32:
// CHECK-LABEL: void range(
// CHECK: low = min(low, __shfl_xor_sync(
// CHECK: if (!(low_first <= high_first)) {
__global__ void range(const int *a, int *out, int m) {
  int low = a[ROW * m], high = low;
  for (int j = 1; j < m; j++) {
    int v = a[ROW * m + j];
    if (v < low) low = v;
    else if (v > high) high = v;
  }
  out[ROW] = high - low;
}

// LIST: runnerUp: lanes-per-row: not tried, {{.*}} carries 'low'
__global__ void runnerUp(const int *a, int *out, int m) {
  int low = 99, next = 99;
  for (int j = 1; j < m; j++) {
    int v = a[ROW * m + j];
    if (v < low) low = v;
    else if (v < next) next = v;
  }
  out[ROW] = next - low;
}

// LIST: product: lanes-per-row:lanes=32 [rounding]:
// CHECK-LABEL: void product(
// CHECK: if (lane != 0) all = 1;
// CHECK: if (all == 0 || all * 0 != 0) {
__global__ void product(const Real *a, Real *out, int m) {
  Real all = 2;
  for (int j = 0; j < m; j++)
    all *= a[ROW * m + j];
  out[ROW] = all;
}

// LIST: prefix: lanes-per-row: not tried, {{.*}} what another round uses
__global__ void prefix(const Real *a, Real *out, int n, int m) {
  for (int j = 1; j < m; j++)
    out[ROW * m + j] = out[ROW * m + j - 1] + a[j];
}

// LIST: slotFirst: lanes-per-row: not tried, {{.*}} every lane would need
__global__ void slotFirst(const Real *a, Real *out, int *count, int n, int m) {
  int slot = atomicAdd(count, 1);
  Real sum = 0;
  for (int j = 0; j < m; j++)
    sum += a[ROW * m + j];
  out[slot] = sum;
}

// LIST: contended: lanes-per-row: not tried, {{.*}} other threads change
__global__ void contended(const Real *a, int *best, int m) {
  if (*best > 100) return;
  int hits = 0;
  for (int j = 0; j < m; j++)
    hits += a[ROW * m + j] > 0;
  atomicMax(best, hits);
}

// CHECK-LABEL: void pitched(
// CHECK: const int sharers = pitch != 0 ? 32 : 1;
// CHECK: for (int j = lane; lane < sharers && j < m; j += sharers)
__global__ void pitched(Real *out, int m, int pitch) {
  for (int j = 0; j < m; j++)
    out[j * pitch + ROW] = j;
}

// CHECK-LABEL: void walks(
// CHECK: at += lane;
// CHECK-NEXT: while (at < end) {
// CHECK-NEXT: *at++ = 0;
// CHECK-NEXT: at += 31;
__global__ void walks(Real *out, int m) {
  Real *at = out + ROW * m, *end = at + m;
  while (at != end) {
    *at++ = 0;
  }
}

// LIST: configured: lanes-per-row:lanes=32 [other-builds]
__global__ void configured(Real *out, int *count, int m) {
  for (int j = 0; j < m; j++)
    out[ROW * m + j] = j;
#ifdef COUNT
  atomicAdd(count, 1);
#endif
}

// The host's callers keep the old helper.
// CHECK-LABEL: __host__ __device__ Real total(
// CHECK: for (int j = 0; j < m; j++)
// CHECK: {{^ *}}__device__ Real total_in_lanes(
// CHECK: for (int j = lane; j < m; j += 32)
// CHECK: const auto result = total_in_lanes(a + i * m, m);
__host__ __device__ Real total(const Real *row, int m) {
  Real sum = 0;
  for (int j = 0; j < m; j++)
    sum += row[j];
  return sum;
}
__global__ void viaCopy(const Real *a, Real *out, int m) {
  int i = ROW;
  out[i] = total(a + i * m, m);
}

// Its block is not known, and the rows of a block are no part of one index.
// CHECK-LABEL: void triples(
// CHECK: int i = blockIdx.z * n + blockIdx.x;
// CHECK-NEXT: for (int j = lane; j < m; j += 32)
__global__ void triples(Real *out, int n, int m) {
  int i = threadIdx.x * n + blockIdx.x;
  for (int j = 0; j < m; j++)
    for (int k = 0; k < 3; k++)
      out[(i * m + j) * 3 + k] = k;
}

// All three statements end at one semicolon.
// CHECK-LABEL: void unbraced(
// CHECK: if (lane == 0) out[blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32] = 0;
// CHECK: j += 31;
// CHECK-NEXT: }
// CHECK-NEXT: for (int offset
// CHECK-NEXT: sum += __shfl
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK: if (lane != 0) return;
__global__ void unbraced(const Real *a, Real *out, int m) {
  out[ROW] = 0;
  Real sum = 0;
  int j = 0;
  if (m > 2)
    while (j < m)
      sum += a[ROW * m + j++];
  out[ROW] += sum;
}

// Every lane stays for the barrier.
// LIST: joins: lanes-per-row:lanes=32
// CHECK-LABEL: void joins(
// CHECK: if (j >= left) break;
// CHECK: if (lane == 0) sums[threadIdx.x / 32] = sum;
// CHECK: __syncthreads();
// CHECK-NEXT: if (lane != 0) return;
__global__ void joins(const Real *a, Real *out, int n, int m) {
  __shared__ Real sums[32];
  Real sum = 0;
  int i = blockIdx.x * blockDim.x + threadIdx.x, left = n - i * m;
  for (int j = 0; j < m; j++) {
    if (j >= left) break;
    sum += a[i * m + j];
  }
  sums[threadIdx.x] = sum;
  __syncthreads();
  out[i] = sums[31 - threadIdx.x];
}

// LIST: searches: lanes-per-row: not tried, {{.*}} may end early
__global__ void searches(const Real *a, Real *out, int m) {
  Real sum = 0;
  for (int j = 0; j < m; j++) {
    if (a[ROW * m + j] < 0) break;
    sum += a[ROW * m + j];
  }
  out[ROW] = sum;
}

// CHECK-LABEL: void launch(
// CHECK: stats<<<{{.*}}32{{.*}}, 128>>>
// CHECK: clamped<<<blocks, 128>>>
void launch(Real *a, Real *out, int *at, double *wide, int n, int m) {
  int blocks = (n + 127) / 128;
  stats<<<blocks, 128>>>(a, out, at, n, m);
  firstBest<<<blocks, 128>>>(a, at, n, m);
  widened<<<blocks, 128>>>(wide, wide + n * m, n, m);
  inMemory<<<dim3(blocks, 3), 128>>>(a, out, n, m);
  viaHelper<<<blocks, 128>>>(a, out, n, m);
  viaHelper<<<blocks, 128>>>(wide, wide + n * m, n, m);
  clamped<<<blocks, 128>>>(a, out, n, m);
  takesNaN<<<blocks, 128>>>(a, out, n, m);
  range<<<blocks, 128>>>(at, at + n * m, m);
  runnerUp<<<blocks, 128>>>(at, at + n * m, m);
  product<<<blocks, 128>>>(a, out, m);
  prefix<<<blocks, 128>>>(a, out, n, m);
  slotFirst<<<blocks, 128>>>(a, out, at, n, m);
  contended<<<blocks, 128>>>(a, nullptr, m);
  pitched<<<blocks, 128>>>(out, m, n + 1);
  viaCopy<<<blocks, 128>>>(a, out, m);
  triples<<<n, m>>>(out, n, m);
  unbraced<<<blocks, 128>>>(a, out, m);
  joins<<<blocks, 32>>>(a, out, n, m);
  searches<<<blocks, 128>>>(a, out, m);
  walks<<<blocks, 128>>>(out, m);
  configured<<<blocks, 128>>>(out, nullptr, m);
}
