import {
  at,
  binding,
  constant,
  BOOL,
  copyValue,
  countUses,
  isValue,
  makeOp,
  mapRegions,
  mapShared,
  operandOf,
  regionOf,
  substitute,
  substituted,
  withOps,
  withParts,
} from '@kerngrad/ir';
import type { Op, Operand, Region, Substitution, Value } from '@kerngrad/ir';
import { isIncidental } from './reroll/steps';

/** A longer branch is left alone, which keeps the work linear. */
const MAX_SIZE = 256;

/** What the results and the condition of an `if` are at the end of one of its branches. */
function knownAfter(op: Op, branch: number): Substitution {
  const known = binding(op.results, regionOf(op, branch).yields);
  const condition = operandOf(op);
  return isValue(condition) ? known.set(condition, constant(BOOL, branch === 0)) : known;
}

/** Whether `first` hands values to `second`, and has an empty branch after which `second` is sure to do nothing. */
function decides(first: Op, second: Op): boolean {
  if (first.results.length > MAX_SIZE || first.regions.some(({ ops }) => ops.length > MAX_SIZE)) return false;
  const flag = operandOf(second);
  // A flag with a name is the source's own, or stands for a jump that is recovered later. One on its own is an `&&`.
  if (!isValue(flag) || flag.name !== undefined || first.results.every((result) => result === flag)) return false;
  return first.regions.some(({ ops }, branch) => {
    const value = substituted(knownAfter(first, branch), flag);
    return ops.length === 0 && value.kind === 'constant' && regionOf(second, value.value ? 0 : 1).ops.length === 0;
  });
}

/** `second` at the end of a branch, which it leaves with its own results after the `kept` ones. */
function extended(first: Op, branch: number, second: Op, kept: readonly Value[]): Region {
  const known = knownAfter(first, branch);
  const inner = at(substitute({ ops: [second], yields: [] }, known).ops, 0);
  const condition = operandOf(inner);
  const results = second.results.map(copyValue);
  const tail: Region =
    condition.kind === 'constant'
      ? regionOf(inner, condition.value ? 0 : 1)
      : { ops: [withParts(inner, inner.operands, results)], yields: results };
  const yields = [...kept.map((result) => substituted(known, result)), ...tail.yields];
  return sinkIn({ ops: [...regionOf(first, branch).ops, ...tail.ops], yields });
}

/** Looks only at the region's own operations. */
function sinkIn(region: Region): Region {
  const ops: Op[] = [];
  let uses: Map<Value, number> | undefined;
  for (const second of region.ops) {
    const position = second.kind === 'if' ? ops.findLastIndex((op) => !isIncidental(op)) : -1;
    const first = ops[position];
    const isResult = (operand: Operand) => first?.results.some((result) => result === operand);
    const between = first?.kind === 'if' && decides(first, second) ? ops.slice(position + 1) : undefined;
    if (!first || !between || between.some(({ operands }) => operands.some(isResult))) {
      ops.push(second);
      continue;
    }
    const all = (uses ??= countUses(region));
    for (const [value, count] of countUses({ ops: [second], yields: [] })) {
      if (isResult(value)) all.set(value, (all.get(value) ?? 0) - count);
    }
    const kept = first.results.filter((result) => all.get(result));
    const regions = [0, 1].map((branch) => extended(first, branch, second, kept));
    const nested = makeOp(
      { kind: 'if', operands: first.operands, regions, results: [...kept, ...second.results] },
      first.location,
    );
    ops.splice(position, Infinity, ...between, nested);
  }
  return withOps(region, ops);
}

/**
 * Moves a test of a flag into the one branch that can set it, so that the flag is not needed.
 *
 *     Before:  if (c) { x = f(); used = e; } else { x = 0; used = false; }  if (used) add(p, x);
 *     After:   if (c) { x = f(); if (e) add(p, x); }
 */
export function sinkTests(region: Region): Region {
  return sinkIn(
    withOps(
      region,
      mapShared(region.ops, (op) => mapRegions(op, sinkTests)),
    ),
  );
}
