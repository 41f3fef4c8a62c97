import { isSum } from '@kerngrad/analysis';
import { carriedBy, contains, freeValues, functionById, isActive, misuse, shadowOf } from '@kerngrad/ir';
import type { Func, Loop, Module, Op, Region } from '@kerngrad/ir';
import { LOOP_STRATEGIES, type LoopStrategy } from '@kerngrad/pipeline';

/** Each input adds about one primal's worth of arithmetic, and a reversal costs about four, plus its tape. */
const MOST_INPUTS = 4;
const MOST_INPUTS_ON_REQUEST = 32;

/** What the loop's pragma asks for, or else the options. */
export function requestedStrategy(
  { hints, location }: Pick<Loop, 'hints' | 'location'>,
  fallback: LoopStrategy,
): LoopStrategy {
  const [word] = hints.pragma ?? [];
  if (word === undefined || word === 'root') return fallback;
  const strategy = LOOP_STRATEGIES.find((each) => each === word);
  return (
    strategy ?? misuse(`unknown '#pragma kerngrad ${word}'`, `Use one of: ${LOOP_STRATEGIES.join(', ')}.`, location)
  );
}

/** A sum can be reversed in any order; any other recurrence may need a tape. */
const needsTape = (loop: Loop) => carriedBy(loop).some((carried) => carried.param.active && !isSum(loop, carried));

/** Marks the loops that an adjoint should cross in forward mode: those that few active values enter. */
export function chooseForwardLoops(module: Module, func: Func, fallback: LoopStrategy): Func {
  const touchesShadows = (op: Op): boolean =>
    shadowOf(op) !== undefined ||
    (op.kind === 'shuffle' && op.results.some(isActive)) ||
    (op.kind === 'call' && op.results.some(isActive) && contains(functionById(module, op.callee).body, touchesShadows));

  function goesForward(loop: Loop): boolean {
    const strategy = requestedStrategy(loop, fallback);
    if (!loop.results.some(isActive) || contains(loop, touchesShadows)) return false;
    const inputs = [...freeValues(loop)].filter(isActive).length;
    return strategy === 'forward'
      ? inputs <= MOST_INPUTS_ON_REQUEST
      : strategy === 'auto' && inputs <= MOST_INPUTS && needsTape(loop);
  }

  const visit = ({ ops, yields }: Region): Region => ({
    yields,
    ops: ops.map((op) =>
      op.kind === 'loop' && goesForward(op)
        ? { ...op, hints: { ...op.hints, forward: true } }
        : { ...op, regions: op.regions.map(visit) },
    ),
  });
  return { ...func, body: visit(func.body) };
}
