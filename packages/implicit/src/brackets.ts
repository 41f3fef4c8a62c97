import { cached, closure, distanceBetween } from '@kerngrad/analysis';
import { allOps, operandOf, resultOf } from '@kerngrad/ir';
import type { Carried, Func, Op, Operand } from '@kerngrad/ir';
import { contractionOf } from './contraction';
import { isNear, limitsIn } from './limits';
import { isBinary, isPrimitive, type Facts, type Iteration } from './iteration';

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

const MAX_PATH_STEPS = 500;
const SLOWEST_SHRINKING = 0.75;
const UNREADABLE: Bracket = { ends: [], gates: [], steps: [] };

/** The ways in which a carried value can survive an iteration that is not the last. */
function keepingPaths(iteration: Iteration, { param, next }: Carried): Facts[] {
  let budget = MAX_PATH_STEPS;
  function paths(value: Operand, facts: Facts): Facts[] {
    if (value === param) return [facts];
    return iteration
      .sourcesOf(value, facts)
      .flatMap(({ value: source, when }) =>
        budget-- > 0 ? paths(source, when ? new Map([...facts, when]) : facts) : [],
      );
  }
  return paths(next, iteration.goingOn);
}

/** The conditions that decide whether an end stays. Under `fmin` or `fmax`, they are those that pick its rival. */
function choicesFor(iteration: Iteration, end: Carried, paths: readonly Facts[]): Operand[] {
  const own = paths.flatMap((facts) => [...facts.keys()]).filter((condition) => !iteration.goingOn.has(condition));
  if (own.length > 0 || paths.length === 0) return [...new Set(own)];
  const copies = [...closure([end.next], (each) => iteration.copiedFrom(each, iteration.goingOn))];
  return copies.flatMap((each) => iteration.sourcesOf(each, iteration.goingOn)).flatMap(({ when }) => when?.[0] ?? []);
}

/** Whether `other` can move, and not just to where `end` is, on an iteration that leaves `end` as it was. */
const movesBeside = (iteration: Iteration, other: Carried, end: Carried, paths: readonly Facts[]) =>
  paths.some((facts) =>
    iteration.leavesOf(other.next, facts).some((leaf) => leaf !== other.param && leaf !== end.param),
  );

/** Whether a value is a weighted mean of `ends`, give or take an offset. */
function meansOf(iteration: Iteration, ends: readonly Operand[]): (value: Operand) => boolean {
  const known = (value: Operand) => (ends.includes(value) ? 1 : undefined);
  const limitOf = limitsIn(iteration, { known, isBounded: () => false, invariant: 0 });
  return (value) => {
    const isMadeFrom = (source: Operand) => iteration.productsOf(source).has(value);
    const usesOnlyEnds = () => iteration.floats.every(({ param }) => ends.includes(param) || !isMadeFrom(param));
    return (
      iteration.isComputed(value) && ends.filter(isMadeFrom).length > 1 && usesOnlyEnds() && isNear(limitOf(value), 1)
    );
  };
}

/** Bisection, regula falsi, Brent, ternary and golden-section search: one end stays while the other moves in. */
function twoEnds(iteration: Iteration): Bracket | undefined {
  const originsOf = cached(({ param }: Carried) => [...iteration.historyOf([param])].filter(iteration.isComputed));
  const trialsOf = (end: Carried, other: Carried) =>
    originsOf(end).filter((value) => [end, other].every(({ param }) => iteration.productsOf(param).has(value)));

  for (const end of iteration.floats) {
    const paths = keepingPaths(iteration, end);
    const choices = choicesFor(iteration, end, paths);
    if (!iteration.causesOf(choices).has(end.param)) continue;
    for (const other of iteration.floats) {
      if (other === end || !movesBeside(iteration, other, end, paths)) continue;
      const own = trialsOf(end, other);
      const others = trialsOf(other, end);
      const isMean = meansOf(iteration, [end.param, other.param]);
      if (!own.some((trial) => others.includes(trial)) && !(own.some(isMean) && others.some(isMean))) continue;
      const gates = [...choices, ...choicesFor(iteration, other, keepingPaths(iteration, other))];
      return { ends: [end.param, other.param], gates, steps: [] };
    }
  }
  return undefined;
}

/** The constant by which `value` shrinks `step`, if it does. */
function shrinkage(iteration: Iteration, value: Operand, step: Operand): number | undefined {
  const op = iteration.definerOf(value);
  if (op?.kind === 'unary') return -(shrinkage(iteration, operandOf(op), step) ?? 0) || undefined;
  if (!isBinary(op, 'mul', 'div')) return undefined;
  const own = op.operands.findIndex((operand) => iteration.ingredientsOf(operand).has(step));
  const by = operandOf(op, own === 0 ? 1 : 0);
  if (own < 0 || by.kind !== 'constant' || (op.operator === 'div' && own === 1)) return undefined;
  const inner = iteration.definerOf(operandOf(op, own));
  const scaled = inner?.kind === 'unary' ? operandOf(inner) : operandOf(op, own);
  const factor = (op.operator === 'mul' ? Number(by.value) : 1 / Number(by.value)) * (inner?.kind === 'unary' ? -1 : 1);
  return iteration.leavesOf(scaled).includes(step) && Math.abs(factor) <= SLOWEST_SHRINKING ? factor : undefined;
}

/** Such as `ldexp(width, -k)` or `(double)(1 << k)`. */
function isPowerOfCounter(iteration: Iteration, value: Operand): boolean {
  const op = iteration.definerOf(value);
  const isPower =
    isPrimitive(op, 'ldexp', 'scalbn', 'exp2', 'pow') ||
    (op?.kind === 'convert' && isBinary(iteration.definerOf(operandOf(op)), 'shl', 'shr'));
  const causes = isPower && iteration.varies(value) ? iteration.causesOf([value]) : undefined;
  return causes !== undefined && !iteration.floats.some(({ param }) => causes.has(param));
}

/** Bisection with one end and a width: a point moves by a step that shrinks geometrically, as tests of it decide. */
function shrinkingStep(iteration: Iteration, end: Carried): Bracket | undefined {
  const moves = iteration.leavesOf(end.next, iteration.goingOn).filter((leaf) => leaf !== end.param);
  const strides = moves.flatMap((move) => {
    const op = iteration.definerOf(move);
    const others = isBinary(op, 'add', 'sub')
      ? op.operands.filter((v) => !iteration.leavesOf(v).includes(end.param))
      : [];
    return others.length === 1 ? others : [];
  });
  if (strides.length < moves.length) return undefined;
  const made = [...closure(strides, (each) => (isPowerOfCounter(iteration, each) ? [] : iteration.dataOf(each)))];
  const steps = iteration.floats.filter(({ param }) => made.includes(param));
  const [step] = steps;
  if (steps.length > 1 || step === end || (!step && !made.some((each) => isPowerOfCounter(iteration, each))))
    return undefined;
  if (made.some((each) => iteration.varies(each) && iteration.definerOf(each)?.kind === 'load')) return undefined;

  const sizes = step ? iteration.leavesOf(step.next, iteration.goingOn) : [];
  const factors = step ? sizes.flatMap((size) => shrinkage(iteration, size, step.param) ?? []) : [];
  const isDoubtful = factors.length < sizes.length;
  if (step && isDoubtful) {
    const shrinksInPlace = movesBeside(iteration, step, end, keepingPaths(iteration, end));
    if (factors.length === 0 || !(shrinksInPlace || factors.some((factor) => factor < 0))) return undefined;
  }
  const gates = [...closure([end.next, ...(step ? [step.next] : [])], iteration.dataOf)]
    .flatMap(iteration.gatesOf)
    .filter((gate) => !iteration.goingOn.has(gate) && iteration.causesOf([gate]).has(end.param));
  return gates.length > 0
    ? { ends: [end.param], gates, steps: steps.map(({ param }) => param), isDoubtful }
    : undefined;
}

/** Whether some float is compared, or has its sign taken, that depends on `trial`. */
const isTested = (iteration: Iteration, trial: Operand) =>
  allOps(iteration.loop).some(
    (op) =>
      (isBinary(op, 'lt', 'le', 'gt', 'ge') || isPrimitive(op, 'signbit', 'copysign')) &&
      closure(op.operands, iteration.inputsOf).has(trial),
  );

/** Ends that live in memory, as in `ends[f(middle) > 0] = middle`. A mean that is stored beside them is a relaxation. */
function endsInMemory(iteration: Iteration, func: Func): boolean {
  const ops = allOps(iteration.loop);
  const loads = ops.filter(
    (op) => op.kind === 'load' && op.results.some(iteration.isOpaque) && !iteration.varies(operandOf(op)),
  );
  const isMean = meansOf(
    iteration,
    loads.flatMap((op) => op.results),
  );
  function mayReplace(store: Op, load: Op): boolean {
    return (distanceBetween(func, operandOf(store), operandOf(load)) ?? 0n) === 0n;
  }
  const movesAnEnd = (store: Op, value: Operand) =>
    loads.some((load) => iteration.ingredientsOf(value).has(resultOf(load)) && mayReplace(store, load));
  const narrows = (store: Op) =>
    iteration
      .leavesOf(operandOf(store, 1))
      .some((value) => isMean(value) && isTested(iteration, value) && movesAnEnd(store, value));
  return loads.length > 1 && ops.some((op) => op.kind === 'store' && narrows(op));
}

/** Ends that are blended and not chosen, as in `lo += below * (middle - lo)`. */
function blendedEnds(iteration: Iteration): boolean {
  const ends = iteration.floats.map(({ param }) => param);
  const isMean = meansOf(iteration, ends);
  const testsMean = cached(
    (value: Operand) =>
      iteration.gatesOf(value).some(iteration.varies) &&
      !ends.some((end) => iteration.productsOf(end).has(value)) &&
      [...closure(iteration.gatesOf(value), iteration.inputsOf)].some(isMean),
  );
  return iteration.floats.filter(({ next }) => [...iteration.ingredientsOf(next)].some(testsMean)).length > 1;
}

export function findBracket(iteration: Iteration, func: Func): Bracket | undefined {
  const found = twoEnds(iteration) ?? iteration.floats.flatMap((end) => shrinkingStep(iteration, end) ?? [])[0];
  return found ?? (endsInMemory(iteration, func) || blendedEnds(iteration) ? UNREADABLE : contractionOf(iteration));
}
