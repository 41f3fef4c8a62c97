import { activity, declareCompanions, guardArguments } from '@kerngrad/activity';
import { adjoint, guardIndices, keepSeeds, narrowSeeds } from '@kerngrad/adjoint';
import {
  attachWorkspace,
  chooseAccumulation,
  copyForWorkspace,
  exactSums,
  lowerAccumulation,
} from '@kerngrad/atomic-accumulation';
import { converge } from '@kerngrad/convergence';
import { customSlopes } from '@kerngrad/customise';
import { findRoots } from '@kerngrad/implicit';
import { inverseRoots, linearize, mathRules, plainProducts } from '@kerngrad/math-rules';
import type { Pass, Plugin, Step } from '@kerngrad/pipeline';
import { fitLaunches, prepareFallbacks, writePullbacks } from '@kerngrad/pullback';
import { applyLoopMarks, chooseStoredValues, cutSegments, planLoops, planSweeps } from '@kerngrad/recompute-vs-store';
import {
  flatten,
  lowerSurfaces,
  markProducts,
  markRounding,
  roundProducts,
  restoreSkippedTerms,
  restoreWarpTerms,
  normalizeExits,
  shareDivisions,
  simplify,
  simplifyHost,
  stopCancellingShifts,
  stopSelfDifferences,
  skipMasked,
} from '@kerngrad/simplify';
import { innerTangents, tangent } from '@kerngrad/tangent';
import { boundLaunches, checkLimits, chainSums, tapePlanning } from '@kerngrad/tape-planning';
import { batch, widen } from '@kerngrad/batching';

/**
 * Every pipeline keeps these passes in this order, since each may count on what the earlier ones did or have not yet
 * done. Those in one list are independent, and `simplify` may run anywhere in its stages.
 */
export const defaultSteps: readonly Step[] = [
  [applyLoopMarks, normalizeExits],
  flatten,
  markRounding,
  findRoots,
  declareCompanions,
  stopCancellingShifts,
  stopSelfDifferences,
  batch,
  restoreWarpTerms,
  innerTangents([converge, activity, restoreSkippedTerms, linearize, tangent, simplify]),
  converge,
  activity,
  restoreSkippedTerms,
  [keepSeeds, narrowSeeds, guardIndices],
  planLoops,
  inverseRoots,
  markProducts,
  customSlopes,
  linearize,
  tangent,
  adjoint,
  chooseStoredValues,
  simplify,
  widen,
  cutSegments,
  planSweeps,
  tapePlanning,
  simplify,
  lowerSurfaces,
  prepareFallbacks,
  copyForWorkspace,
  writePullbacks(linearize),
  chooseAccumulation,
  simplify,
  chainSums,
  exactSums,
  skipMasked,
  plainProducts,
  lowerAccumulation,
  simplify,
  shareDivisions,
  roundProducts,
  [boundLaunches, checkLimits],
  attachWorkspace,
  fitLaunches,
  simplifyHost,
  guardArguments,
];

export const defaultPasses: readonly Pass[] = defaultSteps.flat();

export const defaultPlugins: readonly Plugin[] = [mathRules];
