import { wrapComment } from '@kerngrad/codegen';
import { functionById, unreachable, type Exported, type Module, type ParameterRole } from '@kerngrad/ir';
import type { PrintedFunction } from './function';

const BUFFER = 'device memory, aligned as cudaMalloc does';

function sentencesFor({ parameters }: PrintedFunction, exported: Exported, module: Module): (string | false)[] {
  const named = (role: ParameterRole) =>
    parameters.flatMap(({ parameter, name }) => (parameter.role === role ? name : []));
  const { id, name } = functionById(module, exported.primal);
  const lengths =
    named('length').length > 0 && `Lengths count the elements of each array: ${named('length').join(', ')}.`;
  switch (exported.role) {
    case 'launcher-bytes': {
      const adjoint = functionById(module, exported.adjoint).name;
      return [`The bytes of workspace that ${adjoint}_launch_with_workspace can use with these arguments.`];
    }
    case 'launcher': {
      const { name: adjoint, companion } = functionById(module, exported.adjoint);
      const isExact = companion?.workspace?.isExact;
      return [
        `Does what ${adjoint} does, with ${isExact ? 'the same bits on every run' : 'its hot sums spread over replicas'}.`,
        `The workspace is ${BUFFER}, of the size that ${adjoint}_workspace_bytes gives.`,
        isExact ? 'Too little gives cudaErrorMemoryAllocation.' : 'With less it uses fewer replicas.',
        lengths,
      ];
    }
    case 'saved-bytes':
      return [`The bytes that ${name}_forward saves for ${name}_backward.`];
    case 'workspace-bytes':
      return [`The bytes of workspace that ${name}_backward needs with these arguments.`];
    case 'is-raised':
      return [`Whether ${name}_backward takes the raised path with these arguments, and not the per-thread adjoint.`];
    case 'gather-bytes':
      return [`The bytes of workspace that ${name}_b_gather needs, or -1 if it does not serve these arguments.`];
    case 'gather':
      return [`Does the work of ${name}_b, but leaves the seeds alone, and assigns the gradients of written arrays.`];
    case 'replay':
      return [`Does what ${name} does, but prints nothing.`];
    case 'trace':
      return [`Shows the probe each address that ${name} would touch with these arguments.`];
    case 'writes-all':
      return [`Whether ${name}_forward is certain to assign every element of ${exported.of}.`];
    case 'forward':
      return [
        `Launches ${id}, and fills the saved buffer for ${name}_backward.`,
        `That is ${BUFFER}, of the size that ${name}_saved_bytes gives. If it is null, nothing is saved.`,
        lengths,
      ];
    case 'backward':
      return [
        `Pullback of ${id}: assigns ${named('gradient').join(', ')} from ${named('seed').join(', ')}.`,
        'A null gradient is not wanted, and a null seed is zeros.',
        `It takes the arguments of ${name}_forward, as that left them, and changes only the gradients and the workspace.`,
        exported.reads.length > 0 && `Of the arrays it reads ${exported.reads.join(', ')}.`,
        `The workspace is ${BUFFER}, of the size that ${name}_workspace_bytes gives.`,
      ];
    default:
      return unreachable(exported);
  }
}

/** The comment above a host function that the user calls. */
export const describeHostFunction = (printed: PrintedFunction, exported: Exported, module: Module): string[] =>
  wrapComment(sentencesFor(printed, exported, module).filter(Boolean).join(' '));
