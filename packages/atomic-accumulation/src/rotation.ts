import {
  countTrips,
  countableBy,
  inductionsOf,
  recompute,
  tripBound,
  valueAtTrip,
  type Counter,
} from '@kerngrad/analysis';
import {
  INT,
  UNSIGNED,
  at,
  binding,
  carriedBy,
  copyValue,
  int,
  isBool,
  isValue,
  lookup,
  nameOf,
  newValue,
  operandOf,
  regionOf,
  resultOf,
  supportCall,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Loop, Module, Operand, Substitution, Value } from '@kerngrad/ir';
import { commonSites, rewriteLoops } from './loops';
import { registersFor } from './registers';
import { ringLoads, type RingLoads } from './ring-loads';
import { RING } from './support/lanes';

/** With fewer trips, a ring would be too short to save many atomics. */
const FEWEST_TRIPS = 8;
const CHOICE = {
  choice: 'lane rotation',
  reason: 'the trips are independent, and the lanes of a warp share the address on each',
};

function joinRing(b: Builder, trips: Operand, keys: readonly Operand[]) {
  const ring = b.value(supportCall(RING, 'collective', [trips, ...keys]), UNSIGNED, 'ring');
  const ask = (what: string) => b.value(supportCall(RING, 'none', [ring], `ring_${what}`), INT, `ring_${what}`);
  const size = ask('size');
  const rank = ask('rank');
  const next = ask('next');
  function pass(value: Operand): Operand {
    const sent = isBool(value.type) ? b.convert(value, INT) : value;
    return b.convert(
      b.value(supportCall(RING, 'collective', [ring, sent, next], 'ring_pass'), sent.type, nameOf(value)),
      value.type,
    );
  }
  return { size, rank, pass };
}

function rotate(
  b: Builder,
  loop: Loop,
  counter: Counter,
  common: ReturnType<typeof commonSites>,
  registers: ReturnType<typeof registersFor>,
  { named, steady, readSteady, travelling }: RingLoads,
): void {
  const inductions = inductionsOf(loop);
  const sums = carriedBy(loop).filter(({ param }) => !inductions.some((each) => each.param === param));
  const own = sums.map(({ param }) => param);
  const countersAt = (trip: Operand): Substitution =>
    new Map(inductions.map((each) => [each.param, valueAtTrip(b, each, trip)]));
  const ops = regionOf(loop, 1).ops.filter((op) => !steady.includes(op) && !travelling.sites.includes(op));
  const oneTrip = b.region(() => [
    ...sums.map(({ next }) => next),
    ...registers.addTo(b, { ops, yields: [] }, registers.params),
  ]);
  const trips = countTrips(b, counter);
  const readIf = (condition: Operand, like: readonly Value[], read: () => readonly Operand[]) =>
    b.branch(condition, b.region(read), { ops: [], yields: like.map(({ type }) => zeroOf(type)) }, like);
  const cargo = travelling.sites.map((op) => named(op, 'passed'));
  const early = binding(
    [...steady, ...travelling.sites].map((op) => resultOf(op)),
    [
      ...readIf(
        b.binary('gt', trips, int(0)),
        steady.map((op) => named(op, 'own')),
        () => readSteady(b),
      ),
      ...cargo,
    ],
  );
  const { size, rank, pass } = joinRing(b, trips, common.keys(b));
  const base = newValue(INT, 'base');
  const turn = newValue(INT, 'turn');
  const place = newValue(INT, 'place');
  const outer = own.map(copyValue);
  const carried = [...own, ...registers.params];

  function takeTurn(): Operand[] {
    const trip = b.binary('add', base, place);
    const after = b.branch(
      b.binary('lt', trip, trips),
      b.region(() => b.splice(oneTrip, new Map([...early, ...countersAt(trip)]))),
      { ops: [], yields: carried },
      carried,
    );
    const following = b.binary('add', place, int(1));
    const wrapped = b.select(b.binary('eq', following, size), int(0), following, place.name);
    return [
      ...after.slice(0, own.length),
      ...[...after.slice(own.length), ...cargo].map(pass),
      wrapped,
      b.binary('add', turn, int(1), turn.name),
    ];
  }

  /** After a full turn of the ring, each lane holds the sums of the trip that it began with. */
  function goRound(): Operand[] {
    const mine = b.binary('add', base, rank);
    const loaded = readIf(b.binary('lt', mine, trips), cargo, () =>
      travelling.sites.map((op) => b.load(travelling.addressAt(b, operandOf(op), countersAt(mine)))),
    );
    const inits = [...outer, ...registers.empty, ...loaded, rank, int(0)];
    const params = [...carried, ...cargo, place, turn];
    const ends = b.loop(params, inits, () => b.binary('lt', turn, size), takeTurn, { unroll: 4 });
    const locate = (address: Operand) => common.addressAt(b, address, countersAt(mine));
    b.when(b.binary('lt', mine, trips), () => registers.flush(b, ends.slice(own.length), locate, 'atomic'));
    return [...ends.slice(0, own.length), b.binary('add', base, size, base.name)];
  }

  const totals = b.loop(
    [...outer, base],
    [...sums.map(({ init }) => init), int(0)],
    () => b.binary('lt', base, trips),
    goRound,
  );
  const finals = new Map([...binding(own, totals), ...countersAt(b.math('max', 'max', [trips, int(0)], INT))]);
  loop.params.forEach((param, i) =>
    b.add({ kind: 'convert', operands: [lookup(finals, param)], results: [at(loop.results, i)] }),
  );
}

/**
 * Where all lanes add to the same addresses on each trip of an independent loop, they take the trips in rotation
 * instead. Each trip's sums travel from lane to lane, and one atomic serves the whole warp with no reduction.
 */
export const rotateLoops = (module: Module, func: Func, isCommon: (operand: Operand) => boolean): Func =>
  rewriteLoops(module, func, CHOICE, (loop) => {
    const counter = loop.hints.independent ? countableBy(loop) : undefined;
    const isAlike = inductionsOf(loop).every(({ param }) => isCommon(param)) && regionOf(loop).yields.every(isCommon);
    if (!counter || !isAlike || (tripBound(loop) ?? Infinity) < FEWEST_TRIPS) return undefined;
    const counters = inductionsOf(loop);
    const params = counters.map(({ param }) => param);
    const common = commonSites(module, func, loop, params, isCommon);
    const registers = registersFor(module, func, loop, common.sites);
    const loads = ringLoads(module, func, loop, params, registers.params, isCommon);
    // The counters' first values and steps decide the addresses too.
    const keys = (b: Builder) => [
      ...new Set([...common.keys(b), ...loads.travelling.keys(b)]),
      ...counters.flatMap(({ init, step }) => [init, recompute(b, step)]).filter(isValue),
    ];
    return {
      sites: common.sites,
      build: (b) => rotate(b, loop, counter, { ...common, keys }, registers, loads),
    };
  });
