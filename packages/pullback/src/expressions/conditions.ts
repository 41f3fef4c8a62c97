// Comparisons of exact integers and logic, in a form where equal conditions are mostly one expression.
import { BOOL, at, isBool, isInteger } from '@kerngrad/ir';
import type { Location, Type } from '@kerngrad/ir';
import { giveUp, type Expr, type Graph } from './graph';
import {
  EXACT,
  NOWHERE,
  apply,
  calculate,
  integer,
  isLiteral,
  literal,
  minus,
  operandsIf,
  plus,
  polynomialOf,
  sum,
  times,
  truth,
} from './nodes';

const comparedWithZero = (operator: 'lt' | 'eq', difference: Expr): Expr =>
  apply({ spec: { kind: 'binary', operator }, type: BOOL, operandTypes: [EXACT, EXACT], location: NOWHERE }, [
    difference,
    integer(difference.graph, 0),
  ]);

/** The `d` of a comparison `d < 0` or `d == 0` of exact integers. */
export function differenceIn(expr: Expr, operator: 'lt' | 'eq'): Expr | undefined {
  const isExact = expr.kind === 'apply' && expr.operandTypes[0] === EXACT;
  const [difference, zero] = (isExact ? operandsIf(expr, operator) : undefined) ?? [];
  return zero && isLiteral(zero, 0) ? difference : undefined;
}

export function isNegative(difference: Expr): Expr {
  const { graph, range } = difference;
  if (range[1] < 0 || range[0] >= 0) return truth(graph, range[1] < 0);
  // What is below a minimum is below both of its operands.
  for (const { coefficient, factors } of polynomialOf(difference).terms) {
    const limits = coefficient === -1n && factors.length === 1 ? operandsIf(at(factors, 0), 'min') : undefined;
    const rest = limits && plus(difference, at(factors, 0));
    if (rest)
      return all(
        graph,
        limits.map((limit) => isNegative(minus(rest, limit))),
      );
  }
  return comparedWithZero('lt', difference);
}

export function isZero(difference: Expr): Expr {
  const { graph, range } = difference;
  if (range[0] > 0 || range[1] < 0) return truth(graph, false);
  const { terms } = polynomialOf(difference);
  const first = terms.toSorted((a, b) => (b.factors[0]?.id ?? -1) - (a.factors[0]?.id ?? -1))[0];
  if (!first) return truth(graph, true);
  if (first.coefficient < 0n) return isZero(times(difference, -1));
  const parts = terms.map((term) =>
    sum(
      graph,
      polynomialOf(difference).filter((each) => each === term),
    ),
  );
  if (!graph.keepsIndicesWhole && parts.length > 1 && parts.every((part) => part.range[0] >= 0))
    return all(graph, parts.map(isZero));
  const unscaled =
    terms.length === 1
      ? sum(
          graph,
          polynomialOf(difference).mapCoefficients(() => 1n),
        )
      : difference;
  return comparedWithZero('eq', unscaled);
}

export const less = (a: Expr, b: Expr | number): Expr => isNegative(minus(a, b));
export const atMost = (a: Expr, b: Expr | number): Expr => isNegative(minus(minus(a, b), 1));
export const atLeast = (a: Expr, b: Expr | number): Expr => not(less(a, b));
export const equal = (a: Expr, b: Expr | number): Expr => isZero(minus(a, b));

export function not(condition: Expr): Expr {
  if (condition.kind === 'literal') return truth(condition.graph, !condition.value);
  const difference = differenceIn(condition, 'lt');
  if (difference) return isNegative(minus(times(difference, -1), 1));
  return operandsIf(condition, 'not')?.[0] ?? calculate({ kind: 'unary', operator: 'not' }, BOOL, [condition]);
}

/** The conditions whose conjunction it is. */
export function conjunctsOf(condition: Expr): Expr[] {
  if (isLiteral(condition, true)) return [];
  return operandsIf(condition, 'and')?.flatMap(conjunctsOf) ?? [condition];
}

/** What a disjunction says where the other conditions hold: beside `a`, `!a || b` is `b`, and `a || b` says nothing. */
function given(others: readonly Expr[], condition: Expr): Expr {
  const negated = operandsIf(condition, 'not')?.[0];
  if (!negated || !operandsIf(negated, 'and')) return condition;
  const parts = conjunctsOf(negated);
  if (parts.some((part) => others.includes(not(part)))) return truth(condition.graph, true);
  const open = without(parts, others).map((part) => given(others, part));
  return open.every((part, i) => part === parts[i]) && open.length === parts.length
    ? condition
    : not(all(condition.graph, open));
}

export function all(graph: Graph, conditions: readonly Expr[]): Expr {
  const parts = [...new Set(conditions.flatMap(conjunctsOf))].sort((a, b) => a.id - b.id);
  for (const part of parts) {
    const others = without(parts, [part]);
    const simpler = given(others, part);
    if (simpler !== part) return all(graph, [...others, simpler]);
  }
  if (parts.some((part) => isLiteral(part, false) || parts.includes(not(part)))) return truth(graph, false);
  if (parts.length === 0) return truth(graph, true);
  return parts.reduce((a, b) => calculate({ kind: 'binary', operator: 'and' }, BOOL, [a, b]));
}

export function either(a: Expr, b: Expr): Expr {
  const { graph } = a;
  const common = conjunctsOf(a).filter((each) => conjunctsOf(b).includes(each));
  const [left, right] = [a, b].map((side) => not(all(graph, without(conjunctsOf(side), common)))) as [Expr, Expr];
  return all(graph, left === not(right) ? common : [...common, not(all(graph, [left, right]))]);
}

export const without = <T>(items: readonly T[], removed: readonly T[]): T[] =>
  items.filter((item) => !removed.includes(item));

export const commonTo = <T>([first = [], ...rest]: readonly (readonly T[])[]): T[] =>
  first.filter((item) => rest.every((items) => items.includes(item)));

export function select(condition: Expr, a: Expr, b: Expr, type: Type = a.type): Expr {
  const { graph } = condition;
  if (condition.kind === 'literal') return condition.value ? a : b;
  if (a === b) return a;
  if (isBool(type)) return either(all(graph, [condition, a]), all(graph, [not(condition), b]));
  const shared = isInteger(type) ? EXACT : type;
  const operandTypes = [BOOL, shared, shared];
  return apply({ spec: { kind: 'select' }, type: shared, operandTypes, location: NOWHERE }, [condition, a, b]);
}

/** The value where all the conditions hold, and zero elsewhere. */
export const masked = (conditions: readonly Expr[], value: Expr): Expr =>
  select(all(value.graph, conditions), value, literal(value.graph, value.type, 0));

export function lesser(a: Expr, b: Expr): Expr {
  const order = atMost(a, b);
  if (order.kind === 'literal') return order.value ? a : b;
  const spec = { kind: 'primitive', name: 'min', effect: 'none' } as const;
  return apply({ spec, type: EXACT, operandTypes: [EXACT, EXACT], location: NOWHERE }, [a, b]);
}

export const greater = (a: Expr, b: Expr): Expr => select(less(a, b), b, a, EXACT);

/** Has the host test a condition on the launch and the arguments. If none can meet it, `otherwise` tells the user why. */
export function require(condition: Expr, otherwise: string, location?: Location): void {
  if (isLiteral(condition, false)) giveUp(otherwise, location);
  for (const conjunct of conjunctsOf(condition)) condition.graph.requirements.add(conjunct);
}
