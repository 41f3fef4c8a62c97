import { definitionsInside } from '@kerngrad/analysis';
import { allOps, at, carriedBy, isBool, isFloat, isValue, operandOf, resultOf } from '@kerngrad/ir';
import type { Op, Operand } from '@kerngrad/ir';
import type { Graph, Node } from './graph';

/** Each float that `op` chooses by its condition, as the two alternatives. */
function choicesOf(op: Op): (readonly [Operand, Operand])[] {
  if (op.kind === 'select') return isFloat(resultOf(op).type) ? [[operandOf(op, 1), operandOf(op, 2)]] : [];
  if (op.kind !== 'if') return [];
  return op.results.flatMap(({ type }, i) =>
    isFloat(type) ? [[at(at(op.regions, 0).yields, i), at(at(op.regions, 1).yields, i)] as const] : [],
  );
}

/**
 * If `loop` narrows a bracket, as bisection does, the inputs that reach its result through comparisons alone.
 * Such a loop makes a trial point from two carried floats, tests it, and lets it replace one of the two.
 */
export function steeringInputs(loop: Op, graph: Graph): Node[] {
  const ends = carriedBy(loop).filter(({ param }) => isFloat(param.type));
  if (ends.length < 2) return [];
  const defined: ReadonlyMap<Node, Op> = definitionsInside(loop);
  const params: readonly Node[] = loop.params;
  const withinTrip = (starts: readonly Node[]) =>
    graph.upstream(starts, (node) => defined.has(node) && !params.includes(node));

  function compared(condition: Operand): Operand[] {
    const op = defined.get(condition);
    if (isFloat(condition.type)) return [condition];
    if (!op || op === loop || op.kind === 'load') return [];
    const inputs = [
      ...op.operands,
      ...(op.kind === 'if' && isBool(condition.type) ? op.regions.flatMap(({ yields }) => yields) : []),
    ];
    return inputs.filter(isValue).flatMap(compared);
  }

  return allOps(loop).flatMap((op) =>
    choicesOf(op).flatMap((choice) => {
      const end = ends.find(({ param }) => choice.includes(param));
      const trial = choice.find((each) => !params.includes(each));
      if (!end || !trial) return [];
      const made = withinTrip([trial]);
      const tested = withinTrip(compared(operandOf(op)));
      const isBracket =
        made.has(end.param) && ends.filter(({ param }) => made.has(param)).length >= 2 && tested.has(trial);
      if (!isBracket) return [];
      const data = graph.upstream([trial], (node) => defined.has(node));
      return [...tested].filter(
        (node) => (!defined.has(node) || defined.get(node)?.kind === 'load') && !data.has(node),
      );
    }),
  );
}
