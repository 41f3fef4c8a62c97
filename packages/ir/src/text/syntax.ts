// What the printer and the parser agree on. docs/ir.md describes the text form.
import {
  ATOMIC_OPERATIONS,
  AXES,
  DERIVATIVE_OPERATORS,
  VOTE_MODES,
  type Op,
  type SourceOperator,
  type UnaryOperator,
} from '../ops';

/** The fields of any part of the IR, whatever its type declares. */
export type Attributes = Readonly<Record<string, unknown>>;

/** A required attribute, which is written without its name: the words that it may be, or its kind. */
export type Positional = readonly string[] | 'string' | 'count' | 'positive';

export interface OpSyntax {
  readonly operands: readonly [min: number, max: number];
  /** Left out where there may be any number. */
  readonly results?: number;
  readonly positional?: Readonly<Record<string, Positional>>;
  /** The word before each region. The first region has none. */
  readonly regions?: readonly string[];
}

const exactly = (count: number) => [count, count] as const;
const atLeast = (count: number) => [count, Infinity] as const;

const SHARING = ['open', 'plain', 'owned', 'atomic', 'warp', 'block'];

/** Optional attributes need no entry here: they are written as `name=value`. */
export const OP_SYNTAX: Readonly<Record<Op['kind'], OpSyntax>> = {
  unary: { operands: exactly(1), results: 1 },
  binary: { operands: exactly(2), results: 1 },
  select: { operands: exactly(3), results: 1 },
  // One that was a `linear` may still have its terms, which nothing reads.
  convert: { operands: atLeast(1), results: 1 },
  primitive: { operands: atLeast(0), positional: { name: 'string' } },
  intrinsic: { operands: atLeast(0), positional: { name: 'string' } },
  text: { operands: exactly(0), results: 1, positional: { literal: 'string' } },
  builtin: {
    operands: exactly(0),
    results: 1,
    positional: { variable: ['threadIdx', 'blockIdx', 'blockDim', 'gridDim'], axis: AXES },
  },
  alloc: { operands: exactly(0), results: 1, positional: { space: ['private', 'shared', 'dynamic-shared'] } },
  global: { operands: exactly(0), results: 1, positional: { name: 'string' } },
  offset: { operands: exactly(2), results: 1 },
  element: { operands: exactly(2), results: 1 },
  member: { operands: exactly(1), results: 1, positional: { field: 'string' } },
  load: { operands: [1, 2], results: 1 },
  store: { operands: [2, 3], results: 0 },
  accumulate: { operands: [2, 3], results: 0, positional: { sharing: SHARING } },
  take: { operands: exactly(1), results: 1, positional: { sharing: SHARING } },
  atomic: { operands: atLeast(1), positional: { operation: ATOMIC_OPERATIONS } },
  barrier: { operands: [0, 1], positional: { scope: ['block', 'warp'] } },
  shuffle: { operands: exactly(4), results: 1, positional: { mode: ['index', 'up', 'down', 'xor'] } },
  vote: { operands: atLeast(0), positional: { mode: VOTE_MODES } },
  call: { operands: atLeast(0), positional: { callee: 'string' } },
  launch: { operands: atLeast(8), results: 1, positional: { callee: 'string' } },
  if: { operands: exactly(1), regions: ['', 'else'] },
  loop: { operands: atLeast(0), regions: ['', 'do'] },
  implicit: { operands: atLeast(2), positional: { tolerance: 'positive' }, regions: [''] },
  scope: { operands: exactly(0), positional: { label: 'count' }, regions: [''] },
  leave: { operands: exactly(0), results: 0, positional: { label: 'count' } },
  trap: { operands: exactly(0), results: 0 },
  input: { operands: exactly(2), results: 1 },
  output: { operands: exactly(2) },
  linear: { operands: atLeast(1), results: 1 },
  sweep: { operands: atLeast(1), positional: { states: 'count' }, regions: ['', 'forward', 'reverse'] },
  saved: { operands: exactly(1), results: 1 },
  restore: { operands: exactly(0), results: 0 },
};

const OPERATORS: Readonly<Record<UnaryOperator | SourceOperator, 'unary' | 'binary'>> = {
  neg: 'unary',
  not: 'unary',
  bitnot: 'unary',
  add: 'binary',
  sub: 'binary',
  mul: 'binary',
  div: 'binary',
  rem: 'binary',
  shl: 'binary',
  shr: 'binary',
  and: 'binary',
  or: 'binary',
  xor: 'binary',
  lt: 'binary',
  le: 'binary',
  gt: 'binary',
  ge: 'binary',
  eq: 'binary',
  ne: 'binary',
};

/** The word that starts each operation, with the fields that it stands for. Arithmetic goes by its operator. */
export const MNEMONICS = new Map<string, { readonly kind: Op['kind']; readonly operator?: string }>([
  ...(Object.keys(OP_SYNTAX) as Op['kind'][])
    .filter((kind) => kind !== 'unary' && kind !== 'binary')
    .map((kind) => [kind, { kind }] as const),
  ...Object.entries(OPERATORS).map(([operator, kind]) => [operator, { kind, operator }] as const),
  ...DERIVATIVE_OPERATORS.map((operator) => [operator, { kind: 'binary', operator }] as const),
]);

/** The attributes that an operation has where the text leaves them out. */
export function opDefaults(kind: Op['kind']): Attributes {
  if (kind === 'primitive') return { effect: 'none' };
  return kind === 'loop' || kind === 'sweep' ? { hints: {} } : {};
}

export const parameterDefaults = (name: string | undefined) => ({ name: name ?? 'arg', passing: 'value' as const });
export const functionDefaults = (id: string) => ({ name: id, namespace: [] });
export const MODULE_DEFAULTS = { entries: [], reservedNames: [] };

/** A string that needs no quotes, unless it is one of `KEYWORDS`. */
export const WORD = /[A-Za-z_]\w*(?:-[A-Za-z_]\w*)*/;
export const KEYWORDS: ReadonlySet<string> = new Set([
  'true',
  'false',
  'null',
  'undefined',
  'inf',
  'nan',
  'at',
  'type',
]);

/** Values, functions, types, C++ helpers and regions. */
export type Sigil = '%' | '@' | '!' | '$' | '^';
