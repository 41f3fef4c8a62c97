// Recognises what a loop does to a value that it carries as a sum, a maximum or a minimum.
import { at, isFloat } from '@kerngrad/ir';
import { select } from '../expressions/conditions';
import { dependsOn, type Expr, type Reducer } from '../expressions/graph';
import { binary, calculate, isLiteral, literal, minus, operandsIf } from '../expressions/nodes';

export const identityOf = (reducer: Reducer, like: Expr): Expr =>
  literal(like.graph, like.type, { add: 0, max: -Infinity, min: Infinity }[reducer]);

export const REDUCERS: Readonly<Partial<Record<string, Reducer>>> = { add: 'add', fmax: 'max', fmin: 'min' };

export function combined(reducer: Reducer, a: Expr, b: Expr): Expr {
  const identity = identityOf(reducer, b);
  if (a === identity || b === identity) return a === identity ? b : a;
  if (reducer === 'add') return binary('add', a, b);
  return calculate({ kind: 'primitive', name: `f${reducer}`, effect: 'none' }, a.type, [a, b]);
}

/** What `left OPERATOR right ? chosen : other` picks, where it chooses between the two that it compares. */
export function extremumOf(operator: string, choosesLeft: boolean): Reducer | undefined {
  if (operator === 'gt' || operator === 'ge') return choosesLeft ? 'max' : 'min';
  if (operator === 'lt' || operator === 'le') return choosesLeft ? 'min' : 'max';
  return undefined;
}

/** A maximum or a minimum of two, however it is written. The forms differ only for NaN. */
export function asExtremum(expr: Expr): { reducer: Reducer; operands: readonly Expr[] } | undefined {
  if (expr.kind !== 'apply' || !isFloat(expr.type)) return undefined;
  if (operandsIf(expr, 'fmax', 'fmin'))
    return { reducer: operandsIf(expr, 'fmax') ? 'max' : 'min', operands: expr.operands };
  const [condition, chosen, other] = operandsIf(expr, 'select') ?? [];
  if (condition?.kind !== 'apply' || condition.spec.kind !== 'binary' || !chosen || !other) return undefined;
  const [left, right] = condition.operands;
  if (condition.spec.operator === 'eq' && left === right && left === other) return asExtremum(chosen);
  const isChoice = (left === chosen && right === other) || (left === other && right === chosen);
  const reducer = isChoice ? extremumOf(condition.spec.operator, left === chosen) : undefined;
  return reducer && { reducer, operands: [chosen, other] };
}

function partsOf(reducer: Reducer, expr: Expr): readonly Expr[] | undefined {
  if (reducer !== 'add') return asExtremum(expr)?.reducer === reducer ? asExtremum(expr)?.operands : undefined;
  const [a, b, c] = operandsIf(expr, 'sub', 'fma') ?? [];
  if (a && b) return c ? [binary('mul', a, b), c] : [a, calculate({ kind: 'unary', operator: 'neg' }, b.type, [b])];
  return operandsIf(expr, 'add');
}

/** The term for which `next` is `carried` combined with it. */
export function termOf(reducer: Reducer, next: Expr, carried: Expr): Expr | undefined {
  if (next === carried) return reducer === 'add' || isFloat(next.type) ? identityOf(reducer, next) : undefined;
  if (next.kind === 'sum') {
    const term = minus(next, carried);
    return reducer === 'add' && !dependsOn(term, carried) ? term : undefined;
  }
  const parts = partsOf(reducer, next);
  if (parts) {
    const [added, other] = parts.filter((part) => !dependsOn(part, carried));
    const earlier = added && !other ? termOf(reducer, at(parts, 1 - parts.indexOf(added)), carried) : undefined;
    return earlier && added && combined(reducer, earlier, added);
  }
  const [condition, ...sides] = operandsIf(next, 'select') ?? [];
  if (!condition || dependsOn(condition, carried)) return undefined;
  const [a, b] = sides.map((side) => termOf(reducer, side, carried));
  return a && b && select(condition, a, b);
}

const LARGEST_FLOAT = 3.4e38;

/** Whether combining with `constant` leaves `expr` as it is, apart from an infinity that no float passes. */
export function absorbs(reducer: Reducer, expr: Expr, constant: Expr): boolean {
  if (constant.kind !== 'literal') return false;
  if (reducer === 'add') return isLiteral(constant, 0);
  const sign = reducer === 'max' ? 1 : -1;
  const bound = sign * Number(constant.value);
  if (expr.kind === 'literal') return sign * Number(expr.value) >= bound;
  if (
    bound === -Infinity ||
    (bound <= -LARGEST_FLOAT && constant.type.kind === 'scalar' && constant.type.name === 'float')
  )
    return true;
  const parts = expr.kind === 'reduce' && expr.reducer === reducer ? [at(expr.operands, 0)] : partsOf(reducer, expr);
  return parts?.some((part) => absorbs(reducer, part, constant)) ?? false;
}
