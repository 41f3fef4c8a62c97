#pragma once
#include "lane_id.cuh"
#include "cast_float.cuh"

// A choice that the compiler cannot turn into a branch, which would split the warp around its shuffles.
template <typename V>
__device__ inline V pick(bool condition, V a, V b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(V) == 4)
    asm("{.reg .pred p; setp.ne.s32 p, %2, 0; selp.f32 %0, %0, %1, p;}" : "+f"(a) : "f"(b), "r"((int)condition));
  else
    asm("{.reg .pred p; setp.ne.s32 p, %2, 0; selp.f64 %0, %0, %1, p;}" : "+d"(a) : "d"(b), "r"((int)condition));
  return a;
#else
  return condition ? a : b;
#endif
}

#ifdef __CUDA_ARCH__
// Leaves lane i with the sum of value i. In each round a lane keeps one of each pair of sums and hands the other over, so
// that N sums take about N shuffles.
template <int Bit, int N, typename V>
__device__ inline V sum_transposed(const V (&values)[N]) {
  if constexpr (Bit == 32) {
    return values[0];
  } else {
    const bool odd = lane_id() & Bit;
    V sums[(N + 1) / 2];
#pragma unroll
    for (int i = 0; i < N / 2; i++) {
      const V handed = pick(odd, values[2 * i], values[2 * i + 1]);
      sums[i] = pick(odd, values[2 * i + 1], values[2 * i]) + __shfl_xor_sync(0xffffffffu, handed, Bit);
    }
    if constexpr (N % 2 == 1) sums[N / 2] = values[N - 1] + __shfl_xor_sync(0xffffffffu, values[N - 1], Bit);
    return sum_transposed<2 * Bit>(sums);
  }
}

// For any set of lanes: in each round a lane takes over the next one above it, and odd ranks drop out.
template <typename V>
__device__ __noinline__ V sum_to_first(unsigned lanes, V value) {
  const unsigned lane = lane_id();
  unsigned above = lanes & (0xfffffffeu << lane), rank = __popc(lanes & ((1u << lane) - 1u));
  for (int left = __popc(lanes); left > 1; left = (left + 1) / 2) {
    const V next = __shfl_sync(lanes, value, above != 0 ? __ffs(above) - 1 : lane);
    if (above != 0) value += next;
    above &= __ballot_sync(lanes, rank % 2 == 0);
    rank /= 2;
  }
  return value;
}
#endif

// Calls add(i, sum) once for each value, with its sum over the lanes.
template <int N, typename V, typename Add>
__device__ inline void sum_over_lanes(unsigned lanes, const V (&values)[N], Add add) {
#ifdef __CUDA_ARCH__
  if (lanes == 0xffffffffu) {
    const V sum = sum_transposed<1>(values);
    if (lane_id() < N) add(lane_id(), sum);
    return;
  }
#pragma unroll
  for (int i = 0; i < N; i++) {
    const V sum = lanes & (lanes - 1) ? sum_to_first(lanes, values[i]) : values[i];
    if (lane_id() + 1 == __ffs(lanes)) add(i, sum);
  }
#else
  for (int i = 0; i < N; i++) (void)lanes, add(i, values[i]);
#endif
}
