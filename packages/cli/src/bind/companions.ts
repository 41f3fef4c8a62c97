// The derivatives that a binding needs, beyond those that its flags ask for.
import type { Plugin } from '@kerngrad/compiler';
import { declareCompanions } from '@kerngrad/activity';
import { functionById, sharedBytesParameter } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import { replacePass, type Pass, type PassOptions } from '@kerngrad/pipeline';
import { boundsChecker, isArray } from './bounds';
import type { BindingRequest } from './parameters';

export const tangentOf = ({ functions }: Module, kernel: Func): Func | undefined =>
  functions.find(({ companion: c }) => c?.public && c.primal === kernel.id && c.mode === 'forward' && c.order !== 0);

/**
 * Whichever flag named an array, the bound function has a gradient for it if it takes it, and a seed if it returns it.
 * With nothing on one side the flags stay as they are, and `bindParameters` says what is missing.
 */
function rolesIn(tangent: Func, { returns, updates }: BindingRequest): Pick<PassOptions, 'wrt' | 'of'> {
  const shadows = tangent.params.flatMap(({ shadow }) => shadow ?? []);
  const namesOf = (test: (name: string) => boolean) =>
    shadows.flatMap(({ of, fields }) => (test(of) ? fields.map((path) => [of, ...path].join('.')) : []));
  const wrt = namesOf((name) => !Object.hasOwn(returns, name));
  const of = namesOf((name) => Object.hasOwn(returns, name) || updates.includes(name));
  return wrt.length > 0 && of.length > 0 ? { wrt, of } : {};
}

function checkersFor(module: Module, kernel: Func, { shapes, returns }: BindingRequest): Func[] {
  const tangent = tangentOf(module, kernel);
  const hasShape = (name: string) => Object.hasOwn(shapes, name) || Object.hasOwn(returns, name);
  if (!tangent || kernel.params.filter(isArray).every(({ name }) => hasShape(name))) return [];
  const sharedBytes = sharedBytesParameter(tangent);
  return [boundsChecker(module, kernel, sharedBytes ? [sharedBytes] : [])];
}

export function bindingPlugin(request: BindingRequest): Plugin {
  const declare: Pass = {
    ...declareCompanions,
    run(source, context) {
      const asked = declareCompanions.run(source, context);
      const [kernel, ...others] = asked.entries
        .map((id) => functionById(asked, id))
        .filter(({ kind }) => kind === 'kernel');
      const tangent = kernel && tangentOf(asked, kernel);
      if (!tangent || others.length > 0) return asked;
      const options = { ...context.options, ...rolesIn(tangent, request) };
      const module = declareCompanions.run({ ...source, entries: [kernel.id] }, { ...context, options });
      return { ...module, functions: [...module.functions, ...checkersFor(module, kernel, request)] };
    },
  };
  return { name: 'bind', pipeline: (passes) => replacePass(passes, declare.name, declare) };
}
