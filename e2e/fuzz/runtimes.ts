// Runs the programs on a runtime that is not CUDA's, by what their manifests say.
import { RunFailure, launchKernel, type KernelArgument, type Runtime } from '@kerngrad/check';
import type { DataArgument } from '@kerngrad/codegen';
import { at, invariant, lookup } from '@kerngrad/ir';
import { TABLE, type Result, type Unit } from './executor';
import { programFor } from './generate/arbitrary';
import { writeKernel } from './generate/kernel';
import { marksIn, planeIn } from './memory';
import { prepareTrials, type Differentiated, type Setting, type Trial, type Verdict } from './trial';
import { variantFor } from './variant';

const TIMEOUT_SECONDS = 60;

/** The program of a number, without what the target would refuse out of hand. One with no tangent runs its primal. */
export function trialOnTarget(number: number, target: string): Trial {
  const variant = variantFor(number);
  return {
    kernel: writeKernel(programFor(number), { onlyKernels: true, onlyFloat: target !== 'opencl' }),
    variant: { ...variant, tape: undefined, runsPrimal: !variant.modes.includes('forward') },
  };
}

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) => new Uint8Array(buffer, byteOffset, byteLength);
const integer = (value: number): KernelArgument => ({ kind: 'value', bytes: bytesOf(Int32Array.of(value)) });

async function launch(
  runtime: Runtime,
  unit: Differentiated,
  { derivative, memory }: Differentiated['launches'][number],
): Promise<Result> {
  const { kernel } = unit.trial;
  const entry = unit.output.manifest.kernels?.find(({ role }) => role === derivative);
  invariant(entry, `the manifest has no ${derivative}`);
  const record = memory.slice();
  const realBytes = kernel.real === 'float' ? 4 : 8;
  const sharedBytes = realBytes * kernel.sharedLength;
  const planes = { primal: 0, tangent: 1, adjoint: derivative === 'second' ? 2 : 1, second: 3 };

  function numbersOf({ variable, of = variable, path: [direction = 0] }: DataArgument, plane: number): Uint8Array {
    const name = of.replace(/^.*::/, '');
    if (name === 'table' || name === 'marks') return bytesOf(name === 'table' ? TABLE.slice() : marksIn(record));
    const parameter = kernel.reals.find((each) => each.name === name);
    invariant(parameter, `the program has no ${name}`);
    const { offset, length } = parameter;
    return bytesOf(planeIn(kernel, record, plane + Number(direction)).subarray(offset, offset + length));
  }

  // Parameters that are one array get one buffer.
  const arrays: Uint8Array[] = [];
  function argumentFor(argument: DataArgument): KernelArgument {
    if (argument.role === 'shared-bytes') return integer(sharedBytes);
    const count = kernel.integers.find(({ declaration }) => declaration === `int ${argument.variable}`);
    if (count) return integer(Number(count.argument));
    const array = numbersOf(argument, planes[argument.role]);
    if (argument.kind === 'value') return { kind: 'value', bytes: array.subarray(0, realBytes) };
    const known = arrays.findIndex(
      ({ buffer, byteOffset }) => buffer === array.buffer && byteOffset === array.byteOffset,
    );
    return { kind: 'buffer', buffer: known < 0 ? arrays.push(array) - 1 : known };
  }
  const given = new Map(
    entry.arguments.flatMap((each) => ('variable' in each ? [[each, argumentFor(each)] as const] : [])),
  );

  try {
    const { buffers } = await launchKernel(runtime, unit.output.code, {
      kernel: entry,
      shape: { grid: kernel.grid, block: kernel.block, sharedBytes },
      buffers: arrays.map((contents) => ({ contents, wanted: true, refilled: false })),
      argumentFor: (argument) => lookup(given, argument),
      repeats: 0,
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    arrays.forEach((array, i) => array.set(at(buffers, i)));
    return record;
  } catch (error) {
    if (!(error instanceof RunFailure)) throw error;
    return { failure: error.kind === 'build' ? 'does not compile' : 'crashes', detail: error.message };
  }
}

/** As `runTrials`, for a setting that has a target. */
export async function runTrialsOn(runtime: Runtime, trials: readonly Trial[], setting: Setting): Promise<Verdict[]> {
  const { oracles, units, verdicts } = prepareTrials(trials, setting);
  const results = new Map<Unit, Result[]>(setting.executor.run(oracles, 'cpu'));
  for (const unit of units) {
    const own: Result[] = [];
    for (const each of unit.launches) own.push(await launch(runtime, unit, each));
    results.set(unit, own);
  }
  return verdicts(results);
}
