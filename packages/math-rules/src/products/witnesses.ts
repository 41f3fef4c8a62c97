import { closure } from '@kerngrad/analysis';
import { contains, isProduct, isQuotient } from '@kerngrad/ir';
import type { Op, Operand, Value } from '@kerngrad/ir';
import { propagates } from './flow';
import type { Run } from './runs';

/**
 * The outputs that a run's test must look at. One whose factors all show in another is right if that one is finite, and
 * nvcc can then compute it after the test, where it needs fewer registers.
 */
export function witnessesOf({ ops, untested }: Run, outputs: readonly Value[]): readonly Value[] {
  // A quotient of finite numbers can overflow here, and not in the careful copy.
  if (contains({ ops, yields: [] }, isQuotient)) return outputs;
  const definers = new Map<Operand, Op>(ops.flatMap((op) => op.results.map((result) => [result, op] as const)));
  const finite = new Set<Operand>();
  const isFinite = (operand: Operand) =>
    operand.kind === 'constant' ? Number.isFinite(Number(operand.value)) : finite.has(operand);

  function alwaysShownBy(value: Operand): Operand[] {
    const op = definers.get(value);
    if (!op || op.kind === 'select' || op.regions.length > 0) return [];
    return op.operands.filter((operand, i) => propagates(op, i) && !finite.has(operand));
  }

  function isRight(output: Value): boolean {
    const doubtful = (value: Operand) => (untested.has(value) && !finite.has(value) ? definers.get(value) : undefined);
    return [...closure<Operand>([output], (value) => doubtful(value)?.operands ?? [])]
      .flatMap((value) => doubtful(value) ?? [])
      .every((op) => op.regions.length === 0 && (!isProduct(op) || op.operands.every(isFinite)));
  }

  const witnesses: Value[] = [];
  for (const output of outputs.toReversed()) {
    if (witnesses.length > 0 && isRight(output)) continue;
    witnesses.unshift(output);
    for (const value of closure<Operand>([output], alwaysShownBy)) finite.add(value);
  }
  return witnesses;
}
