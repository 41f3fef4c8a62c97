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
