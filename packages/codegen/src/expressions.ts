import { BOOL, VOID, at, invariant, isFloat, pointerTo, type PointerType, type Type } from '@kerngrad/ir';
import { hasEffect, type Expr, type Variable } from './syntax';
import { typeKey } from './text/types';

export const atom = (text: string, type: Type): Expr => ({ kind: 'atom', text, type, operands: [] });
export const read = (variable: Variable): Expr => ({ kind: 'variable', variable, type: variable.type, operands: [] });
export const cast = (value: Expr, type: Type): Expr => ({ kind: 'cast', type, operands: [value] });
export const addressOf = (place: Expr, type: Type): Expr => ({ kind: 'address', type, operands: [place] });
export const load = (pointer: Expr): Expr => ({ kind: 'load', type: pointerType(pointer).to, operands: [pointer] });
export const NULL_POINTER = atom('nullptr', pointerTo(VOID));
export const truth = (value: boolean): Expr => atom(String(value), BOOL);
export const first = (expr: Expr): Expr => at(expr.operands, 0);
export const second = (expr: Expr): Expr => at(expr.operands, 1);

/** A variable as an argument that the call writes. */
export const output = (variable: Variable, alsoRead: boolean): Expr => ({
  kind: 'output',
  variable,
  alsoRead,
  type: variable.type,
  operands: [],
});

export function prefix(operator: string, value: Expr): Expr {
  return { kind: 'prefix', operator, type: value.type, operands: [value] };
}

export function infix(operator: string, left: Expr, right: Expr, type: Type): Expr {
  return { kind: 'infix', operator, type, operands: [left, right] };
}

export function call(callee: string, operands: readonly Expr[], type: Type, effect = false): Expr {
  return { kind: 'call', callee, operands, type, effect };
}

export function withOperands(expr: Expr, operands: readonly Expr[]): Expr {
  if (operands === expr.operands) return expr;
  return expr.kind === 'infix'
    ? infix(expr.operator, at(operands, 0), at(operands, 1), expr.type)
    : { ...expr, operands };
}

/** What tells a node from others of its kind, apart from its operands. */
function labelOf(expr: Expr): unknown {
  if ('variable' in expr) return expr.variable;
  if ('operator' in expr) return expr.operator;
  if (expr.kind === 'atom') return expr.text;
  return expr.kind === 'member' ? expr.field : expr.kind === 'call' ? expr.callee : typeKey(expr.type);
}

export const sameExpr = (a: Expr, b: Expr): boolean =>
  a.kind === b.kind &&
  labelOf(a) === labelOf(b) &&
  a.operands.length === b.operands.length &&
  a.operands.every((operand, i) => sameExpr(operand, at(b.operands, i)));

export function pointerType({ type }: { readonly type: Type }): PointerType {
  invariant(type.kind === 'pointer', 'expected a pointer');
  return type;
}

export const isOperator = (expr: Expr, kind: 'prefix' | 'infix', operator: string): boolean =>
  expr.kind === kind && expr.operator === operator;

/** The value of `true` and `false`; nothing for any other expression. */
export const truthOf = (expr: Expr): boolean | undefined =>
  expr.kind === 'atom' && (expr.text === 'true' || expr.text === 'false') ? expr.text === 'true' : undefined;

const OPPOSITES: Readonly<Record<string, string>> = {
  '==': '!=',
  '!=': '==',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};

/** The negation, where it can be written without a `!` around a compound expression. */
function opposite(expr: Expr): Expr | undefined {
  const known = truthOf(expr);
  if (known !== undefined) return truth(!known);
  if (expr.kind === 'variable') return prefix('!', expr);
  if (isOperator(expr, 'prefix', '!')) return first(expr);
  if (expr.kind !== 'infix') return undefined;
  if (expr.operator === '&&' || expr.operator === '||') {
    const [left, right] = expr.operands.map(opposite);
    return left && right && infix(expr.operator === '&&' ? '||' : '&&', left, right, BOOL);
  }
  const operator = OPPOSITES[expr.operator];
  // An ordering of floats and its opposite are both false for NaN.
  const exact = operator === '==' || operator === '!=' || !isFloat(first(expr).type);
  return operator !== undefined && exact ? { ...expr, operator } : undefined;
}

export const not = (expr: Expr): Expr => opposite(expr) ?? prefix('!', expr);

export function logical(operator: '&&' | '||', left: Expr, right: Expr): Expr {
  const decisive = operator === '||';
  if (truthOf(left) !== undefined) return truthOf(left) === decisive ? left : right;
  if (truthOf(right) === !decisive) return left;
  if (truthOf(right) === decisive && !hasEffect(left)) return right;
  if (isOperator(right, 'infix', operator)) {
    return infix(operator, logical(operator, left, first(right)), second(right), BOOL);
  }
  return infix(operator, left, right, BOOL);
}

/** `condition ? a : b`, as `&&` or `||` where an branch is a bool constant. */
export function choose(condition: Expr, a: Expr, b: Expr): Expr {
  if (truthOf(condition) !== undefined) return truthOf(condition) ? a : b;
  if (a.kind === 'variable' && sameExpr(a, b) && !hasEffect(condition)) return a;
  if (truthOf(b) === false) return logical('&&', condition, a);
  if (truthOf(a) === true) return logical('||', condition, b);
  if (truthOf(b) === true) return logical('||', not(condition), a);
  if (truthOf(a) === false) return logical('&&', not(condition), b);
  if (isOperator(condition, 'prefix', '!')) return choose(first(condition), b, a);
  return { kind: 'conditional', type: a.type, operands: [condition, a, b] };
}
