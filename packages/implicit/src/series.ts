/**
 * A loop that stops on a small term drops terms whose values do not matter. Their derivatives do, if it stops at once,
 * as the series for exp does at 0, or on a term that is exactly zero. The loop is then run again, for longer.
 */
import { closure, counterOf, isPrivate, isPure, memoryOf, type Place } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  TRUE,
  allOps,
  at,
  binding,
  cloneOp,
  constant,
  int,
  isFloat,
  isInteger,
  mapOps,
  mapRegions,
  newValue,
  operandOf,
  sameOperand,
  sizeOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Carried, Func, Loop, Module, Op, Operand, Region, Value } from '@kerngrad/ir';
import { alsoCarrying, countingIterations } from './carry';
import { readsByIteration, type Exit } from './exits';
import { MAX_UNKNOWNS } from './fixed-point';
import { takesNewtonSteps } from './newton';
import { trapOnWarmStart } from './progress';
import { isClose, math } from './rewrite';
import { evaluate } from './slice';
import { isBinary, type Iteration } from './iteration';

const MAX_EXTRA_ITERATIONS = 1000;

/** A carried float that each iteration multiplies by a ratio, which gives `update`. */
export interface Term extends Carried {
  readonly update: Operand;
}

/** The values of which this one is a product, divisors aside. */
function factorsOf(iteration: Iteration, value: Operand): Operand[] {
  const op = iteration.definerOf(value);
  if (isBinary(op, 'mul')) return op.operands.flatMap((each) => factorsOf(iteration, each));
  const scales = isBinary(op, 'div') || op?.kind === 'unary' || (op?.kind === 'convert' && isFloat(operandOf(op).type));
  return op && scales ? factorsOf(iteration, operandOf(op)) : [value];
}

const dividesByVarying = (iteration: Iteration, op: Op | undefined): boolean =>
  isBinary(op, 'div') && iteration.varies(operandOf(op, 1));

export function termsOf(iteration: Iteration): Term[] {
  return iteration.floats.flatMap((carried) => {
    const { param, next } = carried;
    const [update, ...others] = iteration.leavesOf(next).filter((leaf) => leaf !== param);
    if (!update || others.length > 0 || iteration.isNested(update)) return [];
    const dependent = factorsOf(iteration, update).filter((each) => iteration.ingredientsOf(each).has(param));
    return dependent.length === 1 && dependent[0] === param ? [{ ...carried, update }] : [];
  });
}

export interface Series {
  readonly exits: readonly Exit[];
  /** The term that is tested, if it is a running product. */
  readonly term: Term | undefined;
  /** A counter ends the loop, and the exits only save work once a product is zero. */
  readonly isShortcut: boolean;
  /** It has neither a term nor an equation nor Newton's steps, so its derivative converges only as its values do. */
  readonly isSlow: boolean;
  /** Without a term: the products of the iteration's number, of which a zero ends a continued fraction. */
  readonly numerators: readonly Operand[];
}

/** Whether an operation makes or accesses a private array that nothing outside the loop uses, such as the matrix of a Newton step. */
function usesScratch(module: Module, func: Func, loop: Loop, op: Op): boolean {
  if (op.kind === 'alloc') return op.space === 'private';
  const memory = memoryOf(module, func);
  const countIn = (root: Op | Region, { root: array }: Place) =>
    memory.accessesIn(root).filter(({ place }) => place.root === array).length;
  const places = op.kind === 'call' ? [] : memory.accessesOf(op).map(({ place }) => place);
  return (
    places.length > 0 && places.every((place) => isPrivate(place) && countIn(loop, place) === countIn(func.body, place))
  );
}

/** Reads a loop as one that can safely make more iterations than it did. */
export function seriesOf(
  module: Module,
  func: Func,
  iteration: Iteration,
  exits: readonly Exit[],
  hasEquation: boolean,
): Series | undefined {
  const ops = allOps(iteration.loop)
    .slice(1)
    .filter((op) => !usesScratch(module, func, iteration.loop, op));
  const isHarmless = (op: Op) =>
    !op.results.some(iteration.isOpaque) &&
    (isPure(op) || ['load', 'if', 'linear'].includes(op.kind) || (op.kind === 'loop' && counterOf(op) !== undefined));
  if (!ops.every(isHarmless)) return undefined;
  const tests = exits.flatMap((exit) => exit.tests);
  const tested = closure(
    tests.flatMap(({ values }) => values),
    (each) => [...iteration.dataOf(each), ...iteration.nextOf(each)],
  );
  const terms = termsOf(iteration).filter(({ param }) => tested.has(param));
  const isActual = ({ update }: Term) =>
    factorsOf(iteration, update).some((each) => each.kind === 'value' && !iteration.varies(each));
  const term = terms.find(isActual) ?? terms[0];
  if (!term && !tests.every(({ isTwoSided }) => isTwoSided)) return undefined;
  // Light that fades, or a ball that bounces, is cut off on purpose. The terms of a series are divided by their number.
  const isDivided =
    term &&
    [...iteration.ingredientsOf(term.update)].some((each) => dividesByVarying(iteration, iteration.definerOf(each)));
  const isTerm = (value: Operand) => term !== undefined && [term.param, term.update, term.next].includes(value);
  if (!isDivided && tests.every(({ values, isLoose }) => isLoose && values.every(isTerm))) return undefined;

  const isCounted = [...iteration.goingOn.keys()].some((each) => {
    const op = iteration.definerOf(each);
    return isBinary(op, 'lt', 'le', 'gt', 'ge') && isInteger(operandOf(op).type);
  });
  const isShortcut =
    term !== undefined && isCounted && tests.every(({ isExact, values }) => isExact && values.length === 1);
  const reads = ops.flatMap((op) => op.results).filter((each) => readsByIteration(iteration, each));
  // A product of data, such as the light that is left along a ray, is cut off on purpose.
  const isCoefficient = (read: Operand) =>
    term !== undefined &&
    (isShortcut || !iteration.ingredientsOf(term.update).has(read)) &&
    !iteration.floats.some(({ param }) => iteration.causesOf([read]).has(param));
  const isNumerator = (value: Operand) =>
    isFloat(value.type) &&
    iteration.varies(value) &&
    !iteration.isNested(value) &&
    !iteration.floats.some(({ param }) => iteration.causesOf([value]).has(param));
  const numerators = term ? [] : ops.flatMap((op) => (isBinary(op, 'mul') ? op.results : [])).filter(isNumerator);
  const relaxes = ({ param, next }: Carried) =>
    iteration
      .leavesOf(next)
      .map(iteration.definerOf)
      .some((op) => isBinary(op, 'add', 'sub') && op.operands.every((each) => iteration.productsOf(param).has(each)));
  const isSystem = iteration.floats.length > MAX_UNKNOWNS || iteration.floats.some(relaxes);
  const isSlow = !term && !hasEquation && isSystem && !takesNewtonSteps(iteration);
  return reads.length === 0 || (isCounted && reads.every(isCoefficient))
    ? { exits, term, isShortcut, isSlow, numerators }
    : undefined;
}

/**
 * Whether the terms are powers of one value, and the small one is added before the loop stops. The next is then a higher
 * power, which has no first derivative where they vanish. `factorsOutside` looks into what is computed before the loop.
 */
export function hasEveryFirstDerivative(
  iteration: Iteration,
  { exits, term }: Series,
  factorsOutside: (value: Operand) => Operand[],
): boolean {
  if (!term) return false;
  const isCount = (value: Operand) => value.kind === 'constant' || iteration.definerOf(value)?.kind === 'convert';
  const factors = [term.init, ...factorsOf(iteration, term.update)].filter(
    (each) => each !== term.param && !isCount(each),
  );
  const isSummed = ({ next }: Carried) =>
    isBinary(iteration.definerOf(next), 'add', 'sub') && iteration.inputsOf(next).includes(term.update);
  return (
    !factors.some(iteration.varies) &&
    new Set(factors.flatMap(factorsOutside)).size === 1 &&
    exits.every(({ isInBody }) => isInBody) &&
    iteration.floats.every((each) => each.param === term.param || isSummed(each))
  );
}

/** The loop with one more result: whether any of these values has been zero. */
export function watchingZeros(b: Builder, loop: Loop, values: readonly Operand[]): Loop {
  return alsoCarrying(b, loop, [newValue(BOOL, 'ended')], [FALSE], (op, current) => {
    const zeros = op.results
      .filter((each) => values.includes(each))
      .map((each): Operand => b.binary('eq', each, zeroOf(each.type)));
    return [zeros.reduce(b.or, at(current, 0))];
  });
}

/** `a == b` beside an exit on `a != b`, which is how its negation is written. */
function oppositesOf(iteration: Iteration, exit: Exit): Exit[] {
  const own = iteration.definerOf(exit.condition);
  if (!isBinary(own, 'eq', 'ne')) return [];
  const isOpposite = (op: Op) =>
    isBinary(op, own.operator === 'eq' ? 'ne' : 'eq') &&
    op.operands.every((each, i) => sameOperand(each, operandOf(own, i)));
  return allOps(iteration.loop)
    .filter(isOpposite)
    .map((op) => ({ ...exit, condition: at(op.results, 0), holds: !exit.holds }));
}

export interface FirstRun {
  readonly finals: readonly Operand[];
  /** Whether it stopped on a small value. */
  readonly stopped: Operand;
  readonly made: Operand;
  /** Whether it began so near its end that its derivative has not converged. */
  readonly beganNear: Operand;
  /** Whether a numerator was zero. */
  readonly ended: Operand;
}

/** The loop again, for `order` iterations more than `made`, and until a term of 1 would have died away from there. */
function longerLoop(
  b: Builder,
  iteration: Iteration,
  { exits, term, isShortcut, isSlow }: Series,
  { made, ended }: FirstRun,
  order: number,
): Op {
  const counting = countingIterations(b, iteration.loop);
  const iterations = at(counting.params, -1);
  const type = term?.update.type;
  const sizes = type && !isShortcut ? [newValue(type, 'size')] : [];
  const sized = alsoCarrying(
    b,
    counting,
    sizes,
    sizes.map((size) => constant(size.type, 1)),
    (op, current) => {
      if (!term || !op.results.some((each) => each === term.update)) return current;
      const scaled = (size: Operand) =>
        at(evaluate(b, iteration, [term.update], binding([term.param], [b.convert(size, term.param.type)])), 0);
      return current.map((size) => b.select(b.binary('lt', iterations, made), size, math(b, 'fabs', scaled(size))));
    },
  );
  function goesOn(): Operand {
    const extra = b.binary('sub', iterations, made);
    const isLarge = (size: Value) =>
      b.and(
        b.binary('gt', size, constant(size.type, sizeOf(size.type) === 8 ? 2 ** -56 : 2 ** -27)),
        b.binary('lt', extra, int(MAX_EXTRA_ITERATIONS)),
      );
    return isShortcut
      ? TRUE
      : sizes
          .map(isLarge)
          .reduce(
            b.or,
            b.binary(
              'lt',
              extra,
              isSlow ? int(MAX_EXTRA_ITERATIONS) : b.select(ended, int(MAX_EXTRA_ITERATIONS), int(order)),
            ),
          );
  }
  const overridden = exits.flatMap((exit) => [exit, ...oppositesOf(iteration, exit)]);
  function overruled(op: Op): readonly Op[] | Op {
    const exit = overridden.find(({ condition }) => op.results.some((each) => each === condition));
    if (!exit) return op;
    const own = newValue(exit.condition.type);
    return b.block(() => {
      b.keep({ ...op, results: op.results.map((each) => (each === exit.condition ? own : each)) });
      const value = exit.holds ? b.or(own, goesOn()) : b.and(own, b.not(goesOn()));
      b.add({ kind: 'convert', operands: [value], results: op.results.filter((each) => each === exit.condition) });
    }).ops;
  }
  return cloneOp(
    mapRegions(sized, (region) => mapOps(region, overruled)),
    new Map(),
  );
}

/** The values of a longer run of the loop, with the condition under which their derivatives count. */
export function addLongerRun(
  b: Builder,
  iteration: Iteration,
  series: Series,
  first: FirstRun,
  wanted: readonly Carried[],
  order: number,
): { values: Operand[]; counts: Operand } {
  const { exits, term } = series;
  const finalOf = ({ param }: Carried, results = first.finals) => at(results, iteration.loop.params.indexOf(param));
  const isEarly = b.binary('le', first.made, int(order + Number(exits.some(({ isInBody }) => isInBody))));
  const hasVanished = term ? b.binary('eq', finalOf(term), zeroOf(term.param.type)) : first.ended;
  const again = b.region(() => {
    const longer = longerLoop(b, iteration, series, first, order);
    b.keep(longer);
    const values = wanted.map((each) => finalOf(each, longer.results));
    // A step at the solution can be 0 / 0.
    const areSame = wanted.map((each, i) => isClose(b, finalOf(each), at(values, i)));
    return [areSame.reduce(b.and), ...values];
  });
  const otherwise = { ops: [], yields: [FALSE, ...wanted.map(({ param }) => zeroOf(param.type))] };
  const isNeeded = b.and(first.stopped, [isEarly, first.beganNear, hasVanished].reduce(b.or));
  const [counts = FALSE, ...values] = b.branch(isNeeded, again, otherwise);
  if (series.isSlow) trapOnWarmStart(b, iteration.loop, b.and(isNeeded, b.not(counts)));
  return { values, counts };
}
