// Calls that the text does not spell have effects too.
// RUN: %check cuda-boolean-arithmetic,cuda-compare-and-set %s
#include <utility>
#define HD __host__ __device__
struct Ticket { int id; HD Ticket(int *p) : id(++*p) {} };
struct Job : Ticket { using Ticket::Ticket; };
HD int inherited(int *p, int k) { bool c = k > 0; return Job(p).id * c + k * (1 - c); } // note manual
HD int inherited_min(int *p, int b) { return Job(p).id < b ? Job(p).id : b; }
struct Pop { int *p; template <int I> HD int get() const { return ++*p; } };
template <> struct std::tuple_size<Pop> { static const int value = 1; };
template <> struct std::tuple_element<0, Pop> { using type = int; };
HD int first(Pop q) { auto [a] = q; return a; }
HD int binding(int *p, int k) { bool c = k > 0; return first(Pop{p}) * c + k * (1 - c); } // note manual
__device__ int next_id;
struct Slot { int id = atomicAdd(&next_id, 1); };
__device__ int reserve() { Slot s[4] = {}; return s[2].id; }
__device__ int filler(int k) { bool c = k > 0; return reserve() * c + k * (1 - c); } // note manual
