// Device memory and launches. Under nvcc they use the GPU, and under g++ kerngrad's CPU runner.
#pragma once
#include <type_traits>

#include "report.h"

constexpr int kBlock = 128;

#ifdef __CUDACC__
constexpr bool kOnGpu = true;
inline void must(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}
inline void* device_allocate(size_t bytes) {
  void* memory;
  must(cudaMalloc(&memory, bytes));
  return memory;
}
inline void device_free(void* memory) { must(cudaFree(memory)); }
inline void device_clear(void* memory, size_t bytes) { must(cudaMemset(memory, 0, bytes)); }
inline void device_copy(void* to, const void* from, size_t bytes) {
  must(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
inline void device_wait() { must(cudaDeviceSynchronize()); }
#else
constexpr bool kOnGpu = false;
inline void* device_allocate(size_t bytes) { return malloc(bytes); }
inline void device_free(void* memory) { free(memory); }
inline void device_clear(void* memory, size_t bytes) { memset(memory, 0, bytes); }
inline void device_copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }
inline void device_wait() {}
#endif

// Launches at least `threads` threads. The arguments convert to the kernel's own parameter types.
template <class... Parameter>
void launch(void (*kernel)(Parameter...), int threads, std::common_type_t<Parameter>... arguments) {
  int blocks = (threads + kBlock - 1) / kBlock;
#ifdef __CUDACC__
  kernel<<<blocks, kBlock>>>(arguments...);
  must(cudaGetLastError());
#else
  kerngrad::cpu::launch(blocks, kBlock, 0, kerngrad::cpu::Order::ascending, [&] { kernel(arguments...); });
#endif
}

// An array on the device, which starts as zeros or as a copy of a vector.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count(count), data((T*)device_allocate(count * sizeof(T))) { clear(); }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { write(values); }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { device_free(data); }

  operator T*() const { return data; }
  void clear() { device_clear(data, count * sizeof(T)); }
  void write(const std::vector<T>& values, size_t first = 0) {
    device_copy(data + first, values.data(), values.size() * sizeof(T));
  }
  std::vector<T> read(size_t first, size_t length) const {
    std::vector<T> values(length);
    device_copy(values.data(), data + first, length * sizeof(T));
    return values;
  }
  std::vector<T> read() const { return read(0, count); }

 private:
  size_t count;
  T* data;
};
