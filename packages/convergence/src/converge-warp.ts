import {
  enteringLanes,
  blockUniformity,
  invariantIn,
  isBlockBarrier,
  isWarpBarrier,
  isWarpCollective,
  keepInLockstep,
} from '@kerngrad/analysis';
import {
  BOOL,
  EMPTY_REGION,
  INT,
  TRUE,
  allOps,
  at,
  contains,
  countUses,
  createBuilder,
  int,
  isFullMask,
  mapRegions,
  operandOf,
  regionOf,
  undefinedOf,
} from '@kerngrad/ir';
import type { Func, Loop, Module, Op, Operand, Region, Target, VoteMode } from '@kerngrad/ir';
import {
  checkConvergence,
  isFence,
  isSkippedSafely,
  convergencePointsAt,
  watchConvergence,
  type ConvergencePoint,
} from './check-convergence';

/**
 * A mask may name lanes that have returned, but in an adjoint these are still busy. So each mask is narrowed to the
 * lanes that are really there, and the lanes of a warp go through a loop of collectives in step.
 */
export function convergeWarp(module: Module, func: Func, target: Target): Func {
  if (!contains(func.body, isWarpCollective)) return func;
  const isUniform = blockUniformity(module, func);
  const uses = countUses(func.body);
  const b = createBuilder(func.location);
  const entering = () => enteringLanes(func, target);
  // In a wavefront no lane waits at one call for lanes that are at another.
  const mayWait = !module.warps?.areWavefronts;
  const mayMeet = (op: Op) => mayWait && isWarpCollective(op) && op.operands.length > 0 && !isFence(op);
  const callsIn = (root: Op | Region) => allOps(root).filter(mayMeet);

  const narrowed = (mask: Operand, here: Operand) =>
    !mayWait && isFullMask(mask) ? here : b.binary('and', mask, here);

  const flags: Op[] = [];
  function newFlag(name: string): Operand {
    const { ops, yields } = b.region(() => [b.alloc(BOOL, name)]);
    flags.push(...ops);
    return at(yields, 0);
  }

  interface Lanes {
    /** Those that run a region, where undefined means all. */
    readonly here: Operand | undefined;
    /** Where others may be waiting for them. */
    readonly missed: readonly ConvergencePoint[];
    /** One for each split around the region. */
    readonly attend: readonly ((op: Op) => void)[];
  }
  const vote = (mode: VoteMode, { here }: Lanes, condition: Operand, result = INT, label?: string) =>
    b.value({ kind: 'vote', mode, operands: [here ?? entering(), b.convert(condition, INT)] }, result, label);
  const lanesWhere = (lanes: Lanes) => (condition: Operand) =>
    vote('ballot', lanes, condition, target.maskType, 'lanes');

  function visit(
    { ops, yields }: Region,
    lanes: Lanes,
    remember?: (missed: ConvergencePoint[]) => void,
  ): readonly Operand[] {
    const { here } = lanes;
    let { missed } = lanes;
    let latest: readonly ConvergencePoint[] = [];
    ops.forEach((op, i) => {
      b.location = op.location;
      if (isBlockBarrier(op) && !isFence(op)) {
        for (const point of missed) point.forget?.();
        missed = [];
      }
      if (!contains(op, isWarpCollective)) return b.keep(op);
      if (op.regions.length > 0) {
        latest = op.kind === 'loop' ? visitLoop(op, { ...lanes, missed }) : visitBranch(op, { ...lanes, missed });
        return void (missed = [...missed, ...latest]);
      }
      if (mayMeet(op)) {
        const spared =
          isWarpBarrier(op) &&
          isSkippedSafely(
            module,
            func,
            ops.slice(0, i).findLast((each) => !isFence(each)),
          )
            ? latest
            : [];
        missed = [
          ...checkConvergence(
            b,
            op,
            missed.filter((each) => !spared.includes(each)),
          ),
          ...spared,
        ];
        for (const attend of lanes.attend) attend(op);
      }
      b.keep({ ...op, operands: op.operands.map((mask, k) => (k === 0 && here ? narrowed(mask, here) : mask)) });
    });
    remember?.(missed.filter((point) => !lanes.missed.includes(point)));
    return yields;
  }

  /** Returns what lanes have missed by the end of the branch. */
  function visitBranch(op: Op, lanes: Lanes): ConvergencePoint[] {
    const condition = operandOf(op);
    const { points, remember, split } = watchConvergence(b, op, callsIn(op), newFlag);
    const keep = (lanesIn: (branch: number) => Lanes) =>
      b.keep(mapRegions(op, (branch, i) => b.region(() => visit(branch, lanesIn(i), remember))));
    if (isUniform(condition)) return (keep(() => lanes), points);
    const branches = op.regions.map((branch, i) => {
      if (!contains(branch, isWarpCollective)) return { here: lanes.here, calls: [] };
      const here = lanesWhere(lanes)(i === 0 ? condition : b.not(condition));
      return { here, calls: convergencePointsAt(b, op, callsIn(branch), here, i === 0 ? b.not(condition) : condition) };
    });
    split(lanesWhere(lanes), (attend) =>
      keep((i) => ({
        here: at(branches, i).here,
        missed: [...lanes.missed, ...at(branches, 1 - i).calls],
        attend: [...lanes.attend, attend],
      })),
    );
    return points;
  }

  const keepsTogether = (loop: Op) => regionOf(loop).yields.every(isUniform);

  /** Whether a lane that skips a collective on one iteration can come to it on a later one. */
  function mayComeBack(loop: Op): boolean {
    const splits = (op: Op) =>
      op.kind === 'if' ? !isUniform(operandOf(op)) : op.kind === 'loop' && !keepsTogether(op);
    const [first, ...others] = allOps(regionOf(loop, 1)).filter((op) => splits(op) && contains(op, mayMeet));
    return first !== undefined && (others.length > 0 || first.kind !== 'if' || !invariantIn(loop, operandOf(first)));
  }

  /** Returns what lanes have missed by the time that they leave. */
  function visitLoop(op: Loop, lanes: Lanes): ConvergencePoint[] {
    const iteration = regionOf(op, 1);
    const { points, remember, split } = watchConvergence(b, op, callsIn(op), newFlag);
    const inIteration = { ...lanes, missed: [...lanes.missed, ...(mayComeBack(op) ? points : [])] };

    function fenced<T>(fill: () => T): T {
      const fence = () =>
        contains(op, isWarpBarrier) &&
        b.add({ kind: 'barrier', scope: 'warp', isFence: true, operands: [lanes.here ?? entering()] });
      fence();
      const outcome = fill();
      fence();
      return outcome;
    }
    const any = (condition: Operand) => b.binary('ne', vote('any', lanes, condition), int(0));
    function body(alive: Operand): Operand[] {
      const here = lanesWhere(lanes)(alive);
      const idle = { ...EMPTY_REGION, yields: iteration.yields.map(({ type }) => undefinedOf(type)) };
      return split(lanesWhere(lanes), (attend) => {
        const inner = { ...inIteration, here, attend: [...lanes.attend, attend] };
        return fenced(() =>
          b.branch(
            alive,
            b.region(() => visit(iteration, inner, remember)),
            idle,
          ),
        );
      });
    }
    fenced(() =>
      keepsTogether(op)
        ? b.keep({
            ...op,
            regions: [regionOf(op), b.region(() => fenced(() => visit(iteration, inIteration, remember)))],
          })
        : keepInLockstep(b, op, { on: TRUE, any, body, isUsed: (value) => uses.has(value) }, new Map()),
    );
    return points;
  }

  const { ops, yields } = b.region(() => visit(func.body, { here: undefined, missed: [], attend: [] }));
  return { ...func, body: { ops: [...flags, ...ops], yields } };
}
