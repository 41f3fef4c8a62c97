#pragma once
#include "by_space.cuh"
#include "cast_float.cuh"

template <typename T, typename V>
__device__ inline void add_anywhere(T* address, V value) {
  const auto plainly = [=](T* own) {
    if constexpr (sizeof(T) == 2) *own = cast_float<T>(cast_float<float>(*own) + cast_float<float>(value));
    else *own += value;
  };
  by_space(address, [=](T* common) { atomicAdd(common, cast_float<T>(value)); }, plainly);
}
