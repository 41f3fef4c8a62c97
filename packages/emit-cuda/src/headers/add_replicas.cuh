#pragma once
#include "sums.cuh"
#include "format.cuh"
#include "cast_float.cuh"

// Adds the replicas of one number to it. Leaves alone what nothing was added to, such as the integers in a struct.
template <typename T>
__device__ inline void add_replicas(T* array, Sums sums, unsigned long long i) {
  typename Format<sizeof(T)>::Real sum = 0;
#pragma unroll 16
  for (unsigned copy = 0; copy < sums.copies; copy++)
    sum += cast_float<decltype(sum)>(((const T*)(sums.memory + copy * sums.stride))[i]);
  if (sum != 0) atomicAdd(array + i, cast_float<T>(sum));
}
