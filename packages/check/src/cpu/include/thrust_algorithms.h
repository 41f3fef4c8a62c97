// Thrust's device vector and its common algorithms. An iterator is a plain pointer.
#pragma once
#include <numeric>
#include <thrust/functional.h>
#include <vector>

namespace thrust {
template <class T> using device_ptr = T*;
template <class T> using host_vector = std::vector<T>;
template <class T> T* raw_pointer_cast(T* pointer) { return pointer; }
template <class T> T* device_pointer_cast(T* pointer) { return pointer; }

template <class T> class device_vector {
  T* start = nullptr;
  size_t count = 0;

 public:
  device_vector() = default;
  explicit device_vector(size_t n, const T& value = T()) : count(n) { cudaMalloc(&start, n * sizeof(T)), std::fill_n(start, n, value); }
  device_vector(const std::vector<T>& from) : device_vector(from.size()) { std::copy(from.begin(), from.end(), start); }
  device_vector(const device_vector& from) : device_vector(from.size()) { std::copy(from.begin(), from.end(), start); }
  device_vector& operator=(device_vector from) { return swap(from), *this; }
  ~device_vector() { cudaFree(start); }
  void swap(device_vector& other) { std::swap(start, other.start), std::swap(count, other.count); }
  void resize(size_t n) {
    device_vector other(n);
    std::copy_n(start, std::min(n, count), other.start), swap(other);
  }
  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  T* data() const { return start; }
  T* begin() const { return start; }
  T* end() const { return start + count; }
  T& operator[](size_t i) const { return start[i]; }
};

using std::copy, std::fill, std::inner_product, std::reduce, std::transform;
template <class I, class F, class S, class Add> S transform_reduce(I first, I last, F function, S sum, Add add) {
  for (; first != last; ++first) sum = add(sum, function(*first));
  return sum;
}

struct Device {};
constexpr Device device;
#define KERNGRAD_WITH_POLICY(name) \
  template <class T, class... A> auto name(Device, T* first, T* last, A... rest) { return thrust::name(first, last, rest...); }
KERNGRAD_WITH_POLICY(copy) KERNGRAD_WITH_POLICY(fill) KERNGRAD_WITH_POLICY(inner_product)
KERNGRAD_WITH_POLICY(reduce) KERNGRAD_WITH_POLICY(transform) KERNGRAD_WITH_POLICY(transform_reduce)
}  // namespace thrust
