/** The cases and the benchmarks as one program, whose bundle needs only Node and a compiler. */
import {
  benchJson,
  benchSvg,
  chooseRunner,
  cpuRunner,
  formatBench,
  parseObject,
  RUNNER_KINDS,
  RUNTIMES,
  withTempFolder,
} from '@kerngrad/check';
import type { BenchResult, Runner, RunnerKind, TempFolder } from '@kerngrad/check';
import { loadTarget, type TargetName } from '@kerngrad/cli';
import { at, usageError } from '@kerngrad/ir';
import { Command, Option } from 'commander';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { BENCHMARKS, prepare, summarize, type Benchmark } from './benchmarks';
import { asPullbacks, onTarget, readCases, withOptions, type Case } from './cases';
import { HUGE, runHuge } from './huge';
import { startCases, type Outcome, type SuiteOptions } from './suite';
import { batch, describeError } from './units';
import { nextMessage, share, startWorkers, tellParent } from './workers';

interface CaseFlags {
  readonly runner?: RunnerKind;
  readonly target?: TargetName;
  readonly sanitize?: boolean;
  readonly verbose?: boolean;
  readonly with?: Case['with'];
  readonly pullbacks?: boolean;
  readonly list?: boolean;
  readonly jobs: number;
}

const print = (line: string) => process.stdout.write(`${line}\n`);

async function suiteOptions(tempFolder: TempFolder, flags: CaseFlags, manyPrograms: boolean): Promise<SuiteOptions> {
  const wavefront = flags.target === 'hip' ? 64 : undefined;
  const runtime = await (flags.target && RUNTIMES[flags.target]?.(tempFolder, flags.runner));
  const chosen = await chooseRunner(tempFolder, runtime ? 'cpu' : flags.runner, { manyPrograms, wavefront });
  const referenceRunner = chosen.kind === 'cpu' ? chosen : await cpuRunner(tempFolder, { manyPrograms });
  if (!flags.sanitize) return { runner: chosen, referenceRunner, runtime };
  const isGpu = chosen.kind === 'gpu';
  const tools = ['memcheck', 'racecheck', 'synccheck'].map((tool) => [
    'compute-sanitizer',
    '--tool',
    tool,
    '--error-exitcode',
    '1',
  ]);
  const compilerFlags = isGpu ? ['-lineinfo'] : ['-g1', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'];
  const runner = await chooseRunner(tempFolder, chosen.kind, { manyPrograms, flags: compilerFlags });
  return { runner, referenceRunner, sanitizers: isGpu ? tools : [[]] };
}

interface Report extends Outcome {
  readonly name: string;
  readonly runner: string;
}

async function runHere(cases: readonly Case[], flags: CaseFlags, report: (outcome: Report) => unknown): Promise<void> {
  await withTempFolder(async (tempFolder) => {
    const options = await suiteOptions(tempFolder, flags, new Set(cases.map(({ source }) => source)).size > 2);
    const runner = (options.runtime ?? options.runner).description;
    await Promise.all(
      [...startCases(cases, options)].map(async ([{ name }, outcome]) => report({ name, runner, ...(await outcome) })),
    );
  });
}

async function runCases(filters: string[], flags: CaseFlags): Promise<void> {
  const chosen = flags.with ? withOptions(readCases(filters), flags.with) : readCases(filters);
  const inMode = flags.pullbacks ? asPullbacks(chosen) : chosen;
  const cases = flags.target ? onTarget(inMode, await loadTarget(flags.target)) : inMode;
  if (cases.length === 0) usageError(`no case's name contains ${filters.join(' or ')}`);
  if (flags.list) return cases.forEach(({ name }) => print(name));
  const batches = batch(cases);
  const mine = share;
  if (mine) return runHere(batches.filter((_, i) => i % mine.count === mine.index).flat(), flags, tellParent);

  const reports = new Map<string, Report>();
  const report = (outcome: Report) => {
    const { name, status, details } = outcome;
    reports.set(name, outcome);
    if (status !== 'passed' || flags.verbose)
      print(`${status.toUpperCase()} ${name}\n${details.trimEnd().replace(/^/gm, '    ')}`);
  };
  const workers = Math.min(flags.jobs, batches.length);
  if (workers > 1)
    await Promise.all(startWorkers(workers).map((worker) => once(worker.on('message', report), 'close')));
  else await runHere(cases, flags, report);

  // A case whose worker died has no report.
  const named = (status: Outcome['status']) =>
    cases.map(({ name }) => name).filter((name) => (reports.get(name)?.status ?? 'failed') === status);
  if (named('failed').length > 0) print(`\nFailed:\n  ${named('failed').join('\n  ')}`);
  const counts = (['passed', 'failed', 'skipped'] as const).map((status) => `${named(status).length} ${status}`);
  const [{ runner } = { runner: 'no runner' }] = reports.values();
  print(`\n${counts.join(', ')}, on ${runner}${flags.sanitize ? ', with sanitizers' : ''}`);
  const taking = (path: Case['path']) => [...reports.values()].filter((each) => each.path === path).length;
  if (flags.pullbacks) print(`${taking('raised')} took the raised path, and ${taking('per-thread')} fell back`);
  process.exitCode = named('failed').length > 0 ? 1 : 0;
}

/** A worker builds and verifies its benchmark beside the others, and then waits to have the device to itself. */
async function benchHere(runner: Runner, benchmark: Benchmark): Promise<void> {
  const verified = await prepare(runner, benchmark);
  await Promise.all([once(process, 'message'), tellParent('ready')]);
  await tellParent(await verified.time());
}

async function bench(
  filters: string[],
  flags: { readonly runner: RunnerKind; readonly output?: string; readonly plot?: string },
): Promise<void> {
  const chosen = BENCHMARKS.filter(
    ({ name, group }) => filters.length === 0 || filters.some((filter) => filter === group || name.includes(filter)),
  );
  if (chosen.length === 0) usageError(`no benchmark's name contains ${filters.join(' or ')}`);
  await withTempFolder(async (tempFolder) => {
    const runner = await chooseRunner(tempFolder, flags.runner);
    if (share) return benchHere(runner, at(chosen, share.index));

    const workers = startWorkers(chosen.length);
    await Promise.all(workers.map(nextMessage));
    const results: BenchResult[] = [];
    for (const [i, worker] of workers.entries()) {
      if (worker.connected) worker.send('time');
      const lost = { name: at(chosen, i).name, errors: {}, problems: ['it stopped, as told above'], timings: {} };
      results.push((await nextMessage<BenchResult>(worker)) ?? lost);
    }
    if (flags.output !== undefined) writeFileSync(flags.output, benchJson(runner.description, results));
    const main = results.filter((_, i) => at(chosen, i).group === 'main');
    if (flags.plot !== undefined) writeFileSync(flags.plot, benchSvg(runner.description, main));
    print(formatBench(runner.description, results) + summarize(main));
    process.exitCode = results.some(({ problems }) => problems.length > 0) ? 1 : 0;
  });
}

async function huge(flags: { readonly runner: RunnerKind; readonly elements: number }): Promise<void> {
  await withTempFolder(async (tempFolder) => {
    const { passed, output } = await runHuge(await chooseRunner(tempFolder, flags.runner), flags.elements);
    print(`${output}${passed ? 'passed' : 'FAILED'}`);
    process.exitCode = passed ? 0 : 1;
  });
}

const parseOptions = (text: string) => parseObject(text, { file: '--with', line: 1, column: 1 });

const runnerOption = (help: string) => new Option('--runner <runner>', help).choices(RUNNER_KINDS);

const program = new Command('e2e');
program
  .command('cases', { isDefault: true })
  .description('check the cases whose names contain any of the words, or all')
  .argument('[words...]')
  .addOption(runnerOption('where to run (default: the GPU if there is one)'))
  .option('--sanitize', 'also run under compute-sanitizer on a GPU, or ASan and UBSan on the CPU')
  .option('-v, --verbose', 'print the tables of the cases that pass too')
  .option('-j, --jobs <n>', 'how many processes', Number, availableParallelism() > 2 ? availableParallelism() : 1)
  .option('--with <options>', "more options for the compiler in every case, such as '{width: 3}'", parseOptions)
  .option('--pullbacks', "check each kernel's pullback in the place of its adjoint")
  .addOption(
    new Option('--target <name>', 'run on this runtime, and skip what it refuses')
      .choices(['hip', ...Object.keys(RUNTIMES)])
      .conflicts('sanitize'),
  )
  .option('--list', 'only print the names')
  .action(runCases);
program
  .command('bench')
  .description(
    'time the benchmarks that a word names, by part of their name or as main, second, gathers or other, on the GPU',
  )
  .argument('[words...]')
  .addOption(runnerOption('where to run').default('gpu'))
  .option('-o, --output <file>', 'also write the results as JSON')
  .option('--plot <file>', 'also draw the main ones as SVG')
  .action(bench);
program
  .command('huge')
  .description('check pullbacks of more than 2^31 elements, on a GPU with 40 GB')
  .addOption(runnerOption('where to run').default('gpu'))
  .option('--elements <n>', 'at least this many elements', Number, HUGE)
  .action(huge);

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`${describeError(error)}\n`);
  process.exitCode = 1;
}
if (process.connected) process.disconnect();
