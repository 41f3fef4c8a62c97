namespace std {
using ::size_t; using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t;
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
using ::printf; using ::memcpy; using ::memset; using ::labs; using ::llabs;
template <class T> T min(const T& a, const T& b) { return __kerngrad_smaller(a, b); }
template <class T> T max(const T& a, const T& b) { return __kerngrad_larger(a, b); }
template <class T, size_t N> T min(const T (&all)[N]) {
  T best = all[0];
  for (int i = 1; i < N; i++) best = min(best, all[i]);
  return best;
}
template <class T, size_t N> T max(const T (&all)[N]) {
  T best = all[0];
  for (int i = 1; i < N; i++) best = max(best, all[i]);
  return best;
}
template <class T> T clamp(const T& v, const T& low, const T& high) { return __kerngrad_smaller(__kerngrad_larger(v, low), high); }
template <class T> const T& __choose_min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> const T& __choose_max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> const T& __choose_clamp(const T& v, const T& low, const T& high) { return v < low ? low : high < v ? high : v; }
template <class T, size_t N> size_t size(const T (&)[N]) { return N; }
template <class X, class Y, class Z> auto hypot(X x, Y y, Z z) {
  if constexpr (is_same_v<decltype(hypot(hypot(x, y), z)), float>) return norm3df(x, y, z); else return norm3d(x, y, z);
}
template <class To, class From> To bit_cast(const From& from) { To to; memcpy(&to, &from, sizeof(To)); return to; }
template <class T> void swap(T& a, T& b) { T old = a; a = b; b = old; }
template <class A, class B> struct pair {
  A first;
  B second;
  pair() : first(), second() {}
  pair(const A& a, const B& b) : first(a), second(b) {}
};
template <class A, class B> pair(A, B) -> pair<A, B>;
template <class A, class B> pair<A, B> make_pair(A a, B b) { return {a, b}; }
#define ELEMENTS _M_elems
#include "array.cuh"
}
#include "type_traits.cuh"
