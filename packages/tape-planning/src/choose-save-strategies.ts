import {
  definitionsIn,
  enclosing,
  invariantIn,
  isBlockBarrier,
  isRepeatable,
  isShared,
  mayCollideAcrossIterations,
  memoryOf,
  iterationBound,
  representativeOf,
  type Access,
  type Invariant,
  type Root,
} from '@kerngrad/analysis';
import {
  FALSE,
  TRUE,
  allOps,
  at,
  binding,
  contains,
  leavesOf,
  operandOf,
  pointee,
  refuse,
  regionOf,
  sizeOf,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op } from '@kerngrad/ir';
import type { TapePlace } from '@kerngrad/pipeline';
import { cellStrategy, isInside } from './cells';
import { hostCanCount, type LogSite } from './log-bounds';
import type { SaveStrategy } from './save-strategy';
import { sharedBytesOf, sharedSnapshotStrategy } from './shared-snapshot';
import { snapshotStrategy } from './snapshot';
import { LOG_ENTRY_BYTES, logStrategy } from './undo-log';

/** Below this, copying a whole array costs less than logging its writes. */
const SMALL_OBJECT_BYTES = 64;

/** A log entry holds eight bytes. */
const chunksOf = ({ pointer }: Access) => Math.ceil(sizeOf(pointee(pointer)) / 8);

export const isAtomicWrite = ({ op }: Access): boolean =>
  op.kind === 'atomic' || (op.kind === 'accumulate' && op.sharing === 'atomic');

export function refuseAtomicUndo({ op, place }: Access): never {
  return refuse(
    op.location,
    `the adjoint needs what '${place.root.name}' held before this atomic update, which cannot be undone`,
    'Accumulate into an array of its own, and read that only afterwards.',
  );
}

/** The bytes that a thread may use, and where tapes and undo logs go that have no bound. */
export interface Limits {
  readonly budget: number;
  readonly place: TapePlace;
  readonly logPlace: TapePlace;
}

export interface Kept {
  readonly saveStrategy: SaveStrategy;
  readonly roots: readonly Root[];
  /** What fills it, if it is a log in a pullback's workspace. */
  readonly sites?: readonly LogSite[];
}

/** Picks how to keep each array that `writes`, all inside `loop`, change. */
export function chooseSaveStrategies(
  module: Module,
  func: Func,
  loop: Op,
  writes: readonly Access[],
  limits: Limits,
): Kept[] {
  const { budget } = limits;
  const memory = memoryOf(module, func);
  const between = (op: Op) => {
    const chain = enclosing(func, op).map((outer) => outer.op);
    return chain.slice(0, chain.indexOf(loop));
  };
  const loopsAround = (op: Op) => [...between(op), loop].filter(({ kind }) => kind !== 'if');
  const timesRun = (op: Op) =>
    loopsAround(op).reduce((times, each) => times * (iterationBound(each, definitionsIn(func)) ?? Infinity), 1);

  /** In a private array, a write that moves on with every iteration hits each element once at most. */
  function mostWrites(write: Access): number {
    const { root } = write.place;
    const moves =
      root.space === 'private' &&
      loopsAround(write.op).length === 1 &&
      !mayCollideAcrossIterations(module, func, loop, write, write);
    return chunksOf(write) * Math.min(timesRun(write.op), moves ? leavesOf(pointee(root.value)).length : Infinity);
  }
  const mostEntries = (own: readonly Access[]) => own.reduce((total, write) => total + mostWrites(write), 0);

  /** Where the writes go, if that is the same on every iteration. */
  function fixedAddresses(own: readonly Access[], allowed?: (op: Op) => boolean): Invariant[] | undefined {
    const distinct = [...new Set(own.map(({ op }) => operandOf(op)))];
    const found = distinct.flatMap((address) => invariantIn(loop, address, allowed) ?? []);
    return found.length === distinct.length && own.every(({ op }) => memory.accessesOf(op).length === 1)
      ? found
      : undefined;
  }

  /** Threads that all make such a write have cells of their own, or the source would have a race. */
  const isCertain = (write: Access) => between(write.op).length === 0 && !isAtomicWrite(write);

  /** Between two barriers a thread may touch any cell of a shared array, even one that it would not have written. */
  function asSharedCells(root: Root, own: readonly Access[]): SaveStrategy | undefined {
    const isFenced = own.every(({ place }) => isShared(place)) && contains(loop, isBlockBarrier);
    const addresses = isFenced ? fixedAddresses(own) : undefined;
    const keeperOf = ({ value }: Invariant) =>
      representativeOf(module, func, value) ??
      (own.some((write) => operandOf(write.op) === value && isCertain(write)) ? () => TRUE : undefined);
    if (!addresses?.every(keeperOf)) return undefined;
    return cellStrategy(loop, root, addresses, {
      reached: () => TRUE,
      keeps: (b, address, object) =>
        b.and(isInside(b, object, root, sharedBytesOf(func, root)), keeperOf(address)?.(b) ?? FALSE),
    });
  }

  function asOwnCells(root: Root, own: readonly Access[]): SaveStrategy | undefined {
    const addresses = own.every(isCertain) ? fixedAddresses(own, (op) => isRepeatable(op, memory)) : undefined;
    const entered = (b: Builder) =>
      at(
        b.splice(regionOf(loop), binding(loop.params, loop.operands.slice(loop.operands.length - loop.params.length))),
        0,
      );
    return addresses && cellStrategy(loop, root, addresses, { reached: entered, keeps: () => TRUE });
  }

  function asSnapshot(root: Root, own: readonly Access[]): SaveStrategy | undefined {
    if (root.space !== 'private') return undefined;
    const bytes = sizeOf(pointee(root.value));
    const logFits = mostEntries(own) * LOG_ENTRY_BYTES <= budget / 8;
    return bytes <= SMALL_OBJECT_BYTES || (!logFits && bytes <= budget / 4) ? snapshotStrategy(root, own) : undefined;
  }

  const kept: Kept[] = [];
  const left: Access[] = [];
  for (const root of new Set(writes.map(({ place }) => place.root))) {
    const own = writes.filter(({ place }) => place.root === root);
    const saveStrategy = asSharedCells(root, own) ?? asOwnCells(root, own) ?? asSnapshot(root, own);
    if (saveStrategy) kept.push({ saveStrategy, roots: [root] });
    else left.push(...own);
  }
  const barriers = allOps(loop).filter(({ kind }) => kind === 'barrier');
  const entriesFor = (own: readonly Access[]) => barriers.reduce((total, op) => total + timesRun(op), mostEntries(own));
  const isSmall = (own: readonly Access[]) => entriesFor(own) * LOG_ENTRY_BYTES <= budget / 8;
  const rootsOf = (own: readonly Access[]) => [...new Set(own.map(({ place }) => place.root))];

  // A global log has room for any array, where a small block might not. But it grows with every write to a fixed cell.
  const shared = left.filter(({ place }) => isShared(place));
  const canShare = contains(loop, isBlockBarrier) && (limits.place === 'local' || fixedAddresses(shared));
  const isAwkward = !isSmall(left) || left.some(isAtomicWrite);
  const together = canShare && isAwkward ? shared : [];
  if (together.length > 0)
    kept.push({
      saveStrategy: sharedSnapshotStrategy(func, rootsOf(together), loop.location),
      roots: rootsOf(together),
    });

  const logged = left.filter((write) => !together.includes(write));
  if (logged.length === 0) return kept;
  logged.filter(isAtomicWrite).forEach(refuseAtomicUndo);
  const roots = rootsOf(logged);
  if (isSmall(logged)) return [...kept, { saveStrategy: logStrategy(loop, logged, entriesFor(logged)), roots }];
  if (limits.logPlace === limits.place)
    return [...kept, { saveStrategy: logStrategy(loop, logged, limits.place), roots }];
  // A pullback sizes the log from the launch. Where it cannot, it must still hold all that a local one would.
  const sites = [
    ...logged.map((write) => ({ entries: chunksOf(write), loops: loopsAround(write.op) })),
    ...barriers.map((op) => ({ entries: 1, loops: loopsAround(op) })),
  ];
  const place = hostCanCount(module, func, sites) ? 'global' : 'spilling';
  return [...kept, { saveStrategy: logStrategy(loop, logged, place), roots, sites }];
}
