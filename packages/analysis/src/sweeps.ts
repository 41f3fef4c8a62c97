import { partsOf } from '@kerngrad/ir';
import type { Op, Sweep } from '@kerngrad/ir';
import type { Access, Memory } from './effects';
import { definitionsInside } from './invariance';

export const isRewritten = ({ op }: Access): boolean => op.kind === 'store' && op.rewritten === true;

/** Whether an access is of an object that exists before `op` and after it. */
export const outlives = (op: Op, { place }: Access): boolean => !definitionsInside(op).has(place.root.value);

/** The writes by which one trip of a sweep's loop passes memory on to the next. */
export const stateWritesOf = (memory: Memory, sweep: Sweep): Access[] =>
  memory
    .accessesIn(partsOf(sweep).advance)
    .filter((access) => access.writes && outlives(sweep, access) && !isRewritten(access));
