#pragma once

namespace host {
// A device vector whose memory the record manages. It adds no field, so it can stand for one of the caller's.
template <class T>
class DeviceVector : public thrust::device_vector<T> {
  using Base = thrust::device_vector<T>;

 public:
  DeviceVector() = default;
  explicit DeviceVector(size_t count) { fill(take(count), 0, count * sizeof(T)); }
  template <class V>
  DeviceVector(size_t count, const V& value) : DeviceVector(std::vector<std::conditional_t<has_number<V>, Active<T>, T>>(count, value)) {}
  template <class V>
  DeviceVector(const std::vector<V>& values) { copy_range(values.data(), values.data() + values.size(), take(values.size())); }
  DeviceVector(const Base& other) { copy(take(other.size()), thrust::raw_pointer_cast(other.data()), other.size() * sizeof(T)); }
  DeviceVector(const DeviceVector& other) : DeviceVector(static_cast<const Base&>(other)) {}
  DeviceVector(DeviceVector&& other) { this->swap(other); }
  DeviceVector& operator=(DeviceVector other) { return this->swap(other), *this; }

  // Thrust must not free the memory. The vector's bytes are kept for the next one of that size.
  ~DeviceVector() {
    void* memory = thrust::raw_pointer_cast(this->data());
    if (!record || !memory) return;
    retired()[memory].assign((const char*)static_cast<Base*>(this), sizeof(Base));
    release(memory);
    new (static_cast<Base*>(this)) Base();
  }

 private:
  static std::map<void*, std::string>& retired() {
    static KERNGRAD_PER_THREAD std::map<void*, std::string> vectors;
    if (vectors.empty()) record->cleanups.push_back([] { vectors.clear(); });
    return vectors;
  }

  T* take(size_t count) {
    void* memory = nullptr;
    const auto for_real = [&] {
      Base made(count);
      this->swap(made);
      return memory = thrust::raw_pointer_cast(this->data()), cudaSuccess;
    };
    static const char kind = 0;
    record->allocate(&memory, count * sizeof(T), for_real, &kind);
    if (count > 0 && this->empty()) memcpy((void*)static_cast<Base*>(this), retired().at(memory).data(), sizeof(Base));
    return (T*)memory;
  }
};
}  // namespace host
