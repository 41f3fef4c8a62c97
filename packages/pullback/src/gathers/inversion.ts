// Turns scatters into gathers. `x_grad[i + k] += f(i, k)` becomes `x_grad[j] += f(j - k, k)` where `j - k` is in range, so
// that each element of the gradient has one owner.
import { at } from '@kerngrad/ir';
import { all, atLeast, conjunctsOf, equal, less, require, without } from '../expressions/conditions';
import { giveUp, type Axis, type Expr } from '../expressions/graph';
import { quotientRoundedUp } from '../expressions/integers';
import { axis, extentOf, integer, isLiteral, minus, plus, polynomialOf, sum, times } from '../expressions/nodes';
import { substitution, type Rewriter } from '../expressions/rewrite';
import type { Piece } from '../nests/piece';
import { casesOf, type Case } from './edges';
import type { Placed } from './layout';
import { hullOf, likelySign, rangeOf, rangeOfAxis, uniformPartOf, withinExtents, type Interval } from './ranges';
import type { Summation } from './sums';

/** One case of a piece, with the range of each of its coordinates. */
export interface Tap<P> extends Case, Placed<P> {
  readonly ranges: readonly Interval[];
}

export function tapsOf<P extends Piece>(each: Placed<P>): Tap<P>[] {
  const whole = { coordinates: each.dimensions.map(({ coordinate }) => coordinate), conditions: each.piece.conditions };
  return casesOf(whole)
    .map((own) => ({ ...each, ...own, ranges: own.coordinates.map((one) => rangeOf(one, own.conditions)) }))
    .filter(({ ranges }) => ranges.every(({ from, to }) => minus(to, from).range[1] > 0));
}

export const reachOf = (taps: readonly Tap<unknown>[]): Interval[] =>
  at(taps, 0).ranges.map((_, i) => hullOf(taps.map(({ ranges }) => at(ranges, i))));

/** The values of one coordinate: `origin + period * element + field`. */
export interface Span extends Interval {
  readonly unit: Expr;
  readonly origin: Expr;
  readonly period: Expr;
  readonly element: Axis;
  readonly field: Axis | undefined;
  readonly coordinate: Expr;
}

const modulo = (value: bigint, by: bigint) => ((value % by) + by) % by;

/** A run of elements starts at a multiple of this, so that it can be stored at once. */
const ALIGNMENT = 4n;

/** The elements that taps of one layout reach. */
export function domainOf(taps: readonly Tap<unknown>[]): Span[] {
  const { dimensions, base } = at(taps, 0);
  return reachOf(taps).map(({ from, to }, i) => {
    const { unit, period } = at(dimensions, i);
    const { graph } = unit;
    const isPlain = isLiteral(period, 1);
    const shifts = taps.map(({ coordinates }) => Number(polynomialOf(at(coordinates, i)).constantTerm));
    const start = polynomialOf(plus(base, from)).constantTerm;
    let origin = isLiteral(unit, 1) ? minus(from, Number(modulo(start, ALIGNMENT))) : from;
    if (!isPlain) {
      const isKnown = from.kind === 'literal' && period.kind === 'literal';
      const least = Math.min(...shifts);
      origin = isKnown
        ? minus(from, Number(modulo(BigInt(from.value) - BigInt(least), BigInt(period.value))))
        : integer(graph, least);
      require(all(graph, [atLeast(from, origin), atLeast(period, 1)]), 'an index has a negative stride');
    }
    require(less(from, to), 'a loop in it never runs');
    const count = minus(to, origin);
    const element = axis(`element ${i}`, isPlain ? count : quotientRoundedUp(count, period));
    const field = isPlain ? undefined : axis(`field ${i}`, period);
    return {
      from,
      to,
      unit,
      origin,
      period,
      element,
      field,
      coordinate: plus(plus(origin, times(element, period)), field ?? 0),
    };
  });
}

/** What one tap adds to each element. */
export interface Term extends Summation {
  /** It reaches only the elements at an edge. */
  readonly isRare?: boolean;
  /** Some of the summed axes are a window's. */
  readonly hasWindow?: boolean;
}

interface Solution {
  readonly values: readonly (readonly [Axis, Expr])[];
  readonly conditions?: readonly Expr[];
  readonly summed?: readonly Axis[];
}

/** The points at which a coordinate is the span's. */
function solve(coordinate: Expr, pivot: Expr, span: Span, number: number): Solution {
  const { graph } = coordinate;
  const { element, field, period, origin } = span;
  const stepOf = (along: Axis) => sum(graph, polynomialOf(coordinate).coefficientOf(along));
  const isUnit = (along: Axis) => Math.abs(Number(polynomialOf(stepOf(along)).asConstant)) === 1;
  const axes = [...coordinate.axes];
  const main = axes.find((along) => pivot.axes.has(along) && along.range[1] > 0) ?? axes[0];
  if (!main) return { values: [], conditions: [equal(span.coordinate, coordinate)] };
  const rest = minus(coordinate, times(main, stepOf(main)));
  if (!field && isUnit(main)) return { values: [[main, times(minus(span.coordinate, rest), stepOf(main))]] };

  const [window, other] = without(axes, [main]);
  if (!field || stepOf(main) !== period || other || (window && !isUnit(window)))
    return giveUp('its index has both a stride and a dilation, or a stride backwards');
  // A window that runs backwards is counted from its end.
  const isBackward = window !== undefined && isLiteral(stepOf(window), -1);
  const last = window && isBackward ? minus(extentOf(window), 1) : integer(graph, 0);
  const ahead = polynomialOf(minus(minus(uniformPartOf(rest), last), origin));
  const lag = period.kind === 'literal' ? modulo(ahead.constantTerm, BigInt(period.value)) : 0n;
  const whole = ahead.minus(lag).dividedBy(polynomialOf(period));
  if (!whole) return giveUp('its index has a stride, and an offset that is no multiple of it');
  const first = minus(element, sum(graph, whole));
  if (!window) return { values: [[main, first]], conditions: [equal(field, Number(lag))] };
  const steps = quotientRoundedUp(plus(extentOf(window), Number(lag)), period);
  const step = isLiteral(steps, 1) ? integer(graph, 0) : axis(`window ${number}`, steps);
  const position = minus(plus(field, times(step, period)), Number(lag));
  const values = [
    [main, minus(first, step)],
    [window, isBackward ? minus(last, position) : position],
  ] as const;
  return { values, summed: [...step.axes] };
}

export const isWithin = (along: Axis, value: Expr): Expr[] => [atLeast(value, 0), less(value, extentOf(along))];

/** Whether an interval is the same few elements, however long its axis is. */
const isThin = ({ from, to }: Interval, along: Axis) =>
  !polynomialOf(minus(to, from)).variables.some((each) => polynomialOf(extentOf(along)).variables.includes(each)) &&
  likelySign(minus(extentOf(along), times(minus(to, from), 2))) === 1;

/** The term, and what puts the piece's axes in terms of the elements. */
export function inverted(tap: Tap<Piece>, spans: readonly Span[]): Term & { readonly rewrite: Rewriter } {
  const { piece, dimensions, coordinates, ranges } = tap;
  const { graph } = piece.index;
  const solutions = spans.map((span, i) => solve(at(coordinates, i), at(dimensions, i).pivot, span, i));
  const solved = solutions.flatMap(({ values }) => values);
  const free = without(
    piece.axes,
    solved.map(([along]) => along),
  );
  const isAtEdge = ({ pivot }: (typeof dimensions)[number], i: number) =>
    pivot.kind !== 'axis' && [...pivot.axes].some((along) => isThin(at(ranges, i), along));

  // All the points that stop at an edge add to it, and they are few.
  const stopped = free.filter(
    (along) => piece.index.axes.has(along) && !coordinates.some(({ axes }) => axes.has(along)),
  );
  const shortened = stopped.map((along, i) => {
    const { from, to } = rangeOfAxis(along, tap.conditions);
    const step = axis(`edge ${i}`, minus(to, from));
    return { step, value: [along, plus(from, step)] as const };
  });
  const edges = substitution(shortened.map(({ value }) => value));
  const values = [
    ...solved.map(([along, value]) => [along, edges(value)] as const),
    ...shortened.map(({ value }) => value),
  ];
  const rewrite = substitution(values);
  const conditions = [
    ...tap.conditions.map(rewrite),
    ...values.flatMap(([along, value]) => isWithin(along, value)),
    ...solutions.flatMap((each) => each.conditions ?? []),
  ];
  const windows = [...solutions.flatMap(({ summed = [] }) => summed), ...shortened.map(({ step }) => step)];
  const settled = withinExtents();
  return {
    reducer: 'add',
    value: settled(rewrite(piece.value)),
    conditions: conjunctsOf(settled(all(graph, conditions))),
    summed: [...windows, ...without(free, stopped)],
    isRare: dimensions.some(isAtEdge),
    hasWindow: windows.length > 0 || free.some((along) => piece.index.axes.has(along)),
    rewrite,
  };
}
