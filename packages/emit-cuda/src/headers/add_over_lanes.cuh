#pragma once
#include "sum_over_lanes.cuh"

template <typename T, typename V, typename... Rest>
__device__ inline T* address_at(int i, T* address, V, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) return (void)i, address;
  else return i == 0 ? address : address_at(i - 1, rest...);
}

template <typename T, typename V, typename... Rest>
__device__ inline void copy_values(V* values, T*, V value, Rest... rest) {
  *values = value;
  if constexpr (sizeof...(rest) > 0) copy_values(values + 1, rest...);
}

// Takes addresses that the lanes share, each followed by a value to add there.
template <typename Mask, typename T, typename V, typename... Rest>
__device__ inline void add_over_lanes(Mask lanes, T* address, V value, Rest... rest) {
  V values[1 + sizeof...(rest) / 2];
  copy_values(values, address, value, rest...);
  sum_over_lanes(lanes, values, [=](int i, V sum) { atomicAdd(address_at(i, address, value, rest...), cast_float<T>(sum)); });
}
