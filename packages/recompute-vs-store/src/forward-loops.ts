import { cachedInModule, dependents, isSum } from '@kerngrad/analysis';
import {
  carriedBy,
  contains,
  freeValues,
  functionById,
  isActive,
  mapRegions,
  shadowOf,
  withDecisions,
} from '@kerngrad/ir';
import type { Decision, Func, Loop, Module, Op, Region } from '@kerngrad/ir';
import type { PassContext } from '@kerngrad/pipeline';
import { requestedStrategy, warnIfMarked } from './loop-marks';

/** Each input adds about one primal's worth of arithmetic, and a reversal costs about four, plus its tape. */
const MAX_INPUTS = 4;
const MAX_INPUTS_ON_REQUEST = 32;

/** A sum can be reversed in any order; any other recurrence may need a tape. */
const needsTape = (loop: Loop) => carriedBy(loop).some((carried) => carried.param.active && !isSum(loop, carried));

/** The most active values from outside that any one carried value depends on. A batch's members each have their own. */
function mostInputs(loop: Loop): number {
  const inputs = [...freeValues(loop)].filter(isActive);
  if (inputs.length <= MAX_INPUTS || inputs.length > MAX_INPUTS_ON_REQUEST) return inputs.length;
  const reached = inputs.map((input) => dependents({ ops: [loop], yields: [] }, [input], () => false));
  return Math.max(...loop.params.filter(isActive).map((param) => reached.filter((each) => each.has(param)).length));
}

const touchesShadows = (module: Module, root: Op | Region): boolean =>
  contains(
    root,
    (op) =>
      shadowOf(op) !== undefined ||
      (op.kind === 'shuffle' && op.results.some(isActive)) ||
      (op.kind === 'call' && op.results.some(isActive) && touchesShadowsIn(module, functionById(module, op.callee))),
  );

const touchesShadowsIn = cachedInModule((module, func) => touchesShadows(module, func.body));

/** Marks the loops that an adjoint should cross in forward mode: those that few active values enter. */
export function chooseForwardLoops(module: Module, func: Func, { options, warn }: PassContext): Func {
  const decisions: Decision[] = [];

  function goesForward(loop: Loop): boolean {
    const strategy = requestedStrategy(loop, options.loopStrategy);
    if (touchesShadows(module, loop)) {
      warnIfMarked(loop, 'forward', 'it reads or writes active memory, or shuffles active values', warn);
      return false;
    }
    if (!loop.results.some(isActive)) return false;
    const inputs = mostInputs(loop);
    const goes =
      strategy === 'forward'
        ? inputs <= MAX_INPUTS_ON_REQUEST
        : strategy === 'auto' && inputs <= MAX_INPUTS && needsTape(loop);
    if (!goes) warnIfMarked(loop, 'forward', `more than ${MAX_INPUTS_ON_REQUEST} active values enter it`, warn);
    const entering =
      inputs === 1 ? '1 active value enters it' : `${inputs} active values enter each value that it carries`;
    const reason = strategy === 'forward' ? `as requested; ${entering}` : `only ${entering}`;
    if (goes)
      decisions.push({ subject: 'loop', location: loop.location, choice: 'forward', bytes: 0, replays: 1, reason });
    return goes;
  }

  const visit = ({ ops, yields }: Region): Region => ({
    yields,
    ops: ops.map((op) =>
      op.kind === 'loop' && goesForward(op) ? { ...op, hints: { ...op.hints, forward: true } } : mapRegions(op, visit),
    ),
  });
  const body = visit(func.body);
  return withDecisions({ ...func, body }, decisions);
}
