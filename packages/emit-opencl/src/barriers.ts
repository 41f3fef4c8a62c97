import { contains, makeOp, mapOps, mapRegions, withBody, type Func, type Op, type Region } from '@kerngrad/ir';
import { synchronizes } from '@kerngrad/portable';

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
