// Finds the values that are one formula at neighbouring points. The formula and the shifts are guesses, which the caller proves.
import { at, isBool, isInteger } from '@kerngrad/ir';
import { all, conjunctsOf, differenceIn, not } from '../expressions/conditions';
import { isUniform, type Axis, type Expr } from '../expressions/graph';
import { extentOf, isLiteral, minus, operandsIf, plus, polynomialOf, sum, times, truth } from '../expressions/nodes';
import { rewriter, substitution, withOperands, type Rewriter } from '../expressions/rewrite';
import { isAffine, weightOf } from '../nests/strides';
import { stepsIn } from '../nests/taps';
import { likelySign, uniformPartOf } from './ranges';

function signInMiddle(difference: Expr): number | undefined {
  if (!isAffine(difference) || isUniform(difference)) return undefined;
  const strideOf = (along: Axis) => sum(along.graph, polynomialOf(difference).coefficientOf(along));
  const halves = [...difference.axes].map((along) => times(strideOf(along), extentOf(along)));
  return likelySign(halves.reduce(plus, times(uniformPartOf(difference), 2)));
}

/** What an expression is far from every edge. */
const inInterior = (): Rewriter =>
  rewriter((expr, rewrite) => {
    if (expr.axes.size === 0 || expr.kind === 'axis') return expr;
    const difference = differenceIn(expr, 'lt');
    const sign = difference && signInMiddle(rewrite(difference));
    if (sign) return truth(expr.graph, sign < 0);
    if (differenceIn(expr, 'eq')?.isArithmetic) return truth(expr.graph, false);
    const [a, b] = (isInteger(expr.type) ? operandsIf(expr, 'min', 'rem') : undefined)?.map(rewrite) ?? [];
    if (!a || !b) return undefined;
    return operandsIf(expr, 'rem') || Number(signInMiddle(minus(a, b))) < 0 ? a : b;
  });

/** The index of the first load that varies along all the value's axes. */
function anchorOf(value: Expr): Expr | undefined {
  const pending = new Set([value]);
  for (const expr of pending) {
    if (expr.kind === 'load' && isAffine(at(expr.operands, 0))) return expr.operands[0];
    const most = Math.max(...expr.operands.map(({ axes }) => axes.size));
    for (const operand of expr.operands) if (operand.axes.size === most) pending.add(operand);
  }
  return undefined;
}

export const shifting = (from: readonly Axis[], to: readonly Axis[], by: readonly number[]): Rewriter =>
  substitution(from.map((along, i) => [along, plus(at(to, i), at(by, i))]));

function shiftBetween(from: Expr, to: Expr, axes: readonly Axis[]): number[] | undefined {
  const [start, end] = [from, to].map(anchorOf);
  if (!start || !end || !isUniform(minus(end, start))) return undefined;
  const strideOf = (along: Axis) => sum(along.graph, polynomialOf(start).coefficientOf(along));
  const shift = axes.map(() => 0);
  let rest = minus(end, start);
  for (const along of axes.toSorted((a, b) => weightOf(strideOf(b)) - weightOf(strideOf(a)))) {
    const steps = Number(stepsIn(polynomialOf(rest), polynomialOf(strideOf(along)), false));
    shift[axes.indexOf(along)] = steps;
    rest = minus(rest, times(strideOf(along), steps));
  }
  return shifting(axes, axes, shift)(from) === to ? shift : undefined;
}

export interface Translate {
  readonly value: Expr;
  /** No less than zero along each axis. */
  readonly shift: readonly number[];
}

/** Sorts values into families, in each of which the earliest comes first. */
export function familiesOf(values: readonly Expr[], axes: readonly Axis[]): Translate[][] {
  const interior = inInterior();
  const families: Translate[][] = [];
  for (const value of values) {
    const shifts = families.map((family) => shiftBetween(interior(at(family, 0).value), interior(value), axes));
    const position = shifts.findIndex(Boolean);
    const member = { value, shift: shifts[position] ?? axes.map(() => 0) };
    if (position < 0) families.push([member]);
    else at(families, position).push(member);
  }
  const totalOf = ({ shift }: Translate) => shift.reduce((a, b) => a + b, 0);
  return families.map((family) => {
    const least = axes.map((_, i) => Math.min(...family.map(({ shift }) => at(shift, i))));
    return family
      .map(({ value, shift }) => ({ value, shift: shift.map((steps, i) => steps - at(least, i)) }))
      .sort((a, b) => totalOf(a) - totalOf(b));
  });
}

/** One formula from several copies, each of which has lost the tests of the edges that it cannot reach. */
export function withAllTests(copies: readonly Expr[]): Expr {
  const interior = inInterior();
  const known = new Map<string, Expr>();
  function combine(a: Expr, b: Expr): Expr {
    if (isBool(a.type) && a.isArithmetic && b.isArithmetic) {
      if (isLiteral(interior(a), true)) return all(a.graph, [...conjunctsOf(a), ...conjunctsOf(b)]);
      return not(all(a.graph, [not(a), not(b)]));
    }
    const [first, second] = [a, b].map((each) => operandsIf(each, 'select'));
    const choice = first ?? second;
    if (choice && !(first && second) && choice[0].isArithmetic) {
      const side = isLiteral(interior(choice[0]), true) ? 1 : 2;
      const joined = first ? merge(first[side], b) : merge(a, choice[side]);
      return withOperands(first ? a : b, choice.with(side, joined));
    }
    const isAlike = a.kind === 'apply' && b.kind === 'apply' && a.operands.length === b.operands.length;
    if (!isAlike || withOperands(a, b.operands) !== b) return a;
    return withOperands(
      a,
      a.operands.map((each, i) => merge(each, at(b.operands, i))),
    );
  }
  function merge(a: Expr, b: Expr): Expr {
    const key = `${a.id} ${b.id}`;
    const result = a === b ? a : (known.get(key) ?? combine(a, b));
    known.set(key, result);
    if (result.kind === a.kind) result.name ??= a.name;
    return result;
  }
  return copies.reduce(merge);
}
