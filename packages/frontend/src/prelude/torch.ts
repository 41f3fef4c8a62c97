// PyTorch's packed accessors and 16-bit floats, with the layouts and names that they have as kernel parameters.
import { complexIn } from './complex';
import { narrowExtrema } from './extrema';
import { each, type Library } from './library';
import { floatLimits } from './limits';

const wrapper = (W: string, H: string) => `
struct ${W} {
  ${W}() = default;
  ${W}(float value) : x(value) {}
  ${W}(const ${H}& value) : x(value) {}
  operator float() const { return x; }
  operator ${H}() const { return x; }
 private:
  ${H} x;
};
${W} operator-(const ${W}& a) { return -float(a); }
${each(
  '+ - * /',
  (op) => `
${W} operator${op}(const ${W}& a, const ${W}& b) { return float(a) ${op} float(b); }
${W}& operator${op}=(${W}& a, const ${W}& b) { return a = a ${op} b; }
${each(
  'float double',
  (T) => `
${T} operator${op}(${W} a, ${T} b) { return ${T}(float(a)) ${op} b; }
${T} operator${op}(${T} a, ${W} b) { return a ${op} ${T}(float(b)); }`,
)}
${each(
  'int int64_t',
  (T) => `
${W} operator${op}(${W} a, ${T} b) { return a ${op} ${W}(float(b)); }
${W} operator${op}(${T} a, ${W} b) { return ${W}(float(a)) ${op} b; }`,
)}`,
)}`;

const PARAMETERS = 'class T, size_t N, template <class> class Traits = DefaultPtrTraits';

// A TensorAccessor holds its sizes and strides by value and by name, so that they end up in registers.
const source = `
namespace c10 { ${wrapper('Half', '__half')} ${wrapper('BFloat16', '__nv_bfloat16')} }
${each('c10::Half c10::BFloat16', narrowExtrema)}
namespace std { ${floatLimits('c10::Half', 11, 15)} ${floatLimits('c10::BFloat16', 8, 127, false)} }
${each(
  'atomicAdd gpuAtomicAdd gpuAtomicAddNoReturn',
  (name) => `
void ${name}(c10::Half* to, c10::Half value) { atomicAdd((__half*)to, __half(value)); }
void ${name}(c10::BFloat16* to, c10::BFloat16 value) { atomicAdd((__nv_bfloat16*)to, __nv_bfloat16(value)); }`,
)}
namespace at {
using namespace c10;
template <class T> struct DefaultPtrTraits {};
template <class T> struct RestrictPtrTraits {};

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

template <${PARAMETERS}, class Index = int64_t> struct TensorAccessor {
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

template <${PARAMETERS}, class Index = int64_t> struct GenericPackedTensorAccessor {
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
template <${PARAMETERS}, class Index = int64_t> using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <${PARAMETERS}> using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <${PARAMETERS}> using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;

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
namespace torch { using namespace at; }`;

const limits = `
namespace at {
template <class T> struct numeric_limits {
  typedef std::numeric_limits<T> Standard;
  static T lowest() { return Standard::lowest(); }
  static T max() { return Standard::max(); }
  static T lower_bound() { if constexpr (Standard::has_infinity) return -Standard::infinity(); else return lowest(); }
  static T upper_bound() { if constexpr (Standard::has_infinity) return Standard::infinity(); else return max(); }
};
}`;

const complex = `
${complexIn('c10', ['real_', 'imag_'])}
namespace std { ${each('real imag abs arg norm conj exp log sqrt sin cos', (name) => `using c10::${name};`)} }`;

const helper = (name: string, source: string): Library => ({
  trigger: new RegExp(`^${name}$`),
  headers: ['ATen/cuda/DeviceUtils.cuh'],
  isReplaceable: true,
  source,
});

const shuffles = Object.entries({ '': '', _XOR: '_xor', _UP: '_up', _DOWN: '_down' }).map(([suffix, mode]) =>
  helper(
    `WARP_SHFL${suffix}`,
    `template <class T> T WARP_SHFL${suffix}(T value, int lane, int width = 32, unsigned mask = 0xffffffff) { return __shfl${mode}_sync(mask, value, lane, width); }`,
  ),
);

export const torch: readonly Library[] = [
  { trigger: /^((at|c10|torch)::|gpuAtomicAdd)/, headers: ['ATen/ATen.h'], source },
  { trigger: /^at::numeric_limits$/, headers: ['ATen/cuda/NumericLimits.cuh'], source: limits },
  { trigger: /^(at|c10)::complex$/, headers: ['c10/util/complex.h'], source: complex },
  ...shuffles,
  helper(
    'WARP_BALLOT',
    'unsigned WARP_BALLOT(int predicate, unsigned mask = 0xffffffff) { return __ballot_sync(mask, predicate); }',
  ),
];
