import { definitionsIn } from '@kerngrad/analysis';
import { isProduct, isQuotient, isValue, mapOps, operandOf, withBody } from '@kerngrad/ir';
import type { Func, Operand } from '@kerngrad/ir';

/** Multiplies plainly by the partials that can be neither zero nor infinite, such as those of `fabs` and of a tie. */
export function withOrdinaryPartials(func: Func): Func {
  const defined = definitionsIn(func);
  function isOrdinary(operand: Operand): boolean {
    if (operand.kind === 'constant') return Number.isFinite(operand.value) && operand.value !== 0;
    const op = isValue(operand) ? defined.get(operand) : undefined;
    if (op?.kind === 'select') return op.operands.slice(1).every((side) => !isValue(side) && isOrdinary(side));
    return op?.kind === 'primitive' && op.name === 'copysign' && isOrdinary(operandOf(op));
  }
  const body = mapOps(func.body, (op) =>
    isProduct(op) && !isQuotient(op) && op.operands.some(isOrdinary) ? { ...op, operator: 'mul' } : op,
  );
  return withBody(func, body);
}
