#pragma once

// a / b, where zero over anything is zero. Several quotients can share the reciprocal, unless it overflows.
template <typename T>
__device__ inline T strictly_over(T a, T b) {
  const T quotient = a * (1 / b);
  if (quotient - quotient == 0) return quotient;
  return a == 0 ? T(0) : a / b;
}
