import { cachedInModule, calleesFirst, counterOf, isSum, memoryOf, usesIn } from '@kerngrad/analysis';
import {
  carriedBy,
  contains,
  createBuilder,
  functionById,
  isFloat,
  mapRegions,
  usageError,
  operandOf,
  sizeOf,
  withBody,
} from '@kerngrad/ir';
import type { Carried, Func, Loop, Module, Op, Region } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { findBracket } from './brackets';
import { holdInVariables, inlineCalls, unstableReads } from './expose';
import { searchesByIntegers } from './integers';
import { addSolver, solverOf } from './solvers';
import { addSearchForEither, findingOf } from './locating';
import { bracketedEquation, isSecant } from './residual';
import { addImplicitLoop } from './rewrite';
import { solveShortcuts } from './shortcuts';
import { scalarSolution, steppedSolutions, type Solution } from './solution';
import { isBinary, isPrimitive, iterationOf, type Iteration } from './iteration';
import { addWarmStartTrap, warmStartOf } from './warm-starts';

const TOLERANCES = { double: 1e-4, narrower: 1e-3 };

/** How far from its root, relative to its size, a loop may stop. */
function toleranceOf({ hints, location }: Loop, { variables }: Solution): number {
  const [word, text, ...rest] = hints.pragma ?? [];
  if (word !== 'root' || text === undefined)
    return variables.every(({ type }) => sizeOf(type) === 8) ? TOLERANCES.double : TOLERANCES.narrower;
  const tolerance = Number(text);
  if (tolerance > 0 && Number.isFinite(tolerance) && rest.length === 0) return tolerance;
  return usageError(
    `'${[text, ...rest].join(' ')}' is not a tolerance`,
    "Write '#pragma kerngrad root', or give it a positive number, as in '#pragma kerngrad root 1e-2'.",
    location,
  );
}

/** Of the ways to read a marked loop, the first that explains all the results that are used. */
function markedSolution(iteration: Iteration, used: readonly Carried[]): Solution | undefined {
  const solutions = steppedSolutions(iteration, used);
  return solutions.find(({ meaningOf }) => used.every(meaningOf)) ?? solutions[0];
}

/** A loop that only counts and sums can neither search for anything nor stop early. */
const mayBeSearch = (loop: Loop) =>
  carriedBy(loop).some(
    (carried) => isFloat(carried.param.type) && !(isSum(loop, carried) && counterOf(loop, () => true)),
  ) ||
  contains(loop, (op) =>
    op.kind === 'store' ? isFloat(operandOf(op, 1).type) : op.kind === 'accumulate' && !counterOf(loop, () => true),
  );

/** A bracket needs a test of floats, and a secant a quotient. */
const testsOrDivides = (op: Op) =>
  (isBinary(op, 'lt', 'le', 'gt', 'ge', 'eq', 'ne', 'div') || isPrimitive(op, 'signbit', 'copysign')) &&
  isFloat(operandOf(op).type);

/** A loop with its calls inlined and its cells in variables, and the loads and stores that then go round it. */
function expose(module: Module, func: Func, start: Loop) {
  const isMarked = start.hints.pragma?.[0] === 'root';
  if (!(isMarked || mayBeSearch(start))) return undefined;
  const memory = memoryOf(module, func);
  const b = createBuilder(start.location);
  let held: ReturnType<typeof holdInVariables> = { loop: start, stores: [] };
  const loads = b.block(() => (held = holdInVariables(b, memory, start))).ops;
  const loop = { ...held.loop, regions: held.loop.regions.map((each) => inlineCalls(b, module, each, () => true)) };
  if (!isMarked && !contains(loop, testsOrDivides)) return undefined;
  return { iteration: iterationOf(loop, unstableReads(memory, start)), isMarked, loads, stores: held.stores };
}

const withAllInlined = cachedInModule((module, func) =>
  withBody(
    func,
    inlineCalls(createBuilder(func.location), module, func.body, () => true),
  ),
);

/** What replaces the loop, or undefined if it stays as it is. */
function rewriteLoop(module: Module, func: Func, start: Loop, order: number): readonly Op[] | undefined {
  if (start.hints.pragma?.[0] === 'no-root') return [{ ...start, hints: { ...start.hints, pragma: [] } }];
  if (searchesByIntegers(start)) return [{ ...start, hints: { ...start.hints, search: 'bracket' } }];
  const exposed = expose(module, func, start);
  if (!exposed) return undefined;
  const { iteration, isMarked, loads, stores } = exposed;
  const b = createBuilder(start.location);
  const replacement = (add: () => void) => [...loads, ...b.block(add).ops, ...stores];
  const isUsed = ({ result }: Carried) =>
    result !== undefined && (usesIn(func).has(result) || !start.results.includes(result));
  const bracket = findBracket(iteration, func);
  const equation = bracket && bracketedEquation(iteration, bracket);
  const isBracket = bracket !== undefined && (equation !== undefined || !bracket.isDoubtful);
  if (!isBracket && !isMarked) {
    const solver = solverOf(module, func, iteration, isUsed, order);
    if (solver) return replacement(() => addSolver(b, iteration, solver, isUsed, order));
    const warmStart = warmStartOf(module, func, start, iteration);
    if (warmStart) return replacement(() => addWarmStartTrap(b, iteration, warmStart));
    return isSecant(iteration) ? [{ ...start, hints: { ...start.hints, search: 'secant' } }] : undefined;
  }

  const used = iteration.floats.filter(isUsed);
  const solution =
    (equation && scalarSolution(iteration, equation, used)) ?? (isMarked ? markedSolution(iteration, used) : undefined);
  const finding = bracket && !isMarked ? findingOf(withAllInlined(module, func), iteration, bracket, equation) : 'root';
  if (bracket && solution && finding === 'either')
    return replacement(() => addSearchForEither(b, iteration, bracket, solution));
  if (finding !== 'root') return undefined;
  const hints = { ...start.hints, search: isBracket ? 'bracket' : 'marked' } as const;
  if (!solution) return [{ ...start, hints }];
  return replacement(() =>
    addImplicitLoop(b, { ...iteration, loop: { ...iteration.loop, hints } }, solution, toleranceOf(start, solution)),
  );
}

const nestingOf = ({ ops }: Region): number =>
  ops.reduce(
    (most, op) => Math.max(most, ...op.regions.map((region) => nestingOf(region) + Number(op.kind === 'loop'))),
    0,
  );

function inlineCallees(module: Module, func: Func, isWanted: (callee: Func) => boolean): Func {
  if (!contains(func.body, (op) => op.kind === 'call' && isWanted(functionById(module, op.callee)))) return func;
  return { ...func, body: inlineCalls(createBuilder(func.location), module, func.body, isWanted) };
}

/** Only the caller shows what a search is for. */
const searches = cachedInModule((module, func) =>
  contains(func.body, (op) => {
    const iteration = op.kind === 'loop' ? expose(module, func, op)?.iteration : undefined;
    return iteration !== undefined && findBracket(iteration, func) !== undefined;
  }),
);

/** An adjoint runs a callee once for its value and again for its derivative, and a search should run only once. */
const solves = ({ body }: Func) => contains(body, (op) => op.kind === 'implicit');

/** Inner loops go first, so that an equation may itself contain a root. */
function rewriteFunction(module: Module, start: Func, order: number): Func {
  let func = start;
  for (let level = nestingOf(start.body) - 1; level >= 0; level--) {
    let changed = false;
    const visit = ({ ops, yields }: Region, depth: number): Region => ({
      yields,
      ops: ops.flatMap((op) => {
        if (op.kind !== 'loop' || depth < level)
          return op.regions.length ? mapRegions(op, (each) => visit(each, depth + Number(op.kind === 'loop'))) : op;
        const rewritten = rewriteLoop(module, func, op, order);
        changed ||= rewritten !== undefined;
        return rewritten ?? op;
      }),
    });
    const body = visit(func.body, 0);
    if (changed) func = { ...func, body };
  }
  return func;
}

const mapCalleesFirst = (source: Module, change: (module: Module, func: Func) => Func): Module =>
  calleesFirst(source).reduce((module, func) => {
    const changed = change(module, func);
    if (changed === func) return module;
    return { ...module, functions: module.functions.map((each) => (each === func ? changed : each)) };
  }, source);

export const findRoots: Pass = {
  name: 'find-roots',
  description:
    'Finds the equations that root-finding loops solve, so that their results get the derivative of the root',
  stage: 'primal',
  needs: ['flat'],
  provides: ['roots'],
  run(source, { options }) {
    const inlined = mapCalleesFirst(source, (module, func) =>
      inlineCallees(module, func, (callee) => searches(module, callee)),
    );
    return mapCalleesFirst(inlined, (module, func) =>
      solveShortcuts(inlineCallees(module, rewriteFunction(module, func, options.order ?? 1), solves)),
    );
  },
};
