#pragma GCC system_header
namespace vendor {
__device__ inline int position() { return blockIdx.x * blockDim.x + threadIdx.x; }
}
