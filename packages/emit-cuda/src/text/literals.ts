import {
  NULL_POINTER,
  atom,
  call,
  cast,
  decimalText,
  integerLiteral,
  prefix,
  shortestFloat,
  truth,
  type Expr,
  type Suffixes,
} from '@kerngrad/codegen';
import {
  DOUBLE,
  FLOAT,
  INVALID_ARGUMENT,
  INVALID_SHAPE,
  STATUS,
  SUCCESS,
  TOO_LITTLE_MEMORY,
  isFloat,
  sameType,
  scalar,
  sizeOf,
  type Constant,
  type Type,
} from '@kerngrad/ir';
import type { HeaderName } from '../unit/headers';

const SUFFIXES: Suffixes = {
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
  return isFloat(type) ? floatLiteral(Number(value), type, use) : integerLiteral(BigInt(value), type, SUFFIXES);
}
