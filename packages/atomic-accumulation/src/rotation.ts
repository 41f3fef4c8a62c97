import {
  countTrips,
  countableBy,
  inductionsOf,
  isRepeatable,
  memoryOf,
  sliceOf,
  tripBound,
  valueAtTrip,
  recompute,
} from '@kerngrad/analysis';
import {
  INT,
  UNSIGNED,
  allOps,
  at,
  binding,
  carriedBy,
  copyValue,
  createBuilder,
  freeValues,
  int,
  isBool,
  isFloat,
  isValue,
  mapOps,
  newValue,
} from '@kerngrad/ir';
import { operandOf, regionOf, substituted, supportCall } from '@kerngrad/ir';
import type { Func, Loop, Module, Op, Operand, Substitution } from '@kerngrad/ir';
import { addToRegisters, deferrable, emptyRegisters, flush, partsOfRegisters, registersFor } from './sites';
import { RING } from './warp-support';

/** With fewer trips, a ring would be too short to save many atomics. */
const FEWEST_TRIPS = 8;
const MOST_ROTATING_SUMS = 16;

/**
 * Where all lanes add to the same addresses on each trip of an independent loop, they take the trips in rotation
 * instead. Each trip's sums travel from lane to lane, and one atomic serves the whole warp with no reduction.
 */
export function rotateLoops(module: Module, func: Func, isCommon: (operand: Operand) => boolean): Func {
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);
  const rotated = new Set<Op>();

  function rotate(loop: Loop): readonly Op[] {
    const [counter, inductions, body] = [countableBy(loop), inductionsOf(loop), regionOf(loop, 1)];
    const counters = inductions.map(({ param }) => param);
    const sliceFor = (address: Operand) => sliceOf(loop, [address], (op) => isRepeatable(op, memory), counters);
    const sites = deferrable(module, func, loop, body)
      .filter((op) => isCommon(operandOf(op)) && sliceFor(operandOf(op)))
      .slice(0, MOST_ROTATING_SUMS);
    if (
      !counter ||
      sites.length === 0 ||
      (tripBound(loop) ?? Infinity) < FEWEST_TRIPS ||
      !regionOf(loop).yields.every(isCommon)
    )
      return [loop];
    const registers = registersFor(sites, body, memory);
    const sums = carriedBy(loop).filter(({ param }) => !counters.includes(param));
    const countersAt = (trip: Operand): Substitution =>
      new Map(inductions.map((each) => [each.param, valueAtTrip(b, each, trip)]));
    const locate = (trip: Operand) => (address: Operand) =>
      recompute(b, { value: address, slice: sliceFor(address) ?? [] }, countersAt(trip));
    // Lanes whose addresses are computed from the same inputs agree on every trip.
    const addressing = b.region(() => registers.map(({ address }) => locate(int(0))(address)));
    const keys = [...freeValues(addressing)];
    if (
      keys.some(({ type }) => isFloat(type) || type.kind === 'opaque') ||
      allOps(addressing).some(({ kind }) => kind === 'call')
    )
      return [loop];
    const threadIndices = () =>
      allOps(addressing).flatMap((op) =>
        op.kind === 'builtin' && op.variable === 'threadIdx' ? [b.builtin(op.variable, op.axis)] : [],
      );

    rotated.add(loop);
    b.location = loop.location;
    return b.block(() => {
      const trips = countTrips(b, counter);
      const ring = b.value(supportCall(RING, 'collective', [trips, ...keys, ...threadIndices()]), UNSIGNED, 'ring');
      const ask = (what: string) => b.value(supportCall(RING, 'none', [ring], `ring_${what}`), INT, `ring_${what}`);
      const [size, rank, next] = [ask('size'), ask('rank'), ask('next')];
      const pass = (value: Operand) =>
        b.convert(
          b.value(
            supportCall(
              RING,
              'collective',
              [ring, isBool(value.type) ? b.convert(value, INT) : value, next],
              'ring_pass',
            ),
            isBool(value.type) ? INT : value.type,
            isValue(value) ? value.name : undefined,
          ),
          value.type,
        );

      const [base, outer] = [newValue(INT, 'base'), sums.map(({ param }) => copyValue(param))];
      function round(): Operand[] {
        const [turn, place, own, passing] = [
          newValue(INT, 'turn'),
          newValue(INT, 'place'),
          outer.map(copyValue),
          partsOfRegisters(registers),
        ];
        function takeTurn(): Operand[] {
          const trip = b.binary('add', base, place);
          const work = b.region(() => {
            const adding = b.region(() => [
              ...sums.map((sum) => sum.next),
              ...addToRegisters(b, body, sites, registers, passing),
            ]);
            return b.splice(
              adding,
              new Map([
                ...countersAt(trip),
                ...binding(
                  sums.map(({ param }) => param),
                  own,
                ),
              ]),
            );
          });
          const after = b.branch(b.binary('lt', trip, trips), work, { ops: [], yields: [...own, ...passing] }, [
            ...own,
            ...passing,
          ]);
          const following = b.binary('add', place, int(1));
          const wrapped = b.select(b.binary('eq', following, size), int(0), following, place.name);
          return [
            ...after.slice(0, own.length),
            ...after.slice(own.length).map(pass),
            wrapped,
            b.binary('add', turn, int(1), turn.name),
          ];
        }
        const ends = b.loop(
          [...own, ...passing, place, turn],
          [...outer, ...emptyRegisters(registers), rank, int(0)],
          () => b.binary('lt', turn, size),
          takeTurn,
          { unroll: 4 },
        );
        const mine = b.binary('add', base, rank);
        b.when(b.binary('lt', mine, trips), () => flush(b, registers, ends.slice(own.length), locate(mine), 'atomic'));
        return [...ends.slice(0, own.length), b.binary('add', base, size, base.name)];
      }
      const totals = b.loop(
        [...outer, base],
        [...sums.map(({ init }) => init), int(0)],
        () => b.binary('lt', base, trips),
        round,
      );
      const finals = binding(
        sums.map(({ param }) => param),
        totals,
      );
      for (const { param, init, result } of carriedBy(loop)) {
        // The loop came from a sweep, whose counters have no final value that anything uses.
        if (result)
          b.add({
            kind: 'convert',
            operands: [finals.has(param) ? substituted(finals, param) : init],
            results: [result],
          });
      }
    }).ops;
  }

  const isCandidate = (op: Op): op is Loop =>
    op.kind === 'loop' && op.hints.independent === true && !allOps(op).some((inner) => rotated.has(inner));
  return { ...func, body: mapOps(func.body, (op, original) => (isCandidate(original) ? rotate(original) : op)) };
}
