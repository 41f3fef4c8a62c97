import { isFloat, mapRegions, resultOf } from '@kerngrad/ir';
import type { Func, Op, Operand, Region } from '@kerngrad/ir';

/** Nearer than this, a sum reads better in one piece and costs few registers. */
const FARTHEST = 48;

/** An adjoint's terms are summed where the reverse sweep ends with them. In long code, this adds each as it arises. */
export function sumEarly(func: Func): Func {
  const isSum = (op: Op) =>
    op.kind === 'binary' &&
    (op.operator === 'add' || op.operator === 'sub') &&
    isFloat(resultOf(op).type) &&
    resultOf(op).origin === undefined;

  function visit({ ops, yields }: Region): Region {
    const definedAt = new Map<Operand, number>();
    const latest = (index: number, operand: Operand) => Math.max(index, definedAt.get(operand) ?? -1);
    const placed = ops.map((op, index) => {
      const ready = isSum(op) ? op.operands.reduce(latest, -1) : -1;
      const place = ready >= 0 && index - ready > FARTHEST ? ready : index;
      for (const result of op.results) definedAt.set(result, place);
      return { op: mapRegions(op, visit), place };
    });
    return { ops: placed.sort((a, b) => a.place - b.place).map(({ op }) => op), yields };
  }
  return { ...func, body: visit(func.body) };
}
