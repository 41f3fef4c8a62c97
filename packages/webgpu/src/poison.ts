// A trap stops only its own thread. What the others leave on the device must not pass for results, even if nobody reads the status.

const THREADS = 64;
const BLOCKS = 256;

/** A word of ones is a NaN as a float, and as two of 16 bits. */
function shaderFor(count: number): string {
  const arrays = Array.from({ length: count }, (_, i) => `array_${i}`);
  const fill = (name: string) =>
    `for (var i = id.x; i < arrayLength(&${name}); i += ${THREADS * BLOCKS}) { ${name}[i] = 0xffffffff; }`;
  return [
    '@group(0) @binding(0) var<storage, read> status: i32;',
    ...arrays.map((name, i) => `@group(0) @binding(${i + 1}) var<storage, read_write> ${name}: array<u32>;`),
    `@compute @workgroup_size(${THREADS}) fn poison(@builtin(global_invocation_id) id: vec3u) {`,
    `if (status != 0) { ${arrays.map(fill).join('\n')} } }`,
  ].join('\n');
}

const pipelines = new WeakMap<GPUDevice, GPUComputePipeline[]>();

/** Gives the function that records a dispatch, which fills the buffers with NaNs if the status is not 0. */
export function preparePoison(device: GPUDevice, status: GPUBuffer | undefined, buffers: readonly GPUBuffer[]) {
  if (!status || buffers.length === 0) return undefined;
  const byCount = pipelines.get(device) ?? [];
  pipelines.set(device, byCount);
  const pipeline = (byCount[buffers.length] ??= device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code: shaderFor(buffers.length) }) },
  }));
  const entries = [status, ...buffers].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return (pass: GPUComputePassEncoder): void => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(BLOCKS);
  };
}
