import { atom, call, cast, decimalText, infix, integerLiteral, prefix, shortestFloat, truth } from '@kerngrad/codegen';
import type { Expr, Suffixes } from '@kerngrad/codegen';
import { BOOL, DOUBLE, FLOAT, isBool, isFloat, isInteger, sameType, sizeOf, zeroOf } from '@kerngrad/ir';
import type { Constant, Type } from '@kerngrad/ir';
import { isNarrowFloat, scalarName } from './types';

const SUFFIXES: Suffixes = {
  int: '',
  unsigned: 'u',
  long: 'L',
  'unsigned long': 'ul',
  'long long': 'L',
  'unsigned long long': 'ul',
};

const formatOf = (narrow: Type) => scalarName(narrow).replace('_bits', '');

export function convert(value: Expr, type: Type): Expr {
  const from = value.type;
  if (from.kind !== 'scalar' || type.kind !== 'scalar' || from.name === type.name) return cast(value, type);
  if (isNarrowFloat(from)) {
    const wide = call(`${formatOf(from)}_to_float`, [value], FLOAT);
    return sameType(type, FLOAT) ? wide : convert(wide, type);
  }
  if (isNarrowFloat(type)) {
    const wide = isFloat(from) ? value : cast(value, FLOAT);
    return call(`${scalarName(wide.type)}_to_${formatOf(type)}`, [wide], type);
  }
  if (isBool(type)) return infix('!=', value, literal(zeroOf(from)), BOOL);
  // As on a CUDA device, what is out of range becomes the nearest integer, and a NaN becomes zero.
  const saturates = isFloat(from) && isInteger(type) && sizeOf(type) >= 4;
  return saturates ? call(`convert_${scalarName(type)}_sat`, [value], type) : cast(value, type);
}

function floatLiteral(value: number, type: Type): Expr {
  if (isNarrowFloat(type)) return convert(floatLiteral(value, FLOAT), type);
  if (value < 0 || Object.is(value, -0)) return prefix('-', floatLiteral(-value, type));
  const isDouble = sameType(type, DOUBLE);
  if (Number.isFinite(value))
    return atom(isDouble ? decimalText(value) : `${decimalText(shortestFloat(value))}f`, type);
  return atom(`${isDouble ? '(double)' : ''}${Number.isNaN(value) ? 'NAN' : 'INFINITY'}`, type);
}

export function literal({ type, value }: Constant): Expr {
  if (typeof value === 'boolean') return truth(value);
  if (type.kind === 'pointer') return atom('0', type);
  return isFloat(type) ? floatLiteral(Number(value), type) : integerLiteral(BigInt(value), type, SUFFIXES);
}
