/**
 * A loop that stops on a small term drops terms whose values do not matter. Their derivatives do, if it stops at once,
 * as the series for exp does at 0, or on a term that is exactly zero. The loop is then run again, for longer.
 */
import { closure, counterOf, isPrivate, isPure, memoryOf, type Place } from '@kerngrad/analysis';
import {
  BOOL,
  FALSE,
  INT,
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
import { alsoCarrying } from './carry';
import { readsByTrip, type Exit } from './exits';
import { MOST_UNKNOWNS } from './fixed-point';
import { isClose, math } from './rewrite';
import { evaluate } from './slice';
import { isBinary, type Trip } from './trip';

const MOST_EXTRA_TRIPS = 1000;

/** A carried float that each trip multiplies by a ratio, which gives `update`. */
export interface Term extends Carried {
  readonly update: Operand;
}

/** The values of which this one is a product, divisors aside. */
function factorsOf(trip: Trip, value: Operand): Operand[] {
  const op = trip.definerOf(value);
  if (isBinary(op, 'mul')) return op.operands.flatMap((each) => factorsOf(trip, each));
  const scales = isBinary(op, 'div') || op?.kind === 'unary' || (op?.kind === 'convert' && isFloat(operandOf(op).type));
  return op && scales ? factorsOf(trip, operandOf(op)) : [value];
}

export const dividesByVarying = (trip: Trip, op: Op | undefined): boolean =>
  isBinary(op, 'div') && trip.varies(operandOf(op, 1));

export function termsOf(trip: Trip): Term[] {
  return trip.floats.flatMap((carried) => {
    const { param, next } = carried;
    const [update, ...others] = trip.leavesOf(next).filter((leaf) => leaf !== param);
    if (!update || others.length > 0 || trip.isNested(update)) return [];
    const dependent = factorsOf(trip, update).filter((each) => trip.ingredientsOf(each).has(param));
    return dependent.length === 1 && dependent[0] === param ? [{ ...carried, update }] : [];
  });
}

export interface Series {
  readonly exits: readonly Exit[];
  /** The term that is tested, if it is a running product. */
  readonly term: Term | undefined;
  /** A counter ends the loop, and the exits only save work once a product is zero. */
  readonly isShortcut: boolean;
  /** Without a term: the products of the trip's number, of which a zero ends a continued fraction. */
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

/** Reads a loop as one that can safely make more trips than it did. */
export function seriesOf(module: Module, func: Func, trip: Trip, exits: readonly Exit[]): Series | undefined {
  const ops = allOps(trip.loop)
    .slice(1)
    .filter((op) => !usesScratch(module, func, trip.loop, op));
  const isHarmless = (op: Op) =>
    !op.results.some(trip.isOpaque) &&
    (isPure(op) || ['load', 'if', 'linear'].includes(op.kind) || (op.kind === 'loop' && counterOf(op) !== undefined));
  if (!ops.every(isHarmless)) return undefined;
  const tests = exits.flatMap((exit) => exit.tests);
  const tested = closure(
    tests.flatMap(({ values }) => values),
    (each) => [...trip.dataOf(each), ...trip.nextOf(each)],
  );
  const terms = termsOf(trip).filter(({ param }) => tested.has(param));
  const isActual = ({ update }: Term) =>
    factorsOf(trip, update).some((each) => each.kind === 'value' && !trip.varies(each));
  const term = terms.find(isActual) ?? terms[0];
  if (!term && !tests.every(({ isTwoSided }) => isTwoSided)) return undefined;
  // Light that fades, or a ball that bounces, is cut off on purpose. The terms of a series are divided by their number.
  const isDivided =
    term && [...trip.ingredientsOf(term.update)].some((each) => dividesByVarying(trip, trip.definerOf(each)));
  const isTerm = (value: Operand) => term !== undefined && [term.param, term.update, term.next].includes(value);
  if (!isDivided && tests.every(({ values, isLoose }) => isLoose && values.every(isTerm))) return undefined;

  const isCounted = [...trip.goingOn.keys()].some((each) => {
    const op = trip.definerOf(each);
    return isBinary(op, 'lt', 'le', 'gt', 'ge') && isInteger(operandOf(op).type);
  });
  const isShortcut =
    term !== undefined && isCounted && tests.every(({ isExact, values }) => isExact && values.length === 1);
  const reads = ops.flatMap((op) => op.results).filter((each) => readsByTrip(trip, each));
  // A product of data, such as the light that is left along a ray, is cut off on purpose.
  const isCoefficient = (read: Operand) =>
    term !== undefined &&
    (isShortcut || !trip.ingredientsOf(term.update).has(read)) &&
    !trip.floats.some(({ param }) => trip.causesOf([read]).has(param));
  const isNumerator = (value: Operand) =>
    isFloat(value.type) &&
    trip.varies(value) &&
    !trip.isNested(value) &&
    !trip.floats.some(({ param }) => trip.causesOf([value]).has(param));
  const numerators = term ? [] : ops.flatMap((op) => (isBinary(op, 'mul') ? op.results : [])).filter(isNumerator);
  return reads.length === 0 || (isCounted && reads.every(isCoefficient))
    ? { exits, term, isShortcut, numerators }
    : undefined;
}

/**
 * Whether the terms are powers of one value, and the small one is added before the loop stops. The next is then a higher
 * power, which has no first derivative where they vanish. `factorsOutside` looks into what is computed before the loop.
 */
export function hasEveryFirstDerivative(
  trip: Trip,
  { exits, term }: Series,
  factorsOutside: (value: Operand) => Operand[],
): boolean {
  if (!term) return false;
  const isCount = (value: Operand) => value.kind === 'constant' || trip.definerOf(value)?.kind === 'convert';
  const factors = [term.init, ...factorsOf(trip, term.update)].filter((each) => each !== term.param && !isCount(each));
  const isSummed = ({ next }: Carried) =>
    isBinary(trip.definerOf(next), 'add', 'sub') && trip.inputsOf(next).includes(term.update);
  return (
    !factors.some(trip.varies) &&
    new Set(factors.flatMap(factorsOutside)).size === 1 &&
    exits.every(({ isInBody }) => isInBody) &&
    trip.floats.every((each) => each.param === term.param || isSummed(each))
  );
}

/** The loop with a count of its trips, which is its last result. */
export function countingTrips(b: Builder, loop: Loop): Loop {
  const trips = newValue(INT, 'trips');
  const counting = alsoCarrying(b, loop, [trips], [int(0)], (_, current) => current);
  return mapRegions(counting, (region, i) =>
    i === 0
      ? region
      : b.region(() => (region.ops.forEach(b.keep), region.yields.with(-1, b.binary('add', trips, int(1))))),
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
function oppositesOf(trip: Trip, exit: Exit): Exit[] {
  const own = trip.definerOf(exit.condition);
  if (!isBinary(own, 'eq', 'ne')) return [];
  const isOpposite = (op: Op) =>
    isBinary(op, own.operator === 'eq' ? 'ne' : 'eq') &&
    op.operands.every((each, i) => sameOperand(each, operandOf(own, i)));
  return allOps(trip.loop)
    .filter(isOpposite)
    .map((op) => ({ ...exit, condition: at(op.results, 0), holds: !exit.holds }));
}

export interface FirstRun {
  readonly finals: readonly Operand[];
  /** Whether it stopped on a small value. */
  readonly stopped: Operand;
  readonly made: Operand;
  /** Whether a numerator was zero. */
  readonly ended: Operand;
}

/** The loop again, for `order` trips more than `made`, and until a term of 1 would have died away from there. */
function longerLoop(
  b: Builder,
  trip: Trip,
  { exits, term, isShortcut }: Series,
  { made, ended }: FirstRun,
  order: number,
): Op {
  const counting = countingTrips(b, trip.loop);
  const trips = at(counting.params, -1);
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
        at(evaluate(b, trip, [term.update], binding([term.param], [b.convert(size, term.param.type)])), 0);
      return current.map((size) => b.select(b.binary('lt', trips, made), size, math(b, 'fabs', scaled(size))));
    },
  );
  // A large system gets no equation, and unless it takes Newton steps its derivative converges only slowly.
  const isSlow =
    !term && trip.floats.length > MOST_UNKNOWNS && !allOps(trip.loop).some((op) => dividesByVarying(trip, op));
  function goesOn(): Operand {
    const extra = b.binary('sub', trips, made);
    const isLarge = (size: Value) =>
      b.and(
        b.binary('gt', size, constant(size.type, sizeOf(size.type) === 8 ? 2 ** -56 : 2 ** -27)),
        b.binary('lt', extra, int(MOST_EXTRA_TRIPS)),
      );
    return isShortcut
      ? TRUE
      : sizes
          .map(isLarge)
          .reduce(
            b.or,
            b.binary('lt', extra, isSlow ? int(MOST_EXTRA_TRIPS) : b.select(ended, int(MOST_EXTRA_TRIPS), int(order))),
          );
  }
  const overridden = exits.flatMap((exit) => [exit, ...oppositesOf(trip, exit)]);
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
  trip: Trip,
  series: Series,
  first: FirstRun,
  wanted: readonly Carried[],
  order: number,
): { values: Operand[]; counts: Operand } {
  const { exits, term } = series;
  const finalOf = ({ param }: Carried, results = first.finals) => at(results, trip.loop.params.indexOf(param));
  const isEarly = b.binary('le', first.made, int(order + Number(exits.some(({ isInBody }) => isInBody))));
  const hasVanished = term ? b.binary('eq', finalOf(term), zeroOf(term.param.type)) : first.ended;
  const again = b.region(() => {
    const longer = longerLoop(b, trip, series, first, order);
    b.keep(longer);
    const values = wanted.map((each) => finalOf(each, longer.results));
    // A step at the solution can be 0 / 0.
    const areSame = wanted.map((each, i) => isClose(b, finalOf(each), at(values, i)));
    return [areSame.reduce(b.and), ...values];
  });
  const otherwise = { ops: [], yields: [FALSE, ...wanted.map(({ param }) => zeroOf(param.type))] };
  const [counts = FALSE, ...values] = b.branch(b.and(first.stopped, b.or(isEarly, hasVanished)), again, otherwise);
  return { values, counts };
}
