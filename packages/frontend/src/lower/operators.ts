// Operators on operands that are already lowered: the user's overloads, else the built-in meaning.
import { at, invalid, isComparison, isSigned, refuse, sizeOf, type BinaryOperator, type Operand } from '@kerngrad/ir';
import { CLASS_NUMBER, isPolymorphic } from '../semantics/classes';
import { foldIntegers } from '../semantics/interpret';
import { irType, userMembers } from '../semantics/layout';
import { isCallable, lookupByArguments, lookupUnqualified } from '../semantics/lookup';
import {
  Rank,
  bindsDirectly,
  chooseOverload,
  conversionFunctions,
  describeArguments,
  pointerRank,
} from '../semantics/overloads';
import { refuseFunctionPointer } from '../semantics/resolve-type';
import { namespaceOf } from '../semantics/scope';
import {
  BOOL,
  FLOAT,
  INT,
  LONG,
  UNSIGNED,
  alike,
  commonArithmetic,
  isArithmetic,
  isFloating,
  isHalf,
  isIntegral,
  pointerType,
  promoted,
  qualified,
  scalarType,
  spellType,
  type CType,
} from '../semantics/types';
import { writeBits } from './bit-fields';
import type { Context } from './context';
import { condition, convert, convertValue, operandValue } from './conversions';
import { construct, copyObject } from './initialize';
import { argumentHorizon, callOverload } from './invoke';
import { constantOf } from './literals';
import {
  addressOf,
  arrayStart,
  lvalue,
  materialize,
  read,
  value,
  type Argument,
  type Expr,
  type Place,
  type Scalar,
} from './values';

const OPERATORS: Readonly<Record<string, BinaryOperator>> = {
  '+': 'add',
  '-': 'sub',
  '*': 'mul',
  '/': 'div',
  '%': 'rem',
  '<<': 'shl',
  '>>': 'shr',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
  '<': 'lt',
  '<=': 'le',
  '>': 'gt',
  '>=': 'ge',
  '==': 'eq',
  '!=': 'ne',
};

function noOperator(cx: Context, symbol: string, operands: readonly Argument[]): never {
  invalid(cx.b.location, `no operator ${symbol} takes ${describeArguments(operands)}`);
}

/** Calls the user's operator, if one applies. */
export function callOperator(cx: Context, symbol: string, operands: readonly Argument[]): Expr | undefined {
  const types = operands.flatMap((each) => (each.kind === 'list' ? [] : each.type));
  const hasClass = types.some(({ kind }) => kind === 'class');
  if (!hasClass && !types.some((type) => type.kind === 'enum' || isHalf(type))) return undefined;
  const name = `operator${symbol}`;
  const first = at(operands, 0);
  const members = first.kind !== 'list' && first.type.kind === 'class' ? userMembers(first.type.info, name) : [];
  const isMemberOnly = ['=', '[]', '()', '->'].includes(symbol);
  const free = isMemberOnly
    ? []
    : [
        ...lookupUnqualified(namespaceOf(cx.scope), name, cx.scope.horizon),
        ...lookupByArguments(name, types, argumentHorizon(cx.scope)),
      ];
  const request = { entities: [...members, ...free.filter(isCallable)], arguments: operands, isOperator: true };
  const overload = request.entities.length > 0 ? chooseOverload(request, name, cx.b.location) : undefined;
  // Enumerations and 16-bit floats have a built-in meaning, which needs no conversion to a struct.
  if (!overload || (!hasClass && overload.costs.some(({ rank }) => rank >= Rank.user))) return undefined;
  return callOverload(cx, overload, request);
}

/** The pointer type that both operands convert to, if either is a pointer. */
export function commonPointer(a: CType, b: CType): CType | undefined {
  if (a.kind !== 'pointer' || b.kind !== 'pointer') return [a, b].find(({ kind }) => kind === 'pointer');
  const to = qualified(a.to, b.to);
  return pointerType(pointerRank(b.to, to) === undefined ? qualified(b.to, a.to) : to);
}

function offset(cx: Context, pointer: Scalar, count: Scalar, backwards = false): Scalar {
  const type = promoted(count.type);
  const steps = convertValue(cx, count, backwards && !isSigned(irType(type)) ? LONG : type);
  return value(pointer.type, cx.b.offset(pointer.operand, backwards ? negate(cx, steps).operand : steps.operand));
}

function pointerArithmetic(cx: Context, symbol: string, operator: BinaryOperator, left: Scalar, right: Scalar): Scalar {
  if ((operator === 'add' || operator === 'sub') && isIntegral(right.type))
    return offset(cx, left, right, operator === 'sub');
  if (operator === 'add' && isIntegral(left.type)) return offset(cx, right, left);
  const type = commonPointer(left.type, right.type);
  if (!type || !(isComparison(operator) || operator === 'sub')) noOperator(cx, symbol, [left, right]);
  const result = cx.b.binary(operator, convert(cx, left, type).operand, convert(cx, right, type).operand);
  return value(operator === 'sub' ? LONG : BOOL, result);
}

/** Applies `compute` in float to 16-bit operands, and rounds the result back. */
function inWorkingType(cx: Context, type: CType, compute: (working: CType) => Operand): Scalar {
  const working = isHalf(type) ? FLOAT : type;
  return convertValue(cx, value(working, compute(working)), type);
}

export function builtinBinary(cx: Context, symbol: string, leftOperand: Expr, rightOperand: Expr): Scalar {
  const operator = OPERATORS[symbol];
  const isStruct = (each: Expr) => each.type.kind === 'class' && conversionFunctions(each, false).length === 0;
  if (!operator || isStruct(leftOperand) || isStruct(rightOperand)) noOperator(cx, symbol, [leftOperand, rightOperand]);
  let left = operandValue(cx, leftOperand);
  let right = operandValue(cx, rightOperand);
  if (left.type.kind === 'pointer' || right.type.kind === 'pointer')
    return pointerArithmetic(cx, symbol, operator, left, right);
  if (left.type.kind === 'enum' && alike(left.type, right.type) && isComparison(operator)) {
    const type = scalarType(left.type.info.underlying);
    [left, right] = [convertValue(cx, left, type), convertValue(cx, right, type)];
  }
  const takesFloats = isComparison(operator) || '+-*/'.includes(symbol);
  if (![left, right].every(({ type }) => (takesFloats ? isArithmetic(type) : isIntegral(type))))
    noOperator(cx, symbol, [left, right]);
  const isShift = operator === 'shl' || operator === 'shr';
  const type = isShift ? promoted(left.type) : commonArithmetic(left.type, right.type);
  const compute = (working: CType) => {
    const a = convertValue(cx, left, working).operand;
    const b = convertValue(cx, right, isShift ? promoted(right.type) : working).operand;
    return foldIntegers(operator, a, b) ?? cx.b.binary(operator, a, b);
  };
  return isComparison(operator) ? value(BOOL, compute(isHalf(type) ? FLOAT : type)) : inWorkingType(cx, type, compute);
}

function negate(cx: Context, from: Scalar): Scalar {
  return inWorkingType(cx, promoted(from.type), (working) => {
    const { operand } = convertValue(cx, from, working);
    if (operand.kind !== 'constant') return cx.b.unary('neg', operand);
    return constantOf(working, typeof operand.value === 'bigint' ? -operand.value : -Number(operand.value)).operand;
  });
}

export function dereference(cx: Context, from: Expr): Place {
  const { type, operand } = operandValue(cx, from);
  return type.kind === 'pointer' && type.to.kind !== 'void' ? lvalue(type.to, operand) : noOperator(cx, '*', [from]);
}

export function subscript(cx: Context, base: Expr, index: Expr): Expr {
  const overloaded = base.type.kind === 'class' ? callOperator(cx, '[]', [base, index]) : undefined;
  if (overloaded) return overloaded;
  if (base.kind !== 'object' || base.type.kind !== 'array') return dereference(cx, builtinBinary(cx, '+', base, index));
  const position = operandValue(cx, index);
  if (!isIntegral(position.type)) noOperator(cx, '[]', [base, index]);
  const address = cx.b.element(base.address, convertValue(cx, position, promoted(position.type)).operand);
  return {
    kind: 'object',
    type: base.type.element,
    address,
    category: base.category === 'lvalue' ? 'lvalue' : 'expiring',
  };
}

function writable(cx: Context, target: Expr): Place {
  if (target.type.kind === 'overloads') refuseFunctionPointer(cx.b.location);
  const isAssignable =
    target.kind === 'object' &&
    target.type.kind !== 'array' &&
    (target.category === 'lvalue' || target.type.kind === 'class');
  if (!isAssignable) invalid(cx.b.location, 'this expression cannot be assigned to');
  if (target.type.isConst) invalid(cx.b.location, `cannot assign to a '${spellType(target.type)}'`);
  return target;
}

function store(cx: Context, target: Place, { operand }: Scalar): Place {
  if (target.bits) return { ...target, loaded: writeBits(cx.b, target.address, target.bits, operand) };
  cx.b.store(target.address, operand);
  return { ...lvalue(target.type, target.address), loaded: operand };
}

/** In `i += grid.size()` only the step's low word counts. Without the wide sum, the analyses see a counter. */
function narrowedStep(cx: Context, symbol: string, counter: CType, step: Expr): Expr {
  const hasBytes = (type: CType, bytes: number) =>
    type.kind === 'scalar' && isIntegral(type) && sizeOf(irType(type)) === bytes;
  const isWide = (symbol === '+=' || symbol === '-=') && hasBytes(counter, 4) && hasBytes(step.type, 8);
  return isWide ? convert(cx, step, UNSIGNED) : step;
}

export function assign(cx: Context, symbol: string, left: Expr, right: Argument): Expr {
  const isCopy =
    symbol === '=' && left.type.kind === 'class' && right.kind !== 'list' && bindsDirectly(right.type, left.type);
  const overloaded = isCopy ? undefined : callOperator(cx, symbol, [left, right]);
  if (overloaded) return overloaded;
  const target = writable(cx, left);
  if (symbol === '=') {
    if (target.type.kind !== 'class') return store(cx, target, convert(cx, right, target.type));
    const source = isCopy ? right : construct(cx, target.type, [right], 'copy');
    // An object keeps its own class, whatever it is assigned.
    const own = isPolymorphic(target.type.info) ? cx.b.load(cx.b.member(target.address, CLASS_NUMBER)) : undefined;
    copyObject(cx, target.type, target.address, materialize(cx, source), 'operator=');
    if (own) cx.b.store(cx.b.member(target.address, CLASS_NUMBER), own);
    return lvalue(target.type, target.address);
  }
  if (right.kind === 'list' || target.type.kind === 'class') noOperator(cx, symbol, [left, right]);
  // A 16-bit float's compound assignments take their right side in its own type.
  const operand = isHalf(target.type) ? convert(cx, right, target.type) : narrowedStep(cx, symbol, target.type, right);
  return store(cx, target, convertValue(cx, builtinBinary(cx, symbol.slice(0, -1), target, operand), target.type));
}

function step(cx: Context, symbol: string, operand: Expr, postfix: boolean): Expr {
  const target = writable(cx, operand);
  const before = read(cx, target);
  const one = constantOf(isFloating(before.type) ? FLOAT : INT, 1);
  const after = store(cx, target, convertValue(cx, builtinBinary(cx, symbol.charAt(0), before, one), target.type));
  return postfix ? before : after;
}

export function unary(cx: Context, symbol: string, operand: Expr, postfix: boolean): Expr {
  const overloaded = callOperator(cx, symbol, postfix ? [operand, constantOf(INT, 0)] : [operand]);
  if (overloaded) return overloaded;
  if (operand.type.kind === 'overloads' && '*&'.includes(symbol)) return operand;
  if (symbol === '*' && operand.type.kind === 'pointer' && operand.type.to.kind === 'function') return operand;
  if (symbol === '*') return dereference(cx, operand);
  // Valid source gets here only through the prelude, whose `std::max` and its kin return copies.
  if (symbol === '&' && operand.kind === 'value' && isArithmetic(operand.type) && operand.operand.kind !== 'constant')
    refuse(cx.b.location, 'this value has no address', 'Choose between the addresses with ?: instead.');
  if (symbol === '&') return addressOf(cx, materialize(cx, arrayStart(operand)));
  if (symbol === '!') return value(BOOL, cx.b.not(condition(cx, operand)));
  if (symbol === '++' || symbol === '--') return step(cx, symbol, operand, postfix);
  const from = operandValue(cx, operand);
  if (symbol === '+' && from.type.kind === 'pointer') return from;
  if (!(symbol === '~' ? isIntegral(from.type) : isArithmetic(from.type))) noOperator(cx, symbol, [operand]);
  if (symbol === '-') return negate(cx, from);
  const widened = convertValue(cx, from, promoted(from.type));
  return symbol === '+' ? widened : value(widened.type, cx.b.unary('bitnot', widened.operand));
}
