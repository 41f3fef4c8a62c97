// A loop whose iterations are independent, apart from sums and maxima, becomes an axis. A short one is written out.
import { isBlockBarrier, isCollective } from '@kerngrad/analysis';
import {
  BOOL,
  allOps,
  at,
  contains,
  freeValues,
  operandOf,
  regionOf,
  type Loop,
  type Op,
  type Operand,
} from '@kerngrad/ir';
import { all, conjunctsOf, without } from '../expressions/conditions';
import { dependsOn, giveUp, type Axis, type Expr } from '../expressions/graph';
import { EXACT, axis, extentOf, integer, isLiteral, plus, times } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { LOOP, limitOf } from '../nests/reindex';
import { requireMet } from './barriers';
import { branch, communicates, pathWhere } from './branches';
import { bind, moved, requireStep, stepsOf, type ReadRegion } from './counters';
import { forgetCells } from './exchange';
import { resultOfRecurrence } from './loop-results';
import { leaveLoop } from './memory';
import { isLocal } from './points';
import { datumOf, exprOf, lost, sharedArrayOf, within, type Datum, type Memory, type State } from './state';

/** A loop of a fixed count is written out up to this many iterations. */
const MAX_SHORT = 16;

/** The same for one that cannot become an axis, such as one that passes values between threads. */
const MAX_UNROLLED = 128;

function unroll(state: State, loop: Loop, read: ReadRegion, values: readonly Datum[], count = 0): readonly Datum[] {
  if (count > MAX_UNROLLED) giveUp('the iterations of a loop depend on one another', loop.location);
  bind(state, loop, values);
  return branch(state, {
    condition: at(read(state, regionOf(loop, 0)), 0),
    then: () => unroll(state, loop, read, read(state, regionOf(loop, 1)), count + 1),
    otherwise: () => values,
    types: loop.params.map(({ type }) => type),
    communicates: true,
    location: loop.location,
  });
}

const usesDeviceMemory = (state: State, loop: Loop) =>
  [...freeValues(loop)].some((value) => {
    const datum = state.values.get(value);
    return datum?.kind === 'pointer' && datum.memory.space === 'device';
  });

/** The kernel's own arrays that a loop stores to, as far as its addresses show. */
function arraysChangedBy(state: State, loop: Loop): Memory[] {
  const ops = allOps(loop);
  const definers = new Map<Operand, Op>(ops.flatMap((op) => op.results.map((result) => [result, op])));
  function arraysAt(pointer: Operand): Memory[] {
    const definer = definers.get(pointer);
    if (definer?.kind === 'alloc') return definer.space === 'private' ? [] : [sharedArrayOf(state, definer).memory];
    if (definer) return definer.operands.filter(({ type }) => type.kind === 'pointer').flatMap(arraysAt);
    const datum = pointer.kind === 'value' ? state.values.get(pointer) : undefined;
    return datum?.kind === 'pointer' && datum.memory.space !== 'device' ? [datum.memory] : [];
  }
  return [
    ...new Set(ops.flatMap((op) => (op.kind === 'store' || op.kind === 'accumulate' ? arraysAt(operandOf(op)) : []))),
  ];
}

/** A loop, with its counters as functions of the iteration's number, and placeholders for what else it carries. */
function describe(state: State, loop: Loop, read: ReadRegion) {
  const { location } = loop;
  const inits = loop.operands.map((operand) => datumOf(state, operand, location));
  const steps = stepsOf(state, loop, read, inits);
  const unknowns = loop.params.map(({ type, name }) =>
    lost(
      state,
      type,
      `${name ? `'${name}'` : 'a value'}, which a loop carries from one iteration to the next`,
      location,
    ),
  );
  const valuesAt = (iteration: Expr) =>
    inits.map((init, i) => (steps[i] ? moved(init, times(steps[i], iteration)) : at(unknowns, i)));
  const testWith = (values: readonly Datum[]) =>
    within(state, { runsOnce: false }, () => {
      bind(state, loop, values);
      return exprOf(state, at(read(state, regionOf(loop, 0)), 0), BOOL, location);
    });
  const count = lost(state, EXACT, 'a count of iterations', location);
  const test = testWith(valuesAt(count));
  return {
    inits,
    steps,
    unknowns,
    valuesAt,
    testWith,
    testAt: (iteration: Expr) => substitution([[count, iteration]])(test),
    limits: conjunctsOf(test).filter((each) => dependsOn(each, count)),
    count,
  };
}

type Description = ReturnType<typeof describe>;

function readAsAxis(state: State, loop: Loop, read: ReadRegion, described: Description, along: Axis): Datum[] {
  const { inits, steps, unknowns, valuesAt, testWith, testAt } = described;
  const { path, launch } = state;
  const { location } = loop;
  // What the axis's extent says is left out of a nest, so that the first of some unrolled steps keeps its test as the others do.
  const isExtent = (limit: Expr) => {
    const found = state.tiles && limitOf(limit, along);
    return found?.isExact === true && found.extent === extentOf(along);
  };
  const condition = all(
    state.graph,
    conjunctsOf(testAt(along)).filter((limit) => !isExtent(limit)),
  );
  const isJoint = contains(loop, isCollective);
  if (isJoint && launch.lane && condition.axes.has(launch.lane))
    giveUp('the lanes of a group run a loop with a barrier or a shuffle unequally often', location);
  for (const iteration of [along, plus(along, 1)])
    if (testWith(valuesAt(iteration)) !== testAt(iteration)) giveUp('a counter may wrap round', location);

  state.loops.set(loop, along);
  state.tiles?.enterLoop(along, arraysChangedBy(state, loop));
  const axes = [...path.axes, along];
  const nexts = within(
    state,
    { ...pathWhere(state, condition), axes, isDivergent: path.isDivergent || !isJoint },
    () => {
      // This binds the values, and notes what the test reads, which the body must not change.
      testWith(valuesAt(along));
      const yields = read(state, regionOf(loop, 1));
      if (contains(loop, isBlockBarrier)) requireMet(state, location);
      return yields;
    },
  );
  valuesAt(plus(along, 1)).forEach((expected, i) => steps[i] && requireStep(loop, i, at(nexts, i), expected));
  leaveLoop(state, along);
  forgetCells(state, along);

  const recurrences = loop.params.map(({ type }, i) => {
    if (steps[i] || type.kind !== 'scalar') return undefined;
    const start = exprOf(state, at(inits, i), type, location);
    return { start, current: at(unknowns, i), next: exprOf(state, at(nexts, i), type, location) };
  });
  const known = recurrences.filter((each) => each !== undefined);
  const iterations = { along, condition, location };
  const settled = state.tiles?.leaveLoop(state, iterations, known) ?? ((result: Expr) => result);
  return recurrences.map((each, i) =>
    settled((each && resultOfRecurrence(iterations, each, without(known, [each]))) ?? at(unknowns, i)),
  );
}

export function readLoop(state: State, loop: Loop, read: ReadRegion): readonly Datum[] {
  if (loop.hints.search) giveUp('it searches for a root', loop.location);
  const described = describe(state, loop, read);
  const { inits, limits, count, testAt, testWith } = described;
  const first = testWith(inits);
  const isJoint = contains(loop, isCollective);
  const isShort =
    isLiteral(testAt(integer(state.graph, MAX_SHORT)), false) && limits.some(({ axes }) => axes.size === 0);
  const isFixed = limits.length === 0 ? first.kind === 'literal' : isShort && (state.tiles?.unrolls ?? !isJoint);
  // A loop that only passes values between threads is followed in each of them.
  const isExchange = communicates(state, loop) && !usesDeviceMemory(state, loop) && state.lanes?.block.evaluate(first);
  if (isFixed || isExchange) return within(state, { runsOnce: false }, () => unroll(state, loop, read, inits));

  const extents = limits.map((limit) => limitOf(limit, count)?.extent);
  const extent = extents.every(Boolean)
    ? (extents.find((each) => state.tiles && each && isLocal(each)) ?? extents[0])
    : undefined;
  if (!extent) return giveUp('the number of iterations of a loop depends on data', loop.location);
  const along = axis(
    `${LOOP} ${state.tiles?.numberOfLoop() ?? state.path.axes.length}${isJoint ? ' of rows' : ''}`,
    extent,
  );
  return readAsAxis(state, loop, read, described, along);
}
