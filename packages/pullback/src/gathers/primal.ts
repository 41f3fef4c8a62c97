// Puts what a kernel computes in terms of its data: the axes of the outputs, and within those the axes of its sums.
import { at, isFloat } from '@kerngrad/ir';
import { all, conjunctsOf, without } from '../expressions/conditions';
import { giveUp, isUniform, reachable, variesAlong, type Expr } from '../expressions/graph';
import { axis, extentOf, integer, load } from '../expressions/nodes';
import { rewriter, substitution, type Rewriter } from '../expressions/rewrite';
import { asLoopNest } from '../nests/normalize';
import { rewritten } from '../nests/piece';
import type { Write } from '../raise/state';
import { follows, withinExtents } from './ranges';
import { hasStages } from './stages';
import { areShort, combinedAll, summationOf, totalOf, writingOut, type Summation } from './sums';

/** Nothing uses what a load gives where its guard fails. The kernels that gather keep each load within its array instead. */
export const withoutGuards = (): Rewriter =>
  rewriter((expr, rewrite) => {
    if (expr.kind !== 'load') return undefined;
    const kept = conjunctsOf(at(expr.operands, 1)).filter(isUniform);
    return load(expr.source, expr.type, rewrite(at(expr.operands, 0)), all(expr.graph, kept), expr.location);
  });

/** Rewrites each sum as a whole, after those within it. */
const overSums = (change: (summation: Summation, reduction: Expr & { kind: 'reduce' }) => Expr): Rewriter =>
  rewriter((expr, rewrite) => {
    if (expr.kind !== 'reduce') return expr.hasReduction ? undefined : expr;
    if (!isFloat(expr.type)) giveUp('a loop in it sums integers', expr.location);
    const { conditions, value, ...rest } = summationOf(expr);
    return change({ ...rest, conditions: conditions.map(rewrite), value: rewrite(value) }, expr);
  });

/** A loop over tiles may stop early, where the test of each element would have failed anyway. */
const withoutImplied = (): Rewriter =>
  overSums((summation, { location }) => {
    const conditions = summation.conditions.reduce(
      (kept, each) => (without(kept, [each]).some((other) => follows(each, other)) ? without(kept, [each]) : kept),
      [...new Set(summation.conditions)],
    );
    return totalOf({ ...summation, conditions }, location);
  });

const depthOf = (roots: readonly Expr[]): number => {
  const depths = new Map<Expr, number>();
  for (const expr of reachable(roots, ({ hasReduction }) => hasReduction))
    depths.set(
      expr,
      Math.max(0, ...expr.operands.map((each) => depths.get(each) ?? 0)) + Number(expr.kind === 'reduce'),
    );
  return Math.max(0, ...depths.values());
};

/** Sums that are as long and as deep get the same axes, so that they share what they compute alike. */
const withAxesOfData = (): Rewriter =>
  overSums(({ reducer, summed, conditions, value }, reduction) => {
    const { graph, location } = reduction;
    const whole = { target: undefined, index: integer(graph, 0), value, conditions, axes: summed, location };
    const totals = asLoopNest([whole], reducer === 'add').map((piece) => {
      const depth = depthOf([piece.value, ...piece.conditions]);
      const axes = piece.axes.map((along, i) => axis(`sum ${depth} ${i}`, extentOf(along)));
      const renamed = rewritten(piece, substitution(piece.axes.map((along, i) => [along, at(axes, i)])), axes);
      return totalOf({ ...rewritten(renamed, withinExtents()), reducer, summed: axes }, location);
    });
    return combinedAll(reducer, reduction, totals);
  });

/** Whether two of its loads each serve outputs that the other does not, as in a product of matrices. */
function isProduct({ summed, value }: Summation): boolean {
  const loads = reachable([value]).filter((expr) => expr.kind === 'load' && variesAlong(expr, summed));
  const hasMore = (a: Expr, b: Expr) => !areShort(without([...a.axes], [...b.axes, ...summed]));
  return loads.some((a) => loads.some((b) => hasMore(a, b) && hasMore(b, a)));
}

/** The short sums of a stencil become its taps. */
const withTaps = (): Rewriter =>
  rewriter((expr) => {
    if (expr.kind !== 'reduce') return expr.hasReduction ? undefined : expr;
    // A maximum no longer says how the source settled its ties.
    const isShort = (each: Expr) =>
      each.kind !== 'reduce' || (each.reducer === 'add' && areShort(summationOf(each).summed));
    return reachable([expr]).every(isShort) && !isProduct(summationOf(expr)) ? writingOut()(expr) : expr;
  });

const through = (writes: readonly Write[], ...steps: readonly Rewriter[]) =>
  steps.reduce((current, step) => current.map((write) => rewritten(write, step)), writes);

export function overData(statements: readonly Write[], mayRoll = true): readonly Write[] {
  const nests = asLoopNest(through(statements, withoutGuards(), withoutImplied()), mayRoll);
  const tapped = through(nests, withAxesOfData(), withTaps());
  // A stage's formula is found from the tests that its copies still have.
  return hasStages(tapped) ? tapped : through(tapped, withinExtents());
}
