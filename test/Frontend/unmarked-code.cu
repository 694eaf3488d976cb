// Code with no mark for the device, which a library or an unwritten call runs there.
// RUN: warplint --checks='-*,cuda-pow-constant' --show=note --fail-on=never --color=never %s \
// RUN:   -- -arch=sm_90 -std=c++20 --expt-relaxed-constexpr | FileCheck %s
#include <algorithm>
#include <tuple>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>
struct Generic { template <class T> constexpr T operator()(T v) const { return powf(v, 2); } }; // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
void generic(float *p, int n) { thrust::transform(thrust::device, p, p + n, p, Generic{}); }
struct Base { constexpr float operator()(float v) const { return powf(v, 2); } }; // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
struct Derived : Base {};
void inherited(float *p, int n) { thrust::transform(thrust::device, p, p + n, p, Derived{}); }
struct Square { constexpr float operator()(float v) const { return powf(v, 2); } }; // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
float iterator(float *p, int n) { auto it = thrust::make_transform_iterator(p, Square{}); return thrust::reduce(thrust::device, it, it + n); }
struct Sum { float v; };
constexpr Sum operator+(Sum a, Sum b) { return {a.v + powf(b.v, 2)}; } // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
Sum plus(Sum *p, int n) { return thrust::reduce(thrust::device, p, p + n, Sum{0}); }
struct Key { float v; };
constexpr bool operator<(Key a, Key b) { return powf(a.v, 2) < b.v; } // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
__global__ void through_std_max(float *x) { x[threadIdx.x] = std::max(Key{x[threadIdx.x]}, Key{2}).v; }
struct Apply { constexpr float operator()(float v) const { return powf(v, 2); } }; // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
__global__ void through_std_apply(float *x) { x[threadIdx.x] = std::apply(Apply{}, std::make_tuple(x[threadIdx.x])); }
struct Power { float v; constexpr Power(float a) : v(powf(a, 2)) {} }; // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
struct Gain : Power { using Power::Power; };
__global__ void inherited_constructor(float *x) { x[threadIdx.x] = Gain(x[threadIdx.x]).v; }
struct Finish { float *v; constexpr ~Finish() { *v = powf(*v, 2); } }; // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
__global__ void destructor(float *x) { Finish f{x + threadIdx.x}; }
constexpr float square(float v) { return powf(v, 2); } // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
struct Table { float (*f)(float) = square; };
__global__ void pointer(float *x) { Table t; x[threadIdx.x] = t.f(x[threadIdx.x]); }
__device__ float *table;
struct S { int a; float v = powf(table[threadIdx.x], 2); }; // CHECK: unmarked-code.cu:[[@LINE]]:{{.*}}cuda-pow-constant
__global__ void k(float *y) { S s[8] = {}; y[0] = s[(int)y[1]].v; }
