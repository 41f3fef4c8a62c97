import { expect, test } from 'vitest';
import { emit, runOnHost } from './harness';
import { CELLS, interpret, randomFunction } from './random-programs';

const FIRST_SEED = Number(process.env.KERNGRAD_SEED ?? 0);
const INPUTS = Array.from({ length: 12 }, (_, i) => [i * 7 + 3, (i * i * 5 + 1) % 23]);

test('random programs compute what their IR says, and draw no warnings', () => {
  const functions = Array.from({ length: 600 }, (_, i) => randomFunction(`f${FIRST_SEED + i}`, FIRST_SEED + i));
  const expected = functions.flatMap((each) =>
    INPUTS.map((inputs) => {
      const memory = Array.from({ length: CELLS }, (_, i) => i * 11 + (inputs[0] ?? 0));
      const [result = 0] = interpret(each, memory, inputs);
      return [each.name, result, ...memory].join(' ');
    }),
  );
  const runner = `template <typename Result> void run(const char* name, Result (*f)(unsigned*, unsigned&, unsigned, unsigned)) {
    const unsigned inputs[][2] = {${INPUTS.map((pair) => `{${pair.join(', ')}}`).join(', ')}};
    for (auto& [x, y] : inputs) {
      unsigned m[] = {x, 11 + x, 22 + x, 33 + x}, result = 0;
      if constexpr (__is_same(Result, void)) f(m, m[1], x, y); else result = f(m, m[1], x, y);
      printf("%s %u %u %u %u %u\\n", name, result, m[0], m[1], m[2], m[3]);
    }
  }`;
  const main = functions.map(({ name }) => `run("${name}", ${name});`).join('\n');
  // The programs themselves compare constants and leave values undefined on paths that never read them.
  const flags = ['-Wno-tautological-compare', '-Wno-maybe-uninitialized', '-Wno-unknown-pragmas'];
  const code = emit(functions);
  expect(code.split('#pragma unroll').length).toBeGreaterThan(100);
  const actual = runOnHost(code + runner, main, flags);
  expect(expected.filter((line, i) => line !== actual[i]).slice(0, 5)).toEqual([]);
});
