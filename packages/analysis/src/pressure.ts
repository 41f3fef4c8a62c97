import {
  allOps,
  at,
  freeValues,
  functionById,
  isFloat,
  isValue,
  pointee,
  resultOf,
  sizeOf,
  withParts,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Region, Value } from '@kerngrad/ir';
import { cachedInModule } from './cache';

/** The most 32-bit words of floating-point data that are alive at once, as a rough guide to the registers needed. */
export const floatPressure: (module: Module, func: Func) => number = cachedInModule((module, func) => {
  const params = new Set(func.params.map(({ value }) => value));
  const alive = new Set<Value>();
  let now = 0;
  const wordsOf = ({ type }: Value) => Math.ceil(sizeOf(type) / 4);

  /** What has come alive since the innermost region was entered. */
  let born: Value[] = [];
  function use(operand: Operand): void {
    if (!isValue(operand) || alive.has(operand) || !isFloat(operand.type) || params.has(operand)) return;
    alive.add(operand);
    born.push(operand);
    now += wordsOf(operand);
  }
  function kill(value: Value): void {
    if (alive.delete(value)) now -= wordsOf(value);
  }

  /** Leaves alive what it found alive, and adds what the region takes from outside to `uses`. */
  function peakIn({ ops, yields }: Region, uses: Value[]): number {
    const outer = born;
    born = [];
    yields.forEach(use);
    let peak = 0;
    for (let i = ops.length - 1; i >= 0; i--) {
      const op = at(ops, i);
      op.results.forEach(kill);
      const callee = op.kind === 'call' ? functionById(module, op.callee) : undefined;
      // What only a cold call needs may as well be spilled.
      if (callee?.cold) continue;
      peak = Math.max(peak, op.regions.length > 0 ? peakInside(op) : now);
      if (callee) peak = Math.max(peak, now + floatPressure(module, callee));
      op.operands.forEach(use);
    }
    peak = Math.max(peak, now);
    for (const value of born) if (alive.has(value)) uses.push(value);
    born.forEach(kill);
    born = outer;
    return peak;
  }

  function peakInside(op: Op): number {
    if (op.kind === 'loop') freeValues(withParts(op, [])).forEach(use);
    const uses: Value[] = [];
    const peak = Math.max(now, ...op.regions.map((region) => peakIn(region, uses)));
    uses.filter((value) => !op.params.includes(value)).forEach(use);
    return peak;
  }
  return peakIn(func.body, []);
});

export const staticSharedBytes = (func: Func): number =>
  allOps(func.body).reduce(
    (bytes, op) => bytes + (op.kind === 'alloc' && op.space === 'shared' ? sizeOf(pointee(resultOf(op))) : 0),
    0,
  );
