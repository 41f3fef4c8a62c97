// Device memory and launches. Under nvcc they use the GPU, and under g++ kerngrad's CPU runner.
#pragma once
#include <type_traits>

#include "report.h"

constexpr int kBlock = 128;

inline int blocks_for(int threads) { return (threads + kBlock - 1) / kBlock; }

#ifdef __CUDACC__
constexpr bool kOnGpu = true;
#else
constexpr bool kOnGpu = false;
#endif

inline void must(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}
inline void device_wait() { must(cudaDeviceSynchronize()); }

// Launches at least `threads` threads. The arguments convert to the kernel's own parameter types.
template <class... Parameter>
void launch(void (*kernel)(Parameter...), int threads, std::common_type_t<Parameter>... arguments) {
  kernel<<<blocks_for(threads), kBlock>>>(arguments...);
  must(cudaGetLastError());
}

// An array on the device, which starts as zeros or as a copy of a vector.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count(count) {
    must(cudaMalloc(&data, count * sizeof(T)));
    clear();
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { write(values); }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { must(cudaFree(data)); }

  operator T*() const { return data; }
  void clear() { must(cudaMemset(data, 0, count * sizeof(T))); }
  void write(const std::vector<T>& values, size_t first = 0) {
    must(cudaMemcpy(data + first, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  }
  std::vector<T> read(size_t first, size_t length) const {
    std::vector<T> values(length);
    must(cudaMemcpy(values.data(), data + first, length * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  std::vector<T> read() const { return read(0, count); }

 private:
  size_t count;
  T* data;
};
