import { at } from '@kerngrad/ir';
import type { Device, Launch, Unit } from './executor';
import type { Kernel } from './generate/kernel';
import { MEMORY_LENGTH, type RealParameter } from './generate/parameters';
import {
  NOTES_OFFSET,
  PLANES,
  SEEDS,
  VALUES,
  activeIndices,
  indicesOf,
  newRecord,
  planeIn,
  tangentsOf,
} from './memory';
import type { Trial } from './trial';
import type { Variant } from './variant';

export type Derivative = 'tangent' | 'adjoint' | 'second';

export const derivativesOf = ({ modes, order }: Variant): Derivative[] => [
  ...modes.map((mode) => (mode === 'forward' ? 'tangent' : 'adjoint')),
  ...(order ? (['second'] as const) : []),
];

export const inNamespace = (name: string, kernel: Kernel, real: string = kernel.real): string =>
  `namespace ${name} {\ntypedef ${real} real;\n${kernel.source.replace(/real(?=\d)/g, real)}\n}\n`;

/** The name by which the compiler is asked for the program's kernel. */
export const entryOf = (name: string, { isTemplate, real }: Kernel): string =>
  `${name}::kernel${isTemplate ? `<${real}>` : ''}`;

function argument({ type, offset }: RealParameter, plane = 0): string {
  const index = plane * MEMORY_LENGTH + offset;
  return type === 'real' ? `((real*)record)[${index}]` : `(${type.replace('const ', '')})((real*)memory + ${index})`;
}

const instance = ({ isTemplate }: Kernel, target: string) => (isTemplate ? `${target}<real>` : target);

function launchStatement(name: string, kernel: Kernel, target: string, bytes: string, reals: string[], order: string) {
  const shape = [kernel.grid, kernel.block].map((extent) => `dim3(${extent.join(', ')})`);
  const callee = kernel.isDeviceFunction ? `call_${target}` : instance(kernel, target);
  const args = [order, callee, ...shape, bytes, ...kernel.integers.map((each) => each.argument), ...reals];
  const globals = kernel.reals.filter(({ isGlobal }) => isGlobal);
  return [
    `using namespace ${name}; races::is_lenient = ${kernel.storesAlike};`,
    ...globals.map((each) => `copy(ADDRESS_OF(${each.name}), ${argument(each)}, sizeof ${each.name});`),
    `LAUNCH(${args.join(', ')});`,
    ...globals.map((each) => `copy(${argument(each)}, ADDRESS_OF(${each.name}), sizeof ${each.name});`),
  ].join(' ');
}

/** What a launch of `target` needs besides: a kernel that calls it, if it is a device function. */
export const caller = (name: string, kernel: Kernel, target: string): string =>
  kernel.isDeviceFunction
    ? `namespace ${name} { template <class... A> __global__ void call_${target}(A... args) { ${instance(kernel, target)}(args...); } }\n`
    : '';

const SUFFIXES = { tangent: '_d', adjoint: '_b', second: '_b_d' };

export const companionName = (derivative: Derivative, { width }: Variant): string =>
  `kernel${SUFFIXES[derivative]}${width ? `_w${width}` : ''}`;

/** Runs the source itself on dual numbers. */
export function oracleUnit(name: string, trial: Trial, device: Device): Unit {
  const [{ kernel, variant }, memory, tangents] = [trial, newRecord(), tangentsOf(trial)];
  for (const parameter of kernel.reals) {
    for (const i of indicesOf(parameter)) memory[PLANES * i] = VALUES[i] ?? 0;
    for (const i of activeIndices(kernel, parameter))
      tangents.forEach((plane, direction) => (memory[PLANES * i + 1 + direction] = plane[i] ?? 0));
  }
  const reals = kernel.reals.flatMap((parameter) => (parameter.isGlobal ? [] : argument(parameter)));
  const statement = [
    `near_a_jump = false, largest = 1, loudest = coin = 0, is_single = ${kernel.real === 'float'}, is_second_order = ${variant.order === 2};`,
    `rounds_otherwise = ${device === 'gpu'};`,
    launchStatement(name, kernel, 'kernel', `sizeof(real) * ${kernel.sharedLength}`, reals, 'ascending'),
    `memory[${NOTES_OFFSET}] = near_a_jump, memory[${NOTES_OFFSET + 1}] = largest, memory[${NOTES_OFFSET + 2}] = loudest;`,
  ].join(' ');
  return {
    code: inNamespace(name, kernel, 'Dual') + caller(name, kernel, 'kernel'),
    launches: [{ statement, memory }],
  };
}

/** The arguments that follow an active parameter. The adjoint of a value is a pointer. */
function shadowsOf(parameter: RealParameter, derivative: Derivative, { width }: Variant): string[] {
  const adjoint: RealParameter = parameter.type === 'real' ? { ...parameter, type: 'real*' } : parameter;
  if (derivative === 'second') return [argument(parameter, 1), argument(adjoint, 2), argument(adjoint, 3)];
  const shadow = derivative === 'tangent' ? parameter : adjoint;
  const pack = `kerngrad::Pack<${shadow.type.replace('const ', '')}, 2>{{${argument(shadow, 1)}, ${argument(shadow, 2)}}}`;
  return [width ? pack : argument(shadow, 1)];
}

/** Calls a companion by the documented convention, and not by what the compiler says its parameters are. */
export function companionLaunch(
  name: string,
  trial: Trial,
  derivative: Derivative,
  order: 'ascending' | 'descending',
): Launch {
  const [{ kernel, variant }, memory, tangents] = [trial, newRecord(), tangentsOf(trial)];
  const shadows = { tangent: tangents, adjoint: SEEDS, second: [at(tangents, 0), ...SEEDS] }[derivative];
  [VALUES, ...shadows].forEach((plane, i) => planeIn(kernel, memory, i).set(plane));
  const reals = kernel.reals.flatMap((parameter) => [
    ...(parameter.isGlobal ? [] : [argument(parameter)]),
    ...(activeIndices(kernel, parameter).length > 0 ? shadowsOf(parameter, derivative, variant) : []),
  ]);
  const target = companionName(derivative, variant);
  const bytes = `sizeof(real) * ${kernel.sharedLength}`;
  if (kernel.sharedLength > 0) reals.push(bytes);
  if (derivative !== 'tangent' && variant.tape) reals.push('tape', 'tape_bytes');
  const dynamic = kernel.sharedLength > 0 ? `${target}_shared_bytes(${bytes})` : '0';
  return { memory, statement: launchStatement(name, kernel, target, dynamic, reals, order) };
}
