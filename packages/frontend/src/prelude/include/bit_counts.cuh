#define COUNTS(T, suffix) \
  int __builtin_popcount##suffix(T x) { int n = 0; for (; x != 0; x &= x - 1) n++; return n; } \
  int __builtin_ctz##suffix(T x) { return __builtin_popcount##suffix(~x & x - 1); } \
  int __builtin_clz##suffix(T x) { int n = 8 * sizeof(x); for (; x != 0; x >>= 1) n--; return n; }

COUNTS(unsigned, )
COUNTS(unsigned long long, ll)
