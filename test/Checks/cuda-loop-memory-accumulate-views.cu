// RUN: %check cuda-loop-memory-accumulate %s --nvcc

#include "Inputs/tensors.cuh"
#include <cuda/std/complex>
#include <cuda/std/span>

struct Matrix {
  float *data;
  int rows, cols;
  __device__ int place(int r, int c) const { return r * cols + c; }
  __device__ float &operator()(int r, int c) const { return data[place(r, c)]; }
  __device__ float &at(int r, int c) { return data[place(r, c)]; }
  __device__ float get(int r, int c) const { return data[place(r, c)]; }
  __device__ int width() const { return cols; }
  __device__ void nextRow() { data += cols; }
};
struct Operands {
  Matrix in, out;
};
template <class T, int N> using Tensor = at::PackedTensorAccessor<T, N>;

__global__ void product(Matrix a, Matrix b, Matrix c) {
  int r = blockIdx.x, k = threadIdx.x;
  for (int j = 0; j < c.cols && j < c.width(); ++j)
    c(r, k) += a(r, j) * b(j, k); // warning unsafe: 'c(r, k)' is stored in every round of the loop, because 'a(r, j)' may overlap it
}
// FIXED:      auto sum = c(r, k);
// FIXED-NEXT: for (int j
// FIXED-NEXT:   sum += a(r, j) * b(j, k);
// FIXED-NEXT: c(r, k) = sum;

__global__ void inOneStructure(Operands p) {
  for (int j = 0; j < p.in.rows; ++j)
    p.out.at(0, threadIdx.x) += p.in.get(j, threadIdx.x); // warning unsafe
}

template <class T> __global__ void tensors(Tensor<T, 2> in, Tensor<T, 2> out, int n) {
  auto row = out[blockIdx.x];
  for (int j = 0; j < n; ++j)
    row[threadIdx.x] = row[threadIdx.x] + in[j][threadIdx.x]; // warning unsafe
}
// FIXED:      auto result = row[threadIdx.x];
// FIXED-NEXT: for (int j
// FIXED-NEXT:   result = result + in[j][threadIdx.x];
template __global__ void tensors(Tensor<float, 2>, Tensor<float, 2>, int);
template __global__ void tensors(Tensor<double, 2>, Tensor<double, 2>, int);
template __global__ void tensors(Tensor<c10::Half, 2>, Tensor<c10::Half, 2>, int);

__global__ void halves(Tensor<c10::Half, 2> in, Tensor<c10::Half, 1> out, int n) {
  int k = threadIdx.x;
  for (int j = 0; j < n; ++j) out[k] += in[j][k] * in[j][0]; // warning unsafe
  // FIXED: sum += in[j][k] * in[j][0];
}
__global__ void otherHalves(Tensor<c10::Half, 2> in, Tensor<c10::Half, 1> out, int n) {
  int k = threadIdx.x;
  for (int j = 0; j < n; ++j) out[k] += in[j][k] * out[j];
  for (int j = 0; j < n; ++j) out[k] = in[j][k];
}

__global__ void spans(cuda::std::span<const float> in, cuda::std::span<float> out, int n) {
  for (int j = 0; j < n; ++j)
    out[threadIdx.x] += in[j * out.size() + threadIdx.x]; // warning unsafe
}

__global__ void intoPointer(Tensor<float, 2> in, float *out, int n) {
  for (int j = 0; j < n; ++j)
    out[threadIdx.x] += in[j][threadIdx.x]; // warning unsafe
}

__global__ void channels(Tensor<float, 2> in, Tensor<float, 2> rgb, int ray, int n) {
  for (int j = 0; j < n; ++j) {
    rgb[ray][0] += in[j][0]; // warning unsafe
    rgb[ray][1] += in[j][1]; // warning unsafe
    if (in[j][2] > 1) break;
  }
}
// FIXED:      auto sum = rgb[ray][0];
// FIXED-NEXT: auto sum2 = rgb[ray][1];

// The loop reaches the same memory in another way.
__device__ float first(Matrix m) { return m.data[0]; }
__global__ void sameMemory(Matrix a, Matrix c, Operands p, Tensor<float, 2> t, int n) {
  int k = threadIdx.x;
  Matrix copy = c, part{c.data + 1, 1, n};
  float *raw = c.data, *element = &c(1, 0), &named = c(2, 0), *cell = &t[0][0];
  auto row = t[1];
  auto peek = [&](int j) { return c(j, k); };
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * c(j, k);
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * c.get(j, k);
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * c.data[j];
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * copy(j, k);
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * part(j, k);
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * raw[j];
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * element[j];
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * named;
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * first(c);
  for (int j = 0; j < n; ++j) c(0, k) += a(j, k) * peek(j);
  for (int j = 0; j < n; ++j) p.out(0, k) += p.in(j, k) * p.out(j, k);
  for (int j = 0; j < n; ++j) t[0][k] += a(j, k) * row[j];
  for (int j = 0; j < n; ++j) c(0, 4) += a(j, k) * c(1, 0);
  for (int j = 0; j < n; ++j) c(0, 1) += a(j, k) * c(0, 2 - 1);
  for (int j = 0; j < n; ++j) raw[k] += c(j, k);
  for (int j = 0; j < n; ++j) cell[k] += t[j][k];
}

// The place moves.
__device__ int shift;
struct Shifted {
  float *data;
  __device__ float &operator[](int i) const { return data[i + shift]; }
};
struct Cursor {
  float *data;
  __device__ float &next() { return *data++; }
};
__global__ void moves(Matrix a, Matrix c, Matrix d, Matrix e, Shifted s, Cursor to, Tensor<int, 1> ids,
                      int n) {
  int k = threadIdx.x;
  for (int j = 0; j < n; ++j) c(j, k) += a(j, k);
  for (int j = 0; j < n; ++j, d.nextRow()) d(0, k) += a(j, k);
  for (int j = 0; j < n; ++j, ++e.cols) e(1, k) += a(j, k);
  for (int j = 0; j < n; ++j, ++shift) s[k] += a(j, k);
  for (int j = 0; j < n; ++j) to.next() += a(j, k);
  for (int j = 0; j < n; ++j, ids[k] = j) c(ids[k], k) += a(j, k);
  for (int j = 0; j < n; ++j, ids[k] = j) c.data[ids[k]] += a(j, k);
}

// The compiler keeps these in a register.
__global__ void noRival(Matrix a, Matrix c, const float *__restrict__ only, int n) {
  __shared__ float staged[64];
  float own[4] = {};
  Matrix local{own, 2, 2};
  int k = threadIdx.x;
  for (int j = 0; j < n; ++j) c(0, k) += j * c.cols + a.width();
  for (int j = 0; j < n; ++j) c(1, k) += staged[j];
  for (int j = 0; j < n; ++j) c(2, k) += only[j];
  for (int j = 0; j < n; ++j) local(0, 0) += a(j, k);
  c(3, k) = own[0];
}

// A library's class for numbers is kept in a local like a plain number.
template <class T> __global__ void anyNumber(T *out, const T *in, int n) {
  out[threadIdx.x] = 0;
  for (int j = 0; j < n; ++j)
    out[threadIdx.x] += in[j] * in[j]; // warning unsafe
}
// FIXED:      T sum = 0;
// FIXED-NEXT: for (int j
// FIXED-NEXT:   sum += in[j] * in[j];
template __global__ void anyNumber(float *, const float *, int);
template __global__ void anyNumber(c10::Half *, const c10::Half *, int);

using Complex = cuda::std::complex<float>;
__global__ void complexes(Complex *out, const Complex *in, int n) {
  for (int j = 0; j < n; ++j)
    out[threadIdx.x] += in[j]; // warning unsafe
}
// FIXED: Complex sum = out[threadIdx.x];
__global__ void otherComplexes(Complex *out, const Complex *in, int n) {
  for (int j = 0; j < n; ++j) out[threadIdx.x] += in[j] * out[j].real();
}
