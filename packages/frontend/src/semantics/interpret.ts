// Constant evaluation runs the IR that lowering made, so constexpr code means what it would on the device.
import {
  BOOL,
  applyOperator,
  at,
  compareNumbers,
  constant,
  fieldOffsets,
  isComparison,
  isFloat,
  isInteger,
  isSigned,
  operandOf,
  pointee,
  regionOf,
  resultOf,
  sameType,
  sizeOf,
  type BinaryOperator,
  type Constant,
  type Func,
  type Op,
  type Operand,
  type Region,
  type Type,
  type Value,
} from '@kerngrad/ir';
import { LIMITS } from '../limits';

export interface Address {
  readonly kind: 'address';
  readonly memory: Map<number, Datum>;
  readonly offset: number;
}

export type Datum = Constant | Address;

class NotConstant extends Error {}

function giveUp(): never {
  throw new NotConstant();
}

const number = (datum: Datum): Constant => (datum.kind === 'constant' ? datum : giveUp());
const address = (datum: Datum): Address => (datum.kind === 'address' ? datum : giveUp());

/** Functions whose results are exact, and so the same on any machine. */
const EXACT: Readonly<Record<string, (...values: number[]) => number>> = {
  fabs: Math.abs,
  abs: Math.abs,
  fmax: (a, b) => (a < b || Number.isNaN(a) ? b : a),
  fmin: (a, b) => (b < a || Number.isNaN(a) ? b : a),
  min: Math.min,
  max: Math.max,
  floor: Math.floor,
  ceil: Math.ceil,
  sqrt: Math.sqrt,
};

function binary(operator: BinaryOperator, a: Datum, b: Datum, type: Type): Constant {
  if (a.kind === 'address') {
    const other = address(b);
    return constant(
      type,
      (a.memory === other.memory ? compareNumbers(operator, a.offset, other.offset) : undefined) ?? giveUp(),
    );
  }
  return constant(type, applyOperator(operator, a.value, number(b).value, type) ?? giveUp());
}

/** The result of an operator on two integer constants, unless it is undefined. */
export function foldIntegers(operator: BinaryOperator, a: Operand, b: Operand): Constant | undefined {
  if (a.kind !== 'constant' || b.kind !== 'constant' || !isInteger(a.type)) return undefined;
  return unlessStuck(() => binary(operator, a, b, isComparison(operator) ? BOOL : a.type));
}

function unlessStuck<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof NotConstant) return undefined;
    throw error;
  }
}

/** The constant that a conversion gives, unless it rounds to 16 bits or is out of range. */
export function foldConversion({ type: from, value }: Constant, type: Type): Constant | undefined {
  if (isFloat(type) && sizeOf(type) === 2)
    return value === 0 || value === 0n || value === 1 ? constant(type, value) : undefined;
  if (!isFloat(from) || isFloat(type) || (type.kind === 'scalar' && type.name === 'bool')) return constant(type, value);
  const whole = Math.trunc(Number(value));
  const limit = 2 ** (8 * sizeOf(type) - Number(isSigned(type)));
  return whole < limit && whole >= (isSigned(type) ? -limit : 0) ? constant(type, value) : undefined;
}

/** What `region` yields, if that can be known now. `callee` gives the functions that may run. */
export function interpret(root: Region, callee: (id: string) => Func | undefined): Datum[] | undefined {
  let steps = 0;
  let depth = 0;

  function activate(body: Region, values: Map<Value, Datum>): Datum[] {
    const get = (operand: Operand): Datum =>
      (operand.kind === 'constant' ? operand : operand.kind === 'value' ? values.get(operand) : undefined) ?? giveUp();
    const input = (op: Op, index = 0) => get(operandOf(op, index));
    const yields = (region: Region) => region.yields.map(get);
    const moved = (op: Op, bytes: number): Address => ({
      ...address(input(op)),
      offset: address(input(op)).offset + bytes,
    });

    function evaluate(op: Op): Datum {
      const { type } = resultOf(op);
      switch (op.kind) {
        case 'unary': {
          const { value } = number(input(op));
          if (op.operator === 'neg') return constant(type, typeof value === 'bigint' ? -value : -Number(value));
          return constant(type, op.operator === 'not' ? !value : ~BigInt(value));
        }
        case 'binary':
          return binary(op.operator, input(op), input(op, 1), type);
        case 'convert': {
          const from = input(op);
          return (
            (from.kind === 'constant' ? foldConversion(from, type) : type.kind === 'pointer' ? from : undefined) ??
            giveUp()
          );
        }
        case 'primitive': {
          const operands = op.operands.map((operand) => Number(number(get(operand)).value));
          const isSafe = operands.every((each) => isFloat(type) || Number.isSafeInteger(each));
          return constant(type, ((isSafe ? EXACT[op.name] : undefined) ?? giveUp())(...operands));
        }
        case 'alloc':
          return op.space === 'private' ? { kind: 'address', memory: new Map(), offset: 0 } : giveUp();
        case 'offset':
        case 'element':
          return moved(op, Number(number(input(op, 1)).value) * sizeOf(pointee(resultOf(op))));
        case 'member': {
          const struct = pointee(operandOf(op));
          if (struct.kind !== 'struct') giveUp();
          return moved(
            op,
            at(
              fieldOffsets(struct),
              struct.fields.findIndex(({ name }) => name === op.field),
            ),
          );
        }
        case 'load': {
          const { memory, offset } = address(input(op));
          const datum = memory.get(offset) ?? giveUp();
          return datum.kind === 'address' || sameType(datum.type, type) ? datum : giveUp();
        }
        default:
          return giveUp();
      }
    }

    /** Gives the label that is being left, if any. */
    function step(op: Op): number | undefined {
      if (++steps > LIMITS.constantSteps) giveUp();
      const define = (results: readonly Datum[]) =>
        op.results.forEach((result, i) => values.set(result, at(results, i)));
      if (op.kind === 'leave') return op.label;
      if (op.kind === 'scope') {
        const label = run(regionOf(op));
        return label === op.label ? undefined : label;
      }
      if (op.kind === 'if') {
        const taken = regionOf(op, number(input(op)).value ? 0 : 1);
        return run(taken) ?? void define(yields(taken));
      }
      if (op.kind === 'loop') {
        for (;;) {
          run(regionOf(op));
          if (++steps > LIMITS.constantSteps) giveUp();
          if (!number(at(yields(regionOf(op)), 0)).value) return undefined;
          const label = run(regionOf(op, 1));
          if (label !== undefined) return label;
        }
      }
      if (op.kind === 'store') {
        const { memory, offset } = address(input(op));
        memory.set(offset, input(op, 1));
      } else if (op.kind === 'call') {
        const func = callee(op.callee) ?? giveUp();
        if (++depth > LIMITS.instantiationDepth) giveUp();
        define(activate(func.body, new Map(func.params.map(({ value }, i) => [value, input(op, i)]))));
        depth--;
      } else {
        define([op.results.length === 1 ? evaluate(op) : giveUp()]);
      }
      return undefined;
    }

    function run(region: Region): number | undefined {
      for (const op of region.ops) {
        const label = step(op);
        if (label !== undefined) return label;
      }
      return undefined;
    }

    run(body);
    return yields(body);
  }

  return unlessStuck(() => activate(root, new Map()));
}
