import type { ChildProcess } from 'node:child_process';
import { Readable } from 'node:stream';
import { at, invariant } from '@kerngrad/ir';
import { REQUEST } from './harness';
import { killGroup, type Finished, type TempFolder } from './temp-folder';

export type Extent = readonly [number, number, number];

export interface Shape {
  readonly grid: Extent;
  readonly block: Extent;
  readonly sharedBytes: number;
}

/** One piece of a launch's memory. */
export interface RawBuffer {
  /** One of `PLACE`, or `firstGlobal` plus a global's index. */
  readonly place: number;
  readonly bytes: number;
  /** Repeated until the buffer is full. */
  readonly contents: Uint8Array;
  /** The eight bytes that fill the zones on either side. */
  readonly guard: bigint;
  readonly wanted: boolean;
  /** Put back before each timed launch. */
  readonly refilled: boolean;
  /** How many bytes past a multiple of 256 it starts. */
  readonly shift?: number;
  /** Cleared within the time of each timed launch. */
  readonly cleared?: boolean | undefined;
}

/** A pointer to store: the buffer and offset that hold it, then those that it points at. */
export type RawLink = readonly [number, number, number, number];

export interface RawLaunch {
  readonly kernel: number;
  readonly shape: Shape;
  readonly descending: boolean;
  /** How many launches to time; 0 launches once, untimed. */
  readonly repeats: number;
  readonly buffers: readonly RawBuffer[];
  readonly links: readonly RawLink[];
  readonly timeoutSeconds: number;
  /** An error that a host function may give. */
  readonly tolerated: number;
}

export interface RawReply {
  readonly milliseconds: readonly number[];
  /** What a host function returned. */
  readonly result: number;
  readonly buffers: readonly { readonly overwritten: 'before' | 'after' | undefined; readonly contents: Buffer }[];
}

export interface Resources {
  readonly registers: number;
  readonly localBytes: number;
  readonly sharedBytes: number;
}

/** A program that could not be built, or a launch that did not end well. */
export class RunFailure extends Error {
  constructor(
    readonly kind: 'build' | 'stop' | 'hang',
    message: string,
  ) {
    super(message);
  }
}

const words = (values: readonly (number | bigint | boolean)[]) =>
  new Uint8Array(BigUint64Array.from(values, BigInt).buffer);

const SETUP_SECONDS = 60;
const TICKS_A_SECOND = 10;
const KEPT_OUTPUT = 2000;

/** A built harness. It starts on the first request, and again after a launch has ended it. */
export class Program {
  #child: ChildProcess | undefined;
  /** The first launch that ended well of each kernel at each shape, for `replay`. */
  readonly #recorded = new Map<string, { kernel: number; request: Uint8Array[] }>();

  constructor(
    readonly tempFolder: TempFolder,
    readonly executable: string,
  ) {}

  async launch(launch: RawLaunch): Promise<RawReply> {
    const { kernel, shape, buffers, links, repeats } = launch;
    const request = [
      words([REQUEST.launch, kernel, ...shape.grid, ...shape.block, shape.sharedBytes, launch.descending, repeats]),
      words([launch.tolerated, buffers.length]),
      ...buffers.flatMap((b) => [
        words([b.place, b.bytes, b.guard, b.wanted, b.refilled, b.shift ?? 0, b.cleared ?? false, b.contents.length]),
        b.contents,
      ]),
      words([links.length, ...links.flat()]),
    ];

    const sizes = [8 * repeats + 8, ...buffers.flatMap((buffer) => [8, buffer.wanted ? buffer.bytes : 0])];
    const reply = await this.#ask(request, sizes, launch.timeoutSeconds);
    const key = JSON.stringify([kernel, shape, buffers.map(({ bytes, shift }) => [bytes, shift])]);
    if (!this.#recorded.has(key)) this.#recorded.set(key, { kernel, request });
    return {
      milliseconds: Array.from({ length: repeats }, (_, i) => at(reply, 0).readDoubleLE(8 * i)),
      result: Number(at(reply, 0).readBigUInt64LE(8 * repeats)),
      buffers: buffers.map((_, i) => ({
        overwritten: ([undefined, 'before', 'after', 'after'] as const)[at(reply, 2 * i + 1).readUInt8()],
        contents: at(reply, 2 * i + 2),
      })),
    };
  }

  /** A global's bytes before any kernel ran. */
  async readGlobal(index: number, bytes: number): Promise<Buffer> {
    return at(await this.#ask([words([REQUEST.readGlobal, index])], [bytes], SETUP_SECONDS), 0);
  }

  /** All zeros on the CPU. */
  async describe(kernel: number): Promise<Resources> {
    const facts = at(await this.#ask([words([REQUEST.describe, kernel])], [24], SETUP_SECONDS), 0);
    return { registers: facts.readUInt32LE(0), localBytes: facts.readUInt32LE(8), sharedBytes: facts.readUInt32LE(16) };
  }

  /** Repeats each kind of launch so far under a tool, such as compute-sanitizer, or directly if `tool` is empty. */
  replay(tool: readonly string[], leftOut: readonly number[] = []): Promise<Finished> {
    const launches = [...this.#recorded.values()].filter(({ kernel }) => !leftOut.includes(kernel));
    const file = this.tempFolder.write(
      this.tempFolder.freshPath('requests'),
      Buffer.concat(launches.flatMap(({ request }) => request)),
    );
    const command = [...tool, this.executable, file];
    return this.tempFolder.run(at(command, 0), command.slice(1));
  }

  stop(): void {
    this.#child?.stdin?.end();
    this.#child = undefined;
  }

  /** Sends a request and reads a reply of parts whose sizes are known. */
  async #ask(request: readonly Uint8Array[], sizes: readonly number[], seconds: number): Promise<Buffer[]> {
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
    const child = this.tempFolder.start(this.executable, [], ['pipe', 'pipe', 'pipe', 'pipe']);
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
