import { at, declaredParameters, type Exported, type Func, type ParameterRole } from '@kerngrad/ir';
import { declareParameter, resultType } from './unit/function';
import type { Unit } from './unit/unit';

export interface HostParameterEntry {
  readonly name: string;
  /** As C++ spells it. */
  readonly type: string;
  /** An `argument` is one of the kernel's. */
  readonly role: 'argument' | ParameterRole;
  /** For a length, a seed or a gradient: the array or value, such as `x`, `a.data` or `a.rows[2]`. */
  readonly of?: string;
}

export interface HostEntry {
  /** Qualified, with any template arguments. */
  readonly name: string;
  readonly result: string;
  readonly parameters: readonly HostParameterEntry[];
}

export interface PullbackEntry {
  readonly primal: string;
  readonly forward: HostEntry;
  readonly backward: HostEntry;
  readonly savedBytes: HostEntry;
  readonly workspaceBytes: HostEntry;
  readonly isRaised: HostEntry;
  /** By the array that each asks about. */
  readonly writesAll: Readonly<Record<string, HostEntry>>;
  /** The arrays whose contents the backward may read. */
  readonly reads: readonly string[];
  /** The path that it tries first. */
  readonly path: 'raised' | 'per-thread';
}

function describe(func: Func, unit: Unit): HostEntry {
  const instance = func.template ? `<${func.template.arguments.join(', ')}>` : '';
  const parameters = declaredParameters(func.params).map((members): HostParameterEntry => {
    const parameter = at(members, 0);
    const { name, role = 'argument', of } = parameter;
    return { name, type: declareParameter(parameter, '', unit).trim(), role, ...(of !== undefined && { of }) };
  });
  const name = [...func.namespace.filter(Boolean), func.name + instance].join('::');
  return { name, result: unit.declare(resultType(func), ''), parameters };
}

export function pullbacksIn(unit: Unit): PullbackEntry[] {
  return unit.hostFunctions.flatMap((backward) => {
    if (backward.exported?.role !== 'backward') return [];
    const { primal, reads, path } = backward.exported;
    const own = unit.hostFunctions.filter(({ exported }) => exported?.primal === primal);
    const entryFor = (role: Exported['role']) =>
      describe(
        at(
          own.filter(({ exported }) => exported?.role === role),
          0,
        ),
        unit,
      );
    const writesAll = own.flatMap((func) =>
      func.exported?.role === 'writes-all' ? [[func.exported.of, describe(func, unit)] as const] : [],
    );
    return {
      primal,
      forward: entryFor('forward'),
      backward: entryFor('backward'),
      savedBytes: entryFor('saved-bytes'),
      workspaceBytes: entryFor('workspace-bytes'),
      isRaised: entryFor('is-raised'),
      writesAll: Object.fromEntries(writesAll),
      reads,
      path,
    };
  });
}
