/** Tells Newton's method, of which one step has the root's derivative, from iterations that only converge towards it. */
import { closure } from '@kerngrad/analysis';
import { allOps, contains, isFloat, operandOf, resultOf } from '@kerngrad/ir';
import type { Op, Operand } from '@kerngrad/ir';
import { isBinary, type Iteration } from './iteration';

function placeOf(iteration: Iteration, value: Operand): Operand {
  const op = iteration.definerOf(value);
  return op?.kind === 'load' ? operandOf(op) : value;
}

/** Whether it adds to a variable or an element, and does not only replace them. */
function addsSteps(iteration: Iteration): boolean {
  const addsTo = (place: Operand, value: Operand) =>
    iteration
      .leavesOf(value)
      .map(iteration.definerOf)
      .some((op) => isBinary(op, 'add', 'sub') && op.operands.some((each) => placeOf(iteration, each) === place));
  const isAddition = (op: Op) =>
    (op.kind === 'accumulate' && isFloat(operandOf(op, 1).type)) ||
    (op.kind === 'store' && addsTo(operandOf(op), operandOf(op, 1)));
  return iteration.floats.some(({ param, next }) => addsTo(param, next)) || contains(iteration.loop, isAddition);
}

/** It adds a step to its unknowns, and divides only by pivots or by the slope of one unknown's own equation. */
export function takesNewtonSteps(iteration: Iteration): boolean {
  const ops = allOps(iteration.loop);
  const isState = (value: Operand) =>
    isFloat(value.type) && (iteration.carried.has(value) || iteration.isOpaque(value));
  const stateIn = (value: Operand) =>
    [...closure([value], (each) => (isState(each) ? [] : iteration.dataOf(each)))].filter(isState);

  // Conjugate gradients divide by inner products, and a relaxation reads its unknown's neighbours.
  function isOfNewton(division: Op): boolean {
    const divisor = operandOf(division, 1);
    const isPivot = iteration
      .leavesOf(divisor)
      .every((each) => iteration.isOpaque(each) && placeOf(iteration, each) !== each);
    const isSum = [...iteration.ingredientsOf(divisor)].some((each) => iteration.definerOf(each)?.kind === 'loop');
    return (
      isPivot || (!isSum && new Set(stateIn(resultOf(division)).map((each) => placeOf(iteration, each))).size === 1)
    );
  }
  const divisions = ops.filter((op) => isBinary(op, 'div') && stateIn(operandOf(op, 1)).length > 0);
  const isShared = ops.some((op) => op.kind === 'barrier');
  return addsSteps(iteration) && !isShared && divisions.length > 0 && divisions.every(isOfNewton);
}
