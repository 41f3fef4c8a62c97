import { activity, declareCompanions } from '@kerngrad/activity';
import { adjoint, converge } from '@kerngrad/adjoint';
import { chooseAccumulation, lowerAccumulation } from '@kerngrad/atomic-accumulation';
import { linearize, mathRules } from '@kerngrad/math-rules';
import type { Pass, Plugin } from '@kerngrad/pipeline';
import { chooseStoredValues, findRoots, planLoops, planSweeps } from '@kerngrad/recompute-vs-store';
import { flatten, normaliseExits, simplify } from '@kerngrad/simplify';
import { tangent } from '@kerngrad/tangent';
import { checkLimits, tapePlanning } from '@kerngrad/tape-planning';

export const defaultPasses: readonly Pass[] = [
  normaliseExits,
  flatten,
  findRoots,
  declareCompanions,
  converge,
  activity,
  planLoops,
  linearize,
  tangent,
  adjoint,
  chooseStoredValues,
  simplify,
  planSweeps,
  tapePlanning,
  simplify,
  chooseAccumulation,
  simplify,
  lowerAccumulation,
  simplify,
  checkLimits,
];

export const defaultPlugins: readonly Plugin[] = [mathRules];
