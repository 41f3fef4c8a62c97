// log and sqrt are infinite at infinity, where their partials are zero. A zero there would win against the infinite
// partial before it, and so hide an overflow from a user who scales the loss.
#pragma once

// x, unless it is infinite: the derivative of a result that overflowed must not look like zero.
template <typename T>
__device__ inline T finite_or_nan(T x) {
  return x + T(0) * x;
}
