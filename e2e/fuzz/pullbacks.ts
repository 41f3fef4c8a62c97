// Calls a program's pullback by the documented convention, and not by what the compiler says its parameters are.
import type { Launch } from './executor';
import type { Kernel } from './generate/kernel';
import { MAX_THREADS, type RealParameter } from './generate/parameters';
import { INPUT_LENGTH } from './generate/scope';
import { hasGradient, type Inputs } from './inputs';
import { PLANE_KINDS, argument, instance, withGlobals } from './launches';
import { NOTES_OFFSET, PLANES_OFFSET, pack, planeLength } from './memory';
import type { Trial } from './trial';

/**
 * Only kernels have pullbacks. And where an output is an input too, the one gradient of the two holds what passes
 * through the output only if that is in `--wrt`.
 */
export function suitedToPullback(kernel: Kernel): Kernel {
  const { source, aliasing, wrt } = kernel;
  return {
    ...kernel,
    source: source.replace('__device__ void kernel(', '__global__ void kernel('),
    isDeviceFunction: false,
    wrt: aliasing ? [...new Set([...wrt, aliasing.output])] : wrt,
  };
}

const lengthOf = ({ type, length }: RealParameter) =>
  type === 'real' ? 1 : type.includes('Pair') ? length / 2 : length;

const INTEGER_LENGTHS: Readonly<Record<string, number>> = { table: INPUT_LENGTH, marks: MAX_THREADS };

export const tookRaisedPath = (record: Float64Array): boolean => record[NOTES_OFFSET] === 1;

export function pullbackLaunch(name: string, { kernel, variant }: Trial, inputs: Inputs): Omit<Launch, 'order'> {
  const blank = new Float64Array(planeLength(kernel));
  const memory = pack(kernel, PLANE_KINDS.pullback(variant), [inputs.values, inputs.seeds[0], blank]);
  const shape = [
    ...[kernel.grid, kernel.block].map((extent) => `dim3(${extent.join(', ')})`),
    `sizeof(real) * ${kernel.sharedLength}`,
  ];
  const given = [
    ...kernel.integers.flatMap((each) => [each.argument, INTEGER_LENGTHS[each.argument] ?? []].flat()),
    ...kernel.reals.flatMap((each) =>
      each.isGlobal ? [] : [argument(kernel, each), ...(each.type === 'real' ? [] : [lengthOf(each)])],
    ),
  ];
  const placed = (kind: 'seed' | 'gradient') => (each: RealParameter) => {
    const home = `memory + ${PLANES_OFFSET + (kind === 'seed' ? 1 : 2) * planeLength(kernel) + each.offset}`;
    const type = each.type.replace(/const |\*/g, '').replace('CANVAS', 'real');
    return `arrays.array<${type}>(${home}, ${lengthOf(each)}, ${variant.isMisaligned === true}, ${kind === 'seed'})`;
  };
  const shadows = [
    ...kernel.reals.filter((each) => kernel.of.includes(each.name)).map(placed('seed')),
    ...kernel.reals.filter((each) => hasGradient(kernel, each)).map(placed('gradient')),
  ];
  const names = shadows.map((_, i) => `shadow${i}`);
  const call = (suffix: string, ...parts: (string | number)[][]) =>
    `${instance(kernel, `kernel_${suffix}`)}(${[shape, ...parts].flat().join(', ')})`;
  const statement = [
    // The race detector watches the memory after the record too.
    `pullbacks::Pieces arrays{(char*)(memory + ${memory.length}), (char*)memory + memory_bytes};`,
    'pullbacks::Pieces buffers{spare, spare + spare_bytes};',
    ...shadows.map((text, i) => `auto* ${names[i]} = ${text};`),
    `const auto saved_bytes = ${call('saved_bytes', given)}, workspace_bytes = ${call('workspace_bytes', given, names)};`,
    'void *saved = buffers.take(saved_bytes), *workspace = buffers.take(workspace_bytes);',
    `pullbacks::succeed(${call('forward', ['nullptr', 'saved', 'saved_bytes'], given)});`,
    `pullbacks::succeed(${call('backward', ['nullptr', 'saved', 'saved_bytes', 'workspace', 'workspace_bytes'], given, names)});`,
    `const double is_raised = ${call('is_raised', given, names)};`,
    `copy(memory + ${NOTES_OFFSET}, &is_raised, sizeof is_raised), arrays.finish(), buffers.finish();`,
  ].join(' ');
  return { memory, statement: withGlobals(name, kernel, statement) };
}
