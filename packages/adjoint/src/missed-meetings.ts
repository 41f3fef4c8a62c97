/**
 * A companion takes the lanes that skip a collective to have returned. If they come to one like it elsewhere, the
 * source has the two meet. Most branches never split a warp, so only a run can tell, and the companion traps.
 */
import { invariantIn, isWarpCollective, recompute } from '@kerngrad/analysis';
import { FALSE, UNSIGNED, isValue, operandOf, sameOperand, shortPlace, zeroOf } from '@kerngrad/ir';
import type { Builder, Op, Operand, Region } from '@kerngrad/ir';
import { instructionOf } from './join-arms';

/** A collective that some lanes skip. */
export interface Meeting {
  readonly instruction: string;
  readonly mask: Operand;
  /** Whether other lanes came to it without this one. */
  readonly isMissed: () => Operand;
}

export function trapIfMissed(b: Builder, isMissed: Operand, { location }: Op): void {
  const message = `kerngrad: threads on different paths meet at ${shortPlace(location)}; call the barrier, shuffle or vote once, outside the branch`;
  b.when(isMissed, () => b.add({ kind: 'trap', message }));
}

/** The collectives that the lanes of a region do not branch around. */
export const unconditionalIn = ({ ops }: Region): Op[] =>
  ops.flatMap((op) => (op.kind === 'loop' ? op.regions.flatMap(unconditionalIn) : isWarpCollective(op) ? op : []));

/** Each instruction and mask once. A mask that `scope` gets from a vote names no more lanes than the vote's own. */
function distinctIn(b: Builder, scope: Op, collectives: readonly Op[]): Omit<Meeting, 'isMissed'>[] {
  const masked = collectives.filter(({ operands }) => operands.length > 0);
  const isSame = (one: Op, other: Op) =>
    sameOperand(operandOf(one), operandOf(other)) && instructionOf(one) === instructionOf(other);
  return masked.flatMap((op) => {
    const mask = masked.find((each) => isSame(each, op)) === op && invariantIn(scope, operandOf(op));
    return mask ? { instruction: instructionOf(op), mask: recompute(b, mask) } : [];
  });
}

/** The meetings at collectives inside `scope` that `lanes` go to, and that this lane `skips` or not. */
export const meetingsAt = (
  b: Builder,
  scope: Op,
  collectives: readonly Op[],
  lanes: Operand,
  skips: Operand,
): Meeting[] =>
  distinctIn(b, scope, collectives).map((each) => ({
    ...each,
    isMissed: () => b.and(skips, b.binary('ne', b.binary('and', each.mask, lanes), zeroOf(UNSIGNED))),
  }));

/** Whether this lane missed `meeting` and is now at one like it, or undefined if the two cannot be alike. */
function isLateFor(b: Builder, meeting: Meeting, instruction: string, mask: Operand): Operand | undefined {
  if (meeting.instruction !== instruction) return undefined;
  if (sameOperand(mask, meeting.mask)) return meeting.isMissed();
  return [mask, meeting.mask].some(isValue) ? b.and(meeting.isMissed(), b.binary('eq', mask, meeting.mask)) : undefined;
}

/** Traps if `op` is the other half of one of the meetings, and returns those that are still to be looked for. */
export function guardMeetings(b: Builder, op: Op, meetings: readonly Meeting[]): readonly Meeting[] {
  const [mask] = op.operands;
  if (!mask) return meetings;
  return meetings.filter((meeting) => {
    const isLate = isLateFor(b, meeting, instructionOf(op), mask);
    if (isLate) trapIfMissed(b, isLate, op);
    return !isLate || !sameOperand(mask, meeting.mask);
  });
}

/** Meetings that outlast a trip of `loop`, each with a flag that `remember` raises for what a trip has missed. */
export function lastingMeetings(b: Builder, loop: Op, collectives: readonly Op[], newFlag: () => Operand) {
  const flagged = distinctIn(b, loop, collectives).map((each) => ({ ...each, flag: newFlag() }));
  for (const { flag } of flagged) b.store(flag, FALSE);
  function remember(missed: readonly Meeting[]): void {
    for (const { instruction, mask, flag } of flagged) {
      for (const meeting of missed) {
        const isMissed = isLateFor(b, meeting, instruction, mask);
        if (isMissed) b.store(flag, b.or(b.load(flag), isMissed));
      }
    }
  }
  const meetings = flagged.map(({ instruction, mask, flag }): Meeting => ({
    instruction,
    mask,
    isMissed: () => b.load(flag),
  }));
  return { meetings, remember };
}
