import {
  dependents,
  enclosing,
  isPure,
  isRepeatable,
  memoryOf,
  overlaps,
  positionsIn,
  type Access,
} from '@kerngrad/analysis';
import { allOps, lookup, mapOps, operandOf, partsOf, regionOf } from '@kerngrad/ir';
import type { Func, Module, Op, Sweep } from '@kerngrad/ir';

/** The stores of a loop to memory, such as a tile, whose same cells every iteration fills before it reads any. */
function rewritingStores(module: Module, func: Func, sweep: Sweep): Op[] {
  const memory = memoryOf(module, func);
  const positions = positionsIn(func);
  const { states, test, forwardBody } = partsOf(sweep);
  const accesses = [...memory.accessesIn(test), ...memory.accessesIn(forwardBody)];
  if (!accesses.some(({ writes }) => writes)) return [];
  const changing = dependents(
    forwardBody,
    states,
    (op) => op.kind !== 'alloc' && !isPure(op) && !isRepeatable(op, memory),
  );
  const within = (op: Op) => {
    const chain = enclosing(func, op).map((outer) => outer.op);
    return chain.slice(0, chain.indexOf(sweep));
  };
  const steersAlike = (op: Op) =>
    !(op.kind === 'if' ? op.operands : regionOf(op).yields).some((each) => changing.has(each));
  const hitsSameCells = ({ op }: Access) =>
    op.kind === 'store' && !changing.has(operandOf(op)) && within(op).every(steersAlike);
  const precedes = (write: Access, read: Access) =>
    lookup(positions, write.op).start < lookup(positions, read.op).start &&
    !within(write.op).some((op) => op.kind === 'loop' && within(read.op).includes(op));

  const isFresh = (write: Access) =>
    hitsSameCells(write) &&
    accesses.every((read) => !read.reads || !overlaps(read.place, write.place) || precedes(write, read));
  const stale = accesses.filter((access) => access.writes && !isFresh(access));
  const isRewritten = (op: Op) =>
    memory.accessesOf(op).every(({ place }) => !stale.some((other) => other.place.root === place.root));
  return allOps(forwardBody).filter((op) => op.kind === 'store' && isRewritten(op));
}

/**
 * Marks the memory that a replayed iteration recomputes by itself, so that no earlier iteration's contents are stored.
 */
export function markRewrittenMemory(module: Module, func: Func): Func {
  const stores = new Set(
    allOps(func.body).flatMap((op) => (op.kind === 'sweep' ? rewritingStores(module, func, op) : [])),
  );
  if (stores.size === 0) return func;
  return {
    ...func,
    body: mapOps(func.body, (op, original) =>
      op.kind === 'store' && stores.has(original) ? { ...op, rewritten: true } : op,
    ),
  };
}
