//===- What nvcc declares ahead of each file, and Clang does not ----------===//
//
// It is written in C++03, since any file may be. Declarations are enough,
// since nothing is compiled. A template gives way to the overloads that
// a project or a later Clang may add.
//
//===----------------------------------------------------------------------===//
#pragma once
#pragma clang system_header

// Clang would define these for all, though code for older GPUs brings its own.
#if __CUDA_ARCH__ < 600
#define __SM_60_ATOMIC_FUNCTIONS_HPP__
#endif
#if __CUDA_ARCH__ < 610
#define __SM_61_INTRINSICS_HPP__
#endif

#include <__clang_cuda_runtime_wrapper.h>

// Clang leaves it empty, and code may write "#if __CUDACC__".
#undef __CUDACC__
#define __CUDACC__ 1

// See CompilerIdentity.cpp.
#ifdef __NVCC__
#undef __NVCC__
#define __warplint_other___NVCC__ 1
#define __warplint_other___warplint_nvcc_view
#ifndef __warplint_host_is_clang
#define __warplint_other___warplint_gcc_view
#endif
#define __warplint_gcc___has_attribute(_Name) __has_cpp_attribute(gnu::_Name)
#define __warplint_gcc___has_extension(_Name) 0
#define __warplint_gcc___has_feature(_Name) 0
#define __warplint_gcc___has_warning(_Name) 0
#ifdef _GLIBCXX_RELEASE
#define __warplint_other___GNUC__ _GLIBCXX_RELEASE
#else
#define __warplint_other___GNUC__ 12
#endif
#if __warplint_other___GNUC__ >= 14
#define __warplint_gcc_14
#endif
#define __warplint_other___GNUG__ __GNUC__
#endif

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>

#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// Clang knows this attribute only in HIP.
#undef __managed__
#define __managed__ __device__

//===-- Functions that the host may call too ------------------------------===//

#define __WARPLINT_MIN_MAX(Result, A, B)                                       \
  Result min(A, B);                                                            \
  Result max(A, B);
#define __WARPLINT_INTEGER_MIN_MAX(T)                                          \
  __WARPLINT_MIN_MAX(T, T, T)                                                  \
  __WARPLINT_MIN_MAX(unsigned T, unsigned T, unsigned T)                       \
  __WARPLINT_MIN_MAX(unsigned T, T, unsigned T)                                \
  __WARPLINT_MIN_MAX(unsigned T, unsigned T, T)
__WARPLINT_INTEGER_MIN_MAX(int)
__WARPLINT_INTEGER_MIN_MAX(long)
__WARPLINT_INTEGER_MIN_MAX(long long)
__WARPLINT_MIN_MAX(float, float, float)
__WARPLINT_MIN_MAX(double, double, double)
__WARPLINT_MIN_MAX(double, float, double)
__WARPLINT_MIN_MAX(double, double, float)

//===-- Intrinsics --------------------------------------------------------===//

template <class _T> struct __warplint_same {
  typedef _T type;
};
#define __WARPLINT_SAME(T) typename __warplint_same<T>::type

#define __WARPLINT_LOAD(Name)                                                  \
  template <class _T> __device__ _T Name(const _T *);
__WARPLINT_LOAD(__ldca)
__WARPLINT_LOAD(__ldcg)
__WARPLINT_LOAD(__ldcs)
__WARPLINT_LOAD(__ldcv)
__WARPLINT_LOAD(__ldlu)

#define __WARPLINT_STORE(Name)                                                 \
  template <class _T> __device__ void Name(_T *, __WARPLINT_SAME(_T));
__WARPLINT_STORE(__stcg)
__WARPLINT_STORE(__stcs)
__WARPLINT_STORE(__stwb)
__WARPLINT_STORE(__stwt)

// For arithmetic on a `void *`. No fix copies this name.
typedef char *__warplint_bytes;

// glibc has these names too, which hide the toolkit's declarations from Clang.
__device__ float __tanhf(float);
__device__ int __signbit(double);

#if __CUDA_ARCH__ >= 800
__device__ int __reduce_add_sync(unsigned, int);
#endif

#if __CUDA_ARCH__ >= 900
template <class _T, unsigned long = sizeof(_T)> struct __warplint_128_bits {};
template <class _T> struct __warplint_128_bits<_T, 16> {
  typedef _T type;
};
#define __WARPLINT_WIDE_ATOMICS(Scope)                                         \
  template <class _T>                                                          \
  __device__ typename __warplint_128_bits<_T>::type atomicCAS##Scope(_T *, _T, \
                                                                     _T);      \
  template <class _T>                                                          \
  __device__ typename __warplint_128_bits<_T>::type atomicExch##Scope(_T *,    \
                                                                      _T);
__WARPLINT_WIDE_ATOMICS()
__WARPLINT_WIDE_ATOMICS(_block)
__WARPLINT_WIDE_ATOMICS(_system)
#endif

#if __CUDA_ARCH__ >= 1000
#define __WARPLINT_PAIRED_MATH(Rounding)                                       \
  __device__ float2 __fadd2_##Rounding(float2, float2);                        \
  __device__ float2 __fmul2_##Rounding(float2, float2);                        \
  __device__ float2 __ffma2_##Rounding(float2, float2, float2);
__WARPLINT_PAIRED_MATH(rn)
__WARPLINT_PAIRED_MATH(rz)
__WARPLINT_PAIRED_MATH(ru)
__WARPLINT_PAIRED_MATH(rd)
#endif

//===-- What is built into nvcc, and so in no header ----------------------===//

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define __WARPLINT_ATOMIC(Result, Name, ...)                                   \
  template <class _T>                                                          \
  __device__ Result __nv_atomic_##Name(_T *, __VA_ARGS__, int __scope = 0);
#define __WARPLINT_ATOMIC_UPDATE(Name)                                         \
  __WARPLINT_ATOMIC(_T, fetch_##Name, __WARPLINT_SAME(_T), int)                \
  __WARPLINT_ATOMIC(void, Name, __WARPLINT_SAME(_T), int)
__WARPLINT_ATOMIC_UPDATE(add)
__WARPLINT_ATOMIC_UPDATE(sub)
__WARPLINT_ATOMIC_UPDATE(and)
__WARPLINT_ATOMIC_UPDATE(or)
__WARPLINT_ATOMIC_UPDATE(xor)
__WARPLINT_ATOMIC_UPDATE(min)
__WARPLINT_ATOMIC_UPDATE(max)
__WARPLINT_ATOMIC(void, load, void *, int)
__WARPLINT_ATOMIC(_T, load_n, int)
__WARPLINT_ATOMIC(void, store, const void *, int)
__WARPLINT_ATOMIC(void, store_n, __WARPLINT_SAME(_T), int)
__WARPLINT_ATOMIC(void, exchange, const void *, void *, int)
__WARPLINT_ATOMIC(_T, exchange_n, __WARPLINT_SAME(_T), int)
__WARPLINT_ATOMIC(bool, compare_exchange, void *, const void *, bool, int, int)
__WARPLINT_ATOMIC(bool, compare_exchange_n, void *, __WARPLINT_SAME(_T), bool,
                  int, int)
__device__ void __nv_atomic_thread_fence(int, int __scope = 0);

// Clang's lambdas are ordinary classes. Code asks these only to refuse a lambda
// of the wrong kind, or to work round a device lambda's limits on the host.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
