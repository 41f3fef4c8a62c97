import { allOps, freeValues, functionById, isFloat, isValue, pointee, resultOf, sizeOf } from '@kerngrad/ir';
import type { Func, Module, Op, Region, Value } from '@kerngrad/ir';
import { definitionsIn } from './affine';
import { cachedInModule } from './cache';

/** A block of 1024 threads leaves each 64 registers. Past this pressure, holding a kernel to that spills heavily. */
export const WORDS_IN_LARGEST_BLOCK = 72;

/** The most 32-bit words of floating-point data that are alive at once, as a rough guide to the registers needed. */
export const floatPressure: (module: Module, func: Func) => number = cachedInModule((module, func) => {
  const defined = definitionsIn(func);
  const wordsOf = (value: Value) => (isFloat(value.type) && defined.has(value) ? Math.ceil(sizeOf(value.type) / 4) : 0);

  const alive = new Set<Value>();
  let now = 0;
  function change(values: Iterable<Value>, isAlive: boolean): void {
    for (const value of values) {
      if (alive.has(value) === isAlive) continue;
      now += isAlive ? wordsOf(value) : -wordsOf(value);
      alive[isAlive ? 'add' : 'delete'](value);
    }
  }

  /** Leaves alive what it found alive. */
  function peakIn(region: Region): number {
    const { ops, yields } = region;
    const ownUses = [...freeValues(region)].filter((value) => !alive.has(value));
    change(yields.filter(isValue), true);
    let peak = 0;
    const inside = (op: Op) =>
      op.kind === 'call' ? [now + floatPressure(module, functionById(module, op.callee))] : op.regions.map(peakIn);
    for (const op of ops.toReversed()) {
      change(op.results, false);
      if (op.kind === 'loop') change(freeValues({ ops: [{ ...op, operands: [] }], yields: [] }), true);
      peak = Math.max(peak, now, ...inside(op));
      change(freeValues(op), true);
    }
    peak = Math.max(peak, now);
    change(ownUses, false);
    return peak;
  }
  return peakIn(func.body);
});

export const staticSharedBytes = (func: Func): number =>
  allOps(func.body).reduce(
    (bytes, op) => bytes + (op.kind === 'alloc' && op.space === 'shared' ? sizeOf(pointee(resultOf(op))) : 0),
    0,
  );
