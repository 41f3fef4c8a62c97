// Copies of a host function's kernels, each with a host function that launches it.
import {
  STREAM,
  cloneRegion,
  copyValue,
  functionById,
  hostFunction,
  launch,
  lookup,
  mapOps,
  roleParameter,
  shapeParameters,
  valuesWithRole,
  zeroOf,
} from '@kerngrad/ir';
import type { Exported, Func, Parameter, Region } from '@kerngrad/ir';
import type { Pass } from '@kerngrad/pipeline';
import { valuesOnly } from './fallback/record';

/** A kernel that has another body, and that is named after the first. */
export function copyOf(kernel: Func, suffix: string, body: Region, more: readonly Parameter[] = []): Func {
  const { id, name, namespace, location, launchBounds, usesDynamicShared } = kernel;
  return {
    ...{ id: `${id}.${suffix}`, name: `${name}_${suffix}`, namespace, location, launchBounds, usesDynamicShared },
    kind: 'kernel',
    params: [...kernel.params.map((each) => ({ name: each.name, value: each.value, passing: each.passing })), ...more],
    body,
    companion: { mode: 'forward', order: 0, primal: id, public: false },
  };
}

/** The copy with values of its own, and its launcher. That takes the grid, the block and the shared bytes first. */
export function withLauncher(kernel: Func, copy: Func, exported: Exported): Func[] {
  const { id, name, namespace, location } = kernel;
  const { params } = copy;
  const values = new Map(params.map(({ value }) => [value, copyValue(value)]));
  const launched = {
    ...copy,
    params: params.map((param) => ({ ...param, value: lookup(values, param.value) })),
    body: cloneRegion(copy.body, new Map(values)),
  };
  const shape = shapeParameters();
  const sharedBytes = roleParameter('shared-bytes');
  const configuration = {
    grid: valuesWithRole(shape, 'grid'),
    block: valuesWithRole(shape, 'block'),
    sharedBytes: sharedBytes.value,
    stream: zeroOf(STREAM),
  };
  const launcher = hostFunction(
    {
      ...{ id: `${id}.${exported.role}`, name: `${name}_${exported.role}`, namespace, location, linkage: 'internal' },
      params: [...shape, sharedBytes, ...params],
      exported,
    },
    (b) => launch(b, launched, configuration, [...values.keys()]),
  );
  return [launched, launcher];
}

function writeReplay(kernel: Func): Func[] {
  const body = mapOps(kernel.body, (op) => (op.kind === 'linear' || op.kind === 'implicit' ? valuesOnly(op) : op));
  return withLauncher(kernel, copyOf(kernel, 'replaying', body), { primal: kernel.id, role: 'replay' });
}

/** It joins the pipeline for a host function's kernel whose printing was taken out. */
export const writeReplays: Pass = {
  name: 'write-replays',
  description: "Writes a copy of each kernel, to run in the place of the source's own when that has run before",
  stage: 'taped',
  run: (module) => ({
    ...module,
    functions: [...module.functions, ...module.entries.flatMap((id) => writeReplay(functionById(module, id)))],
  }),
};
