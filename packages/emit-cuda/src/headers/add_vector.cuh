#pragma once

// Adds to two or four aligned floats in global memory, with one atomic where the target has that.
template <typename... Rest>
__device__ inline void add_vector(float* first, float value, Rest... rest) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1201
  if constexpr (sizeof...(rest) == 1) atomicAdd((float2*)first, make_float2(value, rest...));
  else atomicAdd((float4*)first, make_float4(value, rest...));
#else
  atomicAdd(first, value);
  (atomicAdd(++first, rest), ...);
#endif
}
