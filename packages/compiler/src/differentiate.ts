import { optionsForPart } from '@kerngrad/activity';
import type { Backend, Emitted, Manifest } from '@kerngrad/emit-cuda';
import { hostFunctionsAmong, type PreprocessOptions, type ReadResult, type SourceFile } from '@kerngrad/frontend';
import { CompileError, usageError, type Diagnostic, type Module } from '@kerngrad/ir';
import {
  DEFAULT_TAPE_BYTES,
  checkOrder,
  positionsOf,
  runPipeline,
  withEntries,
  type DriverOptions,
  type PassOptions,
  type RequestedMode,
} from '@kerngrad/pipeline';
import { assemblePipeline, type Pipeline, type PipelineOptions } from './assemble';
import { checkOptions } from './check-options';
import { printListing, recordedTarget, type History } from './listing';
import { differentiateProgram, type DifferentiatedProgram } from './program';
import { architectureOf, backendOf } from './targets';

/** By default the modes are both, and the loop strategy is `auto`. */
type GivenPassOptions = { readonly [Key in keyof PassOptions]?: PassOptions[Key] | undefined };

export interface DifferentiateOptions extends PipelineOptions, PreprocessOptions, GivenPassOptions {
  /** Functions to differentiate. By default, all that have floating-point inputs and outputs. */
  readonly kernels?: readonly string[] | undefined;
  /** What to write the derivatives for, from `loadTarget`. The default is CUDA. */
  readonly target?: Backend | undefined;
  /** Copy what the output needs from the source, so that it compiles alone. */
  readonly standalone?: boolean | undefined;
  /** The output's name. With it, `#line` directives map generated statements to the source. */
  readonly lineDirectives?: string | undefined;
  /** Skip, with a warning, each function that cannot be differentiated. */
  readonly allowUnsupported?: boolean | undefined;
  /** How deep a function may call itself. Without it, recursion is refused. */
  readonly recursionDepth?: number | undefined;
  /** Verify the IR after every pass. */
  readonly verifyIr?: boolean | undefined;
  /** Passes whose IR goes to `print`: names, `name:run`, `frontend` or `all`. */
  readonly printAfter?: readonly string[] | undefined;
  /** Receives the text for `printAfter` as it arises, so that it survives a later failure. */
  readonly print?: ((text: string) => void) | undefined;
}

export interface Timing {
  readonly stage: string;
  readonly milliseconds: number;
}

export interface Differentiated {
  readonly code: string;
  readonly manifest: Manifest;
  /** The final IR: the functions that were asked for, and their companions. */
  readonly module: Module;
  /** Set for a host function. Its kernels have modules of their own, and `module` is empty. */
  readonly program?: DifferentiatedProgram;
  /** Warnings and notes. Errors are thrown, as a `CompileError`. */
  readonly diagnostics: readonly Diagnostic[];
  /** The source and the headers that it included. */
  readonly files: readonly SourceFile[];
  readonly timings: readonly Timing[];
}

const FRONTEND = 'frontend';
const EMITTER = 'emit-cuda';
/** Until a pass provides this, a companion's body is not yet its derivative. */
const FINISHED: Readonly<Record<RequestedMode, string>> = {
  forward: 'tangent',
  reverse: 'lowered',
  pullback: 'fitted',
};

const finishedWhen = ({ modes, order, width, batch = {}, keepSeeds, ...rest }: PassOptions): string[] => [
  ...modes.map((mode) => FINISHED[mode]),
  ...(order === 2 ? ['inner-tangents'] : []),
  ...(width === undefined ? [] : ['width']),
  ...(Object.keys(batch).length ? ['batch', FINISHED.forward] : []),
  ...(keepSeeds ? ['kept-seeds'] : []),
  ...(rest.workspace || rest.deterministic ? ['workspace'] : []),
];

/** Stops unless the pipeline finishes every derivative that the options ask for. */
export const checkFinishes = ({ passes, known }: Pipeline, options: PassOptions): void =>
  checkOrder([...passes, { name: EMITTER, needs: finishedWhen(options) }], known);

export const sourceNameOf = ({ path }: SourceFile): string => path.replace(/^.*[\\/]/, '');

const isRefusal = (error: unknown): error is CompileError =>
  error instanceof CompileError && error.failure === 'unsupported';

export function passOptions(options: DifferentiateOptions): PassOptions {
  const { modes = ['forward', 'reverse'], wrt, of, tapeBytes = DEFAULT_TAPE_BYTES, loopStrategy = 'auto' } = options;
  const { loops, tape, segments, workspace, deterministic, perThread, withPrimal, keepSeeds, order, width, batch } =
    options;
  const strategy = { tapeBytes, loopStrategy, loops, tape, segments, workspace, deterministic, perThread };
  return { modes, wrt, of, withPrimal, keepSeeds, order, width, batch, ...strategy } satisfies Record<
    keyof PassOptions,
    unknown
  >;
}

/** The places in the pipeline after which to print. The front end is at -1. */
function printedPositions(selectors: readonly string[], { passes }: Pipeline): Set<number> {
  return new Set(
    selectors.flatMap((selector) =>
      selector === FRONTEND ? [-1] : selector === 'all' ? [-1, ...passes.keys()] : positionsOf(passes, selector),
    ),
  );
}

/** The entries that `run` accepts one by one. Each of the others gets a warning. */
function supportedEntries(module: Module, run: (module: Module) => unknown, warn: (d: Diagnostic) => void): string[] {
  return module.entries.filter((id) => {
    try {
      run(withEntries(module, [id]));
      return true;
    } catch (error) {
      // Whether one function without inputs or outputs is an error depends on the others.
      if (error instanceof CompileError && error.failure === 'usage') return true;
      if (!isRefusal(error)) throw error;
      for (const each of error.diagnostics) {
        warn(
          each.severity === 'error'
            ? { ...each, severity: 'warning', message: `skipping '${id}': ${each.message}` }
            : each,
        );
      }
      return false;
    }
  });
}

/** Writes the derivatives of a CUDA source's functions. Throws a `CompileError` for anything that the user can mend. */
export function differentiate(source: SourceFile, options: DifferentiateOptions = {}): Differentiated {
  options = { ...options, arch: architectureOf(options) };
  const pipeline = assemblePipeline(options);
  const printed = printedPositions(options.printAfter ?? [], pipeline);
  // A pullback's raised path has no adjoint, so it would silently escape such a pass.
  const perThread = options.perThread ?? (pipeline.mayEditAdjoints || undefined);
  const backend = backendOf(options);
  const context = { options: passOptions({ ...options, perThread }), rules: pipeline.rules, target: backend.target };
  checkOptions(context.options);
  backend.checkOptions?.(context.options);
  checkFinishes(pipeline, context.options);
  const diagnostics = new Map<string, Diagnostic>();
  const warn = (diagnostic: Diagnostic) => void diagnostics.set(JSON.stringify(diagnostic), diagnostic);
  const timings: Timing[] = [];

  function timed<T>(stage: string, work: () => T): T {
    const start = performance.now();
    const result = work();
    timings.push({ stage, milliseconds: performance.now() - start });
    return result;
  }

  let origin: History['source'];

  function show(position: number, module: Module, given = context): void {
    if (!printed.has(position)) return;
    const after = pipeline.passes.slice(0, position + 1).map(({ name }) => name);
    const target = recordedTarget(backend);
    const listing = printListing({ module, history: { source: origin, target, after, options: given.options } });
    options.print?.(`// IR after ${after.at(-1) ?? FRONTEND}\n${listing}\n`);
  }

  function transform(module: Module, given = context): Module {
    let position = 0;
    const afterPass: DriverOptions['afterPass'] = (run) => {
      timings.push({ stage: run.pass.name, milliseconds: run.milliseconds });
      show(position++, run.module, given);
    };
    return runPipeline(module, pipeline.passes, { ...given, warn }, { verify: options.verifyIr, afterPass });
  }

  /** A back end may refuse a function too. */
  function compileWhatWeCan(module: Module, emit: (module: Module) => Emitted): Emitted & { readonly module: Module } {
    const finish = (done: Module) => ({ ...timed(EMITTER, () => emit(done)), module: done });
    try {
      return finish(transform(module));
    } catch (error) {
      if (!options.allowUnsupported || !isRefusal(error)) throw error;
      const contextFor = (part: Module) => ({ ...context, options: optionsForPart(module, part, context.options) });
      const attempt = (part: Module) =>
        emit(runPipeline(part, pipeline.passes, { ...contextFor(part), warn: () => undefined }));
      const kept = withEntries(module, supportedEntries(module, attempt, warn));
      return finish(kept.entries.length ? transform(kept, contextFor(kept)) : kept);
    }
  }

  function ofHostFunction(names: readonly string[]): Differentiated {
    const [name = '', other] = options.kernels ?? [];
    if (other !== undefined)
      usageError(`'${names[0]}' is a host function, which has an output of its own`, 'Give one --kernel.');
    const request = { name, sourceName: sourceNameOf(source), pipeline, backend, context: { ...context, warn } };
    const made = timed('host function', () =>
      differentiateProgram(source, { ...request, readOptions: { ...options, warn } }),
    );
    const module = { functions: [], entries: [], globals: [], reservedNames: [] };
    return { ...made, module, diagnostics: [...diagnostics.values()], timings };
  }

  /** The reader of device code rejects the name of a host function, so that its own runs pay nothing for these. */
  function readDeviceCode(): ReadResult | string[] {
    try {
      return timed(FRONTEND, () => pipeline.read(source, { ...options, warn }));
    } catch (error) {
      const isMisnamed = error instanceof CompileError && error.failure === 'usage';
      const names = isMisnamed ? hostFunctionsAmong(source, options.kernels ?? [], options) : [];
      if (names.length === 0) throw error;
      return names;
    }
  }

  try {
    const read = readDeviceCode();
    if (Array.isArray(read)) return ofHostFunction(read);
    if (!read.module.entries.length && !options.allowUnsupported) {
      usageError(
        `${source.path} has no function to differentiate`,
        'it needs a __global__ or __device__ function with floating-point inputs and outputs; name one from a header with --kernel',
      );
    }
    const { assumptions, warnings } = read.assumed(options.standalone ?? false);
    warnings.forEach(warn);
    const sourceName = sourceNameOf(source);
    origin = { name: sourceName, assumptions };
    show(-1, read.module);
    const compiled = compileWhatWeCan(read.module, (module) =>
      backend.emit(module, {
        sourceName,
        assumptions,
        lineDirectives: options.lineDirectives,
        prologue: options.standalone ? read.standalone() : undefined,
      }),
    );
    if (!compiled.module.entries.length)
      warn({ severity: 'warning', message: `nothing in ${source.path} was differentiated` });
    return { ...compiled, diagnostics: [...diagnostics.values()], files: read.files, timings };
  } catch (error) {
    if (!(error instanceof CompileError) || !diagnostics.size) throw error;
    throw new CompileError(error.failure, [...diagnostics.values(), ...error.diagnostics]);
  }
}
