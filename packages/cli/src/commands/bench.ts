import { benchJson, benchProgram, benchSvg, formatBench, verifyBench, type BenchResult } from '@kerngrad/check';
import type { Command } from 'commander';
import { writeOutputs } from '../files';
import { withProgress } from '../progress';
import { EXIT } from '../report';
import { addRunOptions, VALUE_HELP, withBuild, type RunFlags } from './running';

const EXAMPLES = `

Example:
  kerngrad bench wave.cu --grid n/256 --block 256 -a 'n=1<<24' -a dt=0.01 -a '*=[n]' -o times.json`;

interface BenchFlags extends RunFlags {
  readonly output?: string;
  readonly plot?: string;
}

function show(runner: string, results: readonly BenchResult[], flags: BenchFlags): void {
  process.stdout.write(formatBench(runner, results));
  if (results.some((result) => result.problems.length > 0)) process.exitCode = EXIT.mismatch;
  else {
    writeOutputs([
      ...(flags.output === undefined ? [] : [{ path: flags.output, text: benchJson(runner, results) }]),
      ...(flags.plot === undefined ? [] : [{ path: flags.plot, text: benchSvg(runner, results) }]),
    ]);
  }
}

export function registerBench(program: Command): void {
  const command = program
    .command('bench')
    .description('time the tangent, the adjoint or a pullback against the primal');
  addRunOptions(command)
    .optionsGroup('Output:')
    .option('-o, --output <file>', 'also write the results as JSON')
    .option('--plot <file>', 'also draw them as SVG')
    .addHelpText('after', VALUE_HELP + EXAMPLES)
    .action((file: string, flags: BenchFlags) =>
      withBuild(file, flags, {
        async ofDeviceCode(build, setups) {
          const results: BenchResult[] = [];
          for (const setup of setups) {
            const timing = verifyBench(build, setup).then((verified) => verified.time());
            results.push(await withProgress(`building and timing ${setup.subject.primal.name}`, timing));
          }
          show(build.runner.description, results, flags);
        },
        async ofHostFunction(build) {
          const result = await withProgress(`building and timing ${build.unit.program.name}`, benchProgram(build));
          show(build.runner.description, [result], flags);
        },
      }),
    );
}
