// Division scales the divisor first, as the library does, so that its square cannot overflow.
#define FUNCTIONS(T, f, C) \
  typedef T##2 C; \
  C make_##C(T x, T y) { return {x, y}; } \
  T cuCreal##f(C z) { return z.x; } \
  T cuCimag##f(C z) { return z.y; } \
  T cuCabs##f(C z) { return hypot(z.x, z.y); } \
  C cuConj##f(C z) { return {z.x, -z.y}; } \
  C cuCadd##f(C a, C b) { return {a.x + b.x, a.y + b.y}; } \
  C cuCsub##f(C a, C b) { return {a.x - b.x, a.y - b.y}; } \
  C cuCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  C cuCdiv##f(C a, C b) { \
    T scale = 1 / (::fabs(b.x) + ::fabs(b.y)), p = b.x * scale, q = b.y * scale, size = scale / (p * p + q * q); \
    return {(a.x * p + a.y * q) * size, (a.y * p - a.x * q) * size}; \
  }

FUNCTIONS(float, f, cuFloatComplex)
FUNCTIONS(double, , cuDoubleComplex)
typedef float2 cuComplex, cufftComplex;
typedef double2 cufftDoubleComplex;
float2 make_cuComplex(float x, float y) { return {x, y}; }
double2 cuComplexFloatToDouble(float2 z) { return {z.x, z.y}; }
float2 cuComplexDoubleToFloat(double2 z) { return {float(z.x), float(z.y)}; }
