#pragma once

// What the forward left at an address. Nothing writes there during the backward.
template <typename T>
__device__ inline T outcome_at(unsigned long long address) {
  return *(const T*)address;
}
