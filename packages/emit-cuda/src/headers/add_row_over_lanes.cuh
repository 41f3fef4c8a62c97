#pragma once
#include "sum_over_lanes.cuh"

// Adds the values, each summed over the lanes, to adjacent places from an address that the lanes share.
template <typename Mask, typename T, typename V, typename... Rest>
__device__ inline void add_row_over_lanes(Mask lanes, T* first, V value, Rest... rest) {
  const V values[] = {value, rest...};
  sum_over_lanes(lanes, values, [=](int i, V sum) { atomicAdd(first + i, cast_float<T>(sum)); });
}
