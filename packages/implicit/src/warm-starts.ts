/**
 * An iteration whose unknowns are in memory, or spread over threads, has no equation that we can read. As it runs its
 * derivative converges with it, but not if it starts near the solution. That traps.
 */
import { closure, isCollective, isPrivate, memoryOf } from '@kerngrad/analysis';
import { FALSE, INT, allOps, at, int, isFloat, operandOf } from '@kerngrad/ir';
import type { Builder, Func, Location, Loop, Module, Op, Operand } from '@kerngrad/ir';
import { addWatchedLoop, exitsOf, indirectExitsOf, steeringOf, type Exit } from './exits';
import { MAX_UNKNOWNS } from './fixed-point';
import { takesNewtonSteps } from './newton';
import { trapOnWarmStart, watchingProgress } from './progress';
import { termsOf } from './series';
import { isBinary, type Iteration } from './iteration';
import { evaluate } from './slice';

export interface WarmStart {
  /** The exits on a tolerance that may leave the loop without its derivative. */
  readonly direct: readonly Exit[];
  /** The same for tests that only have a say, by a flag or a vote. */
  readonly indirect: readonly Exit[];
  /** One Newton step has the root's derivative. */
  readonly needsOneStep: boolean;
}

export function warmStartOf(module: Module, func: Func, start: Loop, iteration: Iteration): WarmStart | undefined {
  // A running product, such as the light along a ray, is no residual.
  const products = termsOf(iteration).flatMap(({ param, update, next }) => [param, update, next]);
  const multipliesItself = (value: Operand) =>
    isBinary(iteration.definerOf(value), 'mul') && iteration.historyOf(iteration.inputsOf(value)).has(value);
  const isProduct = (value: Operand) =>
    products.includes(value) || [...iteration.historyOf([value])].some(multipliesItself);
  function testsResidual({ condition, tests }: Exit): boolean {
    const residuals = tests.filter(({ isTwoSided, isExact }) => isTwoSided && !isExact).flatMap(({ values }) => values);
    if (residuals.some(isProduct)) return false;
    const causes = iteration.causesOf(residuals);
    const unknowns = iteration.floats.filter(({ param }) => causes.has(param));
    const isLarge = unknowns.length > MAX_UNKNOWNS && !iteration.isNested(condition);
    return isLarge || [...causes].some((each) => isFloat(each.type) && iteration.isOpaque(each));
  }
  const own = exitsOf(func, iteration);
  const isOwn = ({ tests }: Exit) =>
    own.some((exit) => exit.tests.some(({ values }) => values[0] === tests[0]?.values[0]));
  const others = indirectExitsOf(iteration, { isOfEquation: false }).filter((exit) => !isOwn(exit));
  if (![...own, ...others].some(testsResidual)) return undefined;

  const needsOneStep = takesNewtonSteps(iteration);
  const updates = needsOneStep ? updatesIn(module, func, start) : [];
  const ops = allOps(iteration.loop);
  const isUpdate = (op: Op) =>
    op.kind === 'store' || op.kind === 'accumulate'
      ? isFloat(operandOf(op, 1).type) && updates.includes(op.location)
      : op.kind !== 'convert' && iteration.floats.some(({ next }) => op === iteration.definerOf(next));
  const followsStep = ({ condition, isInBody }: Exit) =>
    isInBody && !ops.slice(ops.findIndex((op) => op === iteration.definerOf(condition))).some(isUpdate);
  const isPremature = (exit: Exit) => testsResidual(exit) && !(needsOneStep && followsStep(exit));
  const direct = own.filter(isPremature);
  const indirect = others.filter(isPremature);
  return direct.length + indirect.length > 0 ? { direct, indirect, needsOneStep } : undefined;
}

/** Where the loop writes memory that outlives it. */
function updatesIn(module: Module, func: Func, loop: Loop): Location[] {
  const memory = memoryOf(module, func);
  const inLoop = new Set(allOps(loop));
  const outside = memory.accessesIn(func.body).filter(({ op }) => !inLoop.has(op));
  return memory
    .accessesIn(loop)
    .filter(
      ({ writes, place }) => writes && (!isPrivate(place) || outside.some((other) => other.place.root === place.root)),
    )
    .map(({ op }) => op.location);
}

/** Whether it holds in any of the threads that decide together when the loop ends. */
function inAnyThread(b: Builder, iteration: Iteration, holds: Operand): Operand {
  const steering = [...steeringOf(iteration)].flatMap((each) => iteration.definerOf(each) ?? []);
  const sharesFlag = steering.some((op) => op.kind === 'load' && op.results.some(iteration.isOpaque));
  const meetings = (sharesFlag ? allOps(iteration.loop) : steering).filter(isCollective);
  const flag = b.convert(holds, INT);
  const isSet = (value: Operand) => b.binary('ne', value, int(0));
  if (meetings.some((op) => op.kind === 'barrier' && op.scope !== 'warp' && op.tileSize === undefined))
    return isSet(b.value({ kind: 'barrier', scope: 'block', reduce: 'or', operands: [flag] }, INT));
  const mask = meetings.find((op) => op.kind !== 'barrier' || op.scope === 'warp')?.operands[0];
  if (!mask) return holds;
  const lanes = [...closure([mask], iteration.inputsOf)].some(iteration.varies)
    ? b.value({ kind: 'vote', mode: 'active' }, mask.type)
    : at(evaluate(b, iteration, [mask]), 0);
  return isSet(b.value({ kind: 'vote', mode: 'any', operands: [lanes, flag] }, INT));
}

export function addWarmStartTrap(
  b: Builder,
  iteration: Iteration,
  { direct, indirect, needsOneStep }: WarmStart,
): void {
  const exits = [...direct, ...indirect];
  const loop = watchingProgress(b, iteration, iteration.loop, exits);
  const stops = addWatchedLoop(b, iteration, loop, exits);
  const [made = int(0), ...wereFar] = loop.results.slice(iteration.loop.results.length);
  const any = (flags: readonly Operand[]) => flags.reduce(b.or, FALSE);
  const fails = (stopped: Operand, own: readonly Exit[], wasFar: () => Operand) =>
    b.and(
      stopped,
      needsOneStep ? b.binary('le', made, int(Number(own.some(({ isInBody }) => isInBody)))) : b.not(wasFar()),
    );
  const failures = direct.map((exit, i) => fails(at(stops, i), [exit], () => at(wereFar, i)));
  if (indirect.length > 0) {
    const wasFar = () => inAnyThread(b, iteration, any(wereFar.slice(direct.length)));
    failures.push(fails(any(stops.slice(direct.length)), indirect, wasFar));
  }
  trapOnWarmStart(b, loop, any(failures));
}
