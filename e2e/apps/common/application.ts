import { runLaunchesOnCpu, type Runner } from '@kerngrad/check';
import { differentiate, type DifferentiateOptions } from '@kerngrad/cli';
import { lookup } from '@kerngrad/ir';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TopLevelSpec } from 'vega-lite';
import { E2E_FOLDER, readIfThere } from '../../src/cases';
import { renderSvg } from '../../src/plot';

const APPS_FOLDER = join(E2E_FOLDER, 'apps');

/** What one `kerngrad diff` command would be given. */
export interface Derivative extends DifferentiateOptions {
  readonly source: string;
}

/** The values that the program saved under a name. */
export type Results = (name: string) => readonly number[];

/** Paths are relative to `e2e/apps`. */
export interface Application {
  readonly name: string;
  readonly program: string;
  /** By the name under which the program, or the source of a later one, includes them. */
  readonly derivatives: Readonly<Record<string, Derivative>>;
  /** Forbids fusing a multiplication with an addition, for results that are compared bit for bit. */
  readonly exactArithmetic?: boolean;
  readonly plot: (results: Results) => TopLevelSpec;
}

/** The companions of the host functions that a `Map` runs, each in a header of its name. */
export const mapDerivatives = (source: string, functions: readonly string[]): Application['derivatives'] =>
  Object.fromEntries(
    functions.map((name) => [`${name}.ad.cuh`, { source, kernels: [name], wrt: ['input'], of: ['output'] }]),
  );

export interface RunOptions {
  readonly runner: Runner;
  readonly small: boolean;
  /** Receives the derivatives, the results and the plot. */
  readonly folder: string;
  readonly print: (text: string) => void;
}

/** Applications that share kernels share their derivatives too. */
const generated = new WeakMap<Derivative, string>();

function generate(derivative: Derivative, folder: string): string {
  const path = join(APPS_FOLDER, derivative.source);
  const source = { path, text: readFileSync(path, 'utf8') };
  const code =
    generated.get(derivative) ??
    differentiate(source, { ...derivative, includeDirs: [folder], readFile: readIfThere }).code;
  generated.set(derivative, code);
  return code;
}

/** The folder to build from. The CPU runner gets copies of the sources, in which launches are plain C++. */
function sourcesFor({ kind, tempFolder }: Runner): string {
  if (kind === 'gpu') return APPS_FOLDER;
  const copy = tempFolder.freshPath('sources');
  for (const folder of ['apps', 'kernels']) {
    const names = readdirSync(join(E2E_FOLDER, folder), { recursive: true, encoding: 'utf8' });
    for (const name of names.filter((each) => /\.(cuh?|h)$/.test(each)))
      tempFolder.write(
        join(copy, folder, name),
        runLaunchesOnCpu(readFileSync(join(E2E_FOLDER, folder, name), 'utf8')),
      );
  }
  return join(copy, 'apps');
}

function compilerFlags({ exactArithmetic }: Application, { runner, small, folder }: RunOptions): string[] {
  const host = small ? [] : ['-O3', '-march=native'];
  const own =
    runner.kind === 'gpu'
      ? [...host.map((flag) => `-Xcompiler=${flag}`), `-fmad=${!exactArithmetic}`]
      : [...host, `-ffp-contract=${exactArithmetic ? 'off' : 'fast'}`];
  return ['-I', sourcesFor(runner), '-I', folder, ...own];
}

function readResults(path: string): Results {
  const lines = readFileSync(path, 'utf8').split('\n');
  const saved = new Map(lines.map((line) => line.split(' ')).map(([name, ...values]) => [name, values.map(Number)]));
  return (name) => lookup(saved, name);
}

/** Differentiates, builds, runs and draws an application, and says whether all its figures held. */
export async function runApplication(application: Application, options: RunOptions): Promise<boolean> {
  const { runner, small, folder, print } = options;
  const { name, program, derivatives } = application;
  mkdirSync(folder, { recursive: true });
  for (const [header, derivative] of Object.entries(derivatives)) {
    print(`Writing ${header}\n`);
    writeFileSync(join(folder, header), generate(derivative, folder));
  }

  print(`Building ${program} for ${runner.description}\n`);
  const executable = runner.tempFolder.freshPath(name);
  const built = await runner.compile(`\n#include "${program}"\n`, compilerFlags(application, options), executable);
  if (!built.ok) throw new Error(`${program} does not build:\n${built.output}`);

  const started = performance.now();
  const child = spawn(executable, small ? ['--small'] : [], { cwd: folder, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', print);
  const [status] = (await once(child, 'close')) as [number | null];
  print(`Ran for ${((performance.now() - started) / 1000).toFixed(1)} s\n`);
  // A figure that fails gives 1 and is still worth drawing. Anything else stopped the program early.
  if (status !== 0 && status !== 1) return false;

  const plot = join(folder, `${name}.svg`);
  writeFileSync(plot, await renderSvg(application.plot(readResults(join(folder, 'results.txt')))));
  print(`Drew ${plot}\n`);
  return status === 0;
}
