// PyTorch's complex numbers, whose parts are public. Their functions are in `std`.
#pragma once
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
  __device__ friend complex operator+(complex a, complex b) { return complex(a.standard() + b.standard()); }
  __device__ complex& operator+=(complex b) { return *this = *this + b; }
  __device__ friend complex operator-(complex a, complex b) { return complex(a.standard() - b.standard()); }
  __device__ complex& operator-=(complex b) { return *this = *this - b; }
  __device__ friend complex operator*(complex a, complex b) { return complex(a.standard() * b.standard()); }
  __device__ complex& operator*=(complex b) { return *this = *this * b; }
  __device__ friend complex operator/(complex a, complex b) { return complex(a.standard() / b.standard()); }
  __device__ complex& operator/=(complex b) { return *this = *this / b; }
  __device__ friend bool operator==(complex a, complex b) { return a.standard() == b.standard(); }
  __device__ friend bool operator!=(complex a, complex b) { return !(a == b); }
};
}
namespace at { using c10::complex; }

#define KERNGRAD_TORCH_COMPLEX(Result, name) \
  template <class T> __device__ Result name(const c10::complex<T>& z) { return Result(c10::backing::name(z.standard())); }
namespace std {
KERNGRAD_TORCH_COMPLEX(T, real) KERNGRAD_TORCH_COMPLEX(T, imag) KERNGRAD_TORCH_COMPLEX(T, abs)
KERNGRAD_TORCH_COMPLEX(T, arg) KERNGRAD_TORCH_COMPLEX(T, norm)
KERNGRAD_TORCH_COMPLEX(c10::complex<T>, conj) KERNGRAD_TORCH_COMPLEX(c10::complex<T>, exp)
KERNGRAD_TORCH_COMPLEX(c10::complex<T>, log) KERNGRAD_TORCH_COMPLEX(c10::complex<T>, sqrt)
KERNGRAD_TORCH_COMPLEX(c10::complex<T>, sin) KERNGRAD_TORCH_COMPLEX(c10::complex<T>, cos)
}
