// What a kernel with barriers needs for PoCL, which turns the code between them into loops over the threads.
import { closure, definerIn, dependents, isPrivate, placesIn } from '@kerngrad/analysis';
import {
  allOps,
  carriedBy,
  contains,
  copyValue,
  countUses,
  definitions,
  makeOp,
  operandOf,
  regionOf,
  resultOf,
  scalar,
  mapOps,
  mapRegions,
  withBody,
  type Builder,
  type Func,
  type Op,
  type Operand,
  type Region,
} from '@kerngrad/ir';
import { lowerOps, synchronizes } from '@kerngrad/portable';

const STRAIGHT: readonly Op['kind'][] = [
  'unary',
  'binary',
  'convert',
  'builtin',
  'alloc',
  'offset',
  'element',
  'member',
  'load',
  'store',
];

/** Ends the operations with a barrier, unless the threads cannot have parted since the last. */
function rejoined(ops: readonly Op[]): readonly Op[] {
  const last = ops.findLast((op) => !STRAIGHT.includes(op.kind));
  return !last || synchronizes(last) ? ops : [...ops, makeOp({ kind: 'barrier', scope: 'block' }, last.location)];
}

/**
 * Ends the body of each loop that holds a barrier with one. Otherwise PoCL can take a test in the body for the loop's
 * own, and all threads then go the way of the first.
 */
export function rejoinInLoops(func: Func): Func {
  const inBody = (region: Region) =>
    contains(region, synchronizes) ? { ...region, ops: rejoined(region.ops) } : region;
  return withBody(
    func,
    mapOps(func.body, (op) => mapRegions(op, inBody)),
  );
}

/** (value): the value, in a way that shows a compiler that it differs between threads. */
export const PER_THREAD = 'per-thread';

function perThread(b: Builder, value: Operand): Operand {
  const held = value.type.kind === 'pointer' ? b.convert(value, scalar('unsigned long')) : value;
  return b.value({ kind: 'primitive', name: PER_THREAD, effect: 'unknown', operands: [held] }, held.type);
}

const isThreadIndex = (op: Op) => op.kind === 'builtin' && op.variable === 'threadIdx';

/**
 * PoCL takes a loop's counter to be the same in all threads even where they leave at different times, and keeps only one
 * thread's across a barrier. So what such a loop computes from its counter alone is marked as it leaves.
 */
export function markLoopResults(func: Func): Func {
  if (!contains(func.body, synchronizes)) return func;
  const surelyVarying = dependents(func.body, [], isThreadIndex);
  const varying = dependents(func.body, [], (op) => isThreadIndex(op) || op.kind === 'load' || op.kind === 'atomic');
  const uses = countUses(func.body);
  const { ops } = func.body;
  const afterBarriers = definitions({
    ops: ops.slice(ops.findLastIndex((op) => contains(op, synchronizes)) + 1),
    yields: [],
  });
  return lowerOps(func, (b, op) => {
    if (op.kind !== 'loop' || contains(op, synchronizes) || !regionOf(op).yields.some((test) => varying.has(test)))
      return undefined;
    const marked = carriedBy(op).map(
      ({ next, result }) =>
        result &&
        uses.has(result) &&
        !afterBarriers.has(result) &&
        next.type.kind !== 'opaque' &&
        !surelyVarying.has(next),
    );
    if (!marked.includes(true)) return undefined;
    return b
      .add({ ...op, results: op.results.map(copyValue) })
      .results.map((result, i) => (marked[i] ? perThread(b, result) : result));
  });
}

/**
 * Where several threads store one value to one place, only the first sees the old one, and that thread puts it back in
 * the adjoint. PoCL takes all loads from one address to agree, and would keep only one thread's across a barrier.
 */
export function markOverwrittenValues(func: Func): Func {
  if (!contains(func.body, synchronizes)) return func;
  const surelyVarying = dependents(func.body, [], isThreadIndex);
  const sourcesOf = (value: Operand) => definerIn(func, value)?.operands ?? [];
  function uncast(address: Operand): Operand {
    const op = definerIn(func, address);
    return op?.kind === 'convert' ? uncast(operandOf(op)) : address;
  }
  const status = func.params.at(-1)?.value;
  const mayBeCommon = (address: Operand) =>
    address !== status && !surelyVarying.has(address) && !placesIn(func)(address).every(isPrivate);

  const marked = new Set<Op>();
  const lastLoads = new Map<Operand, Op>();
  for (const op of allOps(func.body)) {
    if (synchronizes(op)) lastLoads.clear();
    if (op.kind === 'load' && mayBeCommon(operandOf(op))) lastLoads.set(uncast(operandOf(op)), op);
    const load = op.kind === 'store' && lastLoads.get(uncast(operandOf(op)));
    // A thread that updates a place has it to itself.
    if (load && !closure([operandOf(op, 1)], sourcesOf).has(resultOf(load))) marked.add(load);
  }
  return lowerOps(func, (b, op) =>
    marked.has(op) ? [perThread(b, b.value(op, resultOf(op).type, resultOf(op).name))] : undefined,
  );
}
