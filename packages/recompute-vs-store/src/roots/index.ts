import { calleesFirst, isSum, memoryOf } from '@kerngrad/analysis';
import {
  carriedBy,
  contains,
  countUses,
  createBuilder,
  functionById,
  isFloat,
  mapRegions,
  misuse,
  operandOf,
  outlineOf,
  sizeOf,
} from '@kerngrad/ir';
import type { Carried, Func, Loop, Module, Op, Operand, Region } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { findBracket } from './brackets';
import { holdInVariables, inlineCalls, unstableReads } from './expose';
import { fixedPointSystem } from './fixed-point';
import { bracketedEquation, isSecant, steppedEquation, type ScalarEquation } from './residual';
import { addImplicitLoop } from './rewrite';
import { scalarSolution, systemSolution, type Solution } from './solution';
import { isBinary, isPrimitive, tripOf, type Trip } from './trip';

const TOLERANCES = { double: 1e-4, narrower: 1e-3 };

/** How far from its root, relative to its size, a loop may stop. */
function toleranceOf({ hints, location }: Loop, { variables }: Solution): number {
  const [word, text, ...rest] = hints.pragma ?? [];
  if (word !== 'root' || text === undefined)
    return variables.every(({ type }) => sizeOf(type) === 8) ? TOLERANCES.double : TOLERANCES.narrower;
  const tolerance = Number(text);
  if (tolerance > 0 && Number.isFinite(tolerance) && rest.length === 0) return tolerance;
  return misuse(
    `'${[text, ...rest].join(' ')}' is not a tolerance`,
    "Write '#pragma kerngrad root', or give it a positive number, as in '#pragma kerngrad root 1e-2'.",
    location,
  );
}

/** Of the ways to read a marked loop, the first that explains all the results that are used. */
function markedSolution(trip: Trip, used: readonly Carried[]): Solution | undefined {
  const system = fixedPointSystem(trip);
  const equations = trip.floats.flatMap((unknown): ScalarEquation | [] => steppedEquation(trip, unknown) ?? []);
  const solutions = [
    ...equations.flatMap((equation) => scalarSolution(trip, equation, used) ?? []),
    ...(system ? [systemSolution(trip, system)] : []),
  ];
  return solutions.find(({ meaningOf }) => used.every(meaningOf)) ?? solutions[0];
}

/** Sums and loops that only count cannot search for anything. */
const mayBeSearch = (loop: Loop) =>
  carriedBy(loop).some((carried) => isFloat(carried.param.type) && !isSum(loop, carried)) ||
  contains(loop, (op) => op.kind === 'store' && isFloat(operandOf(op, 1).type));

/** A bracket needs a test of floats, and a secant a quotient. */
const testsOrDivides = (op: Op) =>
  (isBinary(op, 'lt', 'le', 'gt', 'ge', 'eq', 'ne', 'div') || isPrimitive(op, 'signbit', 'copysign')) &&
  isFloat(operandOf(op).type);

/** What replaces the loop, or undefined if it stays as it is. */
function rewriteLoop(
  module: Module,
  func: Func,
  start: Loop,
  uses: ReadonlyMap<Operand, number>,
): readonly Op[] | undefined {
  const [word] = start.hints.pragma ?? [];
  if (word === 'no-root') return [{ ...start, hints: { ...start.hints, pragma: [] } }];
  const isMarked = word === 'root';
  if (start.hints.implicit || !(isMarked || mayBeSearch(start))) return undefined;
  const [memory, b] = [memoryOf(module, func), createBuilder(start.location)];
  let held: ReturnType<typeof holdInVariables> = { loop: start, stores: [] };
  const loads = b.block(() => (held = holdInVariables(b, memory, start))).ops;
  const exposed = { ...held.loop, regions: held.loop.regions.map((each) => inlineCalls(b, module, each, () => true)) };
  if (!isMarked && !contains(exposed, testsOrDivides)) return undefined;
  const trip = tripOf(exposed, unstableReads(memory, start));
  const bracket = findBracket(trip, func);
  const equation = bracket && bracketedEquation(trip, bracket);
  const isBracket = bracket !== undefined && (equation !== undefined || !bracket.isDoubtful);
  if (!isBracket && !isMarked)
    return isSecant(trip) ? [{ ...start, hints: { ...start.hints, search: 'secant' } }] : undefined;

  const used = trip.floats.filter(({ result }) => result && (uses.has(result) || !start.results.includes(result)));
  const solution =
    (equation && scalarSolution(trip, equation, used)) ?? (isMarked ? markedSolution(trip, used) : undefined);
  const hints = { ...start.hints, search: isBracket ? 'bracket' : 'marked' } as const;
  if (!solution) return [{ ...start, hints }];
  const solved = b.block(() =>
    addImplicitLoop(b, { ...trip, loop: { ...exposed, hints } }, solution, toleranceOf(start, solution)),
  );
  return [...loads, ...solved.ops, ...held.stores];
}

const nestingOf = ({ ops }: Region): number =>
  ops.reduce(
    (most, op) => Math.max(most, ...op.regions.map((region) => nestingOf(region) + Number(op.kind === 'loop'))),
    0,
  );

/** An adjoint runs a callee once for its value and again for its derivative, and a search should run only once. */
function inlineSolvers(module: Module, func: Func): Func {
  const solves = ({ body }: Func) => contains(body, (op) => op.kind === 'loop' && op.hints.implicit !== undefined);
  if (!outlineOf(func.body).some((op) => op.kind === 'call' && solves(functionById(module, op.callee)))) return func;
  return { ...func, body: inlineCalls(createBuilder(func.location), module, func.body, solves) };
}

/** Inner loops go first, so that an equation may itself contain a root. */
function rewriteFunction(module: Module, start: Func): Func {
  let func = start;
  for (let level = nestingOf(start.body) - 1; level >= 0; level--) {
    const uses = countUses(func.body);
    let changed = false;
    const visit = ({ ops, yields }: Region, depth: number): Region => ({
      yields,
      ops: ops.flatMap((op) => {
        if (op.kind !== 'loop' || depth < level)
          return op.regions.length ? mapRegions(op, (each) => visit(each, depth + Number(op.kind === 'loop'))) : op;
        const rewritten = rewriteLoop(module, func, op, uses);
        changed ||= rewritten !== undefined;
        return rewritten ?? op;
      }),
    });
    const body = visit(func.body, 0);
    if (changed) func = { ...func, body };
  }
  return func;
}

export const findRoots: Pass = {
  name: 'find-roots',
  description:
    'Finds the equations that root-finding loops solve, so that their results get the derivative of the root',
  needs: ['flat'],
  provides: ['roots'],
  run: (source) =>
    calleesFirst(source).reduce((module, func) => {
      const rewritten = inlineSolvers(module, rewriteFunction(module, func));
      if (rewritten === func) return module;
      return { ...module, functions: module.functions.map((each) => (each === func ? rewritten : each)) };
    }, source),
};
