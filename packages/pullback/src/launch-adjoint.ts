// The raised path in the place of an adjoint's launch, for the kernels of a host function whose adjoints would scatter.
import { constant, either, functionById, hostFunction, lookup, scalar } from '@kerngrad/ir';
import type { Func, Module, Shadow } from '@kerngrad/ir';
import type { Pass, PassContext } from '@kerngrad/pipeline';
import { beginCall } from './call';
import { dataOf, shadowsOf } from './data';
import { choosePath } from './path';
import { signatureOf } from './signature';

const BYTES = scalar('long long');

/** In a host function, whatever is active is an input, and an output too if it is written. */
const withSides = (shadow: Shadow): Shadow => ({
  ...shadow,
  inputs: shadow.fields,
  outputs: shadow.use === 'reads' ? [] : shadow.fields,
});

function writeGather(module: Module, adjoint: Func, kernel: Func, linearize: Pass, context: PassContext): Func[] {
  const data = dataOf(module, kernel, shadowsOf(adjoint).map(withSides));
  if (data.some((datum) => datum.kind === 'array' && datum.path.length > 0)) return [];
  const raised = choosePath({ module, kernel, adjoint, data }, linearize, context, true);
  if ('reason' in raised || !raised.gathers) return [];

  const signature = signatureOf(kernel, data);
  const pullback = { module, target: context.target, kernel, adjoint, data, signature, raised };
  const { id: primal, namespace, location } = kernel;
  const head = (suffix: string) =>
    ({
      id: `${adjoint.id}.${suffix}`,
      name: `${adjoint.name}_${suffix}`,
      namespace,
      location,
      linkage: 'internal',
    }) as const;
  const byName = (params: typeof signature.seeds) => {
    const values = new Map([...params].map(([{ id }, { value }]) => [id, value]));
    return (name: string) => lookup(values, name);
  };

  const query = hostFunction(
    { ...head('gather_bytes'), params: signature.ofQuery, exported: { primal, role: 'gather-bytes' } },
    (b) => {
      const { given } = beginCall(b, pullback);
      const bytes = () => b.convert(raised.workspaceBytes(b, given), BYTES, 'bytes');
      return either(b, raised.applies(b, given), bytes, () => constant(BYTES, -1));
    },
  );
  const params = signature.ofBackward.filter(({ role }) => !/^(saved|saved-bytes|workspace-bytes)$/.test(role ?? ''));
  const exported = { primal, role: 'gather', reads: raised.reads } as const;
  const gather = hostFunction({ ...head('gather'), params, exported }, (b) =>
    raised.backward(b, {
      ...beginCall(b, pullback).given,
      saved: signature.workspace,
      workspace: signature.workspace,
      seed: byName(signature.seeds),
      gradient: byName(signature.gradients),
    }),
  );
  return [...raised.functions, query, gather];
}

/** It joins the pipeline for the kernels of a host function. */
export const writeGathers = (linearize: Pass): Pass => ({
  name: 'write-gathers',
  description: 'Writes host functions that do the work of an adjoint by gathers, where it would scatter',
  stage: 'taped',
  run(module, context) {
    const written = module.functions.flatMap((func) =>
      func.companion?.public && func.companion.mode === 'reverse'
        ? writeGather(module, func, functionById(module, func.companion.primal), linearize, context)
        : [],
    );
    return { ...module, functions: [...module.functions, ...written] };
  },
});
