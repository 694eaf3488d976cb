// A fix writes no keyword that the project has made a macro, so there is no 'const float' here.
// RUN: %check cuda-slow-divide %s

#define const volatile

__device__ float fade(float x, float step, int n) {
  for (int i = 0; i < n; ++i)
    x = x / step + 1; // warning unsafe: x * (1.0f / step)
  return x;
}
