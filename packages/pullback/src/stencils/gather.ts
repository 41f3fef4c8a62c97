// Turns the scatters of a stencil or a convolution into gathers. `x_grad[i + k] += f(i, k)` becomes
// `x_grad[j] += f(j - k, k)` where `j - k` is in range, so that each element of the gradient has one owner.
import { at, lookup } from '@kerngrad/ir';
import { all, atLeast, differenceIn, greater, less, lesser, require, without } from '../expressions/conditions';
import type { Axis, Expr } from '../expressions/graph';
import { boundOf } from '../expressions/integers';
import { axis, extentOf, load, minus, plus, polynomialOf, times, truth } from '../expressions/nodes';
import { rewriter, type Rewriter } from '../expressions/rewrite';
import { isLive, rewritten, type Piece } from '../nests/piece';
import { INDEX } from '../nests/reindex';
import type { Tap } from '../nests/taps';

/** The least value of `along + shift` at which the piece does anything, and one past the greatest. */
function reachOf({ conditions }: Piece, along: Axis, shift: Expr): { from: Expr; to: Expr } {
  let from = boundOf(shift, 'lower') as Expr;
  let to = plus(extentOf(along), boundOf(shift, 'upper') as Expr);
  for (const difference of conditions.flatMap((each) => differenceIn(each, 'lt') ?? [])) {
    const sign = Number(polynomialOf(difference).coefficientOf(along).asConstant);
    if (Math.abs(sign) !== 1) continue;
    const rest = minus(difference, times(plus(along, shift), sign));
    const lowest = without([...rest.axes], [...shift.axes]).length === 0 ? boundOf(rest, 'lower') : undefined;
    if (lowest && sign > 0) to = lesser(to, times(lowest, -1));
    if (lowest && sign < 0) from = greater(from, plus(lowest, 1));
  }
  return { from, to };
}

/** The axes of the gradient's own elements, which start at `from`. */
type Domain = ReadonlyMap<Axis, { readonly element: Axis; readonly from: Expr }>;

function domainOf<P extends Piece>(taps: readonly Tap<P>[]): Domain {
  return new Map(
    [...at(taps, 0).shifts.keys()].map((along) => {
      // A load that does not vary along the axis is safe only if the axis has a point.
      require(atLeast(extentOf(along), 1), 'a loop in it never runs');
      const reaches = taps.map(({ piece, shifts }) => reachOf(piece, along, lookup(shifts, along)));
      const from = reaches.map((each) => each.from).reduce(lesser);
      const to = reaches.map((each) => each.to).reduce(greater);
      return [along, { element: axis(`${INDEX} gathered ${along.id}`, minus(to, from)), from }];
    }),
  );
}

/** Settles the comparisons that the extent of an axis decides. */
const withinExtents = (axes: readonly Axis[]): Rewriter =>
  rewriter((expr) => {
    const difference = differenceIn(expr, 'lt');
    const along = difference && axes.find((each) => difference.axes.has(each));
    const slope = along && Number(polynomialOf(difference).coefficientOf(along).asConstant);
    if (!along || slope !== 1) return undefined;
    const atLast = plus(minus(difference, along), minus(extentOf(along), 1));
    return atLast.range[1] < 0 && !atLast.axes.has(along) ? truth(expr.graph, true) : undefined;
  });

function gathering<P extends Piece>({ piece, shifts }: Tap<P>, domain: Domain): P {
  const { graph } = piece.index;
  const points = new Map<Expr, Expr>(
    [...domain].map(([along, { element, from }]) => [along, minus(plus(element, from), lookup(shifts, along))]),
  );
  const inRange = (axes: Iterable<Axis>) =>
    [...axes].flatMap((along) => {
      const point = points.get(along);
      return point ? [atLeast(point, 0), less(point, extentOf(along))] : [];
    });
  // A load was safe because its axes were in range, which they now need not be.
  const rewrite = rewriter((expr, inner) => {
    if (expr.kind !== 'load') return points.get(expr);
    const [index, guard] = expr.operands.map(inner) as [Expr, Expr];
    return load(expr.source, expr.type, index, all(graph, [guard, ...inRange(expr.axes)]), expr.location);
  });
  const axes = piece.axes.map((along) => domain.get(along)?.element ?? along);
  const moved = rewritten(piece, rewrite, axes);
  const conditions = [...moved.conditions, ...inRange(domain.keys())];
  return rewritten({ ...moved, conditions }, withinExtents(axes), axes);
}

/** The taps' pieces, over one domain. */
export function gathered<P extends Piece>(taps: readonly Tap<P>[]): P[] {
  const domain = domainOf(taps);
  return taps.map((tap) => gathering(tap, domain)).filter(isLive);
}
