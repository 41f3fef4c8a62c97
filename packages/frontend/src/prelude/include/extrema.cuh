// A NaN in first place wins here, which it does not in the derivative rule.
#define CHOOSE(word, choice) \
  template <class A, class B> auto __kerngrad_##word(const A& a, const B& b) { return choice; } \
  float __kerngrad_##word(float a, float b) { return a != a ? a : __kerngrad_##word##_real(a, b); } \
  double __kerngrad_##word(double a, double b) { return a != a ? a : __kerngrad_##word##_real(a, b); }

CHOOSE(larger, a < b ? b : a)
CHOOSE(smaller, b < a ? b : a)
