import { accessesByRoot, definitionsIn, enclosing, isBlockBarrier, positionsIn, tripBound } from '@kerngrad/analysis';
import type { Access, Root } from '@kerngrad/analysis';
import { functionById, lookup, outlineOf } from '@kerngrad/ir';
import type { Func, Module, Op } from '@kerngrad/ir';
import { isAtomicWrite } from './choose-keepers';

/** A write that runs no more often than this is cheap to undo. */
const FEW_TIMES = 16;

const readsContents = ({ op, reads }: Access) =>
  op.kind !== 'atomic' && (reads || (op.kind === 'accumulate' && op.sharing === 'plain'));

const isUpdatedInPlace = (accesses: readonly Access[]) =>
  accesses.some(
    (read, i) =>
      readsContents(read) &&
      (i === 0 || accesses.slice(i + 1).some(({ writes, pointer }) => writes && pointer === read.pointer)),
  );

/** Whether the primal adds to an element that no earlier store can be trusted to have assigned. */
function addsToUnassigned(primal: Func, accesses: readonly Access[]): boolean {
  const hasBarriers = outlineOf(primal.body).some(isBlockBarrier);
  const assigns = ({ op, pointer }: Access, target: Access) =>
    op.kind === 'store' &&
    (hasBarriers || pointer === target.pointer || enclosing(primal, op).some((outer) => outer.op.kind === 'loop'));
  const adds = (access: Access) => access.op.kind === 'accumulate' && readsContents(access);
  return accesses.some((access, i) => adds(access) && !accesses.slice(0, i).some((each) => assigns(each, access)));
}

/** The adjoint has lost the reads that it does not need, and they are evidence too. */
function primalAccesses(module: Module, { companion }: Func, { name, space }: Root): readonly Access[] {
  const all = companion?.public ? accessesByRoot(module, functionById(module, companion.primal)) : [];
  return [...all].find(([root]) => root.name === name && root.space === space)?.[1] ?? [];
}

/**
 * Whether a write may change what the caller passed in, which an adjoint has to leave as it found it. The alternative
 * is scratch, which the primal assigns before it reads it. Elements cannot be told apart in general, so a write is undone
 * on suspicion where that is cheap, and otherwise only on evidence.
 */
export function mayChangeInput(module: Module, func: Func, write: Access): boolean {
  // Integer atomics hand out tickets and places. They cannot be undone, and no derivative is about them.
  if (write.op.kind === 'atomic') return false;
  const own = accessesByRoot(module, func).get(write.place.root) ?? [];
  const positionOf = (op: Op) => lookup(positionsIn(func), op);
  const inPrimal = primalAccesses(module, func, write.place.root);
  const isEvident =
    [own, inPrimal].some(isUpdatedInPlace) ||
    (inPrimal.length > 0 && addsToUnassigned(functionById(module, func.companion?.primal ?? func.id), inPrimal));

  if (isAtomicWrite(write)) {
    const { start } = positionOf(write.op);
    const barriers = outlineOf(func.body).filter((op) => isBlockBarrier(op) && positionOf(op).start < start);
    const prepares = ({ op, pointer }: Access) =>
      op.kind === 'store' &&
      (pointer === write.pointer
        ? positionOf(op).start < start
        : barriers.some((barrier) => positionOf(op).start < positionOf(barrier).start));
    return isEvident || !own.some(prepares);
  }

  const loops = enclosing(func, write.op).flatMap(({ op }) => (op.kind === 'if' ? [] : op));
  const times = loops.reduce((total, loop) => total * (tripBound(loop, definitionsIn(func)) ?? Infinity), 1);
  const { end } = positionOf(loops.at(-1) ?? write.op);
  const lastWrite = inPrimal.findLastIndex(({ writes }) => writes);
  const isSuspect =
    own.some((read) => readsContents(read) && positionOf(read.op).start <= end) ||
    inPrimal.slice(0, lastWrite + 1).some(readsContents);
  return isEvident || (times <= FEW_TIMES && isSuspect);
}
