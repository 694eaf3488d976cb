// The copy is given a number of elements, and so moves a quarter of them.
float *upload(const float *host, int n) {
  float *x;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemcpy(x, host, n, cudaMemcpyHostToDevice);
  return x;
}
