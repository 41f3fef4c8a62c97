#pragma once

// Hides where a value came from, or the compiler would merge a segment's replay with its first run.
template <typename T>
__device__ inline T opaque(T value, int /* segment */) {
#ifdef __CUDA_ARCH__
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (unsigned& word : words) asm volatile("mov.b32 %0, %0;" : "+r"(word));
  memcpy((void*)&value, words, sizeof(T));
#endif
  return value;
}
