#pragma once

// a * b, where zero times infinity or NaN is zero.
template <typename T>
__device__ inline T times(T a, T b) {
  return a == 0 || b == 0 ? T(0) : a * b;
}
