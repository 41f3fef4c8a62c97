#pragma once
#include <cmath>
#include <complex>
#include <cuda/std/limits>

namespace cuda::std {
using namespace ::std;
template <class H> using IfNarrow = enable_if_t<is_same_v<H, __half> || is_same_v<H, __nv_bfloat16>, H>;

#define KERNGRAD_OF_ONE(name) \
  using ::std::name; \
  template <class H> IfNarrow<H> name(H x) { return ::std::name(float(x)); }
KERNGRAD_OF_ONE(abs) KERNGRAD_OF_ONE(fabs) KERNGRAD_OF_ONE(sqrt) KERNGRAD_OF_ONE(cbrt) KERNGRAD_OF_ONE(exp)
KERNGRAD_OF_ONE(exp2) KERNGRAD_OF_ONE(expm1) KERNGRAD_OF_ONE(log) KERNGRAD_OF_ONE(log2) KERNGRAD_OF_ONE(log10)
KERNGRAD_OF_ONE(log1p) KERNGRAD_OF_ONE(logb) KERNGRAD_OF_ONE(sin) KERNGRAD_OF_ONE(cos) KERNGRAD_OF_ONE(tan)
KERNGRAD_OF_ONE(asin) KERNGRAD_OF_ONE(acos) KERNGRAD_OF_ONE(atan) KERNGRAD_OF_ONE(sinh) KERNGRAD_OF_ONE(cosh)
KERNGRAD_OF_ONE(tanh) KERNGRAD_OF_ONE(asinh) KERNGRAD_OF_ONE(acosh) KERNGRAD_OF_ONE(atanh) KERNGRAD_OF_ONE(lgamma)
KERNGRAD_OF_ONE(tgamma) KERNGRAD_OF_ONE(ceil) KERNGRAD_OF_ONE(floor) KERNGRAD_OF_ONE(trunc) KERNGRAD_OF_ONE(round)
KERNGRAD_OF_ONE(rint) KERNGRAD_OF_ONE(nearbyint)

#define KERNGRAD_OF_TWO(name) \
  using ::std::name; \
  template <class H> IfNarrow<H> name(H x, H y) { return ::std::name(float(x), float(y)); }
KERNGRAD_OF_TWO(pow) KERNGRAD_OF_TWO(atan2) KERNGRAD_OF_TWO(hypot) KERNGRAD_OF_TWO(fmin) KERNGRAD_OF_TWO(fmax)
KERNGRAD_OF_TWO(copysign)
template <class H> IfNarrow<H> hypot(H x, H y, H z) { return ::std::hypot(float(x), float(y), float(z)); }

#define KERNGRAD_WITH_EXPONENT(name, Exponent) \
  using ::std::name; \
  template <class H> IfNarrow<H> name(H x, Exponent n) { return ::std::name(float(x), n); }
KERNGRAD_WITH_EXPONENT(ldexp, int) KERNGRAD_WITH_EXPONENT(scalbn, int) KERNGRAD_WITH_EXPONENT(scalbln, int)
KERNGRAD_WITH_EXPONENT(frexp, int*)

#define KERNGRAD_CLASSIFY(name) \
  using ::std::name; \
  template <class H, class = IfNarrow<H>> bool name(H x) { return ::std::name(float(x)); }
KERNGRAD_CLASSIFY(isnan) KERNGRAD_CLASSIFY(isinf) KERNGRAD_CLASSIFY(isfinite) KERNGRAD_CLASSIFY(signbit)
}
