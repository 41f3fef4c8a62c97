// The 16-bit floats and their pairs. Each function computes in float and rounds once.
import { narrowExtrema } from './extrema';
import { each, type Library } from './library';

const ARITHMETIC = { add: '+', sub: '-', mul: '*', div: '/' };
/** A NaN makes each comparison false, `ne` too, and each whose name ends in `u` true. */
const COMPARISONS = {
  ...{ eq: 'a == b', ne: 'a < b || a > b', lt: 'a < b', le: 'a <= b', gt: 'a > b', ge: 'a >= b' },
  ...{ equ: '!(a < b || a > b)', neu: 'a != b', ltu: '!(a >= b)', leu: '!(a > b)', gtu: '!(a <= b)', geu: '!(a < b)' },
};
const UNARY = 'sqrt rsqrt exp exp2 exp10 log log2 log10 sin cos tanh floor ceil trunc rint';

const forEach = (table: Readonly<Record<string, string>>, write: (word: string, symbol: string) => string) =>
  Object.entries(table)
    .map(([word, symbol]) => write(word, symbol))
    .join('\n');

const scalars = (H: string) => `
${forEach(
  ARITHMETIC,
  (word, symbol) => `
${H} __h${word}(${H} a, ${H} b) { return a ${symbol} b; }
${H} __h${word}_rn(${H} a, ${H} b) { return a ${symbol} b; }
${H} __h${word}_sat(${H} a, ${H} b) { return __saturatef(a ${symbol} b); }`,
)}
${forEach(COMPARISONS, (word, test) => `bool __h${word}(${H} a, ${H} b) { return ${test}; }`)}
${each(UNARY, (name) => `${H} h${name}(${H} a) { return ${name}f(a); }`)}
${each('min max', (name) => `${H} __h${name}(${H} a, ${H} b) { return f${name}f(a, b); }`)}
${narrowExtrema(H)}
${H} __hfma(${H} a, ${H} b, ${H} c) { return fmaf(a, b, c); }
${H} __hneg(${H} a) { return -a; }
${H} __habs(${H} a) { return fabsf(a); }
${H} hrcp(${H} a) { return 1.0f / float(a); }
${H} __hfma_relu(${H} a, ${H} b, ${H} c) { return __kerngrad_larger(fmaf(a, b, c), 0.0f); }
int __hisinf(${H} a) { return !isinf(a) ? 0 : float(a) < 0 ? -1 : 1; }
bool __hisnan(${H} a) { return isnan(a); }`;

/** `word` is the type's part in the names of functions, and `alias` the short name of the pair. */
const pairs = (H: string, word: string, alias: string, P = `${H}2`) => `
struct alignas(4) ${P} {
  ${H} x, y;
  ${P}() = default;
  ${P}(${H} x, ${H} y) : x(x), y(y) {}
};
${each(`make_${word}2 __halves2${word}2`, (name) => `${P} ${name}(${H} x, ${H} y) { return {x, y}; }`)}
${P} __floats2${word}2_rn(float x, float y) { return {x, y}; }
${P} __float2${word}2_rn(float a) { return {a, a}; }
${P} __${word}2${word}2(${H} a) { return {a, a}; }
${P} __float22${word}2_rn(float2 a) { return {a.x, a.y}; }
float2 __${word}22float2(${P} a) { return {a.x, a.y}; }
${forEach(
  { low: 'x', high: 'y' },
  (part, field) => `
float __${part}2float(${P} a) { return a.${field}; }
${H} __${part}2${word}(${P} a) { return a.${field}; }
${P} __${part}2${word}2(${P} a) { return {a.${field}, a.${field}}; }
${P} __${part}s2${word}2(${P} a, ${P} b) { return {a.${field}, b.${field}}; }`,
)}
${P} __lowhigh2highlow(${P} a) { return {a.y, a.x}; }
${forEach(
  ARITHMETIC,
  (name, symbol) => `
${each(`operator${symbol} __h${name}2 __h${name}2_rn`, (call) => `${P} ${call}(const ${P}& a, const ${P}& b) { return {a.x ${symbol} b.x, a.y ${symbol} b.y}; }`)}
${P}& operator${symbol}=(${P}& a, const ${P}& b) { return a = a ${symbol} b; }`,
)}
${forEach(
  COMPARISONS,
  (name) => `
${P} __h${name}2(${P} a, ${P} b) { return {float(__h${name}(a.x, b.x)), float(__h${name}(a.y, b.y))}; }
bool __hb${name}2(${P} a, ${P} b) { return __h${name}(a.x, b.x) && __h${name}(a.y, b.y); }`,
)}
${P} __h2div(${P} a, ${P} b) { return a / b; }
${P} operator-(const ${P}& a) { return {-a.x, -a.y}; }
${each('__hneg __habs', (name) => `${P} ${name}2(${P} a) { return {${name}(a.x), ${name}(a.y)}; }`)}
${each('__hmin __hmax', (name) => `${P} ${name}2(${P} a, ${P} b) { return {${name}(a.x, b.x), ${name}(a.y, b.y)}; }`)}
${each(`${UNARY} rcp`, (name) => `${P} h2${name}(${P} a) { return {h${name}(a.x), h${name}(a.y)}; }`)}
${P} __hfma2(${P} a, ${P} b, ${P} c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
${each('rn rd ru', (mode) => `int __${word}2int_${mode}(${H} a) { return __float2int_${mode}(a); }`)}
typedef ${P} ${alias};`;

const FUNCTIONS = `__h(add|sub|mul|div|fma|neg|abs|min|max|${Object.keys(COMPARISONS).join('|')}|isnan|isinf)(_rn|_sat|_relu)?|h(${UNARY.replaceAll(' ', '|')}|rcp)`;

export const narrow: readonly Library[] = [
  { trigger: /^(half|__half)$|^__\w+2half/, headers: ['cuda_fp16.h'], source: 'typedef __half half, nv_half;' },
  { trigger: /bfloat16/, headers: ['cuda_bf16.h'], source: 'typedef __nv_bfloat16 nv_bfloat16;' },
  { trigger: new RegExp(`^(${FUNCTIONS})$`), source: scalars('__half') + scalars('__nv_bfloat16') },
  { trigger: /half2($|2|_|int_r)/, headers: ['cuda_fp16.h'], source: pairs('__half', 'half', 'half2') },
  {
    trigger: /bfloat162($|2|_|int_r)/,
    headers: ['cuda_bf16.h'],
    source: pairs('__nv_bfloat16', 'bfloat16', 'nv_bfloat162'),
  },
];
