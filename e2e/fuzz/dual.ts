/**
 * The oracle: a number that carries its own derivatives in two directions, and the mixed second one, by operator
 * overloading. It shares nothing with the compiler. For a program in float it rounds each value to float. It also notes
 * when a run is no fair test, because rounding could change a branch or errors could grow large.
 */
export const DUAL = String.raw`
inline bool near_a_jump, is_single, is_second_order, rounds_otherwise;
inline double largest, loudest;
inline unsigned coin;

struct Dual {
  // Every operation adds 1 or -1 to the noise, which so shows how rounding is amplified even where all tangents are 0.
  double value, along[2], across, noise;
  Dual() = default;
  UNWATCHED Dual(double v) : value(is_single ? float(v) : v), along{}, across(0), noise(0) {}
  UNWATCHED Dual(double v, double d0, double d1, double d01, double heard) : Dual(v) {
    coin = 1664525 * coin + 1013904223, noise = heard + (coin >> 31 ? 1 : -1);
    if (fabs(noise) > loudest) loudest = fabs(noise);
    along[0] = d0, along[1] = d1, across = is_second_order ? d01 : 0;
    const double size = fabs(v) + fmax(fabs(d0), fabs(d1)) + fabs(across);
    if (!(size <= largest)) largest = size == size ? size : INFINITY;
  }
  explicit operator int() const;
};

inline double gap(double difference) {
  // A GPU fuses operations and has its own functions, so its floats stray further from these.
  const double margin = !is_single ? 1e-9 : rounds_otherwise ? fmax(2e-6, 5e-7 * largest) : 2e-6;
  near_a_jump |= difference != 0 && fabs(difference) < margin;
  return difference;
}
inline Dual::operator int() const { return gap(value - rint(value)), int(value); }
inline bool operator<(Dual a, Dual b) { return gap(a.value - b.value) < 0; }
inline bool operator>(Dual a, Dual b) { return b < a; }
inline bool operator<=(Dual a, Dual b) { return !(b < a); }
inline bool operator>=(Dual a, Dual b) { return !(a < b); }

// A function of a, from its value, slope and curvature.
inline Dual chain(Dual a, double f, double slope, double curvature) {
  return {f, slope * a.along[0], slope * a.along[1], slope * a.across + curvature * a.along[0] * a.along[1],
          slope * a.noise};
}
// The derivatives of a formula, with the value that the real function gives.
inline Dual valued(double f, Dual formula) { return chain(formula, f, 1, 0); }

inline Dual operator-(Dual a) { return chain(a, -a.value, -1, 0); }
inline Dual operator+(Dual a, Dual b) {
  return {a.value + b.value, a.along[0] + b.along[0], a.along[1] + b.along[1], a.across + b.across, a.noise + b.noise};
}
inline Dual operator-(Dual a, Dual b) { return a + -b; }
inline Dual operator*(Dual a, Dual b) {
  return {a.value * b.value, a.along[0] * b.value + a.value * b.along[0], a.along[1] * b.value + a.value * b.along[1],
          a.across * b.value + a.along[0] * b.along[1] + a.along[1] * b.along[0] + a.value * b.across,
          a.noise * b.value + a.value * b.noise};
}
inline Dual operator/(Dual a, Dual b) {
  const double r = 1 / b.value;
  return valued(a.value / b.value, a * chain(b, r, -r * r, 2 * r * r * r));
}
inline Dual& operator+=(Dual& a, Dual b) { return a = a + b; }
inline Dual& operator-=(Dual& a, Dual b) { return a = a - b; }
inline Dual& operator*=(Dual& a, Dual b) { return a = a * b; }
inline Dual& operator/=(Dual& a, Dual b) { return a = a / b; }

#define DUAL_FUNCTION(name, slope, curvature)      \
  inline Dual name(Dual a) {                       \
    const double x = a.value, f = name(x), s = slope; \
    return chain(a, f, s, curvature);              \
  }
DUAL_FUNCTION(sin, cos(x), -f)
DUAL_FUNCTION(cos, -sin(x), -f)
DUAL_FUNCTION(tanh, pow(cosh(x), -2), -2 * f * s)
DUAL_FUNCTION(atan, 1 / (1 + x * x), -2 * x * s * s)
DUAL_FUNCTION(exp, f, f)
DUAL_FUNCTION(log, 1 / x, -s * s)
DUAL_FUNCTION(log1p, 1 / (1 + x), -s * s)
DUAL_FUNCTION(sqrt, 0.5 / f, -0.5 * s / x)
DUAL_FUNCTION(rsqrt, -0.5 * f / x, -1.5 * s / x)
DUAL_FUNCTION(erf, M_2_SQRTPI * exp(-x * x), -2 * x * s)

inline Dual hypot(Dual a, Dual b) { return valued(hypot(a.value, b.value), sqrt(a * a + b * b)); }
inline Dual atan2(Dual a, Dual b) { return valued(atan2(a.value, b.value), atan(a / b)); }
inline Dual pow(Dual a, Dual b) { return valued(pow(a.value, b.value), exp(b * log(a))); }
inline Dual pow(Dual a, double n) {
  return chain(a, pow(a.value, n), n * pow(a.value, n - 1), n * (n - 1) * pow(a.value, n - 2));
}
inline Dual fma(Dual a, Dual b, Dual c) { return valued(fma(a.value, b.value, c.value), a * b + c); }
inline Dual floor(Dual a) { return gap(a.value - rint(a.value)), floor(a.value); }
inline Dual fabs(Dual a) { return a < 0.0 ? -a : a > 0.0 ? a : Dual(0.0); }
inline Dual fmin(Dual a, Dual b) { return b < a ? b : a; }
inline Dual fmax(Dual a, Dual b) { return b > a ? b : a; }

struct Dual2 { Dual x, y; };
struct Dual3 { Dual x, y, z; };
inline Dual3 make_Dual3(Dual x, Dual y, Dual z) { return {x, y, z}; }

#define DUAL_SHUFFLE(name)                                                      \
  inline Dual name(unsigned mask, Dual a, int lane, int width = 32) {           \
    const auto moved = [&](double part) { return name(mask, part, lane, width); }; \
    return {moved(a.value), moved(a.along[0]), moved(a.along[1]), moved(a.across), moved(a.noise)}; \
  }
DUAL_SHUFFLE(__shfl_sync)
DUAL_SHUFFLE(__shfl_up_sync)
DUAL_SHUFFLE(__shfl_down_sync)
DUAL_SHUFFLE(__shfl_xor_sync)
`;
