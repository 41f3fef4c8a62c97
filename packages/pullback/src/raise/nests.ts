// Reads a kernel as loop nests over its inputs, for the shapes of block in which its tiles can be seen through.
import {
  AXES,
  allOps,
  at,
  contains,
  isConstant,
  isValue,
  lookup,
  pointee,
  resultOf,
  type Op,
  type Type,
} from '@kerngrad/ir';
import { all, either, equal, require } from '../expressions/conditions';
import { Graph, NotRaised, giveUp, type Expr } from '../expressions/graph';
import { integer } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { isLive, rewritten } from '../nests/piece';
import { attempt, sameWitness, sameWrites, type RaisedKernel } from './groupings';
import type { Memory } from './state';
import { readKernel, type Reading, type Subject } from './statements';
import { extent, Launch, type BlockShape } from './threads';
import { Tiles, UNFITTING } from './tiles';
import { LaunchOfWarps, readsLane, shapesOfWarps } from './warps';

const USUAL_EXTENTS = [256, 128, 64, 32, 16, 8, 4, 512, 1024, 2];
const MAX_HALO = 8;

const lengthsIn = (type: Type): number[] => (type.kind === 'array' ? [type.length, ...lengthsIn(type.element)] : []);

/** The usual shapes, and those of the tiles, with or without a halo. */
function shapesFor({ kernel, target }: Subject): BlockShape[] {
  const ops = allOps(kernel.body);
  const lengths = ops.flatMap((op) =>
    op.kind === 'alloc' && op.space === 'shared' ? lengthsIn(pointee(resultOf(op))) : [],
  );
  const isHaloed = (length: number) =>
    USUAL_EXTENTS.some((each) => length >= each && length - each <= Math.min(MAX_HALO, each / 2));
  const extents = [...new Set([...USUAL_EXTENTS, ...lengths.filter((each) => !isHaloed(each) || each % 2 === 0)])];
  const isProduct = (op: Op) => op.kind === 'binary' && op.operator === 'mul';
  const users = new Map<string, Op[]>();
  for (const index of ops.filter((op) => op.kind === 'builtin')) {
    const name = `${index.variable}.${index.axis}`;
    users.set(name, [...(users.get(name) ?? []), ...ops.filter(({ operands }) => operands.includes(resultOf(index)))]);
  }
  // A thread's rank in its block reads every index, whichever the block has.
  const isOnlyInRank = users.get('threadIdx.z')?.every((op) => isProduct(op) && op.operands.every(isValue));
  const extentsAlong = (dimension: string) =>
    !users.has(`threadIdx.${dimension}`) || (dimension === 'z' && isOnlyInRank) ? [1] : extents;
  const [xs, ys, zs] = AXES.map(extentsAlong) as [number[], number[], number[]];
  const most = kernel.launchBounds?.[0] ?? target.maxBlockThreads;
  const shapes = xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => ({ x, y, z }))));
  // `blockIdx.x * 8 + threadIdx.x` all but says that the block is 8 wide.
  const isNamed = (shape: Required<BlockShape>) =>
    (['x', 'y'] as const).every((dimension) =>
      users
        .get(`blockIdx.${dimension}`)
        ?.some((op) => isProduct(op) && op.operands.some((each) => isConstant(each, shape[dimension]))),
    );
  const oddness = ({ x, y, z }: Required<BlockShape>) =>
    (isNamed({ x, y, z }) ? 0 : Math.abs(Math.log2((x * y * z) / 256))) + (x < y || y < z ? 1 : 0);
  return shapes.filter(({ x, y, z }) => x * y * z <= most).sort((a, b) => oddness(a) - oddness(b));
}

const isShared = (op: Op) => op.kind === 'alloc' && op.space !== 'private';

/** Each costs a reading. */
const MAX_SHAPES = 64;
const MAX_OBSTACLES = 8;

export function raiseNests(subject: Subject, unrolls: boolean): RaisedKernel {
  const { kernel, target } = subject;
  const exchanges = allOps(kernel.body).filter(({ kind }) => kind === 'shuffle' || kind === 'vote');
  if (!exchanges.every(readsLane)) giveUp('its lanes exchange values');
  if (exchanges.length === 0) return raiseIn(subject, new Launch(new Graph(true)), shapesFor(subject), unrolls);
  if (target.leastWarpSize) giveUp('its lanes exchange values');
  const shapes = shapesOfWarps(kernel, target);
  // A forward that saved values would be printed from the IR, which has no matrix instructions.
  return {
    ...raiseIn(subject, new LaunchOfWarps(new Graph(true), target.warpSize), shapes, unrolls),
    witnesses: new Map(),
  };
}

function raiseIn(subject: Subject, launch: Launch, likely: readonly BlockShape[], unrolls: boolean): RaisedKernel {
  const { kernel } = subject;
  const { graph } = launch;
  const memories = new Map<unknown, Memory>();
  if (!contains(kernel.body, isShared)) {
    const tiles = new Tiles(undefined, unrolls);
    return { ...readKernel(subject, launch, memories, { tiles }), launch };
  }

  // A store to a tile is by all the threads, also those whose index the kernel has yet to read.
  for (const op of allOps(kernel.body)) if (op.kind === 'builtin') launch.builtin(op);
  const failures: NotRaised[] = [];
  const requirements = new Map<BlockShape, readonly Expr[]>();
  const obstacles: NotRaised[] = [];
  const readings: { shape: BlockShape; reading: Reading; readsUnwritten: boolean }[] = [];
  for (const shape of likely.slice(0, MAX_SHAPES)) {
    const tiles = new Tiles(shape, unrolls);
    graph.requirements.clear();
    const reading = attempt(() => readKernel(subject, launch, memories, { tiles }));
    requirements.set(shape, [...graph.requirements]);
    if (!(reading instanceof NotRaised)) readings.push({ shape, reading, readsUnwritten: tiles.readsUnwritten });
    else if (reading.message.includes(UNFITTING)) failures.push(reading);
    // Another obstacle that recurs is the kernel's own.
    else if (obstacles.push(reading) >= MAX_OBSTACLES && readings.length === 0) break;
  }
  const clean = readings.filter(({ readsUnwritten }) => !readsUnwritten);
  const candidates = clean.length > 0 ? clean : readings;
  if (candidates.length === 0) throw obstacles[0] ?? failures[0] ?? new NotRaised('its threads communicate');
  const { reading } = at(candidates, 0);
  const agrees = (other: Reading) =>
    sameWrites(other.statements, reading.statements) && sameWrites(other.forwarded, reading.forwarded);
  const agreeing = candidates.filter((each) => agrees(each.reading));
  const shapes = agreeing.map(({ shape }) => shape);

  const extentsOf = (shape: BlockShape) =>
    AXES.map((each): [Expr, Expr] => [extent(graph, 'blockDim', each), integer(graph, shape[each] ?? 1)]);
  const isBlock = (shape: BlockShape) =>
    all(
      graph,
      extentsOf(shape).map(([a, b]) => equal(a, b)),
    );
  graph.requirements.clear();
  for (const shape of shapes) require(all(graph, lookup(requirements, shape)), 'its tiles fit no launch');
  require(shapes.map(isBlock).reduce(either), 'its tiles fit no block');
  const fixed = extentsOf(at(shapes, 0)).filter(([, value], i) =>
    shapes.every((each) => at(extentsOf(each), i)[1] === value),
  );
  const rewrite = substitution(fixed);
  const [statements = [], forwarded = []] = [reading.statements, reading.forwarded].map((writes) =>
    writes.map((write) => rewritten(write, rewrite)).filter(isLive),
  );
  const witnesses = [...reading.witnesses]
    .filter(([value, witness]) => agreeing.every((each) => sameWitness(each.reading.witnesses.get(value), witness)))
    .map(
      ([value, { expr, conditions, axes }]) =>
        [value, { expr: rewrite(expr), conditions: conditions.map(rewrite), axes }] as const,
    );
  return {
    ...reading,
    witnesses: new Map(witnesses),
    statements,
    forwarded: statements.filter(({ target }) => forwarded.some((each) => each.target === target)),
    launch,
  };
}
