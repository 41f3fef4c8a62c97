// PyTorch's 16-bit floats travel as the floats that they convert to.
#pragma once
template <class T> __device__ T WARP_SHFL(T value, int lane, int width = 32, unsigned mask = ~0u) {
  return __shfl_sync(mask, +value, lane, width);
}
template <class T> __device__ T WARP_SHFL_XOR(T value, int lane, int width = 32, unsigned mask = ~0u) {
  return __shfl_xor_sync(mask, +value, lane, width);
}
template <class T> __device__ T WARP_SHFL_UP(T value, int lane, int width = 32, unsigned mask = ~0u) {
  return __shfl_up_sync(mask, +value, lane, width);
}
template <class T> __device__ T WARP_SHFL_DOWN(T value, int lane, int width = 32, unsigned mask = ~0u) {
  return __shfl_down_sync(mask, +value, lane, width);
}
__device__ inline unsigned WARP_BALLOT(int predicate, unsigned mask = ~0u) { return __ballot_sync(mask, predicate); }
