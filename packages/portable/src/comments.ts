import { describeCompanion, wrapComment, type ArgumentEntry, type KernelEntry } from '@kerngrad/codegen';
import { at, functionById, type Module } from '@kerngrad/ir';
import type { LegalKernel } from './legalize';

function purposeOf(entry: ArgumentEntry): string | undefined {
  if (entry.kind === 'status') return 'starts as zero, and receives the number of a trap';
  if (entry.kind !== 'shared')
    return entry.role === 'shared-bytes' ? "the size of the primal's dynamic shared memory" : undefined;
  return `${entry.copies === 1 ? '' : 'twice '}the primal's dynamic shared memory, rounded up to 16 bytes`;
}

/** The comment above a kernel: what it computes, what each argument is for, and what its traps mean. */
export function commentFor({ func, origin }: LegalKernel, entry: KernelEntry, module: Module): string[] {
  const traps = entry.traps.flatMap((message, i) => wrapComment(message.replace(/^kerngrad: /, ''), `Trap ${i + 1}: `));
  if (!origin.companion) return [...wrapComment(`The primal: ${origin.id}, as the source has it.`), ...traps];
  const parameters = entry.arguments.map((each, i) => ({
    // What the kernel has no parameter for borrows that of its status, which is the last.
    parameter: {
      ...at(func.params, 'variable' in each ? i : -1),
      name: 'variable' in each ? each.variable : each.name,
    },
    name: each.name,
    purpose: purposeOf(each),
  }));
  return [...describeCompanion(parameters, origin.companion, functionById(module, entry.primal)), ...traps];
}
