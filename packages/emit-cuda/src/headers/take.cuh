#pragma once

// Reads a seed and leaves zero, so that it counts once even if several threads stored to the same place.
template <typename T>
__device__ inline T take(T* address) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    return __longlong_as_double(atomicExch((unsigned long long*)address, 0ull));
  } else if constexpr (sizeof(T) == 4) {
    return atomicExch((float*)address, 0.0f);
  } else {
    const unsigned shift = 8 * ((unsigned long long)address & 2);
    const unsigned word = atomicAnd((unsigned*)((char*)address - shift / 8), ~(0xffffu << shift));
    const unsigned short bits = (unsigned short)(word >> shift);
    T seed;
    memcpy((void*)&seed, &bits, 2);
    return seed;
  }
#else
  const T seed = *address;
  *address = T();
  return seed;
#endif
}
