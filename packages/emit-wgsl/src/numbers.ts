// Literals, conversions and operators, where WGSL's differ from C's.
import {
  atom,
  cast,
  decimalText,
  first,
  infix,
  integerLiteral,
  not,
  prefix,
  sameExpr,
  shortestFloat,
  truth,
  type Expr,
} from '@kerngrad/codegen';
import { BOOL, FLOAT, INT, UNSIGNED, isBool, isFloat, isSigned, lowBits, sameType, sizeOf, zeroOf } from '@kerngrad/ir';
import type { BinaryOperator, Constant, Type } from '@kerngrad/ir';
import { isLong } from './narrow-integers';

/** Calls a function of WGSL's or of the library's. */
export type Apply = (callee: string, operands: readonly Expr[], type: Type) => Expr;

const SMALLEST_NORMAL = 2 ** -126;

const isShortFloat = (type: Type) => isFloat(type) && sizeOf(type) === 2;
const formatOf = (type: Type) => (type.kind === 'scalar' && type.name === '__half' ? 'half' : 'bfloat16');
const word = (value: bigint | number, type: Type = UNSIGNED) =>
  integerLiteral(BigInt(value), type, { int: '', unsigned: 'u' });
const as = (value: Expr, type: Type): Expr => (sameType(value.type, type) ? value : cast(value, type));

export function createNumbers(apply: Apply) {
  const signed = (name: string, type: Type) => `${name}64${isSigned(type) ? '' : 'u'}`;

  function floatLiteral(value: number): Expr {
    if (Number.isNaN(value)) return apply('not_a_number', [], FLOAT);
    // WGSL may drop the sign of a literal zero.
    if (Object.is(value, -0)) return apply('from_bits', [word(2 ** 31)], FLOAT);
    if (value < 0) return prefix('-', floatLiteral(-value));
    if (value === Infinity) return apply('infinity', [], FLOAT);
    if (value > 0 && value < SMALLEST_NORMAL) return apply('from_bits', [word(value * 2 ** 149)], FLOAT);
    // The shortest decimal of the largest float lies above it, which WGSL rejects.
    return atom(decimalText(value > 3.4e38 ? value : shortestFloat(value)), FLOAT);
  }

  function literal({ type, value }: Constant): Expr {
    if (isBool(type)) return truth(Boolean(value));
    if (isFloat(type))
      return value === 0 ? { ...floatLiteral(value), type } : convert(floatLiteral(Number(value)), type);
    const bits = BigInt.asUintN(64, BigInt(value));
    if (isLong({ type })) return apply('vec2u', [word(bits & lowBits(32)), word(bits >> 32n)], type);
    const whole = BigInt(value);
    // Its magnitude is no i32, so it must stay in one piece.
    if (whole === -(2n ** 31n)) return atom(String(whole), type);
    return {
      ...(whole < 0n ? prefix('-', atom(String(-whole), INT)) : word(whole, isSigned(type) ? INT : UNSIGNED)),
      type,
    };
  }

  function convertInteger(value: Expr, type: Type): Expr {
    const from = value.type;
    if (isLong({ type })) {
      if (isLong(value)) return cast(value, type);
      if (isSigned(from)) return apply('widen_signed', [value], type);
      return apply('vec2u', [as(value, UNSIGNED), word(0)], type);
    }
    const low = isLong(value) ? apply('low_word', [value], UNSIGNED) : value;
    const bits = 8 * sizeOf(type);
    if (bits === 32 || isBool(from)) return as(low, type);
    return apply('extractBits', [as(low, type), word(0), word(bits)], type);
  }

  function convert(value: Expr, type: Type): Expr {
    const from = value.type;
    if (sameType(from, type)) return value;
    if (isBool(type))
      return compare('ne', value, literal(zeroOf(from))) ?? infix('!=', value, literal(zeroOf(from)), BOOL);
    if (isShortFloat(type)) return bitCast(apply(`${formatOf(type)}_bits`, [convert(value, FLOAT)], UNSIGNED), type);
    if (isFloat(type)) return isLong(value) ? apply(signed('to_float', from), [value], type) : cast(value, type);
    if (!isFloat(from)) return convertInteger(value, type);
    if (isLong({ type })) return apply(signed('from_float', type), [value], type);
    return sizeOf(type) === 4
      ? apply(isSigned(type) ? 'to_int' : 'to_unsigned', [value], type)
      : convertInteger(cast(value, INT), type);
  }

  function bitCast(value: Expr, type: Type): Expr {
    if (isShortFloat(type)) return apply(`${formatOf(type)}_value`, [as(value, UNSIGNED)], type);
    if (isShortFloat(value.type)) return convertInteger(apply(`${formatOf(value.type)}_bits`, [value], UNSIGNED), type);
    return apply(`bitcast<${isFloat(type) ? 'f32' : isSigned(type) ? 'i32' : 'u32'}>`, [value], type);
  }

  function compare(operator: BinaryOperator, left: Expr, right: Expr): Expr | undefined {
    const less = (a: Expr, b: Expr) => apply(signed('less', a.type), [a, b], BOOL);
    if (operator === 'eq' || operator === 'ne') {
      const equals = (test: Expr) => (operator === 'eq' ? test : not(test));
      const isFlag = left.kind === 'cast' && isBool(first(left).type) && sameExpr(right, literal(zeroOf(right.type)));
      if (isFlag) return operator === 'ne' ? first(left) : not(first(left));
      // A compiler that assumes no NaN would settle this test.
      if (isFloat(left.type) && sameExpr(left, right)) return equals(not(apply('isnan', [left], BOOL)));
      return isLong(left) ? equals(apply('all', [infix('==', left, right, BOOL)], BOOL)) : undefined;
    }
    if (isBool(left.type) && ['lt', 'le', 'gt', 'ge'].includes(operator))
      return infix({ lt: '<', le: '<=', gt: '>' }[operator as string] ?? '>=', cast(left, INT), cast(right, INT), BOOL);
    if (!isLong(left)) return undefined;
    if (operator === 'lt' || operator === 'gt') return operator === 'lt' ? less(left, right) : less(right, left);
    if (operator === 'le' || operator === 'ge') return not(operator === 'le' ? less(right, left) : less(left, right));
    return undefined;
  }

  /** `count` is for a shift. The operators that are as in C give nothing. */
  function binary(operator: BinaryOperator, left: Expr, right: Expr, count: () => Expr): Expr | undefined {
    const { type } = left;
    switch (operator) {
      case 'scale':
      case 'times':
      case 'over':
      case 'strictly_over':
        return apply(operator, [left, right], type);
      case 'shl':
      case 'shr':
        if (isLong(left)) return apply(operator === 'shl' ? 'shl64' : signed('shr', type), [left, count()], type);
        return infix(operator === 'shl' ? '<<' : '>>', left, count(), type);
      case 'add':
      case 'sub':
      case 'mul':
        return isLong(left) ? apply(`${operator}64`, [left, right], type) : undefined;
      case 'div':
      case 'rem':
        return isLong(left) ? apply(signed(operator, type), [left, right], type) : undefined;
      case 'and':
      case 'or':
      case 'xor':
        return undefined;
      case 'lt':
      case 'le':
      case 'gt':
      case 'ge':
      case 'eq':
      case 'ne':
        return compare(operator, left, right);
    }
  }

  function negate(value: Expr): Expr {
    if (isLong(value)) return apply('neg64', [value], value.type);
    return sameType(value.type, UNSIGNED) ? infix('-', word(0), value, UNSIGNED) : prefix('-', value);
  }

  return { literal, convert, bitCast, binary, negate };
}
