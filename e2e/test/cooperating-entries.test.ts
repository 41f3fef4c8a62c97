/** Companions of `__device__` functions whose callers cooperate, which a case's single thread cannot show. */
import { cpuRunner, TempFolder } from '@kerngrad/check';
import { differentiate } from '@kerngrad/cli';
import { afterAll, beforeAll, expect, it } from 'vitest';

const SOURCE = `
__device__ double half_then_whole(double v) {
  if (threadIdx.x < 16) v *= __shfl_xor_sync(0xffffu, v, 1);
  return v * __shfl_xor_sync(0xffffffffu, v, 16);
}
__device__ double through_shared(double v) {
  __shared__ double s[64];
  s[threadIdx.x] = v * v;
  __syncwarp();
  return s[threadIdx.x ^ 1];
}`;

const MAIN = `
int main(int, char** words) {
  using namespace kerngrad::cpu;
  int callers = atoi(words[2]);
  launch(dim3(1), dim3(atoi(words[1])), 0, Order::ascending, [&] {
    int t = threadIdx.x;
    if (t >= callers) return;
    double gradient = 0;
    if (blockDim.x == 32) half_then_whole_b(t + 1, gradient, 1);
    else through_shared_b(t + 1, gradient, 1);
    printf("%d %.0f\\n", t, gradient);
  });
}`;

const tempFolder = new TempFolder();
afterAll(tempFolder.close);
const program = tempFolder.freshPath('entries');

beforeAll(async () => {
  const { code } = differentiate({ path: 'k.cu', text: SOURCE }, { modes: ['reverse'] });
  expect(await (await cpuRunner(tempFolder)).compile(SOURCE + code + MAIN, [], program)).toMatchObject({ ok: true });
}, 120_000);

const run = (threads: number, callers: number) => tempFolder.run(program, [`${threads}`, `${callers}`]);

async function gradients(threads: number) {
  const lines = (await run(threads, threads)).output.trim().split('\n');
  const byThread = Object.fromEntries(lines.map((line) => line.split(' ').map(Number)));
  return Array.from({ length: threads }, (_, t) => byThread[t]);
}

it('takes the whole warp to enter when only its first shuffle names half', async () => {
  // The results sum to twice that of x[t] x[t ^ 1] x[t + 16] over the lower half.
  const x = (t: number) => t + 1;
  const slope = (t: number) => 2 * (t < 16 ? x(t ^ 1) * (x(t + 16) + x((t ^ 1) + 16)) : x(t - 16) * x((t - 16) ^ 1));
  expect(await gradients(32)).toEqual(Array.from({ length: 32 }, (_, t) => slope(t)));
});

it('refuses an adjoint whose masks do not tell who calls it', () => {
  const text = '__device__ float f(float v) { return threadIdx.x < 16 ? v * __shfl_xor_sync(0xffffu, v, 1) : v; }';
  expect(() => differentiate({ path: 'k.cu', text }, {})).toThrow(/cannot tell which lanes call 'f_b' together/);
});

it('reverses shared memory for a whole block, and traps for a part of one', async () => {
  expect(await gradients(64)).toEqual(Array.from({ length: 64 }, (_, t) => 2 * (t + 1)));
  expect(await run(64, 32)).toMatchObject({ ok: false, output: expect.stringContaining('the whole block must call') });
});
