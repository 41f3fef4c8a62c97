import { accessesByRoot } from '@kerngrad/analysis';
import type { Func, Module, Parameter } from '@kerngrad/ir';
import type { Datum } from '../data';

interface Fallback {
  readonly module: Module;
  readonly adjoint: Func;
}

/** The adjoint's parameter that points at the data. A value has none, and nor has a global that is only read. */
export function arrayParameter({ params }: Func, datum: Datum): Parameter | undefined {
  if (datum.kind === 'value') return undefined;
  const isOwn = datum.kind === 'array' && datum.path.length === 0;
  return params.find(({ name, role, of, shadow, tape }) =>
    isOwn ? name === datum.id && !role && !shadow && !tape : role === 'array' && of === datum.id,
  );
}

export const shadowParameter = ({ params }: Func, { id }: Datum): Parameter | undefined =>
  params.find(({ shadow }) => shadow?.of === id);

/** What the adjoint does with the primal's data. It writes only what it has to read back. */
export function useByAdjoint({ module, adjoint }: Fallback, datum: Datum): { reads: boolean; writes: boolean } {
  const pointer = arrayParameter(adjoint, datum)?.value;
  const accesses = [...accessesByRoot(module, adjoint)].flatMap(([root, own]) => (root.value === pointer ? own : []));
  return {
    reads: accesses.some(({ reads }) => reads),
    writes: datum.isWritten && accesses.some(({ writes }) => writes),
  };
}

/** Whether the adjoint needs contents that the kernel overwrites. In scratch, those are never read. */
export function needsOldContents(fallback: Fallback, datum: Datum): boolean {
  const variable = datum.kind === 'global' ? datum.id : datum.param.name;
  const isScratch = fallback.adjoint.companion?.scratch?.includes(variable) === true;
  return datum.isWritten && useByAdjoint(fallback, datum).reads && !isScratch;
}
