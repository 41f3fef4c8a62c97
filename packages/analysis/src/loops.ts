import {
  allOps,
  appendTo,
  at,
  carriedBy,
  forEachUse,
  isConstant,
  isFloat,
  isInteger,
  isValue,
  operandOf,
  regionOf,
  sameOperand,
  sizeOf,
} from '@kerngrad/ir';
import type { Carried, Comparison, Op, Operand, Value } from '@kerngrad/ir';
import { cached } from './cache';
import { isPure } from './effects';
import { definitionsInside, invariantIn, sliceOf, type Invariant } from './invariance';

/** A carried integer or pointer that moves by the same step on every iteration. */
export interface Induction extends Carried {
  readonly step: Invariant;
  readonly down: boolean;
}

const definerOf = (loop: Op, operand: Operand) => (isValue(operand) ? definitionsInside(loop).get(operand) : undefined);

/** Looks through conversions between integers of one width, as `int i` stepped by an unsigned goes through. */
export function sameBits(loop: Op, operand: Operand): Operand {
  const op = definerOf(loop, operand);
  if (op?.kind !== 'convert') return operand;
  const source = operandOf(op);
  const same = isInteger(source.type) && isInteger(operand.type) && sizeOf(source.type) === sizeOf(operand.type);
  return same ? sameBits(loop, source) : operand;
}

function asInduction(loop: Op, carried: Carried): Induction[] {
  const op = definerOf(loop, sameBits(loop, carried.next));
  const adds =
    op?.kind === 'binary' && (op.operator === 'add' || op.operator === 'sub') && isInteger(carried.param.type);
  if (!op || !(adds || op.kind === 'offset')) return [];
  const down = op.kind === 'binary' && op.operator === 'sub';
  const own = op.operands.findIndex((operand) => sameBits(loop, operand) === carried.param);
  const step = own === 0 || (own === 1 && !down) ? invariantIn(loop, operandOf(op, 1 - own), isPure) : undefined;
  return step ? [{ ...carried, step, down }] : [];
}

export const inductionsOf = cached((loop: Op): Induction[] =>
  carriedBy(loop).flatMap((each) => asInduction(loop, each)),
);

/** The step with its sign, if it is a constant. */
export const constantStep = ({ step: { value }, down }: Induction): number | undefined =>
  value.kind === 'constant'
    ? Number(BigInt.asIntN(8 * sizeOf(value.type), BigInt(value.value))) * (down ? -1 : 1)
    : undefined;

/** The conditions that must all hold for a loop to go on. */
export function conjuncts(loop: Op, condition: Operand = at(regionOf(loop).yields, 0)): Operand[] {
  const op = definerOf(loop, condition);
  if (op?.kind === 'binary' && op.operator === 'and') return op.operands.flatMap((each) => conjuncts(loop, each));
  if (op?.kind === 'if' && op.results.length === 1 && isConstant(at(regionOf(op, 1).yields, 0), false)) {
    return [operandOf(op), at(regionOf(op).yields, 0)].flatMap((each) => conjuncts(loop, each));
  }
  return [condition];
}

/** `induction <comparison> bound` */
export interface Counter {
  readonly induction: Induction;
  readonly comparison: Comparison;
  readonly bound: Invariant;
}

const MIRRORED = { lt: 'gt', le: 'ge', gt: 'lt', ge: 'le' } as const;

function asCounter(loop: Op, condition: Operand, allowed?: (op: Op) => boolean): Counter | undefined {
  const op = definerOf(loop, condition);
  if (op?.kind !== 'binary') return undefined;
  const { operator } = op;
  if (operator !== 'lt' && operator !== 'le' && operator !== 'gt' && operator !== 'ge') return undefined;
  for (const induction of inductionsOf(loop)) {
    const own = op.operands.indexOf(induction.param);
    const bound = own < 0 ? undefined : invariantIn(loop, operandOf(op, 1 - own), allowed);
    if (bound) return { induction, comparison: own === 0 ? operator : MIRRORED[operator], bound };
  }
  return undefined;
}

/** The comparison that alone ends a counted loop. Its bound may be computed by `allowed` operations. */
export const counterOf = (loop: Op, allowed: (op: Op) => boolean = isPure): Counter | undefined =>
  asCounter(loop, at(regionOf(loop).yields, 0), allowed);

/** The comparisons of counters, any of which ends the loop. */
export const countersOf = (loop: Op): Counter[] =>
  conjuncts(loop).flatMap((each) => asCounter(loop, each, isPure) ?? []);

type Definitions = ReadonlyMap<Value, Op>;

/** The constant that an integer cannot pass: itself, or that in `min(C, x)` upwards and in `max(C, x)` downwards. */
function limitOf(operand: Operand, upwards: boolean, defined: Definitions): number | undefined {
  if (operand.kind === 'constant') return Number(operand.value);
  const op = isValue(operand) ? defined.get(operand) : undefined;
  const condition = op?.kind === 'select' ? operandOf(op) : undefined;
  const test = condition && isValue(condition) ? defined.get(condition) : undefined;
  const choices = op?.operands.slice(-2) ?? [];
  let picksLess: boolean | undefined;
  if (op?.kind === 'primitive' && (op.name === 'min' || op.name === 'max')) picksLess = op.name === 'min';
  if (test?.kind === 'binary' && test.operator in MIRRORED) {
    const isLess = test.operator === 'lt' || test.operator === 'le';
    const picks = (list: readonly Operand[]) => list.every((each, i) => sameOperand(each, operandOf(test, i)));
    picksLess = picks(choices) ? isLess : picks(choices.toReversed()) ? !isLess : undefined;
  }
  const limits = picksLess === upwards ? choices.flatMap((each) => limitOf(each, upwards, defined) ?? []) : [];
  return limits.length ? (upwards ? Math.min : Math.max)(...limits) : undefined;
}

function constantIterations({ induction, comparison, bound }: Counter, defined: Definitions): number | undefined {
  const step = constantStep(induction);
  const rising = comparison === 'lt' || comparison === 'le';
  const first = limitOf(induction.init, !rising, defined);
  const last = limitOf(bound.value, rising, defined);
  if (!step || step > 0 !== rising || first === undefined || last === undefined) return undefined;
  const distance = (last - first) / step;
  return Math.max(0, comparison === 'lt' || comparison === 'gt' ? Math.ceil(distance) : Math.floor(distance) + 1);
}

/** An integer that is halved or doubled on every iteration runs out of bits. */
function geometricIterations(loop: Op, condition: Operand): number | undefined {
  const found = carriedBy(loop).find(({ param, next }) => {
    const op = definerOf(loop, next);
    if (op?.kind !== 'binary' || !isInteger(param.type) || operandOf(op) !== param) return false;
    const shifts = (op.operator === 'shl' || op.operator === 'shr') && isConstant(operandOf(op, 1), 1);
    const scales = (op.operator === 'mul' || op.operator === 'div') && isConstant(operandOf(op, 1), 2);
    return (shifts || scales) && sliceOf(loop, [condition], isPure, [param]) && !sliceOf(loop, [condition], isPure);
  });
  return found && 8 * sizeOf(found.param.type) + 1;
}

/**
 * The most iterations that a loop or a sweep can make, if that is known when compiling. `defined` lets it see further
 * out.
 */
export function iterationBound(loop: Op, defined: Definitions = definitionsInside(loop)): number | undefined {
  const bounds = conjuncts(loop).flatMap((condition) => {
    const counter = asCounter(loop, condition);
    return (counter && constantIterations(counter, defined)) ?? geometricIterations(loop, condition) ?? [];
  });
  return bounds.length ? Math.min(...bounds) : undefined;
}

/** Whether an induction has a different value on every iteration: a counted loop with a zero step would never end. */
export const alwaysMoves = (loop: Op, induction: Induction): boolean =>
  Boolean(constantStep(induction)) || sliceOf(loop, regionOf(loop).yields, isPure, [induction.param]) !== undefined;

const usersInside = cached((loop: Op) => {
  const users = new Map<Operand, Op[]>();
  forEachUse({ ops: [loop], yields: [] }, (operand, user) => {
    if (!isValue(operand) || !user) return;
    appendTo(users, operand, user);
  });
  return users;
});

/** Whether a carried float is only ever added to, so that no iteration depends on what the others added. */
export function isSum(loop: Op, { param, next }: Carried): boolean {
  const chain = new Set<Operand>([param]);
  const links = new Map<Op, number>();
  const link = (op: Op, uses: number, ...values: (Value | undefined)[]) => {
    links.set(op, (links.get(op) ?? 0) + uses);
    for (const value of values) if (value) chain.add(value);
  };
  const isInChain = (operand: Operand) => chain.has(operand);
  const ops = allOps(loop).slice(1);
  for (let size = 0; size !== chain.size;) {
    size = chain.size;
    links.clear();
    for (const op of ops) {
      if (op.regions.length === 0 && !op.operands.some(isInChain)) continue;
      const own = op.operands.map(isInChain);
      if (
        op.kind === 'binary' &&
        ((op.operator === 'add' && own[0] !== own[1]) || (op.operator === 'sub' && own[0] && !own[1]))
      ) {
        link(op, 1, ...op.results);
      } else if (op.kind === 'select' && own[1] && own[2]) {
        link(op, 2, ...op.results);
      } else if (op.kind === 'if') {
        op.results.forEach(
          (result, i) => op.regions.every(({ yields }) => chain.has(at(yields, i))) && link(op, 2, result),
        );
      } else {
        for (const inner of carriedBy(op)) {
          if (chain.has(inner.init)) link(op, 1, inner.param);
          if (chain.has(inner.init) && chain.has(inner.next)) link(op, 1, inner.result);
        }
      }
    }
  }
  // Every use of a partial sum must be one of the links found above, or the loop's own yield.
  const uses = [...chain].reduce((total, value) => total + (usersInside(loop).get(value)?.length ?? 0), 0);
  return isFloat(param.type) && chain.has(next) && uses === [...links.values()].reduce((a, b) => a + b, 1);
}
