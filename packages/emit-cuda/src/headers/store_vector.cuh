#pragma once
#include "vector.cuh"

template <typename T, typename... Values>
__device__ inline void store_aligned(T* first, Values... values) {
  *(Vector<T, sizeof...(values)>*)first = {{values...}};
}

template <typename T, typename... Values>
__device__ inline void store_vector(T* first, Values... values) {
  if (starts_vector<sizeof...(values)>(first)) return store_aligned(first, values...);
  ((*first++ = values), ...);
}
