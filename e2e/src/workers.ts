/** Generating code and comparing large arrays keep a core busy, so a machine with many gets a process for each. */
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';

const SHARE = 'KERNGRAD_E2E_SHARE';

export interface Share {
  readonly index: number;
  readonly count: number;
}

/** This process's part of the work, if it is a worker. */
export const share = process.env[SHARE] === undefined ? undefined : (JSON.parse(process.env[SHARE]) as Share);

if (share) process.on('disconnect', () => process.exit());

/** Runs this program again, with the same arguments, `count` times. */
export const startWorkers = (count: number): ChildProcess[] =>
  Array.from({ length: count }, (_, index) =>
    fork(process.argv[1] ?? '', process.argv.slice(2), {
      env: { ...process.env, [SHARE]: JSON.stringify({ index, count }) },
      serialization: 'advanced',
    }),
  );

/** A worker's next message, or nothing if it has ended. */
export async function nextMessage<T>(worker: ChildProcess): Promise<T | undefined> {
  if (!worker.connected) return undefined;
  const [message] = await Promise.race([once(worker, 'message'), once(worker, 'disconnect')]);
  return message as T | undefined;
}

export const tellParent = (message: unknown): Promise<unknown> =>
  new Promise((resolve) => process.send?.(message, undefined, {}, resolve));
