#pragma once

// The derivative of digamma, by the same steps.
template <typename T>
__device__ inline T trigamma(T x) {
  const T pi = T(3.141592653589793);
  T reflected = 0, sign = 1, sum = 0;
  if (x < 0) {
    const T ratio = pi / sin(pi * (x - rint(x)));
    reflected = ratio * ratio;
    sign = -1;
    x = 1 - x;
  }
  for (; x < 16; x += 1) sum += 1 / (x * x);
  const T u = 1 / (x * x);
  const T tail = T(1.0 / 30) - u * (T(5.0 / 66) - u * T(691.0 / 2730));
  sum += u / 2 + (1 + u * (T(1.0 / 6) - u * (T(1.0 / 30) - u * (T(1.0 / 42) - u * tail)))) / x;
  return reflected + sign * sum;
}
