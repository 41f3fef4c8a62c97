import { affineIn, cached, closure, combine } from '@kerngrad/analysis';
import { allOps, operandOf, resultOf } from '@kerngrad/ir';
import type { Carried, Func, Op, Operand } from '@kerngrad/ir';
import { isNear, limitsIn } from './limits';
import { isBinary, isPrimitive, type Facts, type Trip } from './trip';

/** A search that closes in on a point by testing trial points. */
export interface Bracket {
  /** The carried values that tend to that point. None, if the search has a form that we can only refuse. */
  readonly ends: readonly Operand[];
  /** The conditions, or the floats whose signs, decide which way it goes. */
  readonly gates: readonly Operand[];
  /** Carried steps, which tend to zero. */
  readonly steps: readonly Operand[];
  /** Ordinary loops have this form too, so it only counts if it is seen to test one function's sign. */
  readonly isDoubtful?: boolean;
}

const MOST_PATH_STEPS = 500;
const SLOWEST_SHRINKING = 0.75;
const UNREADABLE: Bracket = { ends: [], gates: [], steps: [] };

/** The ways in which a carried value can survive a trip that is not the last. */
function keepingPaths(trip: Trip, { param, next }: Carried): Facts[] {
  let budget = MOST_PATH_STEPS;
  function paths(value: Operand, facts: Facts): Facts[] {
    if (value === param) return [facts];
    return trip
      .sourcesOf(value, facts)
      .flatMap(({ value: source, when }) =>
        budget-- > 0 ? paths(source, when ? new Map([...facts, when]) : facts) : [],
      );
  }
  return paths(next, trip.goingOn);
}

/** The conditions that decide whether an end stays. Under `fmin` or `fmax`, they are those that pick its rival. */
function choicesFor(trip: Trip, end: Carried, paths: readonly Facts[]): Operand[] {
  const own = paths.flatMap((facts) => [...facts.keys()]).filter((condition) => !trip.goingOn.has(condition));
  if (own.length > 0 || paths.length === 0) return [...new Set(own)];
  const copies = [...closure([end.next], (each) => trip.copiedFrom(each, trip.goingOn))];
  return copies.flatMap((each) => trip.sourcesOf(each, trip.goingOn)).flatMap(({ when }) => when?.[0] ?? []);
}

/** Whether `other` can move, and not just to where `end` is, on a trip that leaves `end` as it was. */
const movesBeside = (trip: Trip, other: Carried, end: Carried, paths: readonly Facts[]) =>
  paths.some((facts) => trip.leavesOf(other.next, facts).some((leaf) => leaf !== other.param && leaf !== end.param));

/** Whether a value is a weighted mean of `ends`, give or take an offset. */
function meansOf(trip: Trip, ends: readonly Operand[]): (value: Operand) => boolean {
  const known = (value: Operand) => (ends.includes(value) ? 1 : undefined);
  const limitOf = limitsIn(trip, { known, isBounded: () => false, invariant: 0 });
  return (value) => {
    const isMadeFrom = (source: Operand) => trip.productsOf(source).has(value);
    const usesOnlyEnds = () => trip.floats.every(({ param }) => ends.includes(param) || !isMadeFrom(param));
    return trip.isComputed(value) && ends.filter(isMadeFrom).length > 1 && usesOnlyEnds() && isNear(limitOf(value), 1);
  };
}

/** Bisection, regula falsi, Brent, ternary and golden-section search: one end stays while the other moves in. */
function twoEnds(trip: Trip): Bracket | undefined {
  const originsOf = cached(({ param }: Carried) => [...trip.historyOf([param])].filter(trip.isComputed));
  const trialsOf = (end: Carried, other: Carried) =>
    originsOf(end).filter((value) => [end, other].every(({ param }) => trip.productsOf(param).has(value)));

  for (const end of trip.floats) {
    const paths = keepingPaths(trip, end);
    const choices = choicesFor(trip, end, paths);
    if (!trip.causesOf(choices).has(end.param)) continue;
    for (const other of trip.floats) {
      if (other === end || !movesBeside(trip, other, end, paths)) continue;
      const own = trialsOf(end, other);
      const others = trialsOf(other, end);
      const isMean = meansOf(trip, [end.param, other.param]);
      if (!own.some((trial) => others.includes(trial)) && !(own.some(isMean) && others.some(isMean))) continue;
      const gates = [...choices, ...choicesFor(trip, other, keepingPaths(trip, other))];
      return { ends: [end.param, other.param], gates, steps: [] };
    }
  }
  return undefined;
}

/** The constant by which `value` shrinks `step`, if it does. */
function shrinkage(trip: Trip, value: Operand, step: Operand): number | undefined {
  const op = trip.definerOf(value);
  if (op?.kind === 'unary') return -(shrinkage(trip, operandOf(op), step) ?? 0) || undefined;
  if (!isBinary(op, 'mul', 'div')) return undefined;
  const own = op.operands.findIndex((operand) => trip.ingredientsOf(operand).has(step));
  const by = operandOf(op, own === 0 ? 1 : 0);
  if (own < 0 || by.kind !== 'constant' || (op.operator === 'div' && own === 1)) return undefined;
  const inner = trip.definerOf(operandOf(op, own));
  const scaled = inner?.kind === 'unary' ? operandOf(inner) : operandOf(op, own);
  const factor = (op.operator === 'mul' ? Number(by.value) : 1 / Number(by.value)) * (inner?.kind === 'unary' ? -1 : 1);
  return trip.leavesOf(scaled).includes(step) && Math.abs(factor) <= SLOWEST_SHRINKING ? factor : undefined;
}

/** Such as `ldexp(width, -k)` or `(double)(1 << k)`. */
function isPowerOfCounter(trip: Trip, value: Operand): boolean {
  const op = trip.definerOf(value);
  const isPower =
    isPrimitive(op, 'ldexp', 'scalbn', 'exp2', 'pow') ||
    (op?.kind === 'convert' && isBinary(trip.definerOf(operandOf(op)), 'shl', 'shr'));
  const causes = isPower && trip.varies(value) ? trip.causesOf([value]) : undefined;
  return causes !== undefined && !trip.floats.some(({ param }) => causes.has(param));
}

/** Bisection with one end and a width: a point moves by a step that shrinks geometrically, as tests of it decide. */
function shrinkingStep(trip: Trip, end: Carried): Bracket | undefined {
  const moves = trip.leavesOf(end.next, trip.goingOn).filter((leaf) => leaf !== end.param);
  const strides = moves.flatMap((move) => {
    const op = trip.definerOf(move);
    const others = isBinary(op, 'add', 'sub') ? op.operands.filter((v) => !trip.leavesOf(v).includes(end.param)) : [];
    return others.length === 1 ? others : [];
  });
  if (strides.length < moves.length) return undefined;
  const made = [...closure(strides, (each) => (isPowerOfCounter(trip, each) ? [] : trip.dataOf(each)))];
  const steps = trip.floats.filter(({ param }) => made.includes(param));
  const [step] = steps;
  if (steps.length > 1 || step === end || (!step && !made.some((each) => isPowerOfCounter(trip, each))))
    return undefined;
  if (made.some((each) => trip.varies(each) && trip.definerOf(each)?.kind === 'load')) return undefined;

  const sizes = step ? trip.leavesOf(step.next, trip.goingOn) : [];
  const factors = step ? sizes.flatMap((size) => shrinkage(trip, size, step.param) ?? []) : [];
  const isDoubtful = factors.length < sizes.length;
  if (step && isDoubtful) {
    const shrinksInPlace = movesBeside(trip, step, end, keepingPaths(trip, end));
    if (factors.length === 0 || !(shrinksInPlace || factors.some((factor) => factor < 0))) return undefined;
  }
  const gates = [...closure([end.next, ...(step ? [step.next] : [])], trip.dataOf)]
    .flatMap(trip.gatesOf)
    .filter((gate) => !trip.goingOn.has(gate) && trip.causesOf([gate]).has(end.param));
  return gates.length > 0
    ? { ends: [end.param], gates, steps: steps.map(({ param }) => param), isDoubtful }
    : undefined;
}

/** Whether some float is compared, or has its sign taken, that depends on `trial`. */
const isTested = (trip: Trip, trial: Operand) =>
  allOps(trip.loop).some(
    (op) =>
      (isBinary(op, 'lt', 'le', 'gt', 'ge') || isPrimitive(op, 'signbit', 'copysign')) &&
      closure(op.operands, trip.inputsOf).has(trial),
  );

/** Ends that live in memory, as in `ends[f(middle) > 0] = middle`. A mean that is stored beside them is a relaxation. */
function endsInMemory(trip: Trip, func: Func): boolean {
  const ops = allOps(trip.loop);
  const loads = ops.filter((op) => op.kind === 'load' && op.results.some(trip.isOpaque) && !trip.varies(operandOf(op)));
  const isMean = meansOf(
    trip,
    loads.flatMap((op) => op.results),
  );
  function mayReplace(store: Op, load: Op): boolean {
    const { constant, terms } = combine(affineIn(func)(operandOf(store)), affineIn(func)(operandOf(load)), -1n);
    return terms.size > 0 || constant === 0n;
  }
  const movesAnEnd = (store: Op, value: Operand) =>
    loads.some((load) => trip.ingredientsOf(value).has(resultOf(load)) && mayReplace(store, load));
  const narrows = (store: Op) =>
    trip
      .leavesOf(operandOf(store, 1))
      .some((value) => isMean(value) && isTested(trip, value) && movesAnEnd(store, value));
  return loads.length > 1 && ops.some((op) => op.kind === 'store' && narrows(op));
}

/** Ends that are blended and not chosen, as in `lo += below * (middle - lo)`. */
function blendedEnds(trip: Trip): boolean {
  const ends = trip.floats.map(({ param }) => param);
  const isMean = meansOf(trip, ends);
  const testsMean = cached(
    (value: Operand) =>
      trip.gatesOf(value).some(trip.varies) &&
      !ends.some((end) => trip.productsOf(end).has(value)) &&
      [...closure(trip.gatesOf(value), trip.inputsOf)].some(isMean),
  );
  return trip.floats.filter(({ next }) => [...trip.ingredientsOf(next)].some(testsMean)).length > 1;
}

export function findBracket(trip: Trip, func: Func): Bracket | undefined {
  const found = twoEnds(trip) ?? trip.floats.flatMap((end) => shrinkingStep(trip, end) ?? [])[0];
  return found ?? (endsInMemory(trip, func) || blendedEnds(trip) ? UNREADABLE : undefined);
}
