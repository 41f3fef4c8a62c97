import { constantStep, inductionsOf, memoryOf, outlives, stateWritesOf, type Access } from '@kerngrad/analysis';
import {
  INT,
  at,
  binding,
  carriedBy,
  copyValue,
  freeValues,
  int,
  isConstant,
  isValue,
  newValue,
  partsOf,
  regionOf,
  sameType,
  substituted,
} from '@kerngrad/ir';
import type { Builder, Func, Loop, Module, Op, Operand, Region, Substitution, Sweep, Value } from '@kerngrad/ir';
import type { Contents } from './contents';
import type { Reader } from './inversion';
import { isVisibleAt } from './scope';
import { GLOBAL_OVERFLOW, trapUnless } from './slots';
import type { Checkpoints, Tape } from './tape';

/**
 * A forward loop that has to run anyway, and so fills its sweep's tape. The two began as copies of one loop, but each
 * has since lost what it does not need. Whichever has all that both need is the one that runs.
 */
export interface FirstPass {
  readonly forward: Loop;
  readonly sweep: Sweep;
  readonly runs: 'forward' | 'forwardBody';
  /** Each value that is wanted of the copy that does not run, as the other has it. */
  readonly twins: ReadonlyMap<Value, Value>;
}

const isSameWrite = (a: Access, b: Access) =>
  a.op.location === b.op.location && a.place.root === b.place.root && a.place.path.join() === b.place.path.join();

/** Whether each of `writes` is among `others`, as many times. */
export const areAmong = (writes: readonly Access[], others: readonly Access[]): boolean =>
  writes.every((write) => {
    const count = (list: readonly Access[]) => list.filter((each) => isSameWrite(each, write)).length;
    return count(writes) <= count(others);
  });

function twinsOf(wanted: readonly Value[], loop: Op): Map<Value, Value> | undefined {
  const own = [...loop.params, ...regionOf(loop, 1).ops.flatMap(({ results }) => results)];
  const byOrigin = new Map(own.map((value) => [value.origin, value]));
  const twins = wanted.flatMap((value) => {
    const twin = value.origin === undefined ? undefined : byOrigin.get(value.origin);
    return twin ? [[value, twin] as const] : [];
  });
  return twins.length === wanted.length ? new Map(twins) : undefined;
}

const countsIterations = (loop: Op, param: Value) =>
  sameType(param.type, INT) &&
  inductionsOf(loop).some((each) => each.param === param && isConstant(each.init, 0) && constantStep(each) === 1);

/** How `forward` can fill the tape, if it can. `isUndone` says that it also keeps memory for itself. */
export function planFirstPass(
  module: Module,
  func: Func,
  forward: Loop,
  contents: Contents,
  isUndone: boolean,
): FirstPass | undefined {
  const { sweep, memory: kept } = contents;
  const memory = memoryOf(module, func);
  const { test, forwardBody, states, stateInits } = partsOf(sweep);
  const isVisible = (value: Operand) => isVisibleAt(func, value, forward);
  const inputs = [...stateInits, ...freeValues(test), ...freeValues(forwardBody)];
  const canMove = inputs.every((value) => states.some((state) => state === value) || isVisible(value));
  if (kept.some(({ saveStrategy }) => saveStrategy.isIncremental) || (kept.length > 0 && !canMove)) return undefined;

  const writesOf = (root: Op | Region) =>
    memory.accessesIn(root).filter((each) => each.writes && outlives(forward, each) && outlives(sweep, each));
  const factors = contents.inverses.flatMap(({ updates }) => updates.map(({ by }) => by.value));
  const wanted = [...contents.states, ...contents.computed, ...factors.filter(isValue).filter((v) => !isVisible(v))];
  const inForward = twinsOf(wanted, forward);
  if (inForward && areAmong(stateWritesOf(memory, sweep), writesOf(forward)))
    return { forward, sweep, runs: 'forward', twins: inForward };

  const inForwardBody = twinsOf(
    forward.params.filter((param) => !countsIterations(forward, param)),
    sweep,
  );
  const covers = inForwardBody && canMove && !isUndone && areAmong(writesOf(forward), writesOf(forwardBody));
  return covers ? { forward, sweep, runs: 'forwardBody', twins: inForwardBody } : undefined;
}

/** The last slot that a first pass fills. It cannot know how long the loop is, so it leaves half of them for replay. */
export const checkpointsLeftBy = (b: Builder, { count }: Checkpoints): Operand =>
  b.binary('div', b.binary('sub', count, int(1)), int(2));

/** Adds the loop, with `body` as the lowered body of the copy that runs, and returns the forward loop's results. */
export function fillTape(b: Builder, { forward, sweep, runs, twins }: FirstPass, tape: Tape, body: Region): Operand[] {
  const source = runs === 'forward' ? forward : sweep;
  const carried = carriedBy(source).slice(0, body.yields.length);
  const own = carried.map(({ param }) => param);
  const inits = carried.map(({ init }) => init);
  const params = own.map(copyValue);
  const counter = own.findIndex((param) => countsIterations(source, param));
  const iteration = params[counter] ?? newValue(INT, 'trips');
  const added = counter < 0 ? [iteration] : [];
  const reader =
    (known: Substitution): Reader =>
    (value) =>
      substituted(known, runs === 'forward' ? substituted(twins, value) : value);
  const { checkpoints, inverter, limit } = tape;

  function step(): Operand[] {
    const known = binding(own, params);
    const read = reader(known);
    const whileWithinBudget = (write: () => void) =>
      checkpoints ? b.when(b.binary('lt', iteration, checkpoints.runLength), write) : write();
    if (limit) trapUnless(b, b.binary('lt', iteration, limit), sweep.location, GLOBAL_OVERFLOW);
    if (checkpoints) {
      b.when(b.binary('eq', b.binary('rem', iteration, checkpoints.runLength), int(0)), () => {
        const run = b.binary('div', iteration, checkpoints.runLength, 'run');
        b.when(b.binary('le', run, checkpointsLeftBy(b, checkpoints)), () => checkpoints.save(run, run, read));
      });
    }
    whileWithinBudget(() => tape.open(iteration, read));
    const next = b.splice(body, known);
    whileWithinBudget(() => tape.close(iteration, read));
    inverter.step(read);
    return [...next, ...added.map(() => b.binary('add', iteration, int(1), iteration.name))];
  }

  for (const storage of tape.memory) storage.begin?.();
  inverter.start(reader(binding(own, inits)));
  const test = () => at(b.splice(regionOf(source), binding(own, params)), 0);
  const results = b.loop([...params, ...added], [...inits, ...added.map(() => int(0))], test, step, forward.hints);
  const final = binding(own, results);
  inverter.finish(reader(final));
  return forward.params.map((param) => final.get(twins.get(param) ?? param) ?? at(results, counter));
}
