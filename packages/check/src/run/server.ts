import type { ChildProcess } from 'node:child_process';
import { Readable } from 'node:stream';
import { at, invariant } from '@kerngrad/ir';
import { killGroup, type TempFolder } from './temp-folder';

/** A program that could not be built, or a launch that did not end well. */
export class RunFailure extends Error {
  constructor(
    readonly kind: 'build' | 'stop' | 'hang',
    message: string,
  ) {
    super(message);
  }
}

export const words = (values: readonly (number | bigint | boolean)[]) =>
  new Uint8Array(BigUint64Array.from(values, BigInt).buffer);

export const SETUP_SECONDS = 60;
const TICKS_A_SECOND = 10;
const KEPT_OUTPUT = 2000;

/**
 * A process that reads requests from its standard input, and answers on its fourth stream. It starts on the first request,
 * and again after one has ended it.
 */
export class Server {
  #child: ChildProcess | undefined;

  constructor(
    readonly tempFolder: TempFolder,
    readonly executable: string,
    readonly args: readonly string[] = [],
  ) {}

  stop(): void {
    this.#child?.stdin?.end();
    this.#child = undefined;
  }

  /** Sends a request and reads a reply of parts whose sizes are known. */
  async ask(request: readonly Uint8Array[], sizes: readonly number[], seconds: number): Promise<Buffer[]> {
    // Starting, which creates a context on a GPU, is not the launch's own time.
    const limit = seconds + (this.#child ? 0 : Math.min(SETUP_SECONDS, 2 * seconds));
    const child = (this.#child ??= this.#start());
    const listening = new AbortController();
    try {
      return await new Promise((resolve, reject) => {
        const on = <T>(emitter: NodeJS.EventEmitter | null, event: string, listener: (value: T) => void) => {
          emitter?.on(event, listener);
          listening.signal.addEventListener('abort', () => emitter?.off(event, listener));
        };
        const fail = (failure: RunFailure) => {
          killGroup(child);
          this.#child = undefined;
          reject(failure);
        };
        let output = '';
        const keep = (chunk: Buffer) => (output = (output + chunk.toString()).slice(-KEPT_OUTPUT));
        on(child.stdout, 'data', keep);
        on(child.stderr, 'data', keep);
        on(child, 'error', (error: Error) => fail(new RunFailure('stop', `did not start: ${error.message}`)));
        on(child, 'close', () => fail(new RunFailure('stop', describeEnd(child, output))));
        on(replyStream(child), 'data', collector(sizes, resolve));
        // Counted in ticks, so that time in which this process was busy and read no reply is not held against the launch.
        let ticks = 0;
        const timer = setInterval(() => {
          if (++ticks >= TICKS_A_SECOND * limit) fail(new RunFailure('hang', `hangs: no result after ${seconds} s`));
        }, 1000 / TICKS_A_SECOND);
        listening.signal.addEventListener('abort', () => clearInterval(timer));
        child.stdin?.cork();
        for (const part of request) child.stdin?.write(part);
        child.stdin?.uncork();
      });
    } finally {
      listening.abort();
    }
  }

  #start(): ChildProcess {
    const child = this.tempFolder.start(this.executable, this.args, ['pipe', 'pipe', 'pipe', 'pipe']);
    // A broken pipe only means that the program ended, which its exit explains better.
    for (const stream of child.stdio) stream?.on('error', () => {});
    return child;
  }
}

function replyStream(child: ChildProcess): Readable {
  const stream = child.stdio[3];
  invariant(stream instanceof Readable, 'the harness has a reply pipe');
  return stream;
}

/** Cuts a stream's chunks into parts of the given sizes. Each part has its own aligned memory. */
function collector(sizes: readonly number[], done: (parts: Buffer[]) => void): (chunk: Buffer) => void {
  const parts = sizes.map((size) => Buffer.allocUnsafeSlow(size));
  let index = 0;
  let filled = 0;
  return (chunk) => {
    for (let used = 0; index < parts.length; index++, filled = 0) {
      const part = at(parts, index);
      const copied = chunk.copy(part, filled, used);
      used += copied;
      filled += copied;
      if (filled < part.length) return;
    }
    done(parts);
  };
}

function describeEnd(child: ChildProcess, output: string): string {
  const cause = child.signalCode === 'SIGILL' ? ', as on a misaligned access' : '';
  const how = child.signalCode ? `crashes with ${child.signalCode}${cause}` : 'stops';
  const said = output.trim().split('\n');
  // Every thread of a GPU may print the same message.
  return output.trim() ? `${how}: ${[...new Set(said)].slice(-5).join('\n')}` : how;
}
