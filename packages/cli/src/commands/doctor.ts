import { chooseRunner, withTempFolder, type TempFolder } from '@kerngrad/check';
import { CompileError } from '@kerngrad/ir';
import type { Command } from 'commander';

interface Tool {
  readonly label: string;
  readonly command: string;
  readonly args: readonly string[];
  /** The part of its output that says what it is. */
  readonly identity: RegExp;
  readonly without: string;
}

const tools = (): Tool[] => [
  {
    label: 'C++',
    command: process.env['CXX'] || 'g++',
    args: ['--version'],
    identity: /^.+/,
    without: 'install g++, or name a C++17 compiler in CXX, to run check without a GPU',
  },
  {
    label: 'nvcc',
    command: 'nvcc',
    args: ['--version'],
    identity: /release .+/,
    without: "put the CUDA toolkit's bin folder on the PATH to run check and bench on a GPU",
  },
  {
    label: 'GPU',
    command: 'nvidia-smi',
    args: ['--query-gpu=name,driver_version', '--format=csv,noheader'],
    identity: /^.+/,
    without: 'check and bench run on the CPU instead',
  },
];

async function probe(
  tempFolder: TempFolder,
  { label, command, args, identity, without }: Tool,
): Promise<[string, string]> {
  const { ok, output } = await tempFolder.run(command, args);
  return [label, (ok ? identity.exec(output)?.[0] : undefined) ?? `not found: ${without}`];
}

async function runnerForCheck(tempFolder: TempFolder): Promise<string> {
  try {
    return `runs on ${(await chooseRunner(tempFolder, undefined)).description}`;
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return `cannot run: ${error.message}`;
  }
}

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('show which compilers and GPUs were found')
    .action(() =>
      withTempFolder(async (tempFolder) => {
        const rows: [string, string][] = [
          ['kerngrad', `${program.version()} on Node ${process.versions.node}`],
          ...(await Promise.all(tools().map((tool) => probe(tempFolder, tool)))),
          ['check', await runnerForCheck(tempFolder)],
        ];
        for (const [label, finding] of rows) process.stdout.write(`${label.padEnd(10)}${finding}\n`);
      }),
    );
}
