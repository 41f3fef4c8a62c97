#pragma once

// The derivative of lgamma: reflect, step up to x >= 10, then sum the asymptotic series.
template <typename T>
__device__ inline T digamma(T x) {
  const T pi = T(3.141592653589793);
  T sum = 0;
  if (x < 0) {
    sum = -pi / tan(pi * (x - rint(x)));
    x = 1 - x;
  }
  for (; x < 10; x += 1) sum -= 1 / x;
  const T u = 1 / (x * x);
  const T tail = T(1.0 / 240) - u * (T(1.0 / 132) - u * (T(691.0 / 32760) - u * T(1.0 / 12)));
  return sum + log(x) - T(0.5) / x - u * (T(1.0 / 12) - u * (T(1.0 / 120) - u * (T(1.0 / 252) - u * tail)));
}
