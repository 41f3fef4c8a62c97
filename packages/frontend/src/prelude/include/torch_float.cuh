// The 16-bit float W of PyTorch, which holds an H.
struct W {
  W() = default;
  W(float value) : x(value) {}
  W(const H& value) : x(value) {}
  operator float() const { return x; }
  operator H() const { return x; }
 private:
  H x;
};
W operator-(const W& a) { return -float(a); }

// It gives way to wider floats, and keeps its type beside integers.
#define WITH_FLOAT(op, T) \
  T operator op(W a, T b) { return T(float(a)) op b; } \
  T operator op(T a, W b) { return a op T(float(b)); }
#define WITH_INTEGER(op, T) \
  W operator op(W a, T b) { return a op W(float(b)); } \
  W operator op(T a, W b) { return W(float(a)) op b; }
#define OPERATOR(op) \
  W operator op(const W& a, const W& b) { return float(a) op float(b); } \
  W& operator op##=(W& a, const W& b) { return a = a op b; } \
  WITH_FLOAT(op, float) WITH_FLOAT(op, double) WITH_INTEGER(op, int) WITH_INTEGER(op, int64_t)
OPERATOR(+) OPERATOR(-) OPERATOR(*) OPERATOR(/)
#undef W
#undef H
