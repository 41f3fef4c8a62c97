import type { WgslKernel } from './manifest';

export type Extent = number | readonly number[];

/** What CUDA would have between `<<<` and `>>>` for the primal. */
export interface Shape {
  readonly grid: Extent;
  readonly block: Extent;
  readonly sharedBytes?: number | undefined;
}

export type Triple = readonly [x: number, y: number, z: number];

export function tripleOf(extent: Extent, name: string, least: number): Triple {
  const given = [extent].flat();
  const [x = NaN, y = 1, z = 1] = given;
  if (given.length > 3 || ![x, y, z].every((each) => Number.isInteger(each) && each >= least && each < 2 ** 31))
    throw new RangeError(
      `the ${name} must be one to three whole numbers of ${least} or more, and is ${String(extent)}`,
    );
  return [x, y, z];
}

/** WebGPU would not report the accesses beyond too small a memory, so the size has no default where it matters. */
export function dynamicBytesOf({ name, arguments: all }: WgslKernel, { sharedBytes }: Shape): number {
  if (!all.some(({ kind }) => kind === 'shared')) return 0;
  if (sharedBytes === undefined || !Number.isInteger(sharedBytes) || sharedBytes < 0)
    throw new RangeError(`${name} has dynamic shared memory, and needs the primal's size as sharedBytes`);
  return sharedBytes;
}

export interface Dispatch {
  readonly firstBlock: Triple;
  readonly count: Triple;
}

/** Cuts a grid into pieces with at most `limit` blocks along each axis. */
export function dispatchesOf([x, y, z]: Triple, limit: number): Dispatch[] {
  const starts = (extent: number) => Array.from({ length: Math.ceil(extent / limit) }, (_, i) => i * limit);
  const piece = (i: number, j: number, k: number): Dispatch => ({
    firstBlock: [i, j, k],
    count: [Math.min(limit, x - i), Math.min(limit, y - j), Math.min(limit, z - k)],
  });
  return starts(z).flatMap((k) => starts(y).flatMap((j) => starts(x).map((i) => piece(i, j, k))));
}

/** What goes at binding 0. */
export const launchUniform = (grid: Triple, { firstBlock }: Dispatch): Uint32Array =>
  Uint32Array.of(...grid, 0, ...firstBlock, 0);

/** The size of one copy of the dynamic shared memory. */
export const copyBytesOf = (sharedBytes: number): number => 16 * Math.max(1, Math.ceil(sharedBytes / 16));

/** All the shared memory that a block takes, given the primal's dynamic size. */
export const sharedBytesOf = (kernel: WgslKernel, sharedBytes: number): number =>
  kernel.arguments.reduce(
    (bytes, each) => bytes + (each.kind === 'shared' ? each.copies * copyBytesOf(sharedBytes) : 0),
    kernel.staticSharedBytes,
  );
