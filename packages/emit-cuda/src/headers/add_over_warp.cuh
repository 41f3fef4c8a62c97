#pragma once
#include "lanes_with.cuh"
#include "add_row_over_lanes.cuh"

// Adds each lane's value to its address, with one atomic for all the lanes that share the address.
template <typename T, typename V>
__device__ inline void add_over_warp(T* address, V value) {
  add_row_over_lanes(lanes_with(address), address, value);
}
