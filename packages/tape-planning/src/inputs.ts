/** Tells scratch, whose elements the primal assigns before it reads them, from what the caller passed in. */
import {
  accessesByRoot,
  areExclusive,
  blockUniformity,
  builtinUnknown,
  cached,
  cachedInModule,
  cooperates,
  counterOf,
  definerIn,
  definitionsInside,
  dominates,
  enclosing,
  indicesIn,
  isBlockBarrier,
  isExternal,
  isGridBarrier,
  loopsAround,
  memoryOf,
  overlaps,
  positionsIn,
  type Unknown,
} from '@kerngrad/analysis';
import type { Access, Root } from '@kerngrad/analysis';
import {
  allOps,
  functionById,
  isBodilessCall,
  isConstant,
  isInteger,
  lookup,
  operandOf,
  pointee,
  regionOf,
  sizeOf,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand } from '@kerngrad/ir';

/** The furthest back that a recurrence is looked for. */
const LONGEST_LAG = 4;

const needsContents = ({ op }: Access) => op.kind !== 'store';
const isSingle = ({ op }: Access) => op.kind !== 'call' && !isBodilessCall(op);
const widthOf = ({ pointer }: Access) => BigInt(sizeOf(pointee(pointer)));

function isZeroInFirstThread(func: Func, integer: Operand): boolean {
  const op = definerIn(func, integer);
  const isZero = (operand: Operand) => isZeroInFirstThread(func, operand);
  if (op?.kind === 'builtin') return op.variable === 'threadIdx' || op.variable === 'blockIdx';
  if (op?.kind === 'binary' && op.operator === 'mul') return isInteger(integer.type) && op.operands.some(isZero);
  if (op?.kind === 'convert' || (op?.kind === 'binary' && op.operator === 'add')) return op.operands.every(isZero);
  return isConstant(integer, 0);
}

/** Whether a condition is sure to hold in the first thread of the grid. */
function holdsInFirstThread(func: Func, condition: Operand): boolean {
  const op = definerIn(func, condition);
  const holds = (operand: Operand) => holdsInFirstThread(func, operand);
  if (op?.kind === 'if') return op.results.length === 1 && [operandOf(op), ...regionOf(op).yields].every(holds);
  if (op?.kind !== 'binary') return false;
  if (op.operator === 'and') return op.operands.every(holds);
  return op.operator === 'eq' && op.operands.every((each) => isZeroInFirstThread(func, each));
}

/** Returns the test of whether a write of the primal only reaches elements whose first contents are never read. */
const scratchTestFor = cachedInModule((module: Module, func: Func) => {
  const { indexOf, iterationOf, isFixed } = indicesIn(module, func);
  const positionOf = (op: Op) => lookup(positionsIn(func), op);
  const convergencePoints = allOps(func.body).filter((op) => op.regions.length === 0 && cooperates(op));
  const distance = (a: Access, b: Access) => indexOf(a.pointer).minus(indexOf(b.pointer));
  const commonLoops = (a: Op, b: Op) => loopsAround(func, a).filter((loop) => loopsAround(func, b).includes(loop));

  function picksFirstThread(condition: Operand): boolean {
    const test = definerIn(func, condition);
    if (test?.kind !== 'binary' || test.operator !== 'eq' || !isConstant(operandOf(test, 1), 0)) return false;
    return indexOf(operandOf(test)).asVariable === builtinUnknown('threadIdx', 'x');
  }

  /** Whether, whenever `later` runs, `store` has already assigned their common element. */
  function assigns(store: Access, later: Access): boolean {
    if (store.op.kind !== 'store' || !isSingle(later) || widthOf(store) < widthOf(later)) return false;
    const chain = enclosing(func, store.op);
    const shared = chain.findIndex(({ op }) => enclosing(func, later.op).some((other) => other.op === op));
    const own = shared < 0 ? chain : chain.slice(0, shared);
    const outermost = own.at(-1)?.op ?? store.op;
    if (!dominates(func, outermost, later.op)) return false;

    const isRepeatedLater = (loop: Op) =>
      counterOf(loop) !== undefined &&
      loopsAround(func, later.op).some((other) => iterationOf(other) === iterationOf(loop));
    const isTestedLater = (ifOp: Op, branch: number) =>
      enclosing(func, later.op).some(
        ({ op, region }) => op.kind === 'if' && region === branch && operandOf(op) === operandOf(ifOp),
      );
    const isOrderedBy = (isBarrier: (op: Op) => boolean) =>
      convergencePoints.some((op) => isBarrier(op) && dominates(func, outermost, op) && dominates(func, op, later.op));
    const isDoneForBlock = (condition: Operand) =>
      picksFirstThread(condition) && blockUniformity(module, func)(store.pointer) && isOrderedBy(isBlockBarrier);
    const isDoneForGrid = (condition: Operand) =>
      isOrderedBy(isGridBarrier) &&
      holdsInFirstThread(func, condition) &&
      indexOf(store.pointer).variables.every(isFixed);
    const isDoneForAll = (ifOp: Op, branch: number) =>
      branch === 0 && (isDoneForBlock(operandOf(ifOp)) || isDoneForGrid(operandOf(ifOp)));
    return own.every(({ op, region }) =>
      op.kind === 'loop' ? isRepeatedLater(op) : isTestedLater(op, region) || isDoneForAll(op, region),
    );
  }

  /** Whether the read stays behind the write, as `s[j - 1]` does behind `s[j]`, in the one loop around both. */
  function trails(read: Access, write: Access, loop: Op): boolean {
    const iteration = iterationOf(loop);
    const address = indexOf(write.pointer);
    const isInvariant = (unknown: Unknown) =>
      unknown.kind === 'value'
        ? isFixed(unknown) || !definitionsInside(loop).has(unknown.value)
        : unknown.kind === 'builtin';
    const stride = address.coefficientOf(iteration);
    if (stride.isZero || !address.variables.every((each) => each === iteration || isInvariant(each))) return false;
    const lags = Array.from({ length: LONGEST_LAG }, (_, i) => stride.times(BigInt(i + 1)));
    return widthOf(read) === widthOf(write) && lags.some((lag) => lag.equals(distance(write, read)));
  }

  /** Whether the read may see an element before the write changes it. */
  function mayPrecede(read: Access, write: Access): boolean {
    if (!overlaps(read.place, write.place)) return false;
    const from = positionOf(read.op).start;
    const to = positionOf(write.op).start;
    const [loop, ...outer] = commonLoops(read.op, write.op);
    if (!loop && from > to) return false;
    const spansThreads = loop
      ? cooperates(outer.at(-1) ?? loop)
      : convergencePoints.some((op) => from <= positionOf(op).start && positionOf(op).start <= to);
    if (spansThreads || !isSingle(read)) return true;
    if (loop) return outer.length > 0 || !trails(read, write, loop);
    if (areExclusive(func, read.op, write.op)) return false;
    const gap = [read, write].some(({ op }) => loopsAround(func, op).length > 0)
      ? undefined
      : indexOf(read.pointer).distanceFrom(indexOf(write.pointer));
    return gap === undefined || (gap < widthOf(write) && -gap < widthOf(read));
  }

  const accessesOf = (root: Root) => accessesByRoot(module, func).get(root) ?? [];
  const storesByAddress = cached((root: Root) => {
    const stores = new Map<string, Access[]>();
    for (const access of accessesOf(root).filter((each) => !needsContents(each))) {
      const { key } = indexOf(access.pointer);
      if (!stores.get(key)?.push(access)) stores.set(key, [access]);
    }
    return stores;
  });
  const storesAt = ({ place, pointer }: Access) => storesByAddress(place.root).get(indexOf(pointer).key) ?? [];
  const readsOfInput = cached((root: Root) =>
    accessesOf(root).filter((read) => needsContents(read) && !storesAt(read).some((store) => assigns(store, read))),
  );
  const isScratch: (write: Access) => boolean = cached(
    (write: Access): boolean =>
      !readsOfInput(write.place.root).some((read) => mayPrecede(read, write)) ||
      storesAt(write).some((store) => assigns(store, write) && isScratch(store)),
  );
  return isScratch;
});

/** Returns the test of whether the primal writes the array of some name, and only as scratch. */
const scratchArrayTestFor = cachedInModule((module, primal) => {
  const writes = memoryOf(module, primal)
    .accessesIn(primal.body)
    .filter(({ writes }) => writes);
  const known = new Map<string, boolean>();
  return (name: string): boolean => {
    const own = known.has(name) ? [] : writes.filter(({ place }) => place.root.name === name);
    if (own.length > 0) known.set(name, own.every(scratchTestFor(module, primal)));
    return known.get(name) ?? false;
  };
});

/** Whether an adjoint writes to an array that holds input, and so has to leave all of it as it found it. */
export function mayChangeInput(module: Module, func: Func, { place: { root } }: Access): boolean {
  if (!func.companion?.public) return true;
  // The adjoint has lost the reads that it does not need, so the primal is asked. A tangent is treated as its array is.
  const primal = functionById(module, func.companion.primal);
  const name = func.params.find(({ value }) => value === root.value)?.shadow?.of ?? root.name;
  return !scratchArrayTestFor(module, primal)(name);
}

/** The parameters and globals that a kernel writes, but never where it has read their first contents. */
export function scratchOf(module: Module, kernel: Func): string[] {
  return [...accessesByRoot(module, kernel)].flatMap(([root, accesses]) => {
    const writes = accesses.filter(({ writes, place }) => writes && isExternal(place));
    return writes.length > 0 && writes.every(scratchTestFor(module, kernel)) ? root.name : [];
  });
}
