import { isBlockBarrier, livenessOf, widestScopeIn } from '@kerngrad/analysis';
import { contains, keepCarried, makeOp, mapRegions, resultOf, withBody, withOps, withParts } from '@kerngrad/ir';
import type { Func, Module, Op, Region } from '@kerngrad/ir';

export function removeDeadCode(module: Module, func: Func): Func {
  const { isLive } = livenessOf(module, func);

  function pruned(op: Op): Op {
    if (op.kind === 'loop' || op.kind === 'sweep') return keepCarried(op, ({ param }) => isLive(param));
    if (op.kind !== 'if' || op.results.every(isLive)) return op;
    const isUsed = (_: unknown, i: number) => isLive(resultOf(op, i));
    const regions = op.regions.map(({ ops, yields }) => ({ ops, yields: yields.filter(isUsed) }));
    return withParts(op, op.operands, op.results.filter(isUsed), regions);
  }

  function visit(region: Region): Region {
    const kept: Op[] = [];
    for (const op of region.ops) {
      if (isBlockBarrier(op) ? op.results.some(isLive) || op.operands.length === 0 : isLive(op))
        kept.push(mapRegions(pruned(op), visit));
      // Dead code still orders what comes before it and what comes after.
      else if (contains(op, isBlockBarrier))
        kept.push(makeOp({ kind: 'barrier', scope: widestScopeIn(op) }, op.location));
    }
    return withOps(region, kept);
  }

  return withBody(func, visit(func.body));
}
