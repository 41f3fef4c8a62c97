#pragma once
#include "lane_id.cuh"

template <typename Mask>
__device__ inline Mask ballot(Mask lanes, int vote) {
  return Mask(__ballot(vote) >> (__lane_id() - lane_id<Mask>())) & lanes;
}

template <typename Mask = Lanes>
__device__ inline Mask active_lanes() {
  return ballot(~Mask(0), 1);
}

template <typename Mask>
__device__ inline int any_lane(Mask lanes, int vote) {
  return ballot(lanes, vote) != 0;
}

template <typename Mask>
__device__ inline int all_lanes(Mask lanes, int vote) {
  return ballot(lanes, !vote) == 0;
}
