import { countIterations, countableBy } from '@kerngrad/analysis';
import {
  at,
  binding,
  carriedBy,
  cloneOp,
  cloneRegion,
  copyValue,
  invariant,
  mapOps,
  regionOf,
  resultOf,
} from '@kerngrad/ir';
import type { Builder, Loop, Module, Region } from '@kerngrad/ir';
import {
  adjointValue,
  always,
  buildBranch,
  collect,
  contribute,
  maskedValue,
  never,
  type Adjoints,
} from './contributions';
import { primalOf } from './forward-sweep';

/** A write with no mark is reversed, but not made. */
const withoutUnreadSums = (body: Region): Region =>
  mapOps(body, (op) => (op.kind === 'accumulate' && op.isUnread ? { ...op, mark: undefined } : op));

/**
 * Adds the sweep that reverses a loop. Its reverse body repeats one iteration and reverses it, and carries the adjoints
 * of what the loop carried, and a sum for each active value from outside.
 */
export function reverseLoop(
  b: Builder,
  module: Module,
  adjoints: Adjoints,
  forward: Loop,
  differentiate: (region: Region, adjoints: Adjoints) => void,
): void {
  const repeated = { ...forward, regions: [regionOf(forward), withoutUnreadSums(regionOf(forward, 1))] };
  const loop = cloneOp(repeated, new Map());
  const carried = carriedBy(loop).flatMap((each, i) =>
    each.param.active ? [{ ...each, result: at(forward.results, i) }] : [],
  );
  const slots = carried.map(({ param }) => adjointValue(param));
  const seeds = carried.map(({ result }) => maskedValue(b, collect(b, adjoints, result) ?? never(result)));

  const iteration = buildBranch(b, (inner) => {
    carried.forEach(({ next }, i) => contribute(inner, next, always(at(slots, i))));
    differentiate(regionOf(loop, 1), inner);
  });
  const outside = [...iteration.totals]
    .filter(([value]) => !loop.params.includes(value))
    .map(([primal, total]) => ({ primal, total, slot: adjointValue(primal) }));
  const reverseBody = b.region(() => {
    iteration.ops.forEach(b.keep);
    return [
      ...carried.map(({ param }) => (iteration.totals.get(param) ?? never(param)).value),
      ...outside.map(({ total, slot }) => b.binary('add', slot, total.value, slot.name)),
    ];
  });

  invariant(forward.mark !== undefined, 'an unmarked loop');
  const forwardBody = cloneRegion(
    primalOf(module, regionOf(repeated, 1), forward.mark),
    binding(forward.params, loop.params),
  );
  const params = [...slots, ...outside.map(({ slot }) => slot)];
  const results = params.map(copyValue);
  b.location = forward.location;
  // With a formula for the count, the forward loop can be dropped if nothing else needs it.
  const counter = countableBy(forward);
  const iterations = counter ? countIterations(b, counter) : resultOf(forward, -1);
  b.add({
    kind: 'sweep',
    mark: forward.mark,
    hints: forward.hints,
    states: loop.params.length,
    operands: [iterations, ...loop.operands, ...seeds, ...outside.map(({ primal }) => never(primal).value)],
    params: [...loop.params, ...params],
    regions: [primalOf(module, regionOf(loop)), forwardBody, reverseBody],
    results,
  });
  [...carried.map(({ init }) => init), ...outside.map(({ primal }) => primal)].forEach((primal, i) =>
    contribute(adjoints, primal, always(at(results, i))),
  );
}
