// The companions that a binding needs, beyond those that its flags ask for.
import type { Plugin } from '@kerngrad/compiler';
import { declareCompanions } from '@kerngrad/activity';
import { functionById, reachesNarrow, sharedBytesParameter } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import { replacePass, type Pass, type PassOptions } from '@kerngrad/pipeline';
import { boundsChecker, isArray } from './bounds';
import type { BindingRequest } from './parameters';

/** A binding copies the seeds anyway, so it makes those of 16-bit outputs floats too, by naming them in `--wrt`. */
function withWideSeeds(kernels: readonly Func[], options: PassOptions): PassOptions {
  const narrow = kernels
    .flatMap(({ params }) => params)
    .filter((each) => isArray(each) && reachesNarrow(each.value.type));
  const outputs =
    options.of?.filter((text) => narrow.some(({ name }) => name === text.split('.')[0])) ??
    narrow.filter(({ value: { type } }) => type.kind === 'pointer' && !type.readOnly).map(({ name }) => name);
  return { ...options, wrt: options.wrt && [...new Set([...options.wrt, ...outputs])] };
}

function checkersFor(module: Module, kernel: Func, { shapes, returns }: BindingRequest): Func[] {
  const tangent = module.functions.find(({ companion }) => companion?.primal === kernel.id);
  const hasShape = (name: string) => Object.hasOwn(shapes, name) || Object.hasOwn(returns, name);
  if (!tangent || kernel.params.filter(isArray).every(({ name }) => hasShape(name))) return [];
  const sharedBytes = sharedBytesParameter(tangent);
  return [boundsChecker(module, kernel, sharedBytes ? [sharedBytes] : [])];
}

export function bindingPlugin(request: BindingRequest): Plugin {
  const declare: Pass = {
    ...declareCompanions,
    run(source, context) {
      const kernels = source.entries.map((id) => functionById(source, id)).filter(({ kind }) => kind === 'kernel');
      const module = declareCompanions.run(source, { ...context, options: withWideSeeds(kernels, context.options) });
      const checkers = kernels.flatMap((kernel) => checkersFor(module, kernel, request));
      return { ...module, functions: [...module.functions, ...checkers] };
    },
  };
  return { name: 'bind', pipeline: (passes) => replacePass(passes, declare.name, declare) };
}
