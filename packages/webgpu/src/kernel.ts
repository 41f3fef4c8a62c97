import type { KernelEntry } from '@kerngrad/codegen';
import { readArguments, type Arguments } from './arguments';
import { USAGE, checked, createBuffer, readBuffer } from './device';
import { withMerges, type Merges } from './in-place';
import { isWgsl, trapMessage, type WgslKernel } from './manifest';
import { preparePoison } from './poison';
import { copyBytesOf, dispatchesOf, dynamicBytesOf, launchUniform, tripleOf, type Shape, type Triple } from './shape';
import { withSubgroups } from './subgroups';

/** What `differentiate` returns, or the two files that `kerngrad diff` writes. */
export interface Output {
  readonly code: string;
  readonly manifest: { readonly kernels?: readonly KernelEntry[] | undefined };
}

/** A launch whose arguments are on the device. */
export interface PreparedLaunch {
  /** Records the dispatches. It may be called any number of times. After a trap, each `GPUBuffer` that they write is all NaNs. */
  encode(pass: GPUComputePassEncoder): void;
  /** Call it after submitting. It throws the message of a trap, or else updates the typed arrays. */
  finish(): Promise<void>;
}

export interface Kernel {
  readonly entry: WgslKernel;
  /** Runs the kernel once. Arguments go by the names of the CUDA function's parameters. */
  launch(shape: Shape, args: Arguments): Promise<void>;
  prepare(shape: Shape, args: Arguments): Promise<PreparedLaunch>;
}

interface Pipeline {
  readonly group: GPUBindGroupLayout;
  readonly pipeline: GPUComputePipeline;
}

const COMPUTE = 4;

const lastShaders = new WeakMap<GPUDevice, { readonly code: string; readonly shader: Promise<GPUShaderModule> }>();

/** The kernels of one output share a module. */
function shaderOf(device: GPUDevice, code: string): Promise<GPUShaderModule> {
  const last = lastShaders.get(device);
  if (last?.code === code) return last.shader;
  const shader = checked(device, 'the WGSL does not compile', () =>
    device.createShaderModule({ code: device.features.has('subgroups') ? withSubgroups(code) : code }),
  );
  lastShaders.set(device, { code, shader });
  return shader;
}

function checkBufferCount(device: GPUDevice, { name, arguments: all }: WgslKernel): void {
  const count = all.filter(({ binding }) => binding !== undefined).length;
  const limit = device.limits.maxStorageBuffersPerShaderStage;
  if (count > limit)
    throw new Error(
      `${name} needs ${count} buffers, and this device allows ${limit}; get the device from requestDevice, or pass fewer arrays or name fewer in --wrt`,
    );
}

function layoutOf(device: GPUDevice, { arguments: all }: WgslKernel, merges: Merges): GPUBindGroupLayout {
  const arrays = all.flatMap(({ name, binding, access }) =>
    binding === undefined || Object.hasOwn(merges, name)
      ? []
      : { binding, type: access === 'read' ? ('read-only-storage' as const) : ('storage' as const) },
  );
  const uniforms = [0, 1].map((binding) => ({ binding, type: 'uniform' as const }));
  const entries = [...uniforms, ...arrays].map(({ binding, type }) => ({
    binding,
    visibility: COMPUTE,
    buffer: { type },
  }));
  return device.createBindGroupLayout({ entries });
}

/** Compiles one kernel of an output: a primal such as `f`, or a companion such as `f_b`. */
export async function loadKernel(device: GPUDevice, output: Output, name: string): Promise<Kernel> {
  const kernels = output.manifest.kernels?.filter(isWgsl) ?? [];
  const entry = kernels.find((each) => each.name === name);
  if (!entry)
    throw new Error(
      `there is no WGSL kernel ${name}; the manifest has ${kernels.map((each) => each.name).join(', ') || 'none'}`,
    );
  await shaderOf(device, output.code);
  checkBufferCount(device, entry);
  const pipelines = new Map<string, Promise<Pipeline>>();

  const build = async (constants: Record<string, number>, merges: Merges): Promise<Pipeline> => {
    const { entryPoint } = entry;
    const isMerged = Object.keys(merges).length > 0;
    const module = await shaderOf(device, isMerged ? withMerges(output.code, entryPoint, merges) : output.code);
    return checked(device, `cannot launch ${name}`, () => {
      const group = layoutOf(device, entry, merges);
      const layout = device.createPipelineLayout({ bindGroupLayouts: [group] });
      return { group, pipeline: device.createComputePipeline({ layout, compute: { module, entryPoint, constants } }) };
    });
  };

  /** The block and the size of shared memory are constants of a pipeline. */
  const pipelineFor = ([block_x, block_y, block_z]: Triple, sharedBytes: number, merges: Merges): Promise<Pipeline> => {
    const shared = output.code.includes('override dynamic_shared_bytes') && {
      dynamic_shared_bytes: copyBytesOf(sharedBytes),
    };
    const constants = { block_x, block_y, block_z, ...shared };
    const key = JSON.stringify([constants, merges]);
    const pipeline = pipelines.get(key) ?? build(constants, merges);
    pipelines.set(key, pipeline);
    return pipeline;
  };

  const prepare = async (shape: Shape, args: Arguments): Promise<PreparedLaunch> => {
    const { grid, block } = shape;
    const sharedBytes = dynamicBytesOf(entry, shape);
    const extents = tripleOf(grid, 'grid', 0);
    const { scalars, arrays, merges } = readArguments(entry, args, sharedBytes);
    const { group, pipeline } = await pipelineFor(tripleOf(block, 'block', 1), sharedBytes, merges);
    const own: GPUBuffer[] = [];
    const upload = (view: ArrayBufferView, usage: number) => {
      const buffer = createBuffer(device, bytesOf(view), usage);
      own.push(buffer);
      return buffer;
    };

    const { bound, status, dispatches, poison } = await checked(device, `cannot launch ${name}`, () => {
      const bound = arrays.flatMap(({ entry: { name, binding, access }, array }) => {
        if (binding === undefined || Object.hasOwn(merges, name)) return [];
        const buffer = array && !ArrayBuffer.isView(array) ? array : upload(array ?? new Uint8Array(), USAGE.storage);
        const isWritten = access === 'read_write';
        return { binding, buffer, isWritten, result: isWritten && ArrayBuffer.isView(array) ? array : undefined };
      });
      const status = entry.arguments.flatMap(({ kind, binding }) =>
        kind === 'status' && binding !== undefined ? { binding, buffer: upload(new Int32Array(1), USAGE.storage) } : [],
      );
      const common = [{ binding: 1, buffer: upload(scalars, USAGE.uniform) }, ...bound, ...status];
      const dispatches = dispatchesOf(extents, device.limits.maxComputeWorkgroupsPerDimension).map((dispatch) => {
        const buffers = [{ binding: 0, buffer: upload(launchUniform(extents, dispatch), USAGE.uniform) }, ...common];
        const entries = buffers.map(({ binding, buffer }) => ({ binding, resource: { buffer } }));
        return { count: dispatch.count, bindings: device.createBindGroup({ layout: group, entries }) };
      });
      const staying = bound.flatMap(({ buffer, isWritten }) => (isWritten && !own.includes(buffer) ? buffer : []));
      return { bound, status, dispatches, poison: preparePoison(device, status[0]?.buffer, staying) };
    });

    return {
      encode(pass) {
        pass.setPipeline(pipeline);
        for (const { count, bindings } of dispatches) {
          pass.setBindGroup(0, bindings);
          pass.dispatchWorkgroups(...count);
        }
        poison?.(pass);
      },
      async finish() {
        try {
          for (const { buffer } of status) {
            const [trap = 0] = new Int32Array(await readBuffer(device, buffer));
            if (trap !== 0) throw new Error(trapMessage(entry, trap));
          }
          const read = async ({ buffer, result }: (typeof bound)[number]) =>
            result && bytesOf(result).set(new Uint8Array(await readBuffer(device, buffer), 0, result.byteLength));
          await Promise.all(bound.map(read));
        } finally {
          for (const buffer of own) buffer.destroy();
        }
      },
    };
  };

  async function launch(shape: Shape, args: Arguments): Promise<void> {
    const prepared = await prepare(shape, args);
    await checked(device, `cannot launch ${name}`, () => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      prepared.encode(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
    });
    await prepared.finish();
  }

  return { entry, launch, prepare };
}

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) => new Uint8Array(buffer, byteOffset, byteLength);
