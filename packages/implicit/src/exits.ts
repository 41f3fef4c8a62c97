/** The ways in which a loop stops because something has become small: a residual, a step or a term. */
import { cached, closure, definerIn, operationOf } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  allOps,
  at,
  constant,
  contains,
  isBool,
  isConstant,
  isFloat,
  newValue,
  operandOf,
  regionOf,
} from '@kerngrad/ir';
import type { Builder, Func, Loop, Op, Operand } from '@kerngrad/ir';
import { alsoCarrying } from './carry';
import { evaluate } from './slice';
import { isBinary, isPrimitive, type Iteration } from './iteration';

/** A larger bound is part of the model, as a radius or a cut-off is, and no tolerance. */
export const LARGEST_TOLERANCE = 1.001e-3;

const LARGEST_NEGLIGIBLE = 1.001e-6;

/** A bound is a short formula. Read as a tree, a long one with shared parts would take exponential time. */
const MAX_BOUND_DEPTH = 8;

export interface SmallnessTest {
  /** What has become small, or the two values that have become equal. */
  readonly values: readonly Operand[];
  /** What it has fallen below. */
  readonly bound?: Operand;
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
  /** The same test of the starting point, where the loop carries its outcome from iteration to iteration. */
  readonly initial: Operand | undefined;
}

/** What a bound asks of run-time values to be a tolerance. Nothing, if it cannot be one. */
function tolerancesIn(
  iteration: Iteration,
  bound: Operand,
  outside: (value: Operand) => Operand[] | undefined,
  depth = 0,
): Operand[] | undefined {
  if (bound.kind === 'constant')
    return Number(bound.value) > 0 && Number(bound.value) <= LARGEST_TOLERANCE ? [] : undefined;
  const op = depth < MAX_BOUND_DEPTH ? iteration.definerOf(bound) : undefined;
  const floats = op?.operands.filter(({ type }) => isFloat(type)) ?? [];
  const isSum = isBinary(op, 'add') || isPrimitive(op, 'fmax') || (op?.kind === 'convert' && floats.length > 0);
  const parts =
    isSum || isBinary(op, 'mul') ? floats.map((each) => tolerancesIn(iteration, each, outside, depth + 1)) : [];
  if (isBinary(op, 'mul')) return parts.find((part) => part?.length === 0) ?? parts.find((part) => part !== undefined);
  if (isSum) return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
  return iteration.varies(bound) ? undefined : outside(bound);
}

/** Whether a value cannot be negative, by its form. */
function isMagnitude(iteration: Iteration, value: Operand, throughMemory = true, seen = new Set<Operand>()): boolean {
  if (seen.has(value) || !iteration.varies(value)) return seen.has(value) || isConstant(value, 0);
  seen.add(value);
  const op = iteration.definerOf(value);
  const inner = (each: Operand) => isMagnitude(iteration, each, throughMemory, seen);
  if (isPrimitive(op, 'fabs', 'sqrt', 'hypot', 'norm3d', 'norm4d')) return true;
  if (isBinary(op, 'mul')) return operandOf(op) === operandOf(op, 1) || op.operands.some(inner);
  if (isBinary(op, 'div')) return inner(operandOf(op));
  // A sum of magnitudes may have been made by other lanes.
  if (op?.kind === 'shuffle') return inner(operandOf(op, 1));
  // Or it may have come through memory, which other sums use too.
  if (op?.kind === 'load') return throughMemory && iteration.isOpaque(value) && storesMagnitude(iteration);
  const copies = isBinary(op, 'add') ? op.operands : iteration.earlierCopies(value).filter(iteration.varies);
  const negates = (each: Operand) =>
    iteration.definerOf(each)?.kind === 'unary' && copies.includes(at(iteration.inputsOf(each), 0));
  return copies.length > 0 && (copies.some(negates) || copies.every(inner));
}

const storesMagnitude = cached((iteration: Iteration): boolean =>
  iteration.storedFloats.some((each) => iteration.varies(each) && isMagnitude(iteration, each, false)),
);

/** Reads a comparison that has the value `holds` while something is not small. */
function smallnessOf(iteration: Iteration, condition: Operand, holds: boolean): SmallnessTest | undefined {
  const op = iteration.definerOf(condition);
  if (op?.kind !== 'binary' || !isFloat(operandOf(op).type)) return undefined;
  // A small element of an array is only a sentinel.
  function followsState(value: Operand): boolean {
    const causes = iteration.causesOf([value]);
    const isComputed =
      iteration.varies(value) &&
      ![...causes].some((each) => readsByIteration(iteration, each) && !iteration.isOpaque(each));
    return isComputed || iteration.floats.some(({ param }) => causes.has(param));
  }
  if (isBinary(op, 'eq', 'ne')) {
    const values = op.operands.filter((each) => !isConstant(each, 0));
    const isTest = holds === (op.operator === 'ne') && values.every(followsState);
    return isTest ? { values, tolerances: [], isExact: true, isTwoSided: true, isLoose: false } : undefined;
  }
  const larger = Number(isBinary(op, 'gt', 'ge') !== holds);
  const value = operandOf(op, larger);
  const bound = operandOf(op, 1 - larger);
  const isTwoSided = isMagnitude(iteration, value);
  const tolerances = tolerancesIn(iteration, bound, (each) => (isTwoSided ? [each] : undefined));
  const isLoose = bound.kind === 'constant' && Number(bound.value) > LARGEST_NEGLIGIBLE;
  return tolerances && followsState(value)
    ? { values: [value], bound, tolerances, isExact: false, isTwoSided, isLoose }
    : undefined;
}

export function exitsOf(func: Func, iteration: Iteration): Exit[] {
  const inTest = new Set<Operand>(allOps(regionOf(iteration.loop)).flatMap((op) => op.results));
  const partsOf = (condition: Operand) =>
    iteration.inputsOf(condition).filter((each) => each.kind === 'value' && isBool(each.type));
  function testsIn(condition: Operand, holds: boolean): SmallnessTest[] {
    const op = iteration.definerOf(condition);
    if (op?.kind === 'unary') return testsIn(operandOf(op), !holds);
    if (isBinary(op, 'and', 'or')) return op.operands.flatMap((each) => testsIn(each, holds));
    if (op?.kind !== 'if' && op?.kind !== 'select') return [smallnessOf(iteration, condition, holds) ?? []].flat();
    // In `a || b` and `a && b`, an branch that is constant tells what `a` means.
    const [first, ...branches] = iteration.inputsOf(condition);
    const fixed = branches.findIndex(({ kind }) => kind === 'constant');
    if (!first || fixed < 0) return [];
    return [
      ...testsIn(first, (fixed === 0) === isConstant(at(branches, fixed), holds)),
      ...testsIn(at(branches, 1 - fixed), holds),
    ];
  }
  return [...iteration.goingOn].flatMap(([condition, holds]) => {
    if (iteration.isNested(condition) || !iteration.definerOf(condition)) return [];
    const tests = partsOf(condition).some((part) => iteration.goingOn.has(part)) ? [] : testsIn(condition, holds);
    const isInBody = !inTest.has(condition);
    // The loop's test is run once more afterwards, where a moving address may be past the end.
    const readsAhead = [...closure([condition], iteration.inputsOf)].some((each) => readsByIteration(iteration, each));
    const first = [...iteration.carried.values()].find(({ next }) => next === condition)?.init;
    const initial =
      first && operationOf(definerIn(func, first)) === operationOf(iteration.definerOf(condition)) ? first : undefined;
    return tests.length > 0 && (isInBody || !readsAhead) ? [{ condition, holds, tests, isInBody, initial }] : [];
  });
}

/** The conditions and integers that decide whether the loop goes on. If one is a flag in memory, so do those that set flags. */
export function steeringOf(iteration: Iteration): Set<Operand> {
  const setsFlag = (op: Op) =>
    ['store', 'accumulate', 'atomic'].includes(op.kind) && !isFloat(at(op.operands, -1).type);
  const setters = allOps(iteration.loop).flatMap((op) =>
    setsFlag(op) ? at(op.operands, -1) : op.kind === 'if' && contains(op, setsFlag) ? operandOf(op) : [],
  );
  const readsFlag = (value: Operand) => iteration.isOpaque(value) && iteration.definerOf(value)?.kind === 'load';
  return closure(regionOf(iteration.loop).yields, (each) =>
    readsFlag(each)
      ? setters
      : [...iteration.inputsOf(each), ...iteration.nextOf(each)].filter(({ type }) => !isFloat(type)),
  );
}

/**
 * The tests that stop an iteration in a roundabout way: by a vote, by a flag, or by leaving its unknown as it is for the
 * iterations that remain. Their last outcome says whether it has converged. With `isOfEquation`, only those outside inner
 * loops count; without it, only those that end the loop.
 */
export function indirectExitsOf(iteration: Iteration, { isOfEquation = true } = {}): Exit[] {
  const steering = steeringOf(iteration);
  const freezes = (condition: Operand, holds: boolean) =>
    iteration.floats.some(
      ({ param, next }) =>
        next !== param && iteration.leavesOf(next, new Map([[condition, !holds]])).every((leaf) => leaf === param),
    );
  const comparisons = allOps(regionOf(iteration.loop, 1)).filter((op) => isBinary(op, 'lt', 'le', 'gt', 'ge'));
  return comparisons
    .flatMap((op) => op.results)
    .flatMap((condition) =>
      [true, false].flatMap((holds) => {
        const test =
          isOfEquation && iteration.isNested(condition) ? undefined : smallnessOf(iteration, condition, holds);
        const isExit = test?.isTwoSided && (steering.has(condition) || (isOfEquation && freezes(condition, holds)));
        return isExit ? [{ condition, holds, tests: [test], isInBody: true, initial: undefined }] : [];
      }),
    );
}

/** Whether a value is loaded from an address that differs between iterations. */
export function readsByIteration(iteration: Iteration, value: Operand): boolean {
  const op = iteration.definerOf(value);
  return op?.kind === 'load' && iteration.varies(operandOf(op));
}

/** Adds the loop, and returns for each exit the condition that it stopped the loop. */
export function addWatchedLoop(b: Builder, iteration: Iteration, loop: Loop, exits: readonly Exit[]): Operand[] {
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
  const finals = new Map<Operand, Operand>(iteration.loop.params.map((param, i) => [param, at(loop.results, i)]));
  const isTolerance = (value: Operand) => b.binary('le', value, constant(value.type, LARGEST_TOLERANCE));
  return exits.map((exit) => {
    const stopped = exit.isInBody
      ? at(watched.results, loop.results.length + flags.indexOf(exit))
      : stops(exit, at(evaluate(b, iteration, [exit.condition], finals), 0));
    const tolerances = evaluate(
      b,
      iteration,
      exit.tests.flatMap((test) => test.tolerances),
    );
    return b.and(stopped, tolerances.map(isTolerance).reduce<Operand>(b.and, TRUE));
  });
}
