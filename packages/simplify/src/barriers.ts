import {
  isBlockBarrier,
  isGridBarrier,
  isPrivate,
  isWarpBarrier,
  memoryOf,
  overlaps,
  type Access,
} from '@kerngrad/analysis';
import { at, contains, mapRegions, operandOf, sameOperand, withBody, withOps } from '@kerngrad/ir';
import type { Func, Module, Op, Region } from '@kerngrad/ir';
import { mayChangeAnything } from './known-memory';

const addsAtomically = ({ op }: Access) => op.kind === 'accumulate' && op.sharing !== 'plain' && op.sharing !== 'open';
const conflict = (a: Access, b: Access) =>
  overlaps(a.place, b.place) && (a.writes || b.writes) && !(addsAtomically(a) && addsAtomically(b));

/** Drops the barriers of an adjoint kernel that separate no conflicting accesses. */
export function dropNeedlessBarriers(module: Module, func: Func): Func {
  if (func.kind !== 'kernel' || func.companion?.mode !== 'reverse') return func;
  if (!contains(func.body, isBlockBarrier) || contains(func.body, mayChangeAnything)) return func;
  return dropAmong(module, contains(func.body, isGridBarrier) ? dropAmong(module, func, 'grid') : func, 'block');
}

/** Only a barrier of the same scope, or of a wider one, can stand in for another. */
function dropAmong(module: Module, func: Func, scope: 'grid' | 'block'): Func {
  const orders = scope === 'grid' ? isGridBarrier : isBlockBarrier;
  const memory = memoryOf(module, func);
  const visible = (ops: readonly Op[]) =>
    ops.flatMap((op) => memory.accessesIn(op)).filter(({ place }) => !isPrivate(place));

  /** The accesses from `ops[start]` up to the next barrier in one direction, then those `beyond` if there is none. */
  function untilBarrier(ops: readonly Op[], start: number, step: 1 | -1, beyond: () => readonly Access[]): Access[] {
    const passed: Op[] = [];
    for (let i = start; i >= 0 && i < ops.length; i += step) {
      if (orders(at(ops, i))) return visible(passed);
      passed.push(at(ops, i));
    }
    return [...visible(passed), ...beyond()];
  }

  function visit(region: Region, before: readonly Access[], after: readonly Access[], repeats: boolean): Region {
    const kept: Op[] = [];
    region.ops.forEach((op, i) => {
      if (!contains(op, (each) => each.kind === 'barrier' && each.scope === scope)) return void kept.push(op);
      const iteration = () => (repeats ? [...kept, ...region.ops.slice(i)] : []);
      const endOfLastIteration = () => untilBarrier(iteration().toReversed(), 0, 1, () => []);
      const startOfNextIteration = () => untilBarrier(iteration(), 0, 1, () => []);
      const earlier = untilBarrier(kept, kept.length - 1, -1, () => [...before, ...endOfLastIteration()]);
      const later = untilBarrier(region.ops, i + 1, 1, () => [...after, ...startOfNextIteration()]);
      if (op.regions.length)
        kept.push(
          mapRegions(op, (inner) =>
            visit(inner, [...earlier, ...tested(op)], [...later, ...tested(op)], op.kind === 'loop'),
          ),
        );
      else if (op.results.length || earlier.some((a) => later.some((b) => conflict(a, b)))) kept.push(op);
    });
    return { ops: kept, yields: region.yields };
  }

  const tested = (op: Op) => (op.kind === 'loop' ? visible(op.regions[0]?.ops ?? []) : []);
  return { ...func, body: visit(func.body, [], [], false) };
}

/** Drops a warp barrier of an adjoint that directly follows the same one. */
export function dropRepeatedWarpBarriers(func: Func): Func {
  if (func.companion?.mode !== 'reverse' || !contains(func.body, isWarpBarrier)) return func;
  const repeats = (op: Op, previous: Op | undefined) =>
    previous && [op, previous].every(isWarpBarrier) && sameOperand(operandOf(op), operandOf(previous));
  const visit = (region: Region): Region =>
    withOps(
      region,
      region.ops.flatMap((op, i) => (repeats(op, region.ops[i - 1]) ? [] : mapRegions(op, visit))),
    );
  return withBody(func, visit(func.body));
}
