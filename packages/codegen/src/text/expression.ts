import { at, isBool, isFloat, isInteger, isSigned, sameType, sizeOf, type Type } from '@kerngrad/ir';
import { first, isOperator, pointerType, second } from '../expressions';
import { hasEffect, type Expr, type Variable } from '../syntax';

/** From the loosest binding to the tightest. */
const LEVELS = ['?', '||', '&&', '|', '^', '&', '== !=', '< <= > >=', '<< >>', '+ -', '* / %'].map((l) => l.split(' '));
const LEVEL_OF = new Map(LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level])));
const levelOf = (operator: string) => LEVEL_OF.get(operator) ?? -1;
const PREFIX = LEVELS.length;
const POSTFIX = LEVELS.length + 1;

const ARITHMETIC = ['+', '-', '*', '/', '%'];
const BITWISE = ['&', '|', '^', '<<', '>>'];
const COMPARISONS = new Set(['==', '!=', '<', '<=', '>', '>=']);
const isComparison = (operator: string) => COMPARISONS.has(operator);

interface Text {
  readonly text: string;
  readonly level: number;
}

const within = ({ text, level }: Text, least: number) => (level < least ? `(${text})` : text);
const isNumber = (type: Type) =>
  type.kind === 'scalar' && !type.enumeration && (isInteger(type) || (isFloat(type) && sizeOf(type) >= 4));

const keepsValue = (from: Type, to: Type) =>
  isInteger(from) &&
  isInteger(to) &&
  (isSigned(from) === isSigned(to) ? sizeOf(to) >= sizeOf(from) : isSigned(to) && sizeOf(to) > sizeOf(from));

/** Whether C++ converts `from` to `to` by itself when the two meet in arithmetic. */
function promotes(from: Type, to: Type): boolean {
  if (!isNumber(from) || !isNumber(to)) return false;
  if (isFloat(to)) return isInteger(from) || sizeOf(from) < sizeOf(to);
  return isInteger(from) && sizeOf(to) >= 4 && (sizeOf(from) < sizeOf(to) || (sizeOf(from) === 4 && !isSigned(to)));
}

const isNull = (expr: Expr): boolean =>
  expr.kind === 'atom'
    ? expr.text === 'nullptr'
    : expr.kind === 'cast' && first(expr).kind === 'atom' && isNull(first(expr));

const withoutCast = (expr: Expr, implicit: (from: Type, to: Type) => boolean) =>
  expr.kind === 'cast' && (isNull(expr) || implicit(first(expr).type, expr.type)) ? first(expr) : expr;

/** Drops a cast that assignment would do anyway, unless it loses digits that a reader should see go. */
export const asAssigned = (expr: Expr): Expr =>
  withoutCast(
    expr,
    (from, to) =>
      promotes(from, to) ||
      (isNumber(from) && isNumber(to) && isInteger(from) && isInteger(to) && sizeOf(from) === sizeOf(to)),
  );

const isLiteral = (expr: Expr) => expr.kind === 'atom' && /^\d/.test(expr.text);

/** A small integer as an `int`, for where C++ converts it back. */
const unsuffixed = (expr: Expr): Expr =>
  expr.kind === 'atom' ? { ...expr, text: expr.text.replace(/^(\d{1,9})[ulL]+$/, '$1') } : expr;

/** The operands of a binary operator, less one cast that the other operand's type implies. */
function balanced(expr: Expr & { readonly operator: string }): [Expr, Expr] {
  const left = first(expr);
  const right = second(expr);
  if (expr.operator === '<<' || expr.operator === '>>' || !sameType(left.type, right.type)) return [left, right];
  // Comparing signed with unsigned draws a warning.
  const implicit = (from: Type, to: Type) =>
    promotes(from, to) && (!isComparison(expr.operator) || isFloat(to) || keepsValue(from, to));
  const bare = withoutCast(right, implicit);
  if (bare !== right) return [left, bare];
  if (withoutCast(left, implicit) !== left) return [withoutCast(left, implicit), right];
  return isLiteral(left) ? [isLiteral(right) ? left : unsuffixed(left), right] : [left, unsuffixed(right)];
}

/** Parentheses that precedence does not need, but compilers' warnings and readers ask for. */
function needsClarifying(operator: string, operand: Expr): boolean {
  if (isComparison(operator) && isOperator(operand, 'prefix', '!')) return true;
  if (operand.kind !== 'infix') return false;
  if (isComparison(operator)) return isBool(operand.type);
  return (
    operand.operator !== operator && (BITWISE.includes(operator) || (operator === '||' && operand.operator === '&&'))
  );
}

const isZero = (expr: Expr) => expr.kind === 'atom' && /^0[ulL]*$/.test(expr.text);
const isDecay = (expr: Expr) => expr.kind === 'element' && isZero(second(expr));
const namesPlace = ({ kind }: Expr) => ['address', 'offset', 'element', 'member'].includes(kind);

export interface Spelling {
  readonly variable: (variable: Variable) => string;
  readonly type: (type: Type) => string;
  /** Whether the pointer is indexed somewhere, so that `p[0]` reads better than `*p`. */
  readonly isIndexed: (pointer: Variable) => boolean;
}

export function createExpressionPrinter(format: Spelling) {
  const text = (expr: Expr): string => print(expr).text;
  const postfix = (printed: string): Text => ({ text: printed, level: POSTFIX });
  const prefixed = (operator: string, operand: Text): Text => ({
    text: operator + (operator === '-' && operand.text.startsWith('-') ? `(${operand.text})` : within(operand, PREFIX)),
    level: PREFIX,
  });

  const argument = (expr: Expr) => (expr.kind === 'offset' ? prefixed('&', place(expr)).text : text(expr));

  function count(expr: Expr): Text {
    return print(unsuffixed(withoutCast(expr, (from, to) => isNumber(from) && keepsValue(from, to))));
  }

  /** The object that a pointer points at. */
  function place(pointer: Expr): Text {
    switch (pointer.kind) {
      case 'address':
        return print(first(pointer));
      case 'offset': {
        // Compilers take `a[0][i]` as a promise that `i` stays within the first row.
        const base = first(pointer);
        const start = isDecay(base) && isDecay(first(base)) ? prefixed('&', place(base)) : print(base);
        return postfix(`${within(start, POSTFIX)}[${count(second(pointer)).text}]`);
      }
      case 'element':
        return postfix(`${within(place(first(pointer)), POSTFIX)}[${count(second(pointer)).text}]`);
      case 'member': {
        const whole = first(pointer);
        const object = namesPlace(whole) ? `${within(place(whole), POSTFIX)}.` : `${within(print(whole), POSTFIX)}->`;
        return postfix(object + pointer.field);
      }
      default: {
        const isArray =
          pointerType(pointer).to.kind === 'array' ||
          (pointer.kind === 'variable' && format.isIndexed(pointer.variable));
        return isArray ? postfix(`${within(print(pointer), POSTFIX)}[0]`) : prefixed('*', print(pointer));
      }
    }
  }

  function print(expr: Expr): Text {
    switch (expr.kind) {
      case 'variable':
      case 'output':
        return postfix(format.variable(expr.variable));
      case 'atom':
        return postfix(expr.text);
      case 'prefix':
        return prefixed(expr.operator, print(first(expr)));
      case 'infix': {
        const level = levelOf(expr.operator);
        const operands = balanced(expr);
        const left = within(print(operands[0]), needsClarifying(expr.operator, operands[0]) ? POSTFIX : level);
        const right = within(print(operands[1]), needsClarifying(expr.operator, operands[1]) ? POSTFIX : level + 1);
        return { text: `${left} ${expr.operator} ${right}`, level };
      }
      case 'conditional': {
        const [condition, a] = [first(expr), second(expr)].map((operand) => within(print(operand), 1));
        return { text: `${condition} ? ${a} : ${text(at(expr.operands, 2))}`, level: 0 };
      }
      case 'cast':
        return prefixed(`(${format.type(expr.type)})`, print(first(expr)));
      case 'call':
        return postfix(`${expr.callee}(${expr.operands.map(argument).join(', ')})`);
      case 'load':
        return place(first(expr));
      case 'offset': {
        const level = levelOf('+');
        return { text: `${within(print(first(expr)), level)} + ${within(count(second(expr)), level + 1)}`, level };
      }
      case 'address':
      case 'element':
      case 'member':
        return isDecay(expr) ? place(first(expr)) : prefixed('&', place(expr));
    }
  }

  function compound(target: string, operator: string, amount: Expr): string {
    if (operator === '+' && isOperator(amount, 'prefix', '-') && isFloat(amount.type)) {
      return `${target} -= ${text(first(amount))}`;
    }
    const steps = (operator === '+' || operator === '-') && /^[\w.]+$/.test(target) && /^1[ulL]*$/.test(text(amount));
    return steps ? target + operator + operator : `${target} ${operator}= ${text(amount)}`;
  }

  /** `target = value`, in its compound form where the value starts from the target. */
  function assignment(target: string, value: Expr): string {
    const bare = asAssigned(value);
    const isTarget = (operand: Expr) => operand.kind !== 'infix' && text(operand) === target && !hasEffect(operand);
    if (bare.kind === 'offset' && isTarget(first(bare))) return compound(target, '+', second(bare));
    if (bare.kind === 'infix' && (ARITHMETIC.includes(bare.operator) || BITWISE.includes(bare.operator))) {
      const [left, right] = balanced(bare);
      if (isTarget(left)) return compound(target, bare.operator, right);
      if ((bare.operator === '+' || bare.operator === '*') && isTarget(right)) {
        return compound(target, bare.operator, left);
      }
    }
    return `${target} = ${text(bare)}`;
  }

  return { text, assignment, compound, place: (pointer: Expr) => place(pointer).text };
}
