#pragma once
#include "match_lanes.cuh"
#include "shuffle.cuh"

// The lanes that are here together and agree with this one on all keys.
template <typename Mask = Lanes, typename... Keys>
__device__ inline Mask lanes_with(Keys... keys) {
  return match_lanes(~Mask(0), keys...);
}

// Each round takes the value of a lane that has a higher one.
template <typename Mask>
__device__ inline int highest(Mask lanes, int value) {
  int most = shuffle(lanes, value, first_lane(lanes));
  for (Mask higher = ballot(lanes, value > most); higher != 0; higher = ballot(lanes, value > most))
    most = shuffle(lanes, value, first_lane(higher));
  return most;
}

template <typename Mask>
__device__ inline int lowest(Mask lanes, int value) {
  return ~highest(lanes, ~value);
}
