import { allOps, appendTo, contains, isBodilessCall, lookup, pointee, sizeOf } from '@kerngrad/ir';
import type { Func, Module, Op, Region } from '@kerngrad/ir';
import { cached, cachedByCode, cachedInModule } from './cache';
import { cooperates, isRepeatable, memoryOf, type Access } from './effects';
import { affineIn, distanceBetween, multiplesIn } from './indices/affine';
import { definitionsInside, sliceOf } from './invariance';
import { alwaysMoves, constantStep, inductionsOf } from './loops';
import { isPrivate, overlaps, type Root } from './places';
import { firstIndexWhere } from './search';

/** Where an operation stands: its span in program order, and what encloses it, innermost first. */
export interface Position {
  readonly start: number;
  readonly end: number;
  readonly parent: Op | undefined;
  /** Which of the parent's regions holds it. */
  readonly region: number;
}

export const positionsIn = cachedByCode((func: Func): ReadonlyMap<Op, Position> => {
  const positions = new Map<Op, Position>();
  let next = 0;
  function visit({ ops }: Region, parent: Op | undefined, region: number): void {
    for (const op of ops) {
      const start = next++;
      op.regions.forEach((inner, i) => visit(inner, op, i));
      positions.set(op, { start, end: next - 1, parent, region });
    }
  }
  visit(func.body, undefined, 0);
  return positions;
});

/** The operations that enclose `op`, innermost first, each with the index of the region that holds it. */
export function enclosing(func: Func, op: Op): { readonly op: Op; readonly region: number }[] {
  const positions = positionsIn(func);
  const chain = [];
  for (let at = positions.get(op); at?.parent; at = positions.get(at.parent))
    chain.push({ op: at.parent, region: at.region });
  return chain;
}

/** The loops around `op`, innermost first. */
export const loopsAround = (func: Func, op: Op): Op[] =>
  enclosing(func, op).flatMap((outer) => (outer.op.kind === 'loop' ? [outer.op] : []));

/** Whether two operations are in different branches of one `if`. */
export const areExclusive = (func: Func, a: Op, b: Op): boolean =>
  enclosing(func, a).some(({ op, region }) =>
    enclosing(func, b).some((other) => op.kind === 'if' && other.op === op && other.region !== region),
  );

/** Whether a thread that runs `later` has run `earlier` before it, on the same iteration of the loops around both. */
export function dominates(func: Func, earlier: Op, later: Op): boolean {
  const { start, parent, region } = lookup(positionsIn(func), earlier);
  const isInScope = !parent || enclosing(func, later).some((outer) => outer.op === parent && outer.region === region);
  return isInScope && start < lookup(positionsIn(func), later).start;
}

const isSingle = ({ op }: Access) => op.kind !== 'call' && !isBodilessCall(op);
const widthOf = ({ pointer }: Access) => BigInt(sizeOf(pointee(pointer)));

/** The distance in bytes from `b` to `a`, where the values that they share are the same. */
const distance = (func: Func, a: Access, b: Access): bigint | undefined =>
  isSingle(a) && isSingle(b) ? distanceBetween(func, a.pointer, b.pointer) : undefined;

/** Whether two accesses by one thread may touch the same bytes within one iteration of every loop around them. */
function mayCollide(func: Func, a: Access, b: Access): boolean {
  const gap = distance(func, a, b);
  return gap === undefined || (gap < widthOf(b) && -gap < widthOf(a));
}

/** Whether two accesses by one thread may touch the same bytes on different iterations of `loop`. */
export function mayCollideAcrossIterations(module: Module, func: Func, loop: Op, a: Access, b: Access): boolean {
  if (!overlaps(a.place, b.place) || definitionsInside(loop).has(a.place.root.value)) return false;
  const gap = distance(func, a, b);
  const memory = memoryOf(module, func);
  const moving = [...multiplesIn(affineIn(func)(a.pointer))].filter(
    ([atom]) => !sliceOf(loop, [atom], (op) => isRepeatable(op, memory)),
  );
  const [term, ...others] = moving;
  const induction = inductionsOf(loop).find(({ param }) => param === term?.[0]);
  if (gap === undefined || !term || others.length || !induction || !alwaysMoves(loop, induction)) return true;
  const unit = induction.param.type.kind === 'pointer' ? BigInt(sizeOf(induction.param.type.to)) : 1n;
  const signed = term[1] * unit * BigInt(constantStep(induction) ?? 1);
  const stride = signed < 0n ? -signed : signed;
  // Both stay inside one window of `stride` bytes, and every iteration has its own window.
  return gap + widthOf(a) > stride || widthOf(b) - gap > stride || widthOf(a) > stride || widthOf(b) > stride;
}

/** Whether a read may see what a write left, in a function that has no sweeps. */
export function mayObserve(module: Module, func: Func, write: Access, read: Access): boolean {
  if (!overlaps(write.place, read.place)) return false;
  const positions = positionsIn(func);
  const from = positions.get(write.op)?.start ?? 0;
  const to = positions.get(read.op)?.start ?? 0;
  const aroundRead = enclosing(func, read.op);
  const common = enclosing(func, write.op).filter(({ op }) => aroundRead.some((each) => each.op === op));
  const loops = common.map(({ op }) => op).filter((op) => op.kind === 'loop');
  // Another thread's write can be seen only through something that orders the two.
  if (!isPrivate(write.place) && ordersThreads(func)) {
    if (loops.some(loopCooperates) || (from < to && nextSync(func, from) <= to)) return true;
  }
  const [innermost] = common;
  const exclusive =
    innermost?.op.kind === 'if' &&
    aroundRead.some(({ op, region }) => op === innermost.op && region !== innermost.region);
  if (from < to && !exclusive && mayCollide(func, write, read)) return true;
  return loops.some((loop) => mayCollideAcrossIterations(module, func, loop, write, read));
}

const ordersThreads = cached((func: Func) => contains(func.body, (op) => op.regions.length === 0 && cooperates(op)));

const syncPositions = cached((func: Func) =>
  allOps(func.body).flatMap((op, i) => (op.regions.length === 0 && cooperates(op) ? [i] : [])),
);

const loopCooperates = cached((loop: Op) => cooperates(loop));

function nextSync(func: Func, from: number): number {
  const positions = syncPositions(func);
  return positions[firstIndexWhere(positions, (position) => position >= from)] ?? Infinity;
}

export const accessesByRoot = cachedInModule((module, func) => {
  const byRoot = new Map<Root, Access[]>();
  for (const access of memoryOf(module, func).accessesIn(func.body)) {
    appendTo(byRoot, access.place.root, access);
  }
  return byRoot;
});
