// Which elements a recurrence touches once. Its stores must, and a gradient whose loads do is assigned. The others are sums.
import { at, isInteger } from '@kerngrad/ir';
import { all, conjunctsOf, differenceIn } from '../expressions/conditions';
import { NotRaised, isUniform, reachable, type Axis, type Expr } from '../expressions/graph';
import { integer, operandsIf, polynomialOf, truth } from '../expressions/nodes';
import { normalize } from '../nests/normalize';
import { groupBy } from '../nests/piece';
import { attempt } from '../raise/groupings';
import type { Write } from '../raise/state';
import { pinned } from '../raise/statements';
import type { Box } from '../schedule/boxes';
import { fillsArray, footprintOf, requireDistinct, type Footprint } from '../schedule/footprints';
import type { Gradient } from '../transpose/transpose';
import type { Recurrence } from './read';
import type { Action, Reversal } from './transpose';

function footprintIn({ launch }: Recurrence, writes: readonly Write[]): Footprint {
  const places = writes.map((write) => ({
    ...write,
    value: integer(launch.graph, 0),
    conditions: write.conditions.filter(({ isArithmetic }) => isArithmetic),
    axes: [...launch.axes, ...write.axes],
  }));
  // `threadIdx.x % 16 == 0` picks one point of an axis only once the thread's index is split.
  const isArithmetic = places.every(({ index }) => index.isArithmetic);
  const pieces = isArithmetic ? normalize({ rows: [], pieces: places.map(pinned) }).pieces.map(pinned) : places;
  if (pieces.length === 0) return { boxes: [], areFull: false };
  const { boxes, areFull } = footprintOf(launch.graph, pieces);
  return { boxes, areFull: areFull && writes.every(({ conditions }) => conditions.every((each) => each.isArithmetic)) };
}

/** Requires that each element with a seed is stored once. Gives the condition under which each array is filled. */
export function proveStores(recurrence: Recurrence, statements: readonly Write[]): Map<string, Expr> {
  const { graph } = recurrence.launch;
  const stores = statements.filter(({ adds }) => !adds);
  const entries = groupBy(stores, ({ target }) => target).map((writes) => {
    const first = at(writes, 0);
    const { name } = first.target;
    const footprint = footprintIn(recurrence, writes);
    requireDistinct(graph, footprint.boxes, `it may store to one element of '${name}' twice`, first.location);
    return [name, fillsArray(graph, footprint, first)] as const;
  });
  return new Map(entries);
}

/** As with `x[t]` and `x[t - 2]`: a fixed multiple of one stride is another, and a launch of any size reaches it. */
const overlapsItself = ({ dimensions }: Box) =>
  dimensions.some((one) =>
    dimensions.some((other) => {
      const ratio = polynomialOf(other.stride).dividedBy(polynomialOf(one.stride))?.asConstant;
      const isReached = other.along ? ratio === 1n : Math.abs(Number(ratio)) < Math.min(one.extent.range[1], 2 ** 5);
      return other !== one && isReached;
    }),
  );

/** `x[4 * t + threadIdx.x]` has one reader in a block of 4, but is more likely to be a window. */
const fixesBlock = (requirement: Expr) =>
  differenceIn(requirement, 'eq')?.operands.every((each) => each.kind === 'input' && each.source.kind === 'extent');

export interface Delivery {
  readonly gradient: Gradient;
  /** Each element has one writer at most, which assigns it. Otherwise the threads add to it atomically. */
  readonly isAssigned: boolean;
  /** When it needs no clearing. */
  readonly isFilled: Expr;
}

export function deliveryOf(recurrence: Recurrence, reversal: Reversal, gradient: Gradient): Delivery {
  const { launch, step, loop, widths } = recurrence;
  const { graph } = launch;
  const { parameter, type } = gradient;
  const target = { space: 'device', name: parameter.name, source: { kind: 'argument', parameter } } as const;
  const writesOf = (actions: readonly Action[], axes: readonly Axis[]): Write[] =>
    actions
      .flatMap((action) => (action.kind === 'deliver' && action.gradient === gradient ? action.addends : []))
      .map(({ index, guard, value }) => ({
        ...{ target, index, value, axes, type, location: loop.location },
        ...{ conditions: conjunctsOf(guard), adds: false, unfinished: [] },
      }));
  const writes = [...writesOf([...reversal.after, ...reversal.before], []), ...writesOf(reversal.inStep, [step])];
  // Under `j < n`, the elements that a row would have beyond `n` belong to the next.
  const switches = new Set(writes.map(({ conditions }) => all(graph, conditions.filter(isUniform))));
  if (switches.size > 2) return { gradient, isAssigned: false, isFilled: truth(graph, false) };
  if (writes.length === 0) return { gradient, isAssigned: true, isFilled: truth(graph, false) };

  const required = new Set(graph.requirements);
  const isFilled = attempt(() => {
    const footprint = footprintIn(recurrence, writes);
    if (footprint.boxes.length > 1 || footprint.boxes.some(overlapsItself)) return undefined;
    requireDistinct(graph, footprint.boxes, 'it reads an element twice', loop.location);
    const isFixed = widths !== undefined && widths[0] === widths[1];
    if (!isFixed && [...graph.requirements].some((each) => !required.has(each) && fixesBlock(each))) return undefined;
    return fillsArray(graph, footprint, at(writes, 0));
  });
  if (isFilled && !(isFilled instanceof NotRaised)) return { gradient, isAssigned: true, isFilled };
  // Sums are right without what the failed proof asked of the launch.
  for (const each of graph.requirements) if (!required.has(each)) graph.requirements.delete(each);
  return { gradient, isAssigned: false, isFilled: truth(graph, false) };
}

/** How many neighbouring lanes are likely to have the same index. The kernel tests that they do. */
export function lanesSharing(index: Expr, { launch }: Recurrence, warpSize: number): number {
  const thread = launch.threadAxes.find(({ label }) => label === 'threadIdx.x');
  if (!thread) return warpSize;
  const isQuotient = (expr: Expr) => isInteger(expr.type) && operandsIf(expr, 'div') !== undefined;
  const parts = reachable([index], (expr) => !isQuotient(expr));
  if (parts.includes(thread)) return 1;
  const divisors = parts
    .filter((each) => isQuotient(each) && each.axes.has(thread))
    .map((each) => at(each.operands, 1));
  const runs = divisors.flatMap((each) => (each.kind === 'literal' ? each.range[0] & -each.range[0] || 1 : []));
  return Math.min(warpSize, ...runs);
}
