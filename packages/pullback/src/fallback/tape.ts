import { at, greaterOf, lesserOf, roundedUp, size, volumeOf } from '@kerngrad/ir';
import type { Operand, Region } from '@kerngrad/ir';
import type { Call } from '../call';

/**
 * For a loop whose iterations the host cannot count, the query allows this many in all threads together, and at least
 * `MIN_GUESS` in each.
 */
const GUESSED_IN_ALL = 1 << 22;
const MIN_GUESS = 64;

/** A log counts its entries in an int. */
const MAX_ENTRIES = 2 ** 31 - 1;

/** The bytes of the undo logs that have no small bound. `evaluate` computes a region in the adjoint's parameters. */
export function tapeBytesFor(
  { b, adjoint, given, target }: Call,
  evaluate: (region: Region) => readonly Operand[],
): Operand {
  const { tapeEntryBytes = 0 } = adjoint.companion ?? {};
  const bound = adjoint.params.find(({ tape }) => tape === 'bytes')?.onHost;
  if (tapeEntryBytes === 0 || !bound) return size(0);
  const threads = b.binary(
    'mul',
    volumeOf(b, given.grid),
    roundedUp(b, volumeOf(b, given.block), target.warpSize),
    'threads',
  );
  const guess = greaterOf(
    b,
    b.binary('div', size(GUESSED_IN_ALL), greaterOf(b, threads, size(1))),
    size(MIN_GUESS),
    'guess',
  );
  const counts = evaluate(bound);
  const entries = b.binary('add', at(counts, 0), b.binary('mul', at(counts, 1), guess));
  return b.binary(
    'mul',
    b.binary('mul', threads, lesserOf(b, entries, size(MAX_ENTRIES), 'entries')),
    size(tapeEntryBytes),
    'tape_bytes',
  );
}
