// Reductions over several axes, and the short axes that are written out.
import { at } from '@kerngrad/ir';
import { all, conjunctsOf, not, select } from '../expressions/conditions';
import type { Axis, Expr, Reduce, Reducer } from '../expressions/graph';
import { NOWHERE, axisOf, extentOf, integer, operandsIf, reduce } from '../expressions/nodes';
import { rewriter, substitution, type Rewriter } from '../expressions/rewrite';
import { combined, identityOf } from '../raise/reductions';

/** `value` at each point of the `summed` axes where the conditions hold, combined. */
export interface Summation {
  readonly reducer: Reducer;
  readonly summed: readonly Axis[];
  readonly conditions: readonly Expr[];
  readonly value: Expr;
}

const MAX_SHORT = 64;

/** Infinite, unless every extent is a number. */
export const pointsIn = (axes: readonly Axis[]): number =>
  axes
    .map(extentOf)
    .reduce((count, extent) => count * (extent.kind === 'literal' ? Number(extent.value) : Infinity), 1);

export const areShort = (axes: readonly Axis[]): boolean => pointsIn(axes) <= MAX_SHORT;

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** Each point of some short axes, where the first changes fastest. */
export const pointsOf = (axes: readonly Axis[]): (readonly [Axis, Expr])[][] =>
  axes.reduce<(readonly [Axis, Expr])[][]>(
    (points, along) =>
      upTo(pointsIn([along])).flatMap((i) =>
        points.map((point) => [...point, [along, integer(along.graph, i)] as const]),
      ),
    [[]],
  );

/** Reductions within one another, as one. */
export function summationOf(reduction: Reduce): Summation {
  const { reducer } = reduction;
  const identity = identityOf(reducer, reduction);
  const summed: Axis[] = [];
  const conditions: Expr[] = [];
  for (let value: Expr = reduction; ;) {
    const [condition, a, b]: readonly Expr[] = operandsIf(value, 'select') ?? [];
    if (value.kind === 'reduce' && value.reducer === reducer) {
      summed.unshift(axisOf(value));
      value = at(value.operands, 0);
    } else if (condition && a && b && (a === identity || b === identity)) {
      conditions.push(...conjunctsOf(b === identity ? condition : not(condition)));
      value = b === identity ? a : b;
    } else return { reducer, summed, conditions, value };
  }
}

export const termOf = ({ reducer, conditions, value }: Summation): Expr =>
  select(all(value.graph, conditions), value, identityOf(reducer, value));

export const totalOf = (summation: Summation, location = NOWHERE): Expr =>
  summation.summed.reduce(
    (term, along) => reduce(summation.reducer, term.type, term, along, location),
    termOf(summation),
  );

export const combinedAll = (reducer: Reducer, like: Expr, terms: readonly Expr[]): Expr =>
  terms.reduce((a, b) => combined(reducer, a, b), identityOf(reducer, like));

/** Writes out each short reduction. */
export const writingOut = (): Rewriter =>
  rewriter((expr, rewrite) => {
    if (!expr.hasReduction) return expr;
    const summation = expr.kind === 'reduce' ? summationOf(expr) : undefined;
    if (!summation || !areShort(summation.summed)) return undefined;
    const terms = pointsOf(summation.summed).map((point) => rewrite(substitution(point)(termOf(summation))));
    return combinedAll(summation.reducer, expr, terms);
  });
