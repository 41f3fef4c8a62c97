// The 8-bit floats are only stored. They are converted from and to their bits, which no derivative can pass through.
typedef unsigned char __nv_fp8_storage_t;

#define FP8(format) \
  struct __nv_fp8_##format { \
    __nv_fp8_storage_t __x; \
    __nv_fp8_##format() = default; \
    explicit __nv_fp8_##format(float number) : __x(__kerngrad_to_##format(__float_as_uint(number))) {} \
    explicit __nv_fp8_##format(__half number) : __nv_fp8_##format(float(number)) {} \
    explicit __nv_fp8_##format(__nv_bfloat16 number) : __nv_fp8_##format(float(number)) {} \
    explicit __nv_fp8_##format(int number) : __nv_fp8_##format(float(number)) {} \
    explicit operator float() const { return __uint_as_float(__kerngrad_from_##format(__x)); } \
  }; \
  struct alignas(2) __nv_fp8x2_##format { \
    unsigned short __x; \
    __nv_fp8x2_##format() = default; \
    explicit __nv_fp8x2_##format(float2 v) : __x(__nv_fp8_##format(v.x).__x | __nv_fp8_##format(v.y).__x << 8) {} \
    explicit operator float2() const { return {__fp8_at<__nv_fp8_##format>(__x, 0), __fp8_at<__nv_fp8_##format>(__x, 1)}; } \
  }; \
  struct alignas(4) __nv_fp8x4_##format { \
    unsigned __x; \
    __nv_fp8x4_##format() = default; \
    explicit __nv_fp8x4_##format(float4 v) \
        : __x(__nv_fp8x2_##format(float2{v.x, v.y}).__x | unsigned(__nv_fp8x2_##format(float2{v.z, v.w}).__x) << 16) {} \
    explicit operator float4() const { \
      typedef __nv_fp8_##format One; \
      return {__fp8_at<One>(__x, 0), __fp8_at<One>(__x, 1), __fp8_at<One>(__x, 2), __fp8_at<One>(__x, 3)}; \
    } \
  };

template <class One> float __fp8_at(unsigned bits, int index) {
  One one;
  one.__x = bits >> 8 * index;
  return float(one);
}
FP8(e4m3)
FP8(e5m2)
