import { counterOf, indicesIn, isPrivate, loopsAround, memoryOf, noWrapConditions, termsIn } from '@kerngrad/analysis';
import { mayCollideAcrossTrips, type NoWrap } from '@kerngrad/analysis';
import { withBody } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import { launchGuard } from './launch-proofs';

/** An adjoint takes an index that moves with every trip to reach a new element each time. It traps where that wraps round. */
export function guardWrapping(module: Module, func: Func): Func {
  const { indexOf, tripOf } = indicesIn(module, func);
  const conditions = memoryOf(module, func)
    .accessesIn(func.body)
    .filter(({ writes, place }) => writes && !isPrivate(place))
    .flatMap((write) => {
      const counters = loopsAround(func, write.op).map((loop) => counterOf(loop)?.induction.param);
      const loops = loopsAround(func, write.op).filter(
        (loop) => !mayCollideAcrossTrips(module, func, loop, write, write),
      );
      if (loops.length === 0 || counters.includes(undefined)) return [];
      const moves = ({ value }: NoWrap) =>
        termsIn(indexOf(value)).some(([factors]) => loops.some((loop) => factors.includes(tripOf(loop))));
      // A counter that came back to an earlier value would never end its loop.
      return noWrapConditions(module, func, [write.pointer]).filter(
        (each) => each.isDecided && moves(each) && !counters.includes(each.value),
      );
    });
  const distinct = new Map(conditions.map((each) => [each.value, each]));
  const message = `kerngrad: ${func.name} has an unsigned index that wraps round in this launch; compute it in 64 bits`;
  const guard = launchGuard(func, [...distinct.values()], message);
  return withBody(func, guard.length > 0 ? { ...func.body, ops: [...guard, ...func.body.ops] } : func.body);
}
