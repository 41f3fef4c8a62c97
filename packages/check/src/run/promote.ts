/** Rewrites CUDA text to compute in double, word by word, so that differences of it owe nothing to our passes. */
import { DOUBLE, isFloat, type Type } from '@kerngrad/ir';
import promotion from './include/promotion.h';

const list = (names: string) => names.split(/\s+/);

const MATH =
  list(`acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi cyl_bessel_i0 cyl_bessel_i1 erf
  erfc erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp
  lgamma llrint llround log log10 log1p log2 logb lrint lround modf nearbyint norm norm3d norm4d normcdf normcdfinv pow
  rcbrt remainder remquo rhypot rint rnorm rnorm3d rnorm4d round rsqrt scalbn sin sincos sincospi sinh sinpi sqrt tan
  tanh tgamma trunc y0 y1 yn`);

/** The comparisons of 16-bit floats, by the names in `__heq` and its kin. Only those with a `u` hold for a NaN. */
const COMPARISONS: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries({ eq: '==', ne: '!=', lt: '<', le: '<=', gt: '>', ge: '>=' }).flatMap(([name, operator]) => [
    [name, `(a == a && b == b && a ${operator} b)`],
    [`${name}u`, `(a != a || b != b || a ${operator} b)`],
  ]),
);

const PAIR_TYPES = list('__half2 half2 __nv_bfloat162 nv_bfloat162');
const NARROW = '(?:half|bfloat16)';

/** What each function of pairs gives for one half, from the same half of its arguments `a`, `b` and `c`. */
const PAIR_FUNCTIONS: Readonly<Record<string, string>> = {
  ...{ add: 'a + b', sub: 'a - b', mul: 'a * b', div: 'a / b', fma: 'a * b + c', neg: '-a', rcp: '1 / a' },
  ...Object.fromEntries(Object.entries(COMPARISONS).map(([name, test]) => [name, `double${test}`])),
  ...{ abs: 'fabs(a)', min: 'fmin(a, b)', max: 'fmax(a, b)' },
  ...Object.fromEntries(list('sqrt rsqrt exp exp2 exp10 log log2 log10 sin cos tanh').map((f) => [f, `${f}(a)`])),
};

function pairFunction(name: string, formula: string): string {
  const parameters = [...new Set(formula.match(/\b[abc]\b/g))].map((each) => `kerngrad_pair ${each}`);
  const halves = ['x', 'y'].map((half) => formula.replace(/\b[abc]\b/g, `$&.${half}`));
  return `__device__ inline kerngrad_pair ${name}(${parameters}) { return {${halves}}; }`;
}

const pairFunctions = [
  ...Object.entries(PAIR_FUNCTIONS).map(([name, formula]) => pairFunction(`kerngrad_pair_${name}`, formula)),
  ...Object.keys(COMPARISONS).map(
    (name) =>
      `__device__ inline bool kerngrad_both_${name}(kerngrad_pair a, kerngrad_pair b) { return kerngrad_${name}(a.x, b.x) && kerngrad_${name}(a.y, b.y); }`,
  ),
  '#ifndef KERNGRAD_WAVEFRONTS',
  ...['', '_up', '_down', '_xor'].map(
    (mode) =>
      `__device__ inline kerngrad_pair __shfl${mode}_sync(unsigned mask, kerngrad_pair v, int lane, int width = 32) { return {${['x', 'y'].map((half) => `__shfl${mode}_sync(mask, v.${half}, lane, width)`)}}; }`,
  ),
  '#endif',
  pairFunction('operator-', '-a'),
  ...[...'+-*/'].flatMap((op) => [
    pairFunction(`operator${op}`, `a ${op} b`),
    `__device__ inline kerngrad_pair& operator${op}=(kerngrad_pair& a, kerngrad_pair b) { return a = a ${op} b; }`,
  ]),
  ...Object.entries({ low: 'x', high: 'y' }).flatMap(([word, half]) => [
    `__device__ inline kerngrad_pair kerngrad_pair_${word}(kerngrad_pair a) { return {a.${half}, a.${half}}; }`,
    `__device__ inline kerngrad_pair kerngrad_pair_${word}s(kerngrad_pair a, kerngrad_pair b) { return {a.${half}, b.${half}}; }`,
  ]),
];

/** What each name becomes. The first pattern that matches a whole identifier wins. */
const RENAMES: readonly (readonly [RegExp, string])[] = (
  [
    ['float|__half|__nv_bfloat16', 'double'],
    // These are typedefs, which users may hide with variables.
    ['half|nv_bfloat16', 'kerngrad_wide'],
    [PAIR_TYPES.join('|'), 'kerngrad_pair'],
    ['((?:(?:Row)?Vector|Matrix|Array)[234]|Quaternion)f', '$1d'],
    ['(make_)?float([1-4])', 'kerngrad_$1float$2'],
    [`(?:__)?(${MATH.join('|')})f`, '$1'],
    ['__f(add|sub|mul|div|rcp|sqrt)_r[nzud]', '__d$1_rn'],
    ['__fmaf_(?:ieee_)?r[nzud]|__hfma', 'fma'],
    ['(?:__)?fdividef|__hdiv', '__ddiv_rn'],
    ['__frsqrt_rn', 'rsqrt'],
    ['__saturatef', 'kerngrad_saturate'],
    ['__float2(u?int|u?ll)_(r[nzud])', '__double2$1_$2'],
    [`__(?:float|double|u?int|u?ll|${NARROW})2(?:float|${NARROW})(?:_r[nzud])?`, 'kerngrad_widen'],
    [`__floats2${NARROW}2_rn|__halves2${NARROW}2|make_${NARROW}2`, 'kerngrad_make_pair'],
    [`__${NARROW}22float2`, 'kerngrad_from_pair'],
    [`__float22${NARROW}2_rn`, 'kerngrad_to_pair'],
    [`__(low|high)2(?:float|${NARROW})`, 'kerngrad_$1'],
    [`__(?:float2${NARROW}2_rn|${NARROW}2${NARROW}2)`, 'kerngrad_both'],
    [`__(lows?|highs?)2${NARROW}2`, 'kerngrad_pair_$1'],
    ['__lowhigh2highlow', 'kerngrad_pair_swap'],
    [`__hb(${Object.keys(COMPARISONS).join('|')})2`, 'kerngrad_both_$1'],
    ['__h2div', 'kerngrad_pair_div'],
    [`(?:__h|h2)(${Object.keys(PAIR_FUNCTIONS).join('|')})(?:2|2_rn|(?<=h2\\w+))`, 'kerngrad_pair_$1'],
    ['__h(add|sub|mul)', '__d$1_rn'],
    ['__h(abs|min|max)', 'f$1'],
    [`__h(neg|${Object.keys(COMPARISONS).join('|')})`, 'kerngrad_$1'],
    ['h(r?sqrt|exp|exp2|exp10|log|log2|log10|sin|cos|tanh|floor|ceil)', '$1'],
    ['__h(isnan|isinf)', '$1'],
    ['__hfma_relu', 'kerngrad_fma_relu'],
    ['tex[123]D(?:fetch|Layered)?', 'kerngrad_$&'],
    ['surf[123]D(?:Layered)?(?:read|write)', 'kerngrad_$&'],
    ['hrcp', '__drcp_rn'],
    ['curand_(uniform4|normal4|normal2|log_normal[24]?)', 'kerngrad_$1'],
  ] as const
).map(([pattern, replacement]) => [new RegExp(`^(?:${pattern})$`), replacement]);

const comparisons = Object.entries(COMPARISONS).map(
  ([name, test]) => `__device__ inline bool kerngrad_${name}(double a, double b) { return ${test}; }`,
);

/** Defines the names that `promoteText` brings in. */
export const PROMOTION_PRELUDE: string = [promotion, ...comparisons, ...pairFunctions, ''].join('\n');

const WORDS =
  /^[ \t]*#[ \t]*include.*|\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\.?\d(?:[eEpP][+-]|[\w.'])*|\w+/gm;
const FLOAT_LITERAL = /^(?:0x.*p.*|(?!0x)[\d.].*)f$/i;

function promoteWord(word: string): string {
  // The literal keeps the value that it has as a float.
  if (FLOAT_LITERAL.test(word)) return `((double)${word})`;
  const rename = RENAMES.find(([pattern]) => pattern.test(word));
  return rename ? word.replace(rename[0], rename[1]) : word;
}

/** A surface is addressed in bytes, and those stay the bytes of floats. */
const keepSurfaceBytes = (cuda: string) =>
  cuda.replace(/\bsurf[123]D\w+[^;]*/g, (call) => call.replace(/\bsizeof\s*\([^()]*\)/g, '($& / 2)'));

const promoteWords = (cuda: string) =>
  keepSurfaceBytes(cuda)
    .replace(/(?:::)?\b(?:c10|at|torch)\s*::\s*(?:Half|BFloat16)\b/g, 'double')
    .replace(WORDS, promoteWord);

/** Of twins, that for float is kept if there is one, else a 16-bit one. */
const rankOf = (head: string) => (promoteWords(head) === head ? 2 : /half|bfloat16/i.test(head) ? 1 : 0);

/** The functions and specialisations of a text, with a key that is the same for those that promotion makes one. */
function definitionsIn(cuda: string) {
  const found: { start: number; end: number; key: string; head: string }[] = [];
  const open: { start: number; head: string }[] = [];
  let start = 0;
  for (const { 0: mark, index } of cuda.matchAll(new RegExp(`#.*|${WORDS.source}|[{};]`, 'gm'))) {
    if (mark === '{') open.push({ start, head: cuda.slice(start, index) });
    const closed = mark === '}' ? open.pop() : undefined;
    if (closed && /\b(?:__device__|__global__|template)\b/.test(closed.head)) {
      const key = promoteWords([...open, closed].map(({ head }) => head).join('{')).replace(/\s/g, '');
      found.push({ start: closed.start, end: index + 1, key, head: closed.head.trim().replace(/\s+/g, ' ') });
    }
    if (/^\s*[{};#]/.test(mark)) start = index + mark.length;
  }
  return found;
}

/** Where a function has forms for several floating-point types, only one stays, as they would now clash. */
export function promoteText(cuda: string): string {
  const definitions = definitionsIn(cuda);
  const kept = new Map(
    definitions.toSorted((a, b) => rankOf(b.head) - rankOf(a.head)).map(({ key, head }) => [key, head]),
  );
  const twins = definitions.filter(({ key, head }) => kept.get(key) !== head);
  const blanked = (text: string, { start, end }: { start: number; end: number }) =>
    text.slice(0, start) + text.slice(start, end).replace(/./g, ' ') + text.slice(end);
  return promoteWords(twins.reduce(blanked, cuda));
}

/** A type as `promoteText` lays it out. What a pointer points at is left for its own turn. */
export function promoteType(type: Type): Type {
  if (type.kind === 'array') return { ...type, element: promoteType(type.element) };
  if (type.kind !== 'struct') return isFloat(type) ? DOUBLE : type;
  return { ...type, fields: type.fields.map((field) => ({ ...field, type: promoteType(field.type) })) };
}
