import { DEREFERENCE, blockUniformity, memoryOf, staticSharedBytes, type Place } from '@kerngrad/analysis';
import { mapOps, operandOf, withDecisions } from '@kerngrad/ir';
import type { Decision, Func, Module, Op, Operand, Target } from '@kerngrad/ir';
import { decisionsFor, isOpen } from './loops';
import { findOwnSums, paysToOwn } from './own-sums';

/** What `add_over_block` takes: a float and a double for each warp. */
const blockSumBytes = ({ maxBlockThreads, warpSize }: Target) => (maxBlockThreads / warpSize) * (4 + 8);

const CHOICES = {
  plain: { choice: 'plain', reason: 'it belongs to one thread' },
  owned: { choice: 'own element', reason: 'the index gives each element to one thread, which the launch confirms' },
  warp: { choice: 'warp sum', reason: 'the lanes of a warp share the address' },
  block: { choice: 'block sum', reason: 'every thread of a block adds to it once' },
  atomic: { choice: 'atomic', reason: 'other threads may add to the same place' },
};

/** Private arrays, and a device function's reference and by-value shadows, belong to one thread. */
function isThreadsOwn(func: Func, { root, path }: Place): boolean {
  const passing = func.params.find(({ value }) => value === root.value)?.passing;
  return (
    root.space === 'private' ||
    (func.kind === 'device' && (passing === 'reference' || passing === 'copy') && !path.includes(DEREFERENCE))
  );
}

/** A launch may ask for all the dynamic shared memory that the kernel's own arrays leave. */
const fitsBlockSums = (func: Func, target: Target) =>
  func.kind === 'kernel' &&
  !func.usesDynamicShared &&
  staticSharedBytes(func) + blockSumBytes(target) < target.staticSharedBytes;

/** Decides how each remaining addition and each taking of a seed is made safe. */
export function chooseSharing(
  module: Module,
  func: Func,
  isCommon: (operand: Operand) => boolean,
  target: Target,
): Func {
  const memory = memoryOf(module, func);
  const decisions: Decision[] = [];
  const forAllThreads = new Set(fitsBlockSums(func, target) ? func.body.ops : []);
  const isScattered = (op: Op) => isOpen(op) && !isCommon(operandOf(op));
  const areWanted = (sites: readonly Op[]) => sites.every(isScattered) && paysToOwn(module, func, sites);
  const owned = new Set(findOwnSums(module, func, areWanted).flatMap(({ sites }) => sites));
  const body = mapOps(func.body, (op) => {
    if ((op.kind !== 'accumulate' && op.kind !== 'take') || op.sharing !== 'open') return op;
    const address = operandOf(op);
    const isOwn = memory.placesOf(address).every((place) => isThreadsOwn(func, place));
    const byLanes = target.emulatesWarps && !target.hasSubgroups ? 'atomic' : 'warp';
    const together = forAllThreads.has(op) && blockUniformity(module, func)(address) ? 'block' : byLanes;
    const apart = owned.has(op) ? 'owned' : 'atomic';
    const sharing = isOwn ? 'plain' : op.kind === 'accumulate' && isCommon(address) ? together : apart;
    if (op.kind === 'accumulate') decisions.push(...decisionsFor(module, func, [op], CHOICES[sharing]));
    return { ...op, sharing };
  });
  return withDecisions({ ...func, body }, decisions);
}
