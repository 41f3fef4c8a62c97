import {
  BOOL,
  DOUBLE,
  FALSE,
  FLOAT,
  INT,
  STOP_GRADIENT,
  TRUE,
  WITH_PARTIALS,
  allOps,
  applyPartial,
  askIfActive,
  at,
  binding,
  carriedBy,
  constant,
  createBuilder,
  derivativeType,
  equationOf,
  int,
  linearOperands,
  magnitude,
  mapFunctions,
  mapOps,
  newValue,
  operandOf,
  shadowOf,
  shortPlace,
  sizeOf,
  termsOf,
  zeroOf,
  type Implicit,
} from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Type } from '@kerngrad/ir';
import type { PassContext } from '@kerngrad/pipeline';
import { eliminate, type Matrix } from './elimination';
import { directionOf } from './jacobian';
import { createTransform, tangentOrZero, type Context } from './transform';

/** Next to a multiple root, the partial changes by at least a half over the distance to the root. */
const MAX_CHANGE_OF_DERIVATIVE = 0.4;

/** Rounding can hide a double root within the square root of the precision. */
const blurOf = (type: Type) => (sizeOf(type) === 8 ? 2 ** -26 : 2 ** -11.5);

function noCalls(): never {
  throw new Error('invariant broken: the calls in an equation are inlined');
}

const larger = (b: Builder, x: Operand, y: Operand) => b.select(b.binary('gt', x, y), x, y);
const times = (b: Builder, factor: number, x: Operand) => b.binary('mul', constant(x.type, factor), x);

const frozen = (b: Builder, x: Operand) => b.math(STOP_GRADIENT, [x], x.type);

/** Zero, with every derivative of `x`. */
const motionOf = (b: Builder, x: Operand) => b.binary('sub', x, frozen(b, x));

/** Whether a determinant is more than the rounding error of its matrix, which is all that a singular one leaves. */
function isAboveRounding(b: Builder, determinant: Operand, matrix: Matrix): Operand {
  const sizes = matrix.map((row) => row.map((entry) => magnitude(b, entry)).reduce((x, y) => larger(b, x, y)));
  const bound = sizes.reduce((x, y) => b.binary('mul', x, y));
  return b.binary('gt', magnitude(b, determinant), times(b, blurOf(determinant.type) ** 1.5, bound));
}

function trapUnless(b: Builder, holds: Operand, { location }: Op, problem: string): void {
  const message = `kerngrad: the root-finding loop at ${shortPlace(location)} ${problem}`;
  b.when(b.not(holds), () => b.add({ kind: 'trap', message }));
}

/**
 * Gives the roots of r(x, p) = 0 their differentials, -r_x^-1 dr, where dr is that of the residuals at a fixed x.
 * One Newton step from where the source stopped tells whether that is a root, and moves the linearisation onto it.
 */
function differentiateRoots(context: Context, equation: Implicit): void {
  const { b } = context;
  const { tolerance, twice } = equation;
  const { scale, guesses, residuals: body, isSolved: verdict } = equationOf(equation);
  const unknowns = carriedBy(equation).filter(({ param }) => param.active);
  const precision = unknowns.some(({ param }) => sizeOf(param.type) === 8) ? DOUBLE : FLOAT;
  const widen = (value: Operand) => b.convert(value, precision);
  const withoutShadows = mapOps(body, (op) => (shadowOf(op) ? { ...op, operands: op.operands.slice(0, -1) } : op));

  function bind(point: readonly Operand[]) {
    const bound = binding(equation.params, guesses);
    unknowns.forEach(({ param }, i) => bound.set(param, b.convert(at(point, i), param.type)));
    return bound;
  }

  function linearizeAt(point: readonly Operand[]): { residuals: Operand[]; partials: Matrix } {
    const directions = unknowns.map(({ param }) => directionOf(equation, param));
    const nexts = unknowns.map(({ next }) => next);
    const bound = bind(point);
    const region = b.region(() => [
      ...createTransform(context, directions).visit({ ...withoutShadows, yields: nexts }),
      ...nexts.flatMap((next) => directions.map((direction) => tangentOrZero(direction, next))),
    ]);
    const values = b.splice(region, bound).map(widen);
    const rowAt = (i: number) => values.slice(i * nexts.length, (i + 1) * nexts.length);
    return { residuals: rowAt(0), partials: nexts.map((_, i) => rowAt(i + 1)) };
  }

  /** A kink beside the root changes the partial on one side only, and is no reason to stop. */
  function isSteady(root: readonly Operand[], spans: readonly Operand[], determinant: Operand): Operand {
    const side = newValue(INT, 'side');
    const steady = newValue(BOOL, 'steady');
    function probe(): Operand[] {
      const { partials } = linearizeAt(
        root.map((x, i) => b.binary('add', x, b.binary('mul', widen(side), at(spans, i)))),
      );
      const change = b.binary(
        'sub',
        eliminate(
          b,
          partials,
          partials.map(() => []),
        ).determinant,
        determinant,
      );
      return [
        b.binary('add', side, int(2)),
        b.binary('lt', magnitude(b, change), times(b, MAX_CHANGE_OF_DERIVATIVE, magnitude(b, determinant))),
      ];
    }
    const goesOn = () => b.and(b.not(steady), b.binary('le', side, int(1)));
    return at(b.loop([side, steady], [int(-1), FALSE], goesOn, probe), 1);
  }

  function newtonStepAt(point: readonly Operand[]): { residuals: Operand[]; steps: Operand[] } {
    const { residuals, partials } = linearizeAt(point);
    const column = residuals.map((each) => [each]);
    return { residuals, steps: eliminate(b, partials, column).solution.map((row) => at(row, 0)) };
  }

  const stopped = unknowns.map(({ init }) => widen(init));
  const first = newtonStepAt(stopped);

  // A root near zero is judged against the size of the starting points, or 1 if that is less.
  const reach = widen(scale);
  const one = constant(precision, 1);
  const floor = verdict ? one : b.select(b.binary('lt', reach, one), reach, one);
  const sizes = stopped.map((x) => magnitude(b, x));
  const all = (conditions: readonly Operand[]) => conditions.reduce(b.and, TRUE);
  const isNear = all(
    first.steps.map((step, i) =>
      b.binary('le', magnitude(b, step), times(b, tolerance, larger(b, at(sizes, i), floor))),
    ),
  );
  /** A passive unknown has no partials, so a secant tells whether it is at rest. If not, the iterations differ. */
  function othersRest(): Operand {
    const causes = new Set<Operand>(unknowns.map(({ next }) => next));
    for (const op of body.ops.toReversed()) {
      if (!op.results.some((result) => causes.has(result))) continue;
      for (const { operands, regions } of [op, ...op.regions.flatMap((region) => allOps(region))])
        for (const input of [...operands, ...regions.flatMap(({ yields }) => yields)]) causes.add(input);
    }
    const others = carriedBy(equation).filter(({ param }) => !param.active && causes.has(param));
    const residualsAt = (moves: boolean) => {
      const bound = bind(stopped);
      for (const { param, init } of moves ? others : []) {
        const move = times(b, tolerance, larger(b, magnitude(b, widen(init)), floor));
        bound.set(param, b.convert(b.binary('add', widen(init), move), param.type));
      }
      return b.splice({ ...withoutShadows, yields: others.map(({ next }) => next) }, bound).map(widen);
    };
    const [here = [], there = []] = others.length > 0 ? [false, true].map(residualsAt) : [];
    return all(
      here.map((each, i) => b.binary('le', magnitude(b, each), magnitude(b, b.binary('sub', at(there, i), each)))),
    );
  }
  // Where nothing traps, a wild step must not take the residual outside the tables that it reads.
  const steps = first.steps.map((step) => (verdict ? b.select(isNear, step, zeroOf(precision)) : step));
  const found = stopped.map((x, i) => b.binary('sub', x, at(steps, i), 'root'));
  // A second derivative has to see the root move. At a root, it moves as a further step would.
  const still = twice ? found.map((x) => frozen(b, x)) : found;
  const motions = twice
    ? newtonStepAt(still).steps.map((step) => motionOf(b, verdict ? b.select(isNear, step, zeroOf(precision)) : step))
    : [];
  const moving = (x: Operand, motion?: Operand) => (motion ? b.convert(b.binary('sub', widen(x), motion), x.type) : x);
  const root = still.map((x, i) => moving(x, motions[i]));
  const identity = unknowns.map((_, i) => unknowns.map((_, j) => constant(precision, i === j ? -1 : 0)));
  const { partials } = linearizeAt(root);
  const { solution: inverse, determinant } = eliminate(b, partials, identity);

  const spans = unknowns.map(({ param }, i) =>
    larger(b, magnitude(b, at(steps, i)), times(b, blurOf(param.type), at(sizes, i))),
  );
  if (!verdict) {
    const isZero = first.residuals.map((each) => b.binary('eq', each, constant(precision, 0)));
    const remedy = "let it converge, or allow more with '#pragma kerngrad root TOLERANCE'";
    trapUnless(b, b.and(b.or(isNear, all(isZero)), othersRest()), equation, `stopped away from a root: ${remedy}`);
  }
  const isRegular = isSteady(root, spans, determinant);
  if (!verdict) trapUnless(b, isRegular, equation, 'stopped at a singular root, which has no derivative');
  const isSolved = verdict ? all([isNear, isRegular, isAboveRounding(b, determinant, partials)]) : TRUE;

  const residuals = b.splice({ ...body, yields: unknowns.map(({ next }) => next) }, bind(root));
  for (const { param, init, result } of carriedBy(equation)) {
    const index = unknowns.findIndex((each) => each.param === param);
    const row = inverse[index] ?? [];
    const type = derivativeType(param.type);
    const terms = row.map((partial, j) => ({
      input: at(residuals, j),
      partial: b.convert(partial, type),
      guard: isSolved,
    }));
    const isActive = result?.active === true;
    b.add({
      kind: isActive ? 'linear' : 'convert',
      operands: linearOperands(moving(init, motions[index]), isActive ? terms : []),
      results: result ? [result] : [],
    });
  }
  if (verdict) b.add({ kind: 'convert', operands: [isSolved], results: [verdict] });
}

/**
 * Prepares a function's roots to be differentiated twice. A `linear` is used up by the first derivative, so here it
 * becomes arithmetic that has the same value and the same derivatives.
 */
export function forSecondDerivatives(func: Func): Func {
  const body = mapOps(func.body, (op) => {
    if (op.kind === 'implicit') return { ...op, twice: true };
    if (op.kind !== 'linear') return op;
    const b = createBuilder(op.location);
    return b.block(() => {
      const type = derivativeType(operandOf(op).type);
      const terms = termsOf(op).map(({ input, partial, guard }) =>
        b.select(guard, b.binary('mul', partial, motionOf(b, b.convert(input, type))), zeroOf(type)),
      );
      const total = terms.reduce((sum, term) => b.binary('add', sum, term), b.convert(operandOf(op), type));
      b.add({ kind: 'convert', operands: [total], results: op.results });
    }).ops;
  });
  return { ...func, body };
}

/** A pullback's raised path is built from the primal, where nothing is active. So that keeps what its derivatives need. */
function keptForRaising(func: Func): Func {
  const body = mapOps(func.body, (op) => {
    const b = createBuilder(op.location);
    if (op.kind === 'implicit') return [...b.block(() => askIfActive(b)).ops, op];
    if (op.kind !== 'linear') return op;
    return b.block(() => {
      const { type } = operandOf(op);
      const partials = termsOf(op).flatMap((term) => {
        const slope = applyPartial(b, term, constant(term.partial.type, 1));
        const partial = b.select(term.guard, slope, zeroOf(slope.type));
        return [term.input, partial, partial];
      });
      const value = b.math(WITH_PARTIALS, [b.math(STOP_GRADIENT, [operandOf(op)], type), ...partials], type);
      b.add({ kind: 'convert', operands: [value], results: op.results });
    }).ops;
  });
  return { ...func, body };
}

/** Expands the equations that stand for roots, and removes those, and their uses, that turned out to be passive. */
export function expandRoots(module: Module, warn: PassContext['warn']): Module {
  function expand(op: Op): Op | readonly Op[] {
    const isActive = op.results.some(({ active }) => active);
    if (op.kind === 'linear' && !isActive) return { ...op, kind: 'convert', operands: [operandOf(op)] };
    if (op.kind === 'loop' && op.hints.search === 'secant' && isActive) {
      warn({
        severity: 'warning',
        message: 'this loop looks like the secant method, whose iterates have unstable derivatives',
        location: op.location,
        remedy: "Put '#pragma kerngrad root' before it to get the derivative of its root.",
      });
    }
    if (op.kind !== 'implicit') return op;
    const b = createBuilder(op.location);
    return b.block(() => {
      if (isActive) return differentiateRoots({ b, module, tangentOf: noCalls }, op);
      const { guesses } = equationOf(op);
      op.results.forEach((result, i) => b.add({ kind: 'convert', operands: [guesses[i] ?? TRUE], results: [result] }));
    }).ops;
  }
  const hasPullback = module.functions.some(({ companion }) => companion?.purpose === 'pullback');
  return mapFunctions(module, (func) => ({
    ...func,
    body: mapOps((hasPullback && !func.companion ? keptForRaising(func) : func).body, expand),
  }));
}
