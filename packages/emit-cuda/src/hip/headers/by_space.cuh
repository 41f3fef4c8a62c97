#pragma once

#ifdef __HIP_DEVICE_COMPILE__
// Older compilers take the builtin for this to be a host function.
__device__ bool is_private(const void* address) __asm("llvm.amdgcn.is.private");
#endif

// Uses an atomic on memory that threads share, and a plain access on the thread's own.
template <typename T, typename Atomic, typename Plain>
__device__ inline auto by_space(T* address, Atomic atomic, [[maybe_unused]] Plain plain) {
#ifdef __HIP_DEVICE_COMPILE__
  if (is_private((const void*)address)) return plain(address);
#endif
  return atomic(address);
}
