/** What `check` and `bench` share: the flags that say how to run a function, and all that comes before the run. */
import {
  Build,
  chooseRunner,
  isNpyPath,
  mergeSpecs,
  parseSpec,
  ProgramBuild,
  RUNNER_KINDS,
  RUNTIMES,
  RuntimeBuild,
  toSpec,
  withTempFolder,
  type RunnerKind,
  type Setup,
  type Spec,
} from '@kerngrad/check';
import { differentiate, type Differentiated } from '@kerngrad/compiler';
import { hostFunctionsAmong, wavefrontOf } from '@kerngrad/frontend';
import { SKIP_MACRO_CHECKS, usageError } from '@kerngrad/ir';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { dirname, isAbsolute, join } from 'node:path';
import { addCompileOptions, resolveOptions, type CompileFlags } from '../compile-options';
import { inputs, readSource, readText } from '../files';
import { prepareRun, programUnitOf } from '../prepare-run';
import { report, reportTimings } from '../report';

export interface RunFlags extends CompileFlags {
  readonly spec?: string;
  readonly arg?: Readonly<Record<string, string>>;
  readonly setup?: string;
  readonly budget?: string;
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

/** The flags that a host function needs in order to run. */
export const addArgumentOptions = (command: Command): Command =>
  command
    .optionsGroup('How to run it:')
    .option('--spec <file>', 'read the launch and the arguments from a JSON file; flags override it')
    .option('-a, --arg <name=value>', 'an argument or a global; may be repeated', argument)
    .option('--setup <code>', 'for a host function: C++ that runs first, and declares the other parameters')
    .option('--budget <bytes>', 'for a host function: the device memory that its adjoint may take, such as 2G')
    .option('--seed <n>', 'choose other random inputs (default: 1)')
    .option('--timeout <seconds>', 'how long one launch or host function may take (default: 60)')
    .addOption(
      new Option('--runner <runner>', 'where to run (default: the GPU if there is one)').choices(RUNNER_KINDS),
    );

export const addRunOptions = (command: Command): Command =>
  addArgumentOptions(addCompileOptions(command.argument('<file>', 'the CUDA source')))
    .option('--grid <sizes>', "blocks in the grid, such as 4, 8,8 or 'ceil(n/128)'")
    .option('--block <sizes>', 'threads in a block, such as 128 or 16,16')
    .option('--shared-bytes <size>', "the primal's dynamic shared memory")
    .option('--tape-entries <n>', 'the entries per thread in a global tape (default: 8192, or what fits in 4 GiB)');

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
    toSpec({ setup: flags.setup, budget: flags.budget }),
    flags.probes === false ? { probes: false } : {},
  );
}

const FOR_HOST_FUNCTIONS = ['setup', 'budget'] as const;
const FOR_DEVICE_CODE = [
  'grid',
  'block',
  'sharedBytes',
  'tapeEntries',
  'seeds',
  'gradient',
  'direction',
  'tangent',
  'hessian',
] as const;

export interface Users {
  /** Gets each kernel or device function that is to be run, with the build that holds them. */
  readonly ofDeviceCode: (build: Build, setups: readonly Setup[]) => Promise<void>;
  readonly ofHostFunction: (build: ProgramBuild, result: Differentiated) => Promise<void>;
}

/** Differentiates the file, and hands on what is to be run. */
export async function withBuild(file: string, flags: RunFlags, users: Users): Promise<void> {
  const spec = specOf(flags);
  // The runner reads these itself, and no output may replace them.
  for (const path of Object.values(spec.args ?? {}).filter(isNpyPath)) inputs.set(path, '');
  const kernels = flags.kernels ?? (spec.kernel === undefined ? undefined : [spec.kernel]);
  const asked = await resolveOptions({ ...flags, kernels, wrt: flags.wrt ?? spec.wrt, of: flags.of ?? spec.of }, file);
  const source = await readSource(file);
  await withTempFolder(async (tempFolder) => {
    const openRuntime = asked.target && RUNTIMES[asked.target.name];
    const card = { architecture: asked.arch, wavefront: wavefrontOf(asked.arch) };
    const runner = await chooseRunner(tempFolder, openRuntime ? 'cpu' : flags.runner, card);
    const options = { ...asked, arch: asked.arch ?? runner.architecture };
    const inspect = ({ diagnostics, timings }: Differentiated) => {
      report(diagnostics);
      if (flags.timePasses) reportTimings(timings);
    };
    const isHostFunction = kernels !== undefined && hostFunctionsAmong(source, kernels, options).length > 0;
    const misplaced = (isHostFunction ? FOR_DEVICE_CODE : FOR_HOST_FUNCTIONS).find((key) => spec[key] !== undefined);
    if (misplaced)
      usageError(`'${misplaced}' is only for ${isHostFunction ? 'device code' : 'host functions'}`, 'Leave it out.');
    // The build is ours, and has these flags, so it does not matter that an output cannot test some macro.
    const trusting = { ...options, defines: { ...options.defines, [SKIP_MACRO_CHECKS]: '1' } };
    if (isHostFunction) {
      const result = differentiate(source, trusting);
      inspect(result);
      return users.ofHostFunction(new ProgramBuild(runner, programUnitOf(source, options, result), spec), result);
    }
    const { unit: trusted, setups } = prepareRun(source, trusting, spec, inspect);
    const unit = { ...trusted, defines: options.defines };
    const runtime = await openRuntime?.(tempFolder, flags.runner);
    await users.ofDeviceCode(runtime ? new RuntimeBuild(runtime, runner, unit) : new Build(runner, unit), setups);
    runtime?.stop();
  });
}
