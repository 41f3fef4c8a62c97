// CUDA's names for the IR's math functions, atomics and votes.
import { BIT_CAST, STOP_GRADIENT, WITH_PARTIALS, isBool, isFloat, operandOf, resultOf, sizeOf } from '@kerngrad/ir';
import type { Atomic, AtomicOperation, Primitive, Type, Vote, VoteMode } from '@kerngrad/ir';

const ATOMICS: Readonly<Record<AtomicOperation, string>> = {
  add: 'atomicAdd',
  sub: 'atomicSub',
  min: 'atomicMin',
  max: 'atomicMax',
  and: 'atomicAnd',
  or: 'atomicOr',
  xor: 'atomicXor',
  increment: 'atomicInc',
  decrement: 'atomicDec',
  exchange: 'atomicExch',
  'compare-exchange': 'atomicCAS',
};

export const atomicFunction = ({ operation, scope }: Pick<Atomic, 'operation' | 'scope'>): string =>
  ATOMICS[operation] + (scope ? `_${scope}` : '');

const VOTES: Readonly<Record<VoteMode, string>> = {
  active: '__activemask',
  ballot: '__ballot_sync',
  all: '__all_sync',
  any: '__any_sync',
  uniform: '__uni_sync',
  match: '__match_any_sync',
  add: '__reduce_add_sync',
  min: '__reduce_min_sync',
  max: '__reduce_max_sync',
  and: '__reduce_and_sync',
  or: '__reduce_or_sync',
  xor: '__reduce_xor_sync',
};

export const voteFunction = ({ mode }: Vote): string => VOTES[mode];

const BIT_CAST_WORDS: Readonly<Record<string, string>> = {
  unsigned: 'uint',
  'long long': 'longlong',
  'unsigned short': 'ushort',
  __half: 'half',
  __nv_bfloat16: 'bfloat16',
};

const wordFor = (type: Type): string => (type.kind === 'scalar' ? (BIT_CAST_WORDS[type.name] ?? type.name) : type.kind);

/** These matter only to derivatives, and give their first operand. */
export const isIdentity = ({ name, spelling }: Primitive): boolean =>
  spelling === undefined && (name === STOP_GRADIENT || name === WITH_PARTIALS);

/** What the source called, or else CUDA's function for the primitive's types. */
export function mathFunction(op: Primitive): string {
  const { name, spelling, approximate } = op;
  if (spelling !== undefined) return spelling;
  if (name === BIT_CAST) return `__${wordFor(operandOf(op).type)}_as_${wordFor(resultOf(op).type)}`;
  const real = op.operands.find(({ type }) => isFloat(type));
  // Tests such as `isfinite` are overloaded, as are the functions of integers.
  if (!real || sizeOf(real.type) === 8 || op.results.some(({ type }) => isBool(type))) return name;
  return approximate ? `__${name}f` : `${name}f`;
}
