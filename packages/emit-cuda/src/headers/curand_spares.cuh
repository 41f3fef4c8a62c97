#pragma once

// cuRAND draws log-normal numbers in pairs, and keeps the second in the state under this flag.
constexpr int log_normal_flag = 2;

template <typename Real, typename State>
__device__ inline bool curand_has_spare(const State& state) {
  return (sizeof(Real) == 4 ? state.boxmuller_flag : state.boxmuller_flag_double) == log_normal_flag;
}

template <typename Real, typename State>
__device__ inline Real curand_spare(const State& state) {
  if constexpr (sizeof(Real) == 4) return state.boxmuller_extra;
  else return state.boxmuller_extra_double;
}

template <typename Real, typename State>
__device__ inline State curand_with_spare(State state, Real spare, bool is_unused) {
  const int flag = is_unused ? log_normal_flag : 0;
  if constexpr (sizeof(Real) == 4) state.boxmuller_extra = spare, state.boxmuller_flag = flag;
  else state.boxmuller_extra_double = spare, state.boxmuller_flag_double = flag;
  return state;
}
