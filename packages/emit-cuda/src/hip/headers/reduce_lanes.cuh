#pragma once
#include "ballot.cuh"
#include "shuffle.cuh"

#define KERNGRAD_REDUCE(name, combined)                                   \
  template <typename Mask, typename T>                                    \
  __device__ inline T name(Mask lanes, T value) {                         \
    Mask rest = ballot(lanes, 1);                                         \
    T a = shuffle(lanes, value, first_lane(rest));                        \
    while ((rest &= rest - 1) != 0) {                                     \
      const T b = shuffle(lanes, value, first_lane(rest));                \
      a = combined;                                                       \
    }                                                                     \
    return a;                                                             \
  }
KERNGRAD_REDUCE(reduce_add, a + b)
KERNGRAD_REDUCE(reduce_min, a < b ? a : b)
KERNGRAD_REDUCE(reduce_max, a > b ? a : b)
KERNGRAD_REDUCE(reduce_and, a & b)
KERNGRAD_REDUCE(reduce_or, a | b)
KERNGRAD_REDUCE(reduce_xor, a ^ b)
#undef KERNGRAD_REDUCE
