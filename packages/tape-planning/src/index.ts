import { cached, calleesFirst } from '@kerngrad/analysis';
import { mapAdjoints, refuse } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { largestShare, peakBytes } from './budget';
import { lowerSweeps } from './lower';
import { checkSharedMemory } from './shared-limit';
import { planUndo } from './undo-plan';

function planTapes(module: Module, budget: number): Module {
  const planOf = cached((func: Func) => planUndo(module, func, budget));
  // A callee that several adjoints share gets the least that any of them can spare.
  const shares = new Map<Func, number>();
  const adjoints = module.functions.filter(({ companion }) => companion?.mode === 'reverse' && companion.public);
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
  return mapAdjoints(module, (func) => {
    const [plan, share] = [planOf(func), shares.get(func) ?? 0];
    const companion = func.companion && {
      ...func.companion,
      scratch: plan.scratch,
      tapeBytes: peakBytes(module, func, planOf, share),
    };
    return { ...lowerSweeps(module, func, plan, share), companion };
  });
}

export const tapePlanning: Pass = {
  name: 'tape-planning',
  description: 'Sizes the tapes within the budget, schedules checkpoints, and undoes writes of primal memory',
  needs: ['sweep-strategies'],
  provides: ['tapes'],
  run: (module, { options }) => planTapes(module, options.tapeBytes),
};

export const checkLimits: Pass = {
  name: 'check-limits',
  description: 'Refuses a companion whose shared memory the device cannot provide',
  run(module) {
    module.functions.filter(({ companion }) => companion?.public).forEach(checkSharedMemory);
    return module;
  },
};
