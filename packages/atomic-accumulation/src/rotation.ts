import {
  countIterations,
  countableBy,
  inductionsOf,
  recompute,
  iterationBound,
  valueAtIteration,
  type Counter,
} from '@kerngrad/analysis';
import {
  INT,
  at,
  binding,
  carriedBy,
  copyValue,
  int,
  intrinsic,
  isBool,
  isValue,
  lookup,
  nameOf,
  newValue,
  operandOf,
  regionOf,
  resultOf,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, IntrinsicName, Loop, Module, Operand, Substitution, Target, Value } from '@kerngrad/ir';
import { commonSites, rewriteLoops } from './loops';
import { registersFor } from './registers';
import { ringLoads, type RingLoads } from './ring-loads';

/** With fewer iterations, a ring would be too short to save many atomics. */
const MIN_ITERATIONS = 8;
const CHOICE = {
  choice: 'lane rotation',
  reason: 'the iterations are independent, and the lanes of a warp share the address on each',
};

function joinRing(b: Builder, iterations: Operand, keys: readonly Operand[], target: Target) {
  const ring = b.value(intrinsic('ring_of', [iterations, ...keys]), target.maskType, 'ring');
  const ask = (name: IntrinsicName) => b.value(intrinsic(name, [ring]), INT, name);
  const size = ask('ring_size');
  const rank = ask('ring_rank');
  const next = ask('ring_next');
  function pass(value: Operand): Operand {
    const sent = isBool(value.type) ? b.convert(value, INT) : value;
    return b.convert(b.value(intrinsic('ring_pass', [ring, sent, next]), sent.type, nameOf(value)), value.type);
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
  target: Target,
): void {
  const inductions = inductionsOf(loop);
  const sums = carriedBy(loop).filter(({ param }) => !inductions.some((each) => each.param === param));
  const own = sums.map(({ param }) => param);
  const countersAt = (iteration: Operand): Substitution =>
    new Map(inductions.map((each) => [each.param, valueAtIteration(b, each, iteration)]));
  const ops = regionOf(loop, 1).ops.filter((op) => !steady.includes(op) && !travelling.sites.includes(op));
  const oneIteration = b.region(() => [
    ...sums.map(({ next }) => next),
    ...registers.addTo(b, { ops, yields: [] }, registers.params),
  ]);
  const iterations = countIterations(b, counter);
  const readIf = (condition: Operand, like: readonly Value[], read: () => readonly Operand[]) =>
    b.branch(condition, b.region(read), { ops: [], yields: like.map(({ type }) => zeroOf(type)) }, like);
  const cargo = travelling.sites.map((op) => named(op, 'passed'));
  const early = binding(
    [...steady, ...travelling.sites].map((op) => resultOf(op)),
    [
      ...readIf(
        b.binary('gt', iterations, int(0)),
        steady.map((op) => named(op, 'own')),
        () => readSteady(b),
      ),
      ...cargo,
    ],
  );
  const { size, rank, pass } = joinRing(b, iterations, common.keys(b), target);
  const base = newValue(INT, 'base');
  const turn = newValue(INT, 'turn');
  const place = newValue(INT, 'place');
  const outer = own.map(copyValue);
  const carried = [...own, ...registers.params];

  function takeTurn(): Operand[] {
    const iteration = b.binary('add', base, place);
    const after = b.branch(
      b.binary('lt', iteration, iterations),
      b.region(() => b.splice(oneIteration, new Map([...early, ...countersAt(iteration)]))),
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

  /** After a full turn of the ring, each lane holds the sums of the iteration that it began with. */
  function goRound(): Operand[] {
    const mine = b.binary('add', base, rank);
    const loaded = readIf(b.binary('lt', mine, iterations), cargo, () =>
      travelling.sites.map((op) => b.load(travelling.addressAt(b, operandOf(op), countersAt(mine)))),
    );
    const inits = [...outer, ...registers.empty, ...loaded, rank, int(0)];
    const params = [...carried, ...cargo, place, turn];
    const ends = b.loop(params, inits, () => b.binary('lt', turn, size), takeTurn, { unroll: 4 });
    const locate = (address: Operand) => common.addressAt(b, address, countersAt(mine));
    b.when(b.binary('lt', mine, iterations), () => registers.flush(b, ends.slice(own.length), locate, 'atomic'));
    return [...ends.slice(0, own.length), b.binary('add', base, size, base.name)];
  }

  const totals = b.loop(
    [...outer, base],
    [...sums.map(({ init }) => init), int(0)],
    () => b.binary('lt', base, iterations),
    goRound,
  );
  const finals = new Map([...binding(own, totals), ...countersAt(b.math('max', [iterations, int(0)], INT))]);
  loop.params.forEach((param, i) =>
    b.add({ kind: 'convert', operands: [lookup(finals, param)], results: [at(loop.results, i)] }),
  );
}

/**
 * Where all lanes add to the same addresses on each iteration of an independent loop, they take the iterations in
 * rotation instead. Each iteration's sums travel from lane to lane, and one atomic serves the whole warp with no
 * reduction.
 */
export const rotateLoops = (
  module: Module,
  func: Func,
  isCommon: (operand: Operand) => boolean,
  target: Target,
): Func =>
  rewriteLoops(module, func, CHOICE, (loop) => {
    const counter = loop.hints.independent ? countableBy(loop) : undefined;
    const isAlike = inductionsOf(loop).every(({ param }) => isCommon(param)) && regionOf(loop).yields.every(isCommon);
    if (!counter || !isAlike || (iterationBound(loop) ?? Infinity) < MIN_ITERATIONS) return undefined;
    const counters = inductionsOf(loop);
    const params = counters.map(({ param }) => param);
    const common = commonSites(module, func, loop, params, isCommon);
    const registers = registersFor(module, func, loop, common.sites);
    const loads = ringLoads(module, func, loop, params, registers.params, isCommon, target);
    // The counters' first values and steps decide the addresses too.
    const keys = (b: Builder) => [
      ...new Set([...common.keys(b), ...loads.travelling.keys(b)]),
      ...counters.flatMap(({ init, step }) => [init, recompute(b, step)]).filter(isValue),
    ];
    return {
      sites: common.sites,
      build: (b) => rotate(b, loop, counter, { ...common, keys }, registers, loads, target),
    };
  });
