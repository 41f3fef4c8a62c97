/** Threads that wait for each other by way of memory, with locks and flags, and not at barriers. */
import { allOps, at, contains, operandOf, regionOf } from '@kerngrad/ir';
import type { AtomicOperation, Func, Module, Op } from '@kerngrad/ir';
import { cachedInModule } from './cache';
import { enclosing } from './dependence';
import { isBlockBarrier, isPoll, memoryOf } from './effects';
import { isExternal, overlaps } from './places';
import { dependents } from './uniformity';

function steers(loop: Op, poll: Op): boolean {
  const reached = dependents({ ops: [loop], yields: [] }, poll.results, () => false);
  return regionOf(loop).yields.some((test) => reached.has(test));
}

/** Each loop without a barrier whose end depends on what it polls, with the operation that polls. */
export const pollingLoopsIn = cachedInModule((module, func): { loop: Op; poll: Op }[] =>
  allOps(func.body)
    .filter((op) => isPoll(module, func, op))
    .flatMap((poll) =>
      enclosing(func, poll).flatMap(({ op: loop }) =>
        loop.kind === 'loop' && !contains(loop, isBlockBarrier) && steers(loop, poll) ? [{ loop, poll }] : [],
      ),
    ),
);

/** What other threads of the block may be running meanwhile: `op` and the code around it, up to the nearest barriers. */
function codeBeside(func: Func, op: Op): Op[] {
  const chain = enclosing(func, op);
  function towards(order: (ops: readonly Op[]) => readonly Op[]): Op[] {
    const found: Op[] = [];
    function meetsBarrier(ops: readonly Op[]): boolean {
      const end = ops.findIndex(isBlockBarrier);
      found.push(...(end < 0 ? ops : ops.slice(0, end)));
      return end >= 0;
    }
    let inner = op;
    for (const { op: outer, region } of chain) {
      const ops = order(at(outer.regions, region).ops);
      if (meetsBarrier(ops.slice(ops.indexOf(inner) + 1))) return found;
      // The next iteration, or the other branch.
      if (outer.kind === 'loop') meetsBarrier(ops);
      else found.push(outer);
      inner = outer;
    }
    const ops = order(func.body.ops);
    meetsBarrier(ops.slice(ops.indexOf(inner) + 1));
    return found;
  }
  return [op, ...towards((ops) => ops), ...towards((ops) => ops.toReversed())];
}

const STEPS: readonly AtomicOperation[] = ['add', 'sub', 'increment', 'decrement'];

/** A counter's step needs no other thread's help. Nor does a swap that goes on to another value or another slot. */
function makesProgress(loop: Op, poll: Op): boolean {
  if (poll.kind !== 'atomic') return false;
  const argument = operandOf(poll, 1);
  if (STEPS.includes(poll.operation)) return argument.kind !== 'constant' || Number(argument.value) !== 0;
  const changing = dependents({ ops: [loop], yields: [] }, loop.params, ({ kind }) => kind === 'load');
  return poll.operation === 'compare-exchange' && [operandOf(poll), argument].some((each) => changing.has(each));
}

/** The polling loops that may be waiting for another thread of the same launch. */
export function waitsIn(module: Module, func: Func): { loop: Op; poll: Op }[] {
  const memory = memoryOf(module, func);
  return pollingLoopsIn(module, func).filter(
    ({ loop, poll }) =>
      !makesProgress(loop, poll) &&
      memory
        .accessesOf(poll)
        .some(({ place }) =>
          (isExternal(place) ? func.body.ops : codeBeside(func, loop))
            .flatMap((op) => memory.accessesIn(op))
            .some((other) => other.writes && overlaps(other.place, place)),
        ),
  );
}
