/** Proofs read an index as a whole number. Unsigned arithmetic wraps round, so a launch has to show that it does not. */
import { FLOAT, constant, isInteger, isSigned, isValue, operandOf, sizeOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import { definitionsIn } from '../affine';
import { cached } from '../cache';
import { countersOf, inductionsOf } from '../loops';
import { indicesIn } from './indices';
import { constantOf, spell, unknown } from './polynomial';

/** Leaves room for the rounding of the bounds, which are floats so that they cannot wrap themselves. */
const MARGIN = 1 - 2 ** -16;
const MOST_TRIPS = 2 ** 31;
const LARGEST = { threadIdx: 1024, blockDim: 1024, blockIdx: 2 ** 31, gridDim: 2 ** 31 };
const EXTENTS = { threadIdx: 'blockDim', blockDim: 'blockDim', blockIdx: 'gridDim', gridDim: 'gridDim' } as const;

/** An upper bound on a magnitude: in any launch, and in a given one. */
interface Bound {
  readonly worst: number;
  readonly build: (b: Builder) => Operand;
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

const exactly = (worst: number): Bound => ({ worst, isDecided: true, build: () => constant(FLOAT, worst) });
const atMost = (worst: number): Bound => ({ ...exactly(worst), isDecided: false });

const sum = (x: Bound, y: Bound): Bound => ({
  worst: x.worst + y.worst,
  isDecided: x.isDecided && y.isDecided,
  build: (b) => b.binary('add', x.build(b), y.build(b)),
});

const product = (x: Bound, y: Bound): Bound => ({
  worst: x.worst * y.worst,
  isDecided: x.isDecided && y.isDecided,
  build: (b) => b.binary('mul', x.build(b), y.build(b)),
});

const valuesIn = ({ type }: Operand) => 2 ** (8 * sizeOf(type));

/** What a launch must satisfy for the integers behind these addresses not to wrap round. */
export function noWrapConditions(module: Module, func: Func, addresses: readonly Operand[]): NoWrap[] {
  const { indexOf, nameOf, isFixed, evaluate, divisionOf } = indicesIn(module, func);
  const defined = definitionsIn(func);

  function ofUnknown(value: Value, name: string): Bound {
    const op = defined.get(value);
    const worst = valuesIn(value) / (isSigned(value.type) ? 2 : 1);
    if (op?.kind === 'builtin') {
      const build = (b: Builder) => b.convert(b.builtin(EXTENTS[op.variable], op.axis), FLOAT);
      return { worst: LARGEST[op.variable], isDecided: true, build };
    }
    if (isFixed(name))
      return {
        worst,
        isDecided: true,
        build: (b) => b.math('fabs', 'fabsf', [b.convert(evaluate(b, unknown(name)), FLOAT)], FLOAT),
      };
    const division = divisionOf(name);
    return op && division ? boundOf(operandOf(op, division.part === 'quotient' ? 0 : 1)) : atMost(worst);
  }

  function ofInduction(loop: Op, value: Value): Bound | undefined {
    const induction = inductionsOf(loop).find(({ param }) => param === value);
    if (!induction) return undefined;
    const step = boundOf(induction.step.value);
    const counters = countersOf(loop);
    const counter = counters.find((each) => each.induction === induction) ?? counters[0];
    const span = counter ? sum(boundOf(counter.induction.init), boundOf(counter.bound.value)) : atMost(MOST_TRIPS);
    return counter?.induction === induction ? sum(span, step) : sum(boundOf(induction.init), product(span, step));
  }

  function ofArithmetic(op: Op, value: Value): Bound | undefined {
    if (op.kind === 'loop') return ofInduction(op, value);
    if (op.kind === 'convert') return boundOf(operandOf(op));
    if (op.kind !== 'binary') return undefined;
    const left = boundOf(operandOf(op));
    if (op.operator === 'shl') return product(left, exactly(2 ** Number(constantOf(indexOf(operandOf(op, 1))))));
    return (op.operator === 'mul' ? product : sum)(left, boundOf(operandOf(op, 1)));
  }

  const ofValue = cached((value: Value): Bound => {
    const name = nameOf(value);
    if (name !== undefined) return ofUnknown(value, name);
    const op = defined.get(value);
    const bound = (op && ofArithmetic(op, value)) ?? ofSources(value);
    // Signed arithmetic that overflows is undefined, so the primal does not do it.
    const isCapped = isSigned(value.type) && op?.kind !== 'convert';
    const cap = valuesIn(value) / 2;
    if (!isCapped || bound.worst <= cap) return bound;
    return {
      ...bound,
      worst: cap,
      build: (b) => b.math('fmin', 'fminf', [bound.build(b), constant(FLOAT, cap)], FLOAT),
    };
  });
  const ofSources = (value: Value) => sourcesOf(value).map(boundOf).reduce(sum, exactly(0));
  const boundOf = (operand: Operand): Bound =>
    isValue(operand) ? ofValue(operand) : exactly(operand.kind === 'constant' ? Math.abs(Number(operand.value)) : 0);

  /** What `indexOf` looked through to read the value. */
  function sourcesOf(value: Value): readonly Operand[] {
    const op = nameOf(value) === undefined ? defined.get(value) : undefined;
    if (op?.kind === 'if') return op.regions.flatMap(({ yields }) => yields[op.results.indexOf(value)] ?? []);
    const induction = op?.kind === 'loop' ? inductionsOf(op).find(({ param }) => param === value) : undefined;
    return induction ? [induction.init, induction.step.value] : (op?.operands ?? []);
  }

  function mayWrap(value: Value): boolean {
    const op = nameOf(value) === undefined ? defined.get(value) : undefined;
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
      const limit = constant(FLOAT, MARGIN * range);
      const { build, isDecided } = ofValue(operand);
      const condition = (b: Builder) => b.binary('lt', build(b), limit);
      conditions.set(`${range} ${spell(indexOf(operand))}`, { value: operand, condition, isDecided });
    }
    const inner = isSigned(operand.type) && defined.get(operand)?.kind !== 'convert' ? Infinity : covered;
    for (const source of sourcesOf(operand)) visit(source, isTested ? range : inner);
  }
  for (const address of addresses) visit(address, Infinity);
  return [...conditions.values()];
}
