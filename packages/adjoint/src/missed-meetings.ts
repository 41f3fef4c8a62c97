/**
 * A companion takes the lanes that skip a collective to have returned. If they come to one like it elsewhere, the
 * source has the two meet. Most branches never split a warp, so only a run can tell, and the companion traps.
 */
import { invariantIn, isWarpCollective, recompute } from '@kerngrad/analysis';
import { UNSIGNED, isValue, operandOf, sameOperand, shortPlace, zeroOf } from '@kerngrad/ir';
import type { Builder, Op, Operand, Region } from '@kerngrad/ir';
import { instructionOf } from './join-arms';

/** A collective in one arm of a branch. */
export interface Meeting {
  readonly instruction: string;
  readonly mask: Operand;
  /** The lanes that took the arm, and whether this one did not. */
  readonly lanes: Operand;
  readonly isMissed: Operand;
}

export function trapIfMissed(b: Builder, isMissed: Operand, { location }: Op): void {
  const message = `kerngrad: threads on different paths meet at ${shortPlace(location)}; call the barrier, shuffle or vote once, outside the branch`;
  b.when(isMissed, () => b.add({ kind: 'trap', message }));
}

/** The collectives that the lanes of a region do not branch around. */
export const unconditionalIn = ({ ops }: Region): Op[] =>
  ops.flatMap((op) => (op.kind === 'loop' ? op.regions.flatMap(unconditionalIn) : isWarpCollective(op) ? op : []));

/** A mask that the arm gets from a vote names no lane that the vote did not, so it is left out. */
export function meetingsAt(b: Builder, branch: Op, ops: readonly Op[], lanes: Operand, isMissed: Operand): Meeting[] {
  const masked = ops.filter(({ operands }) => operands.length > 0);
  const isSame = (one: Op, other: Op) =>
    sameOperand(operandOf(one), operandOf(other)) && instructionOf(one) === instructionOf(other);
  return masked.flatMap((op) => {
    const mask = masked.find((each) => isSame(each, op)) === op && invariantIn(branch, operandOf(op));
    return mask ? { instruction: instructionOf(op), mask: recompute(b, mask), lanes, isMissed } : [];
  });
}

/** Traps if `op` is the other half of one of the meetings, and returns the rest, which are still to be looked for. */
export function guardMeetings(b: Builder, op: Op, meetings: readonly Meeting[]): Meeting[] {
  const instruction = instructionOf(op);
  return meetings.filter((meeting) => {
    if (meeting.instruction !== instruction) return true;
    const mask = operandOf(op);
    const isSame = sameOperand(mask, meeting.mask);
    if (!isSame && !isValue(mask) && !isValue(meeting.mask)) return true;
    const namesThem = b.binary('ne', b.binary('and', mask, meeting.lanes), zeroOf(UNSIGNED));
    trapIfMissed(b, b.and(meeting.isMissed, b.and(b.binary('eq', mask, meeting.mask), namesThem)), op);
    return !isSame;
  });
}
