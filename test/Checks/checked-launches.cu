// Launches whose error is read, though not by a later call of their own function.
// RUN: %check cuda-unchecked-launch %s
void check(cudaError_t);
__global__ void k(float *x) { x[threadIdx.x] = 0; }
template <class F> void checked(F f) { f(); check(cudaGetLastError()); }
void wrapper(float *x) { checked([&] { k<<<1, 32>>>(x); }); }
struct Guard { ~Guard() { check(cudaGetLastError()); } };
void guard(float *x) { Guard g; k<<<1, 32>>>(x); }
void check_last(cudaError_t e = cudaGetLastError());
void default_argument(float *x) { k<<<1, 32>>>(x); check_last(); }
static void recurse(float *x, int n) { k<<<1, 32>>>(x); if (n) recurse(x, n - 1); }
void recursion(float *x) { recurse(x, 3); check(cudaGetLastError()); }
struct Plan { Plan(float *x) { k<<<1, 32>>>(x); } };
void constructor(float *x) { Plan p(x); check(cudaGetLastError()); }
template <class T> void check_for(T) { check(cudaGetLastError()); }
template <class T> void not_instantiated(T *x, float *y) { k<<<1, 32>>>(y); check_for(x); }
void bare(float *x) { check_last(); k<<<1, 32>>>(x); } // warning manual: nothing reads the error
