// Passes take the device's limits from their context, and a plugin may bring device code of its own.
import { differentiate } from '@kerngrad/cli';
import { expect, test } from 'vitest';

const onTarget = (changes) => (pass) => ({
  ...pass,
  run: (module, context) => pass.run(module, { ...context, target: { ...context.target, ...changes } }),
});

const adjointOf = (text, options) => differentiate({ path: 'k.cu', text }, { modes: ['reverse'], ...options }).code;
const adjointOn = (changes, text) => adjointOf(text, { passes: (list) => list.map(onTarget(changes)) });

const REVERSE = `__global__ void reverse(const float* x, float* y) {
  __shared__ float tile[256];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = tile[255 - threadIdx.x] * tile[0];
}`;

const PICK = `__global__ void pick(const int* index, const float4* x, float* y) {
  float4 v = x[index[threadIdx.x]];
  y[threadIdx.x] = v.x * v.y + v.z * v.w;
}`;

test.each([
  [{ maxBlockThreads: 256 }, REVERSE, 'KERNGRAD_LAUNCH_BOUNDS(1024)'],
  [{ registerLimits: [{ registers: 40, maxLiveWords: 99 }] }, PICK, 'KERNGRAD_REGISTERS(64)'],
  [{ widestAccessBytes: 4 }, PICK, 'kerngrad::add_vector('],
])('%j changes the adjoint', (changes, text, usual) => {
  expect(adjointOn({}, text)).toContain(usual);
  expect(adjointOn(changes, text)).not.toContain(usual);
});

test.each([
  [{ name: 'Tiny', staticSharedBytes: 1024 }, 'Tiny allows 1024 of static shared memory'],
  [{ name: 'Tiny', parameterBytes: 16 }, 'Tiny allows a kernel 16'],
  [{ name: 'Tiny', localBytes: 33 * 1024 }, 'can be 1024 at most, since Tiny gives a thread only 33 KiB'],
])('%j is a limit', (changes, message) => expect(() => adjointOn(changes, REVERSE)).toThrow(message));

test("a plugin's own device function is printed once, after the header that it needs", () => {
  const code = '__device__ inline void show_lane() { printf("%d\\n", lane_id()); }';
  const support = { name: 'show_lane', needs: ['lane_id'], code };
  const call = { kind: 'primitive', name: 'show_lane', spelling: 'kerngrad::show_lane', effect: 'report', support };
  const plugin = ({ ir }) => {
    const show = (func) => ir.makeOp(call, func.location);
    const around = (func) => ir.withBody(func, { ...func.body, ops: [show(func), ...func.body.ops, show(func)] });
    const run = (module) => ir.mapAdjoints(module, around);
    return { name: 'show', passes: [{ name: 'show', description: 'Shows the lane', stage: 'lowered', run }] };
  };
  const output = adjointOf(PICK, { plugins: [plugin] });
  expect(output.match(/int lane_id\(|void show_lane\(|kerngrad::show_lane\(/g)).toEqual([
    'int lane_id(',
    'void show_lane(',
    'kerngrad::show_lane(',
    'kerngrad::show_lane(',
  ]);
});
