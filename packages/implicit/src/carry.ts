import { INT, at, copyValue, int, mapRegions, newValue, regionOf } from '@kerngrad/ir';
import type { Builder, Loop, Op, Operand, Value } from '@kerngrad/ir';

/** Gives the variables' values after an operation, and may add operations to compute them. */
export type Step = (op: Op, current: readonly Operand[]) => readonly Operand[];

/**
 * The loop with more variables to carry, whose results come last. `begin` starts each iteration, and `step` sees each
 * operation of the body, and of its inner loops' bodies.
 */
export function alsoCarrying(
  b: Builder,
  loop: Loop,
  params: readonly Value[],
  inits: readonly Operand[],
  step: Step,
  begin = (current: readonly Operand[]) => current,
): Loop {
  function visit(ops: readonly Op[], start: readonly Operand[]): readonly Operand[] {
    return ops.reduce((current, op) => {
      b.location = op.location;
      if (op.kind === 'loop') {
        const own = params.map(copyValue);
        const inner = alsoCarrying(b, op, own, current, step);
        const isChanged = own.some((param, i) => regionOf(inner, 1).yields[op.params.length + i] !== param);
        b.keep(isChanged ? inner : op);
        b.location = op.location;
        return step(op, isChanged ? inner.results.slice(op.results.length) : current);
      }
      if (op.kind !== 'if') return (b.keep(op), step(op, current));
      const branches = op.regions.map((branch) => b.region(() => visit(branch.ops, current)));
      const changed = params.flatMap((_, i) => (branches.every(({ yields }) => yields[i] === current[i]) ? [] : [i]));
      const merged = changed.map((i) => copyValue(at(params, i)));
      const regions = branches.map(({ ops: inner, yields }, side) => ({
        ops: inner,
        yields: [...regionOf(op, side).yields, ...changed.map((i) => at(yields, i))],
      }));
      b.keep({ ...op, regions, results: [...op.results, ...merged] });
      return step(
        op,
        current.map((value, i) => merged[changed.indexOf(i)] ?? value),
      );
    }, start);
  }
  const body = regionOf(loop, 1);
  return {
    ...loop,
    operands: [...loop.operands, ...inits],
    params: [...loop.params, ...params],
    regions: [regionOf(loop), b.region(() => [...body.yields, ...visit(body.ops, begin(params))])],
    results: [...loop.results, ...params.map(copyValue)],
  };
}

/** The loop with a count of its iterations, which is its last result. */
export function countingIterations(b: Builder, loop: Loop): Loop {
  const iterations = newValue(INT, 'trips');
  const counting = alsoCarrying(b, loop, [iterations], [int(0)], (_, current) => current);
  return mapRegions(counting, (region, i) =>
    i === 0
      ? region
      : b.region(() => (region.ops.forEach(b.keep), region.yields.with(-1, b.binary('add', iterations, int(1))))),
  );
}
