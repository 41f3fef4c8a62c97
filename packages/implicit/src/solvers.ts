/** Gives a loop that stops on a small residual, step or term the derivative of its limit, whenever it does stop so. */
import { closure, definerIn, operationOf } from '@kerngrad/analysis';
import { FALSE, at, carriedBy, copyValue, isBool, isFloat, operandOf } from '@kerngrad/ir';
import type { Builder, Carried, Func, Module, Operand } from '@kerngrad/ir';
import { countingIterations } from './carry';
import { addWatchedLoop, exitsOf, indirectExitsOf, type Exit } from './exits';
import { watchingProgress } from './progress';
import { testedEquation } from './residual';
import { addOptionalRoot, withDerivativeOf } from './rewrite';
import { addLongerRun, hasEveryFirstDerivative, seriesOf, termsOf, watchingZeros, type Series } from './series';
import { scalarSolution, steppedSolutions, type Solution } from './solution';
import type { Iteration } from './iteration';

/** The loop's own test vouches for the root. This only makes sure that the equation is the one that it tested. */
const TOLERANCE = 1e-2;

export interface Solver {
  readonly exits: readonly Exit[];
  readonly solution: Solution | undefined;
  readonly series: Series | undefined;
}

/** An argument that is reduced towards a constant is scaled back afterwards, by what else the loop leaves. */
const hasParameters = (iteration: Iteration, values: readonly Operand[]) =>
  [...closure(values, iteration.inputsOf)].some((each) => each.kind === 'value' && !iteration.varies(each));

function solutionOf(iteration: Iteration, exits: readonly Exit[], used: readonly Carried[]): Solution | undefined {
  const tests = exits.flatMap((exit) => exit.tests);
  const causes = iteration.causesOf(tests.flatMap(({ values }) => values));
  const products = termsOf(iteration).map(({ param }) => param);
  const floats = used.filter(({ param }) => isFloat(param.type));
  const residuals = tests.filter(({ isTwoSided, isExact }) => isTwoSided && !isExact).flatMap(({ values }) => values);
  const tested = iteration.floats.flatMap((unknown) => testedEquation(iteration, unknown, residuals) ?? []);

  function isSolved({ holders, sides, meaningOf }: Solution): boolean {
    if (!holders.every(({ param }) => causes.has(param) && !products.includes(param)) || !floats.some(meaningOf))
      return false;
    return hasParameters(iteration, sides.flat()) || used.every((each) => isFloat(each.param.type) && meaningOf(each));
  }
  const solutions = [
    ...steppedSolutions(iteration, floats),
    ...tested.flatMap((equation) => scalarSolution(iteration, equation, floats) ?? []),
  ].filter(isSolved);
  return solutions.find(({ meaningOf }) => floats.every(meaningOf)) ?? solutions[0];
}

/** The floats of which a value from before the loop is a product, other than constants. */
function factorsIn(func: Func, start: Operand): Operand[] {
  function partsOf(value: Operand): readonly Operand[] {
    const op = definerIn(func, value);
    const own = op && carriedBy(op).find(({ param, result }) => param === value || result === value);
    if (own) return [own.init, own.next];
    if (operationOf(op) === 'mul') return op?.operands ?? [];
    return op && ['div', 'neg'].includes(operationOf(op) ?? '') ? [operandOf(op)] : [];
  }
  return [...closure([start], partsOf)].filter((each) => each.kind === 'value' && partsOf(each).length === 0);
}

/** `isUsed` says which results matter after the loop. */
export function solverOf(
  module: Module,
  func: Func,
  iteration: Iteration,
  isUsed: (carried: Carried) => boolean,
  order: number,
): Solver | undefined {
  const direct = exitsOf(func, iteration);
  const exits = direct.length > 0 ? direct : indirectExitsOf(iteration);
  const used = carriedBy(iteration.loop).filter((each) => isUsed(each) && !isBool(each.param.type));
  if (exits.length === 0 || !used.some(({ param }) => isFloat(param.type))) return undefined;
  const solution = solutionOf(iteration, exits, used);
  // Several unknowns may have a whole line of fixed points, as two means do, and then no equation picks the limit.
  const series =
    solution?.variables.length === 1 || direct.length === 0
      ? undefined
      : seriesOf(module, func, iteration, exits, solution !== undefined);
  const products = termsOf(iteration).map(({ param }) => param);
  const usesCount = used.some(({ param }) => !isFloat(param.type));
  const leavesLimit = series?.term
    ? series.isShortcut ||
      (used.some(({ param }) => isFloat(param.type) && !products.includes(param)) &&
        !(usesCount && used.some(({ param }) => products.includes(param))))
    : !usesCount ||
      hasParameters(
        iteration,
        exits.flatMap(({ tests }) => tests.flatMap(({ values }) => values)),
      );
  const needsLongerRun =
    series &&
    leavesLimit &&
    !(order === 1 && hasEveryFirstDerivative(iteration, series, (value) => factorsIn(func, value)));
  return solution || needsLongerRun ? { exits, solution, series: needsLongerRun ? series : undefined } : undefined;
}

/**
 * Before:  x = loop {...}
 * After:   v, stopped = loop {...}
 *          x = v, with the derivative of the root or of a longer run if `stopped`, and else its own
 */
export function addSolver(
  b: Builder,
  iteration: Iteration,
  { exits, solution, series }: Solver,
  isUsed: (carried: Carried) => boolean,
  order: number,
): void {
  const renamed = { ...iteration.loop, results: iteration.loop.results.map(copyValue) };
  const watched = series?.numerators.length ? watchingZeros(b, renamed, series.numerators) : renamed;
  const counted = series?.isSlow ? watchingProgress(b, iteration, watched, exits) : countingIterations(b, watched);
  const loop = series ? counted : renamed;
  const stops = addWatchedLoop(b, iteration, loop, exits);
  const stopped = stops.reduce(b.or, FALSE);
  const wanted = iteration.floats.filter(isUsed);
  let finals: readonly Operand[] = renamed.results;
  if (series) {
    const ended = watched.results[renamed.results.length] ?? FALSE;
    const [made = FALSE, ...wereFar] = loop.results.slice(watched.results.length);
    const beganNear = wereFar
      .flatMap((wasFar, i): Operand[] =>
        at(exits, i).tests.some(({ bound }) => bound) ? [b.and(at(stops, i), b.not(wasFar))] : [],
      )
      .reduce(b.or, FALSE);
    const longer = addLongerRun(b, iteration, series, { finals, stopped, made, beganNear, ended }, wanted, order);
    finals = finals.map((value, i) => {
      const other = longer.values[wanted.findIndex(({ param }) => param === iteration.loop.params[i])];
      return other ? withDerivativeOf(b, value, other, longer.counts) : value;
    });
  }
  if (solution) finals = addOptionalRoot(b, iteration, solution, finals, stopped, TOLERANCE);
  finals.forEach((value, i) => b.add({ kind: 'convert', operands: [value], results: [at(iteration.loop.results, i)] }));
}
