// Differentiates many host programs through one function that chooses among them, so that they share one compile.
import { rewriteForCpu, runLaunchesOnCpu, type Runner } from '@kerngrad/check';
import { differentiate, type DifferentiateOptions } from '@kerngrad/cli';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { E2E_FOLDER } from '../src/cases';

export const readProgramFile = (name: string): string => readFileSync(join(E2E_FOLDER, 'programs', name), 'utf8');

export const programsIn = (source: string): string[] =>
  [...source.matchAll(/^PROGRAM\((\w+)\)/gm)].map(([, name = '']) => name);

/** The source, its companions and the harness, as one text. */
export function withHarness(source: string, options: DifferentiateOptions = {}): string {
  const names = programsIn(source);
  const cases = names.map((name, i) => `  if (which == ${i}) return ${name}(n, k, x, state);`);
  const chooser = [
    'double run(int which, int n, double k, const double* x, double* state) {',
    ...cases,
    '  return 0;',
    '}',
  ];
  const text = [
    source
      .replace('#include "kernels.cu"', readProgramFile('kernels.cu').replace('#pragma once', ''))
      .replaceAll('#include "kernels.cu"', ''),
    ...chooser,
    '',
  ].join('\n');
  const { code } = differentiate({ path: 'programs.cu', text }, { kernels: ['run'], ...options });
  const harness = readProgramFile('harness.h');
  const main = source.includes('<mpi.h>')
    ? readProgramFile('ranks.h').replace('#include "harness.h"', () => harness)
    : harness;
  return [text, code, `#define HARNESS_PROGRAMS ${names.length}`, main].join('\n');
}

export async function build(runner: Runner, cuda: string, flags: readonly string[] = []): Promise<string> {
  const executable = runner.tempFolder.freshPath('programs');
  const text = runner.kind === 'cpu' ? rewriteForCpu(runLaunchesOnCpu(cuda)) : cuda;
  const { ok, output } = await runner.compile(text, [...(runner.kind === 'cpu' ? ['-O0'] : []), ...flags], executable);
  if (!ok) throw new Error(`the programs do not build:\n${output.slice(0, 4000)}`);
  return executable;
}

/** What the harness said of each program. A crash leaves its output as the verdict of the rest. */
export function verdictsOf(source: string, output: string): Record<string, string> {
  const verdict = (i: number) =>
    new RegExp(`^program ${i}: (.*)`, 'm').exec(output)?.[1] ?? `no verdict: ${output.slice(-300)}`;
  return Object.fromEntries(programsIn(source).map((name, i) => [name, verdict(i)]));
}

export async function examine(
  runner: Runner,
  source: string,
  options?: DifferentiateOptions,
  flags?: readonly string[],
): Promise<Record<string, string>> {
  const executable = await build(runner, withHarness(source, options), flags);
  return verdictsOf(source, (await runner.tempFolder.run(executable, [])).output);
}
