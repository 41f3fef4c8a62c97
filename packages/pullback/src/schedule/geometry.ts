// The host's choice of grid and block for a kernel of the backward. It depends only on the sizes and the card, and so
// does the order of every sum.
import { constant, greaterOf, intrinsic, lesserOf, type Builder, type Operand, type Target } from '@kerngrad/ir';
import { greater } from '../expressions/conditions';
import type { Axis, Expr, Graph } from '../expressions/graph';
import { EXACT, axis, extentOf, input, product } from '../expressions/nodes';
import type { Lowering } from './lowering';
import { sweepsOf, type KernelPlan } from './plan';
import { sumsAlongRows, type Variant } from './variants';

/** Which part of the columns a group of threads has, and which part of the summed rows. */
export const tileAxis = (graph: Graph): Axis => axis('tile', input(graph, { kind: 'choice', name: 'tiles' }));
export const chunkAxis = (graph: Graph): Axis => axis('chunk', input(graph, { kind: 'choice', name: 'chunks' }));

export const countOf = (graph: Graph, axes: readonly Axis[]): Expr => product(graph, axes.map(extentOf));

/** What the groups of the grid run over, the fastest first. */
export const gridAxes = (plan: KernelPlan, { mapping }: Variant): Axis[] => [
  ...(mapping === 'tiled' ? [tileAxis(plan.graph)] : []),
  ...plan.rows,
  ...(plan.summed.length > 0 ? [chunkAxis(plan.graph)] : []),
];

export const widestColumn = (plan: KernelPlan): Expr =>
  sweepsOf(plan)
    .flatMap(({ column }) => (column ? extentOf(column) : []))
    .reduce(greater);

export interface Geometry {
  readonly blocks: Operand;
  readonly block: readonly [x: Operand, y: Operand];
}

const exact = (value: number) => constant(EXACT, value);

const over = (b: Builder, count: Operand, by: Operand, name?: string): Operand =>
  b.binary('div', b.binary('sub', b.binary('add', count, by), exact(1)), by, name);

const powerOfTwo = (b: Builder, count: Operand): Operand => b.value(intrinsic('power_of_two_from', [count]), EXACT);

/** A block of fewer threads is filled up with more rows. */
export const USUAL_BLOCK = 256;

export const geometryOfThreads = (b: Builder, count: Operand): Geometry => ({
  blocks: over(b, count, exact(USUAL_BLOCK), 'blocks'),
  block: [exact(USUAL_BLOCK), exact(1)],
});

/** Enough threads to fill a card, and as many as are worth their partial sums. */
const FILLING_THREADS = 2 ** 17;
const MAX_THREADS = 2 ** 20;

/** The rows that a chunk takes, so that its partial sums cost little: at the least, and where threads abound. */
const MIN_ROWS_IN_CHUNK = 4;
const ROWS_IN_CHUNK = 32;

function chunksFor(b: Builder, rows: Operand, threadsInChunk: Operand): Operand {
  const limited = (threads: number, rowsInChunk: number) =>
    lesserOf(b, b.binary('div', exact(threads), threadsInChunk), b.binary('div', rows, exact(rowsInChunk)));
  const wanted = greaterOf(b, limited(FILLING_THREADS, MIN_ROWS_IN_CHUNK), limited(MAX_THREADS, ROWS_IN_CHUNK));
  return greaterOf(b, wanted, exact(1), 'chunks');
}

/** The launch bounds leave room for a full block's threads on each multiprocessor. A few blocks more would double the time. */
function chunksInOneWave(b: Builder, rows: Operand, threadsInChunk: Operand, block: Operand, target: Target): Operand {
  const blocksOnEach = b.binary('div', exact(target.maxBlockThreads), block);
  const blocks = b.binary('mul', b.value(intrinsic('multiprocessors', []), EXACT), blocksOnEach);
  const fitting = b.binary('div', b.binary('mul', blocks, block), threadsInChunk);
  return greaterOf(b, lesserOf(b, fitting, b.binary('div', rows, exact(MIN_ROWS_IN_CHUNK))), exact(1), 'chunks');
}

/** Chooses the tiles and the chunks, and binds them. */
export function chooseGeometry(host: Lowering, plan: KernelPlan, variant: Variant, target: Target): Geometry {
  const { b } = host;
  const { graph } = plan;
  const { mapping, width, depth, maxThreads } = variant;
  const runs = over(b, host.value(widestColumn(plan), EXACT), exact(width * depth), 'runs');
  const tiles = mapping === 'tiled' ? over(b, runs, exact(maxThreads), 'tiles') : exact(1);
  // A thread that loops takes two runs at the least, which halves the cost of the row's sums.
  const wanted = mapping === 'looping' ? lesserOf(b, over(b, runs, exact(2)), exact(maxThreads)) : over(b, runs, tiles);
  const warp = exact(target.warpSize);
  const warps = b.binary('mul', over(b, wanted, warp), warp);
  const lanes = plan.isTransposed
    ? exact(1)
    : b.select(b.binary('gt', wanted, warp), warps, powerOfTwo(b, wanted), 'lanes');
  const filling = greaterOf(b, b.binary('div', exact(USUAL_BLOCK), lanes), exact(1));
  // A row that may span several warps is summed through barriers, and so needs the block to itself.
  const spansWarps = () => b.binary('gt', lanes, exact(target.leastWarpSize ?? target.warpSize));
  const groups = sumsAlongRows(plan) ? b.select(spansWarps(), exact(1), filling, 'groups') : filling;

  host.bind(extentOf(tileAxis(graph)), tiles);
  if (plan.summed.length > 0) {
    const threads = [lanes, tiles, host.value(countOf(graph, plan.rows), EXACT)].reduce((x, y) =>
      b.binary('mul', x, y),
    );
    const rows = host.value(countOf(graph, plan.summed), EXACT);
    const chunks =
      mapping === 'resident'
        ? chunksInOneWave(b, rows, threads, b.binary('mul', lanes, groups), target)
        : chunksFor(b, rows, threads);
    host.bind(extentOf(chunkAxis(graph)), chunks);
  }
  const items = host.value(countOf(graph, gridAxes(plan, variant)), EXACT);
  return { blocks: over(b, items, groups, 'blocks'), block: [lanes, groups] };
}

/** Eight neighbouring floats are one transaction, and a thread should add up several partial sums. */
const NEIGHBOURS = 8;
const PARTS_A_THREAD = 8;

/** For the kernel that adds up `parts` partial sums of each of `elements`. */
export function finishingGeometry(
  b: Builder,
  elements: Operand,
  parts: Operand,
  { maxBlockThreads }: Target,
): Geometry {
  const narrowest = lesserOf(b, powerOfTwo(b, elements), exact(NEIGHBOURS));
  const tallest = b.binary('div', exact(maxBlockThreads), narrowest);
  const height = lesserOf(b, powerOfTwo(b, over(b, parts, exact(PARTS_A_THREAD))), tallest, 'height');
  const width = greaterOf(b, narrowest, b.binary('div', exact(USUAL_BLOCK), height), 'width');
  return { blocks: over(b, elements, width, 'blocks'), block: [width, height] };
}
