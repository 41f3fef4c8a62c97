#pragma once
#include "ballot.cuh"

template <typename T>
__device__ inline unsigned long long key_of(T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

// Those of the lanes that agree with this one on all keys. Each round settles the lanes that agree with one.
template <typename Mask, typename... Keys>
__device__ inline Mask match_lanes(Mask lanes, Keys... keys) {
  Lanes own = 0;
  for (Lanes rest = __ballot(1); rest != 0;) {
    const bool agrees = (true & ... & (__shfl(key_of(keys), first_lane(rest)) == key_of(keys)));
    const Lanes group = __ballot(agrees);
    if (agrees) own = group;
    rest &= ~group;
  }
  return Mask(own >> (__lane_id() - lane_id<Mask>())) & lanes;
}

template <typename Mask>
__device__ inline int is_uniform(Mask lanes, int vote) {
  return ballot(lanes, vote) == 0 || ballot(lanes, !vote) == 0;
}
