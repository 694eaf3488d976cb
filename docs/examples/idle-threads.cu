// Each block has one thread, so 31 lanes of each warp do nothing.
__global__ void scale(float *x) { x[blockIdx.x] *= 2; }

void run(float *x, int n) { scale<<<n, 1>>>(x); }
