// A builtin that GCC 14 added is there just if GCC is that new.
// RUN: warplint %s -- -arch=sm_90
#if __has_builtin(__builtin_clzg) != (__GNUC__ >= 14) || __has_builtin(__builtin_addc) != (__GNUC__ >= 14)
#error "these are not GCC's answers"
#endif
__global__ void k() {}
