#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__) && !defined(KERNGRAD_LAUNCHES)
#define KERNGRAD_LAUNCHES
#endif
#ifdef KERNGRAD_LAUNCHES
inline cudaError_t clear_memory(void* memory, unsigned long long bytes, cudaStream_t stream) {
  return bytes > 0 ? cudaMemsetAsync(memory, 0, (size_t)bytes, stream) : cudaSuccess;
}

inline cudaError_t copy_memory(void* to, const volatile void* from, unsigned long long bytes, cudaStream_t stream) {
  if (bytes == 0) return cudaSuccess;
  return cudaMemcpyAsync(to, (const void*)from, (size_t)bytes, cudaMemcpyDeviceToDevice, stream);
}

// Where a __device__ variable is, or null if CUDA cannot say.
inline void* device_address(const volatile void* variable) {
  void* address = nullptr;
  return cudaGetSymbolAddress(&address, (const void*)variable) == cudaSuccess ? address : nullptr;
}

// Whether the first span of memory shares a byte with any of the others.
inline bool overlaps(const volatile void*, unsigned long long) { return false; }
template <typename... More>
inline bool overlaps(const volatile void* a, unsigned long long a_bytes, const volatile void* b,
                     unsigned long long b_bytes, More... more) {
  const unsigned long long from = (unsigned long long)a, to = (unsigned long long)b;
  const bool are_spans = a && b && a_bytes > 0 && b_bytes > 0;
  return (are_spans && (to - from < a_bytes || from - to < b_bytes)) || overlaps(a, a_bytes, more...);
}

// Says why a call fails.
inline cudaError_t failure(cudaError_t status, const char* message) {
  fprintf(stderr, "kerngrad: %s\n", message);
  return status;
}
#endif
