import { CompileError, verifyModule, withWarps, type Module, type Stage } from '@kerngrad/ir';
import { freeze } from 'immer';
import { checkOrder, checkStages } from './order';
import type { Pass, PassContext } from './pass';
import { stageAfter, stageBegunBy, stageDuring } from './stages';

export interface PassRun {
  readonly pass: Pass;
  /** What the pass returned. */
  readonly module: Module;
  readonly milliseconds: number;
}

export interface DriverOptions {
  /** Verify and freeze the IR between passes, so that a pass that breaks or mutates it is named. */
  readonly verify?: boolean | undefined;
  readonly afterPass?: ((run: PassRun) => void) | undefined;
}

function blaming<T>(culprit: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof CompileError) throw cause;
    throw new Error(`${culprit}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

function verified(module: Module): Module {
  verifyModule(module);
  return freeze(module, true);
}

/**
 * Runs a part of a pipeline, from the module's stage. It takes on trust that the passes have what they need.
 * A module that has no stage, such as a fragment written by hand, is given none.
 */
export function runPasses(
  input: Module,
  passes: readonly Pass[],
  context: PassContext,
  { verify = context.verify, afterPass }: DriverOptions = {},
): Module {
  let stage = input.stage ?? 'source';
  checkStages(passes, stage);
  // A module that is at the stage already stays the same object, so that the facts cached for it still serve.
  const atStage = (module: Module, stage: Stage | undefined): Module =>
    input.stage === undefined || module.stage === stage ? module : { ...module, stage };
  const target = withWarps(context.target, input.warps);
  let module = input;
  if (verify) blaming('before the first pass', () => verified(input));
  for (const pass of passes) {
    const start = performance.now();
    // What a pass builds while it leaves one stage for the next is legal in neither.
    const given = atStage(module, stageBegunBy(pass) ? undefined : stageDuring(pass, stage));
    stage = stageAfter(pass, stage);
    module = atStage(
      blaming(`in pass '${pass.name}'`, () => pass.run(given, { ...context, target, verify })),
      stage,
    );
    afterPass?.({ pass, module, milliseconds: performance.now() - start });
    if (verify) blaming(`after pass '${pass.name}'`, () => verified(module));
  }
  return module;
}

/** Runs a whole pipeline on what the front end made. */
export function runPipeline(
  input: Module,
  passes: readonly Pass[],
  context: PassContext,
  options?: DriverOptions,
): Module {
  checkOrder(passes);
  return runPasses({ ...input, stage: 'source' }, passes, context, options);
}
