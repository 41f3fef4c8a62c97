#pragma once

template <typename T>
__device__ inline bool lies_within(T* address, const volatile void* array, long long bytes) {
  const long long offset = (long long)address - (long long)array;
  return offset >= 0 && offset <= bytes - (long long)sizeof(T);
}
