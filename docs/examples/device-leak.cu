// Each call loses its buffer, until the device has no memory left.
__global__ void scale(float *x) { x[threadIdx.x] *= 2; }

void run(float *host, int n) {
  float *x;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemcpy(x, host, n * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<1, n>>>(x);
  cudaMemcpy(host, x, n * sizeof(float), cudaMemcpyDeviceToHost);
}
