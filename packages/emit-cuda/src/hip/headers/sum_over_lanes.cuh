#pragma once
#include "ballot.cuh"
#include "shuffle.cuh"
#include "cast_float.cuh"

// For any set of lanes: in each round a lane takes over the next one above it, and odd ranks drop out.
template <typename Mask, typename V>
__device__ inline V sum_to_first(Mask lanes, V value) {
  Mask above = lanes & ~Mask(1) << lane_id<Mask>();
  int rank = __popcll(lanes & lanes_below<Mask>());
  for (int left = __popcll(lanes); left > 1; left = (left + 1) / 2) {
    const V next = shuffle(lanes, value, above != 0 ? first_lane(above) : lane_id<Mask>());
    if (above != 0) value += next;
    above &= ballot(lanes, rank % 2 == 0);
    rank /= 2;
  }
  return value;
}

// Calls add(i, sum) once for each value, with its sum over the lanes.
template <typename Mask, int N, typename V, typename Add>
__device__ inline void sum_over_lanes(Mask lanes, const V (&values)[N], Add add) {
  const int width = 8 * int(sizeof(Mask)) < warpSize ? 8 * int(sizeof(Mask)) : int(warpSize);
  const bool is_whole = int(__popcll(lanes)) == width;
#pragma unroll
  for (int i = 0; i < N; i++) {
    V sum = values[i];
    if (is_whole) {
      for (int bit = 1; bit < width; bit *= 2) sum += shuffle_xor(lanes, sum, bit);
    } else {
      sum = sum_to_first(lanes, sum);
    }
    if (lane_id<Mask>() == first_lane(lanes)) add(i, sum);
  }
}
