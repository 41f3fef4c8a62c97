// `maximum` and `minimum`, for inclusion in a namespace.
#define EXTREMUM(name, choice) \
  template <class T = void> struct name { T operator()(const T& a, const T& b) const { return choice; } }; \
  template <> struct name<void> { \
    template <class A, class B> auto operator()(const A& a, const B& b) const { return choice; } \
  };

// Unordered or equal values give the maximum's first argument and the minimum's second.
EXTREMUM(maximum, __kerngrad_larger(a, b))
EXTREMUM(minimum, __kerngrad_smaller(b, a))
