#pragma once
#include "vector.cuh"
#include "wide_access.cuh"

template <typename T, typename... Values>
__device__ inline void store_aligned(T* first, Values... values) {
  *(Vector<T, sizeof...(values)>*)first = {{values...}};
}

template <typename T, typename... Values>
__device__ inline void store_vector(T* first, Values... values) {
  const T parts[] = {values...};
  if (starts_vector<sizeof...(values)>(first)) return store_wide<sizeof...(values)>(first, parts);
  ((*first++ = values), ...);
}
