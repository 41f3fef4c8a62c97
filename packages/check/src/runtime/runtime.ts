// The one way in which `check`, `bench` and the random programs reach a runtime that is not CUDA's.
import type { DataArgument, KernelEntry } from '@kerngrad/codegen';
import { SHARED_COPY_ALIGNMENT, at } from '@kerngrad/ir';
import type { Shape } from '../run/program';
import { RunFailure } from '../run/server';

export interface KernelBuffer {
  readonly contents: Uint8Array;
  /** Whether the reply is to have its contents. */
  readonly wanted: boolean;
  /** Put back before each timed launch. */
  readonly refilled: boolean;
}

/** A value's bytes, the index of a buffer, or a size. Several arguments may name one buffer, and a null pointer none. */
export type KernelArgument =
  | { readonly kind: 'value'; readonly bytes: Uint8Array }
  | { readonly kind: 'buffer'; readonly buffer: number | undefined }
  | { readonly kind: 'shared'; readonly bytes: number };

export interface KernelLaunch {
  readonly kernel: KernelEntry;
  readonly shape: Shape;
  readonly buffers: readonly KernelBuffer[];
  /** One for each of the kernel's. Its status is a buffer like any other. */
  readonly arguments: readonly KernelArgument[];
  /** How many launches to time; 0 launches once, untimed. */
  readonly repeats: number;
  readonly timeoutSeconds: number;
}

export interface KernelReply {
  readonly milliseconds: readonly number[];
  /** What the launch left in each buffer that is wanted, and nothing for the others. */
  readonly buffers: readonly Uint8Array[];
}

export interface Runtime {
  /** For reports: `cpu-haswell (OpenCL, PoCL 3.1)`. */
  readonly description: string;
  /** Runs a kernel of `code`, which it builds unless it just has. A failure is thrown as a `RunFailure`. */
  launch(code: string, launch: KernelLaunch): Promise<KernelReply>;
  /** Frees what it holds. A later launch starts afresh. */
  stop(): void;
}

/** A launch in terms of the CUDA function's own data. */
export interface DataLaunch extends Omit<KernelLaunch, 'arguments'> {
  readonly argumentFor: (entry: DataArgument) => KernelArgument;
}

/** Adds the dynamic shared memory and the status, and throws the message of a trap as a `RunFailure`. */
export async function launchKernel(runtime: Runtime, code: string, launch: DataLaunch): Promise<KernelReply> {
  const { argumentFor, ...common } = launch;
  const { kernel, shape, buffers } = launch;
  const sharedBytes = Math.max(1, Math.ceil(shape.sharedBytes / SHARED_COPY_ALIGNMENT)) * SHARED_COPY_ALIGNMENT;
  const reply = await runtime.launch(code, {
    ...common,
    buffers: [...buffers, { contents: new Uint8Array(4), wanted: true, refilled: false }],
    arguments: kernel.arguments.map((entry): KernelArgument => {
      if (entry.kind === 'shared') return { kind: 'shared', bytes: entry.copies * sharedBytes };
      return entry.kind === 'status' ? { kind: 'buffer', buffer: buffers.length } : argumentFor(entry);
    }),
  });
  const status = Buffer.from(at(reply.buffers, -1)).readInt32LE();
  if (status !== 0) throw new RunFailure('stop', `stops: ${kernel.traps[status - 1] ?? `its status is ${status}`}`);
  return { ...reply, buffers: reply.buffers.slice(0, -1) };
}
