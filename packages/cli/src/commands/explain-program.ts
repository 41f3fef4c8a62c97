// What `explain` says of a host function.
import { describeSweep, measureSweep, RunFailure, table, type ProgramBuild, type Sweep } from '@kerngrad/check';
import type { Differentiated } from '@kerngrad/compiler';
import { shortPlace, usageError, type HostProgram, type HostSite } from '@kerngrad/ir';
import { withProgress } from '../progress';

export interface ProgramExplanation {
  readonly name: string;
  readonly sites: readonly HostSite[];
  readonly roots: HostProgram['roots'];
  /** `reads` are the arrays that must be as they were for the adjoint, and get a snapshot if something overwrites them. */
  readonly kernels: readonly {
    readonly name: string;
    readonly active: readonly string[];
    readonly reads: readonly string[];
    /** Its adjoint runs as gathers, in the launches that allow it. */
    readonly gathers: boolean;
  }[];
  readonly activeVariables: HostProgram['activeVariables'];
  /** Of one run, if there were arguments for it. */
  readonly sweep?: Sweep | undefined;
}

export function explainProgram(
  { host, kernels }: NonNullable<Differentiated['program']>,
  sweep?: Sweep,
): ProgramExplanation {
  const explained = kernels.map(({ func, active, adjointArrays, module }) => ({
    name: func.id,
    active: [...active],
    gathers: module.functions.some(({ exported }) => exported?.role === 'gather'),
    reads: [...new Set(adjointArrays.flatMap(({ name, reads }) => (reads ? name : [])))],
  }));
  return {
    name: host.name,
    sites: host.sites,
    roots: host.roots,
    kernels: explained,
    activeVariables: host.activeVariables,
    sweep,
  };
}

export async function runAdjoint(build: ProgramBuild): Promise<Sweep> {
  const { name } = build.unit.program;
  try {
    return await withProgress(`building and running ${name}`, measureSweep(build));
  } catch (error) {
    if (error instanceof RunFailure) usageError(`${name} does not run with these arguments: ${error.message}`);
    throw error;
  }
}

export function formatProgram({ name, sites, roots, kernels, activeVariables, sweep }: ProgramExplanation): string {
  const steps = [
    ...sites.map(({ location, what, isActive }) => ({
      location,
      cells: [what, isActive ? 'recorded and reversed' : 'recorded'],
    })),
    ...roots.map((location) => ({ location, cells: ['loop', "its root's derivative"] })),
    ...activeVariables.map(({ location, name: variable }) => ({
      location,
      cells: [`variable ${variable}`, 'active on the host'],
    })),
  ].sort((a, b) => a.location.file.localeCompare(b.location.file, 'en') || a.location.line - b.location.line);
  const list = (names: readonly string[]) => names.join(', ') || '-';
  const isText = () => true;
  return [
    `Adjoint of the host function ${name}`,
    ...table(
      [['where', 'what', 'how'], ...steps.map(({ location, cells }) => [shortPlace(location), ...cells])],
      isText,
    ),
    '',
    ...table(
      [
        ['kernel', 'active', 'snapshots, if overwritten', 'adjoint'],
        ...kernels.map((each) => [
          each.name,
          list(each.active),
          list(each.reads),
          each.gathers ? 'gathers' : each.active.length > 0 ? 'per thread' : '-',
        ]),
      ],
      isText,
    ),
    '',
    `  note: ${sweep ? describeSweep(sweep) : 'give arguments, as for check, to see the snapshots and the replay factor of a run'}`,
    '',
  ].join('\n');
}
