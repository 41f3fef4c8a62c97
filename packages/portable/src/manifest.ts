import { kernelRole, toIdentifier, type ArgumentEntry, type KernelEntry } from '@kerngrad/codegen';
import { at, declaredParameters, isDoubled, lookup, resultOf, sharedBytesParameter } from '@kerngrad/ir';
import type { Func, Op, Parameter, Value } from '@kerngrad/ir';
import type { LegalKernel } from './legalize';

/** What to call a kernel's entry point, if nothing else has the name: `phys_spring_b_double_3`. */
export const entryPointFor = ({ namespace, name, template }: Func): string =>
  toIdentifier([...namespace, name, ...(template?.arguments ?? [])].join('_'))
    .replace(/_+/g, '_')
    .replace(/^_|_$/g, '');

export const isDynamicShared = (op: Op): boolean => op.kind === 'alloc' && op.space === 'dynamic-shared';

/** How a back end has printed a parameter, or a copy of the dynamic shared memory. */
export type Spelled = (value: Value) => { readonly name: string; readonly type: string };

/** The arguments are the kernel's parameters, with the copies of its dynamic shared memory just before the status. */
export function describeKernel(kernel: LegalKernel, name: string, spelled: Spelled): KernelEntry {
  const { func, origin, sources, status, traps } = kernel;
  const { primal = origin.id, width, batch, withPrimal, tapeBytes = 0, scratch = [] } = origin.companion ?? {};
  const declared = declaredParameters(origin.params);

  function describe({ value }: Parameter): ArgumentEntry {
    const { variable, parameter, path } = lookup(sources, value);
    const original = parameter === undefined ? undefined : at(origin.params, parameter);
    const shadow = original?.shadow;
    return {
      kind: value.type.kind === 'pointer' ? 'buffer' : 'value',
      ...spelled(value),
      variable,
      ...(original && { parameter: declared.findIndex((members) => members.includes(original)) }),
      path,
      role: shadow?.kind ?? (original && original === sharedBytesParameter(origin) ? 'shared-bytes' : 'primal'),
      ...(shadow && { of: shadow.of, use: shadow.use }),
      ...(shadow?.kept && { kept: true }),
      ...(shadow?.isWidened && { widened: true }),
    };
  }

  const shared = func.body.ops
    .filter(isDynamicShared)
    .map((op): ArgumentEntry => ({ kind: 'shared', name: spelled(resultOf(op)).name, copies: isDoubled(op) ? 2 : 1 }));
  return {
    name,
    primal,
    role: kernelRole(origin),
    arguments: [
      ...func.params.filter(({ value }) => value !== status).map(describe),
      ...shared,
      { kind: 'status', name: spelled(status).name },
    ],
    traps,
    ...(width && { width }),
    ...(batch && { batch: batch.size }),
    ...(withPrimal && { withPrimal }),
    tapeBytes,
    scratch,
  };
}
