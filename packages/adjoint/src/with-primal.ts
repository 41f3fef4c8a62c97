import {
  areOneArray,
  enteringLanes,
  isBlockBarrier,
  isExternal,
  isOwnCopy,
  isWarpCollective,
  memoryOf,
  overlaps,
  passedPairsOf,
  widestScopeIn,
} from '@kerngrad/analysis';
import type { Place } from '@kerngrad/analysis';
import { FALSE, allOps, cloneRegion, mapOps, operandOf, withOrigin } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Target } from '@kerngrad/ir';
import { isWrite, primalOf, shadowClearingIn } from './forward-sweep';

/** When an adjoint makes the primal's writes for good. All are empty without `--with-primal`. */
interface PrimalWrites {
  /** To arrays that are never read: on the way to the reverse sweep, at no extra cost. */
  readonly early: ReadonlySet<Op>;
  /** The others, if the caller sees any of them: in a second run of the primal, as the reverse sweep needs the old data. */
  readonly late: ReadonlySet<Op>;
  readonly all: ReadonlySet<Op>;
}

function primalWritesOf(module: Module, func: Func): PrimalWrites {
  if (!func.companion?.withPrimal) return { early: new Set(), late: new Set(), all: new Set() };
  const memory = memoryOf(module, func);
  const clearsShadow = shadowClearingIn(module, func);
  const writes = allOps(func.body).filter((op) => isWrite(op) && !clearsShadow(op));
  const placesOf = (op: Op) => memory.accessesOf(op).map(({ place }) => place);
  const isSeen = (place: Place) => isExternal(place) && !isOwnCopy(func, place);

  // Writes to one place must stay in order, so one late write makes the others late.
  const busy = memory.accessesIn(func.body).flatMap(({ op, reads, place }) => (reads && !isWrite(op) ? [place] : []));
  const late = new Set<Op>();
  const isLate = (place: Place) => !isSeen(place) || busy.some((other) => overlaps(other, place));
  for (let size = -1; size !== late.size;) {
    size = late.size;
    for (const op of writes.filter((each) => !late.has(each) && placesOf(each).some(isLate))) {
      late.add(op);
      busy.push(...placesOf(op));
    }
  }
  return {
    early: new Set(writes.filter((op) => !late.has(op))),
    late: [...late].flatMap(placesOf).some(isSeen) ? late : new Set(),
    all: new Set(writes),
  };
}

/** Runs the primal again for these writes, once every thread has put back what it changed. */
function repeatPrimal(b: Builder, module: Module, func: Func, target: Target, writes: ReadonlySet<Op>): void {
  const ops = allOps(func.body);
  b.location = func.location;
  if (ops.some(isBlockBarrier)) b.barrier(widestScopeIn(func.body));
  else if (ops.some(isWarpCollective))
    b.add({ kind: 'barrier', scope: 'warp', operands: [enteringLanes(func, target)] });
  // Shared arrays and globals were declared for the first run, and serve again.
  const rest = func.body.ops.filter((op) => op.kind !== 'global' && (op.kind !== 'alloc' || op.space === 'private'));
  const primal = primalOf(module, { ops: rest, yields: [] }, undefined, writes);
  cloneRegion(primal, new Map(), (value) => withOrigin(value, undefined)).ops.forEach(b.keep);
}

/**
 * Adds both sweeps, by calling `differentiate` with the writes to make on the way, and then the primal's other writes.
 * In a launch whose output is its input, all of them wait.
 */
export function withPrimalWrites(
  b: Builder,
  module: Module,
  func: Func,
  target: Target,
  differentiate: (early: ReadonlySet<Op>) => void,
): void {
  const { early, late, all } = primalWritesOf(module, func);
  const finish = () => late.size > 0 && repeatPrimal(b, module, func, target, late);
  const pairs = early.size > 0 ? passedPairsOf(func).filter(({ pair, kind }) => pair.elementwise && !kind) : [];
  if (pairs.length === 0) {
    differentiate(early);
    finish();
    return;
  }
  const isOne = pairs.reduce<Operand>((any, pair) => b.or(any, areOneArray(b, module, pair)), FALSE);
  const inPlace = b.value({ kind: 'convert', operands: [isOne] }, isOne.type, 'in_place');
  const apart = b.not(inPlace);
  const addresses = new Set([...early].map((op) => operandOf(op)));
  const sweeps = mapOps(
    b.block(() => differentiate(early)),
    (op) => (isWrite(op) && addresses.has(operandOf(op)) ? b.block(() => b.when(apart, () => b.keep(op))).ops : op),
  );
  sweeps.ops.forEach(b.keep);
  b.branch(
    inPlace,
    b.block(() => repeatPrimal(b, module, func, target, all)),
    b.block(finish),
  );
}
