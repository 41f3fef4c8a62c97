// `numeric_limits`. That of `cuda::std` knows the 16-bit floats; that of `std` gives zeros for them, as for any class.
import { each } from './library';

interface Facts {
  readonly flags: Readonly<Record<string, string | boolean>>;
  readonly numbers: Readonly<Record<string, string | number>>;
  readonly values: Readonly<Record<string, string | number>>;
}

/** The members of the limits of `T`. What `facts` leaves out is false or zero. */
const members = (T: string, { flags, numbers, values }: Facts) => `
  ${each(
    'is_specialized is_signed is_integer is_exact is_bounded is_iec559 has_infinity has_quiet_NaN',
    (name) => `static constexpr bool ${name} = ${flags[name] ?? false};`,
  )}
  ${each(
    'radix digits digits10 max_digits10 min_exponent max_exponent min_exponent10 max_exponent10',
    (name) => `static constexpr int ${name} = ${numbers[name] ?? 0};`,
  )}
  ${each(
    'min max lowest epsilon round_error denorm_min infinity quiet_NaN',
    (name) => `static ${T} ${name}() { return ${values[name] ?? `${T}()`}; }`,
  )}`;

const UNKNOWN: Facts = { flags: {}, numbers: {}, values: {} };

const INTEGER: Facts = {
  flags: { is_specialized: true, is_signed: 'T(-1) < T(0)', is_integer: true, is_exact: true, is_bounded: true },
  numbers: {
    radix: 2,
    digits: '::std::is_same_v<T, bool> ? 1 : 8 * sizeof(T) - is_signed',
    digits10: 'digits * 30103 / 100000',
  },
  values: { min: 'is_signed ? -max() - 1 : 0', max: '~0ull >> (64 - digits)', lowest: 'min()' },
};

/** The limits of a binary format with so many digits, whose largest power of two has this exponent. */
export function floatLimits(T: string, digits: number, exponent: number, isStandard = true): string {
  const decimal = (bits: number) => bits * Math.log10(2);
  const facts: Facts = {
    flags: {
      is_specialized: true,
      is_signed: true,
      is_bounded: true,
      is_iec559: isStandard,
      has_infinity: true,
      has_quiet_NaN: true,
    },
    numbers: {
      radix: 2,
      digits,
      digits10: Math.floor(decimal(digits - 1)),
      max_digits10: Math.ceil(decimal(digits)) + 1,
      min_exponent: 2 - exponent,
      max_exponent: exponent + 1,
      min_exponent10: Math.ceil(decimal(1 - exponent)),
      max_exponent10: Math.floor(decimal(exponent + 1)),
    },
    values: {
      min: `0x1p${1 - exponent}`,
      max: (2 - 2 ** (1 - digits)) * 2 ** exponent,
      lowest: '-max()',
      epsilon: `0x1p${1 - digits}`,
      round_error: 0.5,
      denorm_min: `0x1p${2 - exponent - digits}`,
      infinity: '__builtin_huge_val()',
      quiet_NaN: '__builtin_nan("")',
    },
  };
  return `template <> struct numeric_limits<${T}> { ${members(T, facts)} };`;
}

const common = `
template <class T> struct numeric_limits : ::std::__limits<T> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
template <class T> struct numeric_limits<volatile T> : numeric_limits<T> {};
template <class T> struct numeric_limits<const volatile T> : numeric_limits<T> {};
${floatLimits('float', 24, 127)}
${floatLimits('double', 53, 1023)}`;

export const standardLimits = `
namespace std {
template <class T, bool = is_integral_v<T>> struct __limits { ${members('T', UNKNOWN)} };
template <class T> struct __limits<T, true> { ${members('T', INTEGER)} };
${common}
}`;

export const cudaLimits = `
namespace cuda::std {
${common}
${floatLimits('__half', 11, 15)}
${floatLimits('__nv_bfloat16', 8, 127)}
}`;
