import { isSum, usesIn } from '@kerngrad/analysis';
import { allOps, carriedBy, isConstant, mapOps, resultOf, substitute } from '@kerngrad/ir';
import type { Func, Op, Operand, Substitution, Value } from '@kerngrad/ir';
import { isVisibleAt } from './scope';

/**
 * Carries a sum of adjoints through an inner loop, so that its rounding does not depend on where a tape's runs end:
 *
 *     part = 0; for (...) part += x; sum += part;     =>     for (...) sum += x;
 */
export function chainSumsIn(func: Func): Func {
  const loops = new Map<Operand, Op>();
  for (const op of allOps(func.body)) if (op.kind === 'loop') for (const result of op.results) loops.set(result, op);
  if (loops.size === 0) return func;
  const starts = new Map<Value, Operand>();
  const totals: Substitution = new Map();

  function chains(sum: Operand | undefined, part: Operand | undefined): part is Value {
    const loop = part && loops.get(part);
    const carried = loop && carriedBy(loop).find(({ result }) => result === part);
    if (!sum || !carried?.result || !loop || !isConstant(carried.init, 0)) return false;
    if (usesIn(func).get(carried.result) !== 1) return false;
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
