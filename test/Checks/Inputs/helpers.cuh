#pragma once

static __device__ float neverCalled(float x) { return powf(x, 2); }
template <class T> __device__ T neverInstantiated(T x) { return powf(x, 2); }
static __device__ float onlyCalledByUnused(float x) { return powf(x, 2); }
static __device__ float unusedCaller(float x) { return onlyCalledByUnused(x); }

static __device__ float inner(float x) { return powf(x, 2); } // warning unsafe
template <class T> __device__ T called(T x) { return inner(x); }
__global__ void alwaysCompiled(float *x) { *x = powf(*x, 2); } // note unsafe: nothing in the project uses
