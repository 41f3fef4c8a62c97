/** Proofs read an index as a whole number. Unsigned arithmetic wraps round, so a launch has to show that it does not. */
import {
  FLOAT,
  LONG_LONG,
  MAX_BLOCK_ON_ANY_TARGET,
  constant,
  isInteger,
  isSigned,
  isValue,
  operandOf,
  sizeOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Type, Value } from '@kerngrad/ir';
import { cached } from '../cache';
import { countersOf, inductionsOf } from '../loops';
import { definitionsIn } from '../values';
import { indicesIn } from './indices';
import { Polynomial } from './polynomial';
import { extentOf, type Unknown } from './unknowns';

/** A bound that might not fit in 64 bits is computed in float. This leaves room for its rounding. */
const MARGIN = 1 - 2 ** -16;
const MAX_ITERATIONS = 2 ** 31;
const LARGEST = {
  threadIdx: MAX_BLOCK_ON_ANY_TARGET,
  blockDim: MAX_BLOCK_ON_ANY_TARGET,
  blockIdx: 2 ** 31,
  gridDim: 2 ** 31,
};

/** An upper bound on a magnitude: in any launch, and in a given one. */
interface Bound {
  readonly worst: number;
  /** The most that any step of its computation can be. */
  readonly peak: number;
  readonly build: (b: Builder, type: Type) => Operand;
  /** Whether it follows from the launch, and not just from a type. */
  readonly isDecided: boolean;
}

/** A condition on the launch under which an integer does not wrap round. */
export interface NoWrap {
  readonly value: Value;
  readonly condition: (b: Builder) => Operand;
  /** If not, it may fail only because the value depends on memory. */
  readonly isDecided: boolean;
}

const exactly = (worst: number): Bound => ({
  worst,
  peak: worst,
  isDecided: true,
  build: (_, type) => constant(type, worst),
});
const atMost = (worst: number): Bound => ({ ...exactly(worst), isDecided: false });

function combined(operator: 'add' | 'mul', x: Bound, y: Bound): Bound {
  const worst = operator === 'add' ? x.worst + y.worst : x.worst * y.worst;
  return {
    worst,
    peak: Math.max(worst, x.peak, y.peak),
    isDecided: x.isDecided && y.isDecided,
    build: (b, type) => b.binary(operator, x.build(b, type), y.build(b, type)),
  };
}
const sum = (x: Bound, y: Bound) => combined('add', x, y);
const product = (x: Bound, y: Bound) => combined('mul', x, y);

/** It takes integers too. */
function absolute(b: Builder, number: Operand): Operand {
  return b.select(b.binary('lt', number, zeroOf(number.type)), b.unary('neg', number), number);
}

const lesser = (b: Builder, x: Operand, y: Operand) => b.select(b.binary('lt', x, y), x, y);

const valuesIn = ({ type }: Operand) => 2 ** (8 * sizeOf(type));

/** What a launch must satisfy for the integers behind these addresses not to wrap round. */
export function noWrapConditions(module: Module, func: Func, addresses: readonly Operand[]): NoWrap[] {
  const { indexOf, unknownOf, isFixed, computeUnknown, evaluate, divisionOf } = indicesIn(module, func);
  const defined = definitionsIn(func);

  function ofUnknown(value: Value, unknown: Unknown): Bound {
    const op = defined.get(value);
    const worst = valuesIn(value) / (isSigned(value.type) ? 2 : 1);
    if (unknown.kind === 'builtin') {
      const build: Bound['build'] = (b, type) => b.convert(computeUnknown(b, extentOf(unknown)), type);
      return { ...exactly(LARGEST[unknown.variable]), build };
    }
    if (isFixed(unknown)) {
      const build: Bound['build'] = (b, type) => {
        const number = b.convert(evaluate(b, Polynomial.variable(unknown)), type);
        // An unsigned 64-bit number is evaluated as a signed one.
        return isSigned(value.type) || sizeOf(value.type) === 8 ? absolute(b, number) : number;
      };
      return { ...exactly(worst), build };
    }
    const division = divisionOf(unknown);
    return op && division ? boundOf(operandOf(op, division.part === 'quotient' ? 0 : 1)) : atMost(worst);
  }

  function ofInduction(loop: Op, value: Value): Bound | undefined {
    const induction = inductionsOf(loop).find(({ param }) => param === value);
    if (!induction) return undefined;
    const step = boundOf(induction.step.value);
    const counters = countersOf(loop);
    const counter = counters.find((each) => each.induction === induction) ?? counters[0];
    const span = counter ? sum(boundOf(counter.induction.init), boundOf(counter.bound.value)) : atMost(MAX_ITERATIONS);
    return counter?.induction === induction ? sum(span, step) : sum(boundOf(induction.init), product(span, step));
  }

  function ofArithmetic(op: Op, value: Value): Bound | undefined {
    if (op.kind === 'loop') return ofInduction(op, value);
    if (op.kind === 'convert') return boundOf(operandOf(op));
    if (op.kind !== 'binary') return undefined;
    const left = boundOf(operandOf(op));
    if (op.operator === 'shl') return product(left, exactly(2 ** Number(indexOf(operandOf(op, 1)).asConstant)));
    return (op.operator === 'mul' ? product : sum)(left, boundOf(operandOf(op, 1)));
  }

  const ofValue = cached((value: Value): Bound => {
    const unknown = unknownOf(value);
    if (unknown) return ofUnknown(value, unknown);
    const op = defined.get(value);
    const bound = (op && ofArithmetic(op, value)) ?? ofSources(value);
    // Signed arithmetic that overflows is undefined, so the primal does not do it.
    const isCapped = isSigned(value.type) && op?.kind !== 'convert';
    const cap = valuesIn(value) / 2;
    if (!isCapped || bound.worst <= cap) return bound;
    return {
      ...bound,
      worst: cap,
      build: (b, type) => lesser(b, bound.build(b, type), constant(type, cap)),
    };
  });
  const ofSources = (value: Value) => sourcesOf(value).map(boundOf).reduce(sum, exactly(0));
  const boundOf = (operand: Operand): Bound =>
    isValue(operand) ? ofValue(operand) : exactly(operand.kind === 'constant' ? Math.abs(Number(operand.value)) : 0);

  /** What `indexOf` looked through to read the value. */
  function sourcesOf(value: Value): readonly Operand[] {
    const op = unknownOf(value) ? undefined : defined.get(value);
    if (op?.kind === 'if') return op.regions.flatMap(({ yields }) => yields[op.results.indexOf(value)] ?? []);
    const induction = op?.kind === 'loop' ? inductionsOf(op).find(({ param }) => param === value) : undefined;
    return induction ? [induction.init, induction.step.value] : (op?.operands ?? []);
  }

  function mayWrap(value: Value): boolean {
    const op = unknownOf(value) ? undefined : defined.get(value);
    if (!op || !isInteger(value.type)) return false;
    return op.kind === 'convert' ? sizeOf(operandOf(op).type) > sizeOf(value.type) : !isSigned(value.type);
  }

  const conditions = new Map<string, NoWrap>();
  const seen = new Set<Value>();
  /** A bound on a sum or a product also bounds its parts, so `covered` is the least range that is already tested. */
  function visit(operand: Operand, covered: number): void {
    if (!isValue(operand) || seen.has(operand)) return;
    seen.add(operand);
    const range = valuesIn(operand);
    const isTested = mayWrap(operand) && range < covered;
    if (isTested && ofValue(operand).worst >= range) {
      const { build, peak, isDecided } = ofValue(operand);
      const limit = peak < 2 ** 63 ? constant(LONG_LONG, range) : constant(FLOAT, MARGIN * range);
      const condition = (b: Builder) => b.binary('lt', build(b, limit.type), limit);
      conditions.set(`${range} ${indexOf(operand).key}`, { value: operand, condition, isDecided });
    }
    const inner = isSigned(operand.type) && defined.get(operand)?.kind !== 'convert' ? Infinity : covered;
    for (const source of sourcesOf(operand)) visit(source, isTested ? range : inner);
  }
  for (const address of addresses) visit(address, Infinity);
  return [...conditions.values()];
}
