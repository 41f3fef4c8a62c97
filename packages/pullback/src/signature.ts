// The parameters of a pullback's host functions. They follow from the source and the flags alone.
import { SIZE, VOID, newValue, pointerTo, roleParameter, shapeParameters, valueParameter } from '@kerngrad/ir';
import type { Func, Parameter, ParameterRole, Type } from '@kerngrad/ir';
import type { Datum } from './data';

export type Signature = ReturnType<typeof signatureOf>;

const readOnly = (to: Type): Type => ({ ...pointerTo(to), readOnly: true });

export function signatureOf(kernel: Func, data: readonly Datum[]) {
  function parametersFor(role: ParameterRole, suffix: string, typeOf: (datum: Datum) => Type | false) {
    const entries = data.flatMap((datum) => {
      const type = typeOf(datum);
      if (!type) return [];
      const param: Parameter = { ...valueParameter(newValue(type, `${datum.name}_${suffix}`)), role, of: datum.id };
      return [[datum, param] as const];
    });
    return new Map(entries);
  }
  const lengths = parametersFor('length', 'length', ({ kind }) => kind === 'array' && SIZE);
  const seeds = parametersFor('seed', 'seed', ({ outputs, element }) => outputs.length > 0 && readOnly(element));
  const gradients = parametersFor('gradient', 'grad', ({ inputs, element }) => inputs.length > 0 && pointerTo(element));
  const lengthsAfter = (param: Parameter) =>
    [...lengths].flatMap(([datum, length]) => (datum.kind === 'array' && datum.param === param ? length : []));

  const extents = shapeParameters();
  const sharedBytes = roleParameter('shared-bytes');
  const stream = roleParameter('stream');
  const saving = roleParameter('saved');
  const saved = roleParameter('saved', readOnly(VOID));
  const savedBytes = roleParameter('saved-bytes');
  const workspace = roleParameter('workspace');
  const workspaceBytes = roleParameter('workspace-bytes');

  const shape = [...extents, sharedBytes];
  const given = kernel.params.flatMap((param) => [param, ...lengthsAfter(param)]);
  const shadows = [...seeds.values(), ...gradients.values()];
  return {
    lengths,
    seeds,
    gradients,
    extents,
    sharedBytes: sharedBytes.value,
    stream: stream.value,
    /** The saved buffer, as the forward and the backward take it. */
    saving: saving.value,
    saved: saved.value,
    savedBytes: savedBytes.value,
    workspace: workspace.value,
    workspaceBytes: workspaceBytes.value,
    ofQuery: [...shape, ...given],
    ofWorkspaceQuery: [...shape, ...given, ...shadows],
    ofForward: [...shape, stream, saving, savedBytes, ...given],
    ofBackward: [...shape, stream, saved, savedBytes, workspace, workspaceBytes, ...given, ...shadows],
  };
}
