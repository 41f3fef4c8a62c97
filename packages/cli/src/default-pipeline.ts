import { activity, declareCompanions, guardArguments } from '@kerngrad/activity';
import { adjoint, converge, guardIndices, keepSeeds, narrowSeeds } from '@kerngrad/adjoint';
import {
  attachWorkspace,
  chooseAccumulation,
  copyForWorkspace,
  exactSums,
  lowerAccumulation,
} from '@kerngrad/atomic-accumulation';
import { customSlopes } from '@kerngrad/customise';
import { linearize, mathRules, plainProducts } from '@kerngrad/math-rules';
import type { Pass, Plugin } from '@kerngrad/pipeline';
import {
  applyLoopMarks,
  chooseStoredValues,
  cutSegments,
  findRoots,
  planLoops,
  planSweeps,
} from '@kerngrad/recompute-vs-store';
import {
  flatten,
  inverseRoots,
  markProducts,
  markRounding,
  roundProducts,
  restoreSkippedTerms,
  restoreWarpTerms,
  normaliseExits,
  shareDivisions,
  simplify,
  stopCancellingShifts,
  skipMasked,
} from '@kerngrad/simplify';
import { innerTangents, tangent } from '@kerngrad/tangent';
import { boundLaunches, checkLimits, joinSums, tapePlanning } from '@kerngrad/tape-planning';
import { batch, widen } from '@kerngrad/vectorize';

export const defaultPasses: readonly Pass[] = [
  applyLoopMarks,
  normaliseExits,
  flatten,
  markRounding,
  findRoots,
  declareCompanions,
  stopCancellingShifts,
  batch,
  restoreWarpTerms,
  innerTangents([converge, activity, restoreSkippedTerms, linearize, tangent, simplify]),
  converge,
  activity,
  restoreSkippedTerms,
  keepSeeds,
  narrowSeeds,
  guardIndices,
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
  copyForWorkspace,
  chooseAccumulation,
  simplify,
  joinSums,
  exactSums,
  skipMasked,
  plainProducts,
  lowerAccumulation,
  simplify,
  shareDivisions,
  roundProducts,
  boundLaunches,
  checkLimits,
  attachWorkspace,
  guardArguments,
];

/** No other pass needs these, but without one a derivative can be wrong. So every pipeline gets them. */
export const requiredPasses: readonly Pass[] = [
  markRounding,
  restoreWarpTerms,
  restoreSkippedTerms,
  narrowSeeds,
  guardIndices,
  markProducts,
  roundProducts,
  guardArguments,
];

export const defaultPlugins: readonly Plugin[] = [mathRules];
