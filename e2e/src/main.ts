/** The cases and the benchmarks as one program, whose bundle needs only Node and a compiler. */
import { benchJson, chooseRunner, cpuRunner, formatBench, RUNNER_KINDS, withWorkspace } from '@kerngrad/check';
import type { RunnerKind, Workspace } from '@kerngrad/check';
import { misuse } from '@kerngrad/ir';
import { Command, Option } from 'commander';
import { writeFileSync } from 'node:fs';
import { BENCHMARKS, runBenchmarks } from './benchmarks';
import { readCases } from './cases';
import { startCases, type SuiteOptions } from './suite';
import { describeError } from './units';

interface CaseFlags {
  readonly runner?: RunnerKind;
  readonly sanitize?: boolean;
  readonly verbose?: boolean;
  readonly list?: boolean;
}

const print = (line: string) => process.stdout.write(`${line}\n`);

async function suiteOptions(workspace: Workspace, flags: CaseFlags, manyPrograms: boolean): Promise<SuiteOptions> {
  const chosen = await chooseRunner(workspace, flags.runner, { manyPrograms });
  const referenceRunner = chosen.kind === 'cpu' ? chosen : await cpuRunner(workspace, { manyPrograms });
  if (!flags.sanitize) return { runner: chosen, referenceRunner };
  const isGpu = chosen.kind === 'gpu';
  const tools = ['memcheck', 'racecheck', 'synccheck'].map((tool) => [
    'compute-sanitizer',
    '--tool',
    tool,
    '--error-exitcode',
    '1',
  ]);
  const compilerFlags = isGpu ? ['-lineinfo'] : ['-g1', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'];
  const runner = await chooseRunner(workspace, chosen.kind, { manyPrograms, flags: compilerFlags });
  return { runner, referenceRunner, sanitizers: isGpu ? tools : [[]] };
}

async function runCases(filters: string[], flags: CaseFlags): Promise<void> {
  const cases = readCases(filters);
  if (cases.length === 0) misuse(`no case's name contains ${filters.join(' or ')}`);
  if (flags.list) return cases.forEach(({ name }) => print(name));
  await withWorkspace(async (workspace) => {
    const options = await suiteOptions(workspace, flags, new Set(cases.map(({ source }) => source)).size > 2);
    const names = { passed: [] as string[], failed: [] as string[], skipped: [] as string[] };
    const reports = [...startCases(cases, options)].map(async ([{ name }, outcome]) => {
      const { status, details } = await outcome;
      names[status].push(name);
      if (status !== 'passed' || flags.verbose)
        print(`${status.toUpperCase()} ${name}\n${details.trimEnd().replace(/^/gm, '    ')}`);
    });
    await Promise.all(reports);
    if (names.failed.length > 0) print(`\nFailed:\n  ${names.failed.sort().join('\n  ')}`);
    const counts = Object.entries(names).map(([status, { length }]) => `${length} ${status}`);
    print(`\n${counts.join(', ')}, on ${options.runner.description}${flags.sanitize ? ', with sanitizers' : ''}`);
    process.exitCode = names.failed.length > 0 ? 1 : 0;
  });
}

async function bench(filters: string[], flags: { readonly output?: string }): Promise<void> {
  const chosen = BENCHMARKS.filter(
    ({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)),
  );
  if (chosen.length === 0) misuse(`no benchmark's name contains ${filters.join(' or ')}`);
  await withWorkspace(async (workspace) => {
    const runner = await chooseRunner(workspace, 'gpu');
    const results = await runBenchmarks(runner, chosen);
    if (flags.output !== undefined) writeFileSync(flags.output, benchJson(runner.description, results));
    print(formatBench(runner.description, results));
    process.exitCode = results.some(({ problems }) => problems.length > 0) ? 1 : 0;
  });
}

const program = new Command('e2e');
program
  .command('cases', { isDefault: true })
  .description('check the cases whose names contain any of the words, or all')
  .argument('[words...]')
  .addOption(new Option('--runner <runner>', 'where to run (default: the GPU if there is one)').choices(RUNNER_KINDS))
  .option('--sanitize', 'also run under compute-sanitizer on a GPU, or ASan and UBSan on the CPU')
  .option('-v, --verbose', 'print the tables of the cases that pass too')
  .option('--list', 'only print the names')
  .action(runCases);
program
  .command('bench')
  .description('time the benchmarks whose names contain any of the words, or all, on the GPU')
  .argument('[words...]')
  .option('-o, --output <file>', 'also write the results as JSON')
  .action(bench);

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`${describeError(error)}\n`);
  process.exitCode = 1;
}
