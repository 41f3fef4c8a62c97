import type { Mode } from '@kerngrad/ir';
import { RECORD_LENGTH, marksIn, type Launch, type Unit } from './executor';
import type { Kernel } from './generate/kernel';
import { MAX_THREADS, MEMORY_LENGTH, type RealParameter } from './generate/parameters';
import { createDice } from './generate/tree';
import type { Trial } from './trial';

function randomArray(seed: number): Float64Array {
  const dice = createDice(seed);
  return Float64Array.from({ length: MEMORY_LENGTH }, () => dice.roll() / 2 ** 31 - 1);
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

export const inNamespace = (name: string, { source }: Kernel, real = 'double'): string =>
  `namespace ${name} {\ntypedef ${real} real;\n${source}\n}\n`;

const argument = ({ type, offset }: RealParameter, base: string) =>
  type === 'real' ? `(${base})[${offset}]` : `(${type.replace('const ', '')})(${base} + ${offset})`;

function launchStatement(name: string, kernel: Kernel, target: string, bytes: string, reals: string[], order: string) {
  const shape = [kernel.grid, kernel.block].map((extent) => `dim3(${extent.join(', ')})`);
  const args = [
    order,
    kernel.isDeviceFunction ? `call_${target}` : target,
    ...shape,
    bytes,
    ...kernel.integers.map((each) => each.argument),
    ...reals,
  ];
  return `using namespace ${name}; LAUNCH(${args.join(', ')});`;
}

/** What a launch of `target` needs besides: a kernel that calls it, if it is a device function. */
export const caller = (name: string, { isDeviceFunction }: Kernel, target: string): string =>
  isDeviceFunction
    ? `namespace ${name} { template <class... A> __global__ void call_${target}(A... args) { ${target}(args...); } }\n`
    : '';

export const companionName = (mode: Mode): string => (mode === 'forward' ? 'kernel_d' : 'kernel_b');

/** Runs the source itself on dual numbers, which lie in memory as pairs of a value and a tangent. */
export function oracleUnit(name: string, { kernel }: Trial): Unit {
  const memory = newRecord();
  for (const parameter of kernel.reals) {
    for (const i of indicesOf(parameter)) memory[2 * i] = VALUES[i] ?? 0;
    for (const i of activeIndices(kernel, parameter)) memory[2 * i + 1] = TANGENTS[i] ?? 0;
  }
  const reals = kernel.reals.map((parameter) => argument(parameter, '(Dual*)memory'));
  const statement = [
    'near_a_jump = false, largest = 1;',
    launchStatement(name, kernel, 'kernel', String(16 * kernel.sharedLength), reals, 'ascending'),
    `memory[${2 * MEMORY_LENGTH}] = near_a_jump, memory[${2 * MEMORY_LENGTH + 1}] = largest;`,
  ].join(' ');
  return {
    code: inNamespace(name, kernel, 'Dual') + caller(name, kernel, 'kernel'),
    launches: [{ statement, memory }],
  };
}

/** Calls a companion by the documented convention, and not by what the compiler says its parameters are. */
export function companionLaunch(
  name: string,
  { kernel, variant }: Trial,
  mode: Mode,
  order: 'ascending' | 'descending',
): Launch {
  const memory = newRecord();
  memory.set(VALUES);
  memory.set(mode === 'forward' ? TANGENTS : SEEDS, MEMORY_LENGTH);
  const reals = kernel.reals.flatMap((parameter) => {
    const shadow: RealParameter =
      parameter.type === 'real' && mode === 'reverse' ? { ...parameter, type: 'real*' } : parameter;
    const shadows = activeIndices(kernel, parameter).length > 0 ? [argument(shadow, `memory + ${MEMORY_LENGTH}`)] : [];
    return [argument(parameter, 'memory'), ...shadows];
  });
  const target = companionName(mode);
  const bytes = 8 * kernel.sharedLength;
  if (bytes > 0) reals.push(String(bytes));
  if (mode === 'reverse' && variant.tape) reals.push('tape', 'tape_bytes');
  return {
    memory,
    statement: launchStatement(name, kernel, target, bytes ? `${target}_shared_bytes(${bytes})` : '0', reals, order),
  };
}
