// PyTorch's packed accessors and 16-bit floats, with the layouts and names that they have as kernel parameters.
namespace c10 {
#define W Half
#define H __half
#include "torch_float.cuh"
#define W BFloat16
#define H __nv_bfloat16
#include "torch_float.cuh"
}

#define EXTREMA(T) \
  T __kerngrad_larger(T a, T b) { return __kerngrad_larger(float(a), float(b)); } \
  T __kerngrad_smaller(T a, T b) { return __kerngrad_smaller(float(a), float(b)); }
EXTREMA(c10::Half) EXTREMA(c10::BFloat16)

#define ATOMIC(name) \
  void name(c10::Half* to, c10::Half value) { atomicAdd((__half*)to, __half(value)); } \
  void name(c10::BFloat16* to, c10::BFloat16 value) { atomicAdd((__nv_bfloat16*)to, __nv_bfloat16(value)); }
ATOMIC(atomicAdd) ATOMIC(gpuAtomicAdd) ATOMIC(gpuAtomicAddNoReturn)

#define PARAMETERS class T, size_t N, template <class> class Traits = DefaultPtrTraits

namespace at {
using namespace c10;
template <class T> struct DefaultPtrTraits {};
template <class T> struct RestrictPtrTraits {};

// A TensorAccessor holds its sizes and strides by value and by name, so that they end up in registers.
template <size_t N, class Index> struct TensorAccessorShape {
  Index size, stride;
  TensorAccessorShape<N - 1, Index> rest;
  template <size_t M> TensorAccessorShape(const Index (&sizes)[M], const Index (&strides)[M])
      : size(sizes[M - N]), stride(strides[M - N]), rest(sizes, strides) {}
  Index size_at(Index i) const { if constexpr (N == 1) return size; else return i == 0 ? size : rest.size_at(i - 1); }
  Index stride_at(Index i) const { if constexpr (N == 1) return stride; else return i == 0 ? stride : rest.stride_at(i - 1); }
};
template <class Index> struct TensorAccessorShape<0, Index> {
  template <class Array> TensorAccessorShape(const Array&, const Array&) {}
};

template <PARAMETERS, class Index = int64_t> struct TensorAccessor {
  T* data_;
  TensorAccessorShape<N, Index> shape;
  Index size(Index i) const { return shape.size_at(i); }
  Index stride(Index i) const { return shape.stride_at(i); }
  T* data() const { return data_; }
  TensorAccessor<T, N - 1, Traits, Index> operator[](Index i) const { return {data_ + shape.stride * i, shape.rest}; }
};
template <class T, template <class> class Traits, class Index> struct TensorAccessor<T, 1, Traits, Index> {
  T* data_;
  TensorAccessorShape<1, Index> shape;
  Index size(Index) const { return shape.size; }
  Index stride(Index) const { return shape.stride; }
  T* data() const { return data_; }
  T& operator[](Index i) const { return data_[shape.stride * i]; }
};

template <PARAMETERS, class Index = int64_t> struct GenericPackedTensorAccessor {
  Index size(Index i) const { return sizes_[i]; }
  Index stride(Index i) const { return strides_[i]; }
  T* data() const { return data_; }
  typename std::conditional<N == 1, T&, TensorAccessor<T, N - 1, Traits, Index>>::type operator[](Index i) const {
    if constexpr (N == 1) return data_[strides_[0] * i];
    else return {data_ + strides_[0] * i, {sizes_, strides_}};
  }
 private:
  T* data_;
  Index sizes_[N], strides_[N];
};
template <PARAMETERS, class Index = int64_t> using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <PARAMETERS> using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <PARAMETERS> using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;

namespace native {
template <class T, class Index> void fastAtomicAdd(T* data, Index i, Index, T value, bool) { atomicAdd(data + i, value); }
}
template <class T> T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> using opmath_type = std::conditional_t<std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>, float, T>;
template <class T, bool OnDevice> struct AccumulateType {
  typedef std::conditional_t<std::is_integral_v<T>, int64_t, opmath_type<T>> type;
};
template <bool OnDevice> struct AccumulateType<bool, OnDevice> { typedef bool type; };
template <> struct AccumulateType<__half, true> { typedef float type; };
template <> struct AccumulateType<float, false> { typedef double type; };
template <class T, bool OnDevice> using acc_type = typename AccumulateType<T, OnDevice>::type;
}
namespace torch { using namespace at; }
