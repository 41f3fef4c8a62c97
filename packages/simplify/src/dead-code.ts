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

  function visit({ ops, yields }: Region): Region {
    const kept = ops.flatMap((op) => {
      // Dead code still orders what comes before it and what comes after.
      const isDead = !live.ops.has(op) || (isBlockBarrier(op) && !op.results.some((result) => live.values.has(result)));
      if (isDead) return contains(op, isBlockBarrier) ? [makeOp({ kind: 'barrier', scope: 'block' }, op.location)] : [];
      const rest = pruned(op);
      return [rest.regions.length ? { ...rest, regions: rest.regions.map(visit) } : rest];
    });
    return { ops: kept, yields };
  }

  return { ...func, body: visit(func.body) };
}
