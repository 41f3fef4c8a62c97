template <typename Narrow>
__device__ inline unsigned to_fp8(unsigned bits) {
  return Narrow(__uint_as_float(bits)).__x;
}

template <typename Narrow>
__device__ inline unsigned from_fp8(unsigned bits) {
  Narrow number;
  number.__x = bits;
  return __float_as_uint(float(number));
}
