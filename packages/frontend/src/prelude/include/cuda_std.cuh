// Where all the real arguments have one 16-bit type, so has the result.
#define UNARY(name) template <class H> __if_narrow<H> name(H x) { return ::std::name(float(x)); }
#define BINARY(name) template <class H> __if_narrow<H> name(H x, H y) { return ::std::name(float(x), float(y)); }

namespace cuda {
namespace std {
using namespace ::std;
#define ELEMENTS __elems_
#include "array.cuh"

template <class H> using __if_narrow = enable_if_t<is_same_v<H, __half> || is_same_v<H, __nv_bfloat16>, H>;
UNARY(abs) UNARY(fabs) UNARY(sqrt) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10)
UNARY(log1p) UNARY(logb) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh)
UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(lgamma) UNARY(tgamma) UNARY(ceil) UNARY(floor) UNARY(trunc)
UNARY(round) UNARY(rint) UNARY(nearbyint)
BINARY(pow) BINARY(atan2) BINARY(hypot) BINARY(fmin) BINARY(fmax) BINARY(copysign)
template <class H> __if_narrow<H> hypot(H x, H y, H z) { return ::std::hypot(float(x), float(y), float(z)); }
template <class H> __if_narrow<H> ldexp(H x, int n) { return ::std::ldexp(float(x), n); }
template <class H> __if_narrow<H> scalbn(H x, int n) { return ::std::scalbn(float(x), n); }
template <class H> __if_narrow<H> scalbln(H x, long n) { return ::std::scalbln(float(x), n); }
template <class H> __if_narrow<H> frexp(H x, int* exponent) { return ::std::frexp(float(x), exponent); }
template <class H> __if_narrow<H> nextafter(H x, H y) { __kerngrad_narrow_neighbour(); return x; }

#include "complex.cuh"
}
#include "maximum.cuh"
template <class A, class B> std::common_type_t<A, B> ceil_div(A a, B b) { return a / b + (a % b != 0); }
}
