#pragma once

// slope * adjoint, which is zero for a zero adjoint whatever the slope.
template <typename T>
__device__ inline T scale(T slope, T adjoint) {
  return adjoint == 0 ? T(0) : slope * adjoint;
}
