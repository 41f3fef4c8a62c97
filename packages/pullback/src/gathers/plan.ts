// Sorts the gradients' pieces into gathers, each over the elements of one layout.
import { at, derivativeType, sameType } from '@kerngrad/ir';
import { all, atLeast, atMost, either, less, not, require, without } from '../expressions/conditions';
import { giveUp, type Axis, type Expr } from '../expressions/graph';
import { extentOf, integer, isLiteral, load, minus, plus, polynomialOf, times, truth } from '../expressions/nodes';
import { groupBy, sameItems, type Piece } from '../nests/piece';
import { fill, lengthOf, liesWithin, type Box } from '../schedule/boxes';
import { requireDistinct } from '../schedule/footprints';
import { converted } from '../transpose/partials';
import type { Gradient } from '../transpose/transpose';
import type { Gather, Output } from './gather';
import { domainOf, inverted, reachOf, tapsOf, type Span, type Tap, type Term } from './inversion';
import { boxOf, type Placed } from './layout';
import { MAX_INDEX, TOO_LARGE } from './lowering';
import { requirePermutation } from './permutations';
import { withinExtents, type Interval } from './ranges';
import { areShort } from './sums';

/** One that `erases` marks an element that the kernel overwrites, whose seed therefore does not reach its first contents. */
export interface GradientPiece extends Piece<Gradient> {
  readonly erases?: boolean;
}

type GradientTap = Tap<GradientPiece>;

/** What a gradient starts as, where no piece says otherwise: zeros, its array's seed, or what it already holds. */
export type Start = 'zeros' | 'seed' | 'kept';

export interface Planned extends Gather {
  readonly spans: readonly Span[];
  readonly taps: readonly GradientTap[];
}

export interface Plan {
  readonly gathers: readonly Planned[];
  /** For each gradient that a gather assigns, the condition under which that leaves no element out. */
  readonly filled: ReadonlyMap<Gradient, Expr>;
}

export const lacksOf = ({ axes, index }: Piece): Axis[] => without(axes, [...index.axes]);

const layoutOf = ({ dimensions }: GradientTap) =>
  String(dimensions.flatMap(({ unit, period }) => [unit.id, period.id]));

/** Whether several points of its pieces can add to one element. */
export function tapsMeet({ taps }: Planned): boolean {
  const areApart = (a: GradientTap, b: GradientTap) =>
    a.dimensions.some(({ coordinate, period }, i) => {
      const distance = polynomialOf(minus(coordinate, at(b.dimensions, i).coordinate)).asConstant;
      return period.kind === 'literal' && distance !== undefined && distance % BigInt(period.value) !== 0n;
    });
  const isShifted = (a: GradientTap, b: GradientTap) =>
    a.piece.target === b.piece.target &&
    a.base === b.base &&
    a.piece.axes === b.piece.axes &&
    a.piece.index !== b.piece.index &&
    !areApart(a, b);
  const hasWindow = ({ dimensions }: GradientTap) =>
    dimensions.some(({ coordinate, pivot, period }) => {
      const reach = minus(coordinate, times(pivot, period)).range;
      return pivot.kind !== 'axis' || reach[1] - reach[0] >= period.range[0];
    });
  return taps.some(
    (tap) =>
      hasWindow(tap) ||
      taps.some((other) =>
        isShifted(tap, {
          ...other,
          piece: { ...other.piece, axes: sameItems(tap.piece.axes, other.piece.axes) ? tap.piece.axes : [] },
        }),
      ),
  );
}

/** Boxes share a kernel if they have one layout and nearly one range. A long sum keeps to its own elements. */
function kernelsOf(boxes: readonly (readonly GradientTap[])[]): (readonly GradientTap[])[][] {
  const endsOf = (box: readonly GradientTap[]) =>
    reachOf(box).flatMap(({ from, to }) =>
      [from, to].map((end) => polynomialOf(end).filter(({ factors }) => factors.length > 0).key),
    );
  const isLight = (box: readonly GradientTap[]) => box.every(({ piece }) => areShort(lacksOf(piece)));
  return groupBy(boxes, (box) => (isLight(box) ? [layoutOf(at(box, 0)), ...endsOf(box)].join('|') : box));
}

/** Requires that indices of 32 bits tell the elements of the boxes apart, within the array and beyond it. */
function requireModest(covered: readonly Box[], length: Expr): void {
  const { graph } = length;
  const isModest = (box: Box) =>
    liesWithin({ ...box, start: plus(box.start, MAX_INDEX / 2) }, integer(graph, 1.5 * MAX_INDEX));
  require(all(graph, [atMost(length, MAX_INDEX), ...covered.map(isModest)]), TOO_LARGE);
}

/** What an output's elements start with: a term for the seed, or the elements' own contents. */
function startOfOutput(
  gradient: Gradient,
  start: Start,
  index: Expr,
  erasures: readonly Term[],
  { location }: Piece,
): Pick<Output, 'terms' | 'adds'> {
  const { graph } = index;
  const { parameter, type } = gradient;
  if (
    start === 'seed'
      ? erasures.some(({ summed }) => summed.length > 0)
      : start === 'kept' && !sameType(type, derivativeType(type))
  )
    giveUp(`the gradient of '${parameter.name}' would need several passes`, location);
  if (start !== 'seed') return { terms: [], adds: start === 'kept' };
  const isErased = erasures.map(({ conditions }) => all(graph, conditions)).reduce(either, truth(graph, false));
  const seed = load({ kind: 'seed', parameter }, type, index, truth(graph, true), location);
  return {
    terms: [{ reducer: 'add', summed: [], conditions: [not(isErased)], value: converted(seed, derivativeType(type)) }],
  };
}

/** The first gather of each gradient begins from its `startOf`, and later ones add. */
export function planGathers(pieces: readonly Placed<GradientPiece>[], startOf: (gradient: Gradient) => Start): Plan {
  const boxes = groupBy(
    pieces.flatMap(tapsOf),
    (tap) => `${tap.piece.target.parameter.name} ${tap.base.id} ${layoutOf(tap)}`,
  );
  const erases = (kernel: readonly (readonly GradientTap[])[]) => kernel.flat().some(({ piece }) => piece.erases);
  const filled = new Map<Gradient, Expr>();
  const gathers = kernelsOf(boxes)
    .sort((a, b) => Number(erases(b)) - Number(erases(a)))
    .map((kernel): Planned => {
      const taps = kernel.flat();
      const spans = domainOf(taps);
      const { graph } = at(spans, 0).unit;
      const outputs = groupBy(kernel, (box) => at(box, 0).piece.target).flatMap((own) => {
        const { piece } = at(at(own, 0), 0);
        const { target: gradient, location } = piece;
        const { parameter, type, home } = gradient;
        const start = filled.has(gradient) ? 'kept' : startOf(gradient);
        if (start === 'kept' && erases(own)) giveUp(`it writes '${parameter.name}' in several layouts`, location);
        // A gradient with one box gets zeros in the rest of the kernel's, which saves clearing it.
        const ranges = own.map((box) => (own.length === 1 && start !== 'kept' ? spans : reachOf(box)));
        const covered = own.map((box, i) => boxOf(at(box, 0).base, spans, at(ranges, i)));
        const length = lengthOf(graph, parameter, type);
        requireDistinct(graph, covered, `the rows of '${parameter.name}' run into each other`, location);
        requireModest(covered, length);
        if (!filled.has(gradient))
          filled.set(gradient, all(graph, [...covered.map((box) => liesWithin(box, length)), fill(covered, length)]));

        return own.map((box, i): Output => {
          const index = spans.reduce(
            (rest, { unit, coordinate }) => plus(rest, times(unit, coordinate)),
            at(box, 0).base,
          );
          const tests = at(ranges, i).flatMap(({ from, to }, k) => [
            atLeast(at(spans, k).coordinate, from),
            less(at(spans, k).coordinate, to),
          ]);
          const [erasures = [], terms = []] = [true, false].map((erasing) =>
            box
              .filter((tap) => (tap.piece.erases ?? false) === erasing)
              .map((tap) => inverted(tap, spans))
              .filter(({ conditions }) => !conditions.some((each) => isLiteral(each, false))),
          );
          const first = startOfOutput(gradient, start, index, erasures, piece);
          return {
            name: parameter.name,
            source: home,
            type,
            index,
            guard: withinExtents()(all(graph, tests)),
            ...first,
            terms: [...first.terms, ...terms],
          };
        });
      });
      const rows = new Set(
        taps.map(({ dimensions }) => polynomialOf(dimensions[1]?.coordinate ?? at(spans, 0).unit).key),
      );
      const fields = spans.flatMap(({ field }) => field ?? []);
      const axes = spans.flatMap(({ field, element }) => (field ? [field, element] : element));
      const sharesRows =
        spans.length > 1 &&
        taps.every(({ piece }) => areShort(lacksOf(piece))) &&
        (rows.size > 1 || taps.some(({ coordinates }) => at(coordinates, 1).axes.size > 1));
      return { axes, fields, outputs, sums: [], sharesRows, spans, taps };
    });
  return { gathers, filled };
}

/** One kernel over the pieces' own axes, for pieces that `mayPermute`. */
export function planPermutations(
  pieces: readonly Placed<GradientPiece>[],
  startOf: (gradient: Gradient) => Start,
): Plan {
  const filled = new Map<Gradient, Expr>();
  const outputs = groupBy(pieces, ({ piece }) => piece.target).flatMap((own) => {
    const {
      target: gradient,
      index: { graph },
    } = at(own, 0).piece;
    const { parameter, type, home } = gradient;
    const length = lengthOf(graph, parameter, type);
    const { boxes, areFull } = requirePermutation(own, `several threads read one element of '${parameter.name}'`);
    requireModest(boxes, length);
    filled.set(gradient, all(graph, [areFull, ...boxes.map((box) => liesWithin(box, length)), fill(boxes, length)]));
    return own.map(({ piece }): Output => {
      const { index, value, conditions } = piece;
      const first = startOfOutput(gradient, startOf(gradient), index, [], piece);
      const terms = [...first.terms, { reducer: 'add', summed: [], conditions: [], value } as const];
      return { name: parameter.name, source: home, type, index, guard: all(graph, conditions), ...first, terms };
    });
  });
  const axes = at(pieces, 0).dimensions.flatMap(({ coordinate }) => [...coordinate.axes]);
  return { gathers: [{ axes, fields: [], outputs, sums: [], sharesRows: false, spans: [], taps: [] }], filled };
}

/** A piece over the elements of a gather, if those cover it and its index is the same along each of their rows. */
export function alongRows(
  { spans, taps, fields }: Planned,
  piece: GradientPiece,
): { term: Term; index: Expr } | undefined {
  const isPlain = (tap: GradientTap) =>
    sameItems(
      tap.dimensions.map(({ pivot }) => pivot),
      piece.axes,
    ) &&
    tap.coordinates.every(({ axes }) => axes.size === 1) &&
    sameItems(tap.piece.axes, piece.axes);
  const shiftOf = ({ coordinates }: GradientTap) =>
    coordinates.reduce((total, each) => total + Math.abs(Number(polynomialOf(each).constantTerm)), 0);
  for (const like of fields.length > 0 ? [] : taps.filter(isPlain).sort((a, b) => shiftOf(a) - shiftOf(b))) {
    const [tap] = tapsOf({ ...like, piece: { ...piece, index: like.piece.index } });
    const isCovered = ({ from, to }: Interval, i: number) =>
      isLiteral(all(from.graph, [atLeast(from, at(spans, i).origin), atMost(to, at(spans, i).to)]), true);
    if (!tap?.ranges.every(isCovered)) continue;
    const term = inverted(tap, spans);
    const isKept = (along: Axis) =>
      spans.slice(1).some(({ element }) => element === term.rewrite(along) && extentOf(element) === extentOf(along));
    if ([...piece.index.axes].every(isKept)) return { term, index: term.rewrite(piece.index) };
  }
  return undefined;
}
