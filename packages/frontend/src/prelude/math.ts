// CUDA's math API. Each call is a primitive, named for the double-precision C function that has its derivative rule.
import {
  BIT_CAST,
  FROM_INTEGER,
  PERMUTE_BYTES,
  TO_INTEGER,
  at,
  reinterpret,
  type Primitive,
  type ScalarName,
  type Support,
} from '@kerngrad/ir';
import { convertValue } from '../lower/conversions';
import { constantOf } from '../lower/literals';
import { value } from '../lower/values';
import { irType } from '../semantics/layout';
import type { IntrinsicOverload } from '../semantics/scope';
import {
  BOOL,
  DOUBLE,
  FLOAT,
  INT,
  LONG,
  SIZE,
  UNSIGNED,
  alike,
  commonArithmetic,
  isArithmetic,
  isFloating,
  isHalf,
  promoted,
  scalarType,
  type CType,
} from '../semantics/types';
import { fixed, names, operation, primitive, type Intrinsics } from './define';
import quotientCode from './support/quotient.cuh';

const LONG_LONG = scalarType('long long');
const UNSIGNED_LONG_LONG = scalarType('unsigned long long');
const HALF = scalarType('__half');
const BFLOAT = scalarType('__nv_bfloat16');

/** In a signature `x` is the function's floating-point type, and the last letter is the result. */
const LETTERS: Readonly<Record<string, CType>> = {
  f: FLOAT,
  d: DOUBLE,
  i: INT,
  u: UNSIGNED,
  l: LONG,
  L: LONG_LONG,
  U: UNSIGNED_LONG_LONG,
  b: BOOL,
  h: HALF,
  B: BFLOAT,
  s: scalarType('short'),
  S: scalarType('unsigned short'),
};

/** How a call differs from that of the C library's function for its types. */
type Form = Pick<Primitive, 'spelling' | 'approximate'>;

function overload(name: string, signature: string, real = FLOAT, form: Form = {}): IntrinsicOverload {
  const types = [...signature].map((letter) => LETTERS[letter] ?? real);
  return operation({ kind: 'primitive', name, effect: 'none', ...form }, types.slice(0, -1), at(types, -1));
}

/** Functions that C has in both precisions, as `sin` and `sinf`. */
const BOTH_PRECISIONS: Readonly<Record<string, string>> = {
  xx: `sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinpi cospi exp exp2 exp10 expm1 log log2 log10 log1p
       logb sqrt rsqrt cbrt rcbrt fabs floor ceil trunc round rint nearbyint erf erfc erfinv erfcinv erfcx normcdf
       normcdfinv lgamma tgamma j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1`,
  xxx: 'pow atan2 hypot rhypot fmin fmax fmod remainder fdim copysign nextafter',
  xxxx: 'fma norm3d rnorm3d',
  xxxxx: 'norm4d rnorm4d',
  xix: 'ldexp scalbn',
  xlx: 'scalbln',
  ixx: 'jn yn',
  xi: 'ilogb',
  xl: 'lrint lround',
  xL: 'llrint llround',
};

/** C++ computes in float only if every floating-point argument is one. */
function byArguments(signature: string, make: (real: CType) => IntrinsicOverload): Intrinsics[number][1] {
  return (types) => {
    const reals = types.filter((_, i) => signature[i] === 'x');
    if (!reals.every(isArithmetic)) return [make(FLOAT), make(DOUBLE)];
    return [make(reals.every((type) => alike(type, FLOAT) || isHalf(type)) ? FLOAT : DOUBLE)];
  };
}

/** CUDA has no overloads of these for float. */
const ONLY_DOUBLE = names('rhypot norm3d rnorm3d norm4d rnorm4d');

const bothPrecisions: Intrinsics = Object.entries(BOTH_PRECISIONS).flatMap(([signature, list]) =>
  names(list).flatMap((name): Intrinsics => [
    ONLY_DOUBLE.includes(name)
      ? fixed(name, overload(name, signature, DOUBLE))
      : [name, byArguments(signature, (real) => overload(name, signature, real))],
    [`${name}f`, () => [overload(name, signature)]],
  ]),
);

const classifiers: Intrinsics = names('isnan isinf isfinite signbit').map((name) => [
  name,
  byArguments('xb', (real) => overload(name, 'xb', real)),
]);

/** Takes arguments of any arithmetic types as they are, and computes in their common type. */
function inCommonType(arity: number, integer: string, real: string): Intrinsics[number][1] {
  const overloads = (given: readonly CType[]): IntrinsicOverload[] => {
    if (given.length !== arity) return [];
    // A struct may convert to a number, as PyTorch's `Half` does.
    if (!given.every(isArithmetic))
      return [INT, UNSIGNED, LONG, SIZE, FLOAT, DOUBLE].flatMap((type) => overloads(given.map(() => type)));
    const parameters = given.map((each) => (isHalf(each) ? FLOAT : promoted(each)));
    const type = parameters.reduce(commonArithmetic);
    const signature = Array.from({ length: arity }, () => type);
    const inner = primitive(isFloating(type) ? real : integer, undefined, signature, type);
    const lower: IntrinsicOverload['lower'] = (cx, operands) =>
      inner.lower(
        cx,
        operands.map((operand, i) => convertValue(cx, value(at(parameters, i), operand), type).operand),
        false,
      );
    return [{ parameters, lower }];
  };
  return overloads;
}

const generic: Intrinsics = [
  ['abs', inCommonType(1, 'abs', 'fabs')],
  ['min', inCommonType(2, 'min', 'fmin')],
  ['max', inCommonType(2, 'max', 'fmax')],
];

const ROUNDINGS = names('rn rz ru rd');

const approximations: Intrinsics = names('sin cos tan tanh exp exp10 log log2 log10 pow').map((name) =>
  fixed(`__${name}f`, overload(name, name === 'pow' ? 'fff' : 'ff', FLOAT, { approximate: true })),
);

/** [spelling, name, signature] */
const SPECIAL: readonly (readonly [string, string, string])[] = [
  ...ROUNDINGS.flatMap((mode) => [
    ...Object.entries({ add: 'xxx', sub: 'xxx', mul: 'xxx', div: 'xxx', rcp: 'xx', sqrt: 'xx' }).flatMap(
      ([name, signature]) =>
        ['f', 'd'].map((letter) => [`__${letter}${name}_${mode}`, name, signature.replaceAll('x', letter)] as const),
    ),
    [`__fmaf_${mode}`, 'fma', 'ffff'] as const,
    [`__fmaf_ieee_${mode}`, 'fma', 'ffff'] as const,
    [`__fma_${mode}`, 'fma', 'dddd'] as const,
  ]),
  ...ROUNDINGS.slice(1).flatMap((mode) =>
    Object.entries({ double2float: 'df', float2half: 'fh', float2bfloat16: 'fB' }).map(
      ([words, signature]) => [`__${words}_${mode}`, 'narrow', signature] as const,
    ),
  ),
  ['__frsqrt_rn', 'rsqrt', 'ff'],
  ['__fdividef', 'div', 'fff'],
  ['fdividef', 'div', 'fff'],
  ['__saturatef', 'saturate', 'ff'],
  ['labs', 'abs', 'll'],
  ['llabs', 'abs', 'LL'],
  ['umin', 'min', 'uuu'],
  ['umax', 'max', 'uuu'],
  ['llmin', 'min', 'LLL'],
  ['llmax', 'max', 'LLL'],
  ['ullmin', 'min', 'UUU'],
  ['ullmax', 'max', 'UUU'],
];

const INTEGER_WORDS = { int: 'i', uint: 'u', ll: 'L', ull: 'U' };

/** Functions on bits and integers, as [spelling, signature]. */
const ON_BITS: readonly (readonly [string, string])[] = [
  ...Object.entries({
    __float_as_int: 'fi',
    __float_as_uint: 'fu',
    __int_as_float: 'if',
    __uint_as_float: 'uf',
    __double_as_longlong: 'dL',
    __longlong_as_double: 'Ld',
    __half_as_short: 'hs',
    __half_as_ushort: 'hS',
    __short_as_half: 'sh',
    __ushort_as_half: 'Sh',
    __bfloat16_as_short: 'Bs',
    __bfloat16_as_ushort: 'BS',
    __short_as_bfloat16: 'sB',
    __ushort_as_bfloat16: 'SB',
    __clz: 'ii',
    __clzll: 'Li',
    __brev: 'uu',
    __brevll: 'UU',
    __mul24: 'iii',
    __umul24: 'uuu',
    __mulhi: 'iii',
    __umulhi: 'uuu',
    __mul64hi: 'LLL',
    __umul64hi: 'UUU',
    __sad: 'iiuu',
    __usad: 'uuuu',
    __byte_perm: 'uuuu',
    __funnelshift_l: 'uuuu',
    __funnelshift_r: 'uuuu',
  }),
  ...ROUNDINGS.flatMap((mode) =>
    Object.entries(INTEGER_WORDS).flatMap(([word, letter]) => [
      [`__float2${word}_${mode}`, `f${letter}`] as const,
      [`__double2${word}_${mode}`, `d${letter}`] as const,
      [`__${word}2float_${mode}`, `${letter}f`] as const,
      [`__${word}2double_${mode}`, `${letter}d`] as const,
    ]),
  ),
];

/** Passes know the conversions by their kind. The other functions go by their own names. */
function nameOnBits(spelling: string): string {
  if (spelling.includes('_as_')) return BIT_CAST;
  if (spelling === '__byte_perm') return PERMUTE_BYTES;
  if (/^__(float|double)2/.test(spelling)) return TO_INTEGER;
  return /2(float|double)_r.$/.test(spelling) ? FROM_INTEGER : spelling;
}

/** A function that puts each of its arguments at an offset, and reads its result at 0. */
const reinterpreting = (name: string, from: CType, offsets: readonly number[], to: CType) =>
  fixed(name, {
    parameters: offsets.map(() => from),
    lower({ b }, operands) {
      const parts = operands.map((operand, i) => ({ offset: at(offsets, i), operand }));
      return value(to, reinterpret(b, parts, irType(to)));
    },
  });

const wordsOfDoubles: Intrinsics = [
  reinterpreting('__double2hiint', DOUBLE, [-4], INT),
  reinterpreting('__double2loint', DOUBLE, [0], INT),
  reinterpreting('__hiloint2double', INT, [4, 0], DOUBLE),
];

/** Conversions that round to nearest, as a cast does. */
const CASTS: readonly (readonly [string, ScalarName, ScalarName])[] = [
  ['__double2float_rn', 'double', 'float'],
  ...(
    [
      ['half', '__half'],
      ['bfloat16', '__nv_bfloat16'],
    ] as const
  ).flatMap(([word, type]) => [
    [`__${word}2float`, type, 'float'] as const,
    [`__float2${word}`, 'float', type] as const,
    [`__float2${word}_rn`, 'float', type] as const,
    [`__double2${word}`, 'double', type] as const,
  ]),
];

const casts: Intrinsics = CASTS.map(([name, from, to]) =>
  fixed(name, {
    parameters: [scalarType(from)],
    lower: (cx, operands) => convertValue(cx, value(scalarType(from), at(operands, 0)), scalarType(to)),
  }),
);

const nonFinite: Intrinsics = Object.entries({ huge_val: Infinity, inf: Infinity, nan: NaN }).flatMap(
  ([word, number]) =>
    [DOUBLE, FLOAT].flatMap((type) => {
      const name = type === FLOAT ? `${word}f` : word;
      const overloads = (parameters: readonly CType[]) => [{ parameters, lower: () => constantOf(type, number) }];
      return (word === 'nan' ? [name, `__builtin_${name}`] : [`__builtin_${name}`]).map(
        (each) => [each, overloads] as const,
      );
    }),
);

const QUOTIENT: Support = { name: 'quotient', code: quotientCode.trimEnd() };

/** What `remquo` writes through its pointer. */
const quotient = fixed(
  '__kerngrad_quotient',
  ...[FLOAT, DOUBLE].map((type) =>
    operation(
      { kind: 'primitive', name: 'quotient', spelling: 'kerngrad::quotient', effect: 'none', support: QUOTIENT },
      [type, type],
      INT,
    ),
  ),
);

/** What `namespace std` has too. */
export const standardMath: Intrinsics = [...bothPrecisions, ...classifiers, at(generic, 0)];

/** These give an `int` in CUDA, and an `unsigned` in HIP. */
export const bitCounts = (isHip: boolean): Intrinsics =>
  Object.entries({ __popc: 'u', __popcll: 'U', __ffs: 'i', __ffsll: 'L' }).map(([spelling, parameter]) => [
    spelling,
    () => [overload(spelling, parameter + (isHip ? 'u' : 'i'), FLOAT, { spelling })],
  ]);

export const cudaMath: Intrinsics = [
  ...generic.slice(1),
  ...SPECIAL.map(([spelling, name, signature]): Intrinsics[number] => [
    spelling,
    () => [overload(name, signature, FLOAT, { spelling })],
  ]),
  ...ON_BITS.map(([spelling, signature]): Intrinsics[number] => [
    spelling,
    () => [overload(nameOnBits(spelling), signature, FLOAT, { spelling })],
  ]),
  ...approximations,
  ...casts,
  ...wordsOfDoubles,
  ...nonFinite,
  quotient,
];
