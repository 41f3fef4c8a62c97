/** Stand-ins for the complex numbers and small types of cuComplex.h and Thrust, on top of the standard library's. */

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

export const THRUST = `
#include <algorithm>
#include <functional>
#include <tuple>
${alignedComplex('thrust')}
namespace thrust {
using namespace std;
template <class T> struct maximum { T operator()(const T& a, const T& b) const { return a < b ? b : a; } };
template <class T> struct minimum { T operator()(const T& a, const T& b) const { return a < b ? a : b; } };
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
template <class = void> struct maximum { template <class T> T operator()(const T& a, const T& b) const { return a < b ? b : a; } };
template <class = void> struct minimum { template <class T> T operator()(const T& a, const T& b) const { return a < b ? a : b; } };
template <class A, class B> auto ceil_div(A a, B b) { return (a + b - 1) / b; }
}
`;
