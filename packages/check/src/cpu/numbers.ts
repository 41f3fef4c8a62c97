/** Stand-ins for the numbers and small types of cuComplex.h, Thrust and libcu++, on top of the standard library's. */

const cuFunctions = (T: string, f: string, C: string) => `
using ${C} = ${T}2;
inline ${C} make_${C}(${T} x, ${T} y) { return {x, y}; }
inline std::complex<${T}> kerngrad_complex(${C} z) { return {z.x, z.y}; }
inline ${C} kerngrad_parts(std::complex<${T}> z) { return {z.real(), z.imag()}; }
${['real', 'imag', 'abs'].map((name) => `inline ${T} cuC${name}${f}(${C} z) { return std::${name}(kerngrad_complex(z)); }`).join('\n')}
${Object.entries({ add: '+', sub: '-', mul: '*', div: '/' })
  .map(
    ([name, op]) =>
      `inline ${C} cuC${name}${f}(${C} a, ${C} b) { return kerngrad_parts(kerngrad_complex(a) ${op} kerngrad_complex(b)); }`,
  )
  .join('\n')}
inline ${C} cuCfma${f}(${C} a, ${C} b, ${C} c) { return cuCadd${f}(cuCmul${f}(a, b), c); }
inline ${C} cuConj${f}(${C} z) { return {z.x, -z.y}; }`;

export const CU_COMPLEX = `
#include <complex>
${cuFunctions('float', 'f', 'cuFloatComplex')}
${cuFunctions('double', '', 'cuDoubleComplex')}
using cuComplex = float2;
using cufftComplex = float2;
using cufftDoubleComplex = double2;
inline float2 make_cuComplex(float x, float y) { return {x, y}; }
inline double2 cuComplexFloatToDouble(float2 z) { return {z.x, z.y}; }
inline float2 cuComplexDoubleToFloat(double2 z) { return {float(z.x), float(z.y)}; }
`;

/** CUDA's complex numbers are aligned to their whole size. */
export const alignedComplex = (namespace: string): string => `
#include <complex>
namespace ${namespace} {
template <class T> struct alignas(2 * sizeof(T)) complex : ::std::complex<T> {
  complex(T re = 0, T im = 0) : ::std::complex<T>(re, im) {}
  template <class U> complex(const ::std::complex<U>& z) : complex(z.real(), z.imag()) {}
};
}
`;

const EXTREMA = Object.entries({ maximum: 'a < b ? b : a', minimum: 'a < b ? a : b' })
  .map(
    ([name, choice]) => `
template <class T = void> struct ${name} { T operator()(const T& a, const T& b) const { return ${choice}; } };
template <> struct ${name}<void> {
  template <class A, class B> ::std::common_type_t<A, B> operator()(const A& a, const B& b) const { return ${choice}; }
};`,
  )
  .join('');

export const THRUST = `
#include <algorithm>
#include <functional>
#include <tuple>
${alignedComplex('thrust')}
namespace thrust {
using namespace std;
${EXTREMA}
}
`;

const torchFunctions = (result: string, names: string) =>
  names.replace(
    /\w+/g,
    `template <class T> __device__ ${result} $&(const c10::complex<T>& z) { return ${result}(c10::backing::$&(z.standard())); }\n`,
  );

/** PyTorch's, whose parts are public. Its functions are in `std`. */
export const TORCH_COMPLEX = `
#ifdef __CUDACC__
#include <cuda/std/complex>
namespace c10 { namespace backing = ::cuda::std; }
#else
#include <complex>
namespace c10 { namespace backing = ::std; }
#endif
namespace c10 {
template <class T> struct alignas(2 * sizeof(T)) complex {
  using value_type = T;
  using Standard = backing::complex<T>;
  T real_ = 0, imag_ = 0;
  complex() = default;
  __device__ constexpr complex(T re, T im = 0) : real_(re), imag_(im) {}
  template <class U> __device__ constexpr complex(const complex<U>& z) : real_(z.real_), imag_(z.imag_) {}
  __device__ explicit complex(Standard z) : real_(z.real()), imag_(z.imag()) {}
  __device__ constexpr T real() const { return real_; }
  __device__ constexpr T imag() const { return imag_; }
  __device__ void real(T value) { real_ = value; }
  __device__ void imag(T value) { imag_ = value; }
  __device__ Standard standard() const { return {real_, imag_}; }
  __device__ complex operator-() const { return {-real_, -imag_}; }
  ${[...'+-*/']
    .map(
      (
        op,
      ) => `__device__ friend complex operator${op}(complex a, complex b) { return complex(a.standard() ${op} b.standard()); }
  __device__ complex& operator${op}=(complex b) { return *this = *this ${op} b; }`,
    )
    .join('\n')}
  __device__ friend bool operator==(complex a, complex b) { return a.standard() == b.standard(); }
  __device__ friend bool operator!=(complex a, complex b) { return !(a == b); }
};
}
namespace at { using c10::complex; }
namespace std {
${torchFunctions('T', 'real imag abs arg norm')}
${torchFunctions('c10::complex<T>', 'conj exp log sqrt sin cos')}
}
`;

export const CUDA_FUNCTIONS = `
#include <cuda/std/functional>
namespace cuda {
${EXTREMA}
template <class A, class B> std::common_type_t<A, B> ceil_div(A a, B b) { return a / b + (a % b != 0); }
}
`;

/** What is not a member here is that of float. */
const narrowLimits = (T: string, numbers: Readonly<Record<string, number>>, bits: Readonly<Record<string, number>>) => `
template <> struct numeric_limits<${T}> : ::std::numeric_limits<float> {
  static constexpr int ${Object.entries(numbers).map(([name, value]) => `${name} = ${value}`)};
  ${Object.entries(bits)
    .map(([name, value]) => `static ${T} ${name}() { return kerngrad::cpu::bits_as<${T}>((unsigned short)${value}); }`)
    .join('\n')}
};`;

export const CUDA_LIMITS = `
#include <limits>
namespace cuda::std {
using namespace ::std;
template <class T> struct numeric_limits : ::std::numeric_limits<T> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
template <class T> struct numeric_limits<volatile T> : numeric_limits<T> {};
template <class T> struct numeric_limits<const volatile T> : numeric_limits<T> {};
${narrowLimits(
  '__half',
  {
    digits: 11,
    digits10: 3,
    max_digits10: 5,
    min_exponent: -13,
    max_exponent: 16,
    min_exponent10: -4,
    max_exponent10: 4,
  },
  {
    min: 0x400,
    max: 0x7bff,
    lowest: 0xfbff,
    epsilon: 0x1400,
    round_error: 0x3800,
    denorm_min: 1,
    infinity: 0x7c00,
    quiet_NaN: 0x7e00,
  },
)}
${narrowLimits(
  '__nv_bfloat16',
  { digits: 8, digits10: 2, max_digits10: 4 },
  {
    min: 0x80,
    max: 0x7f7f,
    lowest: 0xff7f,
    epsilon: 0x3c00,
    round_error: 0x3f00,
    denorm_min: 1,
    infinity: 0x7f80,
    quiet_NaN: 0x7fc0,
  },
)}
}
`;

const narrowMath = (names: string, parameters: string, given: string) =>
  names.replace(
    /\w+/g,
    `using ::std::$&;\ntemplate <class H> IfNarrow<H> $&(${parameters}) { return ::std::$&(${given}); }\n`,
  );

export const CUDA_MATH = `
#include <cmath>
#include <complex>
namespace cuda::std {
using namespace ::std;
template <class H> using IfNarrow = enable_if_t<is_same_v<H, __half> || is_same_v<H, __nv_bfloat16>, H>;
${narrowMath(
  `abs fabs sqrt cbrt exp exp2 expm1 log log2 log10 log1p logb sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
   lgamma tgamma ceil floor trunc round rint nearbyint`,
  'H x',
  'float(x)',
)}
${narrowMath('pow atan2 hypot fmin fmax copysign', 'H x, H y', 'float(x), float(y)')}
${narrowMath('hypot', 'H x, H y, H z', 'float(x), float(y), float(z)')}
${narrowMath('ldexp scalbn scalbln', 'H x, int n', 'float(x), n')}
${narrowMath('frexp', 'H x, int* exponent', 'float(x), exponent')}
${'isnan isinf isfinite signbit'.replace(/\w+/g, 'using ::std::$&;\ntemplate <class H, class = IfNarrow<H>> bool $&(H x) { return ::std::$&(float(x)); }\n')}
}
`;
