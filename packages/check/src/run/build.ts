import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { KernelEntry } from '@kerngrad/codegen';
import { SKIP_MACRO_CHECKS, type Type } from '@kerngrad/ir';
import { functionsOf, type Subject } from '../subject';
import { freezeStops, RECORD } from './freeze';
import { glue, type Catalogue } from './glue';
import { Program, RunFailure, type Launcher } from './program';
import { promoteText, promoteType, PROMOTION_PRELUDE } from './promote';
import { cpuRunner, type Runner } from './runner';

export interface Output {
  readonly code: string;
  readonly manifest: { readonly kernels?: readonly KernelEntry[] };
}

/** What is compiled together: a source file and the generated code for some of its functions. */
export interface Unit {
  readonly source: { readonly path: string; readonly text: string };
  /** What the subjects need of the source, preprocessed. It serves where the file itself does not build. */
  readonly standalone: string;
  /** Only that copy has the warps that the source was written for, as with CUDA's under HIP. */
  readonly needsStandalone?: boolean;
  readonly generated: string;
  /** For a runtime other than CUDA's, each output is a program of its own. */
  readonly outputs?: readonly Output[];
  readonly subjects: readonly Subject[];
  readonly includeDirs?: readonly string[] | undefined;
  readonly defines?: Readonly<Record<string, string>> | undefined;
  readonly undefines?: readonly string[] | undefined;
  /** Headers to read before the source. */
  readonly includes?: readonly string[] | undefined;
  /** The macros of nvcc's own on which the subjects depend. The CPU runner lends them to the source. */
  readonly cudaMacros?: Readonly<Record<string, string>> | undefined;
}

export interface Executable {
  readonly program: Launcher;
  readonly runner: Runner;
  readonly catalogue: Catalogue;
  /** Whether every floating-point type became double. */
  readonly promoted: boolean;
  /** Why the user's own file was not used, if it was tried. */
  readonly substituted?: string;
}

export const catalogueOf = (subjects: readonly Subject[], primalsOnly: boolean): Catalogue => ({
  kernels: subjects.flatMap((s) => (primalsOnly ? [s.primal] : functionsOf(s))),
  globals: [...new Map(subjects.flatMap((s) => s.globals).map((global) => [global.name, global])).values()],
});

/** With these a misaligned access stops the CPU runner, as it does a GPU. */
const ALIGNMENT_TRAPS = ['-fsanitize=alignment', '-fsanitize-undefined-trap-on-error'];

export const section = (name: string, text: string) => `\n#line 1 ${JSON.stringify(name)}\n${text}\n`;

export const errorsIn = (output: string): string[] => {
  const lines = output.trim().split('\n');
  const errors = lines.filter((line) => /\berror\b|undefined reference/.test(line));
  return errors.length > 0 ? errors : lines;
};

async function compile(runner: Runner, cuda: string, flags: readonly string[]): Promise<Program> {
  const executable = runner.tempFolder.freshPath('program');
  const { ok, output } = await runner.compile(cuda, flags, executable);
  if (!ok) throw new RunFailure('build', errorsIn(output).slice(0, 8).join('\n'));
  return new Program(runner.tempFolder, executable);
}

/** The first attempt's result, or else that of the second, which is told why the first did not build. */
async function orElse<T>(first: Promise<T>, second: (failure: RunFailure) => Promise<T>): Promise<T> {
  try {
    return await first;
  } catch (error) {
    if (error instanceof RunFailure) return second(error);
    throw error;
  }
}

/** The user's file, with the macros and the headers that it was differentiated with. */
export function ownSource({ kind, tempFolder }: Runner, unit: Omit<Unit, 'standalone' | 'subjects'>): string {
  const { source, defines = {}, undefines = [], includes = [] } = unit;
  const lent = { ...(kind === 'cpu' && unit.cudaMacros), main: 'kerngrad_users_main' };
  // The generated code must not take the CPU for a device.
  const takenBack = [...Object.keys(lent), ...(kind === 'cpu' ? ['__CUDA_ARCH__'] : [])];
  const pathOf = (name: string) =>
    existsSync(name) ? `${tempFolder.linkTo(resolve(dirname(name)))}/${basename(name)}` : name;
  return [
    ...Object.entries({ ...lent, ...defines }).map(([name, value]) => `#define ${name} ${value}`),
    ...undefines.map((name) => `#undef ${name}`),
    ...includes.map((name) => `#include "${pathOf(name)}"`),
    section(source.path, source.text),
    ...takenBack.map((name) => `#undef ${name}`),
  ].join('\n');
}

/** A copy of the source includes no header of the user's, but for Eigen's, which has no stand-in. */
const eigenFlags = ({ tempFolder }: Runner, { includeDirs = [] }: Unit): string[] =>
  includeDirs.flatMap((folder) =>
    existsSync(resolve(folder, 'Eigen')) ? ['-I', tempFolder.linkTo(resolve(folder))] : [],
  );

/** Builds the primals and their companions, from the user's own file if that builds, as it owes nothing to us. */
export function buildUnit(runner: Runner, unit: Unit, primalsOnly = false): Promise<Executable> {
  const catalogue = catalogueOf(unit.subjects, primalsOnly);
  const rest =
    section('<generated>', primalsOnly ? '' : unit.generated) +
    section(
      '<harness>',
      glue(catalogue, (type: Type) => type),
    );
  const folders = [dirname(unit.source.path), ...(unit.includeDirs ?? [])];
  const traps = runner.kind === 'cpu' && unit.subjects.some(({ pullback }) => pullback) ? ALIGNMENT_TRAPS : [];
  const flags = [...traps, ...folders.flatMap((folder) => ['-I', runner.tempFolder.linkTo(resolve(folder))])];
  const built = { runner, catalogue, promoted: false };
  async function buildCopy(): Promise<Executable> {
    const copy = `#define ${SKIP_MACRO_CHECKS}${section('<source>', unit.standalone)}`;
    return { ...built, program: await compile(runner, copy + rest, [...traps, ...eigenFlags(runner, unit)]) };
  }
  if (unit.needsStandalone) return buildCopy();
  return orElse<Executable>(
    compile(runner, ownSource(runner, unit) + rest, flags).then((program) => ({ ...built, program })),
    async (failure) => {
      const [first = ''] = failure.message.split('\n');
      // The compiler reads the file in another way than we did, and our own copy would hide that.
      if (first.includes('kerngrad assumed')) throw failure;
      return { ...(await buildCopy()), substituted: first };
    },
  );
}

/** Builds the primals alone, in double. The CPU takes over where that overfills a GPU's shared memory. */
function buildPromoted(runner: Runner, unit: Unit): Promise<Executable> {
  const freezes = unit.subjects.some((subject) => subject.stopsGradients);
  const { kernels, globals } = catalogueOf(unit.subjects, true);
  const catalogue = { kernels, globals: freezes ? [...globals, RECORD] : globals };
  const promoted = promoteText(section('<source in double>', unit.standalone) + glue(catalogue, promoteType));
  const cuda = PROMOTION_PRELUDE + (freezes ? freezeStops(promoted) : promoted);
  const on = async (chosen: Runner) => ({
    program: await compile(chosen, cuda, eigenFlags(chosen, unit)),
    runner: chosen,
    catalogue,
    promoted: true,
  });
  return runner.kind === 'cpu' ? on(runner) : orElse(on(runner), async () => on(await cpuRunner(runner.tempFolder)));
}

/** A unit's programs, each built when it is first needed. */
export class Build {
  #main: Promise<Executable> | undefined;
  #promoted: Promise<Executable | RunFailure> | undefined;

  constructor(
    readonly runner: Runner,
    readonly unit: Unit,
    /** Where the primal in double runs. */
    readonly referenceRunner = runner,
  ) {}

  main(): Promise<Executable> {
    return (this.#main ??= buildUnit(this.runner, this.unit));
  }

  /** The primals as the source has them, where those of `main` are ours. */
  original(): Promise<Executable> | undefined {
    return undefined;
  }

  promoted(): Promise<Executable | RunFailure> {
    const building = () => buildPromoted(this.referenceRunner, this.unit);
    return (this.#promoted ??= orElse<Executable | RunFailure>(building(), async (failure) => failure));
  }

  async stop(): Promise<void> {
    for (const built of await Promise.allSettled([this.#main, this.#promoted])) {
      if (built.status === 'fulfilled' && !(built.value instanceof RunFailure)) built.value?.program.stop();
    }
  }
}
