// What the worker does for the page.
import {
  TARGET_NAMES,
  defaultPasses,
  differentiate,
  explainAdjoints,
  loadTarget,
  optimize,
  type DifferentiateOptions,
  type Explanation,
  type Differentiated,
  type TargetName,
} from '@kerngrad/compiler';
import { CompileError, type Diagnostic, type HostSite, type IrSource } from '@kerngrad/ir';
import { LOOP_STRATEGIES, stagesAlong, type LoopStrategy, type RequestedMode } from '@kerngrad/pipeline';
import { FRONTEND, SOURCE_NAME, type State } from './state';

/** The choices that the page offers. */
export interface Catalogue {
  readonly targets: readonly string[];
  readonly loopStrategies: readonly string[];
  /** Each run of a pass, in order. */
  readonly passes: readonly { readonly selector: string; readonly stage: string }[];
}

export interface Compiled {
  readonly diagnostics: readonly Diagnostic[];
  /** Missing after an error. */
  readonly output?: Pick<Differentiated, 'code' | 'manifest'> & {
    readonly adjoints: readonly Explanation[];
    /** The steps of a host function. */
    readonly sites: readonly HostSite[];
  };
  /** It is there if the state asks for it, even if a later pass refuses the source. */
  readonly ir?: string | undefined;
}

export function catalogue(): Catalogue {
  const stages = stagesAlong(defaultPasses);
  const passes = defaultPasses.map(({ name }, i) => {
    const run = defaultPasses.slice(0, i + 1).filter((each) => each.name === name).length;
    return { selector: run > 1 ? `${name}:${run}` : name, stage: stages[i] ?? '' };
  });
  return {
    targets: TARGET_NAMES,
    loopStrategies: LOOP_STRATEGIES,
    passes: [{ selector: FRONTEND, stage: 'source' }, ...passes],
  };
}

function namesIn(text: string): string[] | undefined {
  const names = text.split(/[,\s]+/).filter(Boolean);
  return names.length > 0 ? names : undefined;
}

async function optionsOf({ target, mode, kernel, wrt, of, loopStrategy }: State): Promise<DifferentiateOptions> {
  return {
    target: await loadTarget(target as TargetName),
    modes: mode === 'both' ? undefined : [mode as RequestedMode],
    kernels: kernel.trim() ? [kernel.trim()] : undefined,
    wrt: namesIn(wrt),
    of: namesIn(of),
    loopStrategy: loopStrategy as LoopStrategy,
  };
}

function diagnosticsOf(error: unknown): readonly Diagnostic[] {
  if (error instanceof CompileError) return error.diagnostics;
  const message = `internal error: ${error instanceof Error ? error.message : String(error)}`;
  return [
    { severity: 'error', message, remedy: 'this is a bug in kerngrad; please report it with a link to this page' },
  ];
}

function irAfter(pass: string, source: IrSource, options: DifferentiateOptions): string {
  const stopAfter = pass === FRONTEND ? undefined : pass;
  try {
    return optimize(source, { ...options, stopAfter, emit: 'brief', warn: () => undefined });
  } catch (error) {
    return `// There is no IR at this point: ${diagnosticsOf(error)[0]?.message}`;
  }
}

export async function compile(state: State): Promise<Compiled> {
  const source = { path: SOURCE_NAME, text: state.source };
  let ir: string | undefined;
  try {
    const options = await optionsOf(state);
    if (state.view === 'ir') ir = irAfter(state.after, source, options);
    const result = differentiate(source, options);
    const { code, manifest, diagnostics, program } = result;
    const output = { code, manifest, adjoints: explainAdjoints(result), sites: program?.host.sites ?? [] };
    return { diagnostics, output, ir };
  } catch (error) {
    return { diagnostics: diagnosticsOf(error), ir };
  }
}
