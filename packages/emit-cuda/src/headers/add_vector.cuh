#pragma once
#include "vector.cuh"

// Adds to two or four neighbouring numbers in global memory, with one atomic where the target and their alignment allow.
template <typename T, typename... Rest>
__device__ inline void add_vector(T* first, T value, Rest... rest) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1201
  if constexpr (sizeof(T) == 4) {
    if (starts_vector<1 + sizeof...(rest)>(first)) {
      if constexpr (sizeof...(rest) == 1) atomicAdd((float2*)first, make_float2(value, rest...));
      else atomicAdd((float4*)first, make_float4(value, rest...));
      return;
    }
  }
#endif
  atomicAdd(first, value);
  (atomicAdd(++first, rest), ...);
}
