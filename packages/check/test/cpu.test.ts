import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { cpuRunner, TempFolder } from '../src';

/** Kernel bodies, which have the thread's index `t` and write `out[t]`, with what thread t must write. */
const RESULTS: Record<string, readonly [threads: number, body: string, expected: (t: number) => number]> = {
  barrier: [70, '__shared__ int s[70]; s[t] = t; __syncthreads(); out[t] = s[69 - t];', (t) => 69 - t],
  barrier_after_exits: [
    70,
    'out[t] = -1; if (t % 2) return; out[t] = __syncthreads_count(t < 10);',
    (t) => (t % 2 ? -1 : 5),
  ],
  barrier_votes: [
    40,
    'out[t] = __syncthreads_and(t < 39) + 2 * __syncthreads_or(t == 39) + 4 * __syncthreads_and(1);',
    () => 6,
  ],
  poisoned_shared: [2, '__shared__ double s; out[t] = isnan(s); __syncthreads(); s = 1;', () => 1],
  poisoned_dynamic: [2, 'extern __shared__ float d[][2]; out[t] = isnan(d[1][t]); d[1][t] = 1;', () => 1],
  shuffle_index: [64, 'out[t] = __shfl_sync(~0u, t, t + 3, 8);', (t) => (t & ~7) + ((t + 3) & 7)],
  shuffle_up: [64, 'out[t] = __shfl_up_sync(~0u, t, 3, 16);', (t) => (t % 16 < 3 ? t : t - 3)],
  shuffle_down: [64, 'out[t] = __shfl_down_sync(~0u, 0.5 * t, 3, 16);', (t) => 0.5 * (t % 16 > 12 ? t : t + 3)],
  shuffle_xor_reads_only_earlier_groups: [32, 'out[t] = __shfl_xor_sync(~0u, t, 8, 8);', (t) => t & ~8],
  shuffle_from_absent_lane: [3, 'out[t] = isnan(__shfl_down_sync(~0u, 1.0f, 1));', (t) => Number(t === 2)],
  masks: [32, 'out[t] = t < 4 ? __shfl_sync(0xf, t, 2) : __ballot_sync(~0xfu, t < 6);', (t) => (t < 4 ? 2 : 0x30)],
  active_mask: [
    35,
    'if (t % 32 < 2) out[t] = __activemask();\nelse out[t] = __popc(__activemask());',
    (t) => (t % 32 < 2 ? 3 : t < 32 ? 30 : 1),
  ],
  match: [4, 'out[t] = __match_any_sync(0xf, t % 2) + 100 * __reduce_add_sync(0xf, t);', (t) => 600 + (t % 2 ? 10 : 5)],
  tile: [
    32,
    'auto g = cg::tiled_partition<4>(cg::this_thread_block()); out[t] = cg::reduce(g, t, cg::plus<int>());',
    (t) => 4 * (t & ~3) + 6,
  ],
  wide_values: [
    8,
    'auto add = [](double2 a, double2 b) { return double2{a.x + b.x, a.y + b.y}; };\nout[t] = cg::inclusive_scan(cg::tiled_partition<8>(cg::this_thread_block()), double2{0, 1.0 * t}, add).y;',
    (t) => (t * (t + 1)) / 2,
  ],
  half: [
    3,
    'out[t] = (float)__float2half(t == 0 ? 2049.f : t == 1 ? 2051.f : 6e-8f);',
    (t) => [2048, 2052][t] ?? 2 ** -24,
  ],
  bfloat16: [1, 'out[t] = (float)__float2bfloat16(-3.14159f);', () => -3.140625],
  inverse_erf: [19, 'double p = 0.11 * (t - 9); out[t] = fabs(erf(erfinv(p)) - p) < 3e-16;', () => 1],
  half_turns: [
    9,
    'double x = 0.4 * t - 2; out[t] = fabs(sinpi(x) - sin(M_PI * x)) + fabs(cospi(x) - cos(M_PI * x)) < 2e-15;',
    () => 1,
  ],
};

const FAILURES: Record<string, readonly [body: string, message: RegExp]> = {
  missing_lane: ['if (t < 5) __syncwarp(); else __syncthreads();', /deadlock: a lane named/],
  divergent_barriers: ['if (t < 5) __syncthreads();\nelse __syncthreads();', /different barriers/],
  lane_outside_mask: ['__shfl_sync(1, t, 0);', /mask leaves it out/],
  shared_overrun: ['extern __shared__ int d[]; d[t] = 1;', /past the end of dynamic shared memory/],
  trap: ['if (t == 9) __trap();', /trap \(block \d,0,0, thread 9,0,0\)/],
};

const bodies = {
  ...Object.fromEntries(Object.entries(RESULTS).map(([name, [, body]]) => [name, body])),
  ...Object.fromEntries(Object.entries(FAILURES).map(([name, [body]]) => [name, body])),
  missing_barrier: '__shared__ double s; if (t == 0) s = 1; __syncwarp(); out[t] = s;',
};

const PROGRAM = `
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
int main(int, char** argv) {
  static double out[1024];
  int threads = atoi(argv[2]);
  auto run = [&](auto body) {
    kerngrad::cpu::launch(2, threads, 16, kerngrad::cpu::Order(atoi(argv[3])), [&] { body(int(threadIdx.x)); });
  };
  ${Object.entries(bodies)
    .map(([name, body]) => `if (!strcmp(argv[1], "${name}")) run([](int t) { ${body} });`)
    .join('\n')}
  for (int t = 0; t < threads; t++) printf("%.17g ", out[t]);
}`;

const tempFolder = new TempFolder();
const executable = tempFolder.freshPath('program');
afterAll(tempFolder.close);
beforeAll(async () =>
  expect(await (await cpuRunner(tempFolder)).compile(PROGRAM, [], executable)).toEqual({ ok: true, output: '' }),
);

const run = (name: string, threads: number, order: number) =>
  tempFolder.run(executable, [name, `${threads}`, `${order}`]);
const numbersFrom = async (name: string, threads: number, order: number) =>
  (await run(name, threads, order)).output.trim().split(' ').map(Number);

describe('the CPU runner', () => {
  it.each(Object.entries(RESULTS))(
    'gives what CUDA does for %s, in both orders',
    async (name, [threads, , expected]) => {
      const wanted = Array.from({ length: threads }, (_, t) => expected(t));
      expect([await numbersFrom(name, threads, 0), await numbersFrom(name, threads, 1)]).toEqual([wanted, wanted]);
    },
  );

  it.each(Object.entries(FAILURES))('stops at %s', async (name, [, message]) => {
    expect(await run(name, 32, 0)).toEqual({ ok: false, output: expect.stringMatching(message) });
  });

  it('shows a missing barrier between warps in one order', async () => {
    expect((await numbersFrom('missing_barrier', 64, 0)).at(-1)).toBe(1);
    expect((await numbersFrom('missing_barrier', 64, 1)).at(-1)).toBeNaN();
  });
});
