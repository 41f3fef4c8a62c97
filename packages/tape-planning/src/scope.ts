import { definitionsIn, enclosing, positionsIn } from '@kerngrad/analysis';
import { isValue, lookup } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';

/** Whether a value is in scope just before an operation. */
export function isVisibleAt(func: Func, value: Operand, op: Op): boolean {
  const definer = isValue(value) ? definitionsIn(func).get(value) : undefined;
  if (!definer) return true;
  const positions = positionsIn(func);
  const chain = [op, ...enclosing(func, op).map((outer) => outer.op)].map((each) => lookup(positions, each));
  if (definer.params.some((param) => param === value)) return chain.some(({ parent }) => parent === definer);
  const { parent, region, end } = lookup(positions, definer);
  return chain.some((each) => each.parent === parent && each.region === region && each.start > end);
}
