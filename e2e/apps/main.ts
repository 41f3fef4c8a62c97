/** Runs applications. Its bundle needs only Node and a compiler. */
import { chooseRunner, RUNNER_KINDS, withTempFolder, type RunnerKind } from '@kerngrad/check';
import { Argument, Command, Option } from 'commander';
import { join, resolve } from 'node:path';
import { E2E_FOLDER } from '../src/cases';
import { describeError } from '../src/units';
import { APPLICATIONS } from './applications';
import { runApplication } from './common/application';

interface Flags {
  readonly small?: boolean;
  readonly runner?: RunnerKind;
  readonly output: string;
}

const print = (text: string) => void process.stdout.write(text);

async function run(names: readonly string[], { small = false, output, ...flags }: Flags): Promise<void> {
  const chosen = APPLICATIONS.filter(({ name }) => names.length === 0 || names.includes(name));
  await withTempFolder(async (tempFolder) => {
    const runner = await chooseRunner(tempFolder, flags.runner);
    for (const application of chosen) {
      const folder = resolve(process.env['INIT_CWD'] ?? '', output, application.name);
      const passed = await runApplication(application, { runner, small, folder, print });
      print(`${application.name}: ${passed ? 'passed' : 'FAILED'}\n\n`);
      if (!passed) process.exitCode = 1;
    }
  });
}

const program = new Command('apps')
  .description('differentiate, build, run, check and draw the named applications, or all')
  .addArgument(new Argument('[names...]').choices(APPLICATIONS.map(({ name }) => name)))
  .option('--small', 'use the small sizes of the tests')
  .addOption(new Option('--runner <runner>', 'where to run (default: the GPU if there is one)').choices(RUNNER_KINDS))
  .option('-o, --output <folder>', 'where each application gets a folder', join(E2E_FOLDER, 'dist', 'apps'))
  .action(run);

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`${describeError(error)}\n`);
  process.exitCode = 1;
}
