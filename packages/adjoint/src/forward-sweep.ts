import { isReadBack, memoryOf, usesIn } from '@kerngrad/analysis';
import {
  INT,
  allOps,
  callEffectOf,
  copyOp,
  copyValue,
  createBuilder,
  functionById,
  int,
  isBodilessCall,
  makeOp,
  mapRegions,
  mapShared,
  newValue,
  operandOf,
  pointee,
  refuse,
  regionOf,
  shadowOf,
  shownName,
} from '@kerngrad/ir';
import type { Func, Module, Op, Region } from '@kerngrad/ir';

export const isWrite = ({ kind }: Op) => kind === 'store' || kind === 'accumulate' || kind === 'atomic';

/** An adjoint runs parts of the primal more than once, and must leave no trace of them. */
function refuseUnrepeatable(func: Func): void {
  for (const op of allOps(func.body)) {
    if (op.kind === 'atomic' && op.results.some((result) => usesIn(func).has(result))) {
      refuse(
        op.location,
        `the value that '${shownName(op)}' returns depends on the order of the threads, so an adjoint cannot repeat it`,
        'Compute it in a kernel of its own and pass it in, or use --mode forward.',
      );
    }
    if (isBodilessCall(op) && callEffectOf(op) === 'unknown') {
      refuse(
        op.location,
        `'${shownName(op)}' may have effects that an adjoint cannot undo`,
        'Make its definition visible, declare it __attribute__((const)) if it only computes its result, or use --mode forward.',
      );
    }
  }
}

/** Tells the stores by which the activity pass zeroes a local shadow. */
export function shadowClearingIn(module: Module, func: Func): (write: Op) => boolean {
  const memory = memoryOf(module, func);
  const shadowRoots = new Set(
    allOps(func.body).flatMap((op) => memory.placesOf(shadowOf(op) ?? int(0)).map(({ root }) => root)),
  );
  return (op) =>
    pointee(operandOf(op)).kind === 'scalar' &&
    !shadowOf(op) &&
    memory.accessesOf(op).some(({ place }) => shadowRoots.has(place.root));
}

/**
 * Marks the loops, and the writes that something reads back, apart from those that are to be `committed`. Every loop
 * gains a last result that counts its iterations.
 */
export function markForward(module: Module, func: Func, committed: ReadonlySet<Op>): Region {
  refuseUnrepeatable(func);
  const clearsShadow = shadowClearingIn(module, func);
  const b = createBuilder(func.location);
  let marks = 0;

  function visitOp(op: Op): Op {
    if (committed.has(op)) return op;
    if (isWrite(op)) return clearsShadow(op) || isReadBack(module, func, op) ? { ...op, mark: marks++ } : op;
    if (op.kind !== 'loop') return mapRegions(op, visit);
    const mark = marks++;
    const iterations = newValue(INT, 'trips');
    const body = visit(regionOf(op, 1));
    b.location = op.location;
    const counted = b.region(
      () => (body.ops.forEach(b.keep), [...body.yields, b.binary('add', iterations, int(1), 'trips')]),
    );
    return {
      ...op,
      mark,
      operands: [...op.operands, int(0)],
      params: [...op.params, iterations],
      regions: [regionOf(op), counted],
      results: [...op.results, copyValue(iterations)],
    };
  }
  const visit = ({ ops, yields }: Region): Region => ({ ops: ops.map(visitOp), yields });
  return visit(func.body);
}

/**
 * The primal part of marked code, without the writes that nothing reads, unless they are `committed`. What a loop
 * writes is undone as a whole, so everything inside it takes the loop's mark.
 */
export function primalOf(
  module: Module,
  { ops, yields }: Region,
  loopMark?: number,
  committed?: ReadonlySet<Op>,
): Region {
  function primal(op: Op): Op | undefined {
    if (op.kind === 'binary') return op;
    if (op.kind === 'linear' || op.kind === 'input')
      return makeOp({ kind: 'convert', operands: [operandOf(op)], results: op.results }, op.location);
    if (
      op.kind === 'output' ||
      callEffectOf(op) === 'report' ||
      (isWrite(op) && op.mark === undefined && !committed?.has(op))
    )
      return undefined;
    if (op.kind === 'call') {
      const { companion } = functionById(module, op.callee);
      const callee = functionById(module, companion?.mode === 'reverse' ? companion.primal : op.callee);
      return { ...op, callee: callee.id, operands: op.operands.slice(0, callee.params.length) };
    }
    const mark = op.mark === undefined ? undefined : (loopMark ?? op.mark);
    const regions = mapShared(op.regions, (region) => primalOf(module, region, mark ?? loopMark, committed));
    const operands = shadowOf(op) ? op.operands.slice(0, -1) : op.operands;
    return copyOp(mark === op.mark ? op : { ...op, mark }, operands, op.results, regions);
  }
  return { ops: ops.map(primal).filter((op) => op !== undefined), yields };
}
