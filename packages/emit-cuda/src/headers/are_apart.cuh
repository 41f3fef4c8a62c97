#pragma once

// Whether two runs of bytes, each given by its address and its length, have none in common.
__device__ inline bool are_apart(long long one, long long one_bytes, long long other, long long other_bytes) {
  return one + one_bytes <= other || other + other_bytes <= one;
}
