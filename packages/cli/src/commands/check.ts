import { check, checkProgram, formatCheck, type CheckResult } from '@kerngrad/check';
import type { Command } from 'commander';
import { withProgress } from '../progress';
import { EXIT } from '../report';
import { addRunOptions, VALUE_HELP, withBuild, type RunFlags } from './running';

const EXAMPLES = `

Examples:
  kerngrad check wave.cu --grid 2 --block 64 -a n=100 -a dt=0.01 -a 'u=[n] -1..1' -a 'next=[n]'
  kerngrad check wave.cu --spec wave.json --wrt dt,u --runner cpu
  kerngrad check solver.cu --kernel objective --wrt x -a 'x=[64]' --setup 'Solver solver(64);'`;

async function show(name: string, checking: Promise<CheckResult>): Promise<void> {
  const result = await withProgress(`building and checking ${name}`, checking);
  process.stdout.write(formatCheck(result));
  if (!result.passed) process.exitCode = EXIT.mismatch;
}

export function registerCheck(program: Command): void {
  const command = program
    .command('check')
    .description('compare derivatives with finite differences and with each other');
  addRunOptions(command)
    .option('--trials <n>', 'sets of random inputs (default: 1 for a kernel, 16 for a __device__ function)')
    .option('--no-probes', 'do not also try zeros, ties and the constants that inputs are compared with')
    .option('--tolerance <error>', 'against differences (default: 1e-8 in double, 1e-4 in float)')
    .option('--dot-tolerance <error>', 'in the dot-product test (default: 1e-12 in double, 1e-4 in float)')
    .addHelpText('after', VALUE_HELP + EXAMPLES)
    .action((file: string, flags: RunFlags) =>
      withBuild(file, flags, {
        async ofDeviceCode(build, setups) {
          for (const setup of setups) await show(setup.subject.primal.name, check(build, setup));
        },
        ofHostFunction: (build) => show(build.unit.program.name, checkProgram(build)),
      }),
    );
}
