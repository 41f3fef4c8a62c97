import { FALSE, TRUE, freeValues, isValue, operandOf, partsOf } from '@kerngrad/ir';
import type { Constant, Op, Sweep, Value } from '@kerngrad/ir';
import { cached } from './cache';
import type { Access, Memory } from './effects';
import { definitionsInside } from './invariance';
import { conjuncts, inductionsOf } from './loops';

export const isRewritten = ({ op }: Access): boolean => op.kind === 'store' && op.rewritten === true;

/** Whether an access is of an object that exists before `op` and after it. */
export const outlives = (op: Op, { place }: Access): boolean => !definitionsInside(op).has(place.root.value);

/** The writes by which one iteration of a sweep's loop passes memory on to the next. */
export const stateWritesOf = (memory: Memory, sweep: Sweep): Access[] =>
  memory
    .accessesIn(partsOf(sweep).forwardBody)
    .filter((access) => access.writes && outlives(sweep, access) && !isRewritten(access));

export const isTaped = ({ strategy }: Sweep): boolean => strategy !== 'any-order' && strategy !== 'count-down';

/** The flags that every iteration starts with one value of, because the test would have ended the loop on the other. */
export const settledFlagsOf = cached((sweep: Sweep): ReadonlyMap<Value, Constant> => {
  const settled = conjuncts(sweep).flatMap((condition) => {
    const op = isValue(condition) ? definitionsInside(sweep).get(condition) : undefined;
    const [flag, value] = op?.kind === 'unary' && op.operator === 'not' ? [operandOf(op), FALSE] : [condition, TRUE];
    return isValue(flag) && sweep.params.includes(flag) ? [[flag, value] as const] : [];
  });
  return new Map(settled);
});

/** The states that do not follow from the iteration's number. */
export const changingStatesOf = cached((sweep: Sweep): readonly Value[] =>
  partsOf(sweep).states.filter(
    (state) => !settledFlagsOf(sweep).has(state) && !inductionsOf(sweep).some(({ param }) => param === state),
  ),
);

/** Those of them that the reverse body uses. */
export function neededStatesOf(sweep: Sweep): Value[] {
  const used = freeValues(partsOf(sweep).reverseBody);
  return changingStatesOf(sweep).filter((state) => used.has(state));
}
