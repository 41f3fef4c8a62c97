/** The ways in which a loop stops because something has become small: a residual, a step or a term. */
import { closure, definerIn, operationOf } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  allOps,
  at,
  constant,
  isBool,
  isConstant,
  isFloat,
  newValue,
  operandOf,
  regionOf,
} from '@kerngrad/ir';
import type { Builder, Func, Loop, Operand } from '@kerngrad/ir';
import { alsoCarrying } from './carry';
import { evaluate } from './slice';
import { isBinary, isPrimitive, type Trip } from './trip';

/** A larger bound is part of the model, as a radius or a cut-off is, and no tolerance. */
export const LARGEST_TOLERANCE = 1.001e-3;

const LARGEST_NEGLIGIBLE = 1.001e-6;

export interface SmallnessTest {
  /** What has become small, or the two values that have become equal. */
  readonly values: readonly Operand[];
  /** The parts of the bound that are known only at run time. */
  readonly tolerances: readonly Operand[];
  /** Whether it holds only at zero. */
  readonly isExact: boolean;
  /** Whether it bounds the value on both sides. */
  readonly isTwoSided: boolean;
  /** Whether the bound is a constant too large for a term to be lost in rounding. */
  readonly isLoose: boolean;
}

export interface Exit {
  readonly condition: Operand;
  /** The condition's value while the loop goes on. */
  readonly holds: boolean;
  readonly tests: readonly SmallnessTest[];
  /** Whether the condition is computed in the body, and not in the loop's test. */
  readonly isInBody: boolean;
  /** The same test of the starting point, where the loop carries its outcome from trip to trip. */
  readonly initial: Operand | undefined;
}

/** What a bound asks of run-time values to be a tolerance. Nothing, if it cannot be one. */
function tolerancesIn(
  trip: Trip,
  bound: Operand,
  outside: (value: Operand) => Operand[] | undefined,
): Operand[] | undefined {
  if (bound.kind === 'constant')
    return Number(bound.value) > 0 && Number(bound.value) <= LARGEST_TOLERANCE ? [] : undefined;
  const op = trip.definerOf(bound);
  const parts = op?.operands.filter(({ type }) => isFloat(type)).map((each) => tolerancesIn(trip, each, outside)) ?? [];
  if (isBinary(op, 'mul')) return parts.find((part) => part?.length === 0) ?? parts.find((part) => part !== undefined);
  const isSum = isBinary(op, 'add') || isPrimitive(op, 'fmax') || (op?.kind === 'convert' && parts.length > 0);
  if (isSum) return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
  return trip.varies(bound) ? undefined : outside(bound);
}

/** Whether a value cannot be negative, by its form. */
function isMagnitude(trip: Trip, value: Operand, seen = new Set<Operand>()): boolean {
  if (seen.has(value) || !trip.varies(value)) return seen.has(value) || isConstant(value, 0);
  seen.add(value);
  const op = trip.definerOf(value);
  const inner = (each: Operand) => isMagnitude(trip, each, seen);
  if (isPrimitive(op, 'fabs', 'sqrt', 'hypot', 'norm3d', 'norm4d')) return true;
  if (isBinary(op, 'mul')) return operandOf(op) === operandOf(op, 1) || op.operands.some(inner);
  if (isBinary(op, 'div')) return inner(operandOf(op));
  // A sum of magnitudes may have been made by other lanes.
  if (op?.kind === 'shuffle') return inner(operandOf(op, 1));
  const copies = isBinary(op, 'add') ? op.operands : trip.earlierCopies(value).filter(trip.varies);
  const negates = (each: Operand) =>
    trip.definerOf(each)?.kind === 'unary' && copies.includes(at(trip.inputsOf(each), 0));
  return copies.length > 0 && (copies.some(negates) || copies.every(inner));
}

/** Reads a comparison that has the value `holds` while something is not small. */
function smallnessOf(trip: Trip, condition: Operand, holds: boolean): SmallnessTest | undefined {
  const op = trip.definerOf(condition);
  if (op?.kind !== 'binary' || !isFloat(operandOf(op).type)) return undefined;
  // A small element of an array is only a sentinel.
  function followsState(value: Operand): boolean {
    const causes = trip.causesOf([value]);
    const isComputed = trip.varies(value) && ![...causes].some((each) => readsByTrip(trip, each));
    return isComputed || trip.floats.some(({ param }) => causes.has(param));
  }
  if (isBinary(op, 'eq', 'ne')) {
    const values = op.operands.filter((each) => !isConstant(each, 0));
    const isTest = holds === (op.operator === 'ne') && values.every(followsState);
    return isTest ? { values, tolerances: [], isExact: true, isTwoSided: true, isLoose: false } : undefined;
  }
  const larger = Number(isBinary(op, 'gt', 'ge') !== holds);
  const value = operandOf(op, larger);
  const bound = operandOf(op, 1 - larger);
  const isTwoSided = isMagnitude(trip, value);
  const tolerances = tolerancesIn(trip, bound, (each) => (isTwoSided ? [each] : undefined));
  const isLoose = bound.kind === 'constant' && Number(bound.value) > LARGEST_NEGLIGIBLE;
  return tolerances && followsState(value)
    ? { values: [value], tolerances, isExact: false, isTwoSided, isLoose }
    : undefined;
}

export function exitsOf(func: Func, trip: Trip): Exit[] {
  const inTest = new Set<Operand>(allOps(regionOf(trip.loop)).flatMap((op) => op.results));
  const partsOf = (condition: Operand) =>
    trip.inputsOf(condition).filter((each) => each.kind === 'value' && isBool(each.type));
  function testsIn(condition: Operand, holds: boolean): SmallnessTest[] {
    const op = trip.definerOf(condition);
    if (op?.kind === 'unary') return testsIn(operandOf(op), !holds);
    if (isBinary(op, 'and', 'or')) return op.operands.flatMap((each) => testsIn(each, holds));
    if (op?.kind !== 'if' && op?.kind !== 'select') return [smallnessOf(trip, condition, holds) ?? []].flat();
    // In `a || b` and `a && b`, an arm that is constant tells what `a` means.
    const [first, ...arms] = trip.inputsOf(condition);
    const fixed = arms.findIndex(({ kind }) => kind === 'constant');
    if (!first || fixed < 0) return [];
    return [
      ...testsIn(first, (fixed === 0) === isConstant(at(arms, fixed), holds)),
      ...testsIn(at(arms, 1 - fixed), holds),
    ];
  }
  return [...trip.goingOn].flatMap(([condition, holds]) => {
    if (trip.isNested(condition) || !trip.definerOf(condition)) return [];
    const tests = partsOf(condition).some((part) => trip.goingOn.has(part)) ? [] : testsIn(condition, holds);
    const isInBody = !inTest.has(condition);
    // The loop's test is run once more afterwards, where a moving address may be past the end.
    const readsAhead = [...closure([condition], trip.inputsOf)].some((each) => readsByTrip(trip, each));
    const first = [...trip.carried.values()].find(({ next }) => next === condition)?.init;
    const initial =
      first && operationOf(definerIn(func, first)) === operationOf(trip.definerOf(condition)) ? first : undefined;
    return tests.length > 0 && (isInBody || !readsAhead) ? [{ condition, holds, tests, isInBody, initial }] : [];
  });
}

/**
 * The tests that stop an iteration in a roundabout way: by a vote, by an integer flag, or by leaving its unknown as it
 * is for the trips that remain. Their last outcome says whether it has converged.
 */
export function indirectExitsOf(trip: Trip, { mayFreeze = true } = {}): Exit[] {
  const steering = closure(regionOf(trip.loop).yields, (each) =>
    [...trip.inputsOf(each), ...trip.nextOf(each)].filter(({ type }) => !isFloat(type)),
  );
  const freezes = (condition: Operand, holds: boolean) =>
    trip.floats.some(
      ({ param, next }) =>
        next !== param && trip.leavesOf(next, new Map([[condition, !holds]])).every((leaf) => leaf === param),
    );
  const comparisons = allOps(regionOf(trip.loop, 1)).filter((op) => isBinary(op, 'lt', 'le', 'gt', 'ge'));
  return comparisons
    .flatMap((op) => op.results)
    .flatMap((condition) =>
      [true, false].flatMap((holds) => {
        const test = trip.isNested(condition) ? undefined : smallnessOf(trip, condition, holds);
        const isExit = test?.isTwoSided && (steering.has(condition) || (mayFreeze && freezes(condition, holds)));
        return isExit ? [{ condition, holds, tests: [test], isInBody: true, initial: undefined }] : [];
      }),
    );
}

/** Whether a value is loaded from an address that differs between trips. */
export function readsByTrip(trip: Trip, value: Operand): boolean {
  const op = trip.definerOf(value);
  return op?.kind === 'load' && trip.varies(operandOf(op));
}

/** Adds the loop, and returns the condition that one of these exits stopped it. */
export function addWatchedLoop(b: Builder, trip: Trip, loop: Loop, exits: readonly Exit[]): Operand {
  const flags = exits.filter(({ isInBody }) => isInBody);
  const stops = ({ holds }: Exit, value: Operand) => (holds ? b.not(value) : value);
  const watched = alsoCarrying(
    b,
    loop,
    flags.map(() => newValue(BOOL, 'converged')),
    flags.map((exit) => (exit.initial ? stops(exit, exit.initial) : FALSE)),
    (op, current) =>
      flags.map((exit, i) =>
        op.results.some((each) => each === exit.condition) ? stops(exit, exit.condition) : at(current, i),
      ),
  );
  b.keep(watched);
  b.location = loop.location;
  const finals = new Map<Operand, Operand>(trip.loop.params.map((param, i) => [param, at(loop.results, i)]));
  const isTolerance = (value: Operand) => b.binary('le', value, constant(value.type, LARGEST_TOLERANCE));
  return exits
    .map((exit) => {
      const stopped = exit.isInBody
        ? at(watched.results, loop.results.length + flags.indexOf(exit))
        : stops(exit, at(evaluate(b, trip, [exit.condition], finals), 0));
      const tolerances = evaluate(
        b,
        trip,
        exit.tests.flatMap((test) => test.tolerances),
      );
      return b.and(stopped, tolerances.map(isTolerance).reduce<Operand>(b.and, TRUE));
    })
    .reduce(b.or, FALSE);
}
