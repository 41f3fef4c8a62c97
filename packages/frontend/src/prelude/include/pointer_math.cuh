// Math functions with a pointer among their parameters, in terms of those without.
#define FUNCTIONS(T, f) \
  void sincos##f(T x, T* s, T* c) { *s = sin(x); *c = cos(x); } \
  void sincospi##f(T x, T* s, T* c) { *s = sinpi(x); *c = cospi(x); } \
  T modf##f(T x, T* whole) { T t = trunc(x); *whole = t; return isinf(x) ? 0 : x - t; } \
  T frexp##f(T x, int* exponent) { int e = x != 0 && isfinite(x) ? ilogb(x) + 1 : 0; *exponent = e; return ldexp(x, -e); } \
  T remquo##f(T x, T y, int* quotient) { *quotient = __kerngrad_quotient(x, y); return remainder(x, y); } \
  T norm##f(int n, const T* p) { T length = 0; for (int i = 0; i < n; i++) length = hypot(length, p[i]); return length; } \
  T rnorm##f(int n, const T* p) { return 1 / norm##f(n, p); }

FUNCTIONS(double, )
FUNCTIONS(float, f)
FUNCTIONS(float, )
void __sincosf(float x, float* s, float* c) { *s = __sinf(x); *c = __cosf(x); }
namespace std { using ::modf; using ::frexp; using ::remquo; }
