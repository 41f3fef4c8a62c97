// Times `kerngrad diff` as a whole process on generated sources of growing size. Run it after a build.
// Usage: npx tsx tools/bench-scaling.ts [WORD...]   (KERNGRAD names another entry script than the built one)
import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join('\n');

const STEPS = [
  'sin(A) * B + x[I]',
  'A * B - 0.5 * C',
  'A > B ? sqrt(1 + C * C) : A * C',
  'exp(-A * A) + B / (2 + cos(C))',
];

/** A kernel of `count` statements, each of which uses the three before it. */
function kernel(count: number): string {
  const step = (i: number) => {
    const operands: Readonly<Record<string, string>> = {
      A: `v${i + 2}`,
      B: `v${i + 1}`,
      C: `v${i}`,
      I: `i + ${i % 7}`,
    };
    return `  double v${i + 3} = ${STEPS[i % STEPS.length]?.replace(/[ABCI]/g, (letter) => operands[letter] ?? letter)};`;
  };
  return `__global__ void k(const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double v0 = x[i], v1 = x[i + 1], v2 = x[i + 2];
${lines(count, step)}
  y[i] = v${count + 2};
}`;
}

const hostCode = (count: number) =>
  lines(
    count / 5,
    (i) =>
      `int host${i}(std::vector<float>& v, int n) {\n  float sum = 0;\n  for (int j = 0; j < n; j++) sum += v[j] * ${i};\n  return check(sum, "host${i}");\n}`,
  );

const callChain = (depth: number) => `__device__ double f0(double v) { return sin(v); }
${lines(depth, (i) => `__device__ double f${i + 1}(double v) { return f${i}(v) * f${i}(0.5 * v); }`)}
__global__ void k(const double* x, double* y) { y[threadIdx.x] = f${depth}(x[threadIdx.x]); }`;

const SOURCES: Readonly<Record<string, string>> = {
  '300 lines in a file of 10,000': `${hostCode(9700)}\n${kernel(300)}`,
  '3,000 active lines': kernel(3000),
  '10,000 active lines': kernel(10_000),
  '30,000 active lines': kernel(30_000),
  'calls 15 deep, twice a level': callChain(15),
  'calls 30 deep, twice a level': callChain(30),
};

const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

const script = process.env.KERNGRAD ?? realpathSync(new URL('../node_modules/.bin/kerngrad', import.meta.url));
const words = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'kerngrad-scaling-'));
const [input, output] = [join(folder, 'k.cu'), join(folder, 'k.ad.cuh')];
try {
  console.log('| source | seconds | peak MiB | output KiB |\n| --- | --- | --- | --- |');
  for (const [name, text] of Object.entries(SOURCES)) {
    if (words.length > 0 && !words.some((word) => name.includes(word))) continue;
    writeFileSync(input, text);
    const start = performance.now();
    const run = spawnSync(
      process.execPath,
      ['--import', REPORT_MEMORY, script, 'diff', input, '-k', 'k', '-o', output],
      { encoding: 'utf8' },
    );
    const seconds = (performance.now() - start) / 1000;
    if (run.status !== 0) throw new Error(`${name}: ${run.stderr}`);
    const sizes = [Number(run.stdout), statSync(output).size].map((size) => Math.round(size / 1024));
    console.log(`| ${[name, seconds.toFixed(2), ...sizes].join(' | ')} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
