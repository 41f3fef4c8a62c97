import { at } from '@kerngrad/ir';
import type { Device, Launch, Unit } from './executor';
import type { Kernel } from './generate/kernel';
import { isNarrow, type RealParameter } from './generate/parameters';
import { surfaceArgument } from './generate/surfaces';
import { textureArgument } from './generate/textures';
import { isActive, type Inputs } from './inputs';
import {
  NOTES_OFFSET,
  PLANES_OFFSET,
  isWidened,
  newRecord,
  pack,
  planeIn,
  planeLength,
  type PlaneKind,
} from './memory';
import { ORACLE_PLANES } from './oracle';
import type { Trial } from './trial';
import type { Variant } from './variant';

export type Derivative = 'primal' | 'tangent' | 'adjoint' | 'second' | 'pullback';

const DERIVATIVES = { forward: 'tangent', reverse: 'adjoint', pullback: 'pullback' } as const;

export const derivativesOf = ({ modes, order, runsPrimal }: Variant): Derivative[] => [
  ...(runsPrimal ? (['primal'] as const) : []),
  ...modes.map((mode) => DERIVATIVES[mode]),
  ...(order ? (['second'] as const) : []),
];

/** What each plane of a companion's record holds. */
export const PLANE_KINDS: Record<Derivative, (variant: Variant) => PlaneKind[]> = {
  primal: () => ['value'],
  tangent: ({ width }) => (width ? ['value', 'tangent', 'tangent'] : ['value', 'tangent']),
  adjoint: ({ width }) => (width ? ['value', 'adjoint', 'adjoint'] : ['value', 'adjoint']),
  second: () => ['value', 'tangent', 'adjoint', 'adjoint'],
  pullback: () => ['value', 'seed', 'gradient'],
};

/** What a source's words for its types stand for. */
interface Spelling {
  readonly real: string;
  readonly narrow: string;
  readonly narrow2float: string;
  readonly float2narrow: string;
}

const NARROW_TYPES = {
  __half: { header: 'cuda_fp16.h', narrow2float: '__half2float', float2narrow: '__float2half' },
  __nv_bfloat16: { header: 'cuda_bf16.h', narrow2float: '__bfloat162float', float2narrow: '__float2bfloat16' },
};

const FOR_THE_ORACLE: Spelling = { real: 'Traced', narrow: 'Traced', narrow2float: 'Traced', float2narrow: 'Traced' };

function spelled(name: string, { source, reals }: Kernel, spelling: Spelling): string {
  const text = source
    .replaceAll('IS_ORACLE', String(Number(spelling === FOR_THE_ORACLE)))
    .replaceAll('IMAGE', spelling === FOR_THE_ORACLE ? 'const real*' : 'cudaTextureObject_t')
    .replaceAll('CANVAS', spelling === FOR_THE_ORACLE ? 'real*' : 'cudaSurfaceObject_t')
    .replaceAll('narrow2float', spelling.narrow2float)
    .replaceAll('float2narrow', spelling.float2narrow)
    .replace(/real(?=\d)/g, spelling.real);
  const narrow = reals.some(isNarrow) ? `typedef ${spelling.narrow} narrow;\n` : '';
  const eigen = source.includes('Eigen::') ? '#include <Eigen/Dense>\n' : '';
  return `${eigen}namespace ${name} {\ntypedef ${spelling.real} real;\n${narrow}${text}\n}\n`;
}

const syncsGrid = ({ source }: Kernel) => source.includes('this_grid');

/** A program as the compiler is given it. */
export function inNamespace(name: string, kernel: Kernel): string {
  const { header, ...conversions } = NARROW_TYPES[kernel.narrow];
  const needed = {
    [header]: kernel.reals.some(isNarrow),
    'mma.h': kernel.source.includes('wmma'),
    'cuda/atomic': kernel.source.includes('cuda::'),
    'cooperative_groups.h': syncsGrid(kernel),
  };
  const include = Object.entries(needed)
    .flatMap(([path, isNeeded]) => (isNeeded ? `#include <${path}>\n` : []))
    .join('');
  return include + spelled(name, kernel, { real: kernel.real, narrow: kernel.narrow, ...conversions });
}

/** The name by which the compiler is asked for the program's kernel. */
export const entryOf = (name: string, { isTemplate, real }: Kernel): string =>
  `${name}::kernel${isTemplate ? `<${real}>` : ''}`;

/** The adjoint of a value is a pointer. */
function typeOf(kernel: Kernel, parameter: RealParameter, kind: PlaneKind): string {
  const isPlainSum = isWidened(kernel, parameter, kind) || (kind === 'adjoint' && parameter.type === 'real');
  return isPlainSum ? 'real*' : parameter.type.replace('const ', '');
}

export function argument(kernel: Kernel, parameter: RealParameter, plane = 0, kind: PlaneKind = 'value'): string {
  const address = `memory + ${PLANES_OFFSET + plane * planeLength(kernel) + parameter.offset}`;
  if (parameter.type === 'IMAGE' && kernel.sampling) return textureArgument(kernel.sampling, address);
  if (parameter.type === 'CANVAS' && kernel.canvas) return surfaceArgument(kernel.canvas, address, plane > 0);
  const type = typeOf(kernel, parameter, kind);
  return type === 'real' ? `value_at<real>(${address})` : `(${type})(${address})`;
}

export const instance = ({ isTemplate }: Kernel, target: string) => (isTemplate ? `${target}<real>` : target);

function launchStatement(name: string, kernel: Kernel, target: string, bytes: string, reals: string[]) {
  const shape = [kernel.grid, kernel.block].map((extent) => `dim3(${extent.join(', ')})`);
  const callee = kernel.isDeviceFunction ? `call_${target}` : instance(kernel, target);
  const args = [callee, ...shape, bytes, ...kernel.integers.map((each) => each.argument), ...reals];
  return withGlobals(name, kernel, `LAUNCH${syncsGrid(kernel) ? '_COOPERATIVE' : ''}(${args.join(', ')});`);
}

/** A statement in the program's namespace, with the globals set from the record before it, and read back after. */
export function withGlobals(name: string, kernel: Kernel, statement: string): string {
  const globals = kernel.reals.filter(({ isGlobal }) => isGlobal);
  return [
    `using namespace ${name}; races::is_lenient = ${kernel.storesAlike};`,
    ...globals.map((each) => `copy(ADDRESS_OF(${each.name}), ${argument(kernel, each)}, sizeof ${each.name});`),
    statement,
    ...globals.map((each) => `copy(${argument(kernel, each)}, ADDRESS_OF(${each.name}), sizeof ${each.name});`),
  ].join(' ');
}

/** What a launch of `target` needs besides: a kernel that calls it, if it is a device function. */
export const caller = (name: string, kernel: Kernel, target: string): string =>
  kernel.isDeviceFunction
    ? `namespace ${name} { template <class... A> __global__ void call_${target}(A... args) { ${instance(kernel, target)}(args...); } }\n`
    : '';

const SUFFIXES = { primal: '', tangent: '_d', adjoint: '_b', second: '_b_d', pullback: '_backward' };

export const companionName = (derivative: Derivative, { width }: Variant): string =>
  `kernel${SUFFIXES[derivative]}${width ? `_w${width}` : ''}`;

/** Runs the source itself on traced numbers. */
export function oracleUnit(name: string, { kernel, variant }: Trial, inputs: Inputs, device: Device): Unit {
  const memory = newRecord(kernel, ORACLE_PLANES.length);
  [inputs.values, ...inputs.tangents].forEach((plane, i) => planeIn(kernel, memory, i).set(plane));
  const reals = kernel.reals.flatMap((parameter) => (parameter.isGlobal ? [] : argument(kernel, parameter)));
  const isSecondOrder = variant.order === 2;
  const task = [kernel.real === 'float', device === 'gpu', isSecondOrder || variant.width === 2, isSecondOrder];
  const planes = `memory + ${PLANES_OFFSET}, ${planeLength(kernel)}`;
  const statement = [
    `oracle::begin({${task.join(', ')}}, ${planes});`,
    launchStatement(name, kernel, 'kernel', `sizeof(real) * ${kernel.sharedLength}`, reals),
    `oracle::finish(${planes}, memory + ${NOTES_OFFSET});`,
  ].join(' ');
  return {
    code: spelled(name, kernel, FOR_THE_ORACLE) + caller(name, kernel, 'kernel'),
    launches: [{ statement, memory, order: 'ascending' }],
  };
}

/** The arguments that follow an active parameter. */
function shadowsOf({ kernel, variant }: Trial, parameter: RealParameter, derivative: Derivative): string[] {
  const kinds = PLANE_KINDS[derivative](variant);
  const shadows = kinds.map((kind, plane) => argument(kernel, parameter, plane, kind)).slice(1);
  if (!variant.width || derivative === 'primal') return shadows;
  return [`kerngrad::Pack<${typeOf(kernel, parameter, at(kinds, 1))}, 2>{{${shadows.join(', ')}}}`];
}

/** Calls a companion by the documented convention, and not by what the compiler says its parameters are. */
export function companionLaunch(
  name: string,
  trial: Trial,
  inputs: Inputs,
  derivative: Exclude<Derivative, 'pullback'>,
): Omit<Launch, 'order'> {
  const { kernel, variant } = trial;
  const { values, tangents, seeds } = inputs;
  const shadows = { primal: [], tangent: tangents, adjoint: seeds, second: [tangents[1], ...seeds] }[derivative];
  const memory = pack(kernel, PLANE_KINDS[derivative](variant), [values, ...shadows]);
  const reals = kernel.reals.flatMap((parameter) => [
    ...(parameter.isGlobal ? [] : [argument(kernel, parameter)]),
    ...(isActive(kernel, parameter) ? shadowsOf(trial, parameter, derivative) : []),
  ]);
  const target = companionName(derivative, variant);
  const bytes = `sizeof(real) * ${kernel.sharedLength}`;
  if (kernel.sharedLength > 0) reals.push(bytes);
  if (derivative !== 'tangent' && variant.tape) reals.push('tape', 'tape_bytes');
  const dynamic = kernel.sharedLength > 0 ? `${target}_shared_bytes(${bytes})` : '0';
  return { memory, statement: launchStatement(name, kernel, target, dynamic, reals) };
}
