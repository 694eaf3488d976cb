// Times what cuda-idle-threads and cuda-small-copies report, against what they advise.
// nvcc -O2 -arch=native launches_and_copies.cu && ./a.out
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <vector>

__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] *= 2;
}

__global__ void scaleInOneBlock(float *x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[i] *= 2;
}

template <class Work> double medianMicroseconds(Work work) {
  std::vector<double> times;
  for (int run = 0; run < 21; ++run) {
    auto start = std::chrono::steady_clock::now();
    work();
    if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) {
      fprintf(stderr, "the GPU reported an error\n");
      exit(2);
    }
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <class Before, class After> void compare(const char *title, int n, Before before, After after) {
  double slow = medianMicroseconds(before), fast = medianMicroseconds(after);
  printf("| %s | %d | %.1f | %.1f | %.2f |\n", title, n, slow, fast, slow / fast);
}

int main() {
  thrust::device_vector<float> data(1 << 22);
  float *x = data.data().get();
  puts("| Case | Items | Before, µs | After, µs | Speed-up |");
  for (int n : {1 << 12, 1 << 16, 1 << 20}) {
    auto fitted = [=] { scale<<<n / 256, 256>>>(x, n); };
    compare("blocks of 1 thread", n, [=] { scale<<<n, 1>>>(x, n); }, fitted);
    compare("blocks of 16 threads", n, [=] { scale<<<n / 16, 16>>>(x, n); }, fitted);
    compare("a block for each item", n, [=] { scale<<<n, 256>>>(x, n); }, fitted);
    compare("one block", n, [=] { scaleInOneBlock<<<1, 256>>>(x, n); }, fitted);
  }

  constexpr int n = 1024;
  constexpr auto toHost = cudaMemcpyDeviceToHost;
  std::vector<float> host(n * n);
  volatile float sum;
  compare("`v[i]` of a `device_vector`", n,
          [&] { for (int i = 0; i < n; ++i) sum = data[i]; },
          [&] {
            thrust::host_vector<float> copy(data.begin(), data.begin() + n);
            sum = std::accumulate(copy.begin(), copy.end(), 0.f);
          });
  compare("a `cudaMemcpy` for each element", n,
          [&] { for (int i = 0; i < n; ++i) cudaMemcpy(&host[i], x + i, 4, toHost); },
          [&] { cudaMemcpy(host.data(), x, 4 * n, toHost); });
  compare("a `cudaMemcpy` for each row of 4 KiB", n,
          [&] { for (int i = 0; i < n; ++i) cudaMemcpy(&host[i * n], x + 2 * i * n, 4 * n, toHost); },
          [&] { cudaMemcpy2D(host.data(), 4 * n, x, 8 * n, 4 * n, n, toHost); });
}
