// Conversions between integers and the 16-bit floats. Rounding twice in one direction is the same as rounding once.
#define WIDE(H, word, Integer, name, mode) \
  Integer __##word##2##name##_##mode(H a) { return __float2##name##_##mode(a); } \
  H __##name##2##word##_##mode(Integer i) { return __to_##word##_##mode(i, __##name##2float_##mode(i)); }
#define SHORT(H, word, Integer, name, mode, low, high) \
  Integer __##word##2##name##_##mode(H a) { return min(max(__float2int_##mode(a), low), high); } \
  H __##name##2##word##_##mode(Integer i) { return __float2##word##_##mode(i); }
#define MODE(H, word, mode) \
  WIDE(H, word, int, int, mode) WIDE(H, word, unsigned, uint, mode) \
  WIDE(H, word, long long, ll, mode) WIDE(H, word, unsigned long long, ull, mode) \
  SHORT(H, word, short, short, mode, -32768, 32767) SHORT(H, word, unsigned short, ushort, mode, 0, 65535)
#define DIRECTED(H, word, mode) \
  template <class Integer> H __to_##word##_##mode(Integer, float rounded) { return __float2##word##_##mode(rounded); } \
  MODE(H, word, mode)
#define ALL(H, word) \
  template <class Integer> H __to_##word##_rn(Integer i, float) { return H(i); } \
  MODE(H, word, rn) DIRECTED(H, word, rz) DIRECTED(H, word, ru) DIRECTED(H, word, rd) \
  signed char __##word##2char_rz(H a) { return (signed char)a; } \
  unsigned char __##word##2uchar_rz(H a) { return (unsigned char)a; }
ALL(__half, half)
ALL(__nv_bfloat16, bfloat16)
