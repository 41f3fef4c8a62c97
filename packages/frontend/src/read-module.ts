import {
  CompileError,
  at,
  lookup,
  refuse,
  walk,
  type Diagnostic,
  type Func,
  type Location,
  type Module,
} from '@kerngrad/ir';
import { assumptionsOf, type Assumed } from './assumptions';
import {
  declaredRules,
  nameOfFunction,
  readCompanions,
  standIn,
  type CustomDerivative,
  type RuleNames,
} from './custom-derivatives';
import { defaultRequests, namedRequest, type Request } from './entries';
import { LIMITS } from './limits';
import { lowered, type Callee } from './lower/callees';
import { declarePrelude, wordsOf } from './prelude';
import { checkForHip } from './prelude/hip';
import { preprocess, tokenize, type PreprocessOptions, type SourceFile } from './preprocess';
import { RECURSION } from './recursion';
import { checkRecursiveBracket } from './recursive-brackets';
import { PRELUDE_FILE } from './semantics/classes';
import { declarePieces } from './semantics/declare';
import { attempt, mergeFailures } from './semantics/lazily';
import { checkAlignedFields } from './semantics/misaligned';
import { rootScope, type Program, type Scope } from './semantics/scope';
import { closure, declaredNames, standaloneSource } from './standalone';
import { unrollRecursion } from './unroll-recursion';
import { split } from './syntax/split';
import { signOfHip, warpsOf } from './warps';

export interface ReadOptions extends PreprocessOptions {
  /** The functions to differentiate. By default, every device function of the file with floating-point inputs and outputs. */
  readonly kernels?: readonly string[] | undefined;
  /** Skips with a warning each entry that is refused. */
  readonly allowUnsupported?: boolean | undefined;
  /** How deep functions that call themselves may do so. Without it they are refused. */
  readonly recursionDepth?: number | undefined;
  /** The functions for which plugins have rules. */
  readonly rules?: readonly RuleNames[] | undefined;
  readonly warn?: ((diagnostic: Diagnostic) => void) | undefined;
}

export interface ReadResult {
  readonly module: Module;
  /** The user's own companions of functions that the entries reach. They are in the module. */
  readonly customDerivatives: readonly CustomDerivative[];
  /** The file and the headers that it includes. */
  readonly files: readonly SourceFile[];
  /** The source of the declarations that the entries reach. */
  standalone(): string;
  /** What must hold for the build of an output, which follows the source or else has its own copy. */
  assumed(isStandalone: boolean): Assumed;
}

/** A function that has a rule needs no body that we can read. */
function bodyOf(callee: Callee, location: Location, rules: readonly RuleNames[]): Func {
  const outcome = attempt(() => lowered(callee, location).func);
  if (!(outcome instanceof CompileError)) return outcome;
  const isExcused = outcome.failure === 'unsupported' && rules.some(({ name }) => name === nameOfFunction(callee));
  const func = isExcused ? standIn(callee) : undefined;
  if (!func) throw outcome;
  return func;
}

/** A function synchronises in every way that its callees do. */
const withFlagsOf = (func: Func, callees: readonly Func[]): Func => ({
  ...func,
  ...(callees.some(({ syncsTiles }) => syncsTiles) && { syncsTiles: true }),
  ...(callees.some(({ syncsGrid }) => syncsGrid) && { syncsGrid: true }),
  ...(callees.some(({ awaitsEarlierGrids }) => awaitsEarlierGrids) && { awaitsEarlierGrids: true }),
});

/** Lowers `entry` and all that it calls into `done`, callees first. */
function lowerReachable(
  program: Program,
  entry: Callee,
  done: Map<string, Func>,
  rules: readonly RuleNames[],
  mayRecurse: boolean,
): void {
  const start = (callee: Callee, location: Location) => {
    const func = bodyOf(callee, location, rules);
    checkAlignedFields(func);
    if (mayRecurse) checkRecursiveBracket(func);
    if (program.warps) checkForHip(func);
    const calls: { id: string; location: Location }[] = [];
    walk(func.body, (op) => op.kind === 'call' && calls.push({ id: op.callee, location: op.location }));
    return { func, callees: calls.map(({ id }) => id), calls: calls.reverse() };
  };
  const path = done.has(entry.id) ? [] : [start(entry, entry.calledAt)];
  while (path.length > 0) {
    const { func, callees, calls } = at(path, -1);
    const call = calls.pop();
    if (!call) {
      done.set(
        func.id,
        withFlagsOf(
          func,
          callees.flatMap((id) => done.get(id) ?? []),
        ),
      );
      path.pop();
    } else if (path.some((caller) => caller.func.id === call.id)) {
      if (mayRecurse) continue;
      refuse(
        call.location,
        `'${call.id}' calls itself, and the depth of that recursion is not known`,
        'Give the most that it can be with --recursion-depth, or write a loop.',
      );
    } else if (path.length > LIMITS.callDepth) {
      refuse(
        call.location,
        `calls nest more than ${LIMITS.callDepth} deep`,
        'Check for a template that instantiates itself without end.',
      );
    } else if (!done.has(call.id)) {
      path.push(start(lookup(program.callees, call.id), call.location));
    }
  }
}

/** A tile's barrier becomes the block's, and only a whole kernel can be made to bring every thread to that. */
function checkTiles({ kind, name, syncsTiles, location }: Func): void {
  if (kind === 'kernel' || !syncsTiles) return;
  refuse(
    location,
    `'${name}' synchronises a tile wider than a warp, which is supported only as part of a kernel`,
    'Differentiate the kernel that calls it.',
  );
}

function namespaceNames(scope: Scope): string[] {
  return [...scope.names].flatMap(([name, entities]) => {
    const inner = entities.flatMap((entity) =>
      entity.kind === 'namespace' && entity.scope.parent === scope ? namespaceNames(entity.scope) : [],
    );
    const isUsers = entities.some((entity) =>
      'builtin' in entity ? !entity.builtin : entity.kind === 'namespace' || entity.kind === 'using',
    );
    return isUsers && /^\w+$/.test(name) ? [name, ...inner] : inner;
  });
}

/** Runs `work`, turning a stack that source of absurd depth has exhausted into a refusal. */
function withinStack<Result>(location: Location, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof RangeError && error.message.includes('call stack'))) throw error;
    refuse(location, 'an expression or a statement is nested too deeply', 'Split it into several statements.');
  }
}

export function readModule(source: SourceFile, options: ReadOptions = {}): ReadResult {
  const preprocessed = preprocess(source, options);
  const { tokens, missingHeaders, macroNames, files } = preprocessed;
  const warps = warpsOf(preprocessed);
  const root = rootScope(preprocessed, RECURSION, warps);
  const { program } = root;
  const pieces = split(tokens);
  declarePrelude(
    root,
    [...wordsOf(tokens), ...(options.kernels ?? []).flatMap((name) => name.match(/\w+(::)?/g) ?? [])],
    declaredNames(pieces),
  );
  declarePieces(root, pieces, false);

  const skip = (name: string, location: Location) =>
    options.warn?.({
      severity: 'warning',
      message: `skipped the template '${name}', whose arguments are not known`,
      location,
      remedy: 'Name an instantiation with --kernel.',
    });
  const rules = declaredRules(root, tokens, options.rules ?? []);
  for (const { name } of rules) program.ruled.add(name);
  const differentiatedByHand = new Set(
    rules.flatMap(({ name, tangent, adjoint }) => ((tangent ?? adjoint) ? [name, tangent, adjoint] : [])),
  );
  const requests = options.kernels?.length
    ? options.kernels.map((name) => namedRequest(root, name, tokens))
    : defaultRequests(root, source.path, tokens, skip).filter(({ name }) => !differentiatedByHand.has(name));

  const functions = new Map<string, Func>();
  const entries = new Set<string>();
  const failures: CompileError[] = [];
  const read = ({ callees }: Request) => {
    const reached = new Map(functions);
    const found = callees();
    for (const callee of found) lowerReachable(program, callee, reached, rules, options.recursionDepth !== undefined);
    for (const { id } of found) checkTiles(lookup(reached, id));
    for (const [id, func] of reached) functions.set(id, func);
    for (const { id } of found) entries.add(id);
  };
  for (const request of requests) {
    const failure = attempt(() => withinStack(request.location, () => read(request)));
    if (!(failure instanceof CompileError)) continue;
    const diagnostics = failure.diagnostics.map((each) =>
      each.location?.file === PRELUDE_FILE ? { ...each, location: request.location } : each,
    );
    if (options.allowUnsupported && failure.failure === 'unsupported') {
      for (const each of diagnostics)
        options.warn?.({ ...each, severity: 'warning', message: `skipped '${request.name}': ${each.message}` });
    } else {
      failures.push(new CompileError(failure.failure, diagnostics));
    }
  }
  if (failures.length > 0) {
    const { failure, diagnostics } = mergeFailures(failures);
    const location = warps ? undefined : signOfHip(preprocessed);
    const note = {
      severity: 'note',
      message: 'this source is HIP, which only --target hip reads in full',
      location,
    } as const;
    throw new CompileError(failure, location ? [...diagnostics, note] : diagnostics);
  }
  const customDerivatives = readCompanions(root, tokens, rules, functions, (callee) =>
    withinStack(callee.calledAt, () => {
      lowerReachable(program, callee, functions, rules, options.recursionDepth !== undefined);
      checkTiles(lookup(functions, callee.id));
    }),
  );

  const used = new Set<string>();
  for (const { body } of functions.values()) walk(body, (op) => op.kind === 'global' && used.add(op.name));
  const module: Module = {
    functions: options.recursionDepth ? unrollRecursion(functions, options.recursionDepth) : [...functions.values()],
    entries: [...entries],
    globals: [...program.globals.values()].filter(({ name }) => used.has(name)),
    reservedNames: [...new Set([...namespaceNames(root), ...macroNames])],
    ...(warps && { warps }),
  };
  const definitions = [...functions.keys()].map((id) => lookup(program.callees, id).definition.entity);
  const roots = definitions.flatMap(({ chunk, builtin }) => (chunk && !builtin ? chunk : []));
  const templateArguments = module.entries.flatMap((id) => lookup(functions, id).template?.arguments ?? []);
  const named = wordsOf(tokenize({ path: source.path, text: templateArguments.join(' ') }));
  return {
    module,
    customDerivatives,
    files,
    standalone: () => standaloneSource(pieces, roots, named, missingHeaders, warps),
    assumed(isStandalone) {
      const reached = closure(pieces, roots, named).chunks;
      return assumptionsOf({ preprocessed, pieces, reached, module, measured: program.measured }, isStandalone);
    },
  };
}
