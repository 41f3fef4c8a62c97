// Complex numbers, with the layouts that they have as kernel parameters.
import { each, type Library } from './library';

/** Scales the divisor first, as the libraries do, so that its square cannot overflow. */
const division = (T: string, a: string, b: string, c: string, d: string) => `
  ${T} scale = 1 / (::fabs(${c}) + ::fabs(${d})), p = ${c} * scale, q = ${d} * scale, size = scale / (p * p + q * q);
  return {(${a} * p + ${b} * q) * size, (${b} * p - ${a} * q) * size};`;

/** `f` is the suffix of the functions, and `word` the precision in the name of the type. */
const cuFunctions = (T: string, f: string, word: string, C = `cu${word}Complex`) => `
typedef ${T}2 ${C};
${C} make_${C}(${T} x, ${T} y) { return {x, y}; }
${T} cuCreal${f}(${C} z) { return z.x; }
${T} cuCimag${f}(${C} z) { return z.y; }
${T} cuCabs${f}(${C} z) { return hypot(z.x, z.y); }
${C} cuConj${f}(${C} z) { return {z.x, -z.y}; }
${C} cuCadd${f}(${C} a, ${C} b) { return {a.x + b.x, a.y + b.y}; }
${C} cuCsub${f}(${C} a, ${C} b) { return {a.x - b.x, a.y - b.y}; }
${C} cuCmul${f}(${C} a, ${C} b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
${C} cuCfma${f}(${C} a, ${C} b, ${C} c) { return cuCadd${f}(cuCmul${f}(a, b), c); }
${C} cuCdiv${f}(${C} a, ${C} b) { ${division(T, 'a.x', 'a.y', 'b.x', 'b.y')} }`;

const source = `
${cuFunctions('float', 'f', 'Float')}
${cuFunctions('double', '', 'Double')}
typedef float2 cuComplex, cufftComplex;
typedef double2 cufftDoubleComplex;
float2 make_cuComplex(float x, float y) { return {x, y}; }
double2 cuComplexFloatToDouble(float2 z) { return {z.x, z.y}; }
float2 cuComplexDoubleToFloat(double2 z) { return {float(z.x), float(z.y)}; }`;

const Z = 'const complex<T>&';
const ofOne = (name: string, result: string, body: string) =>
  `template <class T> ${result} ${name}(${Z} z) { ${body} }`;
const R = 'const typename complex<T>::value_type&';

/** A real operand has no imaginary part, not even a zero, whose sign would pick the side of a branch cut. */
const operator = (symbol: string, body: string, realRight: string, realLeft: string) => `
template <class T> complex<T> operator${symbol}(${Z} a, ${Z} b) { ${body} }
template <class T> complex<T> operator${symbol}(${Z} a, ${R} b) { return ${realRight}; }
template <class T> complex<T> operator${symbol}(${R} a, ${Z} b) { return ${realLeft}; }`;

const SQUARE_ROOT = `
  T x = z.real(), y = z.imag(), larger = ::sqrt((abs(z) + (x < 0 ? -x : x)) / 2);
  if (!(larger > 0)) return {larger, ::copysign(larger, y)};
  if (x >= 0) return {larger, y / (2 * larger)};
  larger = ::copysign(larger, y);
  return {y / (2 * larger), larger};`;

/** `parts` names the fields where the library's are public. */
export const complexIn = (
  namespace: string,
  parts?: readonly [string, string],
  [re, im] = parts ?? ['re', 'im'],
): string => `
namespace ${namespace} {
template <class T> struct alignas(2 * sizeof(T)) complex {
  typedef T value_type;
  complex(T re = 0, T im = 0) : ${re}(re), ${im}(im) {}
  template <class U> complex(const complex<U>& z) : ${re}(z.real()), ${im}(z.imag()) {}
  T real() const { return ${re}; }
  T imag() const { return ${im}; }
  void real(T value) { ${re} = value; }
  void imag(T value) { ${im} = value; }
  ${each('+ - * /', (op) => `template <class U> complex& operator${op}=(const U& z) { return *this = *this ${op} z; }`)}
 ${parts ? 'public' : 'private'}:
  T ${re}, ${im};
};
${ofOne('real', 'T', 'return z.real();')}
${ofOne('imag', 'T', 'return z.imag();')}
${ofOne('abs', 'T', 'return ::hypot(z.real(), z.imag());')}
${ofOne('arg', 'T', 'return ::atan2(z.imag(), z.real());')}
${ofOne('norm', 'T', 'return z.real() * z.real() + z.imag() * z.imag();')}
template <class T> complex<T> polar(const T& size, const T& angle) { return {size * ::cos(angle), size * ::sin(angle)}; }
${ofOne('operator-', 'complex<T>', 'return {-z.real(), -z.imag()};')}
${ofOne('conj', 'complex<T>', 'return {z.real(), -z.imag()};')}
${ofOne('exp', 'complex<T>', 'return polar(::exp(z.real()), z.imag());')}
${ofOne('log', 'complex<T>', 'return {::log(abs(z)), arg(z)};')}
${ofOne('sqrt', 'complex<T>', SQUARE_ROOT)}
${ofOne('sin', 'complex<T>', 'return {::sin(z.real()) * ::cosh(z.imag()), ::cos(z.real()) * ::sinh(z.imag())};')}
${ofOne('cos', 'complex<T>', 'return {::cos(z.real()) * ::cosh(z.imag()), -::sin(z.real()) * ::sinh(z.imag())};')}
${operator('+', 'return {a.real() + b.real(), a.imag() + b.imag()};', '{a.real() + b, a.imag()}', 'b + a')}
${operator('-', 'return {a.real() - b.real(), a.imag() - b.imag()};', '{a.real() - b, a.imag()}', '-b + a')}
${operator('*', 'return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};', '{a.real() * b, a.imag() * b}', 'b * a')}
${operator('/', division('T', 'a.real()', 'a.imag()', 'b.real()', 'b.imag()'), '{a.real() / b, a.imag() / b}', 'complex<T>(a) / b')}
template <class T> bool operator==(${Z} a, ${Z} b) { return a.real() == b.real() && a.imag() == b.imag(); }
template <class T> bool operator!=(${Z} a, ${Z} b) { return !(a == b); }
}`;

export const cuComplex: Library = {
  trigger: /^(make_)?cu(fft)?(Float|Double)?Complex|^cuC[a-z]+$/,
  headers: ['cuComplex.h'],
  source,
};
