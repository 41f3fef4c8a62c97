// The 16-bit types may not be declared, so their functions are found by argument-dependent lookup, if they are used.
#pragma once

// A cast that also works where those of the 16-bit floats are switched off, as in PyTorch's extensions.
template <typename T>
struct FloatFor {
  float value;
  __device__ operator float() const { return value; }
};
template <typename T> __device__ inline auto widened(T v) -> decltype(__half2float(v)) { return __half2float(v); }
template <typename T> __device__ inline auto widened(T v) -> decltype(__bfloat162float(v)) { return __bfloat162float(v); }
template <typename T> __device__ inline auto narrowed(FloatFor<T> v) -> decltype(__half2float(T()), T()) { return __float2half(v); }
template <typename T> __device__ inline auto narrowed(FloatFor<T> v) -> decltype(__bfloat162float(T()), T()) { return __float2bfloat16(v); }

template <typename To, typename From>
__device__ inline To cast_float(From value) {
  if constexpr (sizeof(To) == sizeof(From)) return value;
  else if constexpr (sizeof(From) == 2) return widened(value);
  else if constexpr (sizeof(To) == 2) return narrowed(FloatFor<To>{(float)value});
  else return (To)value;
}
