// Times `kerngrad diff` as a whole process, on the benchmark kernels and on generated sources of growing size.
// Usage, after a build: npx tsx tools/bench-scaling.ts [WORD...]   (KERNGRAD names another entry script)
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';

const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join('\n');

const kernel = (body: string) => `__global__ void k(int n, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
${body}
}`;

function step(i: number): string {
  const a = `v${i + 2}`;
  const b = `v${i + 1}`;
  const c = `v${i}`;
  const values = [
    `sin(${a}) * ${b} + x[i + ${i % 7}]`,
    `${a} * ${b} - 0.5 * ${c}`,
    `${a} > ${b} ? sqrt(1 + ${c} * ${c}) : ${a} * ${c}`,
    `exp(-${a} * ${a}) + ${b} / (2 + cos(${c}))`,
  ];
  return `  double v${i + 3} = ${values[i % values.length]};`;
}

/** Statements that each use the three before them. */
const chain = (count: number) =>
  kernel(`  double v0 = x[i], v1 = x[i + 1], v2 = x[i + 2];\n${lines(count, step)}\n  y[i] = v${count + 2};`);

const UPDATES = ['a = sin(a) * b + x[t];', 'b = a * b - 0.5 * c;', 'if (a > b) c = c * a + 0.25;'];

const longLoop = (count: number) =>
  kernel(`  double a = x[i], b = x[i + 1], c = x[i + 2];
  for (int t = 0; t < n; t++) {\n${lines(count, (i) => `    ${UPDATES[i % UPDATES.length]}`)}\n  }
  y[i] = a + b + c;`);

const hostCode = (count: number) =>
  lines(
    count / 5,
    (i) =>
      `int host${i}(std::vector<float>& v, int n) {\n  float sum = 0;\n  for (int j = 0; j < n; j++) sum += v[j] * ${i};\n  return check(sum, "host${i}");\n}`,
  );

const callChain = (depth: number) => `__device__ double f0(double v) { return sin(v); }
${lines(depth, (i) => `__device__ double f${i + 1}(double v) { return f${i}(v) * f${i}(0.5 * v); }`)}
${kernel(`  y[i] = f${depth}(x[i]);`)}`;

const benchmark = (name: string): [string, string] => [
  `${name}.cu`,
  readFileSync(new URL(`../e2e/kernels/${name}.cu`, import.meta.url), 'utf8'),
];

const GENERATED: Readonly<Record<string, string>> = {
  '300 lines in a file of 10,000': `${hostCode(9700)}\n${chain(300)}`,
  '3,000 active lines': chain(3000),
  '10,000 active lines': chain(10_000),
  '30,000 active lines': chain(30_000),
  'a loop of 3,000 active lines': longLoop(3000),
  'calls 3 deep, twice a level': callChain(3),
  'calls 30 deep, twice a level': callChain(30),
};
const SOURCES = [
  ...['biot_savart', 'asian', 'bessel', 'stencil', 'roe_flux'].map(benchmark),
  ...Object.entries(GENERATED),
];

const REPORT_USAGE = 'data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.resourceUsage())))';

const script = process.env.KERNGRAD ?? realpathSync(new URL('../node_modules/.bin/kerngrad', import.meta.url));
const words = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'kerngrad-scaling-'));
const input = join(folder, 'k.cu');
const output = join(folder, 'k.ad.cuh');
try {
  console.log('| Source | Wall s | CPU s | Peak MiB | Output KiB | Load |\n| --- | --- | --- | --- | --- | --- |');
  for (const [name, text] of SOURCES) {
    if (words.length > 0 && !words.some((word) => name.includes(word))) continue;
    writeFileSync(input, text);
    const command = [script, 'diff', input, '-o', output, ...(name in GENERATED ? ['--kernel', 'k'] : [])];
    const start = performance.now();
    const run = spawnSync(process.execPath, ['--import', REPORT_USAGE, ...command], { encoding: 'utf8' });
    const wall = (performance.now() - start) / 1000;
    if (run.status !== 0) throw new Error(`${name}: ${run.stderr}`);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(run.stdout) as NodeJS.ResourceUsage;
    const seconds = [wall, (userCPUTime + systemCPUTime) / 1e6].map((each) => each.toFixed(2));
    const sizes = [maxRSS, statSync(output).size].map((size) => Math.round(size / 1024));
    console.log(`| ${[name, ...seconds, ...sizes, loadavg()[0]?.toFixed(1)].join(' | ')} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
