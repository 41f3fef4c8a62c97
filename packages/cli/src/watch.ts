import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inputs } from './files';
import { report, reportFailure } from './report';

/** Polling sees editors that save by renaming, and files that vanish and come back. */
const POLL_MILLISECONDS = 150;

function stamp(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : 'missing';
}

/** Runs `generate` now and after each change to a file that it read, until the process is interrupted. */
export async function watch(source: string, output: string, generate: () => Promise<void>): Promise<never> {
  const watched = new Set([source]);
  for (;;) {
    const before = new Map([...watched].map((path) => [path, stamp(path)]));
    inputs.clear();
    const failure = await generate().then(
      () => undefined,
      (error: unknown) => ({ error }),
    );
    for (const path of inputs.keys()) if (!before.has(path)) before.set(path, stamp(path));
    if (failure) reportFailure(failure.error);
    else report([{ severity: 'note', message: `wrote ${output}; watching for changes` }]);
    for (const path of before.keys()) watched.add(path);
    while ([...before].every(([path, old]) => stamp(path) === old)) await sleep(POLL_MILLISECONDS);
  }
}
