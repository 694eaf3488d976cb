// RUN: %check cuda-uncoalesced-access %s

#define AT(row, column) ((row) * width + (column))

__global__ void rows(float *out, const float *in, int width, int depth) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = in[row * 32]; // note manual: read 'in' 128 bytes apart, so a warp touches 32 sectors where 4 would do
  for (int k = 0; k < width; ++k)
    sum += in[AT(row, k)]; // note manual: adjacent rounds of the loop over 'in'
  sum += __ldg(&in[row * width * depth]); // note manual: 'width * depth' elements apart
  sum += *(in + 2 * row * (width + 1)); // note manual: '2 * width + 2' elements apart
  out += row * width;
  out[3] = sum; // note manual: write 'out' 'width' elements apart
}

__global__ void swapped(float *out, const float *in, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    out[x * height + y] = in[y * width + x]; // note manual: swap the roles of threadIdx.x and threadIdx.y
}

__global__ void unpacked(float *out, int width, int height) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  int column = index % width;
  index /= width;
  out[index * width + column] = 0;
  out[column * height + index] = 0; // note manual: 'height' elements apart
}

struct Particle {
  float x, y, z, vx, vy, vz;
};
__global__ void records(Particle *particles, const float *rgba, float *out) {
  int i = threadIdx.x;
  particles[i].x = 0; // note manual: keep each field of 'particles' in an array of its own
  out[i] = rgba[4 * i] + rgba[4 * i + 1]; // note unsafe: move records 16 bytes at a time
}

struct Matrix {
  float *cells;
  int pitch;
  __device__ float at(int row, int column) const {
    return cells[row * pitch + column]; // note manual: 'pitch' elements apart
  }
};
template <class T, int Run> __global__ void generic(T *data, Matrix matrix) {
  auto clear = [&](int k) {
    data[threadIdx.x * Run + k] = matrix.at(threadIdx.x, k); // note manual: 128 bytes apart
  };
  clear(1);
}
template __global__ void generic<double, 16>(double *, Matrix);

template <class T> __global__ void neverInstantiated(T *data, int n) {
  data[threadIdx.x * n] = 0; // note manual: 'n' elements apart
}

__global__ void launched(float *out, int step, int pitch) {
  out[threadIdx.x * step] = 0;
  out[threadIdx.x * pitch + threadIdx.y] = 0; // note unsafe: 16 sectors where 4 would do in blocks of 16x16
}
void launch(float *out, int pitch) {
  const int side = 16;
  launched<<<1, dim3(side, side)>>>(out, 1, pitch);
}

__global__ void manyLines(float *state, int n) {
  float *own = state + threadIdx.x * 64;
  own[0] = 0;
  own[1] = 1;
  own[2] = 2;
  own[3] = 3;
  for (int k = 4; k < n; ++k)
    own[k] = k; // note manual: 4 more lines of this function do likewise
}

// Near misses.
__global__ void convolve(float *out, const float *in, int width, int stride, int pad, int size) {
  int x = threadIdx.x, y = blockIdx.x;
  float sum = 0;
  for (int j = 0; j < size; ++j)
    for (int i = 0; i < size; ++i)
      sum += in[(y * stride + j - pad) * width + x * stride + i - pad];
  out[x * 32] = sum;
}

__device__ float calledThroughPointer(const float *mayBeTile) { return mayBeTile[threadIdx.x * 33]; }

__global__ void tensorRow(float *row, size_t s00) { row[threadIdx.x * s00] = 0; }

__global__ void anyLayout(char *tensor, size_t bytes0, size_t bytes1) {
  *reinterpret_cast<float *>(tensor + threadIdx.x * bytes0 + blockIdx.x * bytes1) = 0;
}

__constant__ float table[4096];
__global__ void fine(float *out, const float *in, const float4 *vectors, const int *keys,
                     const unsigned char *pixels, Particle *particles, int n, int incx) {
  __shared__ float tile[4096];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = in[i] + in[n - i] + in[blockIdx.x * n] + in[threadIdx.y * n + threadIdx.x];
  for (int k = i; k < n; k += gridDim.x * blockDim.x)
    sum += in[k] + in[k + 3 * n];
  for (int k = 0; k < n; ++k)
    sum += in[k * n + i];
  sum += in[2 * i] + in[3 * i + 1] + pixels[4 * i] + in[i * incx];
  sum += vectors[i].x + vectors[i].w + reinterpret_cast<const float4 *>(in + 4 * i)->y;
  sum += in[keys[i] * 32] + in[i / 32 * n + i % 32] + in[i / n * 64 + i % n];
  sum += tile[threadIdx.x * 32] + table[threadIdx.x * 32];
  if (threadIdx.x == 0)
    out[i * 32] = sum;
  if (threadIdx.x < 2)
    out[i * n] = sum;
  const float *row = &in[i * n];
  particles[i] = particles[i + n];
  out[i] = sum + (row != in);
}

void onHost(float *out, int n) {
  for (int i = 0; i < n; ++i)
    out[i * 32] = 0;
}

__global__ void maskedPitch(float *out, const float *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, pitch = (n + 31) & ~31;
  float sum = 0;
  for (int j = 0; j < n; ++j)
    sum += a[i * pitch + j]; // note manual: 'pitch' elements apart
  out[i] = sum;
}
