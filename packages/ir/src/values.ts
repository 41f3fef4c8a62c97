import { invariant } from './diagnostics';
import { BOOL, INT, isBool, isFloat, isSigned, sameType, sizeOf, type Type } from './types';

/** An SSA value, identified by object identity. Its type is a scalar, a pointer or opaque, never an aggregate. */
export interface Value {
  readonly kind: 'value';
  readonly type: Type;
  /** The source variable that it holds, with the field path joined by `_`. Names need not be unique. */
  readonly name?: string | undefined;
  /** Both varied and useful. Set by the activity pass and consumed by the two transforms. */
  readonly active?: boolean | undefined;
  /**
   * In an adjoint: shared by all copies of one primal value, which are equal on the same iteration of the same loop.
   */
  readonly origin?: number | undefined;
  /** In an adjoint: a product that must not be fused into a sum. */
  readonly isRounded?: boolean | undefined;
  /** A variable that a pass added to mirror an element of an array, or to say whether that mirror is valid. */
  readonly followsMemory?: boolean | undefined;
}

/** Floats are numbers, bools are booleans, and integers and the null pointer are bigints. */
export interface Constant {
  readonly kind: 'constant';
  readonly type: Type;
  readonly value: number | bigint | boolean;
}

/** A value that nothing relies on, such as that of an uninitialised variable. */
export interface Undefined {
  readonly kind: 'undefined';
  readonly type: Type;
}

export type Operand = Value | Constant | Undefined;

// Every value has every field, since code that meets objects of one shape runs much faster.
export const newValue = (type: Type, name?: string): Value => ({
  kind: 'value',
  type,
  name,
  active: undefined,
  origin: undefined,
  isRounded: undefined,
  followsMemory: undefined,
});

export const copyValue = (value: Value): Value => ({ ...value });

/** A copy for another computation of the same number, which is neither active nor of the same origin. */
export const plainCopy = (value: Value): Value => ({ ...value, active: undefined, origin: undefined });

/** Copies with one field changed. */
export const withName = (value: Value, name: string | undefined): Value => ({ ...value, name });
export const withActivity = (value: Value, active: true | undefined): Value => ({ ...value, active });
export const withOrigin = (value: Value, origin: number | undefined): Value => ({ ...value, origin });
export const withRounding = (value: Value): Value => ({ ...value, isRounded: true });
export const asFollower = (value: Value): Value => ({ ...value, followsMemory: true });

export const undefinedOf = (type: Type): Undefined => ({ kind: 'undefined', type });

/** A constant of `type`, converted as C++ would convert it. */
export function constant(type: Type, value: number | bigint | boolean): Constant {
  if (isBool(type)) return { kind: 'constant', type, value: Number(value) !== 0 };
  if (isFloat(type)) {
    return { kind: 'constant', type, value: sizeOf(type) === 8 ? Number(value) : Math.fround(Number(value)) };
  }
  const whole = BigInt(typeof value === 'number' ? Math.trunc(value) : value);
  const bits = 8 * sizeOf(type);
  return { kind: 'constant', type, value: isSigned(type) ? BigInt.asIntN(bits, whole) : BigInt.asUintN(bits, whole) };
}

export const TRUE = constant(BOOL, true);
export const FALSE = constant(BOOL, false);
export const int = (value: number | bigint): Constant => constant(INT, value);
export const zeroOf = (type: Type): Constant => constant(type, 0);

export const isValue = (operand: Operand): operand is Value => operand.kind === 'value';
export const isActive = (operand: Operand): operand is Value & { active: true } =>
  operand.kind === 'value' && operand.active === true;
export const nameOf = (operand: Operand): string | undefined => (isValue(operand) ? operand.name : undefined);

/** The name of a value derived from `operand`, such as `x_b`; none if `operand` has none. */
export function suffixed(operand: Operand, suffix: string): string | undefined {
  const name = nameOf(operand);
  return name === undefined ? undefined : name + suffix;
}

export const isConstant = (operand: Operand, value: number | boolean): boolean =>
  operand.kind === 'constant' && Number(operand.value) === Number(value);

export function sameOperand(a: Operand, b: Operand): boolean {
  if (a.kind === 'constant' && b.kind === 'constant') return Object.is(a.value, b.value) && sameType(a.type, b.type);
  return a === b || (a.kind === 'undefined' && b.kind === 'undefined');
}

export function pointee(pointer: Operand): Type {
  invariant(pointer.type.kind === 'pointer', 'expected a pointer');
  return pointer.type.to;
}
