// A companion lays copies of its primal's dynamic shared memory end to end.
import type { Builder } from './builder';
import { roundedUp } from './host';
import type { Func } from './module';
import type { Op } from './ops';
import { contains } from './traverse';
import { UNSIGNED } from './types';
import { constant, type Operand } from './values';

export const SHARED_COPY_ALIGNMENT = 16;

export const isDoubled = (op: Op): boolean => op.kind === 'alloc' && op.doubled === true;

/** The most copies that a companion has. An adjoint of 16-bit numbers counts twice. */
export function sharedCopiesIn({ companion, body }: Func): number {
  const { order, width = 1, batch } = companion ?? {};
  const primals = order === 2 ? 2 : 1;
  const shadows = order ?? width;
  return (primals + shadows * (contains(body, isDoubled) ? 2 : 1)) * (batch?.size ?? 1);
}

/** The bytes that a companion's copies take, given the primal's. */
export const bytesOfSharedCopies = (b: Builder, func: Func, primalBytes: Operand): Operand =>
  b.binary('mul', constant(UNSIGNED, sharedCopiesIn(func)), roundedUp(b, primalBytes, SHARED_COPY_ALIGNMENT));
