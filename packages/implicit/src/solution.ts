/** What a root-finding loop solves, and what each of its results is in terms of the root. */
import { closure } from '@kerngrad/analysis';
import { at, isFloat, operandOf, regionOf, allOps } from '@kerngrad/ir';
import type { Carried, Operand } from '@kerngrad/ir';
import { fixedPointSystem, type System } from './fixed-point';
import { isNear, limitsIn } from './limits';
import { steppedEquation, type ScalarEquation, type Site } from './residual';
import { createNumbering } from './slice';
import { argumentsOf, isBinary, type Iteration } from './iteration';

/** A value of the iteration, as a function of these variables: one for each unknown. */
export interface Formula {
  readonly value: Operand;
  readonly variables: readonly Operand[];
}

export interface Meaning {
  /** What the result tends to. Nothing, if that is zero. */
  readonly limit: Formula | undefined;
  /** Values from outside the search that the result may hold instead, such as a code for failure. */
  readonly defaults: readonly Operand[];
}

export interface Solution {
  readonly variables: readonly Operand[];
  readonly sides: System['sides'];
  /** The carried values that hold the unknowns when the loop ends, or failing that a first guess. */
  readonly holders: readonly Carried[];
  /** Where the trial points are tested, if no carried value is sure to hold the root. */
  readonly sites: readonly Site[];
  /** Where the search began. */
  readonly starts: readonly Operand[];
  /** Undefined for a result that depends on the way to the root, such as a sum over the iterations. */
  readonly meaningOf: (carried: Carried) => Meaning | undefined;
}

/** What a carried value can be a copy of: values that `isLeaf` accepts or that are computed, and invariants. */
function originsOf(iteration: Iteration, { param }: Carried, isLeaf: (value: Operand) => boolean) {
  const isEnd = (value: Operand) => !iteration.varies(value) || isLeaf(value) || iteration.isComputed(value);
  const initOf = (value: Operand) => [iteration.carried.get(value)?.init ?? []].flat();
  const next = (each: Operand) => (isEnd(each) ? [] : [...iteration.earlierCopies(each), ...initOf(each)]);
  const origins = [...closure([param], next)].filter((each) => isEnd(each) && each.kind !== 'undefined');
  return { computed: origins.filter(iteration.varies), defaults: origins.filter((each) => !iteration.varies(each)) };
}

/** Whether a default can be told after the loop. One that the loop itself computes is out of scope there. */
const areOutside = (iteration: Iteration, defaults: readonly Operand[]) =>
  !defaults.some((each) => iteration.definerOf(each));

export function scalarSolution(
  iteration: Iteration,
  equation: ScalarEquation,
  used: readonly Carried[],
): Solution | undefined {
  const { sites, positions, steps } = equation;
  const { trial, left, right } = at(sites, 0);
  const trialOf = (value: Operand) => {
    const found = argumentsOf(iteration, value, positions);
    return found?.length === 1 ? found[0] : undefined;
  };
  function isResidual(value: Operand): boolean {
    const op = iteration.definerOf(value);
    return sites.some((site) =>
      site.right.kind === 'constant' && site.right.value === 0
        ? value === site.left
        : isBinary(op, 'sub') && operandOf(op) === site.left && numberOf(operandOf(op, 1)) === numberOf(site.right),
    );
  }
  const numberOf = createNumbering(iteration);
  const limitOf = limitsIn(iteration, {
    known: (value) => (positions.has(value) ? 1 : steps.includes(value) || isResidual(value) ? 0 : undefined),
    isBounded: (value) => trialOf(value) !== undefined,
  });
  const root = { value: trial, variables: [trial] };

  function meaningOf(carried: Carried): Meaning | undefined {
    const copies = originsOf(iteration, carried, (value) => positions.has(value) || steps.includes(value));
    const tendsTo = (limit: number) =>
      areOutside(iteration, copies.defaults) && copies.computed.every((each) => isNear(limitOf(each), limit));
    if (tendsTo(1)) return { limit: root, defaults: copies.defaults };
    if (tendsTo(0)) return { limit: undefined, defaults: copies.defaults };
    const { computed, defaults } = originsOf(
      iteration,
      carried,
      (value) => !iteration.carried.has(value) && !!trialOf(value),
    );
    const kinds = new Set(computed.map((each) => (trialOf(each) ? numberOf(each, trialOf(each)) : undefined)));
    const variable = computed[0] && trialOf(computed[0]);
    if (!variable || kinds.size > 1 || !areOutside(iteration, defaults)) return undefined;
    return { limit: { value: at(computed, 0), variables: [variable] }, defaults };
  }

  const held = iteration.floats.filter(({ param }) => positions.has(param));
  const tested = held.filter(({ param }) => sites.some((site) => site.trial === param));
  const newest = tested.find(({ next }) => iteration.leavesOf(next).some(iteration.isComputed)) ?? tested[0];
  const holder = newest ?? used.find((each) => meaningOf(each)?.limit === root) ?? held[0];
  const inTest = new Set<Operand>(allOps(regionOf(iteration.loop)).flatMap((op) => op.results));
  if (!holder || sites.some((site) => inTest.has(site.trial))) return undefined;
  return {
    variables: [trial],
    sides: [[left, right]],
    holders: [holder],
    sites: newest ? [] : sites.filter((site, i) => sites.findIndex((other) => other.trial === site.trial) === i),
    starts: iteration.floats
      .filter(({ param }) => positions.has(param) || steps.includes(param))
      .map(({ init }) => init),
    meaningOf,
  };
}

function systemSolution(iteration: Iteration, { unknowns, updates, sides }: System): Solution {
  const variables = unknowns.map(({ param }): Operand => param);
  const isFunction = (value: Operand) =>
    isFloat(value.type) && argumentsOf(iteration, value, new Set(variables)) !== undefined;
  const unknownIn = (value: Operand) => (variables.includes(value) ? value : variables[updates.indexOf(value)]);

  function meaningOf(carried: Carried): Meaning | undefined {
    for (const isLeaf of [(value: Operand) => unknownIn(value) !== undefined, isFunction]) {
      const { computed, defaults } = originsOf(iteration, carried, isLeaf);
      const [value, ...others] = new Set(computed.map((each) => unknownIn(each) ?? each));
      if (value && others.length === 0 && isLeaf(value) && areOutside(iteration, defaults))
        return { limit: { value, variables }, defaults };
    }
    return undefined;
  }
  return { variables, sides, holders: unknowns, sites: [], starts: unknowns.map(({ init }) => init), meaningOf };
}

/** The ways to read a loop as Newton's method, or the like, and as a fixed point. */
export function steppedSolutions(iteration: Iteration, used: readonly Carried[]): Solution[] {
  const system = fixedPointSystem(iteration);
  const equations = iteration.floats.flatMap(
    (unknown): ScalarEquation | [] => steppedEquation(iteration, unknown) ?? [],
  );
  return [
    ...equations.flatMap((equation) => scalarSolution(iteration, equation, used) ?? []),
    ...(system ? [systemSolution(iteration, system)] : []),
  ];
}
