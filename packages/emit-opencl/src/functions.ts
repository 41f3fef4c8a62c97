// OpenCL's names for the IR's math functions, intrinsics and atomics.
import type { SpacedPointer } from '@kerngrad/codegen';
import { BIT_CAST, isInteger, resultOf, sizeOf, unsignedOf } from '@kerngrad/ir';
import type { AtomicOperation, Intrinsic, Primitive, Type } from '@kerngrad/ir';
import { PER_THREAD } from './barriers';
import { isInLibrary } from './library';
import { opaqueName, scalarName } from './types';

const BUILT_IN = new Set(
  `sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinpi cospi exp exp2 exp10 expm1 log log2 log10 log1p logb
  sqrt rsqrt cbrt fabs floor ceil trunc round rint erf erfc lgamma tgamma pow atan2 hypot fmin fmax fmod remainder fdim
  copysign nextafter fma ldexp ilogb isnan isinf isfinite signbit abs min max`.split(/\s+/),
);

/** CUDA's functions on bits, by their names without the `ll` of the 64-bit forms. `WORD` is the unsigned type. */
const ON_BITS: Readonly<Partial<Record<string, string>>> = {
  __popc: 'popcount',
  __clz: 'clz',
  __ffs: 'first_bit_WORD',
  __brev: 'reverse_bits_WORD',
  __mulhi: 'mul_hi',
  __umulhi: 'mul_hi',
  __mul64hi: 'mul_hi',
  __umul64hi: 'mul_hi',
};

/** The math functions that OpenCL lacks and the library has. */
const SPECIAL = ['erfinv', 'erfcinv', 'normcdfinv', 'digamma'];

/** The library's form of a function for a type, by C's convention. */
export function formFor(name: string, type: Type): string {
  const real = type.kind === 'opaque' ? opaqueName(type) : scalarName(type);
  return real?.endsWith('float') ? `${name}f` : name;
}

/** The function that computes it, if there is one. */
export function functionFor(op: Primitive | Intrinsic): string | undefined {
  const { name } = op;
  const type = op.operands[0]?.type;
  if (!type) return undefined;
  if (op.kind === 'intrinsic' || SPECIAL.includes(name)) return [formFor(name, type)].find(isInLibrary);
  if (name === PER_THREAD) return `per_thread_${scalarName(type)}`;
  if (name === BIT_CAST) return `as_${scalarName(sizeOf(type) === 2 ? unsignedOf(2) : resultOf(op).type)}`;
  if (BUILT_IN.has(name)) return name;
  return ON_BITS[name.replace(/ll$/, '')]?.replace('WORD', scalarName(unsignedOf(sizeOf(type))));
}

const ATOMICS: Readonly<Record<AtomicOperation, string | undefined>> = {
  add: 'add',
  sub: 'sub',
  min: 'min',
  max: 'max',
  and: 'and',
  or: 'or',
  xor: 'xor',
  exchange: 'xchg',
  'compare-exchange': 'cmpxchg',
  increment: undefined,
  decrement: undefined,
};

export function atomicFor(operation: AtomicOperation, { space, to }: SpacedPointer): string | undefined {
  if (!space) return undefined;
  const own = ATOMICS[operation];
  if (own && isInteger(to) && sizeOf(to) >= 4) return `${sizeOf(to) === 8 ? 'atom' : 'atomic'}_${own}`;
  const word = operation === 'compare-exchange' ? 'swap' : operation;
  return [`atomic_${word}${space.slice(1)}_${scalarName(to)}`].find(isInLibrary);
}
