// How many entries a thread may add to its undo logs, as the host can work it out from a launch's arguments.
import {
  Polynomial,
  conjuncts,
  constantStep,
  countersOf,
  definitionsIn,
  enclosing,
  extentOf,
  indicesIn,
  isPosition,
  iterationBound,
  type Counter,
  type Index,
  type Unknown,
} from '@kerngrad/analysis';
import { LONG_LONG, SIZE, constant, createBuilder, greaterOf, lesserOf, runsOnHost, size } from '@kerngrad/ir';
import type { Builder, Func, Module, Op, Operand, Region } from '@kerngrad/ir';

/** An operation that adds entries to a log each time it runs, in all of these loops. */
export interface LogSite {
  readonly entries: number;
  readonly loops: readonly Op[];
}

/** A log counts in an int, so larger bounds are of no use, and products of these cannot overflow. */
const MAX_COUNT = 2 ** 31;

const FEW_ITERATIONS = 64;

/** Computes a `long long`. */
type Bound = (b: Builder) => Operand;

const ZERO = constant(LONG_LONG, 0);
const rises = ({ comparison }: Counter) => comparison === 'lt' || comparison === 'le';

/** Returns the bound on a loop's iterations, if there is one. */
function iterationBoundsIn(module: Module, func: Func): (loop: Op) => Bound | undefined {
  const { indexOf, iterationOf, isFixed, evaluate } = indicesIn(module, func);
  const defined = definitionsIn(func);
  const negated = (bound: Bound | undefined): Bound | undefined => bound && ((b) => b.unary('neg', bound(b)));

  /** The least and the most that an unknown can be, at the start of `loop`. */
  function rangeOf(unknown: Unknown, loop: Op): readonly (Bound | undefined)[] {
    if (isPosition(unknown)) return [() => ZERO, upperBound(Polynomial.variable(extentOf(unknown)), loop)];
    for (const { op: outer } of enclosing(func, loop).filter(({ op }) => op.kind !== 'if')) {
      if (unknown === iterationOf(outer)) return [() => ZERO, iterationsOf(outer)];
      const counter = countersOf(outer).find(
        ({ induction }) => unknown.kind === 'value' && induction.param === unknown.value,
      );
      if (!counter) continue;
      const [low, high] = endsOf(counter);
      return [negated(upperBound(low.times(-1n), outer)), upperBound(high, outer)];
    }
    return [];
  }

  /** The index with one of `min`'s arguments in its place, as at the end of a chunk; or of `max`'s, if it is subtracted. */
  function relaxations(index: Index): Index[] {
    return index.variables.flatMap((unknown) => {
      const op = unknown.kind === 'value' && !isFixed(unknown) ? defined.get(unknown.value) : undefined;
      const weight = index.coefficientOf(unknown).asConstant ?? 0n;
      const isLimit = op?.kind === 'primitive' && weight !== 0n && op.name === (weight > 0n ? 'min' : 'max');
      return isLimit ? op.operands.map((operand) => index.substitute(unknown, indexOf(operand))) : [];
    });
  }

  function upperBound(index: Index, loop: Op): Bound | undefined {
    const relaxed = relaxations(index).flatMap((each) => upperBound(each, loop) ?? []);
    if (relaxed.length > 0) return (b) => relaxed.map((bound) => bound(b)).reduce((x, y) => lesserOf(b, x, y));
    const terms = index.terms.map(({ coefficient, factors }): Bound | undefined => {
      const scale: Bound = (b) => evaluate(b, Polynomial.of([{ coefficient, factors: factors.filter(isFixed) }]));
      const [moving, another] = factors.filter((factor) => !isFixed(factor));
      if (!moving) return scale;
      const [low, high] = another ? [] : rangeOf(moving, loop);
      return (
        low && high && ((b) => greaterOf(b, b.binary('mul', scale(b), low(b)), b.binary('mul', scale(b), high(b))))
      );
    });
    const known = terms.flatMap((term) => term ?? []);
    return known.length < terms.length ? undefined : (b) => b.sum(known.map((term) => term(b))) ?? ZERO;
  }

  function endsOf(counter: Counter): readonly [low: Index, high: Index] {
    const first = indexOf(counter.induction.init);
    const last = indexOf(counter.bound.value);
    return rises(counter) ? [first, last] : [last, first];
  }

  function byCounter(loop: Op, counter: Counter): Bound | undefined {
    const { induction } = counter;
    const known = constantStep(induction);
    const approaches =
      known === undefined ? induction.down !== rises(counter) : known !== 0 && known > 0 === rises(counter);
    const [low, high] = endsOf(counter);
    const span = approaches ? upperBound(high.minus(low), loop) : undefined;
    const step = known === undefined ? indexOf(induction.step.value) : Polynomial.constant<Unknown>(Math.abs(known));
    const one = constant(LONG_LONG, 1);
    const stepSize: Bound = (b) => (step.variables.every(isFixed) ? greaterOf(b, evaluate(b, step), one) : one);
    return span && ((b) => b.binary('add', b.binary('div', greaterOf(b, span(b), ZERO), stepSize(b)), one));
  }

  function iterationsOf(loop: Op): Bound | undefined {
    const fixed = iterationBound(loop, defined);
    // The limit of a loop that may stop early, such as a solver's, is often far beyond what it needs.
    const mayStopEarly = conjuncts(loop).length > countersOf(loop).length;
    if (mayStopEarly && (fixed ?? Infinity) > FEW_ITERATIONS) return undefined;
    if (fixed !== undefined) return () => constant(LONG_LONG, fixed);
    const b = createBuilder(loop.location);
    return countersOf(loop)
      .map((counter) => byCounter(loop, counter))
      .find((bound) => bound && runsOnHost(b.block(() => bound(b))));
  }
  return iterationsOf;
}

export const hostCanCount = (module: Module, func: Func, sites: readonly LogSite[]): boolean =>
  sites.flatMap(({ loops }) => loops).every(iterationBoundsIn(module, func));

/**
 * Yields two counts, in terms of the parameters. No log of a thread takes more entries than the first, plus the second
 * for each iteration of the loops that have no bound. A log that is given as undefined is in a callee.
 */
export function boundLogs(module: Module, func: Func, logs: readonly (readonly LogSite[] | undefined)[]): Region {
  const iterationsOf = iterationBoundsIn(module, func);
  const b = createBuilder(func.location);
  const capped = (count: Operand) => lesserOf(b, count, size(MAX_COUNT));

  function entriesAt({ entries, loops }: LogSite): Operand {
    const counts = loops.flatMap((loop) => iterationsOf(loop)?.(b) ?? []);
    return counts.reduce<Operand>(
      (total, count) => capped(b.binary('mul', total, capped(b.convert(count, SIZE)))),
      size(entries),
    );
  }
  const largest = (isBounded: boolean) =>
    logs
      .map((sites) => {
        if (!sites) return size(isBounded ? 0 : 1);
        const own = sites.filter(({ loops }) => loops.every(iterationsOf) === isBounded);
        return b.sum(own.map(entriesAt)) ?? size(0);
      })
      .reduce((most, entries) => greaterOf(b, most, entries), size(0));
  return b.region(() => [largest(true), largest(false)]);
}
