import { table, type Sweep } from '@kerngrad/check';
import { explainAdjoints, type Differentiated, type Explanation } from '@kerngrad/compiler';
import { usageError } from '@kerngrad/ir';
import type { Command } from 'commander';
import { addCompileOptions, compile } from '../compile-options';
import { style } from '../report';
import { MODES } from '../settings';
import { explainProgram, formatProgram, runAdjoint } from './explain-program';
import { addArgumentOptions, withBuild, type RunFlags } from './running';

const EXAMPLES = `
'replays' is how many times the adjoint computes each iteration of a loop forwards, and 'bytes' are per thread.

Examples:
  kerngrad explain wave.cu --kernel step
  kerngrad explain wave.cu --kernel step --loop 42=checkpoint --json
  kerngrad explain softmax.cu --mode pullback
  kerngrad explain solver.cu --kernel objective --wrt x -a 'x=[64]' --setup 'Solver solver(64);' --budget 1M`;

const PATHS = { raised: 'raised, where the launch allows', 'per-thread': 'always the per-thread adjoint' };

function format({ primal, pullback, tapeBytes, decisions }: Explanation): string {
  const rows = decisions.map(({ location, subject, name, choice, bytes, replays, reason }) => [
    `${location.file.replace(/^.*[\\/]/, '')}:${location.line}`,
    [subject, name].filter(Boolean).join(' '),
    choice,
    String(bytes ?? ''),
    String(replays ?? ''),
    reason,
  ]);
  const header = ['where', 'what', 'how', 'bytes', 'replays', 'why'];
  return [
    ...(pullback ? [`Pullback of ${primal}: ${PATHS[pullback.path]}: ${pullback.reason}`] : []),
    `${pullback ? 'Its fallback' : `Adjoint of ${primal}`}: ${tapeBytes ? `${tapeBytes} bytes of tape per thread` : 'no tape'}`,
    ...(rows.length ? table([header, ...rows], (column) => column !== 3) : ['  nothing is stored or accumulated']),
    '',
  ].join('\n');
}

interface ExplainFlags extends RunFlags {
  readonly json?: boolean;
}

function show(result: Differentiated, { json }: ExplainFlags, sweep?: Sweep): void {
  const adjoints = explainAdjoints(result);
  const host = result.program && explainProgram(result.program, sweep);
  const parts = [...(host ? [formatProgram(host)] : []), ...adjoints.map(format)];
  process.stdout.write(json ? `${JSON.stringify({ version: 1, host, adjoints }, null, 2)}\n` : parts.join('\n'));
}

export function registerExplain(program: Command): void {
  const command = program
    .command('explain')
    .description('show what each adjoint stores, recomputes and accumulates, and why')
    .argument('<file>', 'the CUDA source, or - for standard input');
  addArgumentOptions(addCompileOptions(command))
    .optionsGroup('Options:')
    .option('--json', 'print JSON instead of tables')
    .on('option:json', () => (style.json = true))
    .addHelpText('after', EXAMPLES)
    .action(async (file: string, flags: ExplainFlags) => {
      if ([flags.spec, flags.arg, flags.setup, flags.budget].some((each) => each !== undefined)) {
        return withBuild(
          file,
          { ...flags, mode: 'reverse' },
          {
            ofDeviceCode: () => usageError('explain runs only host functions', 'Leave out the arguments.'),
            ofHostFunction: async (build, result) => show(result, flags, await runAdjoint(build)),
          },
        );
      }
      const result = await compile(file, flags, ({ modes }) => ({
        modes: modes?.includes('pullback') ? MODES.pullback : MODES.reverse,
      }));
      show(result, flags);
    });
}
