import { mapAdjoints } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { chooseBranchValues } from './branch-values';
import { chooseForwardLoops } from './forward-loops';
import { markRewrittenMemory } from './rewritten-memory';
import { chooseSweepStrategies } from './sweep-strategy';

export { findRoots } from './roots';

export const planLoops: Pass = {
  name: 'plan-loops',
  description: 'Picks the loops that an adjoint crosses in forward mode, with no tape',
  needs: ['activity'],
  run: (module, { options }) => mapAdjoints(module, (func) => chooseForwardLoops(module, func, options.loopStrategy)),
};

export const chooseStoredValues: Pass = {
  name: 'choose-stored-values',
  description: 'Decides which values of a branch, and which arrays of a loop, the reverse sweep recomputes',
  needs: ['adjoint'],
  provides: ['stored-values'],
  run: (module) => mapAdjoints(module, (func) => chooseBranchValues(module, markRewrittenMemory(module, func))),
};

export const planSweeps: Pass = {
  name: 'plan-sweeps',
  description: 'Decides how each loop runs backwards: in any order, counting down, from a tape or from checkpoints',
  needs: ['stored-values'],
  provides: ['sweep-strategies'],
  run: (module, { options }) =>
    mapAdjoints(module, (func) => chooseSweepStrategies(module, func, options.loopStrategy)),
};
