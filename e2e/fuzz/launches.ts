import type { Mode } from '@kerngrad/ir';
import { RECORD_LENGTH, marksIn, type Launch, type Unit } from './executor';
import type { Kernel } from './generate/kernel';
import { MAX_THREADS, MEMORY_LENGTH, type RealParameter } from './generate/parameters';
import { createDice } from './generate/tree';
import type { Trial } from './trial';

function randomArray(seed: number): Float64Array {
  const dice = createDice(seed);
  return Float64Array.from({ length: MEMORY_LENGTH }, () => Math.fround(dice.roll() / 2 ** 31 - 1));
}

/** What every program starts from. The adjoints of inputs start as noise too, since they must be added to. */
export const VALUES = randomArray(1);
export const TANGENTS = randomArray(2);
export const SEEDS = randomArray(3);

export const MARKS = Int32Array.from({ length: MAX_THREADS }, (_, i) => (5 * i + 3) % 8);

const INDICES = [...VALUES.keys()];

export const indicesOf = ({ offset, length }: RealParameter): number[] => INDICES.slice(offset, offset + length);

/** Where in memory the parameter has derivatives. */
export function activeIndices({ wrt, of }: Kernel, parameter: RealParameter): number[] {
  if (wrt.includes(`${parameter.name}.u`)) return indicesOf(parameter).filter((_, i) => i % 2 === 0);
  return [...wrt, ...of].includes(parameter.name) ? indicesOf(parameter) : [];
}

function newRecord(): Float64Array {
  const memory = new Float64Array(RECORD_LENGTH);
  marksIn(memory).set(MARKS);
  return memory;
}

export const inNamespace = (name: string, kernel: Kernel, real: string = kernel.real): string =>
  `namespace ${name} {\ntypedef ${real} real;\n${kernel.source.replace(/real(?=\d)/g, real)}\n}\n`;

/** The name by which the compiler is asked for the program's kernel. */
export const entryOf = (name: string, { isTemplate, real }: Kernel): string =>
  `${name}::kernel${isTemplate ? `<${real}>` : ''}`;

const argument = ({ type, offset }: RealParameter, start = 0) =>
  type === 'real'
    ? `((real*)record)[${start + offset}]`
    : `(${type.replace('const ', '')})((real*)memory + ${start + offset})`;

const instance = ({ isTemplate }: Kernel, target: string) => (isTemplate ? `${target}<real>` : target);

function launchStatement(name: string, kernel: Kernel, target: string, bytes: string, reals: string[], order: string) {
  const shape = [kernel.grid, kernel.block].map((extent) => `dim3(${extent.join(', ')})`);
  const callee = kernel.isDeviceFunction ? `call_${target}` : instance(kernel, target);
  const args = [order, callee, ...shape, bytes, ...kernel.integers.map((each) => each.argument), ...reals];
  const globals = kernel.reals.filter(({ isGlobal }) => isGlobal);
  return [
    `using namespace ${name};`,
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

export const companionName = (mode: Mode): string => (mode === 'forward' ? 'kernel_d' : 'kernel_b');

/** Runs the source itself on dual numbers, which lie in memory as pairs of a value and a tangent. */
export function oracleUnit(name: string, { kernel }: Trial): Unit {
  const memory = newRecord();
  for (const parameter of kernel.reals) {
    for (const i of indicesOf(parameter)) memory[2 * i] = VALUES[i] ?? 0;
    for (const i of activeIndices(kernel, parameter)) memory[2 * i + 1] = TANGENTS[i] ?? 0;
  }
  const reals = kernel.reals.flatMap((parameter) => (parameter.isGlobal ? [] : argument(parameter)));
  const statement = [
    `near_a_jump = false, largest = 1, is_single = ${kernel.real === 'float'};`,
    launchStatement(name, kernel, 'kernel', String(16 * kernel.sharedLength), reals, 'ascending'),
    `memory[${2 * MEMORY_LENGTH}] = near_a_jump, memory[${2 * MEMORY_LENGTH + 1}] = largest;`,
  ].join(' ');
  return {
    code: inNamespace(name, kernel, 'Dual') + caller(name, kernel, 'kernel'),
    launches: [{ statement, memory }],
  };
}

/** A companion's values and then its shadows, in the program's own type. */
export const realsIn = ({ real }: Kernel, memory: Float64Array): Float32Array | Float64Array =>
  real === 'float' ? new Float32Array(memory.buffer, memory.byteOffset, 2 * MEMORY_LENGTH) : memory;

/** Calls a companion by the documented convention, and not by what the compiler says its parameters are. */
export function companionLaunch(
  name: string,
  { kernel, variant }: Trial,
  mode: Mode,
  order: 'ascending' | 'descending',
): Launch {
  const memory = newRecord();
  realsIn(kernel, memory).set(VALUES);
  realsIn(kernel, memory).set(mode === 'forward' ? TANGENTS : SEEDS, MEMORY_LENGTH);
  const reals = kernel.reals.flatMap((parameter) => {
    const shadow: RealParameter =
      parameter.type === 'real' && mode === 'reverse' ? { ...parameter, type: 'real*' } : parameter;
    const shadows = activeIndices(kernel, parameter).length > 0 ? [argument(shadow, MEMORY_LENGTH)] : [];
    return parameter.isGlobal ? shadows : [argument(parameter), ...shadows];
  });
  const target = companionName(mode);
  const bytes = (kernel.real === 'float' ? 4 : 8) * kernel.sharedLength;
  if (bytes > 0) reals.push(String(bytes));
  if (mode === 'reverse' && variant.tape) reals.push('tape', 'tape_bytes');
  const dynamic = bytes ? `${target}_shared_bytes(${bytes})` : '0';
  return { memory, statement: launchStatement(name, kernel, target, dynamic, reals, order) };
}
