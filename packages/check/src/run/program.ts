import { at } from '@kerngrad/ir';
import { REQUEST } from './harness';
import { SETUP_SECONDS, Server, words } from './server';
import type { Finished, TempFolder } from './temp-folder';

export { RunFailure } from './server';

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

/** What launches a build's kernels. */
export type Launcher = Pick<Program, 'launch' | 'readGlobal' | 'describe' | 'replay' | 'stop'>;

/** A built harness. */
export class Program {
  readonly #server: Server;
  /** The first launch that ended well of each kernel at each shape, for `replay`. */
  readonly #recorded = new Map<string, { kernel: number; request: Uint8Array[] }>();

  constructor(
    readonly tempFolder: TempFolder,
    readonly executable: string,
  ) {
    this.#server = new Server(tempFolder, executable);
  }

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
    const reply = await this.#server.ask(request, sizes, launch.timeoutSeconds);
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
    return at(await this.#server.ask([words([REQUEST.readGlobal, index])], [bytes], SETUP_SECONDS), 0);
  }

  /** All zeros on the CPU. */
  async describe(kernel: number): Promise<Resources> {
    const facts = at(await this.#server.ask([words([REQUEST.describe, kernel])], [24], SETUP_SECONDS), 0);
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
    this.#server.stop();
  }
}
