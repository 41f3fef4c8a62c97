// CUDA's qualifiers and vector types.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)
// One host thread runs every fiber, so this makes one object per declaration, all in one segment that can be poisoned.
#define __shared__ thread_local

#define KERNGRAD_VECTORS(name, T)                                                  \
  struct name##1 { T x; };                                                         \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                               \
  struct name##3 { T x, y, z; };                                                   \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };    \
  inline name##1 make_##name##1(T x) { return {x}; }                               \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                       \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }               \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
KERNGRAD_VECTORS(char, signed char)
KERNGRAD_VECTORS(uchar, unsigned char)
KERNGRAD_VECTORS(short, short)
KERNGRAD_VECTORS(ushort, unsigned short)
KERNGRAD_VECTORS(int, int)
KERNGRAD_VECTORS(uint, unsigned)
KERNGRAD_VECTORS(long, long)
KERNGRAD_VECTORS(ulong, unsigned long)
KERNGRAD_VECTORS(longlong, long long)
KERNGRAD_VECTORS(ulonglong, unsigned long long)
KERNGRAD_VECTORS(float, float)
KERNGRAD_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

inline uint3 threadIdx, blockIdx;
inline dim3 blockDim, gridDim;
#ifndef KERNGRAD_LANES
#define KERNGRAD_LANES 32
#endif
constexpr int warpSize = KERNGRAD_LANES;

namespace kerngrad::cpu {
// The leading bytes of a value, as another type.
template <class To, class From> To bits_as(const From& from) {
  To to{};
  memcpy((void*)&to, (const void*)&from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}
template <class T> struct Identity { using type = T; };
// Keeps a parameter out of template argument deduction, so that its argument converts.
template <class T> using Converted = typename Identity<T>::type;
}  // namespace kerngrad::cpu
