#pragma once
#include "take.cuh"

// The one thread that owns a seed reads it plainly, and clears it later.
template <typename T>
__device__ inline T take(T* address, bool is_owner) {
  return is_owner ? *address : take(address);
}
