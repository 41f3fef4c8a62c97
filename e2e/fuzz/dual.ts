/**
 * The oracle: a number that carries its own tangent, by operator overloading. It shares nothing with the compiler.
 * For a program in float it rounds each value to float. It also notes when a run is no fair test, because rounding could change a branch or errors could grow large.
 */
export const DUAL = String.raw`
inline bool near_a_jump, is_single;
inline double largest;

struct Dual {
  double value, tangent;
  Dual() = default;
  Dual(double v) : value(is_single ? float(v) : v), tangent(0) {}
  Dual(double v, double t) : Dual(v) {
    tangent = t;
    largest = v == v && t == t ? fmax(largest, fmax(fabs(v), fabs(t))) : INFINITY;
  }
  explicit operator int() const;
};

inline double gap(double difference) {
  near_a_jump |= difference != 0 && fabs(difference) < (is_single ? 2e-6 : 1e-9);
  return difference;
}
inline Dual::operator int() const { return gap(value - rint(value)), int(value); }
inline bool operator<(Dual a, Dual b) { return gap(a.value - b.value) < 0; }
inline bool operator>(Dual a, Dual b) { return b < a; }
inline bool operator<=(Dual a, Dual b) { return !(b < a); }
inline bool operator>=(Dual a, Dual b) { return !(a < b); }

inline Dual operator-(Dual a) { return {-a.value, -a.tangent}; }
inline Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.tangent + b.tangent}; }
inline Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.tangent - b.tangent}; }
inline Dual operator*(Dual a, Dual b) { return {a.value * b.value, a.tangent * b.value + a.value * b.tangent}; }
inline Dual operator/(Dual a, Dual b) {
  return {a.value / b.value, (a.tangent * b.value - a.value * b.tangent) / (b.value * b.value)};
}
inline Dual& operator+=(Dual& a, Dual b) { return a = a + b; }
inline Dual& operator-=(Dual& a, Dual b) { return a = a - b; }
inline Dual& operator*=(Dual& a, Dual b) { return a = a * b; }
inline Dual& operator/=(Dual& a, Dual b) { return a = a / b; }

inline Dual sin(Dual a) { return {sin(a.value), cos(a.value) * a.tangent}; }
inline Dual cos(Dual a) { return {cos(a.value), -sin(a.value) * a.tangent}; }
inline Dual tanh(Dual a) { return {tanh(a.value), a.tangent / pow(cosh(a.value), 2)}; }
inline Dual atan(Dual a) { return {atan(a.value), a.tangent / (1 + a.value * a.value)}; }
inline Dual exp(Dual a) { return {exp(a.value), exp(a.value) * a.tangent}; }
inline Dual log(Dual a) { return {log(a.value), a.tangent / a.value}; }
inline Dual sqrt(Dual a) { return {sqrt(a.value), a.tangent / (2 * sqrt(a.value))}; }
inline Dual rsqrt(Dual a) { return {1 / sqrt(a.value), -0.5 * pow(a.value, -1.5) * a.tangent}; }
inline Dual log1p(Dual a) { return {log1p(a.value), a.tangent / (1 + a.value)}; }
inline Dual erf(Dual a) { return {erf(a.value), M_2_SQRTPI * exp(-a.value * a.value) * a.tangent}; }
inline Dual hypot(Dual a, Dual b) { return {hypot(a.value, b.value), sqrt(a * a + b * b).tangent}; }
inline Dual atan2(Dual a, Dual b) { return {atan2(a.value, b.value), atan(a / b).tangent}; }
inline Dual pow(Dual a, Dual b) { return {pow(a.value, b.value), exp(b * log(a)).tangent}; }
inline Dual pow(Dual a, double n) { return {pow(a.value, n), n * pow(a.value, n - 1) * a.tangent}; }
inline Dual fma(Dual a, Dual b, Dual c) { return {fma(a.value, b.value, c.value), (a * b + c).tangent}; }
inline Dual floor(Dual a) { return gap(a.value - rint(a.value)), floor(a.value); }
inline Dual fabs(Dual a) { return a < 0.0 ? -a : a > 0.0 ? a : Dual(0.0); }
inline Dual fmin(Dual a, Dual b) { return b < a ? b : a; }
inline Dual fmax(Dual a, Dual b) { return b > a ? b : a; }

struct Dual2 { Dual x, y; };
struct Dual3 { Dual x, y, z; };
inline Dual3 make_Dual3(Dual x, Dual y, Dual z) { return {x, y, z}; }

#define DUAL_SHUFFLE(name)                                                          \
  inline Dual name(unsigned mask, Dual a, int lane, int width = 32) {               \
    return {name(mask, a.value, lane, width), name(mask, a.tangent, lane, width)};  \
  }
DUAL_SHUFFLE(__shfl_sync)
DUAL_SHUFFLE(__shfl_up_sync)
DUAL_SHUFFLE(__shfl_down_sync)
DUAL_SHUFFLE(__shfl_xor_sync)
`;
