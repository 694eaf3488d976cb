// Findings that would be false or pointless, each beside the one that is not.
// RUN: %check cuda-pow-constant,cuda-double-promotion,cuda-legacy-mul24,cuda-shared-bank-conflict,cuda-uncoalesced-access,cuda-divergent-break,cuda-boolean-arithmetic,cuda-compare-and-set,cuda-slow-divide %s

#include "Inputs/helpers.cuh"
#include <math_constants.h>

__global__ void uses(float *x) { *x = called(*x); }

static __device__ float scaled(float gain) { return gain * 0.3; }
static __device__ float scaledAtRunTime(float gain) { return gain * 0.3; } // note unsafe
__global__ void folded(float *out, int n) {
  const float weights[] = {1, 2, 3};
  int width = 16;
  float sum = scaled(2) + scaled(3) + scaledAtRunTime(2) + scaledAtRunTime(*out) + __mul24(width, 4);
  for (int i = 0; i < 3; ++i)
    sum += float(weights[i] * 0.3) + powf(i, 2);
  for (int i = 0; i < n; ++i)
    sum += powf(i, 2); // warning unsafe
  *out = sum;
}

static __device__ float finish(float x) { return powf(x, 2); }
__global__ void leader(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0)
    out[0] = powf(out[0], 2) + finish(out[1]);
  else
    out[i] = powf(out[i], 2); // note unsafe
  if (n > 0 && i == n - 1) {
    out[1] = out[1] * 0.3;
    for (int k = 0; k < n; ++k)
      out[k] = out[k] * 0.3; // note unsafe
  }
}
__global__ void awaitedLeader(float *out) {
  if (threadIdx.x == 0) out[0] = powf(out[0], 2); // warning unsafe
  __syncthreads();
}
__global__ void otherLeaders(float *out) {
  bool first = threadIdx.x == 0;
  if (first) out[0] = powf(out[0], 2);
  if (threadIdx.x < 1) out[1] = powf(out[1], 2);
  if (threadIdx.x) out[2] = powf(out[2], 2); // warning unsafe
  else out[3] = powf(out[3], 2);
  if (threadIdx.x == 7) return;
  out[4] = powf(out[4], 2); // warning unsafe
  if (threadIdx.x > 0 || blockIdx.x > 0) return;
  out[5] = powf(out[5], 2);
}
__global__ void setUp(float *out) { *out = powf(*out, 2); }
void launch(float *out) { setUp<<<1, 1>>>(out); }

__global__ void padded(float *out, int n) {
  __shared__ float aligned[32][32 + 4], flat[32 * 36], wasted[32][32 + 32];
  for (int k = 0; k < n; ++k) {
    out[k] = aligned[threadIdx.x][k] + flat[threadIdx.x * 36 + k];
    out[k] += wasted[threadIdx.x][0]; // warning safe: 32-way
  }
}

__global__ void records(const uint4 *in, uint4 *out) {
  for (int k = 0; k < 8; ++k)
    out[threadIdx.x * 8 + k] = in[threadIdx.x * 8 + k];
}

__device__ unsigned hash(unsigned);
__global__ void unknownIndex(float *out, const int *keys, int n) {
  __shared__ float cells[32 * 32];
  float *mine = &cells[threadIdx.x * 32];
  unsigned slot;
  asm("mul.lo.u32 %0, %1, 2654435761;" : "=r"(slot) : "r"(threadIdx.x));
  mine[slot & 31] = 1;
  mine[hash(threadIdx.x) & 31] = 2;
  for (int k = 0, found = 0; k < n; ++k)
    if (keys[k] == threadIdx.x)
      mine[found++] = k;
  mine[n] = 3; // warning manual: 32-way
}

__device__ float element(const float *cells, int row, int column) {
  return cells[row * 1024 + column]; // note manual: when called from 'byColumn', 'byColumnToo'
}
__global__ void byRow(float *m) { m[threadIdx.x] = element(m, 0, threadIdx.x); }
__global__ void byColumn(float *m) { m[threadIdx.x] = element(m, threadIdx.x, 0); }
__global__ void byColumnToo(float *m) { m[threadIdx.x] = element(m, threadIdx.x, 1); }

// An instruction or two count only in a loop that does little else.

static __device__ float floored(float x) { return x < 1 ? 1 : x; } // note unsafe
__global__ void slight(float *out, const float *in, float x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    if (in[i] > x) x = in[i]; // note unsafe: for little gain here
    out[i] = floored(in[i]) * 0.3; // note unsafe: costs little
  }
  for (int lane = blockIdx.y; lane < n; lane += gridDim.y)
    x = x / 255 + 1; // note unsafe
  for (int i = 0; i < n; ++i) {
    if (i > x) x = i; // note unsafe
    x = x * 0.3; // warning unsafe
    *out += x == CUDART_INF;
  }
}

// A reciprocal could make a whole quotient one lower, and a helper's branch may be rare.
static __device__ float root(float a) {
  if (a == 0)
    return (a + 1) / 3;
  return a / 7; // note unsafe
}
__global__ void quotients(float *out, float x, float pixel, int n) {
  for (int i = 0; i < n; ++i)
    x = trunc((x - i) / pixel) + floorf(-(x / 3) + 1) + root(x);
  *out = x;
}

// A choice by multiplication costs more than an instruction or two.
__global__ void chosen(int *c, int n, int x) {
  for (int s = 0; s < n; ++s) {
    int f = c[threadIdx.x + s];
    x = 1 * (f == 1) + 2 * (f == 2) + (x + 1) * (f != 1 && f != 2); // warning safe
  }
  c[threadIdx.x] = x;
}

__global__ void diagonal(float *m, int pitch, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  m[i * pitch + i] = 1;
  for (int k = 0; k < n; ++k)
    m[i * (n + 1) + k] = 0; // note manual
}

struct Image {
  int rows;
  __device__ float *row(int);
};
__global__ void unknownMethod(Image image, int n) {
  if (threadIdx.x < n)
    *image.row(0) = 1;
  for (int k = 0; k < n; ++k)
    if (k * k == image.rows) break;
}

// Values are followed through structs and other names.

struct Account {
  float balance, rate;
  __device__ Account(float balance, float rate) : balance(balance), rate(rate) {}
  __device__ int years(int most) {
    int year = 0;
    for (; year < most; ++year)
      if (balance * year > 9) break; // note safe
    return year;
  }
};
__device__ int passed(Account a, int most) {
  int year = 0;
  for (; year < most; ++year)
    if (a.rate * year > 9) break;
  for (; year < most; ++year)
    if (a.balance * year > 9) break; // note safe
  return year;
}
__device__ Account opened(const float *start) { return {start[threadIdx.x], 1.03f}; }
__global__ void fields(const float *start, int *out, int most) {
  Account a = opened(start);
  out[threadIdx.x] = passed(a, most) + a.years(most);
}

__device__ int complements(int a, int b, int top) {
  const bool wins = a > top, loses = !wins;
  const int on = a > b, off = 1 - on, below = a <= b;
  int s = top * loses + a * wins; // note safe: loses ? top : a
  s += a * on + b * off; // note safe: on ? a : b
  s += a * on + b * below; // note safe: on ? a : b
  s += a * (on ^ 1) + b * on; // note safe: on ? b : a
  top += s;
  int stale = b > top;
  top = 0;
  int fresh = b <= top;
  return s + a * stale + b * fresh;
}

struct Defaults {
  float x, square = powf(x, 2); // note unsafe: all code that uses this initializer
};
__global__ void defaults(float *out) { *out = Defaults{*out}.square; }
