#pragma once
#include "by_space.cuh"
#include "take.cuh"

template <typename T>
__device__ inline T take_anywhere(T* address) {
  const auto plainly = [](T* own) {
    const T seed = *own;
    *own = T();
    return seed;
  };
  return by_space(address, [](T* common) { return take(common); }, plainly);
}
