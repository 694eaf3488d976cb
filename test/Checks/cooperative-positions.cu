// Cooperative groups spell a thread's position in their own way.
// RUN: %check cuda-shared-bank-conflict,cuda-uncoalesced-access,cuda-global-race %s --nvcc

#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void transpose(const float *in, float *out, int n) {
  __shared__ float tile[32][32];
  // FIXED: __shared__ float tile[32][32 + 1];
  cg::thread_block block = cg::this_thread_block();
  dim3 own = block.thread_index();
  int x = block.group_index().x * block.group_dim().x, y = block.group_index().y * 32;
  tile[own.y][own.x] = in[(y + own.y) * n + x + own.x];
  block.sync();
  out[(x + own.y) * n + y + own.x] = tile[own.x][own.y]; // warning safe: 32-way bank conflict
}

__global__ void rowPerThread(const float *in, float *out, int m) {
  int row = cg::this_grid().thread_rank();
  for (int j = 0; j < m; ++j)
    out[row + j * m] = in[row * m + j]; // note manual: read 'in' 'm' elements apart
}

__global__ void rowPerTile(const float *in, float *out, int m) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  int row = cg::this_grid().thread_rank() / tile.size();
  for (int j = tile.thread_rank(); j < m; j += tile.size())
    out[row * m + j] = in[row * m + j];
}

__global__ void columnPerTile(const float *in, float *out, int m) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  for (int j = 0; j < m; ++j)
    out[j * m + threadIdx.x] = in[tile.thread_rank() * m + j]; // note manual: 'm' elements apart
}

// In a block of several rows, ranks still run through a warp one by one.
__global__ void ranked(float *out) {
  __shared__ float cells[256];
  unsigned rank = cg::this_thread_block().thread_rank();
  cells[rank] = out[rank];
  __syncthreads();
  out[rank] = cells[255 - rank];
}

__global__ void totals(const float *in, float *each, float *pairs) {
  auto i = cg::this_grid().thread_rank();
  each[i] += in[i];
  pairs[i % 256] += in[i]; // error unsafe: the first block and block 1 both update
}

void launch(float *in, float *out, int n) {
  totals<<<4, 256>>>(in, out, out + 1024);
  transpose<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(in, out, n);
  ranked<<<1, dim3(8, 8, 4)>>>(out);
}
