import { mapAdjoints } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { chooseBranchValues } from './branch-values';
import { sumEarly } from './early-sums';
import { chooseForwardLoops } from './forward-loops';
import { markLoops } from './loop-marks';
import { markRewrittenMemory } from './rewritten-memory';
import { cutIntoSegments } from './segments';
import { chooseSweepStrategies } from './sweep-strategy';
import { chooseIterationValues } from './iteration-values';

export const applyLoopMarks: Pass = {
  name: 'mark-loops',
  description: 'Gives the loops that the options name their strategy, as a pragma would',
  stage: 'source',
  required: true,
  run: markLoops,
};

export const planLoops: Pass = {
  name: 'plan-loops',
  description: 'Picks the loops that an adjoint crosses in forward mode, with no tape',
  stage: 'active',
  needs: ['activity'],
  run: (module, context) => mapAdjoints(module, (func) => chooseForwardLoops(module, func, context)),
};

export const chooseStoredValues: Pass = {
  name: 'choose-stored-values',
  description: 'Decides which values of a branch, and which arrays of a loop, the reverse sweep recomputes',
  stage: 'derivative',
  needs: ['adjoint'],
  provides: ['stored-values'],
  run: (module) => mapAdjoints(module, (func) => chooseBranchValues(module, markRewrittenMemory(module, func))),
};

export const cutSegments: Pass = {
  name: 'cut-segments',
  description: 'Cuts long straight-line code into segments, which the reverse sweep computes again',
  stage: 'derivative',
  needs: ['stored-values'],
  run: (module, { options, target }) =>
    mapAdjoints(module, (func) => cutIntoSegments(module, sumEarly(func), options.segments ?? 'auto', target)),
};

export const planSweeps: Pass = {
  name: 'plan-sweeps',
  description: 'Decides how each loop runs backwards, and which values of an iteration go on its tape',
  stage: 'derivative',
  needs: ['stored-values'],
  provides: ['sweep-strategies'],
  run: (module, context) =>
    mapAdjoints(module, (func) =>
      chooseIterationValues(module, chooseSweepStrategies(module, func, context.options.loopStrategy), context),
    ),
};
