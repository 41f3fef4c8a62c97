import type { KernelEntry } from '@kerngrad/codegen';
import {
  at,
  declaredParameters,
  sharedBytesParameter,
  type Companion,
  type Func,
  type Mode,
  type Module,
  type PackPlace,
  type Parameter,
  type Shadow,
} from '@kerngrad/ir';
import { pullbacksIn, type PullbackEntry } from './pullback-entries';
import { declareParameter, resultType } from './unit/function';
import { createUnit, type Unit } from './unit/unit';

export interface ParameterEntry {
  readonly name: string;
  /** As C++ spells it. */
  readonly type: string;
  /** A parameter of the primal is `active` if it has a shadow. `second` is the tangent of an adjoint. */
  readonly role: 'active' | 'passive' | Shadow['kind'] | 'shared-bytes' | 'tape' | 'tape-bytes';
  /** For a shadow: the parameter or global that it belongs to, or `return`. */
  readonly of?: string;
  /** For a shadow: what the primal does with that data. */
  readonly use?: Shadow['use'];
  /** For seeds that are left untouched on request. */
  readonly kept?: true;
  /** For an adjoint that holds a float for each 16-bit number of its primal. */
  readonly widened?: true;
  /** For a pack: what its subscripts run over, outermost first. */
  readonly pack?: readonly PackPlace['axis'][];
}

export interface CompanionEntry {
  /** Qualified, with any template arguments. */
  readonly name: string;
  readonly primal: string;
  readonly mode: Mode;
  /** 0 for a batch of the primal itself, and 2 for the tangent of an adjoint. */
  readonly order: 0 | 1 | 2;
  readonly width?: number;
  readonly batch?: number;
  readonly withPrimal?: true;
  readonly kind: 'kernel' | 'device' | 'host';
  readonly result: string;
  readonly parameters: readonly ParameterEntry[];
  /** A kernel's host launcher. */
  readonly launcher?: string;
  /** The launcher that takes a workspace, its size query, and the arrays whose lengths both take last. */
  readonly workspace?: {
    readonly launcher: string;
    readonly bytes: string;
    readonly lengths: readonly string[];
    readonly deterministic: boolean;
  };
  /** Storage for each thread. */
  readonly tapeBytes: number;
  /** Arrays that an adjoint may leave changed. */
  readonly scratch: readonly string[];
}

/** What an output holds, as plain data for build tools and bindings. */
export interface Manifest {
  readonly version: 1;
  readonly companions: readonly CompanionEntry[];
  readonly pullbacks: readonly PullbackEntry[];
  /** For a target whose kernels a runtime launches by name. The other lists are then empty. */
  readonly kernels?: readonly KernelEntry[];
}

function describe(func: Func, companion: Companion, unit: Unit): CompanionEntry {
  const { mode, primal, order = 1, width, batch, withPrimal, tapeBytes = 0, scratch = [] } = companion;
  const instance = func.template ? `<${func.template.arguments.join(', ')}>` : '';
  const qualified = (name: string) => [...func.namespace.filter(Boolean), name + instance].join('::');

  function roleOf(parameter: Parameter): ParameterEntry['role'] {
    if (parameter.shadow) return parameter.shadow.kind;
    if (parameter.tape) return parameter.tape === 'buffer' ? 'tape' : 'tape-bytes';
    if (parameter === sharedBytesParameter(func)) return 'shared-bytes';
    return func.params.some(({ shadow }) => shadow?.of === parameter.name && !shadow.isGlobal) ? 'active' : 'passive';
  }

  function describeParameter(parameter: Parameter): ParameterEntry {
    const { name, shadow, pack } = parameter;
    return {
      name,
      type: declareParameter(parameter, '', unit).trim(),
      role: roleOf(parameter),
      ...(shadow && { of: shadow.of, use: shadow.use }),
      ...(shadow?.kept && { kept: true }),
      ...(shadow?.isWidened && { widened: true }),
      ...(pack && { pack: pack.map(({ axis }) => axis) }),
    };
  }

  return {
    name: qualified(func.name),
    primal,
    mode,
    order,
    ...(width && { width }),
    ...(batch && { batch: batch.size }),
    ...(withPrimal && { withPrimal }),
    kind: func.kind === 'kernel' ? 'kernel' : 'device',
    result: unit.declare(resultType(func), ''),
    parameters: declaredParameters(func.params.filter(({ passing }) => passing !== 'result')).map((members) =>
      describeParameter(at(members, 0)),
    ),
    ...(func.kind === 'kernel' && { launcher: qualified(`${func.name}_launch`) }),
    ...(companion.workspace && {
      workspace: {
        launcher: qualified(`${func.name}_launch_with_workspace`),
        bytes: qualified(`${func.name}_workspace_bytes`),
        lengths: companion.workspace.lengths,
        deterministic: companion.workspace.isExact,
      },
    }),
    tapeBytes,
    scratch,
  };
}

export function manifestOf(module: Module): Manifest {
  const unit = createUnit(module);
  const companions = unit.companions.flatMap((func) => (func.companion ? describe(func, func.companion, unit) : []));
  return { version: 1, companions, pullbacks: pullbacksIn(unit) };
}
