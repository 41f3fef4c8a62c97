// How far an axis, or a sum of axes, reaches where some conditions hold.
import { at, isBool } from '@kerngrad/ir';
import { all, atLeast, conjunctsOf, differenceIn, greater, lesser, require } from '../expressions/conditions';
import { isUniform, type Axis, type Expr } from '../expressions/graph';
import { boundOf } from '../expressions/integers';
import { extentOf, integer, minus, operandsIf, plus, polynomialOf, sum, times, truth } from '../expressions/nodes';
import { rewriter, type Rewriter } from '../expressions/rewrite';
import { isAffine } from '../nests/strides';

/** From `from` to below `to`. */
export interface Interval {
  readonly from: Expr;
  readonly to: Expr;
}

export const uniformPartOf = (index: Expr): Expr =>
  sum(
    index.graph,
    polynomialOf(index).filter(({ factors }) => factors.every(isUniform)),
  );

/** The sign that an integer has if every argument is large, where that is plain. */
export function likelySign(expr: Expr): number | undefined {
  const { terms, degree } = polynomialOf(expr);
  const counted = terms.filter(({ factors }) => factors.length > 0 || degree === 0);
  const signs = new Set(counted.map(({ coefficient }) => (coefficient > 0n ? 1 : -1)));
  return signs.size > 1 ? undefined : ([...signs][0] ?? 0);
}

/** The greatest for a `sign` of 1, and the least for -1. It goes by the likely signs, and the host tests those if it `must`. */
function extremeOf(bounds: readonly Expr[], sign: number, must: boolean): Expr {
  return bounds.reduce((a, b) => {
    const likely = likelySign(minus(a, b));
    if (likely === undefined) return sign > 0 ? greater(a, b) : lesser(a, b);
    const [chosen, other] = likely * sign >= 0 ? [a, b] : [b, a];
    if (must) require(atLeast(times(minus(chosen, other), sign), 0), 'its indices have no plain range');
    return chosen;
  });
}

export const hullOf = (intervals: readonly Interval[]): Interval => ({
  from: extremeOf(
    intervals.map(({ from }) => from),
    -1,
    true,
  ),
  to: extremeOf(
    intervals.map(({ to }) => to),
    1,
    true,
  ),
});

/** Narrows what is known of a sum of axes, by the conditions that test it. */
function narrowed(known: Interval, varying: Expr, conditions: readonly Expr[]): Interval {
  const lower = [known.from];
  const upper = [known.to];
  const restOf = (difference: Expr | undefined, sign: number) => {
    const rest = difference && minus(difference, times(varying, sign));
    return rest && isAffine(rest) && [...varying.axes].every((along) => !rest.axes.has(along)) ? rest : undefined;
  };
  const valueIn = (equality: Expr | undefined) =>
    [1, -1].flatMap((sign) => {
      const rest = equality && restOf(differenceIn(equality, 'eq'), sign);
      return rest && isUniform(rest) ? times(rest, -sign) : [];
    });
  for (const condition of conditions) {
    for (const sign of [1, -1]) {
      const rest = restOf(differenceIn(condition, 'lt'), sign);
      const lowest = rest && boundOf(rest, 'lower');
      if (lowest && sign > 0) upper.push(times(lowest, -1));
      if (lowest && sign < 0) lower.push(plus(lowest, 1));
    }
    lower.push(...valueIn(condition));
    upper.push(...valueIn(condition).map((value) => plus(value, 1)));
  }
  const excluded = conditions.flatMap((condition) => valueIn(operandsIf(condition, 'not')?.[0]));
  const from = extremeOf(lower, 1, false);
  const to = extremeOf(upper, -1, false);
  return {
    from: excluded.includes(from) ? plus(from, 1) : from,
    to: excluded.includes(minus(to, 1)) ? minus(to, 1) : to,
  };
}

/** It may reach beyond the axis's own extent. */
export const rangeOfAxis = (along: Axis, conditions: readonly Expr[]): Interval =>
  narrowed({ from: integer(along.graph, 0), to: extentOf(along) }, along, conditions);

/** The range of an affine index. */
export function rangeOf(index: Expr, conditions: readonly Expr[]): Interval {
  const offset = uniformPartOf(index);
  let from: Expr = integer(index.graph, 0);
  let last: Expr = from;
  for (const along of index.axes) {
    const stride = sum(index.graph, polynomialOf(index).coefficientOf(along));
    const sign = likelySign(stride) ?? 1;
    require(atLeast(times(stride, sign), 0), 'an index has a negative stride');
    const own = rangeOfAxis(along, conditions);
    const ends = [own.from, minus(own.to, 1)].map((end) => times(end, stride));
    from = plus(from, at(ends, sign > 0 ? 0 : 1));
    last = plus(last, at(ends, sign > 0 ? 1 : 0));
  }
  const known = { from, to: plus(last, 1) };
  const range = index.axes.size > 0 ? narrowed(known, minus(index, offset), conditions) : known;
  return { from: plus(range.from, offset), to: plus(range.to, offset) };
}

/** The value at the end of each axis that makes it greatest, or least. The strides must be numbers. */
function endOf(index: Expr, side: 'lower' | 'upper'): Expr | undefined {
  const isPlain =
    isAffine(index) && [...index.axes].every((along) => polynomialOf(index).coefficientOf(along).degree === 0);
  return isPlain ? boundOf(index, side) : undefined;
}

/** Of comparisons that differ only in a number, the tightest says all. */
function tightest(conditions: readonly Expr[]): Expr[] {
  const isTighter = (a: Expr, b: Expr) => {
    const [x, y] = [a, b].map((each) => differenceIn(each, 'lt'));
    return x && y && Number(polynomialOf(x).distanceFrom(polynomialOf(y))) > 0;
  };
  return conditions.filter((each) => !conditions.some((other) => isTighter(other, each)));
}

/** Settles the comparisons that the extents of the axes decide. */
export const withinExtents = (): Rewriter =>
  rewriter((expr, rewrite) => {
    if (expr.axes.size === 0 || expr.kind === 'axis') return expr;
    if (isBool(expr.type) && operandsIf(expr, 'and')) return all(expr.graph, tightest(conjunctsOf(expr).map(rewrite)));
    const difference = differenceIn(expr, 'lt');
    if (difference && Number(endOf(difference, 'upper')?.range[1]) < 0) return truth(expr.graph, true);
    if (difference && Number(endOf(difference, 'lower')?.range[0]) >= 0) return truth(expr.graph, false);
    return undefined;
  });

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? (a < 0n ? -a : a) : gcd(b, a % b));

/** Whether one comparison follows from another, as `64 * tile <= 64 * block` does from `64 * tile + j <= 64 * block + thread`. */
export function follows(condition: Expr, from: Expr): boolean {
  const [own, known] = [condition, from].map((each) => differenceIn(each, 'lt'));
  const highest = own && known ? minus(own, known).range[1] - 1 : Infinity;
  if (!own || !Number.isFinite(highest)) return false;
  const { terms, constantTerm } = polynomialOf(own);
  const step = Number(
    terms.reduce((each, { coefficient, factors }) => (factors.length > 0 ? gcd(each, coefficient) : each), 0n),
  );
  return Math.floor((highest - Number(constantTerm)) / step) * step + Number(constantTerm) < 0;
}
