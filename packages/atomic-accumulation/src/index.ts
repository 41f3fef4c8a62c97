import { calleesFirst, uniformityOf } from '@kerngrad/analysis';
import { allOps, at, functionById, mapAdjoints, mapFunctions } from '@kerngrad/ir';
import type { Func, Module, Target, Value } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { dropEntryTests } from './entry-tests';
import { gatherLoops } from './gather';
import { joinAdditions } from './join-additions';
import { joinLoads, joinPrimalAccesses } from './join-accesses';
import { runLoopsInStep } from './lockstep';
import { splitIntoPlanes } from './planes';
import { lowerSharing } from './lower';
import { mergeAdditions } from './merge-additions';
import { findOwners, takeOwnSeeds } from './own-seeds';
import { hoistSums } from './register-sums';
import { rotateLoops } from './rotation';
import { chooseSharing } from './sharing';

export { attachWorkspace, copyForWorkspace, exactSums } from './workspace';

/** Predicts which values neighbouring lanes have in common. A callee's parameter is common if it is at every call. */
function createPredictor(module: Module) {
  const varying = new Set<Value>();
  const commonIn = (func: Func) =>
    uniformityOf(
      module,
      func,
      ['x'],
      (param) => (func.kind === 'kernel' || !func.companion?.public) && !varying.has(param),
    );
  for (const caller of calleesFirst(module).toReversed()) {
    const calls = allOps(caller.body).filter((op) => op.kind === 'call');
    const isCommon = calls.length ? commonIn(caller) : () => true;
    for (const { callee, operands } of calls) {
      operands.forEach(
        (operand, i) => isCommon(operand) || varying.add(at(functionById(module, callee).params, i).value),
      );
    }
  }
  return commonIn;
}

/** Both steps rely on one proof, and on the flags that it computes. */
function useOwners(module: Module, func: Func, target: Target): Func {
  const owners = findOwners(module, func);
  return takeOwnSeeds(module, mergeAdditions(module, func, owners.flags), owners, target);
}

export const chooseAccumulation: Pass = {
  name: 'choose-accumulation',
  description:
    'Decides how each adjoint reaches memory: in a register, by a gather, over a warp, atomically or plainly',
  stage: 'taped',
  needs: ['tapes'],
  provides: ['accumulation'],
  run(module, { target }) {
    const commonIn = createPredictor(module);
    return mapAdjoints(module, (func) => {
      const steps = [hoistSums, useOwners, gatherLoops, splitIntoPlanes];
      const inBlock = steps.reduce((current, step) => step(module, current, target), dropEntryTests(func));
      // Which lanes meet in a loop differs from run to run, and so would the rounding of their sums.
      const isExact = func.companion?.purpose && func.companion.workspace?.isExact;
      const areApart = target.emulatesWarps && !target.hasSubgroups;
      const overLanes = [...(isExact || areApart ? [] : [rotateLoops, runLoopsInStep]), chooseSharing];
      return overLanes.reduce((current, step) => step(module, current, commonIn(current), target), inBlock);
    });
  },
};

export const lowerAccumulation: Pass = {
  name: 'lower-accumulation',
  description:
    'Spells out the chosen accumulations as stores, atomics and warp helpers, and joins neighbouring accesses',
  stage: 'taped',
  needs: ['accumulation'],
  provides: ['lowered'],
  run: (module, { target }) =>
    mapFunctions(module, (func) => {
      if (func.kind === 'kernel' && func.companion?.order === 0) return joinPrimalAccesses(module, func, target);
      if (func.companion?.mode !== 'reverse') return func;
      return lowerSharing(module, joinAdditions(module, joinLoads(module, func, target), target));
    }),
};
