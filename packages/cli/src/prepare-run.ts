import {
  argumentNames,
  setUp,
  subjectOf,
  unusedArguments,
  type ProgramUnit,
  type Setup,
  type Spec,
  type Unit,
} from '@kerngrad/check';
import { assemblePipeline, differentiate, type Differentiated, type DifferentiateOptions } from '@kerngrad/compiler';
import type { SourceFile } from '@kerngrad/frontend';
import { CompileError, functionById, invariant, usageError } from '@kerngrad/ir';

/** What a pullback is compared with: the tangent and the per-thread adjoint, or the one of them that is not refused. */
function referencesFor(source: SourceFile, options: DifferentiateOptions): Differentiated {
  for (const modes of [['forward', 'reverse'], ['reverse']] as const) {
    try {
      return differentiate(source, { ...options, modes });
    } catch (error) {
      if (!(error instanceof CompileError && error.failure === 'unsupported')) throw error;
    }
  }
  return differentiate(source, { ...options, modes: ['forward'], workspace: false, deterministic: false });
}

/** Differentiates a file, and gives what to build and how to run each function. `inspect` sees the result first. */
export function prepareRun(
  source: SourceFile,
  asked: DifferentiateOptions,
  spec: Spec,
  inspect: (result: Differentiated) => void,
): { unit: Unit; setups: Setup[] } {
  // Unless functions are named, a file's kernels are run, and its `__device__` functions only if it has no kernel.
  const read = assemblePipeline(asked).read(source, asked);
  const kernels = read.module.entries.filter((id) => functionById(read.module, id).kind === 'kernel');
  const options = { ...asked, standalone: false, kernels: asked.kernels ?? (kernels.length > 0 ? kernels : undefined) };
  const result = differentiate(source, options);
  inspect(result);

  const { entries } = result.module;
  const isPullback = options.modes?.every((mode) => mode === 'pullback');
  const results = isPullback ? [result, referencesFor(source, options)] : [result];
  const code = results.map((each) => each.code).join('\n');
  const subjects = entries.map((id) => subjectOf(read.module, id, ...results.map(({ module }) => module)));
  if (subjects.length === 0) usageError(`${source.path} has no function to run`);
  const setups = subjects.map((subject) => setUp(subject, spec));
  const known = new Set(setups.flatMap(argumentNames));
  const [unused] = unusedArguments(spec, known);
  if (unused !== undefined)
    usageError(`nothing takes or uses the argument ${unused}`, `the arguments are ${[...known].join(', ')}`);

  const { includeDirs, defines, undefines, includes } = options;
  const macros = { includeDirs, defines, undefines, includes, cudaMacros: read.assumed(false).cudaMacros };
  const generated = { generated: code, outputs: results };
  const copy = { standalone: read.standalone(), needsStandalone: read.module.warps?.areWavefronts === false };
  return { unit: { source, ...copy, ...generated, subjects, ...macros }, setups };
}

/** What to build in order to run a host function. */
export function programUnitOf(source: SourceFile, options: DifferentiateOptions, result: Differentiated): ProgramUnit {
  const { program, code, files } = result;
  invariant(program, 'not a host function');
  const { includeDirs, defines, undefines, includes } = options;
  const macros = { includeDirs, defines, undefines, includes, cudaMacros: program.cudaMacros };
  const modes = result.manifest.companions.map(({ mode }) => mode);
  return { source, files, generated: code, program: program.host, modes, ...macros };
}
