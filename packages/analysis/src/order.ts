// What the hardware decides in a launch, and an adjoint therefore cannot find out by running the kernel again.
import { allOps, isInteger, resultOf } from '@kerngrad/ir';
import type { Func, Op } from '@kerngrad/ir';
import { usesIn } from './values';

/** The atomics whose results are used. */
export const racesIn = (func: Func): Op[] =>
  allOps(func.body).filter((op) => op.kind === 'atomic' && op.results.some((result) => usesIn(func).has(result)));

/** What a pullback's forward records: integers that atomics return, and then also which lanes happened to be together. */
export function recordedIn(func: Func): Op[] {
  const races = racesIn(func).filter((op) => isInteger(resultOf(op).type));
  const masks = allOps(func.body).filter((op) => op.kind === 'vote' && op.mode === 'active');
  return races.length > 0 ? [...races, ...masks] : [];
}
