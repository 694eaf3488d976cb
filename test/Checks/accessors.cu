// The checks see through a tensor's accessor as they do through a pointer.
// RUN: %check cuda-global-race,cuda-uncoalesced-access,cuda-divergent-barrier %s --nvcc

#include "Inputs/tensors.cuh"

template <int N> using Floats = at::PackedTensorAccessor<float, N>;

__global__ void rowSums(Floats<2> x, Floats<1> sums, int columns) {
  int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column < columns)
    sums[row] += x[row][column]; // warning unsafe: threads 0 and 1 both update 'sums[row]'
  // FIXED: atomicAdd(&sums[row], x[row][column]);
}

__global__ void ownCells(Floats<2> x, Floats<2> y, at::PackedTensorAccessor<int, 1> order) {
  auto row = y[blockIdx.x];
  row[threadIdx.x] += x[blockIdx.x][threadIdx.x];
  y[blockIdx.x][order[threadIdx.x]] += 1.5f * x[blockIdx.x][threadIdx.x];
  if (threadIdx.x == 0)
    x[blockIdx.x][0] += 1;
}

__global__ void rowPerThread(Floats<2> x, Floats<1> most, int columns) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  auto own = x[row];
  for (int column = 0; column < columns; ++column)
    most[row] = own[column]; // note manual: read 'own' whole rows apart
}

__global__ void swapped(Floats<2> x) {
  x[threadIdx.x][threadIdx.y] = 0; // note manual: swap the roles of threadIdx.x and threadIdx.y
}

// A row that constants index is short.
__global__ void points(Floats<2> xyz, Floats<1> heights) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  heights[i] = xyz[i][0] + xyz[i][2];
  for (int axis = 0; axis < 3; ++axis)
    xyz[i][axis] = 0;
}

__global__ void barriers(Floats<1> x) {
  for (int i = 0; i < x[blockIdx.x] * x.stride(0); ++i)
    __syncthreads();
  for (int i = 0; i < x[threadIdx.x]; ++i)
    __syncthreads(); // warning manual: can differ between them
  __syncthreads();
}

void launch(Floats<2> x, Floats<2> y, Floats<1> sums, at::PackedTensorAccessor<int, 1> order, int rows,
            int columns) {
  rowSums<<<dim3((columns + 255) / 256, rows), 256>>>(x, sums, columns);
  ownCells<<<rows, 256>>>(x, y, order);
}
