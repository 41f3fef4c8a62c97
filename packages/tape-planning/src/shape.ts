import type { TapePlace } from '@kerngrad/pipeline';
import type { Contents } from './contents';
import { rowBytes } from './slots';

const RUN_NUMBER_BYTES = 4;

/**
 * The part of a tape's bytes that goes to records, and the most of each kind of slot. More would save little replay,
 * and every thread's storage is reserved on the device.
 */
const SPLITS = {
  store: { part: 7 / 8, records: Infinity, checkpoints: 128 },
  checkpoint: { part: 1 / 2, records: 32, checkpoints: 256 },
  balanced: { part: 1 / 2, records: 256, checkpoints: 128 },
} as const;

/**
 * A loop is reversed in runs of `records` iterations. Each run is replayed from a checkpoint, unless it is the only
 * one.
 */
export interface TapeShape {
  /** Infinity if they are empty or global. */
  readonly records: number;
  readonly checkpoints: number;
  readonly isGlobal: boolean;
  readonly recordBytes: number;
  /** Of the slots, without what the save strategies take beside them. */
  readonly bytes: number;
}

/** The tape of a sweep that may take `share` bytes beyond the slots that it must have. */
export function shapeTape(contents: Contents, share: number, place: TapePlace): TapeShape {
  const { sweep, bound, states, recorded, computed, memory } = contents;
  const memoryBytes = memory.reduce((total, { saveStrategy }) => total + saveStrategy.slotBytes, 0);
  const recordBytes = rowBytes(recorded) + rowBytes(computed) + memoryBytes;
  const checkpointBytes = rowBytes(states) + memoryBytes + RUN_NUMBER_BYTES;
  const whole = { checkpoints: 0, isGlobal: false, recordBytes };

  if (!memory.some(({ saveStrategy }) => saveStrategy.mayFallShort)) {
    if (recordBytes === 0) return { ...whole, records: Infinity, bytes: 0 };
    if (sweep.strategy !== 'checkpoint' && (bound - 1) * recordBytes <= share)
      return { ...whole, records: bound, bytes: bound * recordBytes };
    if (sweep.strategy === 'store' && place === 'global')
      return { ...whole, isGlobal: true, records: Infinity, bytes: 0 };
  }

  const split = SPLITS[sweep.strategy === 'store' || sweep.strategy === 'checkpoint' ? sweep.strategy : 'balanced'];
  const fitting = (budget: number, bytes: number) => 1 + Math.floor(budget / Math.max(1, bytes));
  const longest = sweep.strategy === 'checkpoint' ? Math.ceil(Math.sqrt(bound)) : bound;
  const records = Math.min(fitting(share * split.part, recordBytes), split.records, longest);
  const left = share - (records - 1) * recordBytes;
  // Runs can be shorter than planned where slots fall short, so a bound does not limit their number.
  const runs = memory.some(({ saveStrategy }) => saveStrategy.mayFallShort) ? bound : Math.ceil(bound / records);
  const checkpoints = Math.min(fitting(left, checkpointBytes), split.checkpoints, runs);
  return { ...whole, records, checkpoints, bytes: records * recordBytes + checkpoints * checkpointBytes };
}

export const slotCount = ({ records, checkpoints }: TapeShape): number => records + checkpoints;

/** All the per-thread storage of a tape. */
export const tapeBytes = ({ memory }: Contents, shape: TapeShape, share: number): number =>
  memory.reduce((total, { saveStrategy }) => total + saveStrategy.ownBytes(slotCount(shape), share), shape.bytes);
