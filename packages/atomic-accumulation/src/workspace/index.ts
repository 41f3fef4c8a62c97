import { isExternal, isPrivate, memoryOf } from '@kerngrad/analysis';
import { inlineCalls, withDecisions } from '@kerngrad/ir';
import type { Call, Companion, Func, Module } from '@kerngrad/ir';
import type { Pass, PassContext, PassOptions } from '@kerngrad/pipeline';
import { extentsOf } from './arrays';
import { sumExactly } from './exact';
import { writeLauncher } from './launcher';
import { spreadOverReplicas } from './replicas';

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

/** Whether a call may write where other threads do. Which array that is shows only in the caller. */
const writesCommonMemory = (module: Module, call: Call, caller: Func): boolean =>
  memoryOf(module, caller)
    .accessesOf(call)
    .some(({ place, writes }) => writes && !isPrivate(place));

/** An adjoint with a launcher that needs no workspace yet. Where users may launch the adjoint too, it runs a copy. */
function withLauncher(module: Module, func: Func, given: Companion, options: PassOptions): Func[] {
  const extents = [...extentsOf(module, func, options).values()];
  const workspace = {
    launcher: `${func.id}.launcher`,
    bytes: `${func.id}.bytes`,
    lengths: extents.flatMap(({ length }) => length?.of ?? []),
    isExact: options.deterministic === true,
  };
  const companion = { ...given, workspace };
  const body = inlineCalls(module, func, (call, caller) => writesCommonMemory(module, call, caller));
  const kernel: Func = given.purpose
    ? { ...func, body, companion }
    : { ...func, id: `${func.id}.workspace`, body, companion: { ...companion, purpose: 'workspace' } };
  const launcher = writeLauncher({ kernel, parts: [], requirements: [] }, extents);
  return [...(given.purpose ? [] : [{ ...func, companion }]), kernel, ...launcher];
}

export const copyForWorkspace: Pass = {
  name: 'copy-for-workspace',
  description: "Gives each kernel's adjoint a workspace launcher, and a private copy for that to run",
  stage: 'taped',
  needs: ['tapes'],
  provides: ['variants'],
  run(module, { options, warn }) {
    const functions = module.functions.flatMap((func) => {
      const { companion, location } = func;
      const isWanted = options.workspace || options.deterministic || companion?.purpose === 'pullback';
      if (!isWanted || !companion?.public || companion.mode !== 'reverse') return func;
      if (func.kind === 'kernel') return withLauncher(module, func, companion, options);
      if (options.deterministic && addsThroughPointers(module, func)) {
        const message = `'${func.name}' has no launcher, so --deterministic does not order what it adds through pointers`;
        warn({ severity: 'warning', message, location, remedy: 'Differentiate the kernel that calls it.' });
      }
      return func;
    });
    return functions.length === module.functions.length ? module : { ...module, functions };
  },
};

/** Runs `plan` on the kernels of the launchers of one kind, and writes those launchers anew. */
function planLaunchers(module: Module, context: PassContext, isExact: boolean, plan: typeof sumExactly): Module {
  const functions = new Map(module.functions.map((func) => [func.id, func]));
  const kernels = module.functions.filter(
    ({ companion }) => companion?.purpose && companion.workspace?.isExact === isExact,
  );
  for (const kernel of kernels) {
    const extents = extentsOf(module, kernel, context.options);
    const planned = plan(module, kernel, extents, context.target);
    const { decisions = [], workspace } = planned.kernel.companion ?? {};
    const added = decisions.slice(kernel.companion?.decisions?.length);
    // The adjoint that the user sees answers for its copy.
    const originals = module.functions.filter(
      ({ companion }) => !companion?.purpose && companion?.workspace?.launcher === workspace?.launcher,
    );
    const changed = [planned.kernel, ...originals.map((func) => withDecisions(func, added))];
    for (const func of [...changed, ...writeLauncher(planned, extents.values())]) functions.set(func.id, func);
  }
  return kernels.length === 0 ? module : { ...module, functions: [...functions.values()] };
}

export const exactSums: Pass = {
  name: 'exact-sums',
  description: 'With --deterministic, replaces each sum whose order could vary by an exact one, or refuses',
  stage: 'taped',
  needs: ['variants', 'accumulation'],
  provides: ['exact-sums'],
  run: (module, context) => planLaunchers(module, context, true, sumExactly),
};

export const attachWorkspace: Pass = {
  name: 'attach-workspace',
  description: 'Spreads hot sums over replicas, which the workspace launcher clears and adds up',
  stage: 'lowered',
  needs: ['exact-sums', 'lowered'],
  provides: ['workspace'],
  run: (module, context) => planLaunchers(module, context, false, spreadOverReplicas),
};
