/** WebGPU's own constants are globals only in a browser. */
export const USAGE = { mapRead: 1, copyFrom: 4, copyTo: 8, uniform: 64, storage: 128, queries: 512 } as const;

/** Those that a kernel is likely to exceed. */
const LIMITS = [
  'maxBufferSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
  'maxComputeWorkgroupSizeZ',
  'maxComputeWorkgroupStorageSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
] as const;

const FEATURES = ['subgroups', 'timestamp-query'] as const;

/** A device with subgroups and the highest limits, as far as its adapter has them.
 * WebGPU's defaults allow only 8 arrays, and blocks of 256. */
export async function requestDevice(gpu: GPU | undefined, options?: GPURequestAdapterOptions): Promise<GPUDevice> {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance', ...options });
  if (!adapter) throw new Error('WebGPU has no device here');
  return adapter.requestDevice({
    requiredLimits: Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]])),
    requiredFeatures: FEATURES.filter((name) => adapter.features.has(name)),
  });
}

/** WebGPU reports a bad call later, and goes on without it. This throws instead. */
export async function checked<Result>(device: GPUDevice, what: string, work: () => Result): Promise<Result> {
  const filters = ['out-of-memory', 'internal', 'validation'] as const;
  for (const filter of filters) device.pushErrorScope(filter);
  let errors: Promise<GPUError | null>[];
  let result: Result;
  try {
    result = work();
  } finally {
    errors = filters.map(() => device.popErrorScope());
  }
  const error = (await Promise.all(errors)).findLast((each) => each !== null);
  if (error) throw new Error(`${what}: ${error.message.trim()}`);
  return result;
}

/** Rounded up to whole words. An array of 64-bit integers needs room for one. */
export function createBuffer(device: GPUDevice, bytes: Uint8Array, usage: number): GPUBuffer {
  const size = Math.max(8, Math.ceil(bytes.length / 4) * 4);
  const buffer = device.createBuffer({ size, usage: usage | USAGE.copyFrom | USAGE.copyTo, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(bytes);
  buffer.unmap();
  return buffer;
}

/** The bytes of a buffer, once the work that has been submitted is done. */
export async function readBuffer(device: GPUDevice, buffer: GPUBuffer): Promise<ArrayBuffer> {
  const staging = await checked(device, 'cannot read a buffer', () => {
    const copy = device.createBuffer({ size: buffer.size, usage: USAGE.mapRead | USAGE.copyTo });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
    device.queue.submit([encoder.finish()]);
    return copy;
  });
  await staging.mapAsync(USAGE.mapRead);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}
