import { readFileSync } from 'node:fs';
import { isScalarName, usageError, type ScalarName } from '@kerngrad/ir';
import type { Numbers, Numeric } from '../data/numbers';
import type { Extent, Shape } from '../run/program';
import { namesIn, parseFill, type Expression, type Fill } from './expression';
import { parseNpy } from './npy';
import { STATED_FIELDS, type Spec } from './spec';

/** What a spec says of one name. */
export type Argument =
  | ({ readonly kind: 'fill'; readonly element?: ScalarName } & Fill)
  | { readonly kind: 'file'; readonly values: Numbers }
  | { readonly kind: 'null' }
  /** The same array as another argument. */
  | { readonly kind: 'alias'; readonly of: string };

/** Stands for each floating-point argument, and the length of each array, that is not given. */
export const WILDCARD = '*';

export const isNpyPath = (text: string): boolean => /\.npy$/i.test(text);

function readNpy(path: string): Numbers {
  let bytes;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    usageError(`cannot read ${path}: ${(error as NodeJS.ErrnoException).code}`);
  }
  return parseNpy(bytes, path);
}

const SHORT_NAMES = new Map(Object.entries({ half: '__half', bfloat16: '__nv_bfloat16' }));

function parseArgument(name: string, text: string): Argument {
  if (isNpyPath(text)) return { kind: 'file', values: readNpy(text) };
  if (text === 'null') return { kind: 'null' };
  if (text.startsWith('&')) return { kind: 'alias', of: text.slice(1).trim() };
  const [, word = '', array = ''] = /^\s*(\w[\w ]*?)\s*(\[.*)$/s.exec(text) ?? [];
  const element = SHORT_NAMES.get(word) ?? word;
  if (isScalarName(element)) return { kind: 'fill', element, ...parseFill(array, `the value of ${name}`) };
  return { kind: 'fill', ...parseFill(text, `the value of ${name}`) };
}

/** An argument of one of these names hides it. */
const NON_FINITE = new Map(Object.entries({ inf: Infinity, infinity: Infinity, nan: NaN }));

/** A spec's arguments, parsed, with the values of those that expressions can name. */
export class Arguments {
  readonly #byName: ReadonlyMap<string, Argument>;
  readonly #scalars = new Map<string, Numeric | 'pending'>();

  constructor(args: Readonly<Record<string, string>> = {}) {
    this.#byName = new Map(Object.entries(args).map(([name, text]) => [name, parseArgument(name, text)]));
  }

  get(name: string): Argument | undefined {
    return this.#byName.get(name);
  }

  readonly scalar = (name: string, user: string): Numeric => {
    const known = this.#scalars.get(name);
    if (known === 'pending') usageError(`${name} is defined in terms of itself`);
    if (known !== undefined) return known;
    const argument = this.get(name);
    const nonFinite = NON_FINITE.get(name.toLowerCase());
    if (!argument && nonFinite !== undefined) return nonFinite;
    const [item, ...others] = argument?.kind === 'fill' && !argument.length ? argument.items : [];
    if (!item || item.high || others.length > 0) {
      usageError(`${user} uses ${name}, which has no single value`, `give it one: --arg ${name}=100`);
    }
    this.#scalars.set(name, 'pending');
    const value = item.low(this.scalar);
    this.#scalars.set(name, value);
    return value;
  };

  /** A size. Its fraction is dropped, so `(n + 127) / 128` means what it does in C. */
  count(expression: Expression, what: string, least: number, most: number): number {
    const value = Math.trunc(Number(expression(this.scalar)));
    if (!(value >= least && value <= most)) usageError(`${what} is ${value}, but must be from ${least} to ${most}`);
    return value;
  }
}

/** The launch of a kernel, or the one thread that calls a `__device__` function. */
export function shapeOf(spec: Spec, args: Arguments): Shape {
  const sizes = (text: string, what: string, least: number, limits: readonly number[]) => {
    const { length, items } = parseFill(text, what);
    if (length || items.length > limits.length || items.some((item) => item.high)) {
      usageError(`${what}, '${text}', must be ${limits.length > 1 ? 'one to three sizes, as in 16,16' : 'one size'}`);
    }
    return items.map((item, i) => args.count(item.low, what, least, limits[i] ?? 0));
  };
  const extent = (text: string, what: string, limits: Extent): Extent => {
    const [x = 1, y = 1, z = 1] = sizes(text, what, 1, limits);
    return [x, y, z];
  };
  const block = extent(spec.block ?? '1', 'the block size', [1024, 1024, 64]);
  if (block[0] * block[1] * block[2] > 1024) usageError(`a block of ${block.join(' x ')} has more than 1024 threads`);
  const [sharedBytes = 0] = sizes(spec.sharedBytes ?? '0', 'the dynamic shared size', 0, [227 * 1024]);
  return { grid: extent(spec.grid ?? '1', 'the grid size', [2 ** 31 - 1, 65535, 65535]), block, sharedBytes };
}

/** The arguments that are neither among `known` nor used by an expression, and so are probably misspelled. */
export function unusedArguments(spec: Spec, known: ReadonlySet<string>): string[] {
  const texts = [
    spec.grid,
    spec.block,
    spec.sharedBytes,
    ...Object.values({ ...spec.args }),
    ...STATED_FIELDS.flatMap((field) => Object.values({ ...spec[field] })),
  ];
  const used = new Set(texts.flatMap((text) => namesIn(text ?? '')));
  return Object.keys(spec.args ?? {}).filter((name) => name !== WILDCARD && !known.has(name) && !used.has(name));
}
