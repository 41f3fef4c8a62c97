import { allOps, walk } from '@kerngrad/ir';
import type { Func, Module, Region } from '@kerngrad/ir';
import { dropNeedlessBarriers, dropRepeatedWarpBarriers } from './barriers';
import { removeDeadCode } from './dead-code';
import { fold } from './fold';
import { promote } from './promote';

const MAX_ROUNDS = 24;

/** Past this many operations, a companion gets another round only to slim its loops. The rest is left to nvcc. */
const LONG = 4000;

/** Changes whenever a rewrite achieves something. */
function fingerprint(func: Func): string {
  let ops = 0;
  let values = 0;
  walk(func.body, (op) => {
    ops++;
    values += op.operands.length + op.results.length;
  });
  return `${ops} ${values}`;
}

const carriedCount = ({ body }: Func): string =>
  String(allOps(body).reduce((sum, { params }) => sum + params.length, 0));

const lengthOf = (region: Region): number =>
  allOps(region).reduce(
    (sum, { regions }) => regions.reduce((inner, { ops }) => inner + ops.length, sum),
    region.ops.length,
  );

/** Runs the rewrites, and `also`, until none of them finds more to do or the function is too long for that. */
export function simplifyFunction(module: Module, start: Func, also?: (func: Func) => Func): Func {
  const progressOf = !also && lengthOf(start.body) > LONG ? carriedCount : fingerprint;
  let func = start;
  /** The last function that was free of dead code. */
  let lean: Func | undefined;
  let before = '';
  let now = progressOf(func);
  for (let round = 0; round < MAX_ROUNDS && before !== now; round++) {
    const folded = fold(module, promote(func));
    if (folded !== lean) lean = removeDeadCode(module, folded);
    const previous = func;
    func = dropRepeatedWarpBarriers(dropNeedlessBarriers(module, lean));
    func = also?.(func) ?? func;
    [before, now] = [now, func === previous ? now : progressOf(func)];
  }
  return func;
}
