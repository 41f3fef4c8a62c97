// Constant expressions, which are lowered into a scratch function and interpreted.
import {
  VOID,
  at,
  constant,
  leavesOf,
  newValue,
  pointerTo,
  refuse,
  invalid,
  sizeOf,
  zeroOf,
  type Location,
  type Operand,
} from '@kerngrad/ir';
import { LIMITS } from '../limits';
import { interpret, type Datum } from '../semantics/interpret';
import { irType } from '../semantics/layout';
import type { ConstantEntity, ConstantObject, Local, Scope } from '../semantics/scope';
import { BOOL, constType, isObjectAggregate, referenceType, unqualified, type CType } from '../semantics/types';
import type { Expression } from '../syntax/ast';
import { constexprFunction } from './callees';
import { collect, createContext, type Context } from './context';
import { cast, condition, operandValue } from './conversions';
import { value, type Expr, type Place } from './values';

export const scratchContext = (scope: Scope, location: Location): Context =>
  createContext(scope, location, { scratch: true });

/** A variable that only unevaluated expressions can mention. */
export function scratchLocal(type: CType, scope: Scope, location: Location): Local {
  const { frame } = scratchContext(scope, location);
  return {
    kind: 'local',
    type,
    frame,
    // Lazy, because a parameter's type need not be complete or readable for its function to be declared.
    get address() {
      return newValue(type.kind === 'void' ? pointerTo(VOID) : irType(referenceType(type)));
    },
  };
}

function evaluate(scope: Scope, location: Location, work: (cx: Context) => { type: CType; operand: Operand }) {
  const cx = scratchContext(scope, location);
  const { ops, result } = collect(cx, () => work(cx));
  const region = { ops: [...cx.frame.prologue, ...ops], yields: [result.operand] };
  const datum: Datum | undefined = interpret(region, (id) => constexprFunction(scope.program, id))?.[0];
  return { type: result.type, datum };
}

/** The constant that `work` computes, if it is one. */
function tryConstant(scope: Scope, location: Location, work: (cx: Context) => Expr): ConstantEntity | undefined {
  const { type, datum } = evaluate(scope, location, (cx) => operandValue(cx, work(cx)));
  return datum?.kind === 'constant'
    ? { kind: 'constant', type: unqualified(type), value: constant(irType(type), datum.value) }
    : undefined;
}

/** The contents of the object that `work` initialises, if they are constants. */
export function tryConstantObject(
  name: string,
  scope: Scope,
  location: Location,
  work: (cx: Context) => Place,
): ConstantEntity | ConstantObject | undefined {
  const { type, datum } = evaluate(scope, location, (cx) => {
    const place = work(cx);
    return { type: place.type, operand: place.address };
  });
  if (datum?.kind !== 'address') return undefined;
  if (sizeOf(irType(type)) > LIMITS.constantBytes) {
    refuse(
      location,
      `the constant '${name}' is larger than ${LIMITS.constantBytes} bytes`,
      'Make it a __device__ variable.',
    );
  }
  const data = leavesOf(irType(type)).map((leaf) => datum.memory.get(leaf.offset) ?? zeroOf(leaf.type));
  const leaves = data.filter((each) => each.kind === 'constant');
  if (leaves.length < data.length) return undefined;
  if (isObjectAggregate(type)) return { kind: 'constant-object', name, type: constType(type), leaves };
  return { kind: 'constant', type: unqualified(type), value: constant(irType(type), at(leaves, 0).value) };
}

function requireConstant(scope: Scope, location: Location, work: (cx: Context) => Expr): ConstantEntity {
  return tryConstant(scope, location, work) ?? invalid(location, 'this is not a constant expression');
}

export const constantValue = (expression: Expression, scope: Scope): ConstantEntity =>
  requireConstant(scope, expression.location, (cx) => cx.lower.expression(cx, expression));

export const convertConstant = (from: ConstantEntity, type: CType, scope: Scope, location: Location): ConstantEntity =>
  requireConstant(scope, location, (cx) => cast(cx, value(from.type, from.value), type, 'static_cast'));

export function constantInteger(expression: Expression, scope: Scope): bigint {
  const { value: number } = constantValue(expression, scope).value;
  return typeof number === 'number' ? invalid(expression.location, 'an integer is needed here') : BigInt(number);
}

export const constantCondition = (expression: Expression, scope: Scope): boolean =>
  Boolean(
    requireConstant(scope, expression.location, (cx) => value(BOOL, condition(cx, cx.lower.expression(cx, expression))))
      .value.value,
  );
