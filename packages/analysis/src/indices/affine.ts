import { at, isInteger, isValue, sizeOf, walk } from '@kerngrad/ir';
import type { Func, Operand, Value } from '@kerngrad/ir';
import { cachedByCode } from '../cache';
import { expandArithmetic, literalOf } from './arithmetic';
import { Polynomial } from './polynomial';
import type { ValueUnknown } from './unknowns';

/** A constant plus multiples of values. For a pointer it counts bytes, and one of the values is the base address. */
export type Affine = Polynomial<ValueUnknown>;

/** Keeps the cost of long sums bounded. A longer one is an unknown of its own. */
const MAX_MULTIPLES = 12;

/**
 * Reads integers and addresses in terms of a function's own values, for comparing two of them within one iteration of one
 * thread. `indicesIn` goes on through products and loops. An index is taken to fit in the signed type of its width.
 */
export const affineIn = cachedByCode((func: Func): ((operand: Operand) => Affine) => {
  const known = new Map<Value, Affine>();

  function affineOf(operand: Operand): Affine {
    if (!isValue(operand)) return literalOf(operand);
    let form = known.get(operand);
    if (!form) known.set(operand, (form = Polynomial.variable({ kind: 'value', id: known.size, value: operand })));
    return form;
  }

  walk(func.body, (op) => {
    const value = op.results[0];
    if (!value || !(value.type.kind === 'pointer' || isInteger(value.type))) return;
    const form = expandArithmetic(op, affineOf);
    if (!form || form.degree > 1 || form.terms.length - Number(form.constantTerm !== 0n) > MAX_MULTIPLES) return;
    // Read as signed numbers, adding an unsigned -1 is subtracting 1.
    known.set(
      value,
      form.mapCoefficients((coefficient) => BigInt.asIntN(8 * sizeOf(value.type), coefficient)),
    );
  });
  return affineOf;
});

/** The values in an affine form, each with its coefficient. */
export const multiplesIn = ({ terms }: Affine): Map<Value, bigint> =>
  new Map(
    terms.flatMap(({ coefficient, factors }) => (factors.length > 0 ? [[at(factors, 0).value, coefficient]] : [])),
  );

/** `a - b`, in bytes for addresses, if that is a constant. */
export function distanceBetween(func: Func, a: Operand, b: Operand): bigint | undefined {
  const affineOf = affineIn(func);
  return affineOf(a).distanceFrom(affineOf(b));
}
