#pragma once

// A product that is rounded as in the primal, and never fused into a sum.
template <typename T>
__device__ inline T mul_rn(T a, T b) {
#pragma clang fp contract(off)
  return a * b;
}
