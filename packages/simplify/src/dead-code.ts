import { isBlockBarrier, livenessOf } from '@kerngrad/analysis';
import { contains, keepCarried, makeOp } from '@kerngrad/ir';
import type { Func, Module, Op, Region } from '@kerngrad/ir';

export function removeDeadCode(module: Module, func: Func): Func {
  const live = livenessOf(module, func);

  function pruned(op: Op): Op {
    if (op.kind === 'loop' || op.kind === 'sweep') return keepCarried(op, ({ param }) => live.values.has(param));
    if (op.kind !== 'if') return op;
    const isUsed = (_: unknown, i: number) => op.results[i] !== undefined && live.values.has(op.results[i]);
    const regions = op.regions.map(({ ops, yields }) => ({ ops, yields: yields.filter(isUsed) }));
    return { ...op, regions, results: op.results.filter(isUsed) };
  }

  let hasChanged = false;

  function visit({ ops, yields }: Region): Region {
    const kept: Op[] = [];
    for (const op of ops) {
      // Dead code still orders what comes before it and what comes after.
      const isDead = !live.ops.has(op) || (isBlockBarrier(op) && !op.results.some((result) => live.values.has(result)));
      if (isDead) {
        hasChanged ||= !isBlockBarrier(op) || op.operands.length > 0;
        if (contains(op, isBlockBarrier)) kept.push(makeOp({ kind: 'barrier', scope: 'block' }, op.location));
        continue;
      }
      const rest = pruned(op);
      hasChanged ||= rest.results.length + rest.params.length < op.results.length + op.params.length;
      kept.push(rest.regions.length ? { ...rest, regions: rest.regions.map(visit) } : rest);
    }
    return { ops: kept, yields };
  }

  const body = visit(func.body);
  return hasChanged ? { ...func, body } : func;
}
