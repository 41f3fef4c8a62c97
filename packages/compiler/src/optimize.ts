import type { SourceFile } from '@kerngrad/frontend';
import { usageError, printModule, type Diagnostic } from '@kerngrad/ir';
import { checkOrder, positionsOf, resolvePasses, runPasses, type Pass, type PassOptions } from '@kerngrad/pipeline';
import { assemblePipeline, type Pipeline } from './assemble';
import { checkOptions } from './check-options';
import { checkFinishes, passOptions, sourceNameOf, type DifferentiateOptions } from './differentiate';
import {
  givenOptions,
  isIrText,
  parseListing,
  printListing,
  recordedTarget,
  type History,
  type Listing,
} from './listing';
import { architectureOf, backendOf } from './targets';

export const OUTPUT_FORMS = ['ir', 'brief', 'cuda'] as const;
export type OutputForm = (typeof OUTPUT_FORMS)[number];

export interface OptimizeOptions extends DifferentiateOptions {
  /** Exactly these passes, by name. */
  readonly run?: readonly string[] | undefined;
  /** Goes on with the pipeline up to the first run of this pass, or to `name:run`. */
  readonly stopAfter?: string | undefined;
  /** `cuda` goes on to the pipeline's end, unless `run` is given. */
  readonly emit?: OutputForm | undefined;
  readonly warn: (diagnostic: Diagnostic) => void;
}

const namesOf = (passes: readonly Pass[]) => passes.map(({ name }) => name);
const knownTo = ({ known, passes }: Pipeline) => [...known, ...passes];

function read(source: SourceFile, pipeline: Pipeline, options: OptimizeOptions): Listing {
  if (isIrText(source)) return parseListing(source);
  const result = pipeline.read(source, { ...options, arch: architectureOf(options) });
  if (result.module.entries.length === 0)
    usageError(`${source.path} has no function to differentiate`, 'name one with --kernel, or name IR text FILE.kir');
  const { assumptions, warnings } = result.assumed(false);
  warnings.forEach(options.warn);
  return {
    module: { ...result.module, stage: 'source' },
    history: { after: [], source: { name: sourceNameOf(source), assumptions } },
  };
}

/** The options that the text records, and those that were given. Passes that have run have already relied on theirs. */
function mergedOptions({ after = [], options: recorded }: History, given: OptimizeOptions): PassOptions {
  const merged = passOptions({ ...recorded, ...givenOptions(given) });
  const earlier = new Map<string, unknown>(Object.entries(passOptions({ ...recorded })));
  for (const [name, value] of Object.entries(merged)) {
    if (after.length > 0 && JSON.stringify(value) !== JSON.stringify(earlier.get(name)))
      usageError(
        `the passes so far ran with another value of '${name}'`,
        'leave that option out, or start from the source',
      );
  }
  checkOptions(merged);
  return merged;
}

function passesToRun(done: readonly string[], pipeline: Pipeline, options: OptimizeOptions): readonly Pass[] {
  const { run, stopAfter, emit } = options;
  if (run) return resolvePasses(run, knownTo(pipeline));
  if (stopAfter === undefined && emit !== 'cuda') return [];
  if (done.some((name, i) => pipeline.passes[i]?.name !== name))
    usageError('the passes so far are not the start of the pipeline', 'name the next ones with --passes');
  if (stopAfter === undefined) return pipeline.passes.slice(done.length);
  const last = positionsOf(pipeline.passes, stopAfter).find((position) => position >= done.length);
  if (last === undefined)
    usageError(`'${stopAfter}' has already run`, 'name a later pass, or run it again with --passes');
  return pipeline.passes.slice(done.length, last + 1);
}

/** CUDA is printed only after a list of passes that `diff` would run too, since any other may not be the derivative. */
function checkWholePipeline(names: readonly string[], usual: Pipeline, options: OptimizeOptions, asked: PassOptions) {
  const isUsual = namesOf(usual.passes).join() === names.join();
  const pipeline = isUsual ? usual : assemblePipeline({ ...options, passes: names });
  checkFinishes(pipeline, asked);
  const missing = namesOf(pipeline.passes).filter((name) => !names.includes(name));
  if (missing.length > 0)
    usageError(`a derivative can be wrong without ${missing.join(', ')}`, 'add them, or print IR');
}

/** Reads CUDA or IR text, runs some passes with the verifier on, and gives the result as text. */
export function optimize(source: SourceFile, options: OptimizeOptions): string {
  const { emit = 'ir', warn } = options;
  const pipeline = assemblePipeline(options);
  const { module: input, history } = read(source, pipeline, options);
  const continues = emit === 'cuda' || options.stopAfter !== undefined;
  if (continues && history.after === undefined && input.functions.some(({ companion }) => companion))
    usageError(`${source.path} does not say which passes it has been through`, 'use --passes, and print IR');

  const backend = backendOf(options);
  const target = recordedTarget(backend);
  if (isIrText(source) && history.after !== undefined && history.target !== target)
    usageError(`${source.path} was made for another target`, `use --target ${history.target ?? 'cuda'}`);
  const context = { options: mergedOptions(history, options), rules: pipeline.rules, target: backend.target, warn };
  backend.checkOptions?.(context.options);
  const done = history.after ?? [];
  const passes = passesToRun(done, pipeline, options);
  const after = [...done, ...namesOf(passes)];
  // Without a history, what the passes need is taken on trust.
  const isTraced = continues || history.after !== undefined;
  if (isTraced) checkOrder(resolvePasses(after, knownTo(pipeline)), pipeline.known);
  if (emit === 'cuda') checkWholePipeline(after, pipeline, options, context.options);
  const module = runPasses(input, passes, context, { verify: true });

  switch (emit) {
    case 'ir':
      return printListing({
        module,
        history: { ...history, target, after: isTraced ? after : undefined, options: context.options },
      });
    case 'brief':
      return printModule(module, { brief: true });
    case 'cuda':
      return backend.emit(module, {
        sourceName: history.source?.name ?? sourceNameOf(source),
        assumptions: history.source?.assumptions,
      }).code;
  }
}
