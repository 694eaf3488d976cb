// RUN: %check cuda-shared-bank-conflict %s

#define TILE 32
#define WIDE 1 << 5

__global__ void transpose(float *out, const float *in) {
  __shared__ float tile[TILE][TILE];
  // FIXED: __shared__ float tile[TILE][TILE + 1];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * TILE + x];
  __syncthreads();
  out[y * TILE + x] = tile[x][y]; // warning safe: reading 'tile[x][y]' has a 32-way bank conflict
}

__global__ void launched(float *out) {
  __shared__ float small[16][16];
  // FIXED: small[16][16 + 2];
  small[threadIdx.x][threadIdx.y] = 1; // note safe: an 8-way bank conflict in blocks of 16x16
  __shared__ float flat[32 * 32];
  flat[threadIdx.x * blockDim.x + threadIdx.y] = 1; // note manual: an 8-way
  __shared__ float rows[16][32];
  // FIXED: rows[16][32 + 16];
  out[0] = rows[threadIdx.y][threadIdx.x]; // note safe: a 2-way
}

void launch(float *out) {
  dim3 block;
  block.x = 16;
  block.y = block.z = 1;
  block.y = 16;
  launched<<<1, block>>>(out);
}

__global__ void shapeFromBounds(float *out) {
  __shared__ double wide[16][16];
  out[0] = wide[threadIdx.x][threadIdx.y]; // note safe: 16-way bank conflict in blocks 16 threads wide
  __shared__ int loose[32][WIDE];
  // FIXED: loose[32][(WIDE) + 1];
  for (int k = 0; k < 32; ++k)
    out[k] = loose[threadIdx.x % 32][k]; // warning safe: 32-way
}

__global__ void interleaved(float *out) {
  extern __shared__ float sums[];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    int i = 2 * step * threadIdx.x;
    if (i < blockDim.x)
      sums[i] += sums[i + step]; // warning manual: has up to a 32-way
    __syncthreads();
  }
}

__global__ void triangular(float *out) {
  __shared__ float lower[16][16], diagonal[17][16 + 1];
  // FIXED: lower[16][16 + 1], diagonal[17][16 + 2];
  int x = threadIdx.x % 16;
  for (int i = 0; i < 16; ++i) {
    for (int j = 0; j < i; ++j)
      out[j] = lower[x][j]; // warning safe: an 8-way
    if (x <= i)
      out[i] = diagonal[x][i - x]; // note unsafe: up to an 8-way
  }
}

struct Body {
  float x, y, z, mass;
};
__global__ void fields(float *out) {
  __shared__ Body bodies[256];
  out[0] = bodies[threadIdx.x].mass; // note manual: keep each field of 'bodies'
}

template <class T, int N> __global__ void generic(T *out) {
  __shared__ T cells[N][N];
  // FIXED: __shared__ T cells[N][N + 1];
  auto column = [&](int k) { return cells[threadIdx.x][k]; }; // warning safe: 32-way
  out[0] = column(3);
}
template __global__ void generic<float, 32>(float *);
template __global__ void generic<int, 64>(int *);

template <class T> __global__ void neverInstantiated(T *out) {
  __shared__ T cells[32][32];
  out[0] = cells[threadIdx.x][0]; // warning unsafe: 32-way
}

struct View {
  __device__ static float at(const float *cells, int row, int column) {
    return cells[row * 32 + column]; // warning manual: 32-way
  }
};
__global__ void throughCall(float *out) {
  __shared__ float cells[1024];
  out[0] = View::at(cells, 1, threadIdx.x) + View::at(cells, threadIdx.x, 1);
}

__device__ void consume(const float *);
__global__ void layoutMatters(float *out) {
  __shared__ float a[32][32], b[32][32], c[32][32], d[32][32], e[32][32];
  int x = threadIdx.x;
  out[0] = reinterpret_cast<float4 &>(a[0][4]).x;
  out[1] = a[x][0]; // warning manual: reads 'a' as another type
  consume(&b[1][0]);
  out[2] = b[x][0]; // warning manual: needs no alignment and no dense tile (no edit, because other code takes addresses inside 'b'
  out[3] = c[x][0] + sizeof(c); // warning manual: as a whole
  d[0][x] = 0;
  out[4] = d[x][0]; // warning unsafe: runs past the end of a row
  for (int k = 0; k < 64; ++k)
    e[threadIdx.y][k] = 0;
  out[5] = e[x][0]; // warning unsafe: runs past the end of a row
}

__global__ void noRoom(float *out) {
  __shared__ float full[96][128];
  out[0] = full[threadIdx.x][0]; // warning manual: over 48 KiB
}

__global__ void unknownRoom(float *out) {
  extern __shared__ float more[];
  __shared__ float some[32][32];
  out[0] = some[threadIdx.x][0] + more[0]; // warning unsafe: has room for it
}

// Near misses.
__global__ void fine(float *out, const int *keys, int k, int pitch) {
  __shared__ float tile[32][32], padded[32][33], almost[16][17], line[1024];
  __shared__ double doubles[256];
  __shared__ float4 vectors[256];
  __shared__ char bytes[256];
  int x = threadIdx.x, y = threadIdx.y;
  float sum = tile[y][x] + padded[x][y] + almost[x][y] + tile[y][k];
  sum += tile[x][x] + tile[x][(x + k) % 32] + tile[x][x ^ y] + line[3 * x];
  sum += doubles[x] + vectors[x].x * 0 * vectors[x].y + bytes[x] + tile[x / 32][k];
  sum += line[keys[x] * 32] + line[x * pitch];
  sum += line[2 * x] + line[2 * x + 1];
  for (int i = 0; i < 4; ++i)
    sum += line[4 * x + i];
  if (x % 32 == 0)
    line[x] = tile[x][0];
  for (int step = 1; step < 32; step *= 2)
    if (x % (2 * step) == 0)
      line[x] += line[x + step];
  for (int step = 1; step < 32; step *= 2) {
    int first = 2 * x - (x & (step - 1));
    sum += line[first] * line[first + step];
  }
  if (x < 64)
    sum += line[4 * x];
  float own[32][32];
  out[x * 32] = own[x][0];
  if (x != k)
    return;
  out[0] = sum + tile[x][0];
}

float onHost(int x) {
  static float tile[32][32];
  return tile[x][0];
}

// The compiler stores these in pairs.
__global__ void fourDoubles(double *out, int n) {
  __shared__ double turns[256][2][2];
  int i = threadIdx.x;
  for (int round = 0; round < n; ++round) {
    turns[i][0][0] = turns[i][1][1] = round;
    turns[i][0][1] = turns[i][1][0] = -round;
    __syncthreads();
    out[i] += turns[round][0][1];
    __syncthreads();
  }
}
