import { runInNewContext } from 'node:vm';

/** Only a hang takes this long. */
const PATIENCE_MS = 60_000;

/** Throws if the work does not end. Only the `vm` module can interrupt code that never yields. */
export const unlessItHangs = <T>(work: () => T): T =>
  runInNewContext('work()', { work }, { timeout: PATIENCE_MS, displayErrors: false }) as T;

export const firstLinesOf = (error: unknown): string =>
  String(error instanceof Error ? error.stack : error)
    .split('\n', 6)
    .join('\n');
