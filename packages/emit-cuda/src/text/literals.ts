import {
  DOUBLE,
  FLOAT,
  INT,
  INVALID_ARGUMENT,
  INVALID_SHAPE,
  STATUS,
  SUCCESS,
  TOO_LITTLE_MEMORY,
  isFloat,
  isSigned,
  sameType,
  scalar,
  sizeOf,
  type Constant,
  type Type,
} from '@kerngrad/ir';
import { NULL_POINTER, atom, call, cast, infix, prefix, truth } from '../expressions';
import type { Expr } from '../syntax';
import type { HeaderName } from '../unit/headers';

const SUFFIXES: Readonly<Record<string, string>> = {
  int: '',
  unsigned: 'u',
  long: 'L',
  'unsigned long': 'ul',
  'long long': 'LL',
  'unsigned long long': 'ull',
};

/** The intrinsics that convert the 16-bit types, which work even where their C++ conversions are switched off. */
const HALVES: Readonly<Record<string, Readonly<Record<'widen' | 'fromFloat' | 'fromDouble', string>>>> = {
  __half: { widen: '__half2float', fromFloat: '__float2half', fromDouble: '__double2half' },
  __nv_bfloat16: { widen: '__bfloat162float', fromFloat: '__float2bfloat16', fromDouble: '__double2bfloat16' },
};

const STATUSES = new Map([
  [Number(SUCCESS.value), 'cudaSuccess'],
  [Number(INVALID_ARGUMENT.value), 'cudaErrorInvalidValue'],
  [Number(TOO_LITTLE_MEMORY.value), 'cudaErrorMemoryAllocation'],
  [Number(INVALID_SHAPE.value), 'cudaErrorInvalidConfiguration'],
]);

const scalarName = (type: Type) => (type.kind === 'scalar' ? type.name : '');

/** A conversion between arithmetic types. */
export function convertNumber(value: Expr, type: Type): Expr {
  const from = scalarName(value.type);
  const to = scalarName(type);
  if (from === to) return value;
  const source = HALVES[from];
  const target = HALVES[to];
  if (source) return convertNumber(call(source.widen, [value], FLOAT), type);
  if (!target) return cast(value, type);
  if (from === 'float') return call(target.fromFloat, [value], type);
  // Rounding to float first does no harm to an integer that float holds, or that overflows a half anyway.
  const viaFloat = from !== 'double' && (to === '__half' || sizeOf(value.type) < 4);
  return viaFloat
    ? call(target.fromFloat, [cast(value, FLOAT)], type)
    : call(target.fromDouble, [convertNumber(value, DOUBLE)], type);
}

function integerLiteral(value: bigint, type: Type): Expr {
  const suffix = SUFFIXES[scalarName(type)];
  if (suffix === undefined) return cast(integerLiteral(value, INT), type);
  // The most negative value has no literal: its magnitude does not fit the type.
  if (value === -(1n << BigInt(8 * sizeOf(type) - 1))) {
    return infix('-', integerLiteral(value + 1n, type), integerLiteral(1n, type), type);
  }
  if (value < 0n) return prefix('-', integerLiteral(-value, type));
  const looksLikeBits = !isSigned(type) && value >= 0xffffn && value % 1000n !== 0n;
  return atom((looksLikeBits ? `0x${value.toString(16)}` : String(value)) + suffix, type);
}

/** The shortest decimal that a C++ compiler reads back as this float. */
function shortestFloat(value: number): number {
  // A compiler rounds the decimal once, and JavaScript twice; a margin on both sides makes them agree.
  const readsBack = (decimal: number) => [1 - 2 ** -50, 1 + 2 ** -50].every((k) => Math.fround(decimal * k) === value);
  for (let digits = 1; digits < 9; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (readsBack(decimal)) return decimal;
  }
  return Number(value.toPrecision(9));
}

function decimalText(value: number): string {
  const plain = String(value);
  const scientific = value.toExponential().replace('e+', 'e');
  if (plain.includes('e') || scientific.length + (value < 1 ? 1 : 3) < plain.length) return scientific;
  return plain.includes('.') ? plain : `${plain}.0`;
}

function floatLiteral(value: number, type: Type, use: (header: HeaderName) => void): Expr {
  if (value < 0 || Object.is(value, -0)) {
    return sizeOf(type) < 4
      ? convertNumber(floatLiteral(value, FLOAT, use), type)
      : prefix('-', floatLiteral(-value, type, use));
  }
  if (!Number.isFinite(value)) {
    const name = Number.isNaN(value) ? 'not_a_number' : 'infinity';
    use(name);
    return convertNumber(call(`kerngrad::${name}`, [], FLOAT), type);
  }
  if (sizeOf(type) === 8) return atom(decimalText(value), DOUBLE);
  return convertNumber(atom(`${decimalText(shortestFloat(value))}f`, FLOAT), type);
}

/** An expression with exactly the constant's type and value. */
export function literal({ type, value }: Constant, use: (header: HeaderName) => void): Expr {
  if (typeof value === 'boolean') return truth(value);
  if (sameType(type, STATUS)) return atom(STATUSES.get(Number(value)) ?? `cudaError_t(${value})`, type);
  if (type.kind === 'pointer') {
    return cast(Number(value) === 0 ? NULL_POINTER : atom(`${value}ull`, scalar('unsigned long long')), type);
  }
  return isFloat(type) ? floatLiteral(Number(value), type, use) : integerLiteral(BigInt(value), type);
}

/** A C string literal that holds `text`. */
export function stringLiteral(text: string): string {
  const escape = (character: string) =>
    character === '\n'
      ? '\\n'
      : character < ' '
        ? `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`
        : character;
  return `"${Array.from(text.replace(/["\\]|\?(?=\?)/g, '\\$&').replace(/\?\?/g, '?\\?'), escape).join('')}"`;
}
