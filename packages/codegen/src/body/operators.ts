// Arithmetic and addresses, which every language writes alike.
import { BOOL, isBool, isDerivativeOperator, isFloat, isSigned, operandOf, resultOf, scalar } from '@kerngrad/ir';
import type { Binary, Op, Operand, SourceOperator, Type } from '@kerngrad/ir';
import { cast, choose, first, infix, isOperator, load, logical, not, pointerType, prefix } from '../expressions';
import { isVolatile, type Expr } from '../syntax';
import { typeKey } from '../text/types';

export type ExpressionOf = (operand: Operand) => Expr;

const OPERATORS: Readonly<Record<SourceOperator, string>> = {
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  rem: '%',
  shl: '<<',
  shr: '>>',
  and: '&',
  or: '|',
  xor: '^',
  lt: '<',
  le: '<=',
  gt: '>',
  ge: '>=',
  eq: '==',
  ne: '!=',
};

/** `0 < n` reads better as `n > 0`. */
const MIRRORED: Partial<Record<SourceOperator, SourceOperator>> = { lt: 'gt', le: 'ge', gt: 'lt', ge: 'le' };

/** Values of an enumeration are held as its underlying integer, which every operator accepts. */
export const computedAs = (type: Type): Type => (type.kind === 'scalar' && type.enumeration ? scalar(type.name) : type);

/** Adds the cast that C++ needs where the IR sees one type: to or from an enumeration, or past a qualifier. */
export function coerce(value: Expr, type: Type): Expr {
  const from = value.type;
  if (from === type) return value;
  if (from.kind !== 'pointer' || type.kind !== 'pointer') {
    return typeKey(from) === typeKey(type) ? value : cast(value, type);
  }
  const keepsQualifiers = (type.readOnly || !from.readOnly) && (type.volatile || !from.volatile);

  return keepsQualifiers && typeKey(from.to) === typeKey(type.to) ? value : cast(value, type);
}

/** A pointer to access memory through. It is volatile if the IR says so, and not const if it `writes`. */
export function access(operand: Operand, writes: boolean, expressionOf: ExpressionOf): Expr {
  const pointer = expressionOf(operand);
  const type = pointerType(pointer);
  const needsCast = (writes && type.readOnly) || isVolatile(operand) !== isVolatile(pointer);
  return needsCast
    ? cast(pointer, { ...type, readOnly: type.readOnly === true && !writes, volatile: isVolatile(operand) })
    : pointer;
}

function binary(op: Binary, expressionOf: ExpressionOf): Expr | undefined {
  const { operator } = op;
  if (isDerivativeOperator(operator)) return undefined;
  const left = expressionOf(operandOf(op));
  const right = expressionOf(operandOf(op, 1));
  const type = computedAs(resultOf(op).type);
  if (isBool(left.type)) {
    if (operator === 'and') return logical('&&', left, right);
    if (operator === 'or') return logical('||', left, right);
    if (operator === 'xor') return infix('!=', left, right, BOOL);
  }
  const isNegation =
    isOperator(right, 'prefix', '-') && (isFloat(type) || (isSigned(type) && first(right).kind === 'atom'));
  if (isNegation && (operator === 'add' || operator === 'sub')) {
    return infix(operator === 'add' ? '-' : '+', left, first(right), type);
  }
  const mirrored = operandOf(op).kind === 'constant' ? MIRRORED[operator] : undefined;
  return mirrored ? infix(OPERATORS[mirrored], right, left, type) : infix(OPERATORS[operator], left, right, type);
}

/** The expression of an operator, a choice, an index or a load. Any other operation is the dialect's. */
export function commonExpression(op: Op, expressionOf: ExpressionOf): Expr | undefined {
  switch (op.kind) {
    case 'binary':
      return binary(op, expressionOf);
    case 'unary': {
      const value = expressionOf(operandOf(op));
      return op.operator === 'not' ? not(value) : prefix(op.operator === 'neg' ? '-' : '~', value);
    }
    case 'select': {
      const type = computedAs(resultOf(op).type);
      const branch = (i: number) => coerce(expressionOf(operandOf(op, i)), type);
      return { ...choose(expressionOf(operandOf(op)), branch(1), branch(2)), type };
    }
    case 'offset': {
      const base = expressionOf(operandOf(op));
      return { kind: 'offset', type: base.type, operands: [base, expressionOf(operandOf(op, 1))] };
    }
    case 'element': {
      const array = expressionOf(operandOf(op));
      const elementType = { ...pointerType(array), to: pointerType(resultOf(op)).to };
      const uncast = array.kind === 'cast' ? first(array) : undefined;
      if (uncast?.type.kind === 'pointer' && typeKey(uncast.type.to) === typeKey(elementType.to)) {
        return { kind: 'offset', type: uncast.type, operands: [uncast, expressionOf(operandOf(op, 1))] };
      }
      return { kind: 'element', type: elementType, operands: [array, expressionOf(operandOf(op, 1))] };
    }
    case 'load':
      return coerce(load(access(operandOf(op), false, expressionOf)), computedAs(resultOf(op).type));
    default:
      return undefined;
  }
}
