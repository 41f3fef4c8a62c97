import { describeCompanion, stringLiteral, wrapCode } from '@kerngrad/codegen';
import { at, functionById, invariant, sharedBytesParameter, type Func } from '@kerngrad/ir';
import { createNames } from '../text/names';
import { placeSharedCopies, sharedBytesFunction } from './dynamic-shared';
import { printFunction, type PrintedFunction, type PrintedParameter } from './function';
import { shortHash } from './hash';
import { guarded } from './support';
import { tapeBytesFunction } from './tape-bytes';
import { dependentFalse, genericDeclaration, templateParameters } from './templates';
import type { Unit } from './unit';

const HOST_COMPILER = '#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)';

export const definition = (head: string, parameters: readonly string[], body: readonly string[]): string =>
  [...wrapCode(`${head}(${parameters.join(', ')}) {`, 0), ...body, '}'].join('\n');

/** C++ allows default arguments only where every later parameter has one too. */
function withDefaults(parameters: readonly PrintedParameter[], declarations: readonly string[]): string[] {
  const defaults = parameters.map(({ parameter }) =>
    parameter.shadow || parameter.pack ? undefined : parameter.defaultArgument,
  );
  const lastRequired = defaults.lastIndexOf(undefined);
  return declarations.map((text, i) => (i > lastRequired ? `${text} = ${defaults[i]}` : text));
}

export function boundsOf({ launchBounds, registers }: Func, unit: Unit): string {
  if (launchBounds?.length) {
    unit.use('launch_bounds');
    return ` KERNGRAD_LAUNCH_BOUNDS(${at(launchBounds, 0)})`;
  }
  if (registers === undefined) return '';
  unit.use('registers');
  return ` KERNGRAD_REGISTERS(${registers})`;
}

/** A unit may use only some of the functions that are its own, and compilers warn of the others. */
export const INTERNAL = '[[maybe_unused]] static ';

/** What a function that comes with a companion starts with. An explicit specialisation takes its template's. */
export const storageOf = ({ linkage }: Func): string => (linkage === 'internal' ? INTERNAL : '');

interface Launch {
  /** The `template <...>` line, if any. */
  readonly heading: readonly string[];
  readonly kernel: string;
  readonly declarations: readonly string[];
  readonly bytes: string;
}

function launcher({ func, parameters }: PrintedFunction, launch: Launch, unit: Unit): string {
  const helper = func.syncsGrid ? 'launch_cooperative' : 'launch';
  unit.use(helper);
  const taken = parameters.map(({ name }) => name);
  const names = createNames((name) => taken.includes(name) || unit.reserved.has(name));
  // A parameter with the kernel's own name would hide it.
  const other = taken.includes(func.name) ? names.claim(func.name) : func.name;
  const renamed = (text: string) => text.replace(/\w+/g, (word) => (word === func.name ? other : word));
  const given = taken.map(renamed);
  const [grid, block, stream] = ['grid', 'block', 'stream'].map((hint) => names.claim(hint));
  const call = `return ::kerngrad::${helper}(${[launch.kernel, grid, block, launch.bytes, stream, ...given].join(', ')});`;
  const declarations = [`dim3 ${grid}`, `dim3 ${block}`, `cudaStream_t ${stream}`, ...launch.declarations.map(renamed)];
  const text = definition(`${storageOf(func)}inline cudaError_t ${func.name}_launch`, declarations, wrapCode(call, 2));
  return [HOST_COMPILER, ...launch.heading, text, '#endif'].join('\n');
}

function purposeOf({ parameter, name }: PrintedParameter, func: Func): string | undefined {
  if (parameter.tape === 'buffer') return 'scratch memory on the device, aligned as cudaMalloc does';
  if (parameter.tape) return `its size, from ${func.name}_tape_bytes; a tape that is too small traps`;
  if (parameter !== sharedBytesParameter(func)) return undefined;
  return `the primal's dynamic shared memory; launch with ${func.name}_shared_bytes(${name})`;
}

/** The top-level declarations of one public companion, in order. Instances of a template repeat the shared ones. */
export function printCompanion(func: Func, unit: Unit): string[] {
  const { companion } = func;
  invariant(companion, 'not a companion');
  const primal = functionById(unit.module, companion.primal);
  const printed = printFunction(placeSharedCopies(func), true, unit);
  const { parameters, result } = printed;
  const isKernel = func.kind === 'kernel';

  const sharedBytes = parameters.find(({ parameter }) => parameter === sharedBytesParameter(func));
  const bytes = sharedBytes ? `${func.name}_shared_bytes(${sharedBytes.name})` : '0';
  if (sharedBytes) unit.use('require_dynamic_shared');
  const check = sharedBytes ? wrapCode(`kerngrad::require_dynamic_shared(${bytes}, "${func.name}");`, 2) : [];
  const before = [...(sharedBytes ? [sharedBytesFunction(func, unit)] : []), ...tapeBytesFunction(func, unit)];

  const bounds = boundsOf(func, unit);
  const head = (returns: string, attributes: string) =>
    isKernel ? `__global__ void${attributes} ${func.name}` : `__device__ inline ${returns} ${func.name}`;
  const comment = describeCompanion(
    parameters.map((each) => ({ ...each, purpose: purposeOf(each, func) })),
    companion,
    primal,
  );
  const concrete = parameters.map(({ declaration }) => declaration);
  if (func.awaitsEarlierGrids) unit.use('await_earlier_grids');
  const wait = func.awaitsEarlierGrids ? ['  kerngrad::await_earlier_grids();'] : [];
  const body = [...wait, ...check, ...printed.body];

  const template = func.template ?? primal.template;
  if (!template) {
    const declarations = withDefaults(parameters, concrete);
    const linkage = isKernel && func.linkage === 'C' ? 'extern "C" ' : storageOf(func);
    const text = [...comment, definition(linkage + head(result, bounds), declarations, body)].join('\n');
    const launch = { heading: [], kernel: func.name, declarations, bytes };
    return [...before, text, ...(isKernel ? [launcher(printed, launch, unit)] : [])];
  }

  const generics = templateParameters(template.parameters);
  const heading = [`template <${generics.map(({ declaration }) => declaration).join(', ')}>`];
  const declarations = withDefaults(
    parameters,
    parameters.map((each) => genericDeclaration(each, primal, unit)),
  );
  const returns =
    result === 'void' || /\b(auto|decltype)\b/.test(template.genericResult) ? result : template.genericResult;
  const qualified = [...primal.namespace.filter(Boolean), primal.name].join('::');
  const advice = `this instance of ${func.name} was not generated: add --kernel '${qualified}<ARGUMENTS>'`;
  const refusal = wrapCode(`static_assert(${dependentFalse(at(generics, 0))}, ${stringLiteral(advice)});`, 2);
  const kernel = `${func.name}<${generics.map(({ name, isPack }) => (isPack ? `${name}...` : name)).join(', ')}>`;
  const primary = [
    [...heading, definition(storageOf(func) + head(returns, ''), declarations, refusal)].join('\n'),
    ...(isKernel ? [launcher(printed, { heading, kernel, declarations, bytes }, unit)] : []),
  ].join('\n\n');
  const instance = definition(`${head(result, bounds)}<${template.arguments.join(', ')}>`, concrete, body);
  return [
    ...before,
    guarded(`HAS_${func.name}_${shortHash(qualified + primary)}`, primary),
    [...comment, 'template <>', instance].join('\n'),
  ];
}
