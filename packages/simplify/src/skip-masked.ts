import { isSpeculatable } from '@kerngrad/analysis';
import {
  at,
  contains,
  countUses,
  forEachUse,
  isConstant,
  isFloat,
  isProduct,
  isValue,
  makeOp,
  mapRegions,
  operandOf,
  resultOf,
  withBody,
} from '@kerngrad/ir';
import type { Func, Op, Operand, Region, Value } from '@kerngrad/ir';

/** Fewer products than this cost less than a branch around them. */
const MIN_SKIPPED = 6;

const isMask = (op: Op) => op.kind === 'select' && isFloat(resultOf(op).type) && isConstant(operandOf(op, 2), 0);

function skipIn(region: Region, uses: ReadonlyMap<Value, number>): Region {
  const ops = region.ops.map((op) => mapRegions(op, (inner) => skipIn(inner, uses)));
  const byGuard = new Map<Operand, Op[]>();
  for (const op of ops.filter(isMask)) if (!byGuard.get(operandOf(op))?.push(op)) byGuard.set(operandOf(op), [op]);
  if (byGuard.size === 0) return { ...region, ops };

  const positions = new Map(ops.map((op, i) => [op, i]));
  const positionOf = (op: Op) => positions.get(op) ?? 0;
  const definers = new Map<Value, Op>(ops.flatMap((op) => op.results.map((result) => [result, op] as const)));
  const firstUses = new Map<Value, number>();
  ops.forEach((op, i) =>
    forEachUse({ ops: [op], yields: [] }, (each) => isValue(each) && !firstUses.has(each) && firstUses.set(each, i)),
  );

  /** The calculations that nothing but these masks needs. */
  function servingOnly(masks: readonly Op[]): Op[] {
    const seen = new Map<Value, number>();
    const found: Op[] = [];
    const pending = masks.map((mask) => operandOf(mask, 1));
    for (let value = pending.pop(); value; value = pending.pop()) {
      const op = isValue(value) ? definers.get(value) : undefined;
      if (!op || !isValue(value) || op.results.length > 1 || isMask(op) || !isSpeculatable(op)) continue;
      seen.set(value, (seen.get(value) ?? 0) + 1);
      if (seen.get(value) !== uses.get(value)) continue;
      found.push(op);
      pending.push(...op.operands);
    }
    return found.sort((a, b) => positionOf(a) - positionOf(b));
  }

  const replacements = new Map<Op, Op[]>();
  for (const [guard, all] of byGuard) {
    const last = at(all, -1);
    const masks = all.filter((mask) => (firstUses.get(resultOf(mask)) ?? Infinity) > positionOf(last));
    const skipped = servingOnly(masks);
    if (skipped.filter(isProduct).length < MIN_SKIPPED) continue;
    const sideOf = (index: number) => masks.map((mask) => operandOf(mask, index));
    const regions = [
      { ops: skipped, yields: sideOf(1) },
      { ops: [], yields: sideOf(2) },
    ];
    const results = masks.map((mask) => resultOf(mask));
    for (const op of [...skipped, ...masks]) replacements.set(op, []);
    replacements.set(last, [makeOp({ kind: 'if', operands: [guard], regions, results }, last.location)]);
  }
  return { ...region, ops: ops.flatMap((op) => replacements.get(op) ?? op) };
}

/**
 * Before:  u = times a, s;  v = times b, u;  p = select used, u, 0;  q = select used, v, 0
 * After:   p, q = if used { u = times a, s;  v = times b, u;  yield u, v } else { yield 0, 0 }
 */
export const skipMaskedProducts = (func: Func): Func =>
  contains(func.body, isMask) ? withBody(func, skipIn(func.body, countUses(func.body))) : func;
