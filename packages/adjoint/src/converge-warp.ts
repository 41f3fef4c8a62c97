import { blockUniformity, invariantIn, isBlockBarrier, isWarpBarrier, isWarpCollective } from '@kerngrad/analysis';
import {
  BOOL,
  EMPTY_REGION,
  INT,
  TRUE,
  UNSIGNED,
  at,
  contains,
  countUses,
  createBuilder,
  int,
  mapRegions,
  outlineOf,
} from '@kerngrad/ir';
import { operandOf, regionOf, undefinedOf } from '@kerngrad/ir';
import type { Func, Loop, Module, Op, Operand, Region } from '@kerngrad/ir';
import { enteringLanes } from './entering-lanes';
import { instructionOf } from './join-arms';
import { guardMeetings, lastingMeetings, meetingsAt, unconditionalIn, type Meeting } from './missed-meetings';
import { keepInLockstep } from './predication';

/**
 * A mask may name lanes that have returned, but in an adjoint these are still busy. So each mask is narrowed to the
 * lanes that are really there, and the lanes of a warp go through a loop of collectives in step. `isFenced`
 * says that some warp barriers are not the source's, and so are not meant to meet any other.
 */
export function convergeWarp(module: Module, func: Func, isFenced: boolean): Func {
  if (!outlineOf(func.body).some(isWarpCollective)) return func;
  const isUniform = blockUniformity(module, func);
  const uses = countUses(func.body);
  const b = createBuilder(func.location);
  const entering = () => enteringLanes(func);
  const mayMeet = (op: Op) => isWarpCollective(op) && !(isFenced && isWarpBarrier(op));

  const flags: Op[] = [];
  function newFlag(): Operand {
    const { ops, yields } = b.region(() => [b.alloc(BOOL, 'missed')]);
    flags.push(...ops);
    return at(yields, 0);
  }

  /** `here` are the lanes that run a region, where undefined means all. Others may be waiting for them at `missed`. */
  interface Lanes {
    readonly here: Operand | undefined;
    readonly missed: readonly Meeting[];
  }
  const vote = (name: string, { here }: Lanes, condition: Operand, result = INT, label?: string) =>
    b.value({ kind: 'vote', name, operands: [here ?? entering(), b.convert(condition, INT)] }, result, label);

  function visit(
    { ops, yields }: Region,
    { here, missed: before }: Lanes,
    atEnd?: (missed: Meeting[]) => void,
  ): readonly Operand[] {
    let missed = before;
    for (const op of ops) {
      b.location = op.location;
      if (isBlockBarrier(op)) missed = [];
      if (!contains(op, isWarpCollective)) b.keep(op);
      else if (op.kind === 'if') missed = [...missed, ...visitBranch(op, { here, missed })];
      else if (op.kind === 'loop') missed = [...missed, ...visitLoop(op, { here, missed })];
      else {
        // A barrier where the paths have joined orders them all, whichever barriers they met on the way.
        if (isWarpBarrier(op))
          missed = missed.filter((meeting) => before.includes(meeting) || meeting.instruction !== instructionOf(op));
        missed = guardMeetings(b, op, missed);
        b.keep({
          ...op,
          operands: op.operands.map((mask, i) => (i === 0 && here ? b.binary('and', mask, here) : mask)),
        });
      }
    }
    atEnd?.(missed.filter((meeting) => !before.includes(meeting)));
    return yields;
  }

  const lanesWhere = (lanes: Lanes, condition: Operand) => vote('__ballot_sync', lanes, condition, UNSIGNED, 'lanes');

  /** Returns what the lanes that skip each arm miss in it. */
  function visitBranch(op: Op, lanes: Lanes): Meeting[] {
    const condition = operandOf(op);
    const arms = op.regions.map((arm, i) => {
      if (isUniform(condition) || !contains(arm, isWarpCollective))
        return { here: lanes.here, anywhere: [], surely: [] };
      const here = lanesWhere(lanes, i === 0 ? condition : b.not(condition));
      const isMissed = i === 0 ? b.not(condition) : condition;
      const among = (ops: readonly Op[]) => meetingsAt(b, op, ops.filter(mayMeet), here, isMissed);
      return { here, anywhere: among(outlineOf(arm)), surely: among(unconditionalIn(arm)) };
    });
    const inArm = (i: number) => ({ here: at(arms, i).here, missed: [...lanes.missed, ...at(arms, 1 - i).anywhere] });
    b.keep(mapRegions(op, (arm, i) => b.region(() => visit(arm, inArm(i)))));
    return arms.flatMap(({ surely }) => surely);
  }

  const keepsTogether = (loop: Op) => regionOf(loop).yields.every(isUniform);

  /** The collectives that a lane can skip in one trip of `loop`, by a branch that passes `test` or an inner loop. */
  const skippedIn = (loop: Op, test: (condition: Operand) => boolean): Op[] =>
    regionOf(loop, 1).ops.flatMap((op) => {
      if (op.kind === 'loop')
        return [...(keepsTogether(op) ? [] : unconditionalIn(regionOf(op, 1))), ...skippedIn(op, test)];
      return op.kind === 'if' && !isUniform(operandOf(op)) && test(operandOf(op))
        ? op.regions.flatMap(unconditionalIn)
        : [];
    });

  /** Returns what lanes have missed by the time that they leave. */
  function visitLoop(op: Loop, lanes: Lanes): Meeting[] {
    const trip = regionOf(op, 1);
    const leftBehind = keepsTogether(op) ? [] : unconditionalIn(trip);
    const watched = (ops: readonly Op[]) =>
      contains(op, isBlockBarrier) ? [] : ops.filter((each) => !isWarpBarrier(each));
    const { meetings, remember } = lastingMeetings(
      b,
      op,
      watched([...leftBehind, ...skippedIn(op, () => true)]),
      newFlag,
    );
    // Only a condition that changes can bring a lane back on a later trip.
    const mayReturn = skippedIn(op, (condition) => !invariantIn(op, condition)).length > 0;
    const visitTrip = (here: Operand | undefined) =>
      visit(trip, { here, missed: [...lanes.missed, ...(mayReturn ? meetings : [])] }, remember);

    function fenced<T>(fill: () => T): T {
      const fence = () =>
        contains(op, isWarpBarrier) && b.add({ kind: 'barrier', scope: 'warp', operands: [lanes.here ?? entering()] });
      fence();
      const outcome = fill();
      fence();
      return outcome;
    }
    const any = (condition: Operand) => b.binary('ne', vote('__any_sync', lanes, condition), int(0));
    function body(alive: Operand): Operand[] {
      const here = lanesWhere(lanes, alive);
      remember(meetingsAt(b, op, watched(leftBehind), here, b.not(alive)));
      const idle = { ...EMPTY_REGION, yields: trip.yields.map(({ type }) => undefinedOf(type)) };
      return fenced(() =>
        b.branch(
          alive,
          b.region(() => visitTrip(here)),
          idle,
        ),
      );
    }
    fenced(() =>
      keepsTogether(op)
        ? b.keep({ ...op, regions: [regionOf(op), b.region(() => fenced(() => visitTrip(lanes.here)))] })
        : keepInLockstep(b, op, { on: TRUE, any, body, isUsed: (value) => uses.has(value) }, new Map()),
    );
    return meetings;
  }

  const { ops, yields } = b.region(() => visit(func.body, { here: undefined, missed: [] }));
  return { ...func, body: { ops: [...flags, ...ops], yields } };
}
