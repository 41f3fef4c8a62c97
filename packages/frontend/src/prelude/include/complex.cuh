// Complex numbers with the layout that they have as kernel parameters, for inclusion in a namespace.
// Where the library's parts are public, define RE and IM as their names.
#ifdef RE
#define ACCESS public
#else
#define ACCESS private
#define RE re
#define IM im
#endif

template <class T> struct alignas(2 * sizeof(T)) complex {
  typedef T value_type;
  complex(T re = 0, T im = 0) : RE(re), IM(im) {}
  template <class U> complex(const complex<U>& z) : RE(z.real()), IM(z.imag()) {}
  T real() const { return RE; }
  T imag() const { return IM; }
  void real(T value) { RE = value; }
  void imag(T value) { IM = value; }
  template <class U> complex& operator+=(const U& z) { return *this = *this + z; }
  template <class U> complex& operator-=(const U& z) { return *this = *this - z; }
  template <class U> complex& operator*=(const U& z) { return *this = *this * z; }
  template <class U> complex& operator/=(const U& z) { return *this = *this / z; }
 ACCESS:
  T RE, IM;
};
template <class T> T real(const complex<T>& z) { return z.real(); }
template <class T> T imag(const complex<T>& z) { return z.imag(); }
template <class T> T abs(const complex<T>& z) { return ::hypot(z.real(), z.imag()); }
template <class T> T arg(const complex<T>& z) { return ::atan2(z.imag(), z.real()); }
template <class T> T norm(const complex<T>& z) { return z.real() * z.real() + z.imag() * z.imag(); }
template <class T> complex<T> polar(const T& size, const T& angle) {
  return {size * ::cos(angle), size * ::sin(angle)};
}
template <class T> complex<T> operator-(const complex<T>& z) { return {-z.real(), -z.imag()}; }
template <class T> complex<T> conj(const complex<T>& z) { return {z.real(), -z.imag()}; }
template <class T> complex<T> exp(const complex<T>& z) { return polar(::exp(z.real()), z.imag()); }
template <class T> complex<T> log(const complex<T>& z) { return {::log(abs(z)), arg(z)}; }
template <class T> complex<T> sqrt(const complex<T>& z) {
  T x = z.real(), y = z.imag(), larger = ::sqrt((abs(z) + (x < 0 ? -x : x)) / 2);
  if (!(larger > 0)) return {larger, ::copysign(larger, y)};
  if (x >= 0) return {larger, y / (2 * larger)};
  larger = ::copysign(larger, y);
  return {y / (2 * larger), larger};
}
template <class T> complex<T> sin(const complex<T>& z) {
  return {::sin(z.real()) * ::cosh(z.imag()), ::cos(z.real()) * ::sinh(z.imag())};
}
template <class T> complex<T> cos(const complex<T>& z) {
  return {::cos(z.real()) * ::cosh(z.imag()), -::sin(z.real()) * ::sinh(z.imag())};
}

// A real operand has no imaginary part, not even a zero, whose sign would pick the side of a branch cut.
template <class T> complex<T> operator+(const complex<T>& a, const complex<T>& b) {
  return {a.real() + b.real(), a.imag() + b.imag()};
}
template <class T> complex<T> operator+(const complex<T>& a, const typename complex<T>::value_type& b) {
  return {a.real() + b, a.imag()};
}
template <class T> complex<T> operator+(const typename complex<T>::value_type& a, const complex<T>& b) { return b + a; }
template <class T> complex<T> operator-(const complex<T>& a, const complex<T>& b) {
  return {a.real() - b.real(), a.imag() - b.imag()};
}
template <class T> complex<T> operator-(const complex<T>& a, const typename complex<T>::value_type& b) {
  return {a.real() - b, a.imag()};
}
template <class T> complex<T> operator-(const typename complex<T>::value_type& a, const complex<T>& b) {
  return -b + a;
}
template <class T> complex<T> operator*(const complex<T>& a, const complex<T>& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}
template <class T> complex<T> operator*(const complex<T>& a, const typename complex<T>::value_type& b) {
  return {a.real() * b, a.imag() * b};
}
template <class T> complex<T> operator*(const typename complex<T>::value_type& a, const complex<T>& b) { return b * a; }
template <class T> complex<T> operator/(const complex<T>& a, const complex<T>& b) {
  // The divisor is scaled first, as in the libraries, so that its square cannot overflow.
  T scale = 1 / (::fabs(b.real()) + ::fabs(b.imag())), p = b.real() * scale, q = b.imag() * scale, size = scale / (p * p + q * q);
  return {(a.real() * p + a.imag() * q) * size, (a.imag() * p - a.real() * q) * size};
}
template <class T> complex<T> operator/(const complex<T>& a, const typename complex<T>::value_type& b) {
  return {a.real() / b, a.imag() / b};
}
template <class T> complex<T> operator/(const typename complex<T>::value_type& a, const complex<T>& b) {
  return complex<T>(a) / b;
}
template <class T> bool operator==(const complex<T>& a, const complex<T>& b) {
  return a.real() == b.real() && a.imag() == b.imag();
}
template <class T> bool operator!=(const complex<T>& a, const complex<T>& b) { return !(a == b); }
