import {
  BOOL,
  DOUBLE,
  FALSE,
  STOP_GRADIENT,
  TRUE,
  at,
  carriedBy,
  constant,
  copyValue,
  derivativeType,
  isConstant,
  isFloat,
  linearOperands,
  magnitude,
  nameOf,
  newValue,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Loop, Operand, Term, Type, Value } from '@kerngrad/ir';
import { alsoCarrying } from './carry';
import type { Site } from './residual';
import { evaluate } from './slice';
import type { Meaning, Solution } from './solution';
import type { Iteration } from './iteration';

export const math = (b: Builder, name: string, ...operands: Operand[]) => {
  const { type } = at(operands, 0);
  return b.math(name, operands, type);
};

export const withoutDerivative = (b: Builder, value: Operand): Value => b.math(STOP_GRADIENT, [value], value.type);

const residualOf = (b: Builder, left: Operand, right: Operand, type: Type) =>
  b.convert(isConstant(right, 0) ? left : b.binary('sub', left, right, 'residual'), type);

/**
 * Makes the loop remember its last trial point or, where it tests several on an iteration, its best. It is NaN until
 * then.
 */
function trackTrials(b: Builder, loop: Loop, sites: readonly Site[]): Loop {
  const { trial } = at(sites, 0);
  const params = [newValue(trial.type, 'trial'), ...(sites.length > 1 ? [newValue(DOUBLE, 'least')] : [])];
  const inits = params.map(({ type }, i) => constant(type, i === 0 ? NaN : Infinity));
  return alsoCarrying(b, loop, params, inits, (op, current) => {
    const site = sites.find(({ left }) => op.results.some((result) => result === left));
    if (!site) return current;
    const point = b.convert(site.trial, trial.type);
    if (sites.length === 1) return [point];
    const size = magnitude(b, b.convert(site.left, DOUBLE));
    const isBetter = isConstant(site.right, 0) ? b.binary('le', size, at(current, 1)) : TRUE;
    return [point, size].map((each, i) => b.select(isBetter, each, at(current, i)));
  });
}

interface Equation {
  readonly unknowns: readonly Value[];
  readonly guesses: readonly Operand[];
  readonly scale: Operand;
  readonly tolerance: number;
  readonly residuals: () => readonly Operand[];
  /** Adds a last result that says whether there is a root, in place of a trap. */
  readonly mayFail: boolean;
}

export function addImplicit(
  b: Builder,
  { unknowns, guesses, scale, tolerance, residuals, mayFail }: Equation,
): Value[] {
  const operands = [scale, ...guesses.map((guess) => withoutDerivative(b, guess))];
  const results = [...unknowns.map(copyValue), ...(mayFail ? [newValue(BOOL, 'solved')] : [])];
  b.add({ kind: 'implicit', tolerance, operands, params: unknowns, regions: [b.region(residuals)], results });
  return results;
}

/** Adds the equation that a loop solves, with its root near `points`. */
function addEquation(
  b: Builder,
  iteration: Iteration,
  solution: Solution,
  points: readonly Operand[],
  tolerance: number,
  mayFail = false,
): Value[] {
  const { variables, sides, starts } = solution;
  const params = variables.map((variable) => newValue(variable.type, nameOf(variable)));
  const type = derivativeType(at(params, 0).type);
  const [first = constant(type, 0), ...sizes] = starts
    .filter(({ kind }) => kind !== 'undefined')
    .map((start): Operand => magnitude(b, b.convert(start, type)));
  const scale = sizes.reduce((most, size) => math(b, 'fmax', most, size), first);
  function residuals(): Operand[] {
    const values = evaluate(b, iteration, sides.flat(), new Map(variables.map((each, i) => [each, at(params, i)])));
    return params.map((param, i) => residualOf(b, at(values, 2 * i), at(values, 2 * i + 1), param.type));
  }
  const guesses = points.map((point, i) => b.convert(point, at(params, i).type));
  return addImplicit(b, { unknowns: params, guesses, scale, tolerance, residuals, mayFail });
}

/** What a result tends to, at these roots. */
function limitAt(b: Builder, iteration: Iteration, { limit }: Meaning, roots: readonly Value[], type: Type): Operand {
  const bound = new Map(limit?.variables.map((variable, i) => [variable, b.convert(at(roots, i), variable.type)]));
  return limit ? b.convert(at(evaluate(b, iteration, [limit.value], bound), 0), type) : constant(type, 0);
}

/** The differential of a result: that of its limit, unless it is still one of its defaults and far from the limit. */
function termsFor(
  b: Builder,
  iteration: Iteration,
  result: Operand,
  meaning: Meaning,
  roots: readonly Value[],
): Term[] {
  const type = derivativeType(result.type);
  const one = constant(type, 1);
  const target = limitAt(b, iteration, meaning, roots, type);
  const held = b.convert(result, type);
  const slack = b.binary('mul', constant(type, 1e-3), math(b, 'fmax', magnitude(b, target), one));
  const isFar = b.binary('gt', magnitude(b, b.binary('sub', held, target)), slack);
  let isLimit: Operand = TRUE;
  const terms = meaning.defaults.map((input) => {
    const isDefault = b.and(isFar, b.binary('eq', held, b.convert(input, type)));
    const guard = b.and(isLimit, isDefault);
    isLimit = b.and(isLimit, b.not(isDefault));
    return { input, partial: one, guard };
  });
  return [...terms, { input: target, partial: one, guard: isLimit }].filter(({ input }) => input.kind === 'value');
}

/**
 * Before:  x = loop {...}
 * After:   v = loop {...}                  which no derivative reaches
 *          root = the solution of r(root, p) = 0 near v
 *          x = linear v, [root, 1, true]
 *
 * A result whose meaning is not known stays as it was, so that the activity pass refuses it if it matters.
 */
export function addImplicitLoop(b: Builder, iteration: Iteration, solution: Solution, tolerance: number): void {
  const { holders, sites } = solution;
  const meanings = carriedBy(iteration.loop).map((each) =>
    isFloat(each.param.type) ? solution.meaningOf(each) : undefined,
  );
  const renamed = {
    ...iteration.loop,
    results: iteration.loop.results.map((each, i) => (meanings[i] ? copyValue(each) : each)),
  };
  const loop = sites.length > 0 ? trackTrials(b, renamed, sites) : renamed;
  b.keep(loop);
  b.location = loop.location;
  const points = holders.map(({ param }): Operand => {
    const held = at(loop.results, loop.params.indexOf(param));
    const last = loop.results[renamed.results.length];
    return last ? b.select(b.binary('eq', last, last), last, b.convert(held, last.type), nameOf(last)) : held;
  });
  const roots = addEquation(b, iteration, solution, points, tolerance);
  meanings.forEach((meaning, i) => {
    if (!meaning) return;
    const value = withoutDerivative(b, at(loop.results, i));
    const operands = linearOperands(value, termsFor(b, iteration, value, meaning, roots));
    b.add({ kind: 'linear', operands, results: [at(iteration.loop.results, i)] });
  });
}

/** Whether two estimates of one limit agree, as they do under any tolerance that a loop may have. */
export function isClose(b: Builder, one: Operand, other: Operand): Operand {
  const type = derivativeType(one.type);
  const x = b.convert(one, type);
  const y = b.convert(other, type);
  const slack = b.binary('mul', constant(type, 1e-2), math(b, 'fmax', magnitude(b, x), constant(type, 1)));
  return b.binary('le', magnitude(b, b.binary('sub', x, y)), slack);
}

/** `value`, with the derivative of `other` where the condition holds. */
export function withDerivativeOf(b: Builder, value: Operand, other: Operand, condition: Operand): Value {
  const type = derivativeType(value.type);
  const partial = constant(type, 1);
  const terms = [
    { input: b.convert(other, type), partial, guard: condition },
    { input: b.convert(value, type), partial, guard: b.not(condition) },
  ];
  return b.value(
    { kind: 'linear', operands: linearOperands(withoutDerivative(b, value), terms) },
    value.type,
    nameOf(value),
  );
}

/** The results of a loop, with the derivatives of the root if `condition` holds and they are at a regular one. */
export function addOptionalRoot(
  b: Builder,
  iteration: Iteration,
  solution: Solution,
  results: readonly Operand[],
  condition: Operand,
  tolerance: number,
): Operand[] {
  const carried = carriedBy(iteration.loop);
  const known = carried.flatMap((each, index) => {
    const meaning = isFloat(each.param.type) ? solution.meaningOf(each) : undefined;
    return meaning ? [{ index, meaning, type: derivativeType(each.param.type) }] : [];
  });
  const solved = b.region(() => {
    const points = solution.holders.map(({ param }) => at(results, iteration.loop.params.indexOf(param)));
    const roots = addEquation(b, iteration, solution, points, tolerance, true);
    return [at(roots, -1), ...known.map(({ meaning, type }) => limitAt(b, iteration, meaning, roots, type))];
  });
  const unsolved = { ops: [], yields: [FALSE, ...known.map(({ type }) => zeroOf(type))] };
  const [isSolved = FALSE, ...limits] = b.branch(condition, solved, unsolved);
  return results.map((result, i) => {
    const limit = limits[known.findIndex(({ index }) => index === i)];
    return limit ? withDerivativeOf(b, result, limit, b.and(isSolved, isClose(b, result, limit))) : result;
  });
}
