// Finds which threads of a kernel combine their values, and for which blocks the raised form is proved.
import { isBlockBarrier, isCollective, isWarpCollective } from '@kerngrad/analysis';
import { contains, type Op, type Value } from '@kerngrad/ir';
import { differenceIn } from '../expressions/conditions';
import { Graph, NotRaised, giveUp, reachable, type Expr } from '../expressions/graph';
import { polynomialOf } from '../expressions/nodes';
import { rootsOf, sameItems, samePiece } from '../nests/piece';
import { LOOP } from '../nests/reindex';
import { MIXED, type Memory, type Witness, type Write } from './state';
import { isSeeded, readKernel, type Reading, type Subject } from './statements';
import { Launch, type BlockShape, type Grouping } from './threads';

export interface RaisedKernel extends Reading {
  readonly launch: Launch;
  /** The blocks that give the same statements, and hold the same in these values. Without it, all blocks do. */
  readonly blocksAgreeingOn?: (witnesses: readonly Value[]) => BlockShape[];
}

export function attempt<T>(work: () => T): T | NotRaised {
  try {
    return work();
  } catch (error) {
    if (error instanceof NotRaised) return error;
    throw error;
  }
}

const powersOfTwo = (from: number, to: number): number[] => (from > to ? [] : [from, ...powersOfTwo(2 * from, to)]);

function shapesFor({ lanes, isNarrow, isFlat }: Grouping, { target }: Subject): BlockShape[] {
  const { warpSize, maxBlockThreads } = target;
  const wholeWarps = Array.from({ length: maxBlockThreads / warpSize }, (_, i) => (i + 1) * warpSize);
  const flat = [...powersOfTwo(4, warpSize / 2), ...wholeWarps].map((x) => ({ x, y: 1 }));
  const planes = powersOfTwo(4, maxBlockThreads / 2).flatMap((x) =>
    powersOfTwo(2, maxBlockThreads / x).map((y) => ({ x, y })),
  );
  const shapes = isFlat ? flat : [...flat, ...planes.filter(({ x, y }) => x * y >= warpSize)];
  return shapes.filter(({ x }) => lanes === 'all' || (isNarrow ? x === lanes : x % lanes === 0));
}

/** Groupings, each with a block to try it on. The likelier come first, and a single warp last, since it proves least. */
function guessesFor({ kernel, target }: Subject): { grouping: Grouping; shape: BlockShape }[] {
  const { warpSize } = target;
  const has = (test: (op: Op) => boolean) => contains(kernel.body, test);
  const bound = kernel.launchBounds?.[0];
  const usual = [256, 128, 512, 1024, 64, 384, 768, 192, 96].filter((x) => x <= (bound ?? x));
  const widths = bound && bound > warpSize ? [bound, ...usual] : usual;
  const readsY = has((op) => op.kind === 'builtin' && op.variable === 'threadIdx' && op.axis === 'y');
  const subWarps = has(isWarpCollective) ? powersOfTwo(4, warpSize).reverse() : [];
  return (readsY ? [false, true] : [true]).flatMap((isFlat) => {
    const tried = (lanes: Grouping['lanes'], xs: readonly number[], isNarrow = false) =>
      xs
        .map((x) => ({
          grouping: { lanes, isNarrow, isFlat },
          shape: { x, y: isFlat ? 1 : Math.max(2, (4 * warpSize) / x) },
        }))
        .filter(({ shape }) => shape.x * shape.y <= target.maxBlockThreads && Number.isInteger(shape.y));
    return [
      ...(has(isBlockBarrier) ? tried('all', isFlat ? widths : widths.slice(0, 2)) : []),
      ...subWarps.flatMap((lanes) => tried(lanes, widths.slice(0, 2))),
      ...powersOfTwo(4, warpSize)
        .reverse()
        .flatMap((lanes) => tried(lanes, [lanes], true)),
    ];
  });
}

/** A loop that starts at `threadIdx.x` and feeds a warp's sum is meant for blocks that are one warp wide. */
function startsLoopsAcrossGroups({ lane, group }: Launch, roots: readonly Expr[]): boolean {
  return reachable(roots, ({ kind }) => kind !== 'axis').some((expr) => {
    const difference = differenceIn(expr, 'lt');
    if (!difference || !lane || !group || ![...expr.axes].some(({ label }) => label.startsWith(LOOP))) return false;
    const stride = polynomialOf(difference).coefficientOf(lane);
    return (
      !stride.isZero &&
      polynomialOf(difference)
        .coefficientOf(group)
        .equals(stride.times(BigInt(lane.range[1] + 1)))
    );
  });
}

export const sameWrites = (a: readonly Write[], b: readonly Write[]) =>
  a.length === b.length && a.every((each, i) => b[i] && samePiece(each, b[i]) && sameItems(each.axes, b[i].axes));

export const sameWitness = (a: Witness | undefined, b: Witness | undefined) =>
  a !== undefined && a.expr === b?.expr && sameItems(a.conditions, b.conditions);

function readWith(subject: Subject, grouping: Grouping, shape: BlockShape): RaisedKernel {
  const launch = new Launch(new Graph(), grouping);
  const memories = new Map<unknown, Memory>();
  const reading = readKernel(subject, launch, memories, { shape });
  const seeded = ({ statements }: Reading) => statements.filter((write) => isSeeded(subject, write));
  const places = (writes: readonly Write[]) => writes.map((write) => ({ ...write, value: write.index }));
  const isTall = seeded(reading).some(({ axes }) => axes.some(({ label }) => label === 'threadIdx.y'));
  // A store by the first thread alone no longer shows the groups, but the sums that it was made from do.
  const roots = [...seeded(reading).flatMap(rootsOf), ...[...reading.witnesses.values()].map(({ expr }) => expr)];
  if (startsLoopsAcrossGroups(launch, roots) || (!grouping.isFlat && !isTall)) giveUp(`its outputs depend on ${MIXED}`);

  function agrees(other: BlockShape, witnesses: readonly Value[]): boolean {
    const again = attempt(() => readKernel(subject, launch, memories, { shape: other }));
    return (
      !(again instanceof NotRaised) &&
      sameWrites(seeded(again), seeded(reading)) &&
      sameWrites(places(again.statements), places(reading.statements)) &&
      sameWrites(places(again.forwarded), places(reading.forwarded)) &&
      witnesses.every((value) => sameWitness(again.witnesses.get(value), reading.witnesses.get(value)))
    );
  }
  const isSameInAll = grouping.lanes !== 'all' && !reading.dependsOnShape;
  const blocksAgreeingOn = (witnesses: readonly Value[]) =>
    shapesFor(grouping, subject).filter((other) => isSameInAll || agrees(other, witnesses));
  return { ...reading, launch, blocksAgreeingOn };
}

export function raiseKernel(subject: Subject): RaisedKernel {
  if (!contains(subject.kernel.body, isCollective)) {
    const launch = new Launch(new Graph());
    return { ...readKernel(subject, launch, new Map()), launch };
  }
  const failures: NotRaised[] = [];
  for (const { grouping, shape } of guessesFor(subject)) {
    const result = attempt(() => readWith(subject, grouping, shape));
    if (!(result instanceof NotRaised)) return result;
    failures.push(result);
    // A wrong guess mixes up the threads' values. Another obstacle that recurs is the kernel's own.
    const same = failures.filter(({ message }) => message === result.message);
    if (!result.message.includes(MIXED) && same.length >= MAX_SAME_FAILURES) throw result;
  }
  throw failures[0] ?? new NotRaised('its threads communicate');
}

const MAX_SAME_FAILURES = 16;
