#define FUNCTOR(name, Result, op) \
  template <class T = void> struct name { Result operator()(const T& a, const T& b) const { return a op b; } }; \
  template <> struct name<void> { \
    template <class A, class B> auto operator()(const A& a, const B& b) const { return a op b; } \
  };

namespace std {
FUNCTOR(plus, T, +) FUNCTOR(minus, T, -) FUNCTOR(multiplies, T, *) FUNCTOR(divides, T, /) FUNCTOR(modulus, T, %)
FUNCTOR(less, bool, <) FUNCTOR(greater, bool, >) FUNCTOR(less_equal, bool, <=) FUNCTOR(greater_equal, bool, >=)
FUNCTOR(equal_to, bool, ==) FUNCTOR(not_equal_to, bool, !=)
template <class T> struct negate { T operator()(const T& a) const { return -a; } };
}
