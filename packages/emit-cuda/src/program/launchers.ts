// What the recorded host code calls in the place of a launch: it hands the record the kernel and its two derivatives.
import { wrapCode } from '@kerngrad/codegen';
import {
  at,
  declaredParameters,
  isExported,
  isFloat,
  leavesOf,
  pointee,
  sizeOf,
  type Exported,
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
  /** For a kernel that prints: the tangent that does so too. Nothing in `module` does. */
  readonly printing?: Module | undefined;
  /** The primal's arrays, as the adjoint uses them. */
  readonly adjointArrays: readonly KernelArray[];
}

const HOST = 'kerngrad::host';

type Names = Readonly<Record<'host' | 'shape' | 'kernel' | 'probe' | 'workspace' | 'runs', string>>;

const companionOf = (module: Module, mode: Mode): Func | undefined =>
  module.functions.find((func) => isExported(func) && func.companion?.mode === mode);

const inRole = ({ module }: DifferentiatedKernel, role: Exported['role']): Func | undefined =>
  module.functions.find(({ exported }) => exported?.role === role);

const qualified = ({ namespace, name }: Func): string => ['', ...namespace.filter(Boolean), name].join('::');

const isActiveNumber = ({ active, arrays }: LaunchedKernel, { name }: Parameter) =>
  active.has(name) && !arrays.some((array) => array.variable === name);

const numbersOf = (kernel: LaunchedKernel) =>
  kernel.func.params.flatMap((each) => (isActiveNumber(kernel, each) ? each.name : []));

/** A pointer that the kernel does not follow, such as the end of an array, may be compared with those that it does. */
const hasBarePointer = ({ func, arrays }: LaunchedKernel) =>
  func.params.some(({ name, value, passing }) => {
    const pointers = leavesOf(passing === 'copy' ? pointee(value) : value.type).filter(
      ({ type }) => type.kind === 'pointer',
    );
    return pointers.length > arrays.filter(({ variable, isGlobal }) => variable === name && !isGlobal).length;
  });

function argumentOf(array: KernelArray, kernel: DifferentiatedKernel, host: string): string {
  const { name, variable, held, numberSizes } = array;
  const adjoint = kernel.adjointArrays.find((each) => each.name === name);
  const gather = inRole(kernel, 'gather')?.exported;
  const isGathered = gather?.role === 'gather' && (array.isGlobal ? array.reads : gather.reads.includes(name));
  const flags = {
    reads: array.reads,
    writes: array.writes,
    active: kernel.active.has(name),
    adjoint_reads: adjoint?.reads || isGathered,
    adjoint_writes: adjoint?.writes,
    stays: (adjoint?.reads || isGathered) && hasBarePointer(kernel),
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

/** A parameter, with `change` applied to the pointers of its arrays. */
function through(change: string, variable: string, { arrays }: LaunchedKernel): string {
  const own = arrays.filter((array) => array.variable === variable && !array.isGlobal);
  const offsets = own.flatMap(({ held }) => held?.offset ?? []);
  return own.length === 0 ? variable : `${change}(${variable}${offsets.length > 0 ? `, {${offsets.join(', ')}}` : ''})`;
}

const valueOf = (kernel: LaunchedKernel, parameter: Parameter) =>
  isActiveNumber(kernel, parameter) ? `${parameter.name}.held` : parameter.name;

const partsOf = (shape: string) => ['grid', 'block', 'shared_bytes'].map((part) => `${shape}.${part}`);

/** The lines of the last argument of a launch, if the kernel has a trace. */
function tracing(kernel: DifferentiatedKernel, { host, shape, probe }: Names): string[] | undefined {
  const trace = inRole(kernel, 'trace');
  if (trace?.exported?.role !== 'trace') return undefined;
  const { writes, dependsOn } = trace.exported;
  const { params } = kernel.func;
  const given = params.map((each) => through(`${host}::tagged`, valueOf(kernel, each), kernel));
  const run = `${qualified(trace)}(${[...partsOf(shape), ...given, probe].join(', ')})`;
  const key = params.flatMap((each) => (dependsOn?.includes(each.name) ? valueOf(kernel, each) : []));
  return [
    `      {[&](kerngrad::Probe ${probe}) {`,
    ...wrapCode(`return ${run};`, 9),
    '       },',
    dependsOn ? `       false, [&] { return ${host}::bytes_of_all(${key.join(', ')}); }}` : `       ${writes}}`,
  ];
}

/** The lines of the argument that gives the adjoint as gathers, if there is one. */
function gathering(kernel: DifferentiatedKernel, { host, shape, workspace }: Names): string[] | undefined {
  const query = inRole(kernel, 'gather-bytes');
  const gather = inRole(kernel, 'gather');
  if (!query || !gather) return undefined;
  const numbers = numbersOf(kernel);
  function argumentFor(parameter: Parameter): string {
    const { role, of = '' } = parameter;
    if (role === 'grid' || role === 'block') return `${shape}.${role}`;
    if (role === 'shared-bytes') return `${shape}.shared_bytes`;
    if (role === 'stream') return '0';
    if (role === 'workspace') return workspace;
    if (role === 'length') return `${host}::length_from(${of})`;
    if (role === 'seed') return `${host}::shadow(${of})`;
    if (role !== 'gradient') return through(`${host}::before`, valueOf(kernel, parameter), kernel);
    return numbers.includes(of) ? `${of}.start_sum(${numbers.indexOf(of)})` : `${host}::next_shadow(${of})`;
  }
  const call = (func: Func) =>
    `${qualified(func)}(${declaredParameters(func.params)
      .map((group) => argumentFor(at(group, 0)))
      .join(', ')})`;
  const statements = [
    `${host}::check_launch(${call(gather)}, "${kernel.func.name}");`,
    ...numbers.map((name, i) => `${name}.finish_sum(${i});`),
  ];
  return [
    '      {[=] {',
    ...wrapCode(`return ${call(query)};`, 9),
    '       },',
    `       [=](void* ${workspace}) {`,
    ...statements.flatMap((line) => wrapCode(line, 9)),
    '       }}',
  ];
}

/** The statements that launch the kernel or one of its companions. */
function launching(func: Func, callee: string, kernel: DifferentiatedKernel, host: string, shape: string): string[] {
  const isAdjoint = func.companion?.mode === 'reverse';
  const isTangent = func.companion?.mode === 'forward';
  const numbers = numbersOf(kernel);
  const hasSharedBytes = func.companion !== undefined && func.usesDynamicShared;
  const given = func.params.map(({ name, shadow }, i) => {
    if (hasSharedBytes && i === func.params.length - 1) return `${shape}.shared_bytes`;
    if (!shadow)
      return numbers.includes(name) ? `${name}.held` : isTangent ? name : through(`${host}::before`, name, kernel);
    if (shadow.isGlobal) return `${host}::shadow(${host}::symbol(::${shadow.of}))`;
    if (!numbers.includes(shadow.of)) return through(`${host}::shadow`, shadow.of, kernel);
    return isAdjoint ? `${shadow.of}.start_sum(${numbers.indexOf(shadow.of)})` : `${shadow.of}.tangent()`;
  });
  const sized = hasSharedBytes ? `${shape}.with_shared(${callee}_shared_bytes(${shape}.shared_bytes))` : shape;
  return [
    `${host}::run(${[`"${kernel.func.name}"`, callee, sized, ...given].join(', ')});`,
    ...(isAdjoint ? numbers.map((name, i) => `${name}.finish_sum(${i});`) : []),
  ];
}

/** The statements of the primal, of the tangent and of the adjoint. A kernel that prints does so only in its first run. */
function actionsOf(kernel: DifferentiatedKernel, names: Names): (string[] | undefined)[] {
  const { host, shape, runs } = names;
  const { func, module, printing } = kernel;
  const companion = (within: Module | undefined, mode: Mode) => {
    const found = within && companionOf(within, mode);
    return found && launching(found, qualified(found), kernel, host, shape);
  };
  const primal = launching(func, names.kernel, kernel, host, shape);
  const replay = inRole(kernel, 'replay');
  if (!replay) return [primal, companion(module, 'forward'), companion(module, 'reverse')];
  const once = (first: string[] | undefined, later: string[] | undefined) =>
    first && later && [`if (++*${runs} == 1) ${first.join(' ')}`, `else if (!${shape}.is_empty()) ${later.join(' ')}`];
  const given = [...partsOf(shape), ...func.params.map((each) => valueOf(kernel, each))];
  return [
    once(primal, [`${host}::check_launch(${qualified(replay)}(${given.join(', ')}), "${func.name}");`]),
    once(companion(printing, 'forward'), companion(module, 'forward')),
    companion(module, 'reverse'),
  ];
}

/** The statements that tell a loop which finds a root what a launch takes besides its arrays. Padding may hold anything. */
function noting({ func, arrays }: LaunchedKernel, { host, shape }: Names): string[] {
  const notes = func.params.flatMap(({ name, value, passing }) => {
    const own = arrays.filter(({ variable, isGlobal }) => variable === name && !isGlobal);
    const type = passing === 'copy' ? pointee(value) : value.type;
    if (isFloat(type) && sizeOf(type) >= 4) return `${host}::noted(${name});`;
    const runs: [start: number, end: number][] = [];
    for (const { type: part, offset } of leavesOf(type)) {
      const last = runs.at(-1);
      if (part.kind === 'pointer' && own.some(({ held }) => (held?.offset ?? 0) === offset)) continue;
      if (last?.[1] === offset) last[1] += sizeOf(part);
      else runs.push([offset, offset + sizeOf(part)]);
    }
    return runs.map(([start, end]) => `${host}::note_bytes((const char*)&${name} + ${start}, ${end - start});`);
  });
  return [`${host}::note_bytes(&${shape}, sizeof ${shape});`, ...notes].map((line) => `  ${line}`);
}

function bodyOf(kernel: DifferentiatedKernel, unit: Unit, names: Names, hasRoots: boolean): string[] {
  const { func } = kernel;
  const { host, shape } = names;
  const types = func.params.map((each) => declareParameter({ ...each, restrict: false }, '', unit).trim());
  const instance = func.template ? `<${func.template.arguments.join(', ')}>` : '';
  const actions = actionsOf(kernel, names).map((lines) =>
    lines ? ['      [=] {', ...lines.flatMap((line) => wrapCode(line, 8)), '      }'] : ['      nullptr'],
  );
  const last = [...actions, tracing(kernel, names), gathering(kernel, names)].flatMap(
    (lines) => lines?.join('\n') ?? [],
  );
  const cells = func.params.flatMap((each) => (isActiveNumber(kernel, each) ? `${each.name}.cell` : []));
  const arrays = kernel.arrays.map((array) => argumentOf(array, kernel, host));
  return [
    `  namespace ${host} = ${HOST};`,
    ...wrapCode(`void (*${names.kernel})(${types.join(', ')}) = ${qualified(func)}${instance};`, 2),
    ...(inRole(kernel, 'replay') ? [`  const auto ${names.runs} = std::make_shared<size_t>(0);`] : []),
    ...(hasRoots ? noting(kernel, names) : []),
    `  ${host}::launch(`,
    `      "${func.name}", ${shape},`,
    `      {${arrays.join(',\n       ')}},`,
    `      {${cells.join(', ')}},`,
    `${last.join(',\n')});`,
  ];
}

/** The declarations of a kernel's launcher. The instances of a template repeat the first. */
export function printLauncher(kernel: DifferentiatedKernel, hasRoots: boolean): string[] {
  const { func, launcher } = kernel;
  const unit = createUnit(kernel.module);
  const taken = createNames((name) => func.params.some((each) => each.name === name));
  const names = {
    host: taken.claim('host'),
    shape: taken.claim('shape'),
    kernel: taken.claim('kernel'),
    probe: taken.claim('probe'),
    workspace: taken.claim('workspace'),
    runs: taken.claim('runs'),
  };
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
  const body = bodyOf(kernel, unit, names, hasRoots);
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
