#pragma once
#include "strictly_over.cuh"

// The same, where anything over infinity is zero too.
template <typename T>
__device__ inline T over(T a, T b) {
  return 1 / b == 0 ? T(0) : strictly_over(a, b);
}
