// An index that wraps round or stops at an edge is affine in each of a few cases.
import { at, isInteger } from '@kerngrad/ir';
import { all, atLeast, conjunctsOf, less, not, require, select } from '../expressions/conditions';
import { giveUp, isUniform, reachable, type Expr } from '../expressions/graph';
import { boundOf } from '../expressions/integers';
import { EXACT, integer, isLiteral, minus, operandsIf, plus, polynomialOf, times } from '../expressions/nodes';
import { rewriter, substitution, type Rewriter } from '../expressions/rewrite';
import { isAffine } from '../nests/strides';
import { uniformPartOf, withinExtents } from './ranges';

/** `(i + n - 1) % n` and `(i - 1) & (n - 1)`, as choices. The host tests that they go round at most once. */
function asChoice(expr: Expr): Expr | undefined {
  const [dividend, by] = (isInteger(expr.type) ? operandsIf(expr, 'rem', 'and') : undefined) ?? [];
  if (!dividend || !by || !isUniform(by) || !isAffine(dividend) || isUniform(dividend)) return undefined;
  const isMask = operandsIf(expr, 'and') !== undefined;
  const mask = Number(polynomialOf(by).asConstant);
  if (isMask && !(mask > 0 && mask < 2 ** 30 && (mask & (mask + 1)) === 0)) return undefined;
  const period = isMask ? plus(by, 1) : by;
  const [leading] = polynomialOf(period).terms.toSorted((a, b) => b.factors.length - a.factors.length);
  if (!leading) return undefined;
  const turns =
    Number(polynomialOf(uniformPartOf(dividend)).coefficientAt(leading.factors)) / Number(leading.coefficient);
  const near = minus(dividend, times(period, Math.round(turns)));
  const lowest = (index: Expr) => boundOf(index, 'lower') as Expr;
  const goesRoundOnce = [
    atLeast(plus(lowest(near), period), 0),
    less(boundOf(near, 'upper') as Expr, times(period, 2)),
  ];
  const isNatural = atLeast(isMask ? integer(expr.graph, 0) : lowest(dividend), 0);
  require(all(expr.graph, [...goesRoundOnce, isNatural, atLeast(period, 1)]), 'an index goes round more than once');
  const above = select(less(near, period), near, minus(near, period), EXACT);
  return withinExtents()(select(less(near, 0), plus(near, period), above, EXACT));
}

/** Turns into choices the remainders that these indices have. */
export function withPeriodsAsChoices(indices: readonly Expr[]): Rewriter {
  const choices = new Map(reachable(indices.filter((each) => each.isArithmetic)).map((each) => [each, asChoice(each)]));
  return rewriter((expr) => choices.get(expr));
}

export interface Case {
  readonly coordinates: readonly Expr[];
  readonly conditions: readonly Expr[];
}

const MAX_CASES = 64;

/** The cases in which the coordinates are affine. No two of them hold at once. */
export function casesOf(whole: Case): Case[] {
  const pending = [whole];
  const cases: Case[] = [];
  for (const { coordinates, conditions } of pending) {
    if (pending.length > 2 * MAX_CASES) giveUp('an index has too many cases');
    const isChoice = (expr: Expr) => isInteger(expr.type) && !isUniform(expr) && operandsIf(expr, 'select', 'min');
    const choice = reachable(coordinates).find(isChoice);
    if (!choice) {
      if (!coordinates.every(isAffine)) giveUp('an index of a gradient is not a sum of strides');
      const axes = coordinates.flatMap((each) => [...each.axes]);
      if (new Set(axes).size < axes.length) giveUp('one axis moves two coordinates of an index');
      cases.push({ coordinates, conditions });
      continue;
    }
    const [x, y] = choice.operands as [Expr, Expr];
    const [test, ...sides] = operandsIf(choice, 'select') ?? [not(less(y, x)), x, y];
    [test, not(test)].forEach((taken, side) => {
      const rewrite = substitution([[choice, at(sides, side)]]);
      const holds = withinExtents()(all(choice.graph, [...conditions, taken]));
      if (!isLiteral(holds, false))
        pending.push({ coordinates: coordinates.map(rewrite), conditions: conjunctsOf(holds) });
    });
  }
  return cases;
}
