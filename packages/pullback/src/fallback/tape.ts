import { at, greaterOf, lesserOf, roundedUp, size, volumeOf } from '@kerngrad/ir';
import type { Operand, Region } from '@kerngrad/ir';
import type { Call } from '../call';

/**
 * For a loop that the host cannot count, the threads share this many iterations for each element of the longest array,
 * and at least `MIN_GUESS` as far as `MIN_GUESS_BYTES` hold them. That is beyond what fits in their own memory.
 */
const GUESS_PER_ELEMENT = 4;
const MIN_GUESS = 1 << 20;
const MIN_GUESS_BYTES = 1 << 28;

/** A log counts its entries in an int. */
const MAX_ENTRIES = 2 ** 31 - 1;

/** The bytes of the undo logs that have no small bound. `evaluate` computes a region in the adjoint's parameters. */
export function tapeBytesFor(call: Call, evaluate: (region: Region) => readonly Operand[]): Operand {
  const { b, adjoint, data, given, target, lengthOf } = call;
  const { tapeEntryBytes = 0 } = adjoint.companion ?? {};
  const bound = adjoint.params.find(({ tape }) => tape === 'bytes')?.onHost;
  if (!bound) return size(0);
  const inBlock = roundedUp(b, volumeOf(b, given.block), target.warpSize);
  const threads = b.binary('mul', volumeOf(b, given.grid), inBlock, 'threads');
  const guessedInAll = data
    .filter(({ kind }) => kind === 'array')
    .map((datum) => b.binary('mul', lengthOf(datum), size(GUESS_PER_ELEMENT)))
    .reduce<Operand>((most, each) => greaterOf(b, most, each, 'guessed'), size(0));
  const counts = evaluate(bound);
  const share = (total: Operand) => b.binary('div', total, greaterOf(b, threads, size(1)));
  const entriesFor = (iterations: Operand) => b.binary('mul', at(counts, 1), share(iterations));
  // The count of an iteration's entries includes the loops round it, so it can be large.
  const least = lesserOf(
    b,
    entriesFor(size(MIN_GUESS)),
    share(size(Math.floor(MIN_GUESS_BYTES / (tapeEntryBytes || 1)))),
  );
  const wanted = b.binary('add', at(counts, 0), greaterOf(b, entriesFor(guessedInAll), least), 'entries');
  const entries = lesserOf(b, wanted, size(MAX_ENTRIES), 'entries');
  return b.binary('mul', b.binary('mul', threads, entries), size(tapeEntryBytes), 'tape_bytes');
}
