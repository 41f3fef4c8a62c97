import { constantStep, inductionsOf, settledFlagsOf, valueAtTrip } from '@kerngrad/analysis';
import {
  INT,
  at,
  int,
  isConstant,
  newValue,
  operandOf,
  partsOf,
  resultOf,
  substitute,
  undefinedOf,
} from '@kerngrad/ir';
import type { Builder, Operand, Substitution, Sweep, Value } from '@kerngrad/ir';

/** A sweep with its regions ready to be copied. `analysed` is the one that the analyses know, with the same values. */
export interface Reversal {
  readonly b: Builder;
  readonly sweep: Sweep;
  readonly analysed: Sweep;
}

/** The states that follow from a trip's number. */
export function countersAt(b: Builder, sweep: Sweep, trip: Operand): Substitution {
  const counters = inductionsOf(sweep).filter(({ result }) => !result);
  return new Map<Value, Operand>([
    ...settledFlagsOf(sweep),
    ...counters.map((each) => [each.param, valueAtTrip(b, each, trip)] as const),
  ]);
}

/** A variable for a trip's number, named after the source's counter if that is the same. */
export function tripVariable(sweep: Sweep): Value {
  const same = inductionsOf(sweep).find(
    (each) => isConstant(each.init, 0) && constantStep(each) === 1 && each.param.name !== 'trips',
  );
  return newValue(INT, same?.param.name ?? 'trip');
}

/**
 * Runs `retreat` for the trips from `end - 1` down to `first`, and returns the adjoints. `recover` adds to the
 * counters whatever else the retreat needs: states, and the values of `advance` that it recalls.
 */
export function retreatOver(
  { b, sweep, analysed }: Reversal,
  [first, end]: readonly [Operand, Operand],
  seeds: readonly Operand[],
  recover?: (trip: Operand, known: Substitution) => void,
): Operand[] {
  const { states, adjoints, retreat } = partsOf(sweep);
  const trip = tripVariable(analysed);
  function body(): Operand[] {
    const known = countersAt(b, analysed, trip);
    recover?.(trip, known);
    for (const state of states) if (!known.has(state)) known.set(state, undefinedOf(state.type));
    const recalls = retreat.ops.filter(({ kind }) => kind === 'recall');
    const rest = { ops: retreat.ops.filter((op) => !recalls.includes(op)), yields: retreat.yields };
    const recalled = new Map(recalls.map((op) => [resultOf(op), operandOf(op)]));
    return [...b.splice(substitute(rest, recalled), known), b.binary('sub', trip, int(1), trip.name)];
  }
  const hints = sweep.strategy === 'count-down' ? sweep.hints : {};
  const inits = [...seeds, b.binary('sub', end, int(1))];
  return b.loop([...adjoints, trip], inits, () => b.binary('ge', trip, first), body, hints).slice(0, -1);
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

export function countingDown(reversal: Reversal): Operand[] {
  const { trips, adjointInits } = partsOf(reversal.sweep);
  return retreatOver(reversal, [int(0), trips], adjointInits);
}
