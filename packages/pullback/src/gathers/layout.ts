// Reads an index as coordinates in an array of several dimensions. That is a guess, which is right as long as no two points
// of the coordinates' box are one element. The host tests that.
import { Polynomial } from '@kerngrad/analysis';
import { at } from '@kerngrad/ir';
import { differenceIn, without } from '../expressions/conditions';
import { isUniform, type Axis, type Expr } from '../expressions/graph';
import { extentOf, integer, minus, plus, polynomialOf, sum, times, truth } from '../expressions/nodes';
import { groupBy, type Piece } from '../nests/piece';
import { weightOf } from '../nests/strides';
import { stepsIn } from '../nests/taps';
import type { Box } from '../schedule/boxes';
import { likelySign, uniformPartOf, type Interval } from './ranges';

export interface Dimension {
  /** The elements from one value of the coordinate to the next. */
  readonly unit: Expr;
  readonly coordinate: Expr;
  /** What moves the coordinate from one output to the next: an axis, or a choice that is made from one. */
  readonly pivot: Expr;
  /** How far that moves it, which is more than 1 for a stride or for the fields of a struct. */
  readonly period: Expr;
}

/** A piece whose index is `base + unit * coordinate + ...`, with the closest dimension first. */
export interface Placed<P> {
  readonly piece: P;
  readonly base: Expr;
  readonly dimensions: readonly Dimension[];
}

/** Anything more is a row, and not a stride or a dilation. */
const MAX_STEP = 8n;
const MAX_FIELDS = 32n;

const variablesOf = (index: Expr) => polynomialOf(index).variables.filter((each) => !isUniform(each));
const strideIn = (index: Expr, variable: Expr) => sum(index.graph, polynomialOf(index).coefficientOf(variable));
const positive = (stride: Expr) => times(stride, likelySign(stride) ?? 1);

/** Whether it is a sum of uniform strides, each times an axis or a choice. */
export const hasLayout = (index: Expr): boolean =>
  index.isArithmetic && variablesOf(index).every((each) => isUniform(strideIn(index, each)));

/** `a / b`, if that is a polynomial. */
function ratioOf(a: Expr, b: Expr): Expr | undefined {
  const leadingOf = (expr: Expr) => {
    const { terms, degree } = polynomialOf(expr);
    return Polynomial.of(terms.filter(({ factors }) => factors.length === degree).slice(0, 1));
  };
  const ratio = polynomialOf(a).dividedBy(polynomialOf(b)) ?? leadingOf(a).dividedBy(leadingOf(b));
  return ratio?.times(polynomialOf(b)).equals(polynomialOf(a)) ? sum(a.graph, ratio) : undefined;
}

interface Group {
  readonly unit: Expr;
  readonly members: Expr[];
}

/** The variables that move one coordinate: those that a test of an edge adds up, or that are a small step apart. */
function groupsOf({ index, conditions }: Piece, isOutput: (variable: Expr) => boolean): Group[] {
  const variables = variablesOf(index).sort((a, b) => weightOf(strideIn(index, a)) - weightOf(strideIn(index, b)));
  const groups: Group[] = [];
  const left = () =>
    without(
      variables,
      groups.flatMap(({ members }) => members),
    );
  for (const tested of conditions.flatMap((each) => differenceIn(each, 'lt') ?? [])) {
    const members = variablesOf(tested);
    if (members.length < 2 || without(members, left()).length > 0 || !hasLayout(tested)) continue;
    const [unit, other] = new Set(members.map((each) => ratioOf(strideIn(index, each), strideIn(tested, each))));
    if (unit && !other && members.every((each) => ratioOf(strideIn(index, each), unit)))
      groups.push({ unit: positive(unit), members });
  }

  const stepBetween = (outer: Expr, inner: Expr) =>
    ratioOf(positive(strideIn(index, outer)), positive(strideIn(index, inner)));
  // An argument that is the step of two windows is a convolution's stride, and not a row's length.
  const strides = variables.filter(isOutput).flatMap((outer) =>
    variables.flatMap((inner) => {
      const step = inner.kind === 'axis' && !isOutput(inner) ? stepBetween(outer, inner) : undefined;
      return step?.kind === 'input' && step !== extentOf(inner as Axis) ? step : [];
    }),
  );
  const isStep = (step: Expr | undefined) =>
    step?.kind === 'literal' ? BigInt(step.value) <= MAX_STEP : strides.filter((each) => each === step).length > 1;
  for (const variable of left()) {
    const near = groups.findLast(
      ({ members }) => members.length === 1 && isStep(stepBetween(variable, at(members, 0))),
    );
    if (near) near.members.push(variable);
    else groups.push({ unit: positive(strideIn(index, variable)), members: [variable] });
  }
  return groups.sort((a, b) => weightOf(a.unit) - weightOf(b.unit));
}

/** The part of a unit that is a number, if the offsets pick among its fields. */
function fieldsIn(unit: Expr, isClosest: boolean, offsets: readonly Expr[]): bigint {
  const [term, other] = polynomialOf(unit).terms;
  if (!term || other || term.coefficient > MAX_FIELDS) return 1n;
  if (term.factors.length === 0) return isClosest ? term.coefficient : 1n;
  const isBetween = (offset: Expr) => polynomialOf(offset).coefficientAt(term.factors) % term.coefficient !== 0n;
  return offsets.some(isBetween) ? term.coefficient : 1n;
}

/** Places the pieces of one array. */
export function placed<P extends Piece>(pieces: readonly P[], outputs: ReadonlySet<Axis>): Placed<P>[] {
  const isOutput = ({ axes }: Expr) => [...axes].some((along) => outputs.has(along));
  const grouped = pieces.map((piece) => ({ piece, groups: groupsOf(piece, isOutput) }));
  return groupBy(grouped, ({ groups }) => String(groups.map(({ unit }) => unit.id))).flatMap((alike) => {
    const offsets = alike.map(({ piece }) => uniformPartOf(piece.index));
    return alike.map(({ piece, groups }) => {
      const { index } = piece;
      const { graph } = index;
      let base = uniformPartOf(index);
      const dimensions = groups.toReversed().map(({ unit: whole, members }): Dimension => {
        const isClosest = whole === at(groups, 0).unit;
        const fields = members.length === 1 ? fieldsIn(whole, isClosest, offsets) : 1n;
        const unit = ratioOf(whole, integer(graph, fields)) as Expr;
        const stepOf = (variable: Expr) => ratioOf(strideIn(index, variable), unit) as Expr;
        const rankOf = (variable: Expr) =>
          2 * Number(isOutput(variable)) +
          Number(variable.range[1] > MAX_FIELDS) +
          1 / (2 + 1 / weightOf(stepOf(variable)));
        const pivot = at(
          members.toSorted((a, b) => rankOf(b) - rankOf(a)),
          0,
        );
        const reach = fields * MAX_FIELDS;
        const shift = integer(graph, stepsIn(polynomialOf(base), polynomialOf(unit), isClosest, reach));
        base = minus(base, times(shift, unit));
        const coordinate = members.map((each) => times(each, stepOf(each))).reduce(plus, shift);
        return { unit, coordinate, pivot, period: positive(stepOf(pivot)) };
      });
      return { piece, base, dimensions: dimensions.reverse() };
    });
  });
}

/** The elements at these ranges of the coordinates. */
export const boxOf = (
  base: Expr,
  dimensions: readonly Pick<Dimension, 'unit'>[],
  ranges: readonly Interval[],
): Box => ({
  start: ranges.reduce((start, { from }, i) => plus(start, times(from, at(dimensions, i).unit)), base),
  dimensions: ranges.map(({ from, to }, i) => ({ stride: at(dimensions, i).unit, extent: minus(to, from) })),
  when: truth(base.graph, true),
});
