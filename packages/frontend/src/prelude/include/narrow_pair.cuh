// The pair P of the 16-bit float H. CONVERSIONS declares the functions that have the type's word in their names.
struct alignas(4) P {
  H x, y;
  P() = default;
  P(H x, H y) : x(x), y(y) {}
};

#define PART(word, part, field) \
  float __##part##2float(P a) { return a.field; } \
  H __##part##2##word(P a) { return a.field; } \
  P __##part##2##word##2(P a) { return {a.field, a.field}; } \
  P __##part##s2##word##2(P a, P b) { return {a.field, b.field}; }
#define CONVERSIONS(word) \
  P make_##word##2(H x, H y) { return {x, y}; } \
  P __halves2##word##2(H x, H y) { return {x, y}; } \
  P __floats2##word##2_rn(float x, float y) { return {x, y}; } \
  P __float2##word##2_rn(float a) { return {a, a}; } \
  P __##word##2##word##2(H a) { return {a, a}; } \
  P __float22##word##2_rn(float2 a) { return {a.x, a.y}; } \
  float2 __##word##22float2(P a) { return {a.x, a.y}; } \
  PART(word, low, x) \
  PART(word, high, y)
P __lowhigh2highlow(P a) { return {a.y, a.x}; }

#define ARITHMETIC(name, op) \
  P operator op(const P& a, const P& b) { return {a.x op b.x, a.y op b.y}; } \
  P __h##name##2(const P& a, const P& b) { return {a.x op b.x, a.y op b.y}; } \
  P __h##name##2_rn(const P& a, const P& b) { return {a.x op b.x, a.y op b.y}; } \
  P& operator op##=(P& a, const P& b) { return a = a op b; }
ARITHMETIC(add, +) ARITHMETIC(sub, -) ARITHMETIC(mul, *) ARITHMETIC(div, /)

#define COMPARISON(name) \
  P __h##name##2(P a, P b) { return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))}; } \
  bool __hb##name##2(P a, P b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  unsigned __h##name##2_mask(P a, P b) { return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; }
COMPARISON(eq) COMPARISON(ne) COMPARISON(lt) COMPARISON(le) COMPARISON(gt) COMPARISON(ge) COMPARISON(equ)
COMPARISON(neu) COMPARISON(ltu) COMPARISON(leu) COMPARISON(gtu) COMPARISON(geu)

P __h2div(P a, P b) { return a / b; }
P operator-(const P& a) { return {-a.x, -a.y}; }
P __hneg2(P a) { return {__hneg(a.x), __hneg(a.y)}; }
P __habs2(P a) { return {__habs(a.x), __habs(a.y)}; }
P __hmin2(P a, P b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
P __hmax2(P a, P b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }
P __hfma2(P a, P b, P c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

#define UNARY(name) P h2##name(P a) { return {h##name(a.x), h##name(a.y)}; }
UNARY(sqrt) UNARY(rsqrt) UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(log) UNARY(log2) UNARY(log10) UNARY(sin) UNARY(cos)
UNARY(tanh) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(rint) UNARY(rcp)
UNARY(tanh_approx)

#define OF_TWO(name, each) P name(P a, P b) { return {each(a.x, b.x), each(a.y, b.y)}; }
OF_TWO(__hadd2_sat, __hadd_sat) OF_TWO(__hsub2_sat, __hsub_sat) OF_TWO(__hmul2_sat, __hmul_sat)
OF_TWO(__hmax2_nan, __hmax_nan) OF_TWO(__hmin2_nan, __hmin_nan)
P __hfma2_sat(P a, P b, P c) { return {__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)}; }
P __hfma2_relu(P a, P b, P c) { return {__hfma_relu(a.x, b.x, c.x), __hfma_relu(a.y, b.y, c.y)}; }
P __hisnan2(P a) { return {float(__hisnan(a.x)), float(__hisnan(a.y))}; }
P __hcmadd(P a, P b, P c) { return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.x, b.y, __hfma(a.y, b.x, c.y))}; }
