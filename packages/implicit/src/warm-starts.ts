/**
 * An iteration whose unknowns are in memory, or spread over threads, has no equation that we can read. As it runs its
 * derivative converges with it, but not if it starts at the solution. That traps.
 */
import { isPrivate, memoryOf } from '@kerngrad/analysis';
import { allOps, askIfActive, at, int, isFloat, operandOf, shortPlace } from '@kerngrad/ir';
import type { Builder, Func, Loop, Module, Op } from '@kerngrad/ir';
import { addWatchedLoop, exitsOf, indirectExitsOf, type Exit } from './exits';
import { countingIterations, dividesByVarying, termsOf } from './series';
import type { Iteration } from './iteration';

/** The exits on a tolerance that leave such a loop without a derivative, if they are taken at once. */
export function prematureExitsOf(module: Module, func: Func, start: Loop, iteration: Iteration): Exit[] {
  const direct = exitsOf(func, iteration);
  const exits = direct.length > 0 ? direct : indirectExitsOf(iteration, { mayFreeze: false });
  if (exits.length === 0) return [];
  const memory = memoryOf(module, func);
  const inLoop = new Set(allOps(start));
  const outside = memory.accessesIn(func.body).filter(({ op }) => !inLoop.has(op));
  const updates = memory
    .accessesIn(start)
    .filter(
      ({ writes, place }) => writes && (!isPrivate(place) || outside.some((other) => other.place.root === place.root)),
    )
    .map(({ op }) => op.location);
  const ops = allOps(iteration.loop);
  const isNewton = ops.some((op) => dividesByVarying(iteration, op));
  const isUpdate = (op: Op) =>
    (op.kind === 'store' || op.kind === 'accumulate') &&
    isFloat(operandOf(op, 1).type) &&
    updates.includes(op.location);

  // A running product, such as the light along a ray, is no residual.
  const products = termsOf(iteration).flatMap(({ param, update, next }) => [param, update, next]);

  function isPremature({ condition, tests, isInBody }: Exit): boolean {
    const residuals = tests.filter(({ isTwoSided, isExact }) => isTwoSided && !isExact).flatMap(({ values }) => values);
    if (residuals.some((each) => products.includes(each))) return false;
    const causes = [...iteration.causesOf(residuals)];
    if (!causes.some((each) => isFloat(each.type) && iteration.isOpaque(each))) return false;
    // One Newton step has the root's derivative.
    const later = ops.slice(ops.findIndex((op) => op === iteration.definerOf(condition)));
    const followsStep =
      isInBody &&
      !later.some(isUpdate) &&
      !iteration.floats.some(({ next }) =>
        later.some((op) => op === iteration.definerOf(next) && op.kind !== 'convert'),
      );
    return !(isNewton && followsStep);
  }
  return exits.filter(isPremature);
}

export function addWarmStartTrap(b: Builder, iteration: Iteration, exits: readonly Exit[]): void {
  const loop = countingIterations(b, iteration.loop);
  const stopped = addWatchedLoop(b, iteration, loop, exits);
  const isAtOnce = b.binary('le', at(loop.results, -1), int(Number(exits.some(({ isInBody }) => isInBody))));
  const message =
    `kerngrad: the iteration at ${shortPlace(loop.location)} began within its tolerance, so its derivative has not converged: ` +
    'give it a least number of iterations, or mark it #pragma kerngrad no-root to differentiate it as it ran';
  b.when(b.and(askIfActive(b), b.and(stopped, isAtOnce)), () => b.add({ kind: 'trap', message }));
}
