/** Gives neighbouring loads one access, where a compiler would not: of 16-bit numbers, and of seeds that are only read. */
import { isOwnCopy, memoryOf, recompute, sliceAt, type Place } from '@kerngrad/analysis';
import {
  at,
  createBuilder,
  intrinsic,
  isFloat,
  isNarrowFloat,
  mapRegions,
  operandOf,
  resultOf,
  contains,
} from '@kerngrad/ir';
import type { Func, Module, Op, Region, Target } from '@kerngrad/ir';
import { shadowAt } from './own-sums';
import { splitVector, vectorType, vectorsIn } from './vectors';

export function joinLoads(module: Module, func: Func, target: Target): Func {
  const memory = memoryOf(module, func);
  function isSite(op: Op): boolean {
    if (op.kind !== 'load' || !isFloat(resultOf(op).type) || !memory.isImmutable(operandOf(op))) return false;
    const gains = (place: Place) => isNarrowFloat(resultOf(op).type) || shadowAt(func, place.root) !== undefined;
    const isInArray = (place: Place) => place.root.space === 'parameter' && !isOwnCopy(func, place);
    return memory.placesOf(operandOf(op)).every((place) => isInArray(place) && gains(place));
  }
  if (func.kind !== 'kernel' || !contains(func.body, isSite)) return func;

  const b = createBuilder(func.location);
  const visit = (region: Region): Region =>
    b.region(() => {
      const vectors = vectorsIn(module, func, region, target, { isSite, commute: true });
      const done = new Set<Op>();
      for (const op of region.ops) {
        if (done.has(op)) continue;
        b.location = op.location;
        const loads = vectors.get(op);
        const value = loads && !loads.some((load) => done.has(load)) ? operandOf(at(loads, 0)) : undefined;
        const slice = value && sliceAt(module, func, value, op);
        if (loads && value && slice) {
          const whole = intrinsic('load_vector', [recompute(b, { value, slice })], [loads.length]);
          splitVector(
            b,
            b.value(whole, vectorType(loads), memory.placesOf(value)[0]?.root.name.concat('_vector')),
            loads,
          );
          for (const load of loads) done.add(load);
        } else {
          b.keep(mapRegions(op, visit));
          done.add(op);
        }
      }
      return region.yields;
    });
  return { ...func, body: visit(func.body) };
}
