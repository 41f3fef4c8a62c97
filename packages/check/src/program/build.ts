// Builds and runs the programs that call a host function.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { HostProgram, Mode } from '@kerngrad/ir';
import { rewriteForCpu, runLaunchesOnCpu } from '../cpu';
import { errorsIn, ownSource, section, type Unit } from '../run/build';
import { RunFailure } from '../run/program';
import { PROMOTION_PRELUDE, promoteText } from '../run/promote';
import { cpuRunner, type Runner } from '../run/runner';
import { killGroup } from '../run/temp-folder';
import type { Spec } from '../spec/spec';
import { declareArguments } from './arguments';
import driver from './driver.h';
import { mainFunction } from './main-function';

/** A source, and the generated code for one of its host functions. */
export interface ProgramUnit extends Omit<Unit, 'standalone' | 'subjects'> {
  readonly program: HostProgram;
  readonly modes: readonly Mode[];
  /** The source and the headers of the user's that it includes. */
  readonly files: readonly { readonly path: string; readonly text: string }[];
}

export interface Request {
  readonly command: 'primal' | 'tangent' | 'adjoint' | 'tight' | 'times';
  readonly port?: number;
  readonly step?: number;
  readonly seed?: number;
  readonly budget?: number;
}

/** What a run found, by name. What it did not report is NaN. */
export type Findings = (name: string) => number;

export type Executable = (request: Request) => Promise<Findings>;

const DEFAULT_TIMEOUT = 60;

/** What the libraries call in double what they call in float. */
const IN_DOUBLE: readonly (readonly [RegExp, string])[] = [
  [/\bcublasS(?=axpy|scal|copy|dot|nrm2|gem[mv])/g, 'cublasD'],
  [/\bCUDA_R_32F\b/g, 'CUDA_R_64F'],
  [/\bMPI_FLOAT\b/g, 'MPI_DOUBLE'],
  [/\bcufft(Real|Complex)\b/g, 'cufftDouble$1'],
  [/\b(cufftExec|CUFFT_)C2C\b/g, '$1Z2Z'],
  [/\b(cufftExec|CUFFT_)R2C\b/g, '$1D2Z'],
  [/\b(cufftExec|CUFFT_)C2R\b/g, '$1Z2D'],
];

const inDouble = (text: string) =>
  IN_DOUBLE.reduce((result, [from, to]) => result.replace(from, to), promoteText(text));

const LIBRARIES = ['cublas', 'cufft', 'cusparse'];

/** The unit with each of its files rewritten, at the same path inside a folder of ours. */
function mirrored(unit: ProgramUnit, runner: Runner, rewrite: (text: string) => string): ProgramUnit {
  const root = runner.tempFolder.freshPath('mirror');
  const inside = (path: string) => join(root, resolve(path));
  for (const { path, text } of unit.files) runner.tempFolder.write(inside(path), rewrite(text));
  const folders = [dirname(unit.source.path), ...(unit.includeDirs ?? [])];
  return {
    ...unit,
    source: { ...unit.source, text: rewrite(unit.source.text) },
    defines: Object.fromEntries(Object.entries(unit.defines ?? {}).map(([name, value]) => [name, rewrite(value)])),
    includes: unit.includes?.map((path) => (existsSync(inside(path)) ? inside(path) : path)),
    includeDirs: [...folders.map(inside), ...folders],
  };
}

async function execute(runner: Runner, path: string, request: Request, spec: Spec): Promise<Findings> {
  const { command, port = 0, step = 0, seed = spec.seed ?? 1, budget = spec.budget ?? 0 } = request;
  const results = runner.tempFolder.freshPath('results');
  const child = runner.tempFolder.start(path, [results, command, port, step, budget, seed].map(String), [
    'ignore',
    'ignore',
    'pipe',
  ]);
  let errors = '';
  let isLate = false;
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (errors = (errors + text).slice(-2000)));
  const seconds = spec.timeout ?? DEFAULT_TIMEOUT;
  const timer = setTimeout(() => ((isLate = true), killGroup(child)), 1000 * seconds);
  const [status, signal] = (await once(child, 'close')) as [number | null, string | null];
  clearTimeout(timer);
  if (isLate) throw new RunFailure('hang', `it ran for more than ${seconds} seconds; --timeout allows more`);
  const lines = existsSync(results) ? readFileSync(results, 'utf8').split('\n') : [];
  const found = new Map(lines.map((line) => [line.split(' ')[0], Number(line.split(' ')[1])]));
  if (!found.has('done'))
    throw new RunFailure('stop', errors.trim() || `the program ended early, with ${signal ?? `status ${status}`}`);
  return (name) => found.get(name) ?? NaN;
}

/** Open MPI's compiler knows where that is. */
async function flagsForMpi({ kind, tempFolder }: Runner): Promise<string[]> {
  const { ok, output } = await tempFolder.run('mpicxx', ['--showme']);
  if (!ok) throw new RunFailure('build', 'it needs Open MPI, whose mpicxx does not run');
  // The runner names the source last, so the linker must not drop a library that it has seen no use for yet.
  return [
    '-DOMPI_SKIP_MPICXX',
    ...(kind === 'cpu' ? ['-Wl,--no-as-needed'] : []),
    ...(output.match(/(?<=\s)-[ILl]\S+/g) ?? []),
  ];
}

/** A host function's programs, each built when it is first needed. */
export class ProgramBuild {
  readonly #declarations: readonly string[];
  #main: Promise<Executable> | undefined;

  constructor(
    readonly runner: Runner,
    readonly unit: ProgramUnit,
    readonly spec: Spec,
  ) {
    this.#declarations = declareArguments(unit.program, spec, runner.tempFolder);
  }

  async #build(runner: Runner, isPromoted: boolean, more: readonly string[] = []): Promise<Executable> {
    const { tempFolder } = runner;
    const { program, generated, modes } = this.unit;
    const promote = isPromoted ? inDouble : (text: string) => text;
    const rewrite = (text: string) => (runner.kind === 'cpu' ? rewriteForCpu(runLaunchesOnCpu(promote(text))) : text);
    const unit = mirrored(this.unit, runner, rewrite);
    const cuda = [
      // The driver's standard headers come before the source's macros.
      driver.slice(0, driver.indexOf('\nnamespace')),
      isPromoted ? PROMOTION_PRELUDE : '',
      ownSource(runner, unit),
      isPromoted ? '' : section('<generated>', generated),
      ...program.macroNames
        .filter((name) => new RegExp(`\\b${name}\\b`).test(driver) && !name.startsWith('KERNGRAD_'))
        .map((name) => `#undef ${name}`),
      section(
        '<driver>',
        driver.replace('using harness::fail;', runner.kind === 'gpu' ? '$&\nusing host::find_allocation;' : '$&'),
      ),
      section('<setup>', rewrite(mainFunction(program, this.#declarations, isPromoted ? [] : modes))),
    ].join('\n');
    const libraries = LIBRARIES.filter(
      (name) => runner.kind === 'gpu' && unit.files.some(({ text }) => text.includes(name)),
    );
    const flags = [
      ...more,
      ...(unit.includeDirs ?? []).filter(existsSync).flatMap((folder) => ['-I', tempFolder.linkTo(resolve(folder))]),
      ...(isPromoted ? ['-fno-access-control'] : []),
      ...libraries.map((name) => `-l${name}`),
      ...(unit.files.some(({ text }) => /#\s*include\s*.mpi\.h/.test(text)) ? await flagsForMpi(runner) : []),
    ];
    const path = tempFolder.freshPath('program');
    const { ok, output } = await runner.compile(cuda, flags, path);
    if (!ok) throw new RunFailure('build', errorsIn(output).slice(0, 8).join('\n'));
    return (request) => execute(runner, path, request, this.spec);
  }

  main(): Promise<Executable> {
    return (this.#main ??= this.#build(this.runner, false));
  }

  /** For timing. A GPU's runner leaves host code unoptimised, and here that has to keep up with the kernels. */
  optimised(): Promise<Executable> {
    return this.#build(this.runner, false, this.runner.kind === 'gpu' ? ['-Xcompiler', '-O2'] : []);
  }

  /** The primal alone, in double, on the CPU. */
  async promoted(): Promise<Executable> {
    return this.#build(this.runner.kind === 'cpu' ? this.runner : await cpuRunner(this.runner.tempFolder), true);
  }
}
