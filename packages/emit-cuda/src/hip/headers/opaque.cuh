#pragma once

// Hides where a value came from, or the compiler would merge a segment's replay with its first run.
template <typename T>
__device__ inline T opaque(T value, int /* segment */) {
#ifdef __HIP_DEVICE_COMPILE__
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (unsigned& word : words) asm volatile("" : "+v"(word));
  __builtin_memcpy((void*)&value, words, sizeof(T));
#endif
  return value;
}
