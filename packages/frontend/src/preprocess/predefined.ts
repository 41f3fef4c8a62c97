import { COMPILER, definitionsOf } from './compiler';
import type { Definitions } from './macro';

const FLOAT_INFINITY = '__builtin_huge_valf()';
const FLOAT_NAN = '__builtin_nanf("")';

/** What we read in place of the compiler's own words. */
const STAND_INS: Definitions = {
  // Fixed, so that the same input gives the same output.
  __DATE__: '"??? ?? ????"',
  __TIME__: '"??:??:??"',
  // Device code can only print these.
  ...Object.fromEntries(['__func__', '__FUNCTION__', '__PRETTY_FUNCTION__'].map((name) => [name, '"?"'])),
  __extension__: '',
  __typeof__: 'decltype',
  __const__: 'const',
  __volatile__: 'volatile',
};

/** Each constant by its name in math.h and in math_constants.h, where it has one. */
const CONSTANTS: readonly (readonly [standard: string, cuda: string, value: number])[] = [
  ['M_E', '', Math.E],
  ['M_LOG2E', 'L2E', Math.LOG2E],
  ['M_LOG10E', 'LGE', Math.LOG10E],
  ['M_LN2', 'LN2', Math.LN2],
  ['M_LN10', 'LNT', Math.LN10],
  ['M_PI', 'PI', Math.PI],
  ['M_PI_2', 'PIO2', Math.PI / 2],
  ['M_PI_4', 'PIO4', Math.PI / 4],
  ['M_1_PI', '', 1 / Math.PI],
  ['M_2_PI', '2_OVER_PI', 2 / Math.PI],
  ['M_2_SQRTPI', '', 2 / Math.sqrt(Math.PI)],
  ['M_SQRT2', 'SQRT_TWO', Math.SQRT2],
  ['M_SQRT1_2', 'SQRT_HALF', Math.SQRT1_2],
  ['', '3PIO4', (3 * Math.PI) / 4],
  ['', 'THIRD', 1 / 3],
  ['', 'L2T', Math.log2(10)],
  ['', 'LG2', Math.log10(2)],
  ['', 'LNPI', Math.log(Math.PI)],
  ['', 'ZERO', 0],
  ['', 'ONE', 1],
];

const literal = (value: number) => (Number.isInteger(value) ? value.toFixed(1) : String(value));

/** From the headers that nvcc includes in every file. */
const IMPLICIT: Definitions = {
  ...Object.fromEntries(
    CONSTANTS.flatMap(([name, , value]) =>
      name
        ? [
            [name, literal(value)],
            [`${name}f`, `${literal(value)}f`],
          ]
        : [],
    ),
  ),
  INFINITY: FLOAT_INFINITY,
  HUGE_VALF: FLOAT_INFINITY,
  HUGE_VAL: '__builtin_huge_val()',
  NAN: FLOAT_NAN,
  MAXFLOAT: '3.40282347e+38f',
  NULL: 'nullptr',
  EXIT_SUCCESS: '0',
  EXIT_FAILURE: '1',
  RAND_MAX: '2147483647',
  CHAR_BIT: '8',
  CHAR_MIN: '(-128)',
  CHAR_MAX: '127',
  SCHAR_MIN: '(-128)',
  SCHAR_MAX: '127',
  UCHAR_MAX: '255',
  SHRT_MIN: '(-32768)',
  SHRT_MAX: '32767',
  USHRT_MAX: '65535',
  INT_MIN: '(-2147483647 - 1)',
  INT_MAX: '2147483647',
  UINT_MAX: '4294967295U',
  LONG_MIN: '(-9223372036854775807L - 1)',
  LONG_MAX: '9223372036854775807L',
  ULONG_MAX: '18446744073709551615UL',
  LLONG_MIN: '(-9223372036854775807LL - 1)',
  LLONG_MAX: '9223372036854775807LL',
  ULLONG_MAX: '18446744073709551615ULL',
  ...definitionsOf(`LONG_BIT=64 WORD_BIT=32 CHAR_WIDTH=8 SHRT_WIDTH=16 INT_WIDTH=32 LONG_WIDTH=64 LLONG_WIDTH=64
    SSIZE_MAX=LONG_MAX FP_NAN=0 FP_INFINITE=1 FP_ZERO=2 FP_SUBNORMAL=3 FP_NORMAL=4`),
};

const FLOAT_LIMITS: Definitions = {
  ...definitionsOf(`FLT_RADIX=2 FLT_EVAL_METHOD=0 FLT_DECIMAL_DIG=9 FLT_MIN_10_EXP=(-37) FLT_MAX_10_EXP=38
    DBL_DECIMAL_DIG=17 DBL_MIN_10_EXP=(-307) DBL_MAX_10_EXP=308`),
  FLT_MANT_DIG: '24',
  FLT_DIG: '6',
  FLT_MIN_EXP: '(-125)',
  FLT_MAX_EXP: '128',
  FLT_MAX: '3.40282347e+38f',
  FLT_MIN: '1.17549435e-38f',
  FLT_TRUE_MIN: '1.40129846e-45f',
  FLT_EPSILON: '1.19209290e-7f',
  DBL_MANT_DIG: '53',
  DBL_DIG: '15',
  DBL_MIN_EXP: '(-1021)',
  DBL_MAX_EXP: '1024',
  DBL_MAX: '1.7976931348623157e+308',
  DBL_MIN: '2.2250738585072014e-308',
  DBL_TRUE_MIN: '4.9406564584124654e-324',
  DBL_EPSILON: '2.2204460492503131e-16',
};

/** GCC has the same limits under names of its own, with no header. */
const GCC_FLOAT_LIMITS: Definitions = Object.fromEntries(
  Object.entries(FLOAT_LIMITS).map(([name, value]) => [`__${name.replace('TRUE_MIN', 'DENORM_MIN')}__`, value]),
);

export const PREDEFINED: Definitions = { ...COMPILER, ...GCC_FLOAT_LIMITS, ...STAND_INS, ...IMPLICIT };

const INTEGER_LIMITS: Definitions = {
  INT8_MIN: 'SCHAR_MIN',
  INT8_MAX: 'SCHAR_MAX',
  UINT8_MAX: 'UCHAR_MAX',
  INT16_MIN: 'SHRT_MIN',
  INT16_MAX: 'SHRT_MAX',
  UINT16_MAX: 'USHRT_MAX',
  INT32_MIN: 'INT_MIN',
  INT32_MAX: 'INT_MAX',
  UINT32_MAX: 'UINT_MAX',
  INT64_MIN: 'LONG_MIN',
  INT64_MAX: 'LONG_MAX',
  UINT64_MAX: 'ULONG_MAX',
  SIZE_MAX: 'ULONG_MAX',
  UINTPTR_MAX: 'ULONG_MAX',
  INTPTR_MAX: 'LONG_MAX',
  INTPTR_MIN: 'LONG_MIN',
  PTRDIFF_MAX: 'LONG_MAX',
  PTRDIFF_MIN: 'LONG_MIN',
  INTMAX_MAX: 'LONG_MAX',
  INTMAX_MIN: 'LONG_MIN',
  UINTMAX_MAX: 'ULONG_MAX',
  ...Object.fromEntries(['INT8', 'UINT8', 'INT16', 'UINT16'].map((name) => [`${name}_C(c)`, 'c'])),
  'INT32_C(c)': 'c',
  'UINT32_C(c)': 'c ## U',
  'INT64_C(c)': 'c ## L',
  'UINT64_C(c)': 'c ## UL',
};

const CUDA_CONSTANTS: Definitions = {
  ...Object.fromEntries(
    CONSTANTS.filter(([, name]) => name).flatMap(([, name, value]) => [
      [`CUDART_${name}`, literal(value)],
      [`CUDART_${name}_F`, `${literal(value)}f`],
    ]),
  ),
  CUDART_SQRT_2_OVER_PI_F: '0.797884561f',
  CUDART_SQRT_2OPI: '7.9788456080286536e-1',
  CUDART_SQRT_2PI: '2.5066282746310007',
  CUDART_INF_F: FLOAT_INFINITY,
  CUDART_INF: '__builtin_huge_val()',
  CUDART_NAN_F: FLOAT_NAN,
  CUDART_NAN: '__builtin_nan("")',
  CUDART_NEG_ZERO_F: '(-0.0f)',
  CUDART_NEG_ZERO: '(-0.0)',
  CUDART_MAX_NORMAL_F: '3.40282347e+38f',
  CUDART_NORM_HUGE_F: '3.40282347e+38f',
  CUDART_MIN_DENORM_F: '1.40129846e-45f',
};

/** What PyTorch's headers define for kernels. */
const TORCH_MACROS: Definitions = {
  'CUDA_KERNEL_LOOP_TYPE(i, n, Index)':
    'for (long i##_wide = (long)blockIdx.x * blockDim.x + threadIdx.x; i##_wide < (n); i##_wide += blockDim.x * gridDim.x) ' +
    'if (Index i = i##_wide; false) {} else',
  'CUDA_KERNEL_LOOP(i, n)': 'CUDA_KERNEL_LOOP_TYPE(i, n, int)',
  C10_HOST_DEVICE: '__host__ __device__',
  C10_DEVICE: '__device__',
  C10_HOST: '__host__',
  C10_ALWAYS_INLINE: 'inline',
  C10_RESTRICT: '__restrict__',
  C10_WARP_SIZE: '32',
  'C10_LAUNCH_BOUNDS_1(threads)': '__launch_bounds__(threads)',
  'C10_LAUNCH_BOUNDS_2(threads, blocks)': '__launch_bounds__(threads, blocks)',
  'C10_LIKELY(condition)': '(condition)',
  'C10_UNLIKELY(condition)': '(condition)',
  'CUDA_KERNEL_ASSERT(condition)': 'assert(condition)',
};

const EIGEN_MACROS: Definitions = {
  EIGEN_DEVICE_FUNC: '__host__ __device__',
  EIGEN_STRONG_INLINE: 'inline',
  EIGEN_ALWAYS_INLINE: 'inline',
  EIGEN_MAKE_ALIGNED_OPERATOR_NEW: '',
};

const narrowTypes = (...names: string[]): Definitions =>
  definitionsOf(names.map((name) => `__CUDA_${name}_H__= __CUDA_${name}_TYPES_EXIST__=`).join(' '));

const libraryVersion = (name: string, version: number): Definitions =>
  definitionsOf(`${name}_VERSION=${version} ${name}_MAJOR_VERSION=3 ${name}_MINOR_VERSION=0`);

export interface HeaderMacros {
  /** The headers that define them, themselves or through others. */
  readonly headers: RegExp;
  readonly definitions: Definitions;
  /** Whether code that uses these names can mean nothing else. `#ifndef` still sees them only after their header. */
  readonly isExpected?: boolean;
  /** Whether only some of those headers define them. */
  readonly isTentative?: boolean;
}

const anyOf = (...patterns: string[]) => new RegExp(`^(${patterns.join('|')})$`);

/** NVIDIA's C++ libraries. All but their smallest headers bring in the limits and every narrow type. */
const CCCL = 'cooperative_groups.*|(cuda|cub|thrust)/(?!version|std/(version|cstd|cfloat|climits)).*';
const USES_STDINT = 'array|atomic|chrono|functional|memory|mutex|random|string|thread|(io|o|i|f|s)stream';

/** Macros of headers that a file has to include. */
export const HEADER_MACROS: readonly HeaderMacros[] = [
  { headers: anyOf('float.h', '(cuda/std/)?cfloat', CCCL), definitions: FLOAT_LIMITS, isExpected: true },
  {
    headers: anyOf('(stdint|inttypes|cuda).h', '(cuda/std/)?cstdint', 'cinttypes', USES_STDINT, CCCL),
    definitions: INTEGER_LIMITS,
    isExpected: true,
  },
  { headers: anyOf('math_constants.h'), definitions: CUDA_CONSTANTS, isExpected: true },
  { headers: anyOf('math_constants.h'), definitions: { __MATH_CONSTANTS_H__: '' } },
  { headers: anyOf('cuda.h', '(ATen|c10)/cuda/.*'), definitions: { CUDA_VERSION: 'CUDART_VERSION' }, isExpected: true },
  { headers: anyOf('cuda_fp16.h'), definitions: narrowTypes('FP16') },
  { headers: anyOf('cuda_bf16.h', 'mma.h', 'cublas.*'), definitions: narrowTypes('FP16', 'BF16') },
  { headers: anyOf('cuda_fp8.h'), definitions: narrowTypes('FP16', 'BF16', 'FP8') },
  { headers: anyOf('cuda_fp4.h', CCCL), definitions: narrowTypes('FP16', 'BF16', 'FP8', 'FP6', 'FP4') },
  { headers: anyOf('cuComplex.h', 'cublas.*', 'cufft.*'), definitions: { CU_COMPLEX_H_: '' } },
  { headers: anyOf('cooperative_groups.*', 'cub/cub.cuh'), definitions: { _COOPERATIVE_GROUPS_H_: '' } },
  { headers: anyOf('cooperative_groups.*', '(cuda|cub|thrust)/.*'), definitions: libraryVersion('CCCL', 3000001) },
  { headers: anyOf('cub/.*', 'thrust/(?!version).*'), definitions: libraryVersion('CUB', 300001) },
  { headers: anyOf('thrust/.*', 'cub/cub.cuh'), definitions: libraryVersion('THRUST', 300001) },
  { headers: anyOf('(eigen3/)?Eigen/.*'), definitions: EIGEN_MACROS, isTentative: true },
  { headers: anyOf('(torch|ATen|c10)/.*'), definitions: TORCH_MACROS, isTentative: true },
];
