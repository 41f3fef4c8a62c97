import { functionById, mapFunctions, refuse } from '@kerngrad/ir';
import type { Func, Module } from '@kerngrad/ir';
import type { Pass, PassContext } from '@kerngrad/pipeline';
import { dataOf, shadowsOf } from './data';
import { fitLaunches as fit } from './fallback/fit-launches';
import { allowKeptSeeds } from './fallback/keep-seeds';
import { separateArrays } from './fallback/separate-arrays';
import { writeFunctions } from './functions';
import { choosePath } from './path';
import { signatureOf } from './signature';

export { writeReplays } from './kernel-copy';
export { writeGathers } from './launch-adjoint';
export { writeTraces } from './trace';

const isFallback = ({ companion }: Func) => companion?.purpose === 'pullback';

const kernelOf = (module: Module, { companion, id }: Func) => functionById(module, companion?.primal ?? id);

export const prepareFallbacks: Pass = {
  name: 'prepare-fallbacks',
  description: "Lets a pullback's adjoint take copies of its arrays, and seeds that it must leave untouched",
  stage: 'taped',
  needs: ['tapes'],
  provides: ['fallbacks'],
  run: (module) =>
    mapFunctions(module, (func) => {
      if (!isFallback(func)) return func;
      const kernel = kernelOf(module, func);
      const reference = kernel.params.find(({ passing }) => passing === 'reference');
      if (reference)
        refuse(kernel.location, `a pullback cannot pass the reference '${reference.name}'`, 'Make it a pointer.');
      return allowKeptSeeds(module, separateArrays(module, kernel, func, dataOf(module, kernel, shadowsOf(func))));
    }),
};

function writePullback(module: Module, adjoint: Func, linearize: Pass, context: PassContext): Func[] {
  const kernel = kernelOf(module, adjoint);
  const data = dataOf(module, kernel, shadowsOf(adjoint));
  const outcome = choosePath({ module, kernel, adjoint, data }, linearize, context);
  const raised = 'reason' in outcome ? undefined : outcome;
  const pullback = {
    module,
    target: context.target,
    kernel,
    adjoint,
    data,
    signature: signatureOf(kernel, data),
    raised,
  };
  return writeFunctions(pullback, 'reason' in outcome ? outcome.reason : outcome.summary);
}

/** The raised path takes its partial derivatives from `linearize`, as every other mode does. */
export const writePullbacks = (linearize: Pass): Pass => ({
  name: 'write-pullbacks',
  description: 'Raises each kernel that has a pullback, and writes its forward, backward and size queries',
  stage: 'taped',
  needs: ['fallbacks', 'variants'],
  provides: ['pullbacks'],
  run(module, context) {
    const written = module.functions
      .filter(isFallback)
      .flatMap((func) => writePullback(module, func, linearize, context));
    const functions = new Map([...module.functions, ...written].map((func) => [func.id, func]));
    return written.length === 0 ? module : { ...module, functions: [...functions.values()] };
  },
});

export const fitLaunches: Pass = {
  name: 'fit-launches',
  description: "Lets a pullback's adjoint launch in every block that its primal does, whatever it needs of the device",
  stage: 'lowered',
  needs: ['pullbacks', 'workspace'],
  provides: ['fitted'],
  run: (module, { target }) =>
    module.functions.filter(isFallback).reduce((current, func) => fit(current, func, target), module),
};
