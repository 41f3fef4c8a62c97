import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export interface Finished {
  readonly ok: boolean;
  /** Standard output and error, interleaved. */
  readonly output: string;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Kills a child with everything that it started, such as a compiler's stages. */
export function killGroup(child: ChildProcess): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It ended just now.
  }
}

/** A temporary folder and the processes that use it. Closing it, or an interrupt, removes both. */
export class TempFolder {
  readonly folder = mkdtempSync(join(tmpdir(), 'kerngrad-'));
  readonly #children = new Set<ChildProcess>();
  #names = 0;

  constructor() {
    for (const signal of SIGNALS) process.on(signal, this.#interrupt);
    process.on('exit', this.close);
  }

  readonly close = (): void => {
    for (const signal of SIGNALS) process.off(signal, this.#interrupt);
    process.off('exit', this.close);
    this.#children.forEach(killGroup);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };

  readonly #interrupt = (signal: NodeJS.Signals): void => {
    this.close();
    process.kill(process.pid, signal);
  };

  /** A path that nothing else has, so deep that `#include "../name"` finds no stranger's file in the shared folder. */
  freshPath(stem: string): string {
    return join(this.folder, 'a/'.repeat(8), `${stem}-${++this.#names}`);
  }

  write(path: string, contents: string | Uint8Array): string {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
    return path;
  }

  /** A plain name for a user's folder. nvcc hands its arguments to a shell, which would run a name with backquotes. */
  linkTo(folder: string): string {
    const link = join(this.folder, `folder-${++this.#names}`);
    symlinkSync(folder, link, 'junction');
    return link;
  }

  start(command: string, args: readonly string[], stdio: StdioOptions): ChildProcess {
    const child = spawn(command, args, { stdio, detached: true, env: { ...process.env, TMPDIR: this.folder } });
    this.#children.add(child);
    return child.on('close', () => this.#children.delete(child));
  }

  /** Waits until the processes that are running now have ended. */
  async idle(): Promise<void> {
    await Promise.all(Array.from(this.#children, (child) => once(child, 'close')));
  }

  /** Runs a command to its end. One that is not installed fails like any other. */
  run(command: string, args: readonly string[]): Promise<Finished> {
    return new Promise((resolve) => {
      const child = this.start(command, args, ['ignore', 'pipe', 'pipe']);
      const chunks: Buffer[] = [];
      for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk: Buffer) => chunks.push(chunk));
      child.on('error', (error) => resolve({ ok: false, output: error.message }));
      child.on('close', (status) => resolve({ ok: status === 0, output: Buffer.concat(chunks).toString() }));
    });
  }
}

export async function withTempFolder<T>(use: (tempFolder: TempFolder) => Promise<T>): Promise<T> {
  const tempFolder = new TempFolder();
  try {
    return await use(tempFolder);
  } finally {
    tempFolder.close();
  }
}
