import { cloneOp, definitions, isValue, substituted } from '@kerngrad/ir';
import type { Builder, Op, Operand, Substitution, Value } from '@kerngrad/ir';
import { cached } from './cache';
import { isSpeculatable } from './effects';

export const definitionsInside = cached((op: Op) => definitions({ ops: [op], yields: [] }));

/**
 * The operations inside `scope` that compute `operands`, in an order that they can run in, or undefined if one of
 * them is not `allowed`. Values from outside, and the `given` ones, count as known.
 */
export function sliceOf(
  scope: Op,
  operands: readonly Operand[],
  allowed: (op: Op) => boolean = isSpeculatable,
  given: readonly Value[] = [],
): Op[] | undefined {
  const defined = definitionsInside(scope);
  const slice = new Set<Op>();
  function visit(operand: Operand): boolean {
    const op = isValue(operand) && !given.includes(operand) ? defined.get(operand) : undefined;
    if (!op || slice.has(op)) return true;
    if (op.regions.length > 0 || !allowed(op) || !op.operands.every(visit)) return false;
    slice.add(op);
    return true;
  }
  return operands.every(visit) ? [...slice] : undefined;
}

/** A value that is the same on every iteration of a loop, with the operations inside the loop that compute it. */
export interface Invariant {
  readonly value: Operand;
  readonly slice: readonly Op[];
}

export function invariantIn(loop: Op, value: Operand, allowed?: (op: Op) => boolean): Invariant | undefined {
  const slice = sliceOf(loop, [value], allowed);
  return slice && { value, slice };
}

/** Computes an invariant afresh where the builder stands. */
export function recompute(b: Builder, { value, slice }: Invariant, substitution: Substitution = new Map()): Operand {
  for (const op of slice) b.keep(cloneOp(op, substitution));
  return substituted(substitution, value);
}
