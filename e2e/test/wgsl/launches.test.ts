import { RUNTIMES, launchKernel, withTempFolder } from '@kerngrad/check';
import { loadTarget } from '@kerngrad/compiler';
import { loadKernel, readBuffer } from '@kerngrad/webgpu';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compile, device, floats, launcherOf, range } from './device';

const SOURCE = readFileSync(new URL('kernels.cu', import.meta.url), 'utf8');
const output = compile(SOURCE, { modes: ['reverse'] });
const launch = launcherOf(output);
const ONE = { grid: 1, block: 1 };

/** Two blocks, of which each ends in part of a subgroup. Every number is a small multiple of a power of two. */
const CONTENDED = { shape: { grid: [2, 1, 1], block: [35, 1, 1], sharedBytes: 0 }, threads: 70, m: 11 };

function contendedArguments() {
  const { threads, m } = CONTENDED;
  const data = { x: floats(range(threads)), w: floats(range(m)), v: floats(range(m)), u: floats(1, 2) };
  const shadows = Object.entries(data).map(([name, array]) => [`${name}_b`, array.map(() => 0)]);
  return { ...data, ...Object.fromEntries(shadows), y_b: new Float32Array(threads).fill(1) };
}

function expectContendedGradients({ w_b, v_b, u_b }) {
  const threads = range(CONTENDED.threads);
  const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);
  expect([...w_b]).toEqual(range(CONTENDED.m).map(() => total(threads)));
  expect([...u_b]).toEqual([false, true].map((isThird) => total(threads.filter((i) => (i % 3 === 0) === isThird))));
  // Half of the threads stop one iteration early.
  expect([...v_b]).toEqual(range(CONTENDED.m).map((j) => 35 * 2 ** (j - 10) * (j < 10 ? 3 : 1)));
}

describe.skipIf(!device)('on Dawn', () => {
  test('pointers become arrays and indices', async () => {
    const launch = launcherOf(
      compile(SOURCE, { modes: ['reverse'], kernels: ['pointers'], wrt: ['in.left', 'in.right'], of: ['y'] }),
    );
    const data = {
      'in.left': floats(1, 2, 3, 4),
      'in.right': floats(5, 6, 7, 8),
      'in.scale': 3,
      n: 2,
      is_left: Uint8Array.of(0, 1),
    };
    const y = new Float32Array(4);
    await launch('pointers', { grid: 1, block: 2 }, { ...data, bias: floats(100), y });
    expect([...y]).toEqual([483, 161, 375, 125]);
    const shadows = { 'in_b.left': new Float32Array(4), 'in_b.right': new Float32Array(4), y_b: floats(1, 0, 0, 1) };
    await launch('pointers_b', { grid: 1, block: 2 }, { ...data, ...shadows, bias: null });
    expect(Object.values(shadows).map((each) => [...each])).toEqual([
      [0, 0, 6, 8],
      [30, 36, 0, 0],
      [0, 0, 0, 0],
    ]);
  });

  test.each(['with', 'without'])('contended sums are right %s subgroups', async (word) => {
    expect(['ring_pass_four(', 'sum_one_of_four(', 'highest('].filter((call) => !output.code.includes(call))).toEqual(
      [],
    );
    const code = word === 'with' ? output.code : output.code.replace(/\/\/subgroups:.*|\/\/ Without subgroups.*/g, '');
    const args = contendedArguments();
    await launcherOf({ ...output, code })('contended_b', CONTENDED.shape, { m: CONTENDED.m, ...args });
    expectContendedGradients(args);
  });

  test('several sums at once are right in whole subgroups, and in part of one', async () => {
    const args = { m: 2, x: floats(range(35)), v: floats(range(10).map(() => 1)), v_b: new Float32Array(10) };
    await launch('fives_b', { grid: 1, block: 35 }, { ...args, x_b: args.x.slice(), y_b: args.x.map(() => 1) });
    expect([...args.v_b]).toEqual([0, 2, 3, 4, 5, 14, 2, 3, 4, 5].map((slope) => slope * 595));
  });

  test('a round of a ring is repeated with care where a zero seed meets an infinity', async () => {
    expect(output.code).toContain('any_lane(ring, !is_done)');
    const data = { m: 19, x: floats(range(8).map((i) => (i === 5 ? Infinity : 1))), w: floats(range(19).map(() => 0)) };
    const shadows = { x_b: new Float32Array(8), w_b: new Float32Array(19), y_b: data.x.map((x) => Number(x === 1)) };
    await launch('pairs_b', { grid: 1, block: 8 }, { ...data, ...shadows });
    expect([...shadows.x_b]).toEqual(range(8).map((i) => (i === 5 ? 0 : 19 * 5)));
    expect([...shadows.w_b]).toEqual(range(19).map(() => 7 * 14));
  });

  test('a zero seed wins against the infinity of a mask', async () => {
    const args = { x: floats(0, 0, Math.log(2), 5), x_b: new Float32Array(4), y_b: floats(1, 0, 0, 0) };
    await launch('masked_b', { grid: 1, block: 4, sharedBytes: 16 }, args);
    [0.75, -0.25, -0.5, 0].forEach((right, i) => expect(args.x_b[i]).toBeCloseTo(right, 6));
  });

  test('a grid beyond the limit takes several dispatches, and a GPUBuffer stays on the device', async () => {
    const loop = device.createBuffer({ size: 4, usage: 128 | 4 });
    await launch('select', { grid: 70_000, block: 1 }, { n: 1, filter: floats(2), loop });
    expect([...new Float32Array(await readBuffer(device, loop))]).toEqual([2 * 69_999]);
  });

  test('an elementwise kernel runs in place, and two inputs may be one array', async () => {
    const x = floats(1, 2, 3);
    const x_b = floats(1, 10, 100);
    await launch('product_b', { grid: 1, block: 3 }, { x, x_b, w: x, w_b: x_b, y: x, y_b: x_b });
    await launch('product', { grid: 1, block: 3 }, { x, w: x, y: x });
    expect([...x_b, ...x]).toEqual([2, 40, 600, 1, 4, 9]);
    await launch('shifted_b', { grid: 1, block: 2 }, { x, x_b: x_b.fill(0), w: x, w_b: x_b, y_b: floats(1, 10) });
    expect([...x_b]).toEqual([4, 91, 40]);
    await expect(launch('shifted', { grid: 1, block: 2 }, { x, w: x, y: x })).rejects.toThrow('and y to be distinct');
  });

  test('a trap leaves NaNs on the device, for a caller who never asks for the status', async () => {
    const loop = device.createBuffer({ size: 4 * 20_000, usage: 128 | 4 });
    const prepared = await (await loadKernel(device, output, 'select')).prepare(ONE, { n: 0, filter: floats(2), loop });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    prepared.encode(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
    expect(new Set(new Float32Array(await readBuffer(device, loop)))).toEqual(new Set([NaN]));
  });

  test('a vote of the block takes no word beside tiles that fill the shared memory', async () => {
    expect(output.code).toContain('workgroupUniformLoad(&tile[0])');
    expect(output.manifest.kernels.find(({ name }) => name === 'tiled_b').staticSharedBytes).toBe(16 * 1024);
    const args = { rounds: Int32Array.of(4), x: floats(3, 5), x_b: floats(0, 0), y_b: floats(1, 10) };
    await launch('tiled_b', { grid: 1, block: 2 }, args);
    expect([...args.x_b]).toEqual([10 * 4 * 3 ** 3, 4 * 5 ** 3]);
  });

  const shared = floats(1, 2);
  const given = { n: 1, filter: floats(1), loop: floats(7) };
  test.each([
    [{ n: 0 }, 'the assertion at k.cu:32 fails'],
    [{ n: 1.5 }, 'n must be an integer, and is 1.5'],
    [{ n: 2 ** 31 }, 'n must be in the range of int'],
    [{ n: undefined }, 'select needs n'],
    [{ m: 1 }, 'select has no m; it takes n, filter, loop'],
    [{ filter: new Float64Array(1) }, 'filter holds float, and cannot be a Float64Array'],
    [{ filter: [1] }, 'filter must be a typed array, a GPUBuffer or null'],
    [{ filter: shared, loop: shared.subarray(1) }, 'select needs filter and loop to be distinct'],
  ])('%j is an error, and changes no array', async (change, message) => {
    await expect(launch('select', ONE, { ...given, ...change })).rejects.toThrow(message);
    expect([...given.loop, ...shared]).toEqual([7, 1, 2]);
  });

  test("a launch beyond the device's limits is an error", async () => {
    await expect(launch('select', { grid: 1, block: [1024, 2] }, given)).rejects.toThrow(/cannot launch select.*2048/s);
    await expect(launch('select', { grid: 0.5, block: 1 }, given)).rejects.toThrow('the grid must be');
    await expect(launch('masked', ONE, { x: floats(1), y: floats(1) })).rejects.toThrow('as sharedBytes');
    await expect(launch('other', ONE, given)).rejects.toThrow('there is no WGSL kernel other');
  });
});

test('contended sums are right on Vulkan', ({ skip }) =>
  withTempFolder(async (tempFolder) => {
    const { code, manifest } = compile(SOURCE, {
      modes: ['reverse'],
      kernels: ['contended'],
      target: await loadTarget('vulkan'),
    });
    const arrays = Object.entries(contendedArguments());
    const runtime = await RUNTIMES.vulkan(tempFolder).catch((error) => skip(error.failure === 'usage', error.message));
    const reply = await launchKernel(runtime, code, {
      kernel: manifest.kernels.find(({ name }) => name === 'contended_b'),
      shape: CONTENDED.shape,
      repeats: 0,
      timeoutSeconds: 60,
      buffers: arrays.map(([, array]) => ({ contents: new Uint8Array(array.buffer), wanted: true, refilled: false })),
      argumentFor({ kind, variable }) {
        if (kind === 'value') return { kind, bytes: new Uint8Array(Int32Array.of(CONTENDED.m).buffer) };
        return { kind, buffer: variable === 'y' ? undefined : arrays.findIndex(([name]) => name === variable) };
      },
    });
    runtime.stop();
    expectContendedGradients(
      Object.fromEntries(arrays.map(([name], i) => [name, new Float32Array(reply.buffers[i].buffer)])),
    );
  }));

test.each([
  ['y[0] = 0.1 * x[0];', 'WGSL has no double', '0.5f'],
  ['y[0] = j0f(x[0]);', "WGSL has nothing for 'j0", '--target cuda'],
  ['y[0] = __fadd_rd(x[0], 1.0f);', "cannot round as '__fadd_rd'", 'nearest'],
  ['y[0] = x[0] * rows[0][0];', "'rows' holds pointers", 'as a parameter'],
  ['y[0] = x[0]; atomicAdd(count, 1ull);', 'no atomics on 64 bits', '32-bit'],
])('%s is refused at its line', (statement, message, remedy) => {
  const source = `__global__ void k(const float* x, float* y, int** rows, unsigned long long* count) {\n\n${statement}\n}`;
  const diagnostic = {
    message: expect.stringContaining(message),
    remedy: expect.stringContaining(remedy),
    location: expect.objectContaining({ line: 3 }),
  };
  expect(() => compile(source)).toThrow(
    expect.objectContaining({ failure: 'unsupported', diagnostics: [expect.objectContaining(diagnostic)] }),
  );
});

test('--allow-unsupported skips a kernel that only the target refuses', () => {
  const source = '__global__ void a(double* y) { *y *= *y; }\n__global__ void b(float* y) { *y *= *y; }';
  const { manifest, diagnostics } = compile(source, { allowUnsupported: true });
  expect(manifest.kernels.map(({ name }) => name)).toEqual(['b', 'b_d', 'b_b']);
  expect(diagnostics.map(({ message }) => message)).toEqual(["skipping 'a': WGSL has no double"]);
});
