import {
  functionById,
  type Companion,
  type Func,
  type Mode,
  type Module,
  type Parameter,
  type Shadow,
} from '@kerngrad/ir';
import { declareParameter, resultType } from './unit/function';
import { isSharedBytes } from './unit/roles';
import { createUnit, type Unit } from './unit/unit';

export interface ParameterEntry {
  readonly name: string;
  /** As C++ spells it. */
  readonly type: string;
  /** A parameter of the primal is `active` if it has a shadow. */
  readonly role: 'active' | 'passive' | 'tangent' | 'adjoint' | 'shared-bytes' | 'tape' | 'tape-bytes';
  /** For a shadow: the parameter or global that it belongs to, or `return`. */
  readonly of?: string;
  /** For a shadow: what the primal does with that data. */
  readonly use?: Shadow['use'];
}

export interface CompanionEntry {
  /** Qualified, with any template arguments. */
  readonly name: string;
  readonly primal: string;
  readonly mode: Mode;
  readonly kind: Func['kind'];
  readonly result: string;
  readonly parameters: readonly ParameterEntry[];
  /** A kernel's host launcher. */
  readonly launcher?: string;
  /** Storage for each thread. */
  readonly tapeBytes: number;
  /** Arrays that an adjoint may leave changed. */
  readonly scratch: readonly string[];
}

/** What an output holds, as plain data for build tools and bindings. */
export interface Manifest {
  readonly version: 1;
  readonly companions: readonly CompanionEntry[];
}

function describe(func: Func, { mode, primal, tapeBytes = 0, scratch = [] }: Companion, unit: Unit): CompanionEntry {
  const original = functionById(unit.module, primal);
  const instance = func.template ? `<${func.template.arguments.join(', ')}>` : '';
  const qualified = (name: string) => [...func.namespace.filter(Boolean), name + instance].join('::');

  function describeParameter(parameter: Parameter): ParameterEntry {
    const { name, shadow } = parameter;
    const type = declareParameter(parameter, '', unit).trim();
    if (shadow) return { name, type, role: mode === 'forward' ? 'tangent' : 'adjoint', of: shadow.of, use: shadow.use };
    if (parameter.tape) return { name, type, role: parameter.tape === 'buffer' ? 'tape' : 'tape-bytes' };
    if (isSharedBytes(parameter, func, original)) return { name, type, role: 'shared-bytes' };
    const isActive = func.params.some((each) => each.shadow?.of === name && !each.shadow.isGlobal);
    return { name, type, role: isActive ? 'active' : 'passive' };
  }

  return {
    name: qualified(func.name),
    primal,
    mode,
    kind: func.kind,
    result: unit.declare(resultType(func), ''),
    parameters: func.params.filter(({ passing }) => passing !== 'result').map(describeParameter),
    ...(func.kind === 'kernel' && { launcher: qualified(`${func.name}_launch`) }),
    tapeBytes,
    scratch,
  };
}

export function manifestOf(module: Module): Manifest {
  const unit = createUnit(module);
  const companions = unit.companions.flatMap((func) => (func.companion ? describe(func, func.companion, unit) : []));
  return { version: 1, companions };
}
