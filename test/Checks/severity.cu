// True findings of doubtful worth are notes, each beside the one that is a warning.
// RUN: %check cuda-uncoalesced-access,cuda-shared-bank-conflict,cuda-divergent-barrier,cuda-index-overflow,cuda-slow-divide,cuda-compare-and-set,cuda-boolean-arithmetic,cuda-shared-race,cuda-missing-bounds-check,cuda-double-promotion %s

__global__ void strides(float *out, const float *in, int width, int channels) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < channels; ++k)
    out[i * channels + k] = 0; // note manual: only a few
  for (int k = 0; k < 6; ++k)
    out[i * 6 + k] = 0; // note manual: the cache makes up
  for (int k = 0; k < width; ++k) {
    float value = in[i * width + k]; // note manual: a new order
    out[i * width + k] = value; // note manual
  }
}

__global__ void onlyIfLarger(float *out, const float *keys, int n) {
  __shared__ float best[32][32];
  for (int k = 0; k < n; ++k)
    if (keys[k * 32 + threadIdx.x] > 0)
      best[threadIdx.x][k] = 1; // note safe: the data decide
}

__global__ void leader(double *out, double count) {
  if (threadIdx.x == 0)
    for (int k = 0; k < 9; ++k)
      out[0] = (out[0] + k) / count; // note unsafe: only one thread
}

__global__ void conflicts(float *out, int n) {
  __shared__ float cells[4096];
  for (int k = 0; k < n; ++k) {
    out[0] += cells[threadIdx.x * 6]; // note manual: 2-way
    out[1] += cells[threadIdx.x * 12]; // note manual: 4-way
    out[2] += cells[threadIdx.x * 24]; // note manual: 8-way
    out[3] += cells[threadIdx.x * 16]; // warning manual: 16-way
  }
}

__global__ void barriers(const float *in, int n) {
  __shared__ float mask[64];
  if (blockIdx.x * blockDim.x + threadIdx.x < n) {
    __syncthreads(); // warning manual
    __syncthreads(); // warning manual
  }
  bool skip = true, own = in[threadIdx.y * 32 + threadIdx.x] > 0;
  for (int k = 0; k < 64; k += 32)
    skip = skip && mask[k + threadIdx.x] < 0;
  if (__all_sync(~0u, skip))
    __syncthreads();
  if (__all_sync(~0u, own))
    __syncthreads(); // warning manual
  if (__any_sync(~0u, mask[threadIdx.y] < 0))
    __syncthreads(); // note manual
}

__global__ void lastGuard(float *out, int n) {
  __shared__ float row[256];
  row[threadIdx.x] = out[threadIdx.x];
  if (threadIdx.x < n) {
    __syncthreads(); // note manual: threads that have ended
    out[threadIdx.x] = row[0];
  }
}
__global__ void fillsUnderGuard(float *out, int n) {
  __shared__ float row[256];
  if (threadIdx.x < n) {
    row[threadIdx.x] = out[threadIdx.x];
    __syncthreads(); // note manual
    out[threadIdx.x] = row[0];
  }
}

__global__ void sameLength(const float *in, float *out, int n) {
  in += threadIdx.x + threadIdx.y * n;
  const float *end = in + n;
  do {
    __syncthreads(); // note manual: only if they always agree
    out[threadIdx.x] += *in;
    in += 16;
  } while (in < end);
}
__global__ void continuesAfter(float *out, int n) {
  for (int round = 0; round < 8; ++round) {
    __syncthreads();
    if (threadIdx.x >= n)
      continue;
    for (int i = 0; i < n; ++i)
      out[threadIdx.x] += i;
  }
}
__global__ void rowPerItem(float *out, int count) {
  __shared__ float rows[8][32];
  if (blockIdx.x * blockDim.y + threadIdx.y >= count)
    return;
  rows[threadIdx.y][threadIdx.x] = out[threadIdx.x];
  __syncthreads(); // note manual: threads that return
  out[threadIdx.x] = rows[threadIdx.y][31 - threadIdx.x];
}

template <int N> __global__ void rowPerBlock(int height) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y < height)
    __syncthreads();
}
__global__ void wideVote(const float *in) {
  __shared__ float mask[64];
  if (__all_sync(~0u, mask[threadIdx.x] < 0))
    __syncthreads(); // note manual
}
void launch(const float *in, dim3 grid, int height) {
  rowPerBlock<1><<<grid, 256>>>(height);
  wideVote<<<grid, 64>>>(in);
}

__global__ void volume(float *out, int3 n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z;
  out[size_t(z) * size_t(n.x * n.y) + size_t(y * n.x + x)] = 0; // note safe
}
__global__ void castTooLate(float *out, int3 n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, z = blockIdx.z;
  out[size_t(z * n.x * n.y) + size_t(x)] = 0; // note safe
}
__global__ void smallFactors(float *out, char count) {
  char block = blockIdx.x;
  out[size_t(block * count * count)] = 0;
}
__global__ void boundedFirst(float *out, unsigned length, unsigned offset) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= length) return;
  i += offset;
  out[i] = 0;
}

__global__ void divisors(float *out, float x, float a, float b, int n) {
  for (int i = 0; i < n; ++i) {
    x = x / a + 1; // warning unsafe
    x = x / a + 2; // warning unsafe
    x = x / b + 3; // warning unsafe
  }
  *out = x;
}

__global__ void leaderPicks(float *out) {
  __shared__ float cells[32];
  float best = 0;
  if (threadIdx.x == 0)
    for (int i = 0; i < 32; ++i)
      if (cells[i] > best) best = cells[i]; // note unsafe
  out[threadIdx.x] = best;
}

__global__ void maskedShuffle(int *out, int x, int n) {
  for (int step = 1; step < n; step *= 2)
    x += __shfl_up_sync(~0u, x, step) * (threadIdx.x >= step); // note manual
  out[threadIdx.x] = x;
}

__global__ void masks(float *out, const float *in, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = in[i] * (out[i] > 0); // note unsafe
}

__global__ void halfWarp(int *counts, int blocks) {
  if (threadIdx.x < 16)
    counts[threadIdx.x * blocks + blockIdx.x] = 0; // note manual: a new order
}

__global__ void tail(float *out, const float *in, bool whole) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (whole) {
    float4 all = reinterpret_cast<const float4 *>(in)[i];
    out[i] = all.x + all.y;
  } else {
    out[i] = in[4 * i] + in[4 * i + 1];
  }
}

template <class T> struct Dynamic;
template <class T> __global__ void handedTile(int n) {
  T *tile = Dynamic<T>().pointer();
  for (int k = 0; k < n; ++k)
    tile[threadIdx.x * n + k] = 0;
}

__global__ void overwrites(int *out) {
  __shared__ int cells[2048];
  cells[threadIdx.x] = threadIdx.x;
  cells[threadIdx.x + 1] = threadIdx.x; // warning safe: both writing
  cells[threadIdx.x + 2] = threadIdx.x; // warning safe: both writing
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x];
}

__global__ void spread(float *out, const float *x, int n, int width) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    int first = ceil(x[i] - width / 2.0); // note unsafe
    for (int k = 0; k < width; ++k)
      out[i] += first * float(exp(x[i] * 0.3 * k)); // warning unsafe
  }
}

__global__ void needlessBarrier(float *out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    float value = out[i];
    __syncthreads(); // note manual: does not wait for threads that have ended
    out[i] = value + 1;
  }
}

__global__ void barrierAfterLoop(float *out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    __syncthreads(); // note manual: equally often
  __syncthreads();
}

__global__ void neighbourInBranch(float *out, int n) {
  __shared__ float line[257];
  if (threadIdx.x < n) {
    line[threadIdx.x] = out[threadIdx.x];
    __syncthreads(); // note manual
    out[threadIdx.x] = line[threadIdx.x + 1];
  }
}

__global__ void columnSums(float *out, int n) {
  __shared__ float cells[16][16];
  if (blockIdx.x * 16 + threadIdx.x >= n)
    return;
  cells[threadIdx.y][threadIdx.x] = out[threadIdx.y * n + threadIdx.x];
  __syncthreads();
  if (threadIdx.y < 8)
    out[threadIdx.y * n + threadIdx.x] = cells[threadIdx.y + 8][threadIdx.x];
}
void launchColumnSums(float *out, int n) { columnSums<<<n, dim3(16, 16)>>>(out, n); }

__global__ void rowsPerWarp(float *out, int rows) {
  __shared__ float sums[272];
  for (int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32; row < rows; row += blockDim.x / 32) {
    sums[threadIdx.x] = out[row];
    __syncthreads(); // note manual: threads that have ended
    float next = sums[threadIdx.x + 16];
    __syncthreads(); // note manual: threads that have ended
    out[row * 256 + threadIdx.x] = next;
  }
}

static __device__ void push(int *queue, int size) {
  if (threadIdx.x >= size) {
    printf("the queue is full");
    return;
  }
  __syncthreads(); // note manual: only after a failure
}
__global__ void pushes(int *queue, int size) {
  push(queue, size);
  while (__any_sync(~0u, queue[threadIdx.x]) >= 32)
    __syncthreads(); // note manual: only if they always agree
  __syncthreads();
}

__device__ bool anyTiny(float x, int n) {
  bool tiny = false;
  for (int i = 0; i < n; ++i, x *= 0.5f)
    tiny |= x < 1e-3; // note unsafe
  return tiny;
}

__global__ void twoSteps(float *out) {
  if (threadIdx.x < 16) {
    __syncthreads(); // error manual
    __syncthreads(); // note manual: an earlier barrier
  }
}
__global__ void firstWarp(float *out) {
  if (threadIdx.x < 32)
    __syncthreads(); // note manual: does not wait for threads that have ended
}
__global__ void firstWarpThenAll(float *out) {
  if (threadIdx.x < 32)
    __syncthreads(); // warning manual
  __syncthreads();
}
__global__ void roles(float *out) {
  if (threadIdx.x < 32)
    __syncthreads(); // note manual: pair up
  else
    __syncthreads(); // note manual: pair up
}
void launchSteps(float *out) {
  twoSteps<<<1, 64>>>(out);
  roles<<<1, 64>>>(out);
}

__global__ void reversesTiles(float *x, int n) {
  __shared__ float tile[256];
  for (int i = threadIdx.x; i < n; i += 256) {
    tile[threadIdx.x] = x[i];
    __syncthreads(); // warning manual: equally often
    x[i] = tile[255 - threadIdx.x];
  }
}

__global__ void fittedBlock(int rows) {
  if (threadIdx.x < rows)
    __syncthreads(); // note manual: fits the block to the size
  __syncthreads();
}

__global__ void exactGrid(int n) {
  if (blockIdx.x * blockDim.x + threadIdx.x < n)
    __syncthreads(); // note manual: fits the block to the size
  __syncthreads();
}
__global__ void roundedGrid(int n) {
  if (blockIdx.x * blockDim.x + threadIdx.x < n)
    __syncthreads(); // warning manual
  __syncthreads();
}
__global__ void lanesThatEnd(float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = __shfl_down_sync(~0u, out[i], 1);
    __syncthreads(); // warning manual
  }
}
__global__ void warpsThatEnd(float *out, int n) {
  int row = blockIdx.x * 2 + threadIdx.x / 32;
  if (row < n) {
    out[row * 32 + threadIdx.x % 32] = __shfl_down_sync(~0u, out[row], 1);
    __syncthreads(); // note manual: threads that have ended
  }
}
__global__ void earlyLoad(float *out, const float *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i]; // warning unsafe
  if (i < n) out[i] = x;
}
__global__ void clamped(int *out, int n) {
  __shared__ int last;
  if (threadIdx.x == 0) last = out[0];
  __syncthreads();
  last = min(last, n - 1); // note manual: the same value
  __syncthreads();
  out[threadIdx.x] = last;
}
void launchEdges(float *out, float *in, int *counts, int n) {
  exactGrid<<<n / 64, 64>>>(n);
  roundedGrid<<<(n + 63) / 64, 64>>>(n);
  warpsThatEnd<<<(n + 1) / 2, 64>>>(out, n);
  earlyLoad<<<(n + 63) / 64, 64>>>(out, in, n);
  clamped<<<1, 64>>>(counts, n);
}

__global__ void carved(float *out) {
  extern __shared__ float pool[];
  float *first = pool, *second = pool + 32;
  first[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = second[threadIdx.x]; // note safe: this supposes a block of 256 threads
}

__global__ void smallTable(float *out, const float *in, int n) {
  __shared__ float weights[64][8];
  for (int i = threadIdx.x; i < 64; i += blockDim.x)
    weights[i][0] = in[i]; // note safe: other work
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    out[i] = in[i] * weights[n % 64][0];
}

__global__ void ownRange(int depth) {
  int first = threadIdx.x / 4 * depth;
  if (threadIdx.x % 4) first += depth;
  int last = first + depth, length = last - first;
  switch (length) {
  case 8: __syncthreads(); // note manual: if they always agree
  }
  __syncthreads();
}

__global__ void ownRows(float *out, int m) {
  __shared__ float rows[2 * 32];
  for (int j = threadIdx.x; j < m; j += 32)
    rows[threadIdx.y * 32 + j] = threadIdx.y; // note manual: the loop goes so far
}
void launchOwnRows(float *out, int m) { ownRows<<<1, dim3(32, 2)>>>(out, m); }
