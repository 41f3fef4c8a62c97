#pragma once

// Traps if two arguments are one array.
__device__ inline void require_distinct(const volatile void* a, const volatile void* b, const char* message) {
  if (a != b || a == nullptr) return;
#ifdef __CUDA_ARCH__
  printf(message);  // With nothing to format, the kernel needs no stack.
#else
  printf("%s", message);
#endif
  __trap();
}
