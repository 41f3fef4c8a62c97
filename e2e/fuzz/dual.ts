/**
 * The oracle: a number that carries its own tangent, by operator overloading. It shares nothing with the compiler.
 * It also notes when a run is no fair test, because rounding could change a branch or errors could grow large.
 */
export const DUAL = String.raw`
inline bool near_a_jump;
inline double largest;

struct Dual {
  double value, tangent;
  Dual() = default;
  Dual(double v) : value(v), tangent(0) {}
  Dual(double v, double t) : value(v), tangent(t) {
    largest = v == v && t == t ? fmax(largest, fmax(fabs(v), fabs(t))) : INFINITY;
  }
  explicit operator int() const;
};

inline double gap(double difference) {
  near_a_jump |= difference != 0 && fabs(difference) < 1e-9;
  return difference;
}
inline Dual::operator int() const { return gap(value - rint(value)), int(value); }
inline bool operator<(Dual a, Dual b) { return gap(a.value - b.value) < 0; }
inline bool operator>(Dual a, Dual b) { return b < a; }
inline bool operator<=(Dual a, Dual b) { return !(b < a); }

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
inline Dual pow(Dual a, double n) { return {pow(a.value, n), n * pow(a.value, n - 1) * a.tangent}; }
inline Dual fma(Dual a, Dual b, Dual c) { return {fma(a.value, b.value, c.value), (a * b + c).tangent}; }
inline Dual floor(Dual a) { return gap(a.value - rint(a.value)), floor(a.value); }
inline Dual fabs(Dual a) { return a < 0.0 ? -a : a > 0.0 ? a : Dual(0.0); }
inline Dual fmin(Dual a, Dual b) { return b < a ? b : a; }
inline Dual fmax(Dual a, Dual b) { return b > a ? b : a; }

#define DUAL_SHUFFLE(name)                                                          \
  inline Dual name(unsigned mask, Dual a, int lane, int width = 32) {               \
    return {name(mask, a.value, lane, width), name(mask, a.tangent, lane, width)};  \
  }
DUAL_SHUFFLE(__shfl_sync)
DUAL_SHUFFLE(__shfl_up_sync)
DUAL_SHUFFLE(__shfl_down_sync)
DUAL_SHUFFLE(__shfl_xor_sync)
`;
