// A device function's pointers may lead to its caller's local arrays, on which atomics are undefined.
// Converting the pointer to each space in turn would be faster, but nvcc 13.0 then takes it to be in that space throughout.
#pragma once

// Uses an atomic on memory that threads share, and a plain access on the thread's own.
template <typename T, typename Atomic, typename Plain>
__device__ inline auto by_space(T* address, Atomic atomic, Plain plain) {
#ifdef __CUDA_ARCH__
  if (__isLocal(address)) return plain(address);
  // Hides where it points, or nvcc warns of an atomic on local memory even here.
  asm("" : "+l"(address));
  return atomic(address);
#else
  return (void)plain, atomic(address);
#endif
}
