// The host functions of one pullback.
import { FALSE, VOID, either, hostFunction, pointerTo, withDecisions, zeroOf } from '@kerngrad/ir';
import type { Decision, Exported, Func, Operand, Parameter } from '@kerngrad/ir';
import { backward, readByBackward, takesRaisedPath, workspaceBytesOf } from './backward';
import { beginCall, type Call, type Pullback } from './call';
import { needsOldContents, useByAdjoint } from './fallback/uses';
import { recordParameter, recordingKernel } from './fallback/record';
import { forward, savedBytesOf } from './forward';

/** What the fallback does about the arrays that the kernel writes. */
function decisionsAbout(pullback: Pullback): Decision[] {
  return pullback.data.flatMap((datum): Decision[] => {
    const location = datum.accesses.find(({ writes }) => writes)?.op.location;
    if (!location) return [];
    const about = { subject: 'memory', location, name: datum.id } as const;
    if (needsOldContents(pullback, datum))
      return [
        { ...about, choice: 'saved', reason: 'the kernel may overwrite what it read, so the forward keeps a copy' },
      ];
    const reason = 'the adjoint writes it again and reads it back, so it gets a copy in the workspace';
    return useByAdjoint(pullback, datum).writes ? [{ ...about, choice: 'copied', reason }] : [];
  });
}

/** The adjoint without the conditions that only these host functions needed. */
const withoutConditions = (adjoint: Func): Func => ({
  ...adjoint,
  params: adjoint.params.map((param) => (param.onHost ? { ...param, onHost: undefined } : param)),
});

/** The pullback's adjoint, and all the functions that it adds to the module. `reason` is why it takes its path. */
export function writeFunctions(pullback: Pullback, reason: string): Func[] {
  const { kernel, adjoint, data, signature, raised } = pullback;
  const { id: primal, namespace, template, location } = kernel;
  const kernels = new Map<string, Func>();

  function write(
    suffix: string,
    exported: Exported,
    params: readonly Parameter[],
    fill: (call: Call, name: string) => Operand,
  ): Func {
    const name = `${kernel.name}_${suffix}`;
    const linkage = kernel.linkage === 'internal' ? kernel.linkage : undefined;
    const head = { id: `${primal}.pullback.${suffix}`, name, namespace, linkage, template, params, location, exported };
    return hostFunction(head, (b) => fill(beginCall(b, pullback), name));
  }

  const writable = data.filter((datum) => datum.kind === 'array' && !datum.pointer.readOnly);
  const writesAll = writable.map(({ id, name }) =>
    write(
      `writes_all_${name}`,
      { primal, role: 'writes-all', of: id },
      signature.ofQuery,
      ({ b, given, hasThreads }) => {
        const proof = raised?.writesAll;
        return proof
          ? either(
              b,
              hasThreads,
              () => proof(b, given, id),
              () => FALSE,
            )
          : FALSE;
      },
    ),
  );
  const reads = readByBackward(pullback).map(({ id }) => id);
  const ofBackward = {
    primal,
    role: 'backward',
    adjoint: adjoint.id,
    reads,
    path: raised ? 'raised' : 'per-thread',
    reason,
    ...(raised?.isUnordered && { isUnordered: true }),
  } as const;
  const hostFunctions = [
    write('saved_bytes', { primal, role: 'saved-bytes' }, signature.ofQuery, (call) =>
      savedBytesOf(call, zeroOf(pointerTo(VOID))),
    ),
    write('workspace_bytes', { primal, role: 'workspace-bytes' }, signature.ofWorkspaceQuery, (call) =>
      workspaceBytesOf(call, kernels),
    ),
    write('is_raised', { primal, role: 'is-raised' }, signature.ofWorkspaceQuery, takesRaisedPath),
    ...writesAll,
    write('forward', { primal, role: 'forward' }, signature.ofForward, forward),
    write('backward', ofBackward, signature.ofBackward, (call, name) => backward(call, name, kernels)),
  ];
  const explained = withDecisions(withoutConditions(adjoint), decisionsAbout(pullback));
  const recording = recordParameter(adjoint) ? [recordingKernel(kernel)] : [];
  return [explained, ...recording, ...kernels.values(), ...(raised?.functions ?? []), ...hostFunctions];
}
