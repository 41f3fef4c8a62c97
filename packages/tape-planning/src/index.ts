import { cached, calleesFirst } from '@kerngrad/analysis';
import { lookup, mapAdjoints, usageError, refuse, withDecisions } from '@kerngrad/ir';
import type { Func, Module, Target } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { largestShare, peakBytes } from './budget';
import { chainSumsIn } from './chain-sums';
import type { Limits } from './choose-save-strategies';
import { decisionsOf } from './decisions';
import { describedForHost } from './for-host';
import { lowerSweeps } from './lower';
import { checkParameterBytes } from './parameter-limit';
import { checkSharedMemory } from './shared-limit';
import { planUndo } from './undo-plan';

/** The local memory that is left for the rest of a thread's stack. With less, a kernel would build but not launch. */
const STACK_BYTES = 32 * 1024;

const isAdjoint = ({ companion }: Func) => companion?.mode === 'reverse';

/** A pullback's adjoint. Its undo logs go to the workspace where they have no small bound. */
const isFallback = ({ companion }: Func) => companion?.purpose === 'pullback';

function planTapes(module: Module, limits: Limits, target: Target): Module {
  const { budget } = limits;
  const maxBytes = target.localBytes - STACK_BYTES;
  if (budget > maxBytes) {
    usageError(
      `--tape-bytes can be ${maxBytes} at most, since ${target.name} gives a thread only ${target.localBytes / 1024} KiB of local memory in all`,
      'use --tape global for what does not fit',
    );
  }
  const limitsOf = (func: Func): Limits => (isFallback(func) ? { budget, place: 'local', logPlace: 'global' } : limits);
  const adjoints = module.functions.filter((func) => isAdjoint(func) && func.companion?.public);
  // Tapes that forward loops fill are all held at once, so they are given up where they would leave little room.
  const earlyPlanOf = cached((func: Func) => planUndo(module, func, limitsOf(func), true));
  const crowded = adjoints.filter((func) => peakBytes(module, func, earlyPlanOf, 0) > budget / 2);
  const late = new Set(calleesFirst(module, crowded));
  const planOf = cached((func: Func) =>
    late.has(func) ? planUndo(module, func, limitsOf(func), false) : earlyPlanOf(func),
  );

  // A callee that several adjoints share gets the least that any of them can spare.
  const shares = new Map<Func, number>();
  for (const func of adjoints) {
    const peak = (share: number) => peakBytes(module, func, planOf, share);
    const share =
      largestShare(peak, budget) ??
      refuse(
        func.location,
        `'${func.name}' needs ${peak(0)} bytes of tape per thread, and --tape-bytes allows ${budget}`,
        'Raise --tape-bytes.',
      );
    for (const reached of calleesFirst(module, [func]))
      shares.set(reached, Math.min(share, shares.get(reached) ?? share));
  }

  const lowered = new Map<string, Func>();
  const entryBytesOf = (callee: string) => lowered.get(callee)?.companion?.tapeEntryBytes ?? 0;
  for (const func of calleesFirst(module).filter(isAdjoint)) {
    const plan = planOf(func);
    const share = shares.get(func) ?? 0;
    const { companion, ...rest } = lowerSweeps(module, func, plan, share, entryBytesOf);
    const tapeBytes = peakBytes(module, func, planOf, share);
    const sized = { ...rest, companion: companion && { ...companion, scratch: plan.scratch, tapeBytes } };
    const done = isFallback(func) ? describedForHost(module, func, sized, plan, entryBytesOf) : sized;
    lowered.set(func.id, withDecisions(done, decisionsOf(module, func, plan, share)));
  }
  return mapAdjoints(module, ({ id }) => lookup(lowered, id));
}

export const tapePlanning: Pass = {
  name: 'tape-planning',
  description: 'Sizes the tapes within the budget, schedules checkpoints, and undoes writes of primal memory',
  stage: 'derivative',
  needs: ['sweep-strategies'],
  provides: ['tapes'],
  run: (module, { options: { tapeBytes, tape = 'local' }, target }) =>
    planTapes(module, { budget: tapeBytes, place: tape, logPlace: tape }, target),
};

export const chainSums: Pass = {
  name: 'chain-sums',
  description: 'Carries sums of adjoints through inner loops, so that they round alike under every strategy',
  stage: 'taped',
  needs: ['tapes'],
  run: (module) => mapAdjoints(module, chainSumsIn),
};

export const checkLimits: Pass = {
  name: 'check-limits',
  description: 'Refuses a companion whose shared memory or parameters the device cannot provide',
  stage: 'lowered',
  run(module, { target }) {
    const companions = module.functions.filter(({ companion }) => companion?.public);
    // A pullback's launcher can make the arrays dynamic.
    for (const func of companions.filter((each) => !isFallback(each))) checkSharedMemory(func, target);
    for (const func of companions) checkParameterBytes(func, target);
    return module;
  },
};

export { boundLaunches } from './launch-bounds';
