/**
 * An adjoint clears the seed of each element that the primal assigns, so that an earlier write to the element, or the
 * same write by another thread, gets none. Seeds can be kept exactly where there is no such other write.
 */
import {
  DEREFERENCE,
  areExclusive,
  indicesIn,
  isPrefix,
  loopsAround,
  memoryOf,
  ownershipOf,
  positionsIn,
  positionsReadBy,
  type Access,
  type Ownership,
  type Place,
} from '@kerngrad/analysis';
import { at, isActive, lookup, mapOps, operandOf, refuse, shadowOf } from '@kerngrad/ir';
import type { Func, Module, Op } from '@kerngrad/ir';
import { launchGuard } from './launch-proofs';

const REMEDY = 'Leave out --keep-seeds, and pass a copy of the seeds.';

/** The name of the output that a place belongs to, if its seeds are to be kept. */
function keptOutputAt(func: Func, { root, path }: Place): string | undefined {
  const param = func.params.find(({ value }) => value === root.value);
  const name = root.space === 'global' ? root.name : (param?.shadow?.of ?? param?.name);
  const fields = path.filter((step) => step !== DEREFERENCE);
  const kept = func.params.flatMap(({ shadow }) => (shadow?.of === name ? (shadow?.kept ?? []) : []));
  return kept.some((each) => isPrefix(each, fields) || isPrefix(fields, each)) ? name : undefined;
}

/** The writes that have seeds, by the array that they go to. */
function writesByArray(module: Module, func: Func): Access[][] {
  const memory = memoryOf(module, func);
  const arrays: Access[][] = [];
  const arrayOf = ({ path }: Place) => path.slice(0, path.lastIndexOf(DEREFERENCE) + 1).join();
  for (const access of memory.accessesIn(func.body)) {
    const { op, place } = access;
    const name = keptOutputAt(func, place);
    if (name === undefined) continue;
    if (access.reads && op.results.some(isActive)) {
      refuse(
        op.location,
        `cannot keep the seeds of '${name}': it is read here, so its adjoint also collects a gradient`,
        `If '${name}' is only an input, name the real outputs in --of. ${REMEDY}`,
      );
    }
    if (!access.writes || !shadowOf(op)) continue;
    if (op.kind === 'store' && memory.accessesOf(op).some((other) => other.place.root !== place.root))
      refuse(op.location, `cannot keep the seeds of '${name}': this store may go to another array too`, REMEDY);
    const home = arrays.find(([first]) => first?.place.root === place.root && arrayOf(first.place) === arrayOf(place));
    if (home) home.push(access);
    else arrays.push([access]);
  }
  return arrays;
}

export function keepSeedsIn(module: Module, func: Func): Func {
  if (!func.params.some(({ shadow }) => shadow?.kept)) return func;
  const { indexOf, iterationOf } = indicesIn(module, func);
  const threads = positionsReadBy(module, func);

  const addressOf = (op: Op) => indexOf(operandOf(op)).key;
  const positionOf = (op: Op) => lookup(positionsIn(func), op).start;
  const loopsOf = (op: Op) => loopsAround(func, op);
  const carriesDerivative = (op: Op) => isActive(operandOf(op, 1));
  const mayFollow = (later: Op, earlier: Op) =>
    positionOf(later) >= positionOf(earlier) || loopsOf(later).some((loop) => loopsOf(earlier).includes(loop));

  /** A store that may lose another write's seed, and why. */
  function doubtAbout(writes: readonly Op[], proof: Ownership | undefined): [Op, string] | undefined {
    for (const store of writes.filter(({ kind }) => kind === 'store')) {
      if (!proof || !threads.every(proof.agreeOn))
        return [store, `several ${func.kind === 'kernel' ? 'threads' : 'stores'} may reach the same element`];
      if (!loopsOf(store).map(iterationOf).every(proof.agreeOn))
        return [store, 'several iterations of a loop may store to the same element'];
      const isOverwritten = (other: Op) =>
        positionOf(other) < positionOf(store) &&
        carriesDerivative(other) &&
        addressOf(other) === addressOf(store) &&
        !areExclusive(func, other, store);
      if (writes.some(isOverwritten)) return [store, 'this may overwrite what was written before'];
    }
    return undefined;
  }

  const arrays = writesByArray(module, func);
  const proofs: Ownership[] = [];
  for (const accesses of arrays) {
    const all = accesses.map(({ op }) => op);
    // A constant that is stored before any derivative hides nothing.
    const writes = all.filter((op) => all.some((other) => carriesDerivative(other) && mayFollow(op, other)));
    if (!writes.some(({ kind }) => kind === 'store')) continue;
    const proof = ownershipOf(module, func, writes);
    const [store, doubt] = doubtAbout(writes, proof) ?? [];
    if (store) {
      const name = keptOutputAt(func, at(accesses, 0).place);
      refuse(store.location, `cannot keep the seeds of '${name}': ${doubt}, and a seed must count only once`, REMEDY);
    }
    if (proof) proofs.push(proof);
  }

  const message = `kerngrad: ${func.name} cannot keep its seeds in this launch, where two stores might go to one element`;
  const kept = new Set(arrays.flat().map(({ op }) => op));
  const { ops, yields } = mapOps(func.body, (op) =>
    op.kind === 'store' && kept.has(op) ? { ...op, keepsSeed: true } : op,
  );
  return { ...func, body: { ops: [...launchGuard(func, proofs, message), ...ops], yields } };
}
