// A host function takes an array to be the whole allocation that it lies in, so it runs on copies of a framework's.
#include <stdexcept>
#include <string>
#include <vector>

namespace kerngrad::binding {
inline void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Nothing moves to or from address 0.
inline void move_bytes(unsigned long long to, unsigned long long from, size_t bytes) {
  if (to != 0 && from != 0 && bytes > 0) require(cudaMemcpy((void*)to, (const void*)from, bytes, cudaMemcpyDefault));
}

// Each of these starts as a copy, or as zeros if it is given address 0. Its `value` is the argument.
template <class T> struct Number {
  T value = 0;

  explicit Number(unsigned long long from) { move_bytes((unsigned long long)&value, from, sizeof value); }
  void copy_to(unsigned long long to) { move_bytes(to, (unsigned long long)&value, sizeof value); }
};

template <class T> struct HostVector {
  std::vector<T> value;

  HostVector(size_t length, unsigned long long from) : value(length), length(length) {
    move_bytes((unsigned long long)value.data(), from, length * sizeof(T));
  }
  void copy_to(unsigned long long to) {
    if (value.size() != length) throw std::runtime_error("it changed the length of a vector");
    move_bytes(to, (unsigned long long)value.data(), length * sizeof(T));
  }

 private:
  size_t length;
};

template <class T> struct HostArray : private HostVector<T> {
  T* value;

  HostArray(size_t length, unsigned long long from) : HostVector<T>(length, from), value(HostVector<T>::value.data()) {}
  using HostVector<T>::copy_to;
};

template <class T> struct DeviceArray {
  T* value = nullptr;

  DeviceArray(size_t length, unsigned long long from) : DeviceArray(length * sizeof(T)) {
    if (from == 0 && bytes > 0) require(cudaMemset(value, 0, bytes));
    move_bytes((unsigned long long)value, from, bytes);
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(value); }
  void copy_to(unsigned long long to) { move_bytes(to, (unsigned long long)value, bytes); }

 private:
  size_t bytes;

  explicit DeviceArray(size_t bytes) : bytes(bytes) {
    if (bytes > 0) require(cudaMalloc((void**)&value, bytes));
  }
};

// The function has streams of its own, which are in no order with the framework's or with the copies.
inline void finish() {
  require(cudaDeviceSynchronize());
  require(cudaGetLastError());
}

template <class Work> cudaError_t synchronously(Work work) {
  try {
    return finish(), work(), finish(), cudaSuccess;
  } catch (const std::exception& error) {
    note("%s", error.what());
  } catch (...) {
    note("it threw an exception");
  }
  return cudaErrorInvalidValue;
}
}  // namespace kerngrad::binding

// The source's own output is not ours to take.
#undef fprintf
