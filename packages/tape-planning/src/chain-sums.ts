import { definitionsIn, isSum } from '@kerngrad/analysis';
import { allOps, carriedBy, countUses, isConstant, isValue, mapOps, resultOf, substitute } from '@kerngrad/ir';
import type { Func, Op, Operand, Substitution, Value } from '@kerngrad/ir';
import { isVisibleAt } from './scope';

/**
 * Carries a sum of adjoints through an inner loop, so that its rounding does not depend on where a tape's runs end:
 *
 *     part = 0; for (...) part += x; sum += part;     =>     for (...) sum += x;
 */
export function chainSums(func: Func): Func {
  const [defined, uses] = [definitionsIn(func), countUses(func.body)];
  const starts = new Map<Value, Operand>();
  const totals: Substitution = new Map();

  function chains(sum: Operand | undefined, part: Operand | undefined): part is Value {
    const loop = part && isValue(part) && uses.get(part) === 1 ? defined.get(part) : undefined;
    const carried = loop?.kind === 'loop' ? carriedBy(loop).find(({ result }) => result === part) : undefined;
    if (!sum || !loop || !carried || !isConstant(carried.init, 0)) return false;
    if (!isVisibleAt(func, sum, loop) || !isSum(loop, carried)) return false;
    starts.set(carried.param, sum);
    return true;
  }

  // The primal's own sums have origins, and must round as they did.
  const addsAdjoints = (op: Op) => op.kind === 'binary' && op.operator === 'add' && resultOf(op).origin === undefined;
  for (const op of allOps(func.body).filter(addsAdjoints)) {
    const [sum, part] = op.operands;
    if (chains(sum, part)) totals.set(resultOf(op), part);
  }
  if (totals.size === 0) return func;
  const body = mapOps(func.body, (op) =>
    op.kind === 'loop' ? { ...op, operands: carriedBy(op).map(({ param, init }) => starts.get(param) ?? init) } : op,
  );
  return { ...func, body: substitute(body, totals) };
}
