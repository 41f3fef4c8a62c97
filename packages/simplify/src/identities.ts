import {
  BOOL,
  constant,
  isBool,
  isComparison,
  isConstant,
  isFloat,
  isInteger,
  isSigned,
  isValue,
  operandOf,
  resultOf,
  sameOperand,
  sameType,
  sizeOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Binary, BinaryOperator, Op, Operand, Type, UnaryOperator } from '@kerngrad/ir';
import { evaluate } from './evaluate';

/** How an identity looks at operands and builds its result, which is simplified in turn. */
export interface Algebra {
  /** Only an operation that `isLookedThrough` has to be known. */
  readonly definerOf: (operand: Operand) => Op | undefined;
  readonly unary: (operator: UnaryOperator, a: Operand) => Operand;
  readonly binary: (operator: BinaryOperator, a: Operand, b: Operand) => Operand;
}

export const isLookedThrough = (op: Op): boolean =>
  op.kind === 'unary' || op.kind === 'convert' || (op.kind === 'binary' && isComparison(op.operator));

const OPPOSITES: Partial<Record<BinaryOperator, BinaryOperator>> = {
  lt: 'ge',
  le: 'gt',
  gt: 'le',
  ge: 'lt',
  eq: 'ne',
  ne: 'eq',
};

function under(operator: UnaryOperator, operand: Operand, { definerOf }: Algebra): Operand | undefined {
  const op = definerOf(operand);
  return op?.kind === 'unary' && op.operator === operator ? operandOf(op) : undefined;
}

function simplifyLogic(op: Binary, a: Operand, b: Operand): Operand | undefined {
  if (op.operator !== 'and' && op.operator !== 'or') return undefined;
  const neutral = op.operator === 'and';
  if (a === b || isConstant(b, neutral) || isConstant(a, !neutral)) return a;
  return a.kind === 'constant' || b.kind === 'constant' ? b : undefined;
}

function scaled(operand: Operand, factor: Operand, algebra: Algebra): Operand | undefined {
  if (isConstant(factor, 1)) return operand;
  if (isConstant(factor, -1)) return algebra.unary('neg', operand);
  return isConstant(factor, 0) && isInteger(factor.type) ? factor : undefined;
}

/** A sign that moves outwards ends up in a subtraction, or cancels. */
function withSignOutside(operator: BinaryOperator, a: Operand, b: Operand, algebra: Algebra): Operand | undefined {
  const left = under('neg', a, algebra);
  const right = under('neg', b, algebra);
  if ((!left && !right) || !isFloat(a.type)) return undefined;
  const product = algebra.binary(operator, left ?? a, right ?? b);
  return left && right ? product : algebra.unary('neg', product);
}

const isFiniteLiteral = (operand: Operand) => operand.kind === 'constant' && Number.isFinite(operand.value);

function simplifyTimes(operator: BinaryOperator, a: Operand, b: Operand, algebra: Algebra): Operand | undefined {
  if (isConstant(a, 0) || isConstant(b, 0)) return zeroOf(a.type);
  if (isFiniteLiteral(a) || isFiniteLiteral(b)) return algebra.binary('mul', a, b);
  return withSignOutside(operator, a, b, algebra);
}

function simplifyOver(operator: BinaryOperator, a: Operand, b: Operand, algebra: Algebra): Operand | undefined {
  if (isConstant(a, 0)) return a;
  const reciprocal = b.kind === 'constant' ? constant(b.type, 1 / Number(b.value)) : undefined;
  if (reciprocal && isFiniteLiteral(reciprocal)) return algebra.binary('times', reciprocal, a);
  const negated = under('neg', a, algebra);
  return negated && algebra.unary('neg', algebra.binary(operator, negated, b));
}

/** Nothing unsigned is below zero, and compilers warn of a test that asks. */
function compareUnsigned(operator: BinaryOperator, a: Operand, b: Operand): Operand | undefined {
  if (operator === 'lt' || operator === 'ge') return isConstant(b, 0) ? constant(BOOL, operator === 'ge') : undefined;
  return (operator === 'gt' || operator === 'le') && isConstant(a, 0) ? constant(BOOL, operator === 'le') : undefined;
}

function simplifyBinary(op: Binary, algebra: Algebra): Operand | undefined {
  const a = operandOf(op);
  const b = operandOf(op, 1);
  if (isBool(a.type)) return simplifyLogic(op, a, b);
  if (a.type.kind === 'pointer') return undefined;
  if (isInteger(a.type) && !isSigned(a.type) && isComparison(op.operator)) return compareUnsigned(op.operator, a, b);
  if (isValue(a) && isValue(b) && !algebra.definerOf(a) && !algebra.definerOf(b)) return undefined;
  const negated = under('neg', b, algebra);
  switch (op.operator) {
    case 'add': {
      // A written `x + 0.0` is the way to turn -0.0 into 0.0, so it stays.
      if (isConstant(a, 0) || (isConstant(b, 0) && isInteger(b.type))) return isConstant(a, 0) ? b : a;
      const subtrahend = under('neg', a, algebra);
      return negated ? algebra.binary('sub', a, negated) : subtrahend && algebra.binary('sub', b, subtrahend);
    }
    case 'sub':
      return isConstant(b, 0) ? a : negated && algebra.binary('add', a, negated);
    case 'mul':
      return scaled(b, a, algebra) ?? scaled(a, b, algebra) ?? withSignOutside('mul', a, b, algebra);
    case 'scale':
    case 'times':
      return simplifyTimes(op.operator, a, b, algebra);
    case 'over':
    case 'strictly_over':
      return simplifyOver(op.operator, a, b, algebra);
    case 'div':
      return isConstant(b, 1) ? a : undefined;
    default:
      return undefined;
  }
}

function simplifyNot(a: Operand, algebra: Algebra): Operand | undefined {
  const op = algebra.definerOf(a);
  // With a NaN, neither an ordering of floats nor its opposite holds.
  if (op?.kind !== 'binary' || (isFloat(operandOf(op).type) && op.operator !== 'eq' && op.operator !== 'ne'))
    return undefined;
  const opposite = OPPOSITES[op.operator];
  return opposite && algebra.binary(opposite, operandOf(op), operandOf(op, 1));
}

export function simplifySelect(condition: Operand, a: Operand, b: Operand, algebra: Algebra): Operand | undefined {
  if (condition.kind === 'constant') return condition.value ? a : b;
  if (sameOperand(a, b) || b.kind === 'undefined') return a;
  if (a.kind === 'undefined') return b;
  if (!isBool(a.type)) return undefined;
  if (b.kind === 'constant')
    return b.value ? algebra.binary('or', algebra.unary('not', condition), a) : algebra.binary('and', condition, a);
  if (a.kind === 'constant')
    return a.value ? algebra.binary('or', condition, b) : algebra.binary('and', algebra.unary('not', condition), b);
  return undefined;
}

/** Whether a value of one type can stand for the other in C++, given that the IR takes them for the same. */
function isSpelledAlike(from: Type, to: Type): boolean {
  if (from.kind === 'scalar' && to.kind === 'scalar') return from.enumeration === to.enumeration;
  return (
    from.kind !== 'pointer' ||
    to.kind !== 'pointer' ||
    (!from.volatile === !to.volatile && (!from.readOnly || !!to.readOnly))
  );
}

function simplifyConvert(op: Op, { definerOf }: Algebra): Operand | undefined {
  const a = operandOf(op);
  const { type } = resultOf(op);
  if (sameType(a.type, type)) return isSpelledAlike(a.type, type) ? a : undefined;
  const inner = definerOf(a);
  if (inner?.kind !== 'convert' || !sameType(operandOf(inner).type, type)) return undefined;
  const lossless = isInteger(a.type) ? isInteger(type) || isBool(type) : isFloat(a.type) && isFloat(type);
  return lossless && sizeOf(a.type) >= sizeOf(type) ? operandOf(inner) : undefined;
}

const isLiteral = (operand: Operand) => operand.kind === 'constant';

/** A simpler operand that equals the pure operation's result, bit for bit apart from the sign of a zero sum. */
export function simplifyPure(op: Op, algebra: Algebra): Operand | undefined {
  const known = op.operands.every(isLiteral) ? evaluate(op, op.operands) : undefined;
  if (known) return known;
  switch (op.kind) {
    case 'unary':
      return (
        under(op.operator, operandOf(op), algebra) ??
        (op.operator === 'not' ? simplifyNot(operandOf(op), algebra) : undefined)
      );
    case 'binary':
      return simplifyBinary(op, algebra);
    case 'select':
      return simplifySelect(operandOf(op), operandOf(op, 1), operandOf(op, 2), algebra);
    case 'convert':
      return simplifyConvert(op, algebra);
    case 'offset':
      return isConstant(operandOf(op, 1), 0) ? operandOf(op) : undefined;
    default:
      return undefined;
  }
}
