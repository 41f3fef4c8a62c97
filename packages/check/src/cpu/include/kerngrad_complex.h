// For inclusion in a namespace. CUDA's complex numbers are aligned to their whole size.
template <class T> struct alignas(2 * sizeof(T)) complex : ::std::complex<T> {
  complex(T re = 0, T im = 0) : ::std::complex<T>(re, im) {}
  template <class U> complex(const ::std::complex<U>& z) : complex(z.real(), z.imag()) {}
};
