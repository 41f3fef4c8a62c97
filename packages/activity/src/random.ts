// A cuRAND state has no shadow. All that it can hold of active data is a spare log-normal number, which `flatten`
// carries beside the state for as long as that is a value.
import { allOps, at, isRandomState, operandOf, refuse, resultOf } from '@kerngrad/ir';
import type { Func, Operand, Primitive } from '@kerngrad/ir';

export const isDraw = ({ operands, updates = [] }: Primitive): boolean =>
  updates.some((position) => isRandomState(at(operands, position).type));

/** A draw hands the spare on to the next state, and its own number does not depend on it. */
export function linkDraw(op: Primitive, link: (from: Operand, to: Operand) => void): void {
  for (const position of op.updates ?? []) link(operandOf(op, position), at(op.results, -1));
}

export function checkSpares({ body }: Func, matters: (value: Operand) => boolean): void {
  const lost = allOps(body).find(
    (op) => op.kind === 'intrinsic' && op.name === 'curand_spare' && matters(resultOf(op)),
  );
  if (!lost) return;
  refuse(
    lost.location,
    'this cuRAND state is read back from memory, and may hold a log-normal number that was made from active parameters',
    'Keep the state in a local variable while you draw, or write exp(mean + deviation * curand_normal(state)).',
  );
}
