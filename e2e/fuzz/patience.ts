import { Script, createContext } from 'node:vm';

/** Only a hang takes this long. */
const PATIENCE_MS = 60_000;

const context = createContext();
const doWork = new Script('work()');

/** Throws if the work does not end. Only the `vm` module can interrupt code that never yields. */
export const unlessItHangs = <T>(work: () => T): T =>
  doWork.runInContext(Object.assign(context, { work }), { timeout: PATIENCE_MS, displayErrors: false }) as T;

export const firstLinesOf = (error: unknown): string =>
  String(error instanceof Error ? error.stack : error)
    .split('\n', 6)
    .join('\n');
