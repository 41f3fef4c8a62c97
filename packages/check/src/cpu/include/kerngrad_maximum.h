// For inclusion in a namespace.
template <class T = void> struct maximum { T operator()(const T& a, const T& b) const { return a < b ? b : a; } };
template <> struct maximum<void> {
  template <class A, class B> ::std::common_type_t<A, B> operator()(const A& a, const B& b) const { return a < b ? b : a; }
};
template <class T = void> struct minimum { T operator()(const T& a, const T& b) const { return a < b ? a : b; } };
template <> struct minimum<void> {
  template <class A, class B> ::std::common_type_t<A, B> operator()(const A& a, const B& b) const { return a < b ? a : b; }
};
