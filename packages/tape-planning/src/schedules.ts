import { constantStep, inductionsOf, isBlockBarrier, tripBound, valueAtTrip } from '@kerngrad/analysis';
import {
  INT,
  at,
  binding,
  callSupport,
  contains,
  copyValue,
  int,
  isConstant,
  lookup,
  newValue,
  partsOf,
  undefinedOf,
} from '@kerngrad/ir';
import type { Builder, Operand, Substitution, Support, Sweep, Value } from '@kerngrad/ir';
import { tapedStates, type TapeShape } from './budget';
import { declareSlots, type Storage } from './keeper';
import { trapUnless } from './undo-log';

const CHECKPOINT_GAP: Support = {
  name: 'checkpoint_gap',
  code: `// How far to advance before the next checkpoint, so that reversing the trips replays the fewest (Griewank's
// binomial schedule). reach is the most trips that these slots can reverse with this many replays of each.
__device__ inline int checkpoint_gap(int trips, int free_slots) {
  if (free_slots == 0) return trips - 1;
  if (trips <= free_slots + 2) return 1;
  long long replays = 0, reach = 1;
  while (reach * (free_slots + replays + 2) < trips * (replays + 1)) {
    reach = reach * (free_slots + replays + 2) / (replays + 1);
    replays++;
  }
  long long rest = trips - reach * (free_slots + 1) / (free_slots + 1 + replays);
  return int(reach < rest ? reach : rest);
}`,
};

/** A sweep with its regions ready to be copied. `analysed` is the one that the analyses know, with the same values. */
export interface Reversal {
  readonly b: Builder;
  readonly sweep: Sweep;
  readonly analysed: Sweep;
}

/** All states at a trip, given those that are not counters. */
function stateAt({ b, analysed }: Reversal, trip: Operand, taped: readonly Operand[]): Substitution {
  const counters = inductionsOf(analysed).filter(({ result }) => !result);
  return new Map([
    ...binding(tapedStates(analysed), taped),
    ...counters.map((each) => [each.param, valueAtTrip(b, each, trip)] as const),
  ]);
}

function advanceFrom(reversal: Reversal, trip: Operand, taped: readonly Operand[]): Operand[] {
  const { states, advance } = partsOf(reversal.sweep);
  const next = binding(states, reversal.b.splice(advance, stateAt(reversal, trip, taped)));
  return tapedStates(reversal.analysed).map((state) => lookup(next, state));
}

/** Runs `retreat` from the last trip to the first. `recover` gives the taped states, and steps the `extra` values. */
function retreatAll(
  reversal: Reversal,
  extra: readonly (readonly [Value, Operand])[],
  recover: (trip: Value) => { taped: readonly Operand[]; extra: readonly Operand[] },
): Operand[] {
  const { b, sweep, analysed } = reversal;
  const { trips, adjoints, adjointInits, retreat } = partsOf(sweep);
  const same = inductionsOf(analysed).find(
    (each) => isConstant(each.init, 0) && constantStep(each) === 1 && each.param.name !== 'trips',
  );
  const trip = newValue(INT, same?.param.name ?? 'trip');
  function body(): Operand[] {
    const recovered = recover(trip);
    return [
      ...b.splice(retreat, stateAt(reversal, trip, recovered.taped)),
      b.binary('sub', trip, int(1), trip.name),
      ...recovered.extra,
    ];
  }
  const params = [...adjoints, trip, ...extra.map(([param]) => param)];
  const inits = [...adjointInits, b.binary('sub', trips, int(1)), ...extra.map(([, init]) => init)];
  const hints = sweep.strategy === 'count-down' ? sweep.hints : {};
  return b.loop(params, inits, () => b.binary('ge', trip, int(0)), body, hints).slice(0, adjoints.length);
}

export function inAnyOrder({ b, sweep }: Reversal): Operand[] {
  const { test, advance, retreat } = partsOf(sweep);
  function body(): Operand[] {
    const adjoints = b.splice(retreat);
    return [...b.splice(advance), ...adjoints];
  }
  return b
    .loop(sweep.params, sweep.operands.slice(1), () => at(b.splice(test), 0), body, sweep.hints)
    .slice(sweep.states);
}

export const countingDown = (reversal: Reversal): Operand[] =>
  retreatAll(reversal, [], () => ({
    taped: tapedStates(reversal.analysed).map(({ type }) => undefinedOf(type)),
    extra: [],
  }));

/** The values and the memory of one trip's start, by slot. */
interface Tape {
  readonly first: readonly Operand[];
  readonly save: (slot: Operand, taped: readonly Operand[]) => void;
  readonly load: (slot: Operand) => Operand[];
}

function storingAll(reversal: Reversal, tape: Tape, slots: number): Operand[] {
  const { b, sweep, analysed } = reversal;
  const { trips } = partsOf(sweep);
  if ((tripBound(analysed) ?? Infinity) > slots) trapUnless(b, b.binary('le', trips, int(slots)), sweep.location);
  const [trip, states] = [newValue(INT, 'trip'), tapedStates(analysed).map(copyValue)];
  b.loop(
    [trip, ...states],
    [int(1), ...tape.first],
    () => b.binary('lt', trip, trips),
    () => {
      const next = advanceFrom(reversal, b.binary('sub', trip, int(1)), states);
      tape.save(trip, next);
      return [b.binary('add', trip, int(1), trip.name), ...next];
    },
  );
  return retreatAll(reversal, [], (slot) => ({ taped: tape.load(slot), extra: [] }));
}

/** The slots form a stack. Each trip's state is replayed from the top one, leaving checkpoints on the way. */
function fromCheckpoints(reversal: Reversal, tape: Tape, slots: number): Operand[] {
  const { b, analysed } = reversal;
  const tripOf = declareSlots(b, INT, slots, 'slot_trip');
  b.store(tripOf(int(0)), int(0));
  const top = newValue(INT, 'slot');
  return retreatAll(reversal, [[top, int(0)]], (target) => {
    const nextStop = (from: Operand, slot: Operand) => {
      const left = b.binary('add', b.binary('sub', target, from), int(1));
      return b.binary(
        'add',
        from,
        callSupport(b, CHECKPOINT_GAP, 'none', [left, b.binary('sub', int(slots - 1), slot)], INT),
        'stop',
      );
    };
    const start = b.load(tripOf(top), 'start');
    const [trip, slot, stop, states] = [
      newValue(INT, 'replayed'),
      copyValue(top),
      newValue(INT, 'stop'),
      tapedStates(analysed).map(copyValue),
    ];
    const [, reached, , ...taped] = b.loop(
      [trip, slot, stop, ...states],
      [start, top, nextStop(start, top), ...tape.load(top)],
      () => b.binary('lt', trip, target),
      () => {
        const next = advanceFrom(reversal, trip, states);
        const after = b.binary('add', trip, int(1), trip.name);
        const push = b.region(() => {
          const above = b.binary('add', slot, int(1), slot.name);
          b.store(tripOf(above), after);
          tape.save(above, next);
          return [above, nextStop(after, above)];
        });
        return [
          after,
          ...b.branch(b.and(b.binary('eq', after, stop), b.binary('lt', after, target)), push, {
            ops: [],
            yields: [slot, stop],
          }),
          ...next,
        ];
      },
    );
    return {
      taped,
      extra: [b.select(b.binary('eq', start, target), b.binary('sub', top, int(1)), reached ?? top, top.name)],
    };
  });
}

/** Reverses a loop from a tape. `memory` has been declared with the same number of slots. */
export function fromTape(reversal: Reversal, { slots, storesAll }: TapeShape, memory: readonly Storage[]): Operand[] {
  const { b, sweep, analysed } = reversal;
  const { states, stateInits } = partsOf(sweep);
  const taped = tapedStates(analysed);
  const tapes = taped.map(({ type, name }) => declareSlots(b, type, slots, `${name ?? 'value'}_tape`));
  const tape: Tape = {
    first: taped.map((state) => lookup(binding(states, stateInits), state)),
    save(slot, values) {
      tapes.forEach((address, i) => b.store(address(slot), at(values, i)));
      for (const storage of memory) storage.save(slot);
    },
    load(slot) {
      fence();
      for (const storage of memory) storage.load(slot);
      return tapes.map((address, i) => b.load(address(slot), taped[i]?.name));
    },
  };
  // Other threads may still be saving the cells that this one is about to put back.
  const fence = () => memory.length > 0 && contains(sweep, isBlockBarrier) && b.barrier();
  for (const storage of memory) storage.begin?.();
  tape.save(int(0), tape.first);
  const results = (storesAll ? storingAll : fromCheckpoints)(reversal, tape, slots);
  for (const storage of memory) storage.load(int(0));
  return results;
}
