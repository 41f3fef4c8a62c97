import { definerIn, placesIn, pointerOpsIn } from '@kerngrad/analysis';
import { createBuilder, mapOps, operandOf, withBody } from '@kerngrad/ir';
import type { Func, Op } from '@kerngrad/ir';

/**
 * C++ takes `c ? a[0] : x[i]` for a choice of addresses. A load in each branch shows the analyses which element of each array
 * is read, and lets a private one become a variable.
 */
export function loadInBranches(func: Func): Func {
  function choiceOf(op: Op): Op | undefined {
    const choice = op.kind === 'load' ? definerIn(func, operandOf(op)) : undefined;
    if (choice?.kind !== 'select') return undefined;
    return new Set(placesIn(func)(operandOf(op)).map(({ root }) => root)).size > 1 ? choice : undefined;
  }
  if (!pointerOpsIn(func).some(({ kind }) => kind === 'select')) return func;
  const body = mapOps(func.body, (op) => {
    const choice = choiceOf(op);
    if (!choice) return op;
    const b = createBuilder(op.location);
    const regions = [1, 2].map((i) => b.region(() => [b.load(operandOf(choice, i))]));
    return b.block(() => b.add({ kind: 'if', operands: [operandOf(choice)], regions, results: op.results })).ops;
  });
  return withBody(func, body);
}
