// Reads a host function: finds what is active across its kernels, and writes the copies of it that record what it does.
import {
  CompileError,
  refuse,
  type HostProgram,
  type KernelSummary,
  type LaunchedKernel,
  type LibraryRule,
  type Location,
} from '@kerngrad/ir';
import { assumptionsOf, type Assumed } from '../assumptions';
import { preprocess, type Preprocessed, type PreprocessOptions, type SourceFile } from '../preprocess';
import { attempt, cached, memoize } from '../semantics/lazily';
import { chunksIn } from '../standalone';
import { split, type Chunk } from '../syntax/split';
import { checkBrackets } from './brackets';
import { Facts, type Context } from './context';
import { checkLent, chooseCopies } from './copies';
import { addNamespaceAliases, declarationsIn, locationOf, namedFrom, tokensOf } from './declarations';
import { Edits } from './edits';
import { RESULT, hostFunctionsNamed, rolesOf, walkEntry, type Entry } from './entry';
import { watchExits } from './exits';
import { evaluate } from './expressions';
import { checkFixedPoint } from './fixed-point';
import { find, targetOf, type Node } from './graph';
import type { Survey } from './holdings';
import { startsLaunch } from './host-syntax';
import { influenceOn } from './influence';
import {
  checkReleases,
  globalShadows,
  holdingsFor,
  parametersOf,
  passedAs,
  typeOfGlobal,
  usedGlobal,
} from './interface';
import { Listing } from './listing';
import { initialize, manage } from './objects';
import { printCopies, qualifiedName, withCopiedTypes, type Printer } from './print-copies';
import { retype } from './retype';
import { guardRoundTrips } from './round-trips';
import { joinShared } from './sharing';
import { guardSkips } from './skips';
import { solve, type Solution } from './solve';
import { execute } from './statements';
import { isAuto } from './types';
import { checkUnresolved } from './unresolved';
import { checkUnseenData, guardUnseenCalls } from './unseen';

/** What the host code that stands for Thrust's algorithms is read as. */
export const THRUST_FILE = 'kerngrad-thrust.cuh';

export interface ProgramOptions extends PreprocessOptions {
  /** The host function. */
  readonly name: string;
  readonly wrt?: readonly string[] | undefined;
  readonly of?: readonly string[] | undefined;
  /** Ends the names of the copies, so that several outputs can share a unit. */
  readonly suffix: string;
  readonly rules: readonly LibraryRule[];
  /** The instances of the kernel that a name such as `f<float>` means. */
  readonly kernelsNamed: (name: string, location: Location) => readonly KernelSummary[];
}

export interface ReadProgram extends Assumed {
  readonly program: HostProgram;
  readonly files: readonly SourceFile[];
}

const preprocessForHost = (source: SourceFile, options: PreprocessOptions): Preprocessed =>
  preprocess(source, {
    ...options,
    undefines: [...(options.undefines ?? []), '__CUDA_ARCH__', '__HIP_DEVICE_COMPILE__'],
  });

/** Those among `names` that are host functions of the source's. */
export function hostFunctionsAmong(source: SourceFile, names: readonly string[], options: PreprocessOptions): string[] {
  const all = declarationsIn(split(preprocessForHost(source, options).tokens));
  return names.filter((name) => hostFunctionsNamed(name, all).length > 0);
}

function contextFor({ tokens }: Preprocessed, options: ProgramOptions): Context {
  const listing = new Listing(tokens);
  const all = declarationsIn(split(listing.tokens));
  addNamespaceAliases(all, listing.tokens);
  const rules = new Map(options.rules.map((rule) => [rule.name, rule]));
  const hasDeviceWork = (chunk: Chunk) =>
    tokensOf(chunk).some(
      ({ text }, i, own) => startsLaunch(own, i) || rules.has(text) || /^(cu[a-z]+[A-Z]|thrust$|MPI_)/.test(text),
    );
  return {
    listing,
    all,
    rules,
    facts: new Facts(),
    walk: { evaluate, execute, initialize, manage },
    kernelsNamed: options.kernelsNamed,
    usesDevice: memoize((chunk: Chunk) => [...namedFrom(all, chunk)].some(hasDeviceWork)),
    launcherOf: (name) => `launch_${name}${options.suffix}`,
    frame: undefined,
    bindings: new Map(),
    locals: new Map(),
    packs: new Map(),
  };
}

/** The instances of a template share their launcher's declaration, and so which numbers are active. */
function launchedKernels({ facts, launcherOf }: Context, { isVaried }: Solution): LaunchedKernel[] {
  const kernels = new Map<string, LaunchedKernel & { active: Set<string> }>();
  const numbers = new Map<string, Set<string>>();
  const numbersOf = ({ func }: KernelSummary) =>
    cached(numbers, func.template ? [...func.namespace, func.name].join() : func.id, () => new Set<string>());
  for (const { kernel, location, given } of facts.launches) {
    const { active } = cached(kernels, kernel.func.id, () => ({
      ...kernel,
      location,
      active: new Set<string>(),
      launcher: launcherOf(kernel.func.name),
    }));
    for (const [name, node] of given) {
      const array = kernel.arrays.find((each) => each.name === name);
      if (!isVaried(node)) continue;
      if (array?.numberSizes.length === 0)
        refuse(
          location,
          `'${kernel.func.name}' takes active data as '${name}', which holds no floating-point numbers`,
          'Keep numbers and integers in arrays of their own.',
        );
      (array ? active : numbersOf(kernel)).add(name);
    }
  }
  return [...kernels.values()].map((kernel) => ({
    ...kernel,
    active: new Set([...kernel.active, ...numbersOf(kernel)]),
  }));
}

function callOf(entry: Entry, printer: Printer): string {
  const { member, syntax, hasSelf } = entry;
  const [first, ...rest] = entry.parameters.map((parameter) => passedAs(parameter, parameter.name, printer));
  const head = syntax.heads.at(-1) ?? [];
  const written = head.length > 0 ? `<${head.map(({ name }) => name).join(', ')}>` : '';
  if (hasSelf) return `${first}.${head.length > 0 ? 'template ' : ''}${member.name}${written}(${rest.join(', ')})`;
  const name = printer.copies.functions.has(member) ? printer.renamed(member.name) : member.name;
  return `${name}${written}(${[...(first === undefined ? [] : [first]), ...rest].join(', ')})`;
}

function resultOf({ syntax, result, member }: Entry, printer: Printer): Omit<HostProgram['result'], 'isActive'> {
  const type =
    (syntax.result && !isAuto(syntax.result) && syntax.resultText !== 'auto' ? syntax.resultText : result.type.text) ??
    'void';
  const isNumber = result.type.kind === 'number' && syntax.result?.kind !== 'reference';
  const isTyped = syntax.result !== undefined && printer.typed.has(syntax.result.location);
  if (!isNumber && (isTyped || withCopiedTypes(type, printer) !== type))
    refuse(
      locationOf(member.chunk),
      `'${member.name}' returns active data that is not one number`,
      'Write it to a parameter instead.',
    );
  return { type, isNumber, element: isNumber ? result.type.text : undefined };
}

/** What the output takes for granted about the macros in the code that was read. */
function assumed(preprocessed: Preprocessed, cx: Context) {
  const { all, facts } = cx;
  const pieces = split(preprocessed.tokens);
  const originals = chunksIn(pieces);
  const named = new Set([...facts.reached.keys()].flatMap(({ chunk }) => [...namedFrom(all, chunk)]));
  const isRead = (chunk: Chunk) =>
    named.has(chunk) && !chunk.modifiers.has('__global__') && !chunk.modifiers.has('__device__');
  // With its members, a class would count without its host methods.
  const reached = new Set(
    originals
      .filter((_, i) => all.chunks[i] && isRead(all.chunks[i]))
      .map((chunk) => (chunk.members ? { ...chunk, members: undefined } : chunk)),
  );
  const module = { functions: [], entries: [], globals: [], reservedNames: [] };
  return assumptionsOf({ preprocessed, pieces, reached, module, measured: new Set() }, false);
}

function readWith(preprocessed: Preprocessed, options: ProgramOptions, cx: Context): ReadProgram {
  const { facts, listing } = cx;
  const entry = walkEntry(options.name, cx);
  joinShared(facts);
  const globalType = (name: string) => {
    const member = usedGlobal(name, cx, entry);
    return member && typeOfGlobal(member, cx);
  };
  const roles = rolesOf(entry, options, globalType, cx);
  const globals = globalShadows(entry, roles, cx);
  const surveyWith = (typed: ReadonlySet<Location>, isInfluential: (node: Node) => boolean, printer?: Printer) => {
    const onDevice = new Set(facts.onDevice.map(({ node }) => find(node)));
    const survey: Survey = {
      cx,
      ...roles,
      onDevice,
      typed,
      isInfluential,
      sources: [],
      opened: new Set(),
      seen: new Set(),
      guarded: new Map(),
    };
    return { survey, holdings: holdingsFor(entry, roles, survey, printer) };
  };
  const { survey } = surveyWith(new Set(), () => false);
  checkReleases(survey);
  const solution = solve(
    facts,
    survey.sources,
    [...facts.globals.values()].map(({ value }) => value.node),
  );
  const { typed } = solution;
  checkBrackets(facts, solution.isVaried);
  const isInfluential = influenceOn(
    [...survey.sources, ...(roles.outputs.includes(RESULT) ? [entry.result.node] : [])],
    facts,
  );
  checkUnseenData(isInfluential, cx);
  checkFixedPoint(facts, solution.isVaried, isInfluential);

  const edits = new Edits(listing);
  for (const { nodes, make } of facts.changes) if (!nodes || nodes.some(solution.isTyped)) make(edits);
  const watched = watchExits(edits, solution, cx);
  guardSkips(edits, solution.isTyped, cx);
  const watchesFiles = guardRoundTrips(edits, solution.isVaried, isInfluential, cx);
  retype(typed, edits, cx);
  const { opened, guarded, seen } = surveyWith(typed, isInfluential).survey;
  const copies = chooseCopies(opened, typed, edits, cx);
  checkLent(copies, cx);
  checkUnresolved(copies, cx);
  guardUnseenCalls(edits, guarded, seen, cx);
  const { member, syntax } = entry;
  const renamed = (name: string) =>
    name === member.name ? `recorded_${name}${options.suffix.replace(`_for_${name}`, '')}` : name + options.suffix;
  const printer = { copies, typed, edits, renamed };
  const { holdings } = surveyWith(typed, isInfluential, printer);
  const recordedCall = callOf(entry, printer);
  const head = syntax.heads.at(-1) ?? [];
  const program: HostProgram = {
    name: member.name,
    namespace: (member.owner?.chunk ?? member.chunk).enclosure.namespaces,
    location: locationOf(member.chunk),
    template:
      head.length > 0
        ? {
            parameters: head.map(({ text }) => text).join(', '),
            arguments: entry.templateArguments.map(({ text }) => text ?? ''),
            aliases: head.map(
              ({ name, type }, i) =>
                `${type ? 'constexpr auto' : 'using'} ${name} = ${entry.templateArguments[i]?.text};`,
            ),
          }
        : undefined,
    parameters: parametersOf(entry, roles, holdings, ({ value }) => solution.isOnHost(targetOf(value.node))),
    globals,
    result: { ...resultOf(entry, printer), isActive: roles.outputs.includes(RESULT) },
    holdings,
    recordedCall,
    recordedCode: printCopies(recordedCall + JSON.stringify(holdings), printer, cx),
    kernels: launchedKernels(cx, solution),
    libraries: [...facts.libraries],
    thrust: [...facts.thrust],
    roots: [...facts.roots],
    watched,
    watchesFiles,
    sites: [...facts.sites]
      .filter(([index]) => listing.locationAt(index).file !== THRUST_FILE)
      .map(([index, { what, nodes }]) => ({
        location: listing.locationAt(index),
        what,
        isActive: nodes.some(solution.isVaried),
      })),
    activeVariables: [...typed].flatMap((location) => {
      const name = facts.slots.get(location)?.name;
      return name === undefined || location.file === THRUST_FILE ? [] : [{ name, location }];
    }),
    macroNames: preprocessed.macroNames,
    primal: member.owner ? member.name : qualifiedName(member),
    isMethod: entry.hasSelf,
  };
  return {
    program,
    files: preprocessed.files.filter(({ path }) => path !== THRUST_FILE),
    ...assumed(preprocessed, cx),
  };
}

export function readProgram(source: SourceFile, options: ProgramOptions): ReadProgram {
  const preprocessed = preprocessForHost(source, options);
  const cx = contextFor(preprocessed, options);
  const read = attempt(() => readWith(preprocessed, options, cx));
  if (!(read instanceof CompileError)) return read;
  const located = read.diagnostics.map((each) =>
    each.location?.file === THRUST_FILE ? { ...each, location: cx.facts.thrustCall } : each,
  );
  throw new CompileError(read.failure, located);
}
