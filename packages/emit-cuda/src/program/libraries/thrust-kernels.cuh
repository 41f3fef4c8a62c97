#pragma once

// Thrust's algorithms as kernels, which are differentiated like the source's own.
namespace algorithms {
inline int thrust_count(long long count) {
  if (count > 2147483647) throw kerngrad::host::Error("a range of Thrust's has over 2^31 elements");
  return int(count);
}

inline unsigned thrust_blocks(int count) { return (unsigned(count) + 255) / 256; }

// Each thread of a sum ends with an atomic, so there are not many.
inline unsigned thrust_summers(int count) { return count < 32768 ? thrust_blocks(count) : 128; }
inline unsigned thrust_threads(int count) { return count < 256 ? count : 256; }

// Each version of Thrust has its functors in another namespace.
template <class T> struct thrust_plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct thrust_minus { __device__ T operator()(T a, T b) const { return a - b; } };
template <class T> struct thrust_multiplies { __device__ T operator()(T a, T b) const { return a * b; } };
template <class T> struct thrust_divides { __device__ T operator()(T a, T b) const { return a / b; } };
template <class T> struct thrust_negate { __device__ T operator()(T a) const { return -a; } };

template <class A, class S>
__global__ void thrust_sum(int count, const A* a, S* sum) {
  S own = 0;
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) own += a[i];
  atomicAdd(sum, own);
}

template <class A, class B, class S>
__global__ void thrust_dot(int count, const A* a, const B* b, S* sum) {
  S own = 0;
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) own += a[i] * b[i];
  atomicAdd(sum, own);
}

template <class A, class F, class S>
__global__ void thrust_sum_of(int count, const A* a, F function, S* sum) {
  S own = 0;
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) own += function(a[i]);
  atomicAdd(sum, own);
}

template <class A, class R, class F>
__global__ void thrust_map(int count, const A* a, R* result, F function) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < unsigned(count)) result[i] = function(a[i]);
}

template <class A, class B, class R, class F>
__global__ void thrust_zip(int count, const A* a, const B* b, R* result, F function) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < unsigned(count)) result[i] = function(a[i], b[i]);
}

template <class R, class V>
__global__ void thrust_set(int count, R* result, V value) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < unsigned(count)) result[i] = value;
}
}  // namespace algorithms
