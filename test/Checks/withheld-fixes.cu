// True findings whose usual fix would break the program, so they get none, or one that names its condition.
// RUN: %check cuda-device-leak,cuda-global-race,cuda-missing-bounds-check,cuda-wrong-stream %s

// A guard of 'i < n' would skip each row but the first.
namespace rows {
__global__ void clear(float *x, int n) {
  int i = blockIdx.y * n + blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = 0; // warning manual: no test keeps
}
void run(float *x, int n, int rows) { clear<<<dim3((n + 255) / 256, rows), 256>>>(x, n); }
}

// An atomic increment would leave the slot to a plain read.
namespace slots {
__global__ void compact(int *count, const int *v, int *out) {
  if (v[threadIdx.x] > 0) {
    out[*count] = v[threadIdx.x];
    (*count)++; // warning manual: would still race
  }
}
void run(int *count, int *v, int *out) { compact<<<1, 256>>>(count, v, out); }
}

// The wait would stay on the default stream.
namespace waits {
__global__ void set(float *x) { x[threadIdx.x] = 1; }
float run(float *managed, cudaStream_t s) {
  set<<<1, 32>>>(managed); // note unsafe: what waits for it later is moved to 's' too
  cudaStreamSynchronize(0);
  return managed[0];
}
}

// 'cur' holds the buffer after its round.
__global__ void layer(float *out, const float *in) { out[threadIdx.x] = in[threadIdx.x] + 1; }
void forward(float *input, float *host, int layers) {
  float *cur = input;
  for (int l = 0; l < layers; ++l) {
    float *next;
    cudaMalloc(&next, 1 << 20); // warning manual: not freed
    layer<<<1, 32>>>(next, cur);
    cur = next;
  }
  cudaMemcpy(host, cur, 128, cudaMemcpyDeviceToHost);
}
float *matrix(int n, int rows);
int main(int argc, char **) {
  rows::run(matrix(argc, 4), argc, 4);
  slots::run(nullptr, nullptr, nullptr);
  float *in, host[32]; cudaMalloc(&in, 128); cudaMemset(in, 0, 128); forward(in, host, 100);
}
