// Changes of axes that keep what a nest does. They turn threads, blocks and loop counters into the indices of the data.
import type { Polynomial } from '@kerngrad/analysis';
import { at, isBool } from '@kerngrad/ir';
import { all, atLeast, atMost, commonTo, differenceIn, equal, less, require, without } from '../expressions/conditions';
import { isUniform, reachable, variesAlong, type Axis, type Expr } from '../expressions/graph';
import { boundOf, quotient, quotientRoundedUp, remainder } from '../expressions/integers';
import {
  axis,
  extentOf,
  integer,
  isLiteral,
  operandsIf,
  originOf,
  plus,
  polynomialOf,
  sum,
  times,
  truth,
} from '../expressions/nodes';
import { substitution, type Rewriter } from '../expressions/rewrite';
import { expressionsOf, rootsOf, type Nest } from './piece';

export const LOOP = 'loop';
export const INDEX = 'index';

export type Step =
  /** The nest gets these axes, in whose terms `rewrite` puts its expressions. It `keeps` all its points, or some. */
  | { readonly kind: 'reindex'; readonly axes: readonly Axis[]; readonly rewrite: Rewriter; readonly keeps?: Expr }
  /** The host tests that a uniform variable has this value, and then every nest may rely on it. */
  | { readonly kind: 'assume'; readonly variable: Expr; readonly value: Expr };

const replacing = ({ axes }: Nest, old: readonly Axis[], added: readonly Axis[], rewrite: Rewriter) => ({
  kind: 'reindex' as const,
  axes: [...without(axes, old), ...added],
  rewrite,
});

/** Every polynomial through which the nest depends on its axes. */
export function polynomialsIn({ pieces }: Nest): Polynomial<Expr>[] {
  const used = expressionsOf(pieces).flatMap((expr) => (expr.kind === 'sum' ? [] : expr.operands));
  const indices = [...new Set([...used, ...pieces.flatMap(rootsOf)])];
  return indices.filter(({ kind }) => kind === 'sum' || kind === 'axis').map(polynomialOf);
}

/** The `r` for which the nest depends on two axes only through `inner + r * outer`. */
function ratioOf(polynomials: readonly Polynomial<Expr>[], inner: Axis, outer: Axis): Expr | undefined {
  const strides = polynomials.map((each) => [each.coefficientOf(inner), each.coefficientOf(outer)] as const);
  const first = strides.find(([stride]) => !stride.isZero);
  const ratio = first?.[1].dividedBy(first[0]);
  if (!ratio || ratio.isZero || !isUniform(sum(inner.graph, ratio))) return undefined;
  const isLinear = (stride: Polynomial<Expr>) => !variesAlong(sum(inner.graph, stride), [inner, outer]);
  return strides.every(([a, b]) => isLinear(a) && a.times(ratio).equals(b)) ? sum(inner.graph, ratio) : undefined;
}

function* axisPairs(nest: Nest) {
  const polynomials = polynomialsIn(nest);
  for (const inner of nest.axes)
    for (const outer of without(nest.axes, [inner])) {
      const ratio = ratioOf(polynomials, inner, outer);
      if (ratio) yield { inner, outer, ratio };
    }
}

/** `thread + blockDim.x * block` becomes one axis. */
export function merge(nest: Nest): Step | undefined {
  for (const { inner, outer, ratio } of axisPairs(nest)) {
    // The halves of a split stay apart, or the two steps would undo each other for ever.
    if (ratio !== extentOf(inner) || outer.label === `${inner.label} high`) continue;
    const label = [inner, outer].some((each) => each.label.startsWith(LOOP)) ? LOOP : INDEX;
    const merged = axis(label, times(ratio, extentOf(outer)), plus(originOf(inner), times(ratio, originOf(outer))));
    const rewrite = substitution([
      [inner, merged],
      [outer, integer(merged.graph, 0)],
    ]);
    return replacing(nest, [inner, outer], [merged], rewrite);
  }
  return undefined;
}

const isBlockExtent = (expr: Expr) =>
  reachable([expr]).some((each) => each.kind === 'input' && each.source.kind === 'extent') &&
  reachable([expr]).every((each) => each.kind !== 'input' || each.source.kind === 'extent');

/** A kernel that writes 256 for its block's size is right only for such blocks. */
export function assumeStride(nest: Nest): Step | undefined {
  for (const { inner, outer, ratio } of axisPairs(nest)) {
    const isThread = !inner.label.startsWith('block') && extentOf(inner).range[1] <= 2 ** 20;
    if (!outer.label.startsWith(LOOP) && !(isThread && ratio.kind === 'literal')) continue;
    const difference = polynomialOf(ratio).minus(polynomialOf(extentOf(inner)));
    const variable = difference.variables.length === 1 ? at(difference.variables, 0) : undefined;
    const value = variable && difference.without(variable).times(-1n).dividedBy(difference.coefficientOf(variable));
    if (variable && isBlockExtent(variable) && value && Number(value.asConstant) >= 1)
      return { kind: 'assume', variable, value: sum(variable.graph, value) };
  }
  return undefined;
}

export function dropSingle(nest: Nest): Step | undefined {
  const single = nest.axes.find((each) => isLiteral(extentOf(each), 1));
  return single && replacing(nest, [single], [], substitution([[single, integer(single.graph, 0)]]));
}

/** The extent beyond which a condition fails, whatever the other axes are. */
export function limitOf(condition: Expr, along: Expr): { extent: Expr; isExact: boolean } | undefined {
  const difference = differenceIn(condition, 'lt');
  if (!difference) return undefined;
  const { graph } = condition;
  const stride = sum(graph, polynomialOf(difference).coefficientOf(along));
  const rest = sum(graph, polynomialOf(difference).without(along));
  if (!isUniform(stride) || stride.range[1] <= 0 || reachable([rest]).includes(along)) return undefined;
  const lowest = boundOf(rest, 'lower');
  if (!lowest) return undefined;
  require(atLeast(stride, 1), 'a loop in it does not advance');
  return { extent: quotientRoundedUp(times(lowest, -1), stride), isExact: isUniform(rest) };
}

function clipBy(nest: Nest, condition: Expr, along: Axis): Step | undefined {
  const limit = limitOf(condition, along);
  if (!limit) return undefined;
  if (limit.isExact && isLiteral(less(extentOf(along), limit.extent), true))
    return replacing(nest, [], [], substitution([[condition, truth(along.graph, true)]]));
  require(atMost(limit.extent, extentOf(along)), 'its threads or a loop stop short of the limit that it tests');
  const clipped = axis(INDEX, limit.extent, originOf(along));
  const holds = limit.isExact ? [[condition, truth(along.graph, true)] as const] : [];
  const keeps = less(originOf(along), limit.extent);
  return { ...replacing(nest, [along], [clipped], substitution([...holds, [along, clipped]])), keeps };
}

const commonConditions = ({ pieces }: Nest) => commonTo(pieces.map(({ conditions }) => conditions));

function isTighter(condition: Expr, than: Expr): boolean {
  const [a, b] = [condition, than].map((each) => differenceIn(each, 'lt'));
  return a !== undefined && b !== undefined && Number(polynomialOf(a).minus(polynomialOf(b)).asConstant) > 0;
}

/** `if (i < n)` becomes the extent of `i`. The host tests that the launch reaches that far. */
export function clip(nest: Nest): Step | undefined {
  const conditions = commonConditions(nest);
  // The launch need only reach the tightest of `i - 1 < n` and `i + 1 < n`.
  const isImplied = (condition: Expr) => conditions.some((other) => isTighter(other, condition));
  for (const condition of [...conditions.filter((each) => !isImplied(each)), ...conditions.filter(isImplied)]) {
    const along = condition.axes.size === 1 && condition.isArithmetic ? at([...condition.axes], 0) : undefined;
    const isBeyond = (each: Axis) => (limitOf(condition, each)?.extent.range[0] ?? Infinity) > extentOf(each).range[1];
    if (along && nest.axes.includes(along) && !isBeyond(along)) return clipBy(nest, condition, along);
  }
  return undefined;
}

/** A loop up to another index, as under a causal mask, keeps its test and gets the longest extent. */
export function clipLoosely(nest: Nest): Step | undefined {
  for (const along of nest.axes.filter(({ label }) => label.startsWith(LOOP)))
    for (const condition of commonConditions(nest)) {
      const step = condition.axes.has(along) ? clipBy(nest, condition, along) : undefined;
      if (step) return step;
    }
  return undefined;
}

function assumeMultiple(monomial: Polynomial<Expr>, factor: bigint): Step | undefined {
  const variable = monomial.terms.length === 1 ? monomial.variables.at(-1) : undefined;
  if (!variable || factor <= 1n) return undefined;
  const by = integer(variable.graph, factor);
  return { kind: 'assume', variable, value: times(quotient(variable, by), by) };
}

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? (a < 0n ? -a : a) : gcd(b, a % b));

function splitAt(nest: Nest, along: Axis, stride: Polynomial<Expr>, divisor: Polynomial<Expr>): Step | undefined {
  const { graph } = along;
  const extent = extentOf(along);
  if (divisor.dividedBy(stride.times(polynomialOf(extent)))) return undefined;
  const exact = divisor.dividedBy(stride);
  if (!exact) {
    const [m, d] = [stride, divisor].map(({ terms }) => terms[0]?.coefficient ?? 1n) as [bigint, bigint];
    if (divisor.degree === 0) return assumeMultiple(stride, d / gcd(m, d));
    return assumeMultiple(divisor, m / gcd(m, d));
  }
  const period = sum(graph, exact);
  if (isLiteral(period, 1) || isLiteral(atMost(extent, period), true)) return undefined;
  const divides = all(graph, [atLeast(period, 1), equal(remainder(extent, period), 0)]);
  if (isLiteral(divides, false)) return undefined;
  require(divides, 'it splits an index into rows that are not whole');
  const low = axis(`${INDEX} split ${along.id}`, period, remainder(originOf(along), period));
  const high = axis(`${low.label} high`, quotient(extent, period), quotient(originOf(along), period));
  return replacing(nest, [along], [low, high], substitution([[along, plus(low, times(high, period))]]));
}

/** Whether two axes move an index alike, as in `(i + k) % n`. That is a window which wraps round, and no flat index. */
function hasWindow(index: Expr): boolean {
  const strides = [...index.axes]
    .map((along) => polynomialOf(index).coefficientOf(along))
    .filter(({ isZero }) => !isZero);
  return strides.some((a, i) => strides.slice(0, i).some((b) => a.equals(b) || a.plus(b).isZero));
}

/** An axis whose quotient or remainder is an index becomes two. The host tests that its extent divides. */
export function split(nest: Nest, others: readonly Expr[] = []): Step | undefined {
  const loaded = expressionsOf(nest.pieces).flatMap((expr) => (expr.kind === 'load' ? at(expr.operands, 0) : []));
  const indices = reachable(
    [...nest.pieces.map(({ index }) => index), ...loaded, ...others],
    ({ kind }) => kind !== 'axis',
  );
  for (const expr of indices) {
    const [dividend, divisor] = operandsIf(expr, 'div', 'rem') ?? [];
    if (!dividend?.isArithmetic || !divisor || !isUniform(divisor)) continue;
    if (divisor.kind !== 'literal' && hasWindow(dividend)) continue;
    for (const along of nest.axes) {
      const stride = polynomialOf(dividend).coefficientOf(along);
      if (stride.terms.every(({ coefficient }) => coefficient < 0n) || !isUniform(sum(along.graph, stride))) continue;
      const step = splitAt(nest, along, stride, polynomialOf(divisor));
      if (step) return step;
    }
  }
  return undefined;
}

/** Also where only the tests of a stencil's edges take a flat index apart. */
export function splitAnywhere(nest: Nest): Step | undefined {
  const edges = expressionsOf(nest.pieces).filter((expr) =>
    reachable(expr.isArithmetic && isBool(expr.type) ? [expr] : []).some(
      (each) => operandsIf(each, 'div') && !isUniform(each),
    ),
  );
  return split(nest, edges);
}
