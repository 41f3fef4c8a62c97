import {
  anyCollideAcrossIterations,
  cooperates,
  definitionsInside,
  inductionsOf,
  isPrivate,
  isSum,
  memoryOf,
  neededStatesOf,
  overlaps,
  stateWritesOf,
  type Access,
} from '@kerngrad/analysis';
import { carriedBy, contains, countUses, isBool, isValue, mapOps, partsOf } from '@kerngrad/ir';
import type { Carried, Func, Module, Sweep, SweepStrategy } from '@kerngrad/ir';
import type { LoopStrategy } from '@kerngrad/pipeline';
import { requestedStrategy } from './loop-marks';

/** A flag that records whether any iteration did something. */
function isAnyOf(sweep: Sweep, { param, next }: Carried): boolean {
  const uses = countUses(partsOf(sweep).reverseBody).get(param) ?? 0;
  const op = isValue(next) ? definitionsInside(sweep).get(next) : undefined;
  if (!isBool(param.type)) return false;
  if (!isValue(next)) return uses === 0;
  return (
    uses === 1 &&
    op?.kind === 'binary' &&
    op.operator === 'or' &&
    op.operands.includes(param) &&
    countUses(partsOf(sweep).reverseBody).get(next) === 1
  );
}

const changesAdjoint = ({ op, writes }: Access) => writes && op.mark === undefined;

/** Whether the reversed iterations give the same result in any order. */
function iterationsCommute(module: Module, func: Func, sweep: Sweep): boolean {
  const { reverseBody } = partsOf(sweep);
  const accesses = memoryOf(module, func).accessesIn(reverseBody);
  const changes = accesses.filter(changesAdjoint);
  const together = cooperates(reverseBody);
  const reads = accesses.filter(({ reads }) => reads);
  const isCommon = ({ place }: Access) => together && !isPrivate(place);
  const interferes = () =>
    reads.some((read) => isCommon(read) && changes.some(({ place }) => overlaps(read.place, place))) ||
    anyCollideAcrossIterations(module, func, sweep, reads, changes);
  return (
    carriedBy(sweep).every((carried) => !carried.result || isSum(sweep, carried) || isAnyOf(sweep, carried)) &&
    !interferes()
  );
}

function planned(module: Module, func: Func, sweep: Sweep, fallback: LoopStrategy): Pick<Sweep, 'strategy' | 'hints'> {
  const memory = memoryOf(module, func);
  const { states, reverseBody } = partsOf(sweep);
  const written = stateWritesOf(memory, sweep);
  const isCounted = (state: Carried['param']) => inductionsOf(sweep).some(({ param }) => param === state);
  const readsState = memory
    .accessesIn(reverseBody)
    .some((read) => read.reads && written.some(({ place }) => overlaps(place, read.place)));
  const countsDown = !readsState && neededStatesOf(sweep).length === 0;
  const commutes = written.length === 0 && !(countsDown && cooperates(sweep)) && iterationsCommute(module, func, sweep);
  const requested = requestedStrategy(sweep, fallback);
  const taped: SweepStrategy = requested === 'auto' || requested === 'forward' ? 'balanced' : requested;
  const independent =
    commutes &&
    states.every(isCounted) &&
    !cooperates(sweep) &&
    !contains(sweep, ({ kind }) => kind === 'store' || kind === 'take');
  return {
    strategy: commutes ? 'any-order' : countsDown ? 'count-down' : taped,
    hints: { ...sweep.hints, independent },
  };
}

/** Picks the cheapest legal way to run each loop backwards. Only the last resort has a tape. */
export function chooseSweepStrategies(module: Module, func: Func, fallback: LoopStrategy): Func {
  const body = mapOps(func.body, (op, original) =>
    op.kind === 'sweep' && original.kind === 'sweep' ? { ...op, ...planned(module, func, original, fallback) } : op,
  );
  return { ...func, body };
}
