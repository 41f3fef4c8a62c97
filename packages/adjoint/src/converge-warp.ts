import { blockUniformity, isWarpBarrier, isWarpCollective } from '@kerngrad/analysis';
import {
  EMPTY_REGION,
  INT,
  TRUE,
  UNSIGNED,
  constant,
  contains,
  countUses,
  createBuilder,
  int,
  isValue,
  mapRegions,
  outlineOf,
} from '@kerngrad/ir';
import { operandOf, refuse, regionOf, undefinedOf } from '@kerngrad/ir';
import type { Func, Loop, Module, Op, Operand, Region } from '@kerngrad/ir';
import { keepInLockstep } from './predication';

export const WHOLE_WARP = constant(UNSIGNED, 0xffffffff);

const lanesAtEntry = ({
  body: {
    ops: [first],
  },
}: Func) => (first?.kind === 'vote' && first.name === '__activemask' ? first.results : []);

/** The lanes that enter a function together: a whole warp for a kernel, else those that its collectives name. */
export function enteringLanes(func: Func, collectives: readonly Op[]): () => Operand {
  const [mask] = collectives.flatMap(({ operands }) => operands.slice(0, 1));
  return () => {
    if (func.kind === 'kernel') return WHOLE_WARP;
    const given: readonly Operand[] = [...func.params.map(({ value }) => value), ...lanesAtEntry(func)];
    if (mask && (!isValue(mask) || given.includes(mask))) return mask;
    return refuse(
      func.location,
      `cannot tell which lanes call '${func.name}' together`,
      'Differentiate the kernel that calls it.',
    );
  };
}

/**
 * A mask may name lanes that have returned, but in an adjoint these are still busy. So each mask is narrowed to the
 * lanes that are really there, and the lanes of a warp go through a loop of collectives in step.
 */
export function convergeWarp(module: Module, func: Func): Func {
  const collectives = outlineOf(func.body).filter(isWarpCollective);
  if (collectives.length === 0) return func;
  const isUniform = blockUniformity(module, func);
  const uses = countUses(func.body);
  const b = createBuilder(func.location);
  const entering = enteringLanes(func, collectives);

  /** `here` are the lanes that run a region, and `allowed` those that its masks may name; undefined means all. */
  interface Lanes {
    readonly here: Operand | undefined;
    readonly allowed: Operand | undefined;
  }
  const vote = (name: string, { here }: Lanes, condition: Operand, result = INT, label?: string) =>
    b.value({ kind: 'vote', name, operands: [here ?? entering(), b.convert(condition, INT)] }, result, label);

  function visit({ ops, yields }: Region, lanes: Lanes): readonly Operand[] {
    for (const op of ops) {
      b.location = op.location;
      if (!contains(op, isWarpCollective)) b.keep(op);
      else if (op.kind === 'if') visitBranch(op, lanes);
      else if (op.kind === 'loop') visitLoop(op, lanes);
      else
        b.keep({
          ...op,
          operands: op.operands.map((mask, i) =>
            i === 0 && lanes.allowed ? b.binary('and', mask, lanes.allowed) : mask,
          ),
        });
    }
    return yields;
  }

  function narrowed(lanes: Lanes, condition: Operand, meetsOthers = false): Lanes {
    const here = vote('__ballot_sync', lanes, condition, UNSIGNED, 'lanes');
    return { here, allowed: meetsOthers ? lanes.allowed : here };
  }

  function visitBranch(op: Op, lanes: Lanes): void {
    const condition = operandOf(op);
    // A shuffle in one arm may be meant to meet one in the other.
    const meet = op.regions.every((arm) => contains(arm, ({ kind }) => kind === 'shuffle'));
    const inner = op.regions.map((arm, i) =>
      isUniform(condition) || !contains(arm, isWarpCollective)
        ? lanes
        : narrowed(lanes, i === 0 ? condition : b.not(condition), meet),
    );
    b.keep(mapRegions(op, (arm, i) => b.region(() => visit(arm, inner[i] ?? lanes))));
  }

  function visitLoop(op: Loop, lanes: Lanes): void {
    function fenced<T>(fill: () => T): T {
      const fence = () =>
        contains(op, isWarpBarrier) && b.add({ kind: 'barrier', scope: 'warp', operands: [lanes.here ?? entering()] });
      fence();
      const outcome = fill();
      fence();
      return outcome;
    }
    const trip = regionOf(op, 1);
    if (regionOf(op).yields.every(isUniform)) {
      return fenced(() => b.keep({ ...op, regions: [regionOf(op), b.region(() => fenced(() => visit(trip, lanes)))] }));
    }
    const any = (condition: Operand) => b.binary('ne', vote('__any_sync', lanes, condition), int(0));
    function body(alive: Operand): Operand[] {
      const inner = narrowed(lanes, alive);
      return fenced(() =>
        b.branch(
          alive,
          b.region(() => visit(trip, inner)),
          { ...EMPTY_REGION, yields: trip.yields.map(({ type }) => undefinedOf(type)) },
        ),
      );
    }
    fenced(() => keepInLockstep(b, op, { on: TRUE, any, body, isUsed: (value) => uses.has(value) }, new Map()));
  }

  return { ...func, body: b.region(() => visit(func.body, { here: undefined, allowed: undefined })) };
}
