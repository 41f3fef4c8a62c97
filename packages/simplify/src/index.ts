import { calleesFirst, isCollective } from '@kerngrad/analysis';
import { contains, mapAdjoints, mapFunctions } from '@kerngrad/ir';
import type { ArrayArgument, Func, Module } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { answerQuestions } from './answers';
import { shareDivisions as share } from './divisions';
import { flattenModule } from './flatten';
import { markMagicRounding } from './magic-rounding';
import { normalizeExits as normalize } from './normalise-exits';
import { followRoundTrips } from './round-trips';
import { joinProductsToSums, keepProductsRounded, markRoundedProducts } from './rounded-products';
import { simplifyFunction } from './simplify-function';
import { skipMaskedProducts } from './skip-masked';
import { lowerSurfacesIn } from './surfaces/lower';
import { restoreSkippedTerms as restore, restoreWarpTerms as restoreInWarps } from './zero-skips';

export { stopCancellingShifts } from './cancelling-shifts';
export { stopSelfDifferences } from './self-differences';

function dropUnreachable(module: Module): Module {
  const isRoot = ({ id, kind, companion }: Func) =>
    companion?.public ?? (kind === 'host' || module.entries.includes(id));
  return { ...module, functions: calleesFirst(module, module.functions.filter(isRoot)) };
}

export const normalizeExits: Pass = {
  name: 'normalise-exits',
  description: 'Turns break, continue and return into flags and branches',
  stage: 'source',
  provides: ['structured'],
  run: (module) => mapFunctions(module, normalize),
};

export const flatten: Pass = {
  name: 'flatten',
  description: 'Splits variables into SSA values, unrolls short loops and inlines calls that have effects',
  stage: 'source',
  needs: ['structured'],
  provides: ['flat'],
  run(module, { options }) {
    const named = [...(options.wrt ?? []), ...(options.of ?? [])].map((name) => name.split('.')[0] ?? name);
    const isNamed = (global: string) => named.some((name) => `::${global}`.endsWith(`::${name.replace(/^::/, '')}`));
    const hasShadow = ({ variable, isGlobal }: ArrayArgument) => isNamed(variable) || (!isGlobal && !options.wrt);
    return dropUnreachable(flattenModule(module, isNamed, hasShadow));
  },
};

export const markRounding: Pass = {
  name: 'mark-rounding',
  description:
    'Gives derivative 0 to the additions that round, by a constant such as 1.5 * 2^52, and derivative 1 to fine fixed point',
  stage: 'primal',
  required: true,
  run: (module) => mapFunctions(module, (func) => followRoundTrips(markMagicRounding(module, func))),
};

export const restoreWarpTerms: Pass = {
  name: 'restore-warp-terms',
  description: 'Runs the terms that a whole warp skips at a zero, before its lanes are counted for their shuffles',
  stage: 'primal',
  required: true,
  run: (module) => mapFunctions(module, (func) => (func.companion ? restoreInWarps(module, func) : func)),
};

export const restoreSkippedTerms: Pass = {
  name: 'restore-skipped-terms',
  description: 'Runs the terms that are skipped where an active factor is exactly zero, for their derivatives',
  stage: 'active',
  required: true,
  run(module) {
    const changed = new Set<string>();
    const restored = mapFunctions(module, (func) => {
      if (!func.companion) return func;
      const answered = answerQuestions(func);
      const result = restore(module, answered);
      if (result !== answered) changed.add(func.id);
      return result;
    });
    const restores = (func: Func) =>
      changed.size > 0 && calleesFirst(restored, [func]).some(({ id }) => changed.has(id));
    return mapFunctions(restored, (func) =>
      func.companion?.public && func.companion.mode === 'reverse' && restores(func)
        ? { ...func, companion: { ...func.companion, restoresTerms: true } }
        : func,
    );
  },
};

export const markProducts: Pass = {
  name: 'mark-products',
  description: 'Marks the products that the primal rounds, so that an adjoint compares the same numbers in both sweeps',
  stage: 'active',
  required: true,
  run(source) {
    const module = mapFunctions(source, (func) => (func.companion ? joinProductsToSums(func) : func));
    return mapAdjoints(module, (func) => markRoundedProducts(module, func));
  },
};

export const roundProducts: Pass = {
  name: 'round-products',
  description: 'Spells out the marked products, so that the compiler cannot fuse them',
  stage: 'lowered',
  required: true,
  run: (module) => mapAdjoints(module, keepProductsRounded),
};

export const lowerSurfaces: Pass = {
  name: 'lower-surfaces',
  description: "Turns the loads and stores of a surface's texels into reads and writes of the surface",
  stage: 'taped',
  required: true,
  run: (module, { target }) => mapFunctions(module, (func) => lowerSurfacesIn(module, func, target)),
};

export const skipMasked: Pass = {
  name: 'skip-masked',
  description: 'Branches around derivative arithmetic whose results a guard would replace by zeros',
  stage: 'taped',
  run: (module) => mapFunctions(module, (func) => (func.companion ? skipMaskedProducts(func) : func)),
};

export const shareDivisions: Pass = {
  name: 'share-divisions',
  description: 'Takes a quotient, and the reciprocal that its derivative needs, from one division',
  stage: 'lowered',
  run: (module) => mapFunctions(module, (func) => (func.companion ? share(func) : func)),
};

export const simplify: Pass = {
  name: 'simplify',
  description: 'Folds constants, numbers values and removes dead code in the companions',
  stage: ['derivative', 'taped', 'lowered'],
  needs: ['flat'],
  run(module, { target }) {
    const reached = dropUnreachable(module);
    // Where warps are emulated, `converge` has added to the primal's collectives too, and most of that is dead.
    const isOurs = ({ companion, kind, body }: Func) =>
      companion ?? (target.emulatesWarps && kind === 'kernel' && contains(body, isCollective));
    return dropUnreachable(mapFunctions(reached, (func) => (isOurs(func) ? simplifyFunction(reached, func) : func)));
  },
};

export const simplifyHost: Pass = {
  name: 'simplify-host',
  description: 'Does the same in host functions, once they are all written',
  stage: 'lowered',
  run: (module) => mapFunctions(module, (func) => (func.kind === 'host' ? simplifyFunction(module, func) : func)),
};
