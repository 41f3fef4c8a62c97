// What nvcc 13 says of itself in C++17, with GCC 12 as its host compiler on x86-64 Linux.
import type { Definitions } from './macro';

/** Reads `NAME=VALUE` words. A name alone is defined as 1. */
export function definitionsOf(words: string): Definitions {
  const pairs = words
    .trim()
    .split(/\s+/)
    .map((word) => word.split('='));
  // Without a prototype, so that a name such as `constructor` is not found.
  return Object.setPrototypeOf(Object.fromEntries(pairs.map(([name, value = '1']) => [name, value])), null);
}

/** These differ from one installation to the next. */
export const VERSIONS = definitionsOf(`
  __cplusplus=201703L __CUDACC_VER_MAJOR__=13 __CUDACC_VER_MINOR__=0 __CUDACC_VER_BUILD__=88 CUDART_VERSION=13000
  __CUDA_API_VER_MAJOR__=13 __CUDA_API_VER_MINOR__=0 __CUDART_API_VERSION=13000
  __GNUC__=12 __GNUG__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 __GXX_ABI_VERSION=1017
  __GLIBC__=2 __GLIBC_MINOR__=36 __GLIBCXX__=20220819 _GLIBCXX_RELEASE=12`);

const NVCC = definitionsOf(`
  __CUDACC__ __NVCC__ __NVCC_DIAG_PRAGMA_SUPPORT__ __CUDACC_DEVICE_ATOMIC_BUILTINS__ CUDA_DOUBLE_MATH_FUNCTIONS
  __CUDA_RUNTIME_H__= __CUDA_RUNTIME_API_H__= __VECTOR_TYPES_H__= __VECTOR_FUNCTIONS_H__= __DRIVER_TYPES_H__=
  __HOST_DEFINES_H__= __DEVICE_FUNCTIONS_H__= __DEVICE_LAUNCH_PARAMETERS_H__= __MATH_FUNCTIONS_H__=`);

const PLATFORM = definitionsOf(`
  __STDC__ __STDC_HOSTED__ __STDC_IEC_559__ __GCC_IEC_559=2 __FLT_EVAL_METHOD__=0 __FINITE_MATH_ONLY__=0
  __EXCEPTIONS __GXX_RTTI __GXX_EXPERIMENTAL_CXX0X__ _GNU_SOURCE _GLIBCXX_USE_CXX11_ABI
  __linux__ __linux __gnu_linux__ __unix__ __unix __ELF__ __x86_64__ __x86_64 __amd64__ __amd64 __MMX__ __SSE__ __SSE2__
  __LP64__ _LP64 __WORDSIZE=64 __CHAR_BIT__=8 __BIGGEST_ALIGNMENT__=16
  __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412 __BYTE_ORDER__=1234
  __FLOAT_WORD_ORDER__=1234 __LITTLE_ENDIAN=1234 __BIG_ENDIAN=4321 __PDP_ENDIAN=3412 __BYTE_ORDER=1234
  __FLOAT_WORD_ORDER=1234 LITTLE_ENDIAN=1234 BIG_ENDIAN=4321 PDP_ENDIAN=3412 BYTE_ORDER=1234
  __SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG__=8 __SIZEOF_LONG_LONG__=8 __SIZEOF_INT128__=16 __SIZEOF_FLOAT__=4
  __SIZEOF_DOUBLE__=8 __SIZEOF_LONG_DOUBLE__=16 __SIZEOF_POINTER__=8 __SIZEOF_SIZE_T__=8 __SIZEOF_PTRDIFF_T__=8
  __SIZEOF_WCHAR_T__=4 __SCHAR_WIDTH__=8 __SHRT_WIDTH__=16 __INT_WIDTH__=32 __LONG_WIDTH__=64 __LONG_LONG_WIDTH__=64
  __SIZE_WIDTH__=64 __PTRDIFF_WIDTH__=64 __INTPTR_WIDTH__=64 __INTMAX_WIDTH__=64
  __SCHAR_MAX__=0x7f __SHRT_MAX__=0x7fff __INT_MAX__=0x7fffffff __LONG_MAX__=0x7fffffffffffffffL
  __LONG_LONG_MAX__=0x7fffffffffffffffLL __SIZE_MAX__=0xffffffffffffffffUL __PTRDIFF_MAX__=0x7fffffffffffffffL
  __INTPTR_MAX__=0x7fffffffffffffffL __UINTPTR_MAX__=0xffffffffffffffffUL __INT32_MAX__=0x7fffffff
  __UINT32_MAX__=0xffffffffU __INT64_MAX__=0x7fffffffffffffffL __UINT64_MAX__=0xffffffffffffffffUL`);

const LANGUAGE_FEATURES = definitionsOf(`
  aggregate_bases=201603 aggregate_nsdmi=201304 alias_templates=200704 aligned_new=201606 attributes=200809
  binary_literals=201304 capture_star_this=201603 constexpr=201603 decltype=200707 decltype_auto=201304
  deduction_guides=201703 delegating_constructors=200604 digit_separators=201309 enumerator_attributes=201411
  exceptions=199711 fold_expressions=201603 generic_lambdas=201304 guaranteed_copy_elision=201606 hex_float=201603
  if_constexpr=201606 inheriting_constructors=201511 init_captures=201304 initializer_lists=200806
  inline_variables=201606 lambdas=200907 namespace_attributes=201411 nested_namespace_definitions=201411
  noexcept_function_type=201510 nontype_template_args=201411 nontype_template_parameter_auto=201606 nsdmi=200809
  range_based_for=201603 raw_strings=200710 ref_qualifiers=200710 return_type_deduction=201304 rtti=199711
  rvalue_references=200610 sized_deallocation=201309 static_assert=201411 structured_bindings=201606
  template_template_args=201611 threadsafe_static_init=200806 unicode_characters=201411 unicode_literals=200710
  user_defined_literals=200809 variable_templates=201304 variadic_templates=200704 variadic_using=201611
  lib_bool_constant=201505 lib_hypot=201603 lib_integer_sequence=201304 lib_is_invocable=201703
  lib_logical_traits=201510 lib_math_special_functions=201603 lib_type_trait_variable_templates=201510
  lib_void_t=201411`);

export const COMPILER: Definitions = {
  ...VERSIONS,
  ...NVCC,
  ...PLATFORM,
  ...Object.fromEntries(Object.entries(LANGUAGE_FEATURES).map(([name, date]) => [`__cpp_${name}`, `${date}L`])),
};

/** Macros in CUDA's headers that are keywords to us, so that `#ifndef __device__` must not define them away. */
export const KEYWORD_MACROS: readonly string[] = `
  __host__ __device__ __global__ __shared__ __constant__ __managed__ __forceinline__ __align__ __launch_bounds__
  __grid_constant__ assert`
  .trim()
  .split(/\s+/);

const STANDARD_ATTRIBUTES = definitionsOf(`
  deprecated=201309 fallthrough=201603 likely=201803 unlikely=201803 maybe_unused=201603 nodiscard=201907
  noreturn=200809 no_unique_address=201803`);

const GNU_ATTRIBUTES = definitionsOf(`
  aligned always_inline cold const flatten format hot malloc may_alias noinline nonnull nothrow packed pure
  returns_nonnull unused used vector_size visibility warn_unused_result weak`);

const BUILTINS = definitionsOf(`
  add_overflow addressof assume_aligned bit_cast bswap16 bswap32 bswap64 clz clzl clzll constant_p copysign copysignf
  ctz ctzl ctzll exp expf expect fabs fabsf ffs ffsll fma fmaf fmax fmaxf fmin fminf huge_val huge_valf inf inff
  is_constant_evaluated isfinite isinf isnan launder log logf memcpy memset mul_overflow nan nanf offsetof popcount
  popcountl popcountll prefetch signbit sqrt sqrtf sub_overflow trap unreachable`);

function attributeVersion(spelling: string): string | undefined {
  const name = spelling.replace(/^gnu::|__/g, '');
  return STANDARD_ATTRIBUTES[name] ?? GNU_ATTRIBUTES[name];
}

/** How the compiler answers each of its queries. Nothing stands for 0. */
export const FEATURE_QUERIES = new Map<string, (name: string) => string | undefined>([
  ['__has_attribute', attributeVersion],
  ['__has_cpp_attribute', attributeVersion],
  ['__has_builtin', (name) => BUILTINS[/^__builtin_(\w+)$/.exec(name)?.[1] ?? '']],
]);

/** Names that other compilers, platforms and compiler flags define. */
export const OTHER_COMPILERS =
  /^(__(CUDA|NVCC|NVCOMPILER|HIP|AMD|gfx|GFX|clang|INTEL|PGI|GNUC|APPLE|MINGW|aarch64|arm|ARM|powerpc|cpp_|has_)|_(MSC|MSVC|WIN|M_)|HIP_VERSION)/;
