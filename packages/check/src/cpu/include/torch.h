// PyTorch's 16-bit floats and packed accessors, with their layouts.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits>
#include <type_traits>
namespace c10 {
template <class T, class Narrow>
using Mixed = std::enable_if_t<std::is_arithmetic_v<T>, std::conditional_t<std::is_integral_v<T>, Narrow, T>>;

#define KERNGRAD_TORCH_OPERATOR(name, op) \
  __device__ friend name operator op(name a, name b) { return float(a) op float(b); } \
  __device__ name& operator op##=(name b) { return *this = *this op b; } \
  template <class T> __device__ friend Mixed<T, name> operator op(name a, T b) { return float(a) op b; } \
  template <class T> __device__ friend Mixed<T, name> operator op(T a, name b) { return a op float(b); }
#define KERNGRAD_TORCH_COMPARISON(name, op) \
  template <class T, std::enable_if_t<std::is_same_v<T, name>, int> = 0> \
  __device__ bool operator op(T a, T b) { return float(a) op float(b); }
// It keeps its type beside integers, and gives way to wider floats.
#define KERNGRAD_TORCH_FLOAT(name, held) \
  struct name { \
    name() = default; \
    __device__ name(float value) : name(held(value)) {} \
    __device__ name(const held& value) { memcpy(&x, &value, sizeof x); } \
    __device__ operator float() const { return operator held(); } \
    __device__ operator held() const { held value; return memcpy((void*)&value, &x, sizeof x), value; } \
    __device__ name operator-() const { return -operator float(); } \
    KERNGRAD_TORCH_OPERATOR(name, +) KERNGRAD_TORCH_OPERATOR(name, -) \
    KERNGRAD_TORCH_OPERATOR(name, *) KERNGRAD_TORCH_OPERATOR(name, /) \
    unsigned short x; \
  }; \
  KERNGRAD_TORCH_COMPARISON(name, <) KERNGRAD_TORCH_COMPARISON(name, <=) KERNGRAD_TORCH_COMPARISON(name, >) \
  KERNGRAD_TORCH_COMPARISON(name, >=) KERNGRAD_TORCH_COMPARISON(name, ==) KERNGRAD_TORCH_COMPARISON(name, !=)
KERNGRAD_TORCH_FLOAT(Half, __half)
KERNGRAD_TORCH_FLOAT(BFloat16, __nv_bfloat16)
}  // namespace c10

template <> struct std::numeric_limits<c10::Half> {
  static constexpr bool has_infinity = true;
  __device__ static c10::Half max() { return float(65504); }
  __device__ static c10::Half lowest() { return float(-max()); }
  __device__ static c10::Half min() { return float(0x1p-14); }
  __device__ static c10::Half epsilon() { return float(0x1p-10); }
  __device__ static c10::Half infinity() { return float(__builtin_huge_valf()); }
  __device__ static c10::Half quiet_NaN() { return float(__builtin_nanf("")); }
};

template <> struct std::numeric_limits<c10::BFloat16> {
  static constexpr bool has_infinity = true;
  __device__ static c10::BFloat16 max() { return float(0x1.fep127); }
  __device__ static c10::BFloat16 lowest() { return float(-max()); }
  __device__ static c10::BFloat16 min() { return float(0x1p-126); }
  __device__ static c10::BFloat16 epsilon() { return float(0x1p-7); }
  __device__ static c10::BFloat16 infinity() { return float(__builtin_huge_valf()); }
  __device__ static c10::BFloat16 quiet_NaN() { return float(__builtin_nanf("")); }
};
#ifdef __CUDACC__
template <class T, std::enable_if_t<std::is_same_v<T, c10::Half>, int> = 0>
__device__ T atomicAdd(T* address, std::common_type_t<T> value) {
  return atomicAdd((__half*)address, value.operator __half());
}
template <class T, std::enable_if_t<std::is_same_v<T, c10::BFloat16>, int> = 0>
__device__ T atomicAdd(T* address, std::common_type_t<T> value) {
  return atomicAdd((__nv_bfloat16*)address, value.operator __nv_bfloat16());
}
#endif

namespace at {
using c10::BFloat16;
using c10::Half;
template <class T> struct DefaultPtrTraits {};
template <class T> struct RestrictPtrTraits {};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t> struct TensorAccessor {
  T* data_;
  const Index *sizes_, *strides_;
  __device__ Index size(Index i) const { return sizes_[i]; }
  __device__ Index stride(Index i) const { return strides_[i]; }
  __device__ T* data() const { return data_; }
  __device__ decltype(auto) operator[](Index i) const {
    if constexpr (N == 1) return data_[strides_[0] * i];
    else return TensorAccessor<T, N - 1, Traits, Index>{data_ + strides_[0] * i, sizes_ + 1, strides_ + 1};
  }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor {
  __device__ Index size(Index i) const { return sizes_[i]; }
  __device__ Index stride(Index i) const { return strides_[i]; }
  __device__ T* data() const { return data_; }
  __device__ decltype(auto) operator[](Index i) const { return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[i]; }

 protected:
  T* data_;
  Index sizes_[N], strides_[N];
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <class T> using opmath_type = std::conditional_t<std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>, float, T>;
template <class T, bool OnDevice> struct AccumulateType { using type = std::conditional_t<std::is_integral_v<T>, int64_t, opmath_type<T>>; };
template <bool OnDevice> struct AccumulateType<bool, OnDevice> { using type = bool; };
template <> struct AccumulateType<__half, true> { using type = float; };
template <> struct AccumulateType<float, false> { using type = double; };
template <class T, bool OnDevice> using acc_type = typename AccumulateType<T, OnDevice>::type;
template <class T> __device__ T ceil_div(T a, T b) { return (a + b - 1) / b; }
namespace native {
template <class T, class Index> __device__ void fastAtomicAdd(T* data, Index i, Index, T value, bool) { atomicAdd(data + i, value); }
}
}  // namespace at
template <class T, class V> __device__ T gpuAtomicAdd(T* address, V value) { return atomicAdd(address, T(value)); }
template <class T, class V> __device__ void gpuAtomicAddNoReturn(T* address, V value) { atomicAdd(address, T(value)); }
namespace torch { using namespace at; }
