import { DEREFERENCE, memoryOf, type Place } from '@kerngrad/analysis';
import { mapOps, operandOf, withDecisions } from '@kerngrad/ir';
import type { Decision, Func, Module, Operand } from '@kerngrad/ir';

import { decisionsFor } from './loops';

const CHOICES = {
  plain: { choice: 'plain', reason: 'it belongs to one thread' },
  warp: { choice: 'warp sum', reason: 'the lanes of a warp share the address' },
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

/** Decides how each remaining addition and each taking of a seed is made safe. */
export function chooseSharing(module: Module, func: Func, isCommon: (operand: Operand) => boolean): Func {
  const memory = memoryOf(module, func);
  const decisions: Decision[] = [];
  const body = mapOps(func.body, (op) => {
    if ((op.kind !== 'accumulate' && op.kind !== 'take') || op.sharing !== 'open') return op;
    const address = operandOf(op);
    const isOwn = memory.placesOf(address).every((place) => isThreadsOwn(func, place));
    const sharing = isOwn ? 'plain' : op.kind === 'accumulate' && isCommon(address) ? 'warp' : 'atomic';
    if (op.kind === 'accumulate') decisions.push(...decisionsFor(module, func, [op], CHOICES[sharing]));
    return { ...op, sharing };
  });
  return withDecisions({ ...func, body }, decisions);
}
