import { isExternal, memoryOf } from '@kerngrad/analysis';
import { invariant, mapFunctions, withDecisions } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import type { Pass, PassOptions } from '@kerngrad/pipeline';
import { extentsOf } from './arrays';
import { sumExactly } from './exact';
import type { Planned } from './plan';
import { spreadOverReplicas } from './replicas';
import { PLAN } from './support/plan';
import { variantOf } from './variant';

/** A device function's reference shadows are the thread's own, but those behind its pointers are not. */
const addsThroughPointers = (module: Module, func: Func): boolean =>
  memoryOf(module, func)
    .accessesIn(func.body)
    .some(
      ({ op, place, writes }) =>
        writes &&
        op.kind !== 'store' &&
        op.kind !== 'take' &&
        isExternal(place) &&
        func.params.some(({ value, passing }) => value === place.root.value && passing === 'value'),
    );

export const copyForWorkspace: Pass = {
  name: 'copy-for-workspace',
  description: "Gives each kernel's adjoint a private variant, for the workspace launcher",
  stage: 'taped',
  needs: ['tapes'],
  provides: ['variants'],
  run(module, { options: { workspace, deterministic = false }, warn }) {
    if (!workspace && !deterministic) return module;
    const variants = module.functions.flatMap((func) => {
      const { companion, location } = func;
      if (!companion?.public || companion.mode !== 'reverse') return [];
      if (func.kind === 'kernel') return variantOf(module, func, companion, deterministic);
      if (deterministic && addsThroughPointers(module, func)) {
        const message = `'${func.name}' has no launcher, so --deterministic does not order what it adds through pointers`;
        warn({ severity: 'warning', message, location, remedy: 'Differentiate the kernel that calls it.' });
      }
      return [];
    });
    return { ...module, functions: [...module.functions, ...variants] };
  },
};

/** Runs `plan` on the variants of one kind, which keep only the decisions that it makes. */
function planVariants(module: Module, options: PassOptions, isExact: boolean, plan: typeof sumExactly): Module {
  return mapFunctions(module, (func) => {
    const { companion } = func;
    if (companion?.variant?.isExact !== isExact) return func;
    const fresh = { ...func, companion: { ...companion, decisions: [] } };
    const planned: Planned = plan(module, fresh, extentsOf(module, func, options));
    const variant = { ...companion.variant, plan: planned.plan };
    return { ...planned.kernel, companion: { ...companion, decisions: planned.kernel.companion?.decisions, variant } };
  });
}

export const exactSums: Pass = {
  name: 'exact-sums',
  description: 'With --deterministic, replaces each sum whose order could vary by an exact one, or refuses',
  stage: 'taped',
  needs: ['variants', 'accumulation'],
  provides: ['exact-sums'],
  run: (module, { options }) => (options.deterministic ? planVariants(module, options, true, sumExactly) : module),
};

export const attachWorkspace: Pass = {
  name: 'attach-workspace',
  description: "Spreads hot sums over replicas, and hands each variant to its adjoint's workspace launcher",
  stage: 'lowered',
  needs: ['exact-sums', 'lowered'],
  provides: ['workspace'],
  run(module, { options }) {
    if (!options.workspace && !options.deterministic) return module;
    const { functions } = planVariants(module, options, false, spreadOverReplicas);
    function attach(func: Func): Func {
      const kernel = functions.find(({ companion }) => companion?.variant?.of === func.id);
      if (!kernel?.companion?.variant || !func.companion) return func;
      const { variant, decisions = [] } = kernel.companion;
      invariant(variant.plan, 'every variant has been planned');
      const workspace = { kernel, plan: variant.plan, isExact: variant.isExact, runtime: PLAN };
      return withDecisions({ ...func, companion: { ...func.companion, workspace } }, decisions);
    }
    return { ...module, functions: functions.filter(({ companion }) => !companion?.variant).map(attach) };
  },
};
