// Checks the benchmark kernels, the float operators and the Asian call's Greeks on a target, through the built command.
import { parseObject, withTempFolder, type TempFolder } from '@kerngrad/check';
import { LOOP_STRATEGIES } from '@kerngrad/pipeline';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { BENCHMARKS } from './benchmarks';
import { E2E_FOLDER } from './cases';
import { inFloat } from './in-float';

const USAGE = 'npm run -w e2e targets -- TARGET [WORD...] [--float] [--runner cpu|gpu]';
const COMMAND = join(E2E_FOLDER, '../packages/cli/bin/kerngrad.js');

interface Job {
  readonly name: string;
  readonly source: string;
  readonly spec: object;
  readonly flags?: readonly string[];
}

function benchmark(name: string): Job {
  const file = join(E2E_FOLDER, 'kernels', `${name}.json`);
  const spec = parseObject(readFileSync(file, 'utf8'), { file, line: 1, column: 1 });
  return { name, source: file.replace(/json$/, 'cu'), spec };
}

const OPERATORS = {
  softmax: { grid: 3, block: 64, args: { width: 150, '*': '[3 * width] -2..2' } },
  cross_entropy: {
    grid: 3,
    block: 64,
    args: { classes: 150, logits: '[3 * classes] -2..2', target: '[3] 0..149', loss: '[3]' },
  },
  grid_sample: {
    grid: '2, 2',
    block: 32,
    args: { channels: 3, size: 7, at: '[4 * size * size] -1.1..1.1', '*': '[2 * channels * size * size]' },
  },
  causal_conv: { grid: '3, 2', block: 32, args: { length: 70, taps: '[12]', '*': '[6 * length]' } },
  attention: { grid: '2, 2', block: 64, args: { length: 128, '*': '[2 * length * 32]' } },
};

const MARKET = { spot: 100, strike: 100, vol: 0.2, rate: 0.05, maturity: 1 };
const SIMULATION = { paths: 300, steps: 252, seed: 7 };

/** The draws of `kernels/asian.cu`. */
function normalDraw(path: number, step: number): number {
  let a = BigInt(path);
  let b = BigInt(step);
  for (let round = 0n; round < 10n; round++) {
    const product = 0xd256d193n * a;
    a = (product >> 32n) ^ BigInt.asUintN(32, BigInt(SIMULATION.seed) + round * 0x9e3779b9n) ^ b;
    b = BigInt.asUintN(32, product);
  }
  return (
    Math.sqrt(-2 * Math.log(Number((a >> 8n) + 1n) / 2 ** 24)) * Math.cos((2 * Math.PI * Number(b >> 8n)) / 2 ** 24)
  );
}

/** The Greeks of the summed payoffs, by differences of a simulation in double that shares nothing with the compiler. */
function asianGreeks(): Record<string, number> {
  const { paths, steps } = SIMULATION;
  const draws = Array.from({ length: paths }, (_, path) =>
    Array.from({ length: steps }, (_, k) => normalDraw(path, k)),
  );
  function total({ spot, strike, vol, rate, maturity }: typeof MARKET): number {
    const dt = maturity / steps;
    const payoffs = draws.map((shocks) => {
      let price = spot;
      const prices = shocks.map((z) => (price *= Math.exp((rate - (vol * vol) / 2) * dt + vol * Math.sqrt(dt) * z)));
      return Math.max(prices.reduce((sum, each) => sum + each) / steps - strike, 0);
    });
    return Math.exp(-rate * maturity) * payoffs.reduce((sum, each) => sum + each);
  }
  return Object.fromEntries(
    Object.entries(MARKET).map(([name, value]) => {
      const step = 1e-7 * value;
      return [
        name,
        (total({ ...MARKET, [name]: value + step }) - total({ ...MARKET, [name]: value - step })) / (2 * step),
      ];
    }),
  );
}

function allJobs(): Job[] {
  const asian = benchmark('asian');
  const spec = { ...asian.spec, args: { ...SIMULATION, ...MARKET, payoff: '[paths]' }, gradient: asianGreeks() };
  return [
    ...BENCHMARKS.filter(({ group }) => group === 'main').map(({ name }) => benchmark(name)),
    ...Object.entries(OPERATORS).map(([name, own]) => ({
      name,
      source: join(E2E_FOLDER, 'operators', `${name}.cu`),
      spec: own,
    })),
    ...LOOP_STRATEGIES.map((strategy) => ({
      ...asian,
      name: `Greeks, ${strategy}`,
      spec,
      flags: ['--loop-strategy', strategy],
    })),
  ];
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { float: { type: 'boolean' }, runner: { type: 'string' } },
});
const [target, ...words] = positionals;

/** In float, the Bessel series cancels to fewer than four digits beyond this range, on every target. */
const FLOAT_FLAGS: Readonly<Partial<Record<string, string[]>>> = { bessel: ['-a', 'z=[n] 0.01..6'] };

async function passes(tempFolder: TempFolder, { name, source, spec, flags = [] }: Job): Promise<boolean> {
  const copy = tempFolder.freshPath('job');
  const { ok, output } = await tempFolder.run(process.execPath, [
    ...[
      COMMAND,
      'check',
      values.float ? tempFolder.write(`${copy}.cu`, inFloat(readFileSync(source, 'utf8'))) : source,
    ],
    ...['--spec', tempFolder.write(`${copy}.json`, JSON.stringify({ version: 1, ...spec })), '-I', dirname(source)],
    ...((values.float && FLOAT_FLAGS[name]) || []),
    ...['--target', target ?? '', ...flags, ...(values.runner ? ['--runner', values.runner] : [])],
  ]);
  process.stdout.write(`${ok ? 'PASSED' : 'FAILED'} ${name}\n${output.trimEnd().replace(/^/gm, '    ')}\n`);
  return ok;
}

const jobs = allJobs().filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)));
if (target === undefined || jobs.length === 0) {
  process.stderr.write(`${USAGE}\n`);
  process.exitCode = 1;
} else {
  await withTempFolder(async (tempFolder) => {
    let failures = 0;
    for (const job of jobs) failures += Number(!(await passes(tempFolder, job)));
    process.stdout.write(`\n${jobs.length - failures} passed, ${failures} failed\n`);
    process.exitCode = failures > 0 ? 1 : 0;
  });
}
