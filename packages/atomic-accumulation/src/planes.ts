import {
  accessesByRoot,
  blockFits,
  definitionsIn,
  enclosing,
  isBlockBarrier,
  largestOwningBlock,
  memoryOf,
  staticSharedBytes,
  type BlockLimits,
} from '@kerngrad/analysis';
import {
  cloneOp,
  copyValue,
  createBuilder,
  isValue,
  mapOps,
  newValue,
  operandOf,
  pointee,
  regionOf,
  resultOf,
  sizeOf,
  withDecisions,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Value } from '@kerngrad/ir';
import { decisionsFor, isOpen } from './loops';

const MAX_PLANES = 9;
/** More shared memory than this would cost occupancy. */
const MAX_SHARED_BYTES = 24 * 1024;
const CHOICE = {
  choice: 'own plane',
  reason: 'each thread adds to a cell of its own, in a copy of the shared array that no other statement adds to',
};

/**
 * Shared-memory atomics on floats are slow. A statement that takes each thread to a different cell gets a copy of the
 * shadow array to itself and needs none; whatever reads the shadow sums the copies. A stencil's scatter thus becomes a
 * gather.
 */
export function splitIntoPlanes(module: Module, func: Func): Func {
  if (func.kind !== 'kernel') return func;
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  let bytes = staticSharedBytes(func);

  function stepsTo(address: Operand): Op[] | undefined {
    const op = isValue(address) ? definitionsIn(func).get(address) : undefined;
    if (op?.kind === 'alloc') return [];
    const before = op && ['offset', 'element', 'member'].includes(op.kind) ? stepsTo(operandOf(op)) : undefined;
    return op && before && [...before, op];
  }
  const runsOncePerPhase = (op: Op) => {
    const loop = enclosing(func, op).find((outer) => outer.op.kind === 'loop')?.op;
    return !loop || regionOf(loop, 1).ops.some(isBlockBarrier);
  };

  const planesOf = new Map<Value, Value[]>();
  const owners = new Map<Op, { readonly plane: Value; readonly limits: BlockLimits }>();
  for (const [root, accesses] of accessesByRoot(module, func)) {
    const adds = accesses.map(({ op }) => op).filter(({ kind }) => kind === 'accumulate');
    if (root.space !== 'shared') continue;
    const isPlain = accesses.every(
      ({ op, pointer }) => ['load', 'store', 'take', 'accumulate'].includes(op.kind) && stepsTo(pointer),
    );
    if (!isPlain || sizeOf(pointee(accesses[0]?.pointer ?? root.value)) < 4) continue;
    const sites = adds.flatMap((op) => {
      const limits = isOpen(op) && runsOncePerPhase(op) ? largestOwningBlock(module, func, operandOf(op)) : undefined;
      return limits ? { op, limits } : [];
    });
    const extra = sites.length - (sites.length === adds.length ? 1 : 0);
    if (
      sites.length === 0 ||
      extra >= MAX_PLANES ||
      (extra > 0 && bytes + extra * sizeOf(pointee(root.value)) > MAX_SHARED_BYTES)
    )
      continue;
    bytes += extra * sizeOf(pointee(root.value));
    const planes = [root.value, ...Array.from({ length: extra }, () => copyValue(root.value))];
    planesOf.set(root.value, planes);
    sites.forEach(({ op, limits }, i) => owners.set(op, { plane: planes.at(i - sites.length) ?? root.value, limits }));
  }

  function within(plane: Value, address: Operand): Operand {
    return (stepsTo(address) ?? []).reduce<Operand>((base, step) => {
      const moved = cloneOp({ ...step, operands: step.operands.with(0, base) }, new Map());
      return (b.keep(moved), resultOf(moved));
    }, plane);
  }

  function rewrite(op: Op, planes: readonly Value[]): void {
    const owner = owners.get(op);
    const on = (plane: Value) => op.operands.with(0, within(plane, operandOf(op)));
    if (op.kind === 'alloc') return planes.forEach((plane) => b.keep({ ...op, results: [plane] }));
    if (op.kind === 'accumulate' && owner) {
      const add = (sharing: 'plain' | 'atomic') => b.block(() => b.keep({ ...op, sharing, operands: on(owner.plane) }));
      return void b.branch(blockFits(b, owner.limits), add('plain'), add('atomic'));
    }
    if (op.kind === 'accumulate') return b.keep(op);
    // What remains clears the shadow or reads it.
    const parts = planes.flatMap(
      (plane) => b.add({ ...op, operands: on(plane), results: op.results.map(({ type }) => newValue(type)) }).results,
    );
    const total = b.sum(parts);
    if (total) b.add({ kind: 'convert', operands: [total], results: op.results });
  }

  const body = mapOps(func.body, (op, original) => {
    const root = op.kind === 'alloc' ? resultOf(op) : memory.accessesOf(op)[0]?.place.root.value;
    const planes = root && planesOf.get(root);
    b.location = op.location;
    return planes ? b.block(() => rewrite(original, planes)).ops : op;
  });
  return withDecisions({ ...func, body }, decisionsFor(module, func, [...owners.keys()], CHOICE));
}
