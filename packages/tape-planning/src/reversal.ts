import { constantStep, inductionsOf, settledFlagsOf, valueAtIteration } from '@kerngrad/analysis';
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

/** The states that follow from an iteration's number. */
export function countersAt(b: Builder, sweep: Sweep, iteration: Operand): Substitution {
  const counters = inductionsOf(sweep).filter(({ result }) => !result);
  return new Map<Value, Operand>([
    ...settledFlagsOf(sweep),
    ...counters.map((each) => [each.param, valueAtIteration(b, each, iteration)] as const),
  ]);
}

/** A variable for an iteration's number, named after the source's counter if that is the same. */
export function iterationVariable(sweep: Sweep): Value {
  const same = inductionsOf(sweep).find(
    (each) => isConstant(each.init, 0) && constantStep(each) === 1 && each.param.name !== 'trips',
  );
  return newValue(INT, same?.param.name ?? 'trip');
}

/**
 * Runs `reverseBody` for the iterations from `end - 1` down to `first`, and returns the adjoints. `recover` adds to the
 * counters whatever else the reverse body needs: states, and the values saved from `forwardBody`.
 */
export function runReverse(
  { b, sweep, analysed }: Reversal,
  [first, end]: readonly [Operand, Operand],
  seeds: readonly Operand[],
  recover?: (iteration: Operand, known: Substitution) => void,
): Operand[] {
  const { states, adjoints, reverseBody } = partsOf(sweep);
  const iteration = iterationVariable(analysed);
  function body(): Operand[] {
    const known = countersAt(b, analysed, iteration);
    recover?.(iteration, known);
    for (const state of states) if (!known.has(state)) known.set(state, undefinedOf(state.type));
    const savedOps = reverseBody.ops.filter(({ kind }) => kind === 'saved');
    const rest = { ops: reverseBody.ops.filter((op) => !savedOps.includes(op)), yields: reverseBody.yields };
    const saved = new Map(savedOps.map((op) => [resultOf(op), operandOf(op)]));
    return [...b.splice(substitute(rest, saved), known), b.binary('sub', iteration, int(1), iteration.name)];
  }
  const hints = sweep.strategy === 'count-down' ? sweep.hints : {};
  const inits = [...seeds, b.binary('sub', end, int(1))];
  return b.loop([...adjoints, iteration], inits, () => b.binary('ge', iteration, first), body, hints).slice(0, -1);
}

export function inAnyOrder({ b, sweep }: Reversal): Operand[] {
  const { test, forwardBody, reverseBody } = partsOf(sweep);
  function body(): Operand[] {
    const adjoints = b.splice(reverseBody);
    return [...b.splice(forwardBody), ...adjoints];
  }
  return b
    .loop(sweep.params, sweep.operands.slice(1), () => at(b.splice(test), 0), body, sweep.hints)
    .slice(sweep.states);
}

export function countingDown(reversal: Reversal): Operand[] {
  const { iterations, adjointInits } = partsOf(reversal.sweep);
  return runReverse(reversal, [int(0), iterations], adjointInits);
}
