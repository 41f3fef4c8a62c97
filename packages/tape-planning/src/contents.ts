import {
  changingStatesOf,
  definitionsIn,
  inversesOf,
  memoryOf,
  neededStatesOf,
  iterationBound,
} from '@kerngrad/analysis';
import type { Inverse } from '@kerngrad/analysis';
import { functionById, isBodilessCall, isValue, partsOf } from '@kerngrad/ir';
import type { Func, Module, Sweep, Value } from '@kerngrad/ir';
import type { Kept } from './choose-save-strategies';

/**
 * What the tape of a sweep has to hold. A record serves the reverse of one iteration; a checkpoint restarts the loop.
 */
export interface Contents {
  readonly sweep: Sweep;
  /** The most iterations that it can make, or infinity. */
  readonly bound: number;
  /** In a checkpoint. */
  readonly states: readonly Value[];
  /** In a record: states from the start of the iteration, and values that the iteration computes. */
  readonly recorded: readonly Value[];
  readonly computed: readonly Value[];
  /** In no record, as they are run backwards. */
  readonly inverses: readonly Inverse[];
  /** In records and in checkpoints. */
  readonly memory: readonly Kept[];
  /** A value's variable, or else the function that computed it. */
  readonly nameOf: (value: Value) => string;
}

export function contentsOf(module: Module, func: Func, sweep: Sweep, memory: readonly Kept[]): Contents {
  const inverses = inversesOf(sweep, memoryOf(module, func));
  const saved = partsOf(sweep).reverseBody.ops.flatMap(({ kind, operands }) => (kind === 'saved' ? operands : []));
  return {
    sweep,
    bound: Math.max(1, iterationBound(sweep, definitionsIn(func)) ?? Infinity),
    states: changingStatesOf(sweep),
    recorded: neededStatesOf(sweep).filter((state) => !inverses.some((inverse) => inverse.state === state)),
    computed: [...new Set(saved.filter(isValue))],
    inverses,
    memory,
    nameOf(value) {
      const op = definitionsIn(func).get(value);
      const callee = op?.kind === 'call' ? functionById(module, op.callee).name : undefined;
      return value.name ?? callee ?? (op && isBodilessCall(op) ? op.name : 'value');
    },
  };
}
