import { isWarpCollective } from '@kerngrad/analysis';
import { allOps, createBuilder, int, mapOps, operandOf, withBody } from '@kerngrad/ir';
import type { Func, Module, Op, VoteMode } from '@kerngrad/ir';
import { instructionOf } from './join-branches';
import { splitsAround } from './missed-barriers';
import { isFence, trapIfMissed } from './check-convergence';

/**
 * Makes the lanes that meet at a collective compare where they are, and trap if they came to different ones. This asks
 * only the lanes that the collective waits for anyway, so it serves a tangent whose warps cannot be made to converge.
 */
export function compareSites(module: Module, func: Func): Func {
  if (module.warps?.areWavefronts) return func;
  const sites = allOps(func.body).filter((op) => isWarpCollective(op) && op.operands.length > 0 && !isFence(op));
  function isOnOtherPath(a: Op, b: Op): boolean {
    const [one, other] = [a, b].map((op) => splitsAround(module, func, op)[0]);
    return one?.op !== other?.op || one?.region !== other?.region;
  }
  const mayMeetAnother = (op: Op) =>
    sites.some((other) => instructionOf(other) === instructionOf(op) && isOnOtherPath(op, other));
  const watched = sites.filter(mayMeetAnother);

  const b = createBuilder(func.location);
  const body = mapOps(func.body, (op) => {
    if (!watched.includes(op)) return op;
    b.location = op.location;
    const vote = (mode: VoteMode, value: number) =>
      b.value({ kind: 'vote', mode, operands: [operandOf(op), int(value)] }, operandOf(op).type);
    return b.block(() => {
      trapIfMissed(b, b.binary('ne', vote('match', watched.indexOf(op)), vote('ballot', 1)), op);
      b.keep(op);
    }).ops;
  });
  return withBody(func, body);
}
