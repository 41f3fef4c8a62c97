import { usageError, type Location } from '@kerngrad/ir';
import JSON5 from 'json5';

/** How to launch a function and what to pass it. Sizes and values are text in the language of `parseFill`. */
export interface Spec {
  readonly kernel?: string;
  readonly wrt?: readonly string[];
  readonly of?: readonly string[];
  readonly grid?: string;
  readonly block?: string;
  readonly sharedBytes?: string;
  /** The entries per thread in the buffer of an adjoint that takes a global tape. */
  readonly tapeEntries?: number;
  /** For a host function: C++ statements that run first, and declare the parameters that `args` does not give. */
  readonly setup?: string;
  /** For a host function: the bytes of device memory that its adjoint may take. */
  readonly budget?: number;
  readonly args?: Readonly<Record<string, string>>;
  /** The adjoint's seeds, by output. Those of other outputs are 1 where the spec states a derivative, else random. */
  readonly seeds?: Readonly<Record<string, string>>;
  /** The known gradient for the seeds, by parameter. It replaces the differences for those named. */
  readonly gradient?: Readonly<Record<string, string>>;
  /** Tangents of the inputs, zero for those not named, and the known tangents of outputs along them. */
  readonly direction?: Readonly<Record<string, string>>;
  readonly tangent?: Readonly<Record<string, string>>;
  /** For `--order 2`: the known row sums of that sum's Hessian by the named parameters. They replace the differences. */
  readonly hessian?: Readonly<Record<string, string>>;
  readonly seed?: number;
  /** How many sets of random inputs to try. */
  readonly trials?: number;
  /** False leaves out the probes at zeros, ties and thresholds. */
  readonly probes?: boolean;
  /** When given, errors must be within it whatever the differences' own uncertainty. */
  readonly tolerance?: number;
  readonly dotTolerance?: number;
  /** Seconds that one launch may take. */
  readonly timeout?: number;
}

/** The fields that give numbers for the shadows of parameters. */
export const STATED_FIELDS = ['seeds', 'gradient', 'direction', 'tangent', 'hessian'] as const;
export type StatedField = (typeof STATED_FIELDS)[number];

const SPEC_VERSION = 1;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Each reader returns a field's value, or undefined if it is not what `expected` says. */
interface FieldReader<T> {
  readonly expected: string;
  readonly read: (value: unknown) => T | undefined;
}

function readText(value: unknown): string | undefined {
  if (typeof value === 'string') return value.trim();
  if (typeof value === 'number' || typeof value === 'boolean' || value === null) return String(value);
  if (!Array.isArray(value)) return undefined;
  const items = value.flat(Infinity).map(readText);
  return items.includes(undefined) ? undefined : items.join(', ');
}

const text: FieldReader<string> = { expected: 'a number, an expression or a list of them', read: readText };
const names: FieldReader<string[]> = {
  expected: 'a list of names',
  read: (value) => readText(value)?.split(/\s*,\s*/),
};

const table: FieldReader<Record<string, string>> = {
  expected: 'an object such as { "n": 100, "x": "[n] -1..1" }',
  read: (value) => {
    if (!isRecord(value)) return undefined;
    const entries = Object.entries(value).flatMap(([name, entry]) => {
      const read = Array.isArray(entry) && entry.length === 1 ? readText(['[1] ' + readText(entry)]) : readText(entry);
      return read === undefined ? [] : [[name.trim(), read] as const];
    });
    return entries.length === Object.keys(value).length ? Object.fromEntries(entries) : undefined;
  },
};

const numeric = (expected: string, test: (value: number) => boolean): FieldReader<number> => ({
  expected,
  read: (value) => {
    const number = typeof value === 'string' && value.trim() ? Number(value) : value;
    return typeof number === 'number' && test(number) ? number : undefined;
  },
});
const fraction = numeric('a number between 0 and 1', (value) => value > 0 && value < 1);

function readBytes(value: unknown): number | undefined {
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?)\s*(?:([KMG])(?:iB)?)?$/i.exec(String(value)) ?? [];
  const bytes = Math.floor(Number(count) * 1024 ** (unit ? 1 + 'KMG'.indexOf(unit.toUpperCase()) : 0));
  return bytes > 0 ? bytes : undefined;
}

const FIELDS: { readonly [Key in keyof Spec]-?: FieldReader<NonNullable<Spec[Key]>> } = {
  kernel: { expected: "a function's name", read: (value) => (typeof value === 'string' && value.trim()) || undefined },
  wrt: names,
  of: names,
  grid: text,
  block: text,
  sharedBytes: text,
  tapeEntries: numeric('a whole number', (value) => Number.isSafeInteger(value) && value >= 0),
  setup: { expected: 'C++ statements', read: (value) => (typeof value === 'string' ? value : undefined) },
  budget: { expected: 'a number of bytes, such as 500000, 64M or 2G', read: readBytes },
  args: table,
  seeds: table,
  gradient: table,
  direction: table,
  tangent: table,
  hessian: table,
  seed: numeric('a whole number', Number.isSafeInteger),
  trials: numeric('a whole number from 1 to 10000', (value) => Number.isInteger(value) && value >= 1 && value <= 1e4),
  probes: { expected: 'true or false', read: (value) => (typeof value === 'boolean' ? value : undefined) },
  tolerance: fraction,
  dotTolerance: fraction,
  timeout: numeric('a number of seconds, up to a day', (value) => value > 0 && value <= 86400),
};

/** Checks the fields of a spec, from a file or from flags. Those that are undefined are left out. */
export function toSpec(fields: Readonly<Record<string, unknown>>, locate?: (key: string) => Location): Spec {
  const readers = new Map<string, FieldReader<unknown>>(Object.entries(FIELDS));
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    given.map(([key, value]) => {
      const reader =
        readers.get(key) ??
        usageError(`unknown field '${key}'`, `the fields are ${[...readers.keys()].join(', ')}`, locate?.(key));
      const read = reader.read(value);
      if (read === undefined)
        usageError(`${key} must be ${reader.expected}, not ${JSON.stringify(value)}`, undefined, locate?.(key));
      return [key, read];
    }),
  );
}

/** Strings and comments, which are passed over, and integers that may have more digits than a number keeps. */
const LONG_INTEGERS =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\/.*|\/\*[^]*?\*\/|(?<![\w.+-])([+-]?(?:\d{16,}|0x[\da-f]{14,}))(?![\w.])/gi;

/** Parses JSON, with comments, trailing commas and bare keys allowed. The text starts at `start`. */
export function parseObject(source: string, start: Location): Record<string, unknown> {
  let parsed: unknown;
  try {
    parsed = JSON5.parse(source.replace(LONG_INTEGERS, (text, integer?: string) => (integer ? `"${integer}"` : text)));
  } catch (error) {
    const [, message, line = '1', column = '1'] = /^JSON5: (.*) at (\d+):(\d+)$/s.exec((error as Error).message) ?? [];
    const location = { file: start.file, line: start.line + Number(line) - 1, column: Number(column) };
    usageError(`this is not JSON: ${message ?? (error as Error).message}`, undefined, location);
  }
  return isRecord(parsed) ? parsed : usageError('a spec must be one object, in braces', undefined, start);
}

export function parseSpec(source: string, file: string): Spec {
  const locate = (key: string): Location => {
    const lines = source.split(/\r\n|[\r\n]/);
    const line = lines.findIndex((each) => each.includes(key));
    return { file, line: Math.max(0, line) + 1, column: (lines[line]?.indexOf(key) ?? 0) + 1 };
  };
  const { version, ...fields } = parseObject(source, { file, line: 1, column: 1 });
  if (version === undefined) usageError('the spec has no version', `add "version": ${SPEC_VERSION}`, locate('{'));
  if (Number(version) !== SPEC_VERSION) {
    usageError(
      `this kerngrad reads specs of version ${SPEC_VERSION}, not ${JSON.stringify(version)}`,
      undefined,
      locate('version'),
    );
  }
  return toSpec(fields, locate);
}

/** Later specs win, argument by argument. */
export const mergeSpecs = (...specs: readonly Spec[]): Spec =>
  specs.reduce((merged, spec) => ({ ...merged, ...spec, args: { ...merged.args, ...spec.args } }), {});
