import { affineIn, counterOf, definitionsIn, isSpeculatable } from '@kerngrad/analysis';
import { INT, carriedBy, isValue, makeOp, mapOps, operandOf, regionOf, sameOperand, sameType } from '@kerngrad/ir';
import type { Comparison, Func, Op, Operand } from '@kerngrad/ir';

/**
 * Drops an `if` that only repeats the first test of the loop inside it. A lane with no iterations to make then still
 * reaches the loop, and keeps its warp whole.
 */
export function dropEntryTests(func: Func): Func {
  /** What is at least 0 exactly when the comparison holds. */
  function slack(comparison: Comparison | undefined, left: Operand, right: Operand) {
    if ((comparison !== 'gt' && comparison !== 'ge') || !sameType(left.type, INT)) return undefined;
    const affineOf = affineIn(func);
    return affineOf(left)
      .minus(affineOf(right))
      .minus(comparison === 'gt' ? 1n : 0n);
  }

  function onlyRepeats(guard: Op): boolean {
    const condition = operandOf(guard);
    const then = regionOf(guard);
    const otherwise = regionOf(guard, 1);
    const loop = then.ops.at(-1);
    if (loop?.kind !== 'loop' || otherwise.ops.length > 0 || !then.ops.slice(0, -1).every(isSpeculatable)) return false;
    const test = isValue(condition) ? definitionsIn(func).get(condition) : undefined;
    const counter = counterOf(loop);
    const entry = counter && slack(counter.comparison, counter.induction.init, counter.bound.value);
    const given = test?.kind === 'binary' && test.operator === 'gt' && slack('gt', operandOf(test), operandOf(test, 1));
    const passesThrough = otherwise.yields.every((skipped, i) =>
      carriedBy(loop).some(({ result, init }) => result === then.yields[i] && sameOperand(init, skipped)),
    );
    return Boolean(given && entry?.equals(given) && passesThrough);
  }

  const body = mapOps(func.body, (op, original) => {
    if (original.kind !== 'if' || !onlyRepeats(original)) return op;
    const { ops, yields } = regionOf(op);
    const copy = (value: Operand, i: number) =>
      makeOp({ kind: 'convert', operands: [value], results: op.results.slice(i, i + 1) }, op.location);
    return [...ops, ...yields.map(copy)];
  });
  return { ...func, body };
}
