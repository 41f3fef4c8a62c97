namespace at {
template <class T> struct numeric_limits {
  typedef std::numeric_limits<T> Standard;
  static T lowest() { return Standard::lowest(); }
  static T max() { return Standard::max(); }
  static T lower_bound() { if constexpr (Standard::has_infinity) return -Standard::infinity(); else return lowest(); }
  static T upper_bound() { if constexpr (Standard::has_infinity) return Standard::infinity(); else return max(); }
};
}
