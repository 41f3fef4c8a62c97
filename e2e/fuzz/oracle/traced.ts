export const UNARY = 'sin cos tanh atan exp expm1 log log1p sqrt erf fabs floor'.split(' ');
export const BINARY = 'hypot atan2 pow fmin fmax'.split(' ');
export const OPERATORS = Object.entries({ add: '+', sub: '-', mul: '*', div: '/' });

const lines = <T>(items: readonly T[], line: (item: T) => string) => items.map(line).join('\n');

/**
 * The type that a program is built over for the oracle. It computes as the program's own type does, and writes down
 * each operation, so that the references can replay the run with its branches as they were taken.
 */
export const TRACED = `
namespace oracle {
enum class Op { given, compare, truncate, neg, rsqrt, ${[...OPERATORS.map(([name]) => name), ...UNARY, ...BINARY].join(', ')} };

struct Task { bool is_single, is_for_gpu, has_two_directions, is_second_order; };

// Makes the first of the planes traced numbers. The next two hold their tangents.
void begin(Task task, double* planes, int length);
// Fills the planes and the notes.
void finish(double* planes, int length, double* notes);
}  // namespace oracle

struct Traced {
  size_t step;
  Traced() = default;
  Traced(double value);
  explicit operator int() const;
};
struct Traced2 { Traced x, y; };
struct Traced3 { Traced x, y, z; };
struct Traced4 { Traced x, y, z, w; };
inline Traced3 make_Traced3(Traced x, Traced y, Traced z) { return {x, y, z}; }

namespace oracle {
Traced apply(Op op, Traced a, Traced b = {});
double compared(Traced a, Traced b);
double value_of(Traced a);
}  // namespace oracle

${lines(
  OPERATORS,
  ([name, op]) => `inline Traced operator${op}(Traced a, Traced b) { return oracle::apply(oracle::Op::${name}, a, b); }
inline Traced& operator${op}=(Traced& a, Traced b) { return a = a ${op} b; }`,
)}
${lines(
  ['<', '>', '<=', '>=', '==', '!='],
  (op) => `inline bool operator${op}(Traced a, Traced b) { return oracle::compared(a, b) ${op} oracle::value_of(b); }`,
)}
${lines([...UNARY, 'rsqrt'], (name) => `inline Traced ${name}(Traced a) { return oracle::apply(oracle::Op::${name}, a); }`)}
${lines(BINARY, (name) => `inline Traced ${name}(Traced a, Traced b) { return oracle::apply(oracle::Op::${name}, a, b); }`)}
inline Traced operator-(Traced a) { return oracle::apply(oracle::Op::neg, a); }
inline Traced abs(Traced a) { return fabs(a); }
inline Traced fma(Traced a, Traced b, Traced c) { return a * b + c; }
inline Traced min(Traced a, Traced b) { return fmin(a, b); }
inline Traced max(Traced a, Traced b) { return fmax(a, b); }
`;
