import { contains, makeOp, mapRegions, withBody, type Func, type Op, type Region } from '@kerngrad/ir';
import { synchronizes } from '@kerngrad/portable';

const STRAIGHT: readonly Op['kind'][] = ['unary', 'binary', 'convert', 'builtin', 'alloc', 'offset', 'element', 'member', 'load', 'store'];

/** Ends the operations with a barrier, unless the threads cannot have parted since the last. */
function rejoined(ops: readonly Op[]): readonly Op[] {
  const last = ops.findLast((op) => !STRAIGHT.includes(op.kind));
  return !last || synchronizes(last) ? ops : [...ops, makeOp({ kind: 'barrier', scope: 'block' }, last.location)];
}

function isolate({ ops, yields }: Region): Region {
  const inBranch = (region: Region) =>
    contains(region, synchronizes) ? { ...region, ops: rejoined(isolate(region).ops) } : region;
  let isolated: Op[] = [];
  for (const op of ops) {
    if (op.regions.length > 0 && contains(op, synchronizes)) isolated = [...rejoined(isolated), mapRegions(op, inBranch)];
    else isolated.push(op);
  }
  return { ops: isolated, yields };
}

/**
 * Puts a barrier before each branch or loop that holds one, and at the end of its body. Without those, PoCL takes a
 * neighbouring test for the one that decides on the barrier, and all threads then go the way of the first.
 */
export const isolateBarrierBranches = (func: Func): Func => withBody(func, isolate(func.body));
