import { first, hasEffect, isOperator, second, type Expr, type Variable } from '@kerngrad/codegen';
import { at, isFloat, isInteger, pointee } from '@kerngrad/ir';
import { typeText } from './types';

const PRODUCTS = ['*', '/', '%'];
const SUMS = ['+', '-'];
const SHIFTS = ['<<', '>>'];
const BITWISE = ['&', '|', '^'];
const COMPARISONS = ['<', '<=', '>', '>=', '==', '!='];

/** WGSL ranks fewer operators than C does. These may stand without parentheses on one side of `operator`. */
function bindsInside(operator: string, inner: string, isLeft: boolean): boolean {
  if (PRODUCTS.includes(operator)) return isLeft && PRODUCTS.includes(inner);
  if (SUMS.includes(operator)) return PRODUCTS.includes(inner) || (isLeft && SUMS.includes(inner));
  if (SHIFTS.includes(operator)) return false;
  if (COMPARISONS.includes(operator)) return [...PRODUCTS, ...SUMS].includes(inner);
  return (isLeft && inner === operator) || (!BITWISE.includes(operator) && COMPARISONS.includes(inner));
}

/** WGSL's own functions, which a compiler evaluates early if their arguments are constant. */
const EVALUATED =
  /^(bitcast<\w+>|vec2u|abs|all|any|ceil|floor|fma|inverseSqrt|max|min|round|sqrt|trunc|\w+Bits|count\w+)$/;

function isConstant(expr: Expr): boolean {
  if (expr.kind === 'atom') return /^(-?\d|true$|false$)/.test(expr.text);
  const isEvaluated = expr.kind === 'call' ? EVALUATED.test(expr.callee) : ['prefix', 'cast'].includes(expr.kind);
  return (isEvaluated || expr.kind === 'infix' || expr.kind === 'conditional') && expr.operands.every(isConstant);
}

/** Whether it is a constant other than a literal from `least` to below `limit`. */
function mayBeOutside(expr: Expr, least: number, limit: number): boolean {
  const value = expr.kind === 'atom' ? Number(expr.text.replace(/u$/, '')) : NaN;
  return isConstant(expr) && !(value >= least && value < limit);
}

export function createExpressionPrinter(nameOf: (variable: Variable) => string) {
  const unary = (expr: Expr): string => {
    const bare = withoutIdleCast(expr);
    return bare.kind === 'infix' ? `(${text(bare)})` : text(bare);
  };

  const withoutIdleCast = (expr: Expr): Expr =>
    expr.kind === 'cast' && typeText(expr.type) === typeText(first(expr).type) ? withoutIdleCast(first(expr)) : expr;

  /** An overflow or a division by zero among constants would be an error, where CUDA goes on. */
  function late(expr: Expr): Expr {
    const type = typeText(expr.type);
    if (!['f32', 'i32', 'u32'].includes(type)) return expr;
    return { kind: 'call', callee: `at_run_time_${type}`, type: expr.type, operands: [expr], effect: false };
  }

  function operandsOf(expr: Expr): readonly Expr[] {
    const [left, ...rest] = expr.operands;
    const [right] = rest;
    if (left && right && expr.kind === 'infix') {
      const isRiskyShift = SHIFTS.includes(expr.operator) && mayBeOutside(right, 0, 32);
      const isRiskyDivisor = '/%'.includes(expr.operator) && isInteger(right.type) && mayBeOutside(right, 1, Infinity);
      if (isRiskyShift || isRiskyDivisor) return [left, late(right)];
    }
    const isSafe = expr.kind === 'call' && expr.callee === 'vec2u';
    return left && !isSafe && isConstant(expr) ? [late(left), ...rest] : expr.operands;
  }

  /** `f(a < b, c > d)` would be read as a template. */
  const list = (given: readonly Expr[]) =>
    given.map((each, i) => (i < given.length - 1 && isOpen(each) ? `(${text(each)})` : text(each))).join(', ');
  const isOpen = (expr: Expr): boolean =>
    expr.kind === 'infix' && (expr.operator === '<' || (['&&', '||'].includes(expr.operator) && isOpen(second(expr))));

  /** The object that an address points at. */
  function place(pointer: Expr): string {
    if (pointer.kind === 'address') return text(first(pointer));
    const array = pointee({ kind: 'undefined', type: first(pointer).type });
    const given = second(pointer);
    const index = given.kind === 'cast' && typeText(first(given).type) === 'u32' ? first(given) : given;
    const isRisky = mayBeOutside(index, 0, array.kind === 'array' ? array.length : Infinity);
    return `${place(first(pointer))}[${text(isRisky ? late(index) : index)}]`;
  }

  function text(given: Expr): string {
    const expr = withoutIdleCast(given);
    switch (expr.kind) {
      case 'variable':
        return nameOf(expr.variable);
      case 'output':
        return `&${nameOf(expr.variable)}`;
      case 'atom':
        return expr.text;
      case 'prefix': {
        const operand = unary(first(expr));
        return expr.operator + (operand.startsWith('-') ? `(${operand})` : operand);
      }
      case 'infix': {
        const sides = operandsOf(expr).map(withoutIdleCast);
        const side = (each: Expr, i: number) =>
          each.kind === 'infix' && bindsInside(expr.operator, each.operator, i === 0) ? text(each) : unary(each);
        // WGSL's != may be false for a NaN, as SPIR-V's ordered comparison is.
        if (expr.operator === '!=' && isFloat(first(expr).type)) return `!(${sides.map(side).join(' == ')})`;
        return sides.map(side).join(` ${expr.operator} `);
      }
      case 'conditional':
        return `${expr.type.kind === 'opaque' ? 'select_product' : 'select'}(${list(expr.operands.toReversed())})`;
      case 'cast':
        return `${typeText(expr.type)}(${list(operandsOf(expr))})`;
      case 'call':
        return `${expr.callee}(${list(operandsOf(expr))})`;
      case 'load':
        return place(first(expr));
      case 'address':
      case 'offset':
      case 'element':
      case 'member':
        return `&${place(expr)}`;
    }
  }

  function compound(target: string, operator: string, amount: Expr): string {
    if (operator === '+' && isOperator(amount, 'prefix', '-') && isFloat(amount.type))
      return `${target} -= ${text(first(amount))}`;
    const steps = SUMS.includes(operator) && /^1u?$/.test(text(amount));
    return steps ? target + operator + operator : `${target} ${operator}= ${text(amount)}`;
  }

  /** `target = value`, in its compound form where the value starts from the target. */
  function assignment(target: string, value: Expr): string {
    if (value.kind === 'infix' && [...PRODUCTS, ...SUMS, ...SHIFTS, ...BITWISE].includes(value.operator)) {
      const sides = operandsOf(value);
      const side = sides.findIndex((each) => each.kind !== 'infix' && text(each) === target && !hasEffect(each));
      if (side === 0 || (side === 1 && ['+', '*'].includes(value.operator)))
        return compound(target, value.operator, at(sides, 1 - side));
    }
    return `${target} = ${text(value)}`;
  }

  return { text, place, compound, assignment };
}
