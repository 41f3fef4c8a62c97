#pragma once

// Uses an atomic on memory that threads share, and a plain access on the thread's own.
template <typename T, typename Atomic, typename Plain>
__device__ inline auto by_space(T* address, Atomic atomic, [[maybe_unused]] Plain plain) {
#ifdef __HIP_DEVICE_COMPILE__
  if (__builtin_amdgcn_is_private((const __attribute__((address_space(0))) void*)address)) return plain(address);
#endif
  return atomic(address);
}
