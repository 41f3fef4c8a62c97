import { subjectOf, type Unit } from '@kerngrad/check';
import { differentiate, type Differentiated, type DifferentiateOptions } from '@kerngrad/cli';
import { readModule } from '@kerngrad/frontend';
import { at, CompileError } from '@kerngrad/ir';
import { readFileSync } from 'node:fs';
import { COMPILER_OPTIONS, readIfThere, type Case, type CompilerOptions } from './cases';

export type Request = Pick<Case, 'source' | 'spec' | 'sameBitsAs' | 'with'> & CompilerOptions;

const optionsOf = (request: Request): DifferentiateOptions => ({
  ...Object.fromEntries(COMPILER_OPTIONS.map((key) => [key, request[key]])),
  // A pullback needs something to be compared with.
  ...(request.modes?.join() === 'pullback' && { modes: ['reverse', 'pullback'] }),
  ...request.with,
});

/** Requests with the same key have the same generated code. */
export const codeKey = (request: Request): string =>
  JSON.stringify([request.spec.kernel, request.spec.wrt, request.spec.of, optionsOf(request), request.sameBitsAs]);

const sourceOf = (path: string) => ({ path, text: readFileSync(path, 'utf8') });

export function generate(request: Request): Differentiated {
  const { kernel, wrt, of } = request.spec;
  const options = { kernels: [kernel], wrt, of, ...optionsOf(request), readFile: readIfThere, verifyIr: true };
  return differentiate(sourceOf(request.source), options);
}

export interface Generated {
  readonly request: Request;
  readonly result: Differentiated;
}

/** One source with several outputs after it. Its subjects are in the order of `parts`. */
export function unitOf(parts: readonly Generated[]): Unit {
  const source = sourceOf(at(parts, 0).request.source);
  const recursionDepth = parts.map(({ request }) => request.with?.recursionDepth).find(Boolean);
  const { arch, target } = at(parts, 0).request.with ?? {};
  const read = readModule(source, {
    kernels: parts.map(({ request }) => request.spec.kernel),
    recursionDepth,
    arch: arch ?? target?.architecture,
    readFile: readIfThere,
  });
  return {
    source,
    standalone: read.standalone(),
    needsStandalone: read.module.warps?.areWavefronts === false,
    cudaMacros: read.assumed(false).cudaMacros,
    generated: parts.map(({ result }) => result.code).join('\n'),
    outputs: parts.map(({ result }) => result),
    subjects: parts.map(({ result: { module } }) => subjectOf(read.module, at(module.entries, 0), module)),
  };
}

/** Groups cases into as few compiles as can be: by source, and so that no function has two sets of companions. */
export function batch(cases: readonly Case[]): Case[][] {
  const functionOf = ({ spec }: Case) => spec.kernel.replace(/<.*/, '');
  const batches: Case[][] = [];
  for (const next of cases) {
    const fits = (other: Case) =>
      other.source === next.source && (functionOf(other) !== functionOf(next) || codeKey(other) === codeKey(next));
    const home = batches.find((members) => members.every(fits));
    if (home) home.push(next);
    else batches.push([next]);
  }
  return batches;
}

export function describeError(error: unknown): string {
  if (!(error instanceof CompileError)) return error instanceof Error ? (error.stack ?? error.message) : String(error);
  return error.diagnostics
    .map(({ location, message, remedy }) =>
      [location && `${location.file}:${location.line}`, message, remedy].filter(Boolean).join(': '),
    )
    .join('\n');
}
