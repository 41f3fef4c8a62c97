// The kernel that is bound, as it is before anything is differentiated.
import { declareCompanions } from '@kerngrad/activity';
import { assemblePipeline, backendOf, passOptions, type DifferentiateOptions } from '@kerngrad/compiler';
import { CUDA } from '@kerngrad/emit-cuda';
import type { SourceFile } from '@kerngrad/frontend';
import { functionById, isSurface, usageError, type Func, type Module } from '@kerngrad/ir';
import { runPipeline, withEntries } from '@kerngrad/pipeline';
import { globalsReadBy, type GlobalUse } from './globals';

export interface Subject {
  readonly module: Module;
  readonly kernel: Func;
  /** The ids of all the template's instances that were asked for. `kernel` is the first. */
  readonly instances: readonly string[];
  readonly globals: readonly GlobalUse[];
  readonly files: readonly SourceFile[];
  /** What `--wrt` and `--of` name, or else their defaults. */
  activeNames(): string[];
}

export function subjectOf(source: SourceFile, options: DifferentiateOptions): Subject {
  const pipeline = assemblePipeline(options);
  const read = pipeline.read(source, options);
  const kernels = read.module.entries
    .map((id) => functionById(read.module, id))
    .filter(({ kind }) => kind === 'kernel');
  const [first] = kernels;
  if (!first) usageError(`${source.path} has no __global__ function to bind`);
  const instances = kernels.map(({ id }) => id);
  if (new Set(instances.map((id) => id.replace(/<.*/, ''))).size > 1 || (kernels.length > 1 && !first.template))
    refuseSeveral(instances);
  const surface = first.params.find(({ value: { type } }) => type.kind === 'pointer' && isSurface(type.to));
  if (surface) usageError(`a binding cannot pass the surface '${surface.name}'`, 'keep its texels in a tensor');

  const context = {
    options: passOptions({ ...options, modes: ['forward'], order: 1 }),
    rules: pipeline.rules,
    target: CUDA,
    warn: () => undefined,
  };
  const early = pipeline.passes.slice(
    0,
    pipeline.passes.findIndex(({ name }) => name === declareCompanions.name),
  );
  const module = runPipeline(withEntries(read.module, [first.id]), early, context);
  const kernel = functionById(module, first.id);
  const activeNames = () =>
    declareCompanions
      .run(module, context)
      .functions.filter(({ companion }) => companion?.public)
      .flatMap(({ params }) => params.flatMap(({ shadow }) => shadow ?? []))
      .flatMap(({ of, fields }) => fields.map((path) => [of, ...path].join('.')));
  return {
    module,
    kernel,
    instances,
    globals: globalsReadBy(module, kernel, read.files),
    files: read.files,
    activeNames,
  };
}

export const refuseSeveral = (instances: readonly string[]): never =>
  usageError('a binding is for one kernel', `choose one of ${instances.join(', ')} with --kernel`);

/** A binding calls the plain companions and the pullback, and would misread the arguments of any others. */
export function refuseOtherLayouts({ width, batch = {}, ...rest }: DifferentiateOptions): void {
  const given = {
    '--width': width !== undefined,
    '--batch': Object.keys(batch).length > 0,
    '--keep-seeds': rest.keepSeeds,
    '--with-primal': rest.withPrimal,
    '--tape global': rest.tape === 'global',
    [`--target ${backendOf(rest).name}`]: backendOf(rest).target !== CUDA,
  };
  for (const [flag, isGiven] of Object.entries(given))
    if (isGiven) usageError(`a binding cannot use ${flag}`, 'leave it out of the flags and the configuration');
}
