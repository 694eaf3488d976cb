// RUN: %check cuda-global-race %s --nvcc

__device__ int hits;

__global__ void updates(const float *v, float *sum, int *best, int *bins, const int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  *sum += v[i]; // error unsafe: threads 0 and 1 both update '*sum'
  // FIXED: atomicAdd(sum, v[i]);
  if (i >= n)
    return;
  if (v[i] > 0)
    hits = hits + 1; // warning unsafe: meant to contribute
  // FIXED: atomicAdd(&hits, 1);
  if (keys[i] > best[0]) best[0] = keys[i]; // warning unsafe
  // FIXED: atomicMax(&best[0], keys[i]);
  bins[keys[i] % 64]++; // warning unsafe: threads whose data give the same index
  bins[keys[i]]++; // note unsafe: hold each index once
  sum[1 + i / 4] *= v[i]; // warning manual: no one atomic function
}

__global__ void per_block(const float *parts, float *columns) {
  columns[threadIdx.x] += parts[blockIdx.x * blockDim.x + threadIdx.x]; // error unsafe: the first block and block 1
}

__global__ void repeated_rows(float *x) {
  x[blockIdx.x * blockDim.x + threadIdx.x] += 1; // error manual: never reads 'threadIdx.y'
}

// Near misses.

__global__ void for_one_thread(int *totals, int *first) {
  totals[blockIdx.x] += 2;
  if (threadIdx.x == 0 && blockIdx.x == 0)
    *first = 0;
}

__global__ void fine(float *x, int *flags, const int *order, int owner, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] += 1;
  x[order[i]] += x[i];
  if (i == 0)
    x[n] += 1;
  if (i == owner)
    x[n + 1] += 1;
  if (threadIdx.x == 0 && blockIdx.x == owner)
    x[n + 2] += 1;
  if (x[i] < 0)
    flags[0] |= 1;
  if (order[i] == n)
    flags[3] = order[flags[3] + i];
  if (!flags[1])
    flags[1] = 1;
  if (threadIdx.x == 0 && atomicAdd(&flags[2], 1) == gridDim.x - 1)
    x[n + 3] += 1;
}

__global__ void alone(float *x) { x[0] += 1; }
__global__ void never_launched(float *x) { x[0] += 1; }

void run(float *x, int *i, int n, int k) {
  updates<<<64, 256>>>(x, x + n, i, i + n, i + k, n);
  per_block<<<64, 256>>>(x, x + n);
  repeated_rows<<<64, dim3(32, 8)>>>(x);
  fine<<<64, 256>>>(x, i, i + n, k, n);
  alone<<<1, 1>>>(x);
}

__global__ void first_item_counts(int *count, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    if (i == 0)
      ++count[0];
}

__global__ void alone(double *x, const double *from) { x[0] /= from[threadIdx.x]; }
void launch_in_handler(double *x) {
  try {
    cudaDeviceSynchronize();
  } catch (...) {
    alone<<<1, 1>>>(x, x + 1);
  }
}

__global__ void perhaps_for_one_thread(float *sums, const float *in) {
  sums[blockIdx.x] += in[blockIdx.x * blockDim.x + threadIdx.x]; // note unsafe: supposes a launch
}

// An atomic would multiply these steps by the number of threads or blocks.

__global__ void one_step(float *time, float *total, int *threads, const float *parts, float dt) {
  *time += dt; // error manual: once for each thread
  *total = *total + parts[blockIdx.x]; // error manual: once for each thread
  *threads += 1; // error unsafe: meant to contribute
}

__global__ void repeated_blocks(float *x, const float *y) {
  x[threadIdx.x] += y[threadIdx.x]; // error manual: never reads 'blockIdx.x'
}

__global__ void one_thread_each(float *total, const float *parts) {
  *total += parts[blockIdx.x]; // error unsafe: the first block and block 1
}

void run_steps(float *a, float *b, float *c, int *count) {
  one_step<<<64, 256>>>(a, b, count, c, 0.5f);
  repeated_blocks<<<64, 256>>>(a, b);
  one_thread_each<<<64, 1>>>(a, b);
}

__global__ void own_memory(int *out, int n) {
  int *stack = (int *)alloca(64), *heap = (int *)malloc(64);
  stack[0] = heap[0] = threadIdx.x;
  stack[0] += n;
  heap[0] += n;
  out[threadIdx.x] = stack[0] + heap[0];
}
void run_own_memory(int *out, int n) { own_memory<<<1, 64>>>(out, n); }
