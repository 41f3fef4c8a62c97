/**
 * We assume that lanes which skip a warp collective have exited. If they reach a matching collective on another branch
 * instead, the companion traps. Most branches never split a warp, so only a run can tell.
 */
import {
  enclosing,
  invariantIn,
  isPrivate,
  isWarpBarrier,
  memoryOf,
  overlaps,
  positionsIn,
  recompute,
} from '@kerngrad/analysis';
import { FALSE, TRUE, contains, isValue, lookup, operandOf, sameOperand, shortPlace, zeroOf } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand } from '@kerngrad/ir';
import { instructionOf } from './join-branches';

/** A collective that some lanes skip. */
export interface ConvergencePoint {
  readonly instruction: string;
  readonly mask: Operand;
  /** Whether other lanes came to it without this one. */
  readonly isMissed: () => Operand;
  /** Clears a flag that outlasts an iteration. No lane can still be waiting once the whole block has met. */
  readonly forget?: () => void;
}

export const isFence = (op: Op): boolean => op.kind === 'barrier' && op.isFence === true;

export function trapIfMissed(b: Builder, isMissed: Operand, { location }: Op): void {
  const message = `kerngrad: threads on different paths meet at ${shortPlace(location)}; call the barrier, shuffle or vote once, outside the branch`;
  b.when(isMissed, () => b.add({ kind: 'trap', message }));
}

const isSameCall = (one: Op, other: Op) =>
  sameOperand(operandOf(one), operandOf(other)) && instructionOf(one) === instructionOf(other);

const namesAny = (b: Builder, mask: Operand, lanes: Operand) =>
  b.binary('ne', b.binary('and', mask, lanes), zeroOf(mask.type));

/** Each instruction and mask once. A mask that `scope` gets from a vote names no more lanes than the vote's own. */
function distinctIn(b: Builder, scope: Op, collectives: readonly Op[]) {
  return collectives.flatMap((op) => {
    const mask = collectives.find((each) => isSameCall(each, op)) === op && invariantIn(scope, operandOf(op));
    return mask ? { call: op, instruction: instructionOf(op), mask: recompute(b, mask) } : [];
  });
}

/** The convergence points at collectives inside `scope` that `lanes` go to, and that this lane `skips` or not. */
export const convergencePointsAt = (
  b: Builder,
  scope: Op,
  collectives: readonly Op[],
  lanes: Operand,
  skips: Operand,
): ConvergencePoint[] =>
  distinctIn(b, scope, collectives).map((each) => ({
    ...each,
    isMissed: () => b.and(skips, namesAny(b, each.mask, lanes)),
  }));

/** Whether this lane missed `point` and is now at one like it, or undefined if the two cannot be alike. */
function isLateFor(b: Builder, point: ConvergencePoint, instruction: string, mask: Operand): Operand | undefined {
  if (point.instruction !== instruction) return undefined;
  if (sameOperand(mask, point.mask)) return point.isMissed();
  return [mask, point.mask].some(isValue) ? b.and(point.isMissed(), b.binary('eq', mask, point.mask)) : undefined;
}

/**
 * Traps if `op` is the other half of one of the convergence points, and returns those that are still to be looked for.
 */
export function checkConvergence(b: Builder, op: Op, points: readonly ConvergencePoint[]): readonly ConvergencePoint[] {
  const mask = operandOf(op);
  return points.filter((point) => {
    const isLate = isLateFor(b, point, instructionOf(op), mask);
    if (isLate) trapIfMissed(b, isLate, op);
    return !isLate || !sameOperand(mask, point.mask);
  });
}

/**
 * Whether it makes no difference that the barriers in `branch` meet the one that directly follows it: the other lanes
 * do nothing on their way there, and nothing that is written afterwards is read.
 */
export function isSkippedSafely(module: Module, func: Func, branch: Op | undefined): boolean {
  if (branch?.kind !== 'if' || enclosing(func, branch).some(({ op }) => op.kind === 'loop')) return false;
  const hasInnerBarrier = branch.regions.some(({ ops }) =>
    ops.some((op) => op.regions.length > 0 && contains(op, (inner) => isWarpBarrier(inner) && !isFence(inner))),
  );
  if (hasInnerBarrier || !branch.regions.some(({ ops }) => ops.length === 0)) return false;
  const startOf = (op: Op) => lookup(positionsIn(func), op).start;
  const { end } = lookup(positionsIn(func), branch);
  const accesses = memoryOf(module, func)
    .accessesIn(func.body)
    .filter(({ place }) => !isPrivate(place));
  const later = accesses.filter(({ op, writes }) => writes && startOf(op) > end);
  return !later.some((write) => accesses.some(({ reads, place }) => reads && overlaps(place, write.place)));
}

/** Follows the collectives inside a branch or a loop, so that what a lane has missed there outlasts it. */
export function watchConvergence(
  b: Builder,
  scope: Op,
  collectives: readonly Op[],
  newFlag: (name: string) => Operand,
) {
  const watched = distinctIn(b, scope, collectives).map((each) => ({ ...each, missed: newFlag('missed') }));
  for (const { missed } of watched) b.store(missed, FALSE);
  const raise = (flag: Operand, condition: Operand) => b.store(flag, b.or(b.load(flag), condition));
  return {
    points: watched.map(({ instruction, mask, missed }): ConvergencePoint => ({
      instruction,
      mask,
      isMissed: () => b.load(missed),
      forget: () => b.store(missed, FALSE),
    })),

    /** Keeps what is still missed at the end of an branch or an iteration. */
    remember(points: readonly ConvergencePoint[]): void {
      for (const { instruction, mask, missed } of watched) {
        for (const point of points) {
          const isMissed = isLateFor(b, point, instruction, mask);
          if (isMissed) raise(missed, isMissed);
        }
      }
    },

    /** `fill` adds code that splits the lanes, and reports each collective in it. Then they compare where they went. */
    split<T>(lanesWhere: (condition: Operand) => Operand, fill: (attend: (op: Op) => void) => T): T {
      const calls = watched.map((each) => ({ ...each, went: newFlag('went') }));
      for (const { went } of calls) b.store(went, FALSE);
      const outcome = fill((op) => calls.forEach(({ call, went }) => isSameCall(call, op) && b.store(went, TRUE)));
      for (const { mask, missed, went } of calls) {
        const hasGone = b.load(went);
        raise(missed, b.and(b.not(hasGone), namesAny(b, mask, lanesWhere(hasGone))));
      }
      return outcome;
    },
  };
}
