// WebGPU through Dawn, by way of the function that users launch with.
import { at, invariant, isScalarName, usageError } from '@kerngrad/ir';
import { USAGE, checked, createBuffer, loadKernel, nameOf, readBuffer, requestDevice } from '@kerngrad/webgpu';
import type { Arguments, ArrayArgument, Kernel, PreparedLaunch, WgslKernel } from '@kerngrad/webgpu';
import { codecOf } from '../data/scalars';
import type { RunnerKind } from '../run/runner';
import { RunFailure } from '../run/server';
import type { TempFolder } from '../run/temp-folder';
import { EMPTY_CACHE } from './empty-cache';
import { loadOptional } from './optional';
import type { KernelArgument, KernelLaunch, KernelReply, Runtime } from './runtime';

export const DRIVERS =
  "Install a GPU's driver, or for the CPU conda-forge's mesa-lavapipe, with VK_DRIVER_FILES set to its " +
  'share/vulkan/icd.d/lvp_icd.*.json. The mesa-vulkan-drivers of Debian 12 are too old.';

/** A driver compiles a kernel again for each size of block, and that is not the launch's own time. */
export const COMPILE_SECONDS = 240;

/** Dawn must outlive its devices. */
let dawn: GPU | undefined;

function loadDawn(): GPU {
  const { create } = loadOptional('webgpu', 'runs WGSL on Dawn', '0.6') as { create(flags: string[]): GPU };
  return create(['disable-dawn-features=timestamp_quantization']);
}

const isCpu = ({ adapterInfo }: GPUDevice) => /software|swiftshader/.test(adapterInfo.architecture);

export async function openDevice(kind?: RunnerKind): Promise<GPUDevice> {
  const gpu = (dawn ??= loadDawn());
  const request = (forceFallbackAdapter: boolean) =>
    requestDevice(gpu, { forceFallbackAdapter }).catch(() => undefined);
  // Dawn takes only SwiftShader for a fallback, so lavapipe serves the CPU where it is the only driver.
  const device = (kind === 'cpu' ? await request(true) : undefined) ?? (await request(false));
  if (!device || (kind !== undefined && isCpu(device) !== (kind === 'cpu')))
    usageError(`WebGPU finds no ${kind?.toUpperCase() ?? 'device'}`, DRIVERS);
  return device;
}

/** The arguments as a user would give them. */
export function argumentsOf(
  kernel: WgslKernel,
  given: readonly KernelArgument[],
  buffers: readonly ArrayArgument[],
): Arguments {
  const entries = kernel.arguments.flatMap((entry, i): [string, Arguments[string]][] => {
    const argument = at(given, i);
    if (!('variable' in entry) || entry.role === 'shared-bytes' || argument.kind === 'shared') return [];
    if (argument.kind === 'buffer')
      return [[nameOf(entry), argument.buffer === undefined ? null : at(buffers, argument.buffer)]];
    const { buffer, byteOffset } = argument.bytes;
    invariant(entry.scalar !== undefined && isScalarName(entry.scalar), 'a value is a scalar');
    return [[nameOf(entry), codecOf(entry.scalar).read(new DataView(buffer), byteOffset)]];
  });
  return Object.fromEntries(entries);
}

/** Its `zeros` are the caller's to destroy. */
function prepareEmptying(device: GPUDevice) {
  const { code, binding, blocks, bytes } = EMPTY_CACHE;
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const size = Math.min(bytes, device.limits.maxStorageBufferBindingSize);
  const zeros = device.createBuffer({ size, usage: USAGE.storage });
  const entries = [{ binding, resource: { buffer: zeros } }];
  const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  function encode(encoder: GPUCommandEncoder): void {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(blocks);
    pass.end();
  }
  return { zeros, encode };
}

/** By the device's own clock, with `refill` before each launch. */
async function time(
  device: GPUDevice,
  prepared: PreparedLaunch,
  repeats: number,
  refill: (encoder: GPUCommandEncoder) => void,
) {
  const querySet = device.createQuerySet({ type: 'timestamp', count: 2 * repeats });
  const stamps = device.createBuffer({ size: 16 * repeats, usage: USAGE.queries | USAGE.copyFrom });
  await checked(device, 'cannot time a launch', () => {
    const emptying = isCpu(device) ? undefined : prepareEmptying(device);
    const encoder = device.createCommandEncoder();
    for (let i = 0; i < repeats; i++) {
      refill(encoder);
      emptying?.encode(encoder);
      const timestampWrites = { querySet, beginningOfPassWriteIndex: 2 * i, endOfPassWriteIndex: 2 * i + 1 };
      const pass = encoder.beginComputePass({ timestampWrites });
      prepared.encode(pass);
      pass.end();
    }
    encoder.resolveQuerySet(querySet, 0, 2 * repeats, stamps, 0);
    device.queue.submit([encoder.finish()]);
    emptying?.zeros.destroy();
  });
  const nanoseconds = [...new BigUint64Array(await readBuffer(device, stamps))];
  await prepared.finish();
  return Array.from({ length: repeats }, (_, i) => Number(at(nanoseconds, 2 * i + 1) - at(nanoseconds, 2 * i)) / 1e6);
}

async function run(device: GPUDevice, kernel: Kernel, launch: KernelLaunch): Promise<KernelReply> {
  const { shape, repeats } = launch;
  const upload = ({ contents }: { contents: Uint8Array }) => createBuffer(device, contents, USAGE.storage);
  const buffers = launch.buffers.map(upload);
  const originals = launch.buffers.map((each) => (repeats > 0 && each.refilled ? upload(each) : undefined));
  const refill = (encoder: GPUCommandEncoder) =>
    originals.forEach(
      (original, i) => original && encoder.copyBufferToBuffer(original, 0, at(buffers, i), 0, original.size),
    );
  try {
    const given = argumentsOf(kernel.entry, launch.arguments, buffers);
    const milliseconds = repeats > 0 ? await time(device, await kernel.prepare(shape, given), repeats, refill) : [];
    if (repeats === 0) await kernel.launch(shape, given);
    const read = launch.buffers.map(async ({ contents, wanted }, i) =>
      wanted ? new Uint8Array(await readBuffer(device, at(buffers, i)), 0, contents.length) : new Uint8Array(),
    );
    return { milliseconds, buffers: await Promise.all(read) };
  } finally {
    for (const buffer of [...buffers, ...originals]) buffer?.destroy();
  }
}

export async function openWebGpu(_: TempFolder, kind: RunnerKind | undefined): Promise<Runtime> {
  const device = await openDevice(kind);
  const { device: name, description } = device.adapterInfo;
  let loaded: { readonly code: string; readonly kernels: Map<string, Kernel> } | undefined;

  async function load(code: string, entry: KernelLaunch['kernel']): Promise<Kernel> {
    const { kernels } = (loaded = loaded?.code === code ? loaded : { code, kernels: new Map<string, Kernel>() });
    const key = `${entry.primal} ${entry.role}`;
    const kernel = kernels.get(key) ?? (await loadKernel(device, { code, manifest: { kernels: [entry] } }, entry.name));
    kernels.set(key, kernel);
    return kernel;
  }

  return {
    description: `${name.replace(/-$/, '')} (WebGPU, ${description})`,
    stop: () => (loaded = undefined),
    async launch(code, launch) {
      const failing = (how: RunFailure['kind'], lead: string) => (error: Error) => {
        throw new RunFailure(how, lead + error.message);
      };
      const kernel = await load(code, launch.kernel).catch(failing('build', ''));
      const { timeoutSeconds } = launch;
      let timer: NodeJS.Timeout | undefined;
      const hang = new Promise<never>((_, reject) => {
        const failure = new RunFailure('hang', `hangs: no result after ${timeoutSeconds} s`);
        timer = setTimeout(() => reject(failure), 1000 * (timeoutSeconds + COMPILE_SECONDS));
      });
      return Promise.race([run(device, kernel, launch).catch(failing('stop', 'stops: ')), hang]).finally(() =>
        clearTimeout(timer),
      );
    },
  };
}
