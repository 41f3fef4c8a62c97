// The functions of the 16-bit float H. Each computes in float and rounds once.
#define ARITHMETIC(word, op) \
  H __h##word(H a, H b) { return a op b; } \
  H __h##word##_rn(H a, H b) { return a op b; } \
  H __h##word##_sat(H a, H b) { return __saturatef(a op b); }
ARITHMETIC(add, +) ARITHMETIC(sub, -) ARITHMETIC(mul, *) ARITHMETIC(div, /)

// A NaN makes each comparison false, `ne` too, and each whose name ends in `u` true.
#define COMPARISON(word, test) bool __h##word(H a, H b) { return test; }
COMPARISON(eq, a == b) COMPARISON(ne, a < b || a > b)
COMPARISON(lt, a < b) COMPARISON(le, a <= b) COMPARISON(gt, a > b) COMPARISON(ge, a >= b)
COMPARISON(equ, !(a < b || a > b)) COMPARISON(neu, a != b)
COMPARISON(ltu, !(a >= b)) COMPARISON(leu, !(a > b)) COMPARISON(gtu, !(a <= b)) COMPARISON(geu, !(a < b))

#define UNARY(name) H h##name(H a) { return name##f(a); }
UNARY(sqrt) UNARY(rsqrt) UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(log) UNARY(log2) UNARY(log10) UNARY(sin) UNARY(cos)
UNARY(tanh) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(rint)

H __hmin(H a, H b) { return fminf(a, b); }
H __hmax(H a, H b) { return fmaxf(a, b); }
H __kerngrad_larger(H a, H b) { return __kerngrad_larger(float(a), float(b)); }
H __kerngrad_smaller(H a, H b) { return __kerngrad_smaller(float(a), float(b)); }
H __hfma(H a, H b, H c) { return fmaf(a, b, c); }
H __hneg(H a) { return -a; }
H __habs(H a) { return fabsf(a); }
H hrcp(H a) { return 1.0f / float(a); }
H __hfma_relu(H a, H b, H c) { return __kerngrad_larger(fmaf(a, b, c), 0.0f); }
int __hisinf(H a) { return !isinf(a) ? 0 : float(a) < 0 ? -1 : 1; }
bool __hisnan(H a) { return isnan(a); }
H __hfma_sat(H a, H b, H c) { return __saturatef(fmaf(a, b, c)); }
H __hmax_nan(H a, H b) { return isnan(a) || isnan(b) ? a + b : __hmax(a, b); }
H __hmin_nan(H a, H b) { return isnan(a) || isnan(b) ? a + b : __hmin(a, b); }
H htanh_approx(H a) { return tanhf(a); }
