import {
  countUses,
  definitions,
  fieldOffsets,
  isInteger,
  isValue,
  operandOf,
  pointee,
  sizeOf,
  walk,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Value } from '@kerngrad/ir';
import { cachedByCode } from './cache';

/** `constant + sum of coefficient * atom`. For a pointer it counts bytes, and one atom is the base address. */
export interface Affine {
  readonly constant: bigint;
  readonly terms: ReadonlyMap<Value, bigint>;
}

export const definitionsIn = cachedByCode((func) => definitions(func.body));
export const usesIn = cachedByCode((func): ReadonlyMap<Value, number> => countUses(func.body));

const number = (constant: bigint): Affine => ({ constant, terms: new Map() });

/** `a + scale * b` */
export function combine(a: Affine, b: Affine, scale: bigint): Affine {
  const terms = new Map(a.terms);
  for (const [atom, coefficient] of b.terms) {
    const sum = (terms.get(atom) ?? 0n) + scale * coefficient;
    if (sum === 0n) terms.delete(atom);
    else terms.set(atom, sum);
  }
  return { constant: a.constant + scale * b.constant, terms };
}

/** Reads each number as a signed one of `bytes`, so that adding an unsigned -1 is subtracting 1. */
function signed({ constant, terms }: Affine, bytes: number): Affine {
  const wrap = (value: bigint) => BigInt.asIntN(8 * bytes, value);
  return { constant: wrap(constant), terms: new Map([...terms].map(([atom, factor]) => [atom, wrap(factor)])) };
}

/** Keeps the cost of long sums bounded; anything larger is an atom of its own. */
const MAX_TERMS = 12;

/** Integers and addresses as affine forms. An index is taken to fit in the signed type of its width. */
export const affineIn = cachedByCode((func: Func): ((operand: Operand) => Affine) => {
  const known = new Map<Value, Affine>();
  const affineOf = (operand: Operand): Affine =>
    isValue(operand)
      ? (known.get(operand) ?? { constant: 0n, terms: new Map([[operand, 1n]]) })
      : number(operand.kind === 'constant' && typeof operand.value === 'bigint' ? operand.value : 0n);

  function ofOp(op: Op, result: Value): Affine | undefined {
    const [a, b] = op.operands.map(affineOf);
    if (!a) return undefined;
    switch (op.kind) {
      case 'convert': {
        const from = operandOf(op).type;
        const widens = isInteger(from) && isInteger(result.type) && sizeOf(result.type) >= 4;
        return widens || (from.kind === 'pointer' && result.type.kind === 'pointer') ? a : undefined;
      }
      case 'offset':
      case 'element':
        return b && combine(a, b, BigInt(sizeOf(pointee(result))));
      case 'member': {
        const struct = pointee(operandOf(op));
        if (struct.kind !== 'struct') return undefined;
        const offset = fieldOffsets(struct)[struct.fields.findIndex(({ name }) => name === op.field)] ?? 0;
        return combine(a, number(BigInt(offset)), 1n);
      }
      case 'unary':
        return op.operator === 'neg' ? combine(number(0n), a, -1n) : undefined;
      case 'binary':
        if (!b || !isInteger(operandOf(op).type)) return undefined;
        if (op.operator === 'add' || op.operator === 'sub') return combine(a, b, op.operator === 'add' ? 1n : -1n);
        if (op.operator !== 'mul') return undefined;
        if (a.terms.size === 0) return combine(number(0n), b, a.constant);
        return b.terms.size === 0 ? combine(number(0n), a, b.constant) : undefined;
      default:
        return undefined;
    }
  }

  walk(func.body, (op) => {
    const value = op.results[0];
    const form = value && (value.type.kind === 'pointer' || isInteger(value.type)) ? ofOp(op, value) : undefined;
    if (value && form && form.terms.size <= MAX_TERMS) known.set(value, signed(form, sizeOf(value.type)));
  });
  return affineOf;
});
