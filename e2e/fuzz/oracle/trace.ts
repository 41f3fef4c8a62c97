import { BINARY, OPERATORS, UNARY } from './traced';

/** The value of an operation in one type, whose functions in the C library have this suffix. */
const evaluation = (type: string, suffix: string) => `
${type} evaluate(Op op, ${type} a, ${type} b) {
  switch (op) {
    case Op::given: case Op::compare: case Op::truncate: return a;
    case Op::neg: return -a;
    case Op::rsqrt: return 1 / ::sqrt${suffix}(a);
${OPERATORS.map(([name, op]) => `    case Op::${name}: return a ${op} b;`).join('\n')}
${UNARY.map((name) => `    case Op::${name}: return ::${name}${suffix}(a);`).join('\n')}
${BINARY.map((name) => `    case Op::${name}: return ::${name}${suffix}(a, b);`).join('\n')}
  }
  abort();
}`;

/** The record of one run: every operation of every thread, in order. It knows values, and no derivatives. */
export const TRACE = String.raw`
namespace oracle {
using Quad = _Float128;
${evaluation('float', 'f')}
${evaluation('double', '')}
${evaluation('Quad', 'f128')}

struct Step { Op op; unsigned a, b; double value; };

// A number whose bits are zero is 0, and one that was never set is a NaN. The inputs come next.
constexpr unsigned zero_step = 0, unset_step = 1, first_input = 2, most_steps = 1 << 20;

Task task;
Step steps[most_steps];
unsigned step_count, input_count;
const double* directions[2];

unsigned step_of(Traced a) { return a.step < step_count ? a.step : unset_step; }
double value_of(Traced a) { return steps[step_of(a)].value; }

double tangent_given(unsigned step, int direction) {
  return step - first_input < input_count ? directions[direction][step - first_input] : 0;
}

// Once the trace is full, all results are zero. The run still ends, since every loop has a bound.
Traced record(Step step) {
  Traced result = {};
  if (step_count < most_steps) steps[result.step = step_count++] = step;
  return result;
}

Traced apply(Op op, Traced a, Traced b) {
  const double x = value_of(a), y = value_of(b);
  return record({op, step_of(a), step_of(b), task.is_single ? evaluate(op, float(x), float(y)) : evaluate(op, x, y)});
}

double compared(Traced a, Traced b) { return apply(Op::compare, a, b), value_of(a); }

void begin(Task asked, double* planes, int length) {
  task = asked, step_count = 0, input_count = length;
  directions[0] = planes + length, directions[1] = planes + 2 * length;
  record({Op::given, zero_step, zero_step, 0});
  record({Op::given, zero_step, zero_step, NAN});
  for (int i = 0; i < length; i++) {
    const Traced input = planes[i];
    memcpy(planes + i, &input, sizeof input);
  }
}

// How far these operands are from a kink or a jump of the step's operation. It is a NaN where there is none.
template <class T> T gap(const Step& step, T a, T b) {
  switch (step.op) {
    case Op::compare: case Op::fmin: case Op::fmax: return a - b;
    case Op::fabs: case Op::sqrt: return a;
    case Op::floor: case Op::truncate: return a - T(rint(steps[step.a].value));
    case Op::hypot: return a * a + b * b;
    default: return T(NAN);
  }
}

long double gap_as_run(const Step& step) { return gap<long double>(step, steps[step.a].value, steps[step.b].value); }
}  // namespace oracle

Traced::Traced(double value)
    : Traced(oracle::record({oracle::Op::given, 0, 0, oracle::task.is_single ? float(value) : value})) {}
Traced::operator int() const { return oracle::apply(oracle::Op::truncate, *this), int(oracle::value_of(*this)); }
`;
