// RUN: %check cuda-wrong-stream %s
#include <cub/device/device_reduce.cuh>

void sum(int *in, int *out, int n, void *pool, cudaStream_t stream) {
  size_t bytes = 0;
  cub::DeviceReduce::Sum(static_cast<void *>(nullptr), bytes, in, out, n);
  void *workspace = nullptr;
  cub::DeviceReduce::Sum(workspace, bytes, in, out, n);
  workspace = pool;
  cub::DeviceReduce::Sum(workspace, bytes, in, out, n); // note unsafe: the default stream
}
