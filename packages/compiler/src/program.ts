// Differentiates a host function: each of its kernels for what is active in it, and then the code that launches them.
import { guardArguments } from '@kerngrad/activity';
import {
  libraryRules,
  thrustSource,
  manifestOfProgram,
  type Backend,
  type DifferentiatedKernel,
  type Manifest,
} from '@kerngrad/emit-cuda';
import { THRUST_FILE, readProgram, type ReadOptions, type ReadResult, type SourceFile } from '@kerngrad/frontend';
import {
  CompileError,
  at,
  functionById,
  isExported,
  isFloat,
  lookup,
  mapFunctions,
  refuse,
  sizeOf,
  usageError,
} from '@kerngrad/ir';
import type {
  Diagnostic,
  HostProgram,
  KernelArray,
  KernelSummary,
  LaunchedKernel,
  Location,
  Mode,
  Module,
} from '@kerngrad/ir';
import { runPasses, runPipeline, withEntries, type PassContext, type PassOptions } from '@kerngrad/pipeline';
import { linearize } from '@kerngrad/math-rules';
import { writeGathers, writeReplays, writeTraces } from '@kerngrad/pullback';
import type { Pipeline } from './assemble';
import { arraysOf, checkRepeatable, checkSparesStay, makesSpares } from './kernel-arrays';
import { prints, withoutPrinting } from './kernel-printing';

/** A host function with the kernels that it launches. */
export interface DifferentiatedProgram {
  readonly host: HostProgram;
  readonly kernels: readonly DifferentiatedKernel[];
  /** The macros of nvcc's own on which the code depends. */
  readonly cudaMacros: Readonly<Record<string, string>>;
}

export interface ProgramRequest {
  readonly name: string;
  readonly sourceName: string;
  readonly pipeline: Pipeline;
  readonly backend: Backend;
  readonly context: PassContext;
  readonly readOptions: ReadOptions & {
    readonly standalone?: boolean | undefined;
    readonly verifyIr?: boolean | undefined;
  };
}

function modesOf({ name, context: { options }, readOptions }: ProgramRequest): Mode[] {
  const asked: Readonly<Record<string, unknown>> = {
    '--mode pullback': options.modes.includes('pullback'),
    '--standalone': readOptions.standalone,
    '--order 2': options.order === 2,
    '--width': options.width,
    '--batch': Object.keys(options.batch ?? {}).length,
    '--with-primal': options.withPrimal,
    '--keep-seeds': options.keepSeeds,
    '--tape global': options.tape === 'global',
    '--workspace': options.workspace,
    '--deterministic': options.deterministic,
  };
  const flag = Object.keys(asked).find((each) => asked[each]);
  if (flag) usageError(`${flag} is for device code, and '${name}' is a host function`, 'Leave it out.');
  return options.modes.filter((mode) => mode !== 'pullback');
}

const withThrust = ({ includes = [], readFile, ...rest }: ReadOptions): ReadOptions => ({
  ...rest,
  includes: [THRUST_FILE, ...includes],
  readFile: (path) => (path === THRUST_FILE ? thrustSource() : readFile?.(path)),
});

/** Tells which launch led to a fault in a kernel. */
function forLaunchAt<Result>(location: Location, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const note = { severity: 'note', message: 'the kernel is launched here', location } as const;
    throw new CompileError(error.failure === 'usage' ? 'unsupported' : error.failure, [...error.diagnostics, note]);
  }
}

function rolesOf({ func, arrays, active, location }: LaunchedKernel): Pick<PassOptions, 'wrt' | 'of'> {
  const narrow =
    arrays.find(({ name, numberSizes }) => active.has(name) && numberSizes.some((size) => size < 4))?.name ??
    func.params.find(({ name, value }) => active.has(name) && isFloat(value.type) && sizeOf(value.type) < 4)?.name;
  if (narrow)
    refuse(
      location,
      `'${narrow}' of '${func.name}' holds active 16-bit numbers, which a host function cannot have`,
      'Use float for it.',
    );
  const outputs = arrays.filter(({ name, writes }) => writes && active.has(name));
  return { wrt: [...active], of: [...new Set(outputs.map(({ name }) => name))] };
}

const flatteningOf = ({ passes }: Pipeline) =>
  passes.slice(0, passes.findIndex(({ provides }) => provides?.includes('flat')) + 1);

const withoutRoles = (context: PassContext): PassContext => ({
  ...context,
  options: { ...context.options, wrt: undefined, of: undefined },
  warn: () => undefined,
});

/** `name` is what the companions' names start with. They are the output's own, and no templates. */
function differentiateKernel(
  kernel: LaunchedKernel,
  name: string,
  source: Module,
  request: ProgramRequest,
): DifferentiatedKernel {
  const { pipeline, context, readOptions } = request;
  const { id } = kernel.func;
  const roles = rolesOf(kernel);
  const named = (as: string) =>
    mapFunctions(withEntries(source, [id]), (func) =>
      func.id === id ? { ...func, name: as, template: undefined, linkage: 'internal' } : func,
    );
  const isPrinting = prints(source, kernel.func);
  const own = isPrinting ? withoutPrinting(named(name)) : named(name);
  const copies = [writeTraces, ...(isPrinting ? [writeReplays] : [])];
  const taped = pipeline.passes.findLastIndex(({ provides }) =>
    provides?.some((each) => /^(tapes|pullbacks)$/.test(each)),
  );
  const flattened = () => runPasses({ ...own, stage: 'source' }, flatteningOf(pipeline), withoutRoles(context));
  if (kernel.active.size > 0 && makesSpares(own)) checkSparesStay(functionById(flattened(), id), kernel.active);
  if (roles.of?.length === 0) {
    const flat = flattened();
    const rest = [...copies, ...pipeline.passes.slice(taped + 1)];
    return {
      ...kernel,
      module: runPasses({ ...flat, stage: 'taped' }, rest, withoutRoles(context)),
      adjointArrays: [],
    };
  }
  // The tests of the arguments compare addresses, which would count as reads.
  let unguarded = own;
  const afterPass = ({ pass, module }: { pass: { name: string }; module: Module }) => {
    if (pass.name !== guardArguments.name) unguarded = module;
  };
  const given = { ...context, options: { ...context.options, ...roles } };
  const gathers = kernel.arrays.length > 1 ? [writeGathers(linearize)] : [];
  const passes = pipeline.passes.toSpliced(taped + 1, 0, ...copies, ...gathers);
  const module = runPipeline(own, passes, given, { verify: readOptions.verifyIr, afterPass });
  const adjoint = unguarded.functions.find((func) => isExported(func) && func.companion?.mode === 'reverse');
  const isPrimal = ({ variable }: KernelArray) =>
    !adjoint?.params.some((each) => each.shadow && each.name === variable);
  const forward = { ...given, options: { ...given.options, modes: ['forward'] }, warn: () => undefined } as const;
  const printing =
    isPrinting && context.options.modes.includes('forward')
      ? runPipeline(named(`${name}_printing`), pipeline.passes, forward, { verify: readOptions.verifyIr })
      : undefined;
  return { ...kernel, module, printing, adjointArrays: adjoint ? arraysOf(unguarded, adjoint).filter(isPrimal) : [] };
}

export function differentiateProgram(
  source: SourceFile,
  request: ProgramRequest,
): { code: string; manifest: Manifest; program: DifferentiatedProgram; files: readonly SourceFile[] } {
  const { name, pipeline, backend, context, sourceName } = request;
  const { emitProgram } = backend;
  if (!emitProgram)
    usageError(`'${name}' is a host function, and --target ${backend.name} has only device code`, 'Name its kernels.');
  const readOptions = withThrust(request.readOptions);
  const modes = modesOf(request);
  const base = `_for_${at(name.replace(/<.*/, '').split('::'), -1).trim()}`;
  const reads = new Map<string, ReadResult>();
  const summaries = new Map<string, KernelSummary[]>();

  function summarize(kernelName: string): KernelSummary[] {
    const read = pipeline.read(source, { ...readOptions, kernels: [kernelName], allowUnsupported: false });
    const flat = runPasses({ ...read.module, stage: 'source' }, flatteningOf(pipeline), withoutRoles(context));
    return read.module.entries.flatMap((id) => {
      const func = functionById(read.module, id);
      const reference = func.params.find(({ passing }) => passing === 'reference');
      if (func.kind !== 'kernel') return [];
      if (reference)
        refuse(func.location, `'${func.name}' takes '${reference.name}' by reference`, 'Pass a pointer or a value.');
      if (modes.includes('reverse')) checkRepeatable(flat, functionById(flat, id));
      reads.set(id, read);
      return [{ func, arrays: arraysOf(flat, functionById(flat, id)) }];
    });
  }

  const { program, files, assumptions, warnings, cudaMacros } = readProgram(source, {
    ...readOptions,
    ...context.options,
    name,
    suffix: modes.includes('reverse') ? base : `${base}_d`,
    rules: [...libraryRules(), ...pipeline.libraryRules],
    kernelsNamed(kernelName, location) {
      if (!summaries.has(kernelName))
        summaries.set(
          kernelName,
          forLaunchAt(location, () => summarize(kernelName)),
        );
      return lookup(summaries, kernelName);
    },
  });
  warnings.forEach(context.warn);
  const [ofNvidia] = [
    ...program.libraries.map(({ name }) => name).filter((each) => each.startsWith('cu')),
    ...program.thrust.map(() => 'Thrust'),
  ];
  if (ofNvidia && backend.architecture)
    refuse(
      program.location,
      `'${name}' uses ${ofNvidia}, which is not supported for HIP`,
      'Write that step as a kernel.',
    );
  const lent = { ...cudaMacros };
  // A warning without a place is about the options, such as a loop's line, and holds only if no kernel has a use for them.
  const unplaced: Diagnostic[] = [];
  const warn = (each: Diagnostic) => (each.location ? context.warn(each) : void unplaced.push(each));
  const kernels = program.kernels.map((kernel, i, all) => {
    const read = lookup(reads, kernel.func.id);
    const earlier = all.slice(0, i).filter(({ func }) => func.name === kernel.func.name).length;
    const own = `${kernel.func.name}${earlier > 0 ? `_${earlier + 1}` : ''}${base}`;
    const assumed = read.assumed(false);
    assumed.warnings.forEach(context.warn);
    Object.assign(lent, assumed.cudaMacros);
    return {
      ...forLaunchAt(kernel.location, () =>
        differentiateKernel(kernel, own, read.module, { ...request, context: { ...context, warn } }),
      ),
      assumptions: assumed.assumptions,
    };
  });
  const count = kernels.filter(({ module }) => module.functions.some(isExported)).length;
  for (const each of unplaced)
    if (unplaced.filter(({ message }) => message === each.message).length >= count) context.warn(each);
  const code = emitProgram(program, { sourceName, modes, kernels, assumptions });
  return {
    code,
    manifest: manifestOfProgram(program, modes),
    program: { host: program, kernels, cudaMacros: lent },
    files,
  };
}
