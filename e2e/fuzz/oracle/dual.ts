/**
 * The first reference: dual numbers with two directions and the mixed second derivative. They share no code with the
 * compiler, but follow the same conventions at kinks, and let zero win in every product.
 */
export const DUAL = String.raw`
namespace oracle {
struct Dual { double value, along[2], across; };

// The first and second partial derivatives by the operands. Their type has room for the square of any double.
using Wide = long double;
struct Partials { Wide a, b, aa, ab, bb; };

Wide times(Wide a, Wide b) { return a == 0 || b == 0 ? 0 : a * b; }

Partials unary(Wide slope, Wide curvature) { return {slope, 0, curvature}; }
Partials choice(double a, double b, bool a_wins) {
  return a == b ? Partials{0.5, 0.5} : a_wins || b != b ? Partials{1, 0} : Partials{0, 1};
}

Partials partials_of(Op op, double x, double y, double result) {
  const Wide a = x, b = y, f = result;
  switch (op) {
    case Op::given: case Op::compare: case Op::truncate: case Op::floor: return {};
    case Op::neg: return {-1};
    case Op::add: return {1, 1};
    case Op::sub: return {1, -1};
    case Op::mul: return {b, a, 0, 1};
    case Op::div: return {1 / b, -f / b, 0, -1 / (b * b), 2 * f / (b * b)};
    case Op::sin: return unary(::cos(x), -f);
    case Op::cos: return unary(-::sin(x), -f);
    case Op::exp: return unary(f, f);
    case Op::expm1: return unary(::exp(x), ::exp(x));
    case Op::log: return unary(1 / a, -1 / (a * a));
    case Op::log1p: return unary(1 / (1 + a), -1 / ((1 + a) * (1 + a)));
    case Op::sqrt: return f == 0 ? Partials{} : unary(0.5 / f, -0.25 / (f * a));
    case Op::rsqrt: return unary(-0.5 * f / a, 0.75 * f / (a * a));
    case Op::fabs: return {Wide((x > 0) - (x < 0))};
    case Op::fmin: return choice(x, y, x < y);
    case Op::fmax: return choice(x, y, x > y);
    case Op::tanh: {
      const Wide c = ::cosh(x);
      return unary(1 / (c * c), -2 * f / (c * c));
    }
    case Op::atan: {
      const Wide slope = 1 / (1 + a * a);
      return unary(slope, times(-2 * a, slope * slope));
    }
    case Op::erf: {
      const Wide slope = M_2_SQRTPI * ::exp(-x * x);
      return unary(slope, times(-2 * a, slope));
    }
    case Op::hypot: {
      const Wide cube = f * f * f;
      return f == 0 ? Partials{} : Partials{a / f, b / f, b * b / cube, -a * b / cube, a * a / cube};
    }
    case Op::atan2: {
      const Wide q = a * a + b * b;
      return {b / q, -a / q, -2 * a * b / (q * q), (a * a - b * b) / (q * q), 2 * a * b / (q * q)};
    }
    case Op::pow: {
      if (a == 0) return unary(b == 1, b == 2 ? 2 : 0);
      const Wide lowered = b == 2 ? 1 : f / (a * a), logarithm = ::log(x);
      return {b * lowered * a, f * logarithm, b * (b - 1) * lowered, lowered * a * (1 + b * logarithm), f * logarithm * logarithm};
    }
  }
  abort();
}

// The chain rule. Each sum is off by this error, relative to the sizes of its terms.
Dual chain(Op op, const Dual& a, const Dual& b, double value, double error) {
  const Partials p = partials_of(op, a.value, b.value, value);
  const auto sum = [=](auto... terms) { return double((terms + ...) + times(error, (fabsl(terms) + ...))); };
  Dual result = {value};
  for (int k = 0; k < 2; k++) result.along[k] = sum(times(p.a, a.along[k]), times(p.b, b.along[k]));
  if (!task.is_second_order) return result;
  const auto bent = [](Wide curvature, const Dual& u, const Dual& v) { return times(curvature, times(u.along[0], v.along[1])); };
  result.across = sum(times(p.a, a.across), times(p.b, b.across), bent(p.aa, a, a), bent(p.ab, a, b), bent(p.ab, b, a), bent(p.bb, b, b));
  return result;
}

Dual duals[most_steps];

void replay_duals() {
  for (unsigned i = 0; i < step_count; i++) {
    const Step& step = steps[i];
    duals[i] = step.op == Op::given ? Dual{step.value, {tangent_given(i, 0), tangent_given(i, 1)}}
                                    : chain(step.op, duals[step.a], duals[step.b], step.value, 0);
  }
}

// Whether it makes a difference which side of its kink a step takes.
bool side_matters(const Step& step) {
  const Dual &a = duals[step.a], &b = duals[step.b];
  const bool has_two_slopes = step.op == Op::fmin || step.op == Op::fmax || step.op == Op::fabs;
  return !has_two_slopes || a.along[0] != b.along[0] || a.along[1] != b.along[1] || a.across != b.across;
}
}  // namespace oracle
`;
