// RUN: %check cuda-compare-and-set %s --nvcc

__host__ __device__ int integers(int a, int b, unsigned u, short h, long long wide) {
  if (b < a) a = b; // note safe: a comparison picks the smaller of 'b' and 'a'
  // FIXED: a = min(a, b);
  if (a < b + 1) { // note safe
    a = b + 1;
  }
  // FIXED: {{^}}  a = max(a, b + 1);
  u = u >= 255 ? 255 : u; // note safe: min(u, 255u)
  if (a > h) h = a; // note safe: h = max(h, a)
  if (a < wide) wide = a; // note safe: wide = min(wide, (long long)a)
  if (u < a) a = u; // note safe: a = min((unsigned)a, u)
  if (b > a) // note safe
    a = /* candidate */ b;
  // FIXED: /* candidate */ a = max(a, b);
  return a + u + h + wide;
}

__device__ float floats(const float *v, int n, double d) {
  float lo = v[0], hi = v[0];
  for (int i = 0; i < n; ++i) {
    if (v[i] < lo) lo = v[i]; // note unsafe: 'lo' is never NaN, and the sign of a zero
    // FIXED: lo = fminf(lo, v[i]);
    hi = hi > v[i] ? hi : v[i]; // note unsafe: 'v[i]' is never NaN
    // FIXED: hi = fmaxf(hi, v[i]);
    if (v[i] > d) d = v[i];
  }
  if (lo < 0) lo = 0; // note unsafe: lo = fmaxf(lo, 0.0f)
  if (hi > 1.5) hi = 1.5; // note unsafe: hi = fminf(hi, 1.5f)
  if (d < -1) d = -1; // note unsafe: d = fmax(d, -1.0)
  return lo + hi + d;
}

__device__ void in_memory(int *slot, int &best, int v) {
  __shared__ int lowest[32];
  if (v < *slot) *slot = v; // note unsafe: '*slot' may be written every time
  if (v < best) best = v; // note unsafe
  if (v < lowest[threadIdx.x]) lowest[threadIdx.x] = v; // note unsafe
  slot[1] = v < slot[1] ? v : slot[1]; // note safe
  int mine[2] = {v, lowest[0]};
  if (best < mine[1]) mine[1] = best; // note safe
  slot[2] = mine[1];
}

template <class T> __device__ T clamped(T v, T top) {
  if (v > top) v = top; // note unsafe: v = min(v, top)
  if (v < 0) v = 0; // note unsafe: v = max(v, T(0))
  return v;
}
__device__ float instantiate(int i, float f) { return clamped(i, 3) + clamped(f, 2.0f); }

__device__ int shadowed(int a, int b) {
  int min = a;
  if (b < min) min = b; // note safe: min = ::min(min, b)
  return min;
}

namespace magnitude {
__device__ int max(int a, int b);
__device__ int larger(int a, int b) {
  if (b > a) a = b; // note safe: a = ::max(a, b)
  return a;
}
} // namespace magnitude

__device__ constexpr int at_compile_time(int a, int b) {
  if (b < a) a = b; // note manual: a constexpr function cannot call it
  return a;
}

// Near misses.

#define LARGER(a, b) ((a) > (b) ? (a) : (b))

__device__ int Min(int a, int b) { return a < b ? a : b; }

__device__ int next(int &state) { return ++state; }

template <int A, int B> __device__ int constants() { return A < B ? A : B; }

__device__ int near_misses(int a, int b, int where, float limit, volatile int *shared, int *p, int *q) {
  if (b < a) { a = b; where = 1; } else if (b < where) where = b;
  a = LARGER(b, a);
  where = b < a ? 2 : where;
  a = b < a ? b : a;
  if (b < a) a = b; else ++a;
  if (b != a) a = b;
  if (b < a) a = where;
  if (limit > a) a = limit;
  if (next(b) < a) a = next(b);
  if (b < *shared) *shared = b;
  if (p < q) q = p;
  (a < b ? a : b) = 0;
  return LARGER(a, b) + where + *q + constants<1, 2>();
}

// A call would leave the race in place.
__global__ void one_cell(unsigned *best) {
  __shared__ unsigned top;
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (best[0] > i) best[0] = i;
  best[blockIdx.x] = best[blockIdx.x] > i ? i : best[blockIdx.x];
  if (i > top) top = i;
}

int on_the_host(int a, int b) {
  if (b < a) a = b;
  return a;
}
