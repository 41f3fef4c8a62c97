#pragma once

// A wavefront runs in step, so a shuffle needs only the size of its mask.
#define KERNGRAD_SHUFFLE(name, builtin, bits)                                                   \
  template <typename Mask, typename T>                                                          \
  __device__ inline T name(Mask, T value, int operand, int width = 8 * sizeof(Mask)) {          \
    return builtin(value, operand & (bits - 1), width < warpSize ? width : int(warpSize));      \
  }
KERNGRAD_SHUFFLE(shuffle, __shfl, width)
KERNGRAD_SHUFFLE(shuffle_up, __shfl_up, 8 * int(sizeof(Mask)))
KERNGRAD_SHUFFLE(shuffle_down, __shfl_down, 8 * int(sizeof(Mask)))
KERNGRAD_SHUFFLE(shuffle_xor, __shfl_xor, 8 * int(sizeof(Mask)))
#undef KERNGRAD_SHUFFLE
