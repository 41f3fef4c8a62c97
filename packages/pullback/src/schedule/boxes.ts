// The elements that a nest touches, as boxes, and the tests by which the host proves each to be touched once.

import { at, pointee, sizeOf, type Parameter, type Type } from '@kerngrad/ir';
import { all, atLeast, atMost, either, equal, greater, less, lesser, masked, not } from '../expressions/conditions';
import { isUniform, type Axis, type Expr, type Graph } from '../expressions/graph';
import { quotient } from '../expressions/integers';
import {
  extentOf,
  input,
  integer,
  isLiteral,
  minus,
  plus,
  polynomialOf,
  product,
  sum,
  times,
  truth,
} from '../expressions/nodes';
import { groupBy, type Piece } from '../nests/piece';
import { weightOf } from '../nests/strides';

export interface Dimension {
  readonly stride: Expr;
  readonly extent: Expr;
  /** Without one, the dimension runs over pieces that differ only in a fixed offset. */
  readonly along?: Axis;
}

/** The elements `start + stride * i + ...`, for each `i` below its dimension's extent, if `when` holds. */
export interface Box {
  readonly start: Expr;
  readonly dimensions: readonly Dimension[];
  readonly when: Expr;
}

/** The pieces that fill a box. Each member has those with one index, in the order of the offsets' dimensions. */
export interface Family<P extends Piece> {
  readonly box: Box;
  readonly members: readonly (readonly P[])[];
}

const offsetOf = (index: Expr) =>
  sum(
    index.graph,
    polynomialOf(index).filter(({ factors }) => factors.every(isUniform)),
  );

const isAscending = (distance: Expr) => polynomialOf(distance).terms.every(({ coefficient }) => coefficient > 0n);

/** Offsets as a box of their own, with the offsets in its order. */
function arranged(offsets: readonly Expr[]): { dimensions: Dimension[]; order: Expr[] } | undefined {
  const first = offsets.find((each) => offsets.every((other) => isAscending(minus(other, each))));
  if (!first) return undefined;
  if (offsets.length === 1) return { dimensions: [], order: [first] };
  const stride = at(
    offsets.map((each) => minus(each, first)).sort((a, b) => weightOf(a) - weightOf(b)),
    1,
  );
  const runFrom = (start: Expr): Expr[] => (offsets.includes(start) ? [start, ...runFrom(plus(start, stride))] : []);
  const { length } = runFrom(first);
  const starts = offsets.filter((each) => !offsets.includes(minus(each, stride)));
  const rest = starts.every((start) => runFrom(start).length === length) ? arranged(starts) : undefined;
  const dimension = { stride, extent: integer(first.graph, length) };
  return rest && { dimensions: [dimension, ...rest.dimensions], order: rest.order.flatMap(runFrom) };
}

export const dimensionsOf = (index: Expr, axes: readonly Axis[]): Dimension[] =>
  axes
    .filter((along) => index.axes.has(along))
    .map((along) => ({
      along,
      stride: sum(index.graph, polynomialOf(index).coefficientOf(along)),
      extent: extentOf(along),
    }));

/** Groups pieces of one target with affine indices. Offsets that make no box each get their own. */
export function familiesOf<P extends Piece>(pieces: readonly P[], axes: readonly Axis[]): Family<P>[] {
  return groupBy(pieces, ({ index }) => minus(index, offsetOf(index))).flatMap((group) => {
    const members = groupBy(group, ({ index }) => index);
    const offsets = members.map((member) => offsetOf(at(member, 0).index));
    const layouts = [arranged(offsets) ?? offsets.map((offset) => ({ dimensions: [], order: [offset] }))].flat();
    return layouts.map(({ dimensions, order }) => {
      const ordered = order.map((offset) => at(members, offsets.indexOf(offset)));
      const { index } = at(at(ordered, 0), 0);
      const guards = ordered.flat().map(({ conditions }) => all(index.graph, conditions.filter(isUniform)));
      const box = {
        start: at(order, 0),
        dimensions: [...dimensionsOf(index, axes), ...dimensions],
        when: guards.reduce(either),
      };
      return { box, members: ordered };
    });
  });
}

const spanOf = ({ stride, extent }: Dimension) => times(stride, minus(extent, 1));
const isBackward = ({ stride }: Dimension) =>
  stride.range[1] < 0 || polynomialOf(stride).terms.every(({ coefficient }) => coefficient < 0n);

/** The same elements, from the lowest one up. */
function ascending({ start, dimensions, when }: Box): Box {
  return {
    start: dimensions.filter(isBackward).map(spanOf).reduce(plus, start),
    dimensions: dimensions.map((each) => (isBackward(each) ? { ...each, stride: times(each.stride, -1) } : each)),
    when,
  };
}

/** One past the highest element of an ascending box. */
const endOf = ({ start, dimensions }: Box) => plus(dimensions.map(spanOf).reduce(plus, start), 1);

const implies = (condition: Expr, consequence: Expr) => either(not(condition), consequence);

/** Each stride must pass over all that the smaller ones reach. */
function isInjective(graph: Graph, dimensions: readonly Dimension[]): Expr {
  const sorted = dimensions.toSorted((a, b) => weightOf(a.stride) - weightOf(b.stride));
  const reachOf = (some: readonly Expr[]) => some.reduce(plus, integer(graph, 0));
  const inOrder = all(
    graph,
    sorted.map(({ stride }, i) => less(reachOf(sorted.slice(0, i).map(spanOf)), stride)),
  );
  if (isLiteral(inOrder, true)) return inOrder;
  const inAnyOrder = dimensions.map((dimension) => {
    const others = dimensions.filter((other) => other !== dimension);
    const reach = reachOf(others.map((other) => masked([atMost(other.stride, dimension.stride)], spanOf(other))));
    return all(graph, [
      atLeast(dimension.stride, 0),
      either(equal(dimension.extent, 1), less(reach, dimension.stride)),
    ]);
  });
  return all(graph, inAnyOrder);
}

/** Two boxes share no element if one ends before the other, in the whole array or within each of their common rows. */
function areApart(a: Box, b: Box): Expr {
  const { graph } = a.start;
  const followOneAnother = (x: Box, y: Box) => either(atMost(endOf(x), y.start), atMost(endOf(y), x.start));
  const isIn = (box: Box) => (dimension: Dimension) =>
    !isLiteral(dimension.stride, 1) &&
    box.dimensions.some(({ stride, extent }) => stride === dimension.stride && extent === dimension.extent);
  const rows = a.dimensions.filter(isIn(b));
  const inRow = (box: Box, other: Box) => ({ ...box, dimensions: box.dimensions.filter((each) => !isIn(other)(each)) });
  const x = inRow(a, b);
  const y = inRow(b, a);
  const hull = { stride: integer(graph, 1), extent: minus(greater(endOf(x), endOf(y)), lesser(x.start, y.start)) };
  const inRows =
    rows.length > 0 ? all(graph, [followOneAnother(x, y), isInjective(graph, [hull, ...rows])]) : truth(graph, false);
  return either(followOneAnother(a, b), inRows);
}

/** Whether no element is in the boxes twice. */
export function areDistinct(graph: Graph, given: readonly Box[]): Expr {
  const boxes = given.map(ascending);
  const tests = boxes.flatMap((box, i) => [
    implies(box.when, isInjective(graph, box.dimensions)),
    ...boxes.slice(0, i).map((other) => implies(all(graph, [box.when, other.when]), areApart(box, other))),
  ]);
  return all(graph, tests);
}

/** An array's length in numbers of `type`. */
export function lengthOf(graph: Graph, parameter: Parameter, type: Type): Expr {
  if (parameter.value.type.kind !== 'pointer') return integer(graph, 1);
  const bytes = times(input(graph, { kind: 'length', parameter }), sizeOf(pointee(parameter.value)));
  return quotient(bytes, sizeOf(type));
}

export function liesWithin(given: Box, length: Expr): Expr {
  const box = ascending(given);
  const strides = box.dimensions.map(({ stride }) => atLeast(stride, 0));
  return implies(box.when, all(length.graph, [...strides, atLeast(box.start, 0), atMost(endOf(box), length)]));
}

export const sizeOfBox = ({ start, dimensions }: Box): Expr =>
  product(
    start.graph,
    dimensions.map(({ extent }) => extent),
  );

/** Whether distinct boxes that lie within an array fill it. */
export const fill = (boxes: readonly Box[], length: Expr): Expr =>
  equal(boxes.map((box) => masked([box.when], sizeOfBox(box))).reduce(plus, integer(length.graph, 0)), length);

/** The box of one affine index. */
export const boxOf = (index: Expr, when: Expr): Box => ({
  start: offsetOf(index),
  dimensions: dimensionsOf(index, [...index.axes]),
  when,
});
