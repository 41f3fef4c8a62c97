// Expressions that the front end's prelude, the CPU runner's stand-ins and CUDA's own headers must agree on.
// They may use the doubles a and b, and the same two numbers as floats f and g, halves h and k and bfloat16s p and q.

const words = (text: string) => text.trim().split(/\s+/);
const cross = (list: string, write: (word: string) => string | readonly string[]) => words(list).flatMap(write);

export const INCLUDES =
  words(`algorithm cmath limits type_traits cuda_fp16.h cuda_bf16.h cuComplex.h cooperative_groups.h
  cuda/cmath cuda/functional cuda/std/cmath cuda/std/complex cuda/std/limits cuda/std/type_traits thrust/complex.h
  thrust/functional.h`);

export const VARIABLES = `const float f = a, g = b;
  const __half h = __double2half(a), k = __double2half(b);
  const __nv_bfloat16 p = __double2bfloat16(a), q = __double2bfloat16(b);
  const __half2 hk = __halves2half2(h, k), kh = __halves2half2(k, h);
  const __nv_bfloat162 pq = __halves2bfloat162(p, q), qp = __halves2bfloat162(q, p);`;

const ORDINARY = [0.3, -0.7, 1, 2.5, -3.5, 7.001];
const EXTREME = [0, -0, 300, -300, 40000, 1e10, -1e10, 1e-6, 1e30, Infinity, -Infinity, NaN];
const pairsOf = (numbers: readonly number[]) => numbers.flatMap((a) => numbers.map((b) => [a, b] as const));

const LIMITED = ['bool', 'char', 'unsigned char', 'short', 'int', 'unsigned', 'long', 'unsigned long long', 'float']
  .concat('double', '__half', '__nv_bfloat16', 'const float', 'volatile double', 'const volatile int', 'const __half')
  .flatMap((type) => [`std::numeric_limits<${type}>`, `cuda::std::numeric_limits<${type}>`]);

const limits = LIMITED.flatMap((type) =>
  cross(
    `min() max() lowest() epsilon() round_error() denorm_min() infinity() quiet_NaN() is_specialized is_signed is_integer
     is_exact is_bounded is_iec559 has_infinity has_quiet_NaN radix digits digits10 max_digits10 min_exponent max_exponent
     min_exponent10 max_exponent10`,
    (member) => `${type}::${member}`,
  ),
);

const traits = cross('std cuda::std', (std) => [
  ...cross('is_floating_point is_integral is_arithmetic is_signed is_unsigned', (trait) =>
    ['bool', 'char', 'const unsigned', 'volatile float', '__half'].map((type) => `${std}::${trait}_v<${type}>`),
  ),
  ...cross('make_signed_t make_unsigned_t', (trait) =>
    ['char', 'short', 'unsigned', 'long', 'long long', 'unsigned long long'].map(
      (type) => `${std}::${trait}<${type}>(-1)`,
    ),
  ),
  `${std}::is_const_v<${std}::make_unsigned_t<const int>>`,
]);

const narrow = (word: string, x: string, y: string, pair: string, swapped: string) => [
  ...cross('eq ne lt le gt ge equ neu ltu leu gtu geu', (name) => [
    `__h${name}(${x}, ${y})`,
    `__h${name}2(${pair}, ${swapped}).x`,
    `__hb${name}2(${pair}, ${swapped})`,
    `__h${name}2_mask(${pair}, ${swapped})`,
  ]),
  ...cross('== != < <= > >= + - * /', (operator) => `${x} ${operator} ${y}`),
  ...cross(
    'add sub mul div add_rn add_sat sub_sat mul_sat max min max_nan min_nan',
    (name) => `__h${name}(${x}, ${y})`,
  ),
  ...cross(
    '__hadd2 __hsub2 __hmul2 __h2div __hmax2 __hmin2 __hadd2_sat __hmax2_nan',
    (name) => `${name}(${pair}, ${swapped}).y`,
  ),
  ...cross('__hneg __habs __hisnan __hisinf', (name) => `${name}(${x})`),
  ...cross('rn rz ru rd', (mode) => `__float2${word}_${mode}(f)`),
  ...cross(`__low2float __high2float __low2${word} __high2${word}`, (name) => `${name}(${pair})`),
  ...['signed char', 'unsigned char', 'short', 'unsigned short', 'int', 'unsigned', 'long long', 'bool'].map(
    (type) => `(${type})${x}`,
  ),
  ...cross('short ushort int uint ll ull', (name) => [`__${word}2${name}_rz(${x})`]),
  ...cross('rn rz ru rd', (mode) =>
    word === 'half' ? [`__int2half_${mode}(-70001)`, `__ushort2half_${mode}(4099)`] : [],
  ),
];

const extrema = cross('cuda::maximum cuda::minimum thrust::maximum thrust::minimum', (name) => [
  `${name}<>()(f, g)`,
  `${name}<>()(f, b)`,
  `${name}<float>()(a, b)`,
  `${name}<int>()(2.5f, 1.5f)`,
]);

const OF_ONE = `fabs sqrt cbrt exp exp2 expm1 log log2 log10 log1p logb sin cos tan asin acos atan sinh cosh tanh asinh acosh
  atanh lgamma tgamma ceil floor trunc round rint nearbyint`;
const OF_TWO = 'pow atan2 hypot fmin fmax copysign';

const narrowMath = [
  ...cross(`${OF_ONE} abs isnan`, (name) => [`cuda::std::${name}(h)`, `cuda::std::${name}(p)`]),
  ...cross(OF_TWO, (name) => [`cuda::std::${name}(h, k)`, `cuda::std::${name}(p, q)`]),
  'cuda::std::hypot(h, k, h)',
  'cuda::std::ldexp(h, 2)',
];

const complex = cross('thrust cuda::std', (space) => {
  const z = `${space}::complex<double>(a, b)`;
  const w = `${space}::complex<double>(b, 2)`;
  const real = `${space}::complex<double>(a)`;
  const results = [
    ...cross('+ - * /', (operator) => [`${z} ${operator} ${w}`, `${z} ${operator} b`, `b ${operator} ${z}`]),
    ...cross('exp log sqrt sin cos conj', (name) => `${name}(${z})`),
    // On the branch cut, the sign of a zero picks the side.
    ...cross('sqrt log', (name) => [
      `${name}(0.1 - ${real})`,
      `${name}(conj(${real}) + 0.1)`,
      `${name}(${real} * -2.0)`,
    ]),
  ];
  return [
    ...results.flatMap((result) => [`(${result}).real()`, `(${result}).imag()`]),
    ...cross('abs arg norm', (name) => `${name}(${z})`),
  ];
});

export interface Group {
  readonly name: string;
  readonly expressions: readonly string[];
  readonly points: readonly (readonly [number, number])[];
  /** Relative to the larger of the value and 1. */
  readonly tolerance: number;
}

/** These have values on the host too. */
export const GROUPS: readonly Group[] = [
  { name: 'limits', expressions: [...limits, ...traits], points: [[0, 0]], tolerance: 0 },
  {
    name: 'exact',
    expressions: [
      ...narrow('half', 'h', 'k', 'hk', 'kh'),
      ...narrow('bfloat16', 'p', 'q', 'pq', 'qp'),
      ...extrema,
      ...cross('std::min std::max', (name) => `${name}(f, g)`),
      'cuda::ceil_div(short(7), short(2))',
      'cuda::ceil_div(7u, 2)',
    ],
    points: pairsOf([...ORDINARY, ...EXTREME]),
    tolerance: 0,
  },
  { name: 'narrow_math', expressions: narrowMath, points: pairsOf(ORDINARY), tolerance: 0 },
  {
    name: 'rounded',
    expressions: [
      ...complex,
      ...cross(
        'cuCadd cuCsub cuCmul cuCdiv',
        (name) => `${name}(make_cuDoubleComplex(a, b), make_cuDoubleComplex(b, 2)).y`,
      ),
      'cuCabs(make_cuDoubleComplex(a, b))',
      'std::hypot(a, b, a)',
      'std::hypot(1, 2, 3)',
    ],
    points: pairsOf(ORDINARY),
    tolerance: 1e-13,
  },
];

const BLOCK = 'cooperative_groups::this_thread_block()';
const TILE = `cooperative_groups::tiled_partition<8>(${BLOCK})`;

/** Generated code calls most of these by name, so only their types can differ. */
export const TYPED: readonly string[] = [
  ...cross(`${OF_ONE} erf erfc ilogb lrint llrint lround llround isnan isinf isfinite signbit`, (name) =>
    cross('f a 2', (x) => [`${name}(${x})`, `std::${name}(${x})`]),
  ),
  ...cross(
    'rsqrt rcbrt exp10 sinpi cospi erfinv erfcinv erfcx normcdf normcdfinv j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1',
    (name) => [`${name}(f)`, `${name}(a)`, `${name}f(a)`],
  ),
  ...cross(`${OF_TWO} fmod remainder fdim nextafter rhypot`, (name) =>
    ['f, g', 'f, b', 'f, 2', '2, 3'].map((given) => `${name}(${given})`),
  ),
  ...cross('fma norm3d rnorm3d std::hypot', (name) => [`${name}(f, g, f)`, `${name}(f, b, f)`, `${name}(f, 2, f)`]),
  ...cross('norm4d rnorm4d norm4df', (name) => `${name}(f, g, f, g)`),
  ...cross('ldexp scalbn scalbln', (name) => [`${name}(f, 2)`, `${name}(a, 2)`, `${name}(2, 2)`]),
  ...cross('jn yn', (name) => [`${name}(2, f)`, `${name}(2, a)`]),
  ...cross('min max', (name) =>
    ['f, g', 'f, b', '1, 2u', '1L, 2ul', '1LL, 2LL', 'short(1), short(2)'].map((given) => `${name}(${given})`),
  ),
  ...cross('f a 1 1L 1LL short(1)', (x) => [`abs(${x})`, `std::abs(${x})`]),
  ...cross('__popc __popcll __clz __clzll __ffs __ffsll __brev __brevll', (name) => `${name}(1)`),
  ...cross('__mul24 __umul24 __mulhi __umulhi __mul64hi __umul64hi umin llmax ullmin', (name) => `${name}(1, 2)`),
  ...cross('int uint ll ull', (word) => [`__float2${word}_rn(f)`, `__double2${word}_rd(a)`, `__${word}2float_ru(1)`]),
  ...cross('hsqrt hrsqrt hrcp hexp hlog htanh hfloor hrint', (name) => [`${name}(h)`, `${name}(p)`]),
  ...cross('__ballot_sync __any_sync __all_sync __match_any_sync __reduce_add_sync', (name) => `${name}(~0u, 1)`),
  ...cross('f a h 1u 1LL short(1)', (x) => `__shfl_xor_sync(~0u, ${x}, 1)`),
  ...cross('size() thread_rank() num_threads()', (member) => [
    `${BLOCK}.${member}`,
    `${TILE}.${member}`,
    `cooperative_groups::this_grid().${member}`,
    `cooperative_groups::tiled_partition(${BLOCK}, 4).${member}`,
  ]),
  ...cross('meta_group_rank() meta_group_size() ballot(1) any(1) shfl(f,1)', (member) => `${TILE}.${member}`),
  '__syncthreads_count(1)',
  'threadIdx.x',
  'warpSize',
];

/** Their sizes and alignments must agree. */
export const LAID_OUT: readonly string[] = [
  ...cross('char uchar short ushort int uint long ulong longlong ulonglong float double', (name) =>
    [1, 2, 3, 4].map((length) => name + length),
  ),
  ...words('dim3 __half2 __nv_bfloat162 cuComplex cuDoubleComplex thrust::complex<float> cuda::std::complex<double>'),
];
