import type { Root } from '@kerngrad/analysis';
import {
  INT,
  UNSIGNED,
  alignmentOf,
  at,
  int,
  newValue,
  pointee,
  pointerTo,
  scalar,
  sizeOf,
  threadCount,
  threadRank,
} from '@kerngrad/ir';
import type { Builder, Func, Location, Operand, Type } from '@kerngrad/ir';
import type { SaveStrategy } from './save-strategy';
import { LOCAL_OVERFLOW, localSlots, trapUnless } from './slots';

const WORD_BYTES = sizeOf(UNSIGNED);

/** The primal's part of a shared array. A dynamic one's shadow follows it, after padding. */
export const sharedBytesOf = (func: Func, root: Root): Operand =>
  root.space === 'shared'
    ? int(sizeOf(pointee(root.value)))
    : at(
        func.params.filter(({ name }) => name === 'shared_bytes'),
        -1,
      ).value;

/** The widest integer, up to a word, that the array can be read as. */
function unitOf(root: Root): Type {
  const alignment = root.space === 'shared' ? alignmentOf(pointee(root.value)) : WORD_BYTES;
  return alignment >= WORD_BYTES ? UNSIGNED : scalar(alignment === 2 ? 'unsigned short' : 'unsigned char');
}

const dividedUp = (b: Builder, count: Operand, by: Operand, name?: string) =>
  b.binary('div', b.binary('add', count, b.binary('sub', by, int(1))), by, name);

/**
 * Keeps whole copies of shared arrays, of which each thread holds an equal part. All threads of the block must save
 * and load together, between barriers. Small blocks have larger parts, and so room for fewer copies.
 */
export function sharedSnapshotStrategy(func: Func, roots: readonly Root[], loop: Location): SaveStrategy {
  const mostWords = roots.reduce(
    (total, root) => total + (root.space === 'shared' ? sizeOf(pointee(root.value)) / sizeOf(unitOf(root)) : Infinity),
    0,
  );
  const wordsIn = (count: number, share: number) =>
    Math.max(1, Math.min(count * mostWords, Math.floor(share / WORD_BYTES)));
  return {
    choice: 'block snapshot',
    reason: 'no one thread owns each cell that the iterations write, so each keeps a part of it',
    slotBytes: 0,
    ownBytes: (count, share) => WORD_BYTES * wordsIn(count, share),
    mayFallShort: true,
    declare(b, { count, share }) {
      const words = wordsIn(count, share);
      const word = localSlots(b, words)(UNSIGNED, `${at(roots, 0).value.name ?? 'shared'}_tape`);
      const rank = threadRank(b);
      const threads = threadCount(b);
      let perSlot: Operand = int(0);
      const parts = roots.map((root) => {
        const unit = unitOf(root);
        const units = dividedUp(b, b.convert(sharedBytesOf(func, root), INT), int(sizeOf(unit)));
        const start = perSlot;
        perSlot = b.binary('add', perSlot, dividedUp(b, units, threads), 'words_per_slot');
        return { root, unit, units, start };
      });

      function forOwnUnits(slot: Operand, copy: (cell: Operand, kept: Operand) => unknown): void {
        for (const { root, unit, units, start } of parts) {
          const first = b.convert(root.value, pointerTo(unit));
          const i = newValue(INT, 'i');
          const place = newValue(INT, 'word');
          b.loop(
            [i, place],
            [rank, b.binary('add', b.binary('mul', slot, perSlot), start)],
            () => b.binary('lt', i, units),
            () => {
              copy(b.offset(first, i), word(place));
              return [b.binary('add', i, threads, i.name), b.binary('add', place, int(1), place.name)];
            },
          );
        }
      }
      const move = (to: Operand, from: Operand) => b.store(to, b.convert(b.load(from), pointee(to)));
      const usable = b.binary('div', int(words), b.math('max', [perSlot, int(1)], INT), 'slots');
      return {
        usable,
        // A tape needs one slot for a checkpoint and one for a record.
        begin: () => trapUnless(b, b.binary('ge', usable, int(Math.min(count, 2))), loop, LOCAL_OVERFLOW),
        save: (slot) => forOwnUnits(slot, (cell, kept) => move(kept, cell)),
        load: (slot) => forOwnUnits(slot, move),
      };
    },
  };
}
