// Implicit conversions and casts.
import {
  FLOAT as IR_FLOAT,
  TO_INTEGER,
  constant,
  isFloat,
  isInteger,
  isSigned,
  invalid,
  sameType,
  scalar,
  sizeOf,
  zeroOf,
  type Operand,
  type Type,
} from '@kerngrad/ir';
import { derivesFrom } from '../semantics/classes';
import { foldConversion } from '../semantics/interpret';
import { irType } from '../semantics/layout';
import {
  bindsDirectly,
  conversionCost,
  conversionFunction,
  conversionFunctions,
  describeArguments,
} from '../semantics/overloads';
import { refuseFunctionPointer } from '../semantics/resolve-type';
import {
  BOOL,
  alike,
  decayed,
  isArithmetic,
  isHalf,
  isIntegral,
  pointerType,
  referent,
  spellType,
  takesFunction,
  unqualified,
  type CType,
  type TypeOf,
} from '../semantics/types';
import type { CastStyle } from '../syntax/ast';
import type { Context } from './context';
import {
  NOTHING,
  addressAs,
  arrayStart,
  materialize,
  read,
  value,
  type Argument,
  type Expr,
  type Place,
  type Scalar,
} from './values';

/** Whether C++ would need a cast between two types that the IR computes with alike. */
function needsCast(from: Type, to: Type): boolean {
  if (from.kind === 'scalar' && to.kind === 'scalar')
    return to.enumeration !== undefined && from.enumeration !== to.enumeration;
  if (from.kind !== 'pointer' || to.kind !== 'pointer') return false;
  return Boolean(from.readOnly && !to.readOnly) || Boolean(from.volatile) !== Boolean(to.volatile);
}

/** A 16-bit float converts to the nearest integer that the type has, however narrow that is. */
function saturate({ b }: Context, operand: Operand, type: Type): Operand {
  const bits = 8 * sizeOf(type);
  const name = `__float2${isSigned(type) ? '' : 'u'}${bits > 32 ? 'll' : 'int'}_rz`;
  const wide = bits > 32 ? type : scalar(isSigned(type) ? 'int' : 'unsigned');
  const whole = b.math(TO_INTEGER, [operand], wide, { spelling: name });
  if (bits >= 32) return b.convert(whole, type);
  const most = 2 ** (bits - Number(isSigned(type))) - 1;
  const capped = b.math('min', [whole, constant(wide, most)], wide);
  return b.convert(isSigned(type) ? b.math('max', [capped, constant(wide, -most - 1)], wide) : capped, type);
}

function convertOperand(cx: Context, operand: Operand, type: Type): Operand {
  const from = operand.type;
  const isScopedNumber =
    from.kind === 'scalar' &&
    from.enumeration !== undefined &&
    type.kind === 'scalar' &&
    type.enumeration === undefined;
  if (sameType(from, type) && !needsCast(from, type) && !isScopedNumber) return operand;
  const folded =
    operand.kind === 'constant' && (type.kind !== 'pointer' || operand.value === 0n) && foldConversion(operand, type);
  if (folded) return folded;
  const viaFloat = isFloat(from) && sizeOf(from) === 2 && !sameType(type, IR_FLOAT);
  if (viaFloat && isInteger(type)) return saturate(cx, cx.b.convert(operand, IR_FLOAT), type);
  if (viaFloat) return convertOperand(cx, cx.b.convert(operand, IR_FLOAT), type);
  if (alike(BOOL, type.kind === 'scalar' ? type : { kind: 'void' })) return cx.b.binary('ne', operand, zeroOf(from));
  return cx.b.value({ kind: 'convert', operands: [operand] }, type);
}

/** Converts between any two scalar or pointer types; whether C++ allows it is for the caller to check. */
export function convertValue(cx: Context, from: Scalar, to: CType): Scalar {
  const related =
    from.type.kind === 'pointer' &&
    to.kind === 'pointer' &&
    (derivesFrom(from.type.to, to.to) || derivesFrom(to.to, from.type.to));
  const operand = related ? addressAs(cx, from.operand, to.to) : from.operand;
  return value(unqualified(to), convertOperand(cx, operand, irType(to)));
}

export function cannotConvert(cx: Context, from: Argument, to: CType): never {
  if (takesFunction(to)) refuseFunctionPointer(cx.b.location);
  invalid(cx.b.location, `cannot convert ${describeArguments([from]).slice(1, -1)} to ${spellType(to)}`);
}

/** The implicit conversion to a type that is neither a struct nor a reference. */
export function convert(cx: Context, from: Argument, to: CType, explicit = false): Scalar {
  if (from.kind === 'list') {
    const [only, ...extra] = from.items;
    if (extra.length > 0) cannotConvert(cx, from, to);
    return only ? convert(cx, only, to, explicit) : value(to, zeroOf(irType(to)));
  }
  if (from.type.kind === 'overloads') return cx.lower.takeAddress(cx, from.type, to);
  if (from.type.kind === 'class') {
    const conversion = conversionFunction(from, to, explicit) ?? cannotConvert(cx, from, to);
    return convert(cx, cx.lower.callInstance(cx, conversion, from, []), to);
  }
  if (!conversionCost(from, to)) cannotConvert(cx, from, to);
  return convertValue(cx, read(cx, from), to);
}

export const condition = (cx: Context, from: Argument): Operand =>
  from.kind !== 'list' && from.type.kind === 'nullptr'
    ? constant(irType(BOOL), false)
    : convert(cx, from, BOOL, true).operand;

/** An operand of a built-in operator: a struct is first converted by its one conversion function. */
export function operandValue(cx: Context, from: Expr): Scalar {
  const usable = conversionFunctions(from, false).filter(
    ({ result }) => result && referent(result).kind !== 'class' && !isHalf(referent(result)),
  );
  const [first] = usable;
  const isUnique =
    first && usable.every(({ result }) => result && first.result && alike(decayed(result), decayed(first.result)));
  return read(cx, isUnique ? cx.lower.callInstance(cx, first, from, []) : from);
}

/** The object that a reference of this type refers to when it is initialised from `from`. */
export function bindReference(cx: Context, from: Argument, type: TypeOf<'reference'>): Place {
  const sole = from.kind === 'list' && from.items.length === 1 ? from.items[0] : from;
  const direct = sole && sole.kind !== 'list' && bindsDirectly(sole.type, type.to) ? sole : undefined;
  if (!conversionCost(direct ?? from, type)) cannotConvert(cx, from, type);
  if (direct?.kind === 'object' && direct.bits) return { ...materialize(cx, read(cx, direct)), type: type.to };
  const original = direct?.kind === 'object' ? direct.original?.() : undefined;
  if (direct) return { ...materialize(cx, original ?? direct), type: type.to, loaded: undefined };
  return { ...materialize(cx, cx.lower.construct(cx, type.to, [from], 'copy')), type: type.to };
}

function castReference(cx: Context, from: Expr, type: TypeOf<'reference'>, style: CastStyle): Place {
  const category = type.rvalue ? 'expiring' : 'lvalue';
  const isRelated =
    style !== 'reinterpret_cast' && (bindsDirectly(from.type, type.to) || derivesFrom(type.to, from.type));
  const isValueCast = style === 'static_cast' || (style === 'c' && type.to.isConst && conversionCost(from, type));
  if (from.kind === 'value' || (!isRelated && isValueCast)) return { ...bindReference(cx, from, type), category };
  const { operand } = convertValue(cx, value(pointerType(from.type), from.address), pointerType(type.to));
  return { kind: 'object', type: type.to, address: operand, category };
}

export function cast(cx: Context, from: Expr, type: CType, style: CastStyle): Expr {
  if (type.kind === 'void') return NOTHING;
  if (type.kind === 'reference')
    return castReference(
      cx,
      style !== 'reinterpret_cast' && conversionCost(from, type) ? from : arrayStart(from),
      type,
      style,
    );
  if (type.kind === 'class') return cx.lower.construct(cx, type, [from], 'direct');
  if (from.type.kind === 'class' || from.type.kind === 'overloads') return convert(cx, from, type, true);
  const source = read(cx, from);
  const isNumber = (each: CType) => isArithmetic(each) || each.kind === 'enum';
  const isAddress = (each: CType) => isIntegral(each) || each.kind === 'pointer' || each.kind === 'nullptr';
  if (![isNumber, isAddress].some((test) => test(source.type) && test(type)) && !alike(source.type, type))
    cannotConvert(cx, from, type);
  return convertValue(cx, source, type);
}
