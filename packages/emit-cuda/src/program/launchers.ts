// What the recorded host code calls in the place of a launch: it hands the record the kernel and its two derivatives.
import { wrapCode } from '@kerngrad/codegen';
import {
  at,
  isExported,
  type Func,
  type KernelArray,
  type LaunchedKernel,
  type Mode,
  type Module,
  type Parameter,
} from '@kerngrad/ir';
import { createNames } from '../text/names';
import { definition } from '../unit/companion';
import { declareParameter } from '../unit/function';
import { createUnit, type Unit } from '../unit/unit';

/** A kernel of a host function, differentiated for what is active in its launches. */
export interface DifferentiatedKernel extends LaunchedKernel {
  /** It has no companions if nothing that it writes is active. */
  readonly module: Module;
  /** The primal's arrays, as the adjoint uses them. */
  readonly adjointArrays: readonly KernelArray[];
}

const HOST = 'kerngrad::host';

const companionOf = ({ module }: DifferentiatedKernel, mode: Mode): Func | undefined =>
  module.functions.find((func) => isExported(func) && func.companion?.mode === mode);

const qualified = ({ namespace, name }: Func): string => ['', ...namespace.filter(Boolean), name].join('::');

const isActiveNumber = ({ active, arrays }: LaunchedKernel, { name }: Parameter) =>
  active.has(name) && !arrays.some((array) => array.variable === name);

function argumentOf(array: KernelArray, kernel: DifferentiatedKernel, host: string): string {
  const { name, variable, held, numberSizes } = array;
  const adjoint = kernel.adjointArrays.find((each) => each.name === name);
  const flags = {
    reads: array.reads,
    writes: array.writes,
    active: kernel.active.has(name),
    adjoint_reads: adjoint?.reads,
    adjoint_writes: adjoint?.writes,
  };
  const access = Object.entries(flags).flatMap(([flag, isSet]) => (isSet ? `${host}::${flag}` : []));
  const pointer = array.isGlobal
    ? `${host}::symbol(::${variable})`
    : held
      ? `${host}::pointer_in(${variable}, ${held.offset})`
      : variable;
  const size = numberSizes.length > 1 ? ', -1' : numberSizes.length > 0 ? `, ${at(numberSizes, 0)}` : '';
  return `{"${name}", ${pointer}, ${access.join(' | ')}${size}}`;
}

/** The statements that launch the kernel or one of its companions. */
function launching(func: Func, callee: string, kernel: DifferentiatedKernel, host: string, shape: string): string[] {
  const isAdjoint = func.companion?.mode === 'reverse';
  const isTangent = func.companion?.mode === 'forward';
  const numbers = kernel.func.params.filter((each) => isActiveNumber(kernel, each)).map(({ name }) => name);
  const through = (how: string, variable: string, arrays: readonly KernelArray[]) => {
    const own = arrays.filter((array) => array.variable === variable && !array.isGlobal);
    const offsets = own.flatMap(({ held }) => held?.offset ?? []);
    return own.length === 0
      ? variable
      : `${host}::${how}(${variable}${offsets.length > 0 ? `, {${offsets.join(', ')}}` : ''})`;
  };
  const hasSharedBytes = func.companion !== undefined && func.usesDynamicShared;
  const given = func.params.map(({ name, shadow }, i) => {
    if (hasSharedBytes && i === func.params.length - 1) return `${shape}.shared_bytes`;
    if (!shadow)
      return numbers.includes(name) ? `${name}.held` : isTangent ? name : through('before', name, kernel.arrays);
    if (shadow.isGlobal) return `${host}::shadow(${host}::symbol(::${shadow.of}))`;
    if (!numbers.includes(shadow.of)) return through('shadow', shadow.of, kernel.arrays);
    return isAdjoint ? `${shadow.of}.start_sum(${numbers.indexOf(shadow.of)})` : `${shadow.of}.tangent()`;
  });
  const sized = hasSharedBytes ? `${shape}.with_shared(${callee}_shared_bytes(${shape}.shared_bytes))` : shape;
  return [
    `${host}::run(${[`"${kernel.func.name}"`, callee, sized, ...given].join(', ')});`,
    ...(isAdjoint ? numbers.map((name, i) => `${name}.finish_sum(${i});`) : []),
  ];
}

function bodyOf(
  kernel: DifferentiatedKernel,
  unit: Unit,
  names: Record<'host' | 'shape' | 'kernel', string>,
): string[] {
  const { func } = kernel;
  const { host, shape } = names;
  const types = func.params.map((each) => declareParameter({ ...each, restrict: false }, '', unit).trim());
  const instance = func.template ? `<${func.template.arguments.join(', ')}>` : '';
  const companions = (['forward', 'reverse'] as const).map((mode) => companionOf(kernel, mode));
  const actions = [func, ...(companions.some(Boolean) ? companions : [])].map((each, i, all) => {
    const end = i === all.length - 1 ? ');' : ',';
    if (!each) return [`      nullptr${end}`];
    const lines = launching(each, each === func ? names.kernel : qualified(each), kernel, host, shape);
    return ['      [=] {', ...lines.flatMap((line) => wrapCode(line, 8)), `      }${end}`];
  });
  const cells = func.params.flatMap((each) => (isActiveNumber(kernel, each) ? `${each.name}.cell` : []));
  const arrays = kernel.arrays.map((array) => argumentOf(array, kernel, host));
  return [
    `  namespace ${host} = ${HOST};`,
    ...wrapCode(`void (*${names.kernel})(${types.join(', ')}) = ${qualified(func)}${instance};`, 2),
    `  ${host}::launch(`,
    `      "${func.name}",`,
    `      {${arrays.join(',\n       ')}},`,
    `      {${cells.join(', ')}},`,
    ...actions.flat(),
  ];
}

/** The declarations of a kernel's launcher. The instances of a template repeat the first. */
export function printLauncher(kernel: DifferentiatedKernel): string[] {
  const { func, launcher } = kernel;
  const unit = createUnit(kernel.module);
  const taken = createNames((name) => func.params.some((each) => each.name === name));
  const names = { host: taken.claim('host'), shape: taken.claim('shape'), kernel: taken.claim('kernel') };
  const declare = (parameter: Parameter, generic?: string) => {
    const { name } = parameter;
    const type = generic?.replace(/\s*\b__restrict(__)?\b/g, '');
    const number =
      type === undefined
        ? unit.declare(parameter.value.type, '').trim()
        : `${HOST}::Passive<${type.replace(/\bconst\b\s*/g, '')}>`;
    if (isActiveNumber(kernel, parameter)) return `${HOST}::Passed<${number}> ${name}`;
    return type ?? declareParameter({ ...parameter, restrict: false }, name, unit);
  };
  const withDefault = (text: string, { defaultArgument }: Parameter) =>
    defaultArgument === undefined ? text : `${text} = ${defaultArgument}`;
  const shape = `${HOST}::Shape ${names.shape}`;
  const body = bodyOf(kernel, unit, names);
  if (!func.template)
    return [
      definition(
        `inline void ${launcher}`,
        [shape, ...func.params.map((each) => withDefault(declare(each), each))],
        body,
      ),
    ];
  const generic = func.params.map((each) => withDefault(declare(each, each.generic), each));
  const head = `inline void ${launcher}<${func.template.arguments.join(', ')}>`;
  return [
    [
      `template <${func.template.parameters}>`,
      ...wrapCode(`void ${launcher}(${[shape, ...generic].join(', ')}) = delete;`, 0),
    ].join('\n'),
    `template <>\n${definition(head, [shape, ...func.params.map((each) => declare(each))], body)}`,
  ];
}
