/** What `check` and `bench` share: the flags that say how to run a function, and all that comes before the run. */
import {
  Build,
  chooseRunner,
  isNpyPath,
  mergeSpecs,
  parseSpec,
  RUNNER_KINDS,
  toSpec,
  withTempFolder,
  type RunnerKind,
  type Setup,
  type Spec,
} from '@kerngrad/check';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { dirname, isAbsolute, join } from 'node:path';
import { addCompileOptions, resolveOptions, type CompileFlags } from '../compile-options';
import { inputs, readSource, readText } from '../files';
import { prepareRun } from '../prepare-run';
import { report, reportTimings } from '../report';

export interface RunFlags extends CompileFlags {
  readonly spec?: string;
  readonly arg?: Readonly<Record<string, string>>;
  readonly runner?: RunnerKind;
  readonly grid?: string;
  readonly block?: string;
  readonly sharedBytes?: string;
  readonly tapeEntries?: string;
  readonly seed?: string;
  readonly trials?: string;
  readonly probes?: boolean;
  readonly tolerance?: string;
  readonly dotTolerance?: string;
  readonly timeout?: string;
}

export const VALUE_HELP = `
Values for --arg:
  n=100  dt=1/n               a number or an expression
  'x=[3*n] -1..1'             an array of random values; [3*n] alone means the same
  'idx=[n] 0..m-1'            random integers, both ends included
  'row=[n+1] 4*i'             a formula of the element's index i
  'q=[2*n] 1..2, 0'           a list, which repeats; without a length, the list is the array
  atoms.mass=1..2             one field of a struct, or of each struct of an array
  x=data.npy  y=null  'y=&x'  a NumPy file, a null pointer, the same array as x
  '*=[n]'                     every array and floating-point value that is not given`;

function argument(value: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, name, text] = /^([^=]+)=(.+)$/s.exec(value) ?? [];
  if (name === undefined || text === undefined) throw new InvalidArgumentError('Give NAME=VALUE.');
  return { ...earlier, [name]: text };
}

export const addRunOptions = (command: Command): Command =>
  addCompileOptions(command.argument('<file>', 'the CUDA source'))
    .optionsGroup('How to run it:')
    .option('--spec <file>', 'read the launch and the arguments from a JSON file; flags override it')
    .option('--grid <sizes>', "blocks in the grid, such as 4, 8,8 or 'ceil(n/128)'")
    .option('--block <sizes>', 'threads in a block, such as 128 or 16,16')
    .option('--shared-bytes <size>', "the primal's dynamic shared memory")
    .option('--tape-entries <n>', 'the entries per thread in a global tape (default: 8192, or what fits in 4 GiB)')
    .option('-a, --arg <name=value>', 'an argument or a global; may be repeated', argument)
    .option('--seed <n>', 'choose other random inputs (default: 1)')
    .option('--timeout <seconds>', 'how long one launch may take (default: 60)')
    .addOption(
      new Option('--runner <runner>', 'where to run (default: the GPU if there is one)').choices(RUNNER_KINDS),
    );

/** A spec file names data files from its own folder. */
function readSpec(path: string): Spec {
  const spec = parseSpec(readText(path), path);
  const beside = (text: string) => (isNpyPath(text) && !isAbsolute(text) ? join(dirname(path), text) : text);
  return {
    ...spec,
    args: Object.fromEntries(Object.entries(spec.args ?? {}).map(([name, text]) => [name, beside(text)])),
  };
}

function specOf(flags: RunFlags): Spec {
  const { grid, block, sharedBytes, tapeEntries, arg: args, seed, trials, tolerance, dotTolerance, timeout } = flags;
  const typed = toSpec({ grid, block, sharedBytes, tapeEntries, args, seed, trials, tolerance, dotTolerance, timeout });
  return mergeSpecs(
    flags.spec === undefined ? {} : readSpec(flags.spec),
    typed,
    flags.probes === false ? { probes: false } : {},
  );
}

/** Differentiates the file, and hands `use` each function that is to be run, with the build that holds them. */
export async function withBuild(
  file: string,
  flags: RunFlags,
  use: (build: Build, setups: readonly Setup[]) => Promise<void>,
): Promise<void> {
  const spec = specOf(flags);
  // The runner reads these itself, and no output may replace them.
  for (const path of Object.values(spec.args ?? {}).filter(isNpyPath)) inputs.set(path, '');
  const kernels = flags.kernels ?? (spec.kernel === undefined ? undefined : [spec.kernel]);
  const asked = await resolveOptions({ ...flags, kernels, wrt: flags.wrt ?? spec.wrt, of: flags.of ?? spec.of });
  const source = await readSource(file);
  await withTempFolder(async (tempFolder) => {
    const runner = await chooseRunner(tempFolder, flags.runner, { architecture: asked.arch });
    const options = { ...asked, arch: asked.arch ?? runner.architecture };
    const { unit, setups } = prepareRun(source, options, spec, ({ diagnostics, timings }) => {
      report(diagnostics);
      if (flags.timePasses) reportTimings(timings);
    });
    await use(new Build(runner, unit), setups);
  });
}
