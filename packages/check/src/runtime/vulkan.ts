// Vulkan, with the SPIR-V that `kerngrad spirv` writes.
import { CompileError, at, invariant, usageError } from '@kerngrad/ir';
import { dispatchesOf, isWgsl, launchUniform, readArguments, sharedBytesOf, trapMessage } from '@kerngrad/webgpu';
import type { WgslKernel } from '@kerngrad/webgpu';
import { errorsIn } from '../run/build';
import type { RunnerKind } from '../run/runner';
import { RunFailure, Server, words } from '../run/server';
import type { TempFolder } from '../run/temp-folder';
import { EMPTY_CACHE } from './empty-cache';
import type { KernelBuffer, KernelLaunch, Runtime } from './runtime';
import { loadNaga, toSpirv } from './spirv';
import host from './vulkan_host.h';
import { COMPILE_SECONDS, DRIVERS, argumentsOf } from './webgpu';

/** What the host program says of its device. */
interface Device {
  readonly name: string;
  readonly isCpu: boolean;
  readonly subgroups: boolean;
  readonly floatAtomics: boolean;
  readonly threads: number;
  readonly block: readonly number[];
  readonly sharedBytes: number;
  readonly buffers: number;
  readonly bufferBytes: number;
}

/** Every device allows this many blocks along each axis. */
const MAX_DISPATCH = 65535;

const sized = (bytes: Uint8Array) => [words([bytes.length]), bytes];

async function findDevice(tempFolder: TempFolder, kind: RunnerKind | undefined) {
  const executable = tempFolder.freshPath('vulkan');
  const source = tempFolder.write(`${executable}.cpp`, host);
  const built = await tempFolder.run(process.env['CXX'] || 'g++', [
    '-std=c++17',
    '-w',
    source,
    '-o',
    executable,
    '-lvulkan',
  ]);
  if (!built.ok)
    usageError(
      `cannot build a program that uses Vulkan: ${errorsIn(built.output)[0]}`,
      'On Debian and Ubuntu, install g++ and libvulkan-dev.',
    );
  const found = await tempFolder.run(executable, [kind ?? 'any', 'describe']);
  const description = /^\{.*\}$/m.exec(found.output)?.[0];
  if (!found.ok || !description) usageError(`Vulkan 1.1 finds no ${kind?.toUpperCase() ?? 'device'}`, DRIVERS);
  const device: Device = JSON.parse(description);
  if (!device.floatAtomics)
    usageError(
      `${device.name} cannot add floats atomically`,
      'Use --target wgsl, whose output kerngrad spirv translates too.',
    );
  return { executable, device };
}

/** Vulkan itself tests nothing. */
function checkLimits(
  device: Device,
  kernel: WgslKernel,
  { shape: { block, sharedBytes }, buffers }: KernelLaunch,
): void {
  const needs = [
    ['threads in a block', block[0] * block[1] * block[2], device.threads],
    ...block.map((extent, axis) => ['threads along one axis', extent, at(device.block, axis)] as const),
    ['bytes of shared memory', sharedBytesOf(kernel, sharedBytes), device.sharedBytes],
    ['buffers', kernel.arguments.filter(({ binding }) => binding !== undefined).length, device.buffers],
    ...buffers.map(({ contents }) => ['bytes in a buffer', contents.length, device.bufferBytes] as const),
  ] as const;
  for (const [what, needed, limit] of needs)
    if (needed > limit) throw new Error(`${kernel.name} needs ${needed} ${what}, and ${device.name} allows ${limit}`);
}

/** The launch's buffers and the uniforms after them, and what the host is to bind and dispatch. */
function layOut(kernel: WgslKernel, launch: KernelLaunch) {
  const { grid, sharedBytes } = launch.shape;
  const buffers: KernelBuffer[] = [...launch.buffers];
  const add = (contents: Uint8Array) => buffers.push({ contents, wanted: false, refilled: false }) - 1;
  const contents = buffers.map((each) => each.contents);
  const { scalars, merges } = readArguments(kernel, argumentsOf(kernel, launch.arguments, contents), sharedBytes);
  for (const pair of Object.entries(merges))
    throw new Error(`${kernel.name} needs ${pair.join(' and ')} to be distinct in WGSL that is translated to SPIR-V`);
  const bindings = kernel.arguments.flatMap(({ binding }, i) => {
    const argument = at(launch.arguments, i);
    return binding === undefined || argument.kind !== 'buffer'
      ? []
      : [[binding, argument.buffer ?? add(new Uint8Array(8))]];
  });
  const dispatches = dispatchesOf(grid, MAX_DISPATCH).map((each) => [
    add(new Uint8Array(launchUniform(grid, each).buffer)),
    ...each.count,
  ]);
  const plan = [add(scalars), bindings.length, ...bindings.flat(), dispatches.length, ...dispatches.flat()];
  return { buffers, plan };
}

function emptyingFor({ bufferBytes }: Device): Uint8Array[] {
  const { code, entryPoint, binding, blocks, bytes } = EMPTY_CACHE;
  const spirv = toSpirv(code, { entryPoint, block: [1, 1, 1], sharedBytes: 0, subgroups: false });
  return [...[spirv, Buffer.from(entryPoint)].flatMap(sized), words([binding, blocks, Math.min(bytes, bufferBytes)])];
}

export async function openVulkan(tempFolder: TempFolder, kind: RunnerKind | undefined): Promise<Runtime> {
  loadNaga();
  const { executable, device } = await findDevice(tempFolder, kind);
  const server = new Server(tempFolder, executable, [kind ?? 'any']);
  let translated = { key: '', modules: new Map<string, Uint8Array>() };

  function spirvFor(
    code: string,
    { entryPoint }: WgslKernel,
    { block, sharedBytes }: KernelLaunch['shape'],
  ): Uint8Array {
    const key = [...block, sharedBytes, code].join();
    const { modules } = (translated = key === translated.key ? translated : { key, modules: new Map() });
    const spirv =
      modules.get(entryPoint) ?? toSpirv(code, { entryPoint, block, sharedBytes, subgroups: device.subgroups });
    modules.set(entryPoint, spirv);
    return spirv;
  }

  function prepare(code: string, kernel: WgslKernel, launch: KernelLaunch) {
    try {
      checkLimits(device, kernel, launch);
      return { ...layOut(kernel, launch), spirv: spirvFor(code, kernel, launch.shape) };
    } catch (error) {
      throw error instanceof CompileError || !(error instanceof Error)
        ? error
        : new RunFailure('stop', `stops: ${error.message}`);
    }
  }

  return {
    description: `${device.name} (Vulkan)`,
    stop: () => server.stop(),
    async launch(code, launch) {
      const { kernel, repeats, timeoutSeconds } = launch;
      invariant(isWgsl(kernel), 'the kernel is not WGSL');
      const { buffers, plan, spirv } = prepare(code, kernel, launch);
      const request = [
        ...[spirv, Buffer.from(kernel.entryPoint)].flatMap(sized),
        ...(repeats > 0 && !device.isCpu ? emptyingFor(device) : [words([0])]),
        words([repeats, buffers.length]),
        ...buffers.flatMap(({ contents, wanted, refilled }) => [words([wanted, refilled]), ...sized(contents)]),
        words(plan),
      ];
      const sizes = [8 * repeats, ...launch.buffers.map(({ contents, wanted }) => (wanted ? contents.length : 0))];
      const [times, ...left] = await server.ask(request, sizes, timeoutSeconds + COMPILE_SECONDS);
      const status = at(left, -1).readInt32LE();
      if (status < 0) throw new RunFailure('stop', `stops: ${trapMessage(kernel, status)}`);
      return {
        milliseconds: Array.from({ length: repeats }, (_, i) => times?.readDoubleLE(8 * i) ?? NaN),
        buffers: left,
      };
    },
  };
}
