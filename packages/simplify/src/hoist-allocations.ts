import { makeOp, mapRegions, resultOf, sameType, substitute } from '@kerngrad/ir';
import type { Func, Op, Region, Substitution, Value } from '@kerngrad/ir';

/**
 * Gives each object one definition that dominates all code about it. Shared arrays and globals move to the top of the
 * function, once each; private objects move out of branches, but stay in their loop, where each iteration has its own.
 */
export function hoistAllocations(func: Func): Func {
  const hoisted = new Map<string | Value, Op>();
  const merged: Substitution = new Map();

  /** What stays behind of a declaration that moves to the top. */
  function hoistOnce(op: Op, key: string | Value): Op[] {
    const result = resultOf(op);
    const isDynamic = op.kind === 'alloc' && op.space === 'dynamic-shared';
    const first = hoisted.get(key) ?? op;
    hoisted.set(key, first);
    if (first === op) return [];
    if (isDynamic && !sameType(resultOf(first).type, result.type)) {
      return [makeOp({ kind: 'convert', operands: first.results, results: [result] }, op.location)];
    }
    merged.set(result, resultOf(first));
    return [];
  }

  function visit(region: Region, outside: Op[] | undefined): Region {
    const ops: Op[] = [];
    for (const op of region.ops) {
      if (op.kind === 'global') ops.push(...hoistOnce(op, `global ${op.name}`));
      else if (op.kind !== 'alloc')
        ops.push(mapRegions(op, (inner) => visit(inner, op.kind === 'if' ? (outside ?? ops) : undefined)));
      else if (op.space === 'private') (outside ?? ops).push(op);
      else ops.push(...hoistOnce(op, op.space === 'shared' ? (op.declaration ?? resultOf(op)) : op.space));
    }
    return { ops, yields: region.yields };
  }

  const { ops, yields } = visit(func.body, undefined);
  const body = { ops: [...hoisted.values(), ...ops], yields };
  return { ...func, body: merged.size ? substitute(body, merged) : body };
}
