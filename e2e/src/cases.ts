/** Reads the cases, which are comments in the `.cu` files under `e2e/cases`. `e2e/README.md` describes them. */
import { mergeSpecs, parseObject, parseSpec, toSpec, type Spec } from '@kerngrad/check';
import type { Backend, DifferentiateOptions } from '@kerngrad/cli';
import { usageError, type Location } from '@kerngrad/ir';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The same from `src` and from the bundle in `dist`. */
export const E2E_FOLDER = resolve(dirname(fileURLToPath(import.meta.url)), '..');
const CASES_FOLDER = join(E2E_FOLDER, 'cases');

export const COMPILER_OPTIONS = ['loopStrategy', 'tapeBytes', 'tape', 'segments', 'modes'] as const;
export type CompilerOptions = Pick<DifferentiateOptions, (typeof COMPILER_OPTIONS)[number]>;

/** What a case can say besides a spec. */
interface Extras extends CompilerOptions {
  /** Any other options for the compiler, such as `width`, whose names a kernel's arguments could have too. */
  readonly with?: DifferentiateOptions;
  /** Tells cases of one function apart. */
  readonly name?: string;
  /** The file to differentiate, if not the case's own. */
  readonly source?: string;
  /** The function must be refused, with a message or remedy that matches. */
  readonly refused?: string;
  /** The check must fail, with a problem that matches, as when a trap is promised. */
  readonly fails?: string;
  /** Every derivative is zero. Otherwise that fails a case. */
  readonly vacuous?: boolean;
  /** In place of the check: the gradients must have the same bits as with these options, or a batch the same as its members. */
  readonly sameBitsAs?: CompilerOptions | 'launches';
  /** The path that the pullback must take. */
  readonly path?: 'raised' | 'per-thread';
  /** A pullback does not promise what the case tests, so `--pullbacks` leaves it out. */
  readonly adjointOnly?: boolean;
  readonly needsGpu?: boolean;
  readonly needsCpu?: boolean;
  /** Too long to run under a sanitizer. */
  readonly slow?: boolean;
  /** Kernels that order their threads in a way that racecheck does not model. The other tools still run them. */
  readonly racecheckSkips?: readonly ('primal' | 'tangent')[];
}

export interface Case extends Extras {
  readonly name: string;
  readonly source: string;
  readonly spec: Spec & { readonly kernel: string };
}

const EXTRAS = new Set<string>([
  ...COMPILER_OPTIONS,
  ...['with', 'sameBitsAs', 'name', 'source', 'refused', 'fails', 'vacuous', 'path'],
  ...['adjointOnly', 'needsGpu', 'needsCpu', 'slow', 'racecheckSkips'],
]);

/** Two blocks, the second with a partial warp. */
const DEFAULTS: Spec = {
  grid: 'ceil(n / threads)',
  block: 'threads',
  args: { n: '37', threads: '32', '*': '[n] -1..1' },
};

type Fields = Readonly<Record<string, unknown>>;

export const readIfThere = (path: string): string | undefined =>
  existsSync(path) ? readFileSync(path, 'utf8') : undefined;

/** The spec that lies beside a source, such as `kernels/asian.json`. */
export function specBeside(source: string): Spec | undefined {
  const path = source.replace(/\.\w+$/, '.json');
  const text = readIfThere(path);
  return text === undefined ? undefined : parseSpec(text, path);
}

/** Every combination of the listed values, each with words that name it. */
function combinations(each: Readonly<Record<string, readonly unknown[]>>): [string, unknown][][] {
  return Object.entries(each).reduce<[string, unknown][][]>(
    (sofar, [key, values]) =>
      sofar.flatMap((chosen) => values.map((value): [string, unknown][] => [...chosen, [key, value]])),
    [[]],
  );
}

const describeOptions = (options: unknown) =>
  JSON.stringify(options)
    .replace(/^\{|\}$|"|:true/g, '')
    .replaceAll(':', '=');

function expand(file: string, layers: readonly Fields[], kernel: string | undefined, location: Location): Case[] {
  const { each = {}, ...fields } = Object.assign({}, ...layers) as Fields;
  const extras: Extras = Object.fromEntries(Object.entries(fields).filter(([key]) => EXTRAS.has(key)));
  const specs = layers.map((layer) =>
    toSpec(
      Object.fromEntries(Object.entries(layer).filter(([key]) => !EXTRAS.has(key) && key !== 'each')),
      () => location,
    ),
  );
  const source = resolve(dirname(file), extras.source ?? file);
  return combinations(each as Record<string, unknown[]>).map((chosen) => {
    const options = Object.fromEntries(chosen.filter(([key]) => EXTRAS.has(key)));
    const { grid, block, ...args } = Object.fromEntries(chosen.filter(([key]) => !EXTRAS.has(key)));
    const spec = mergeSpecs(specBeside(source) ?? DEFAULTS, ...specs, toSpec({ grid, block, args }));
    const chosenKernel = spec.kernel ?? kernel ?? usageError('this case has no function after it', undefined, location);
    const stem = relative(CASES_FOLDER, file).replace(/\.cu$/, '');
    const words = [
      `${stem}/${chosenKernel}`,
      extras.name ?? [],
      chosen.map(([key, value]) => (key === 'with' ? describeOptions(value) : `${key}=${String(value)}`)),
    ];
    return { ...extras, ...options, name: words.flat().join(' '), source, spec: { ...spec, kernel: chosenKernel } };
  });
}

/** A `case` or `defaults` comment, which goes on over indented comment lines, or the head of a function. */
const MARKS =
  /^\/\/ (case|defaults)\b(.*(?:\n\/\/ {2}.*)*)|^[^/\n]*?\b__(global|device)__\b[^;{=]*?\b(?!__)(\w+)\s*\(/gm;

export function casesIn(file: string): Case[] {
  const text = readFileSync(file, 'utf8');
  const cases: Case[] = [];
  let defaults: Fields = {};
  let waiting: { fields: Fields; location: Location }[] = [];
  const flush = (kernel?: string) => {
    for (const { fields, location } of waiting) cases.push(...expand(file, [defaults, fields], kernel, location));
    waiting = [];
  };
  for (const match of text.matchAll(MARKS)) {
    const [, mark, body = '', kind, name] = match;
    const location = { file, line: text.slice(0, match.index).split('\n').length, column: 1 };
    const fields = parseObject(body.replaceAll('\n//', '\n').trim() || '{}', location);
    if (mark === 'defaults') defaults = fields;
    else if (mark === 'case' || (kind === 'global' && waiting.length === 0)) waiting.push({ fields, location });
    if (name) flush(name);
  }
  flush();
  return cases;
}

/** The cases whose names contain any of the filters, or all of them. */
export function readCases(filters: readonly string[] = []): Case[] {
  const files = readdirSync(CASES_FOLDER, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.cu'));
  const cases = files.sort().flatMap((name) => casesIn(join(CASES_FOLDER, name)));
  const repeated = cases.find(({ name }, i) => cases.findIndex((other) => other.name === name) !== i);
  if (repeated) usageError(`two cases are named ${repeated.name}`, "give one of them a 'name'");
  return cases.filter(({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
}

/** The cases that are checked in the ordinary way and have no `with` of their own, with these options. */
export const withOptions = (cases: readonly Case[], options: DifferentiateOptions): Case[] =>
  cases.flatMap((each) =>
    each.refused !== undefined || each.sameBitsAs || each.with ? [] : { ...each, with: options },
  );

/** The cases that run, for another target. */
export const onTarget = (cases: readonly Case[], target: Backend): Case[] =>
  cases.flatMap((each) =>
    each.refused !== undefined || each.sameBitsAs ? [] : { ...each, with: { ...each.with, target } },
  );

export const isOfPullback = ({ modes }: CompilerOptions): boolean => modes?.includes('pullback') === true;

/** What only changes `f_d` and `f_b` is not tried again, and nor are refusals and traps. */
function canHavePullback({ adjointOnly, refused, fails, sameBitsAs, modes, with: options = {} }: Case): boolean {
  const { width, batch, order, withPrimal, keepSeeds } = options;
  const others = [adjointOnly, refused, fails, sameBitsAs, width, batch, order, withPrimal, keepSeeds];
  return others.every((each) => each === undefined) && modes?.includes('reverse') !== false;
}

/** The same cases, with a pullback in the place of each adjoint. */
export const asPullbacks = (cases: readonly Case[]): Case[] =>
  cases.flatMap((each) => {
    if (isOfPullback(each)) return each;
    const modes = [...(each.modes ?? (['forward', 'reverse'] as const)), 'pullback' as const];
    return canHavePullback(each) ? { ...each, name: `${each.name} (pullback)`, modes } : [];
  });
