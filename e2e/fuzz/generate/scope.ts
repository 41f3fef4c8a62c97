import type { Hazard } from './tree';

/** Every window has this many elements. */
export const WINDOW = 4;
/** The length of the arrays that are only read. */
export const INPUT_LENGTH = 1024;

/** The most that the kernel's `steps` can be. */
export const MAX_STEPS = 150;

export type Extent = readonly [x: number, y: number, z: number];

/** An integer that is never negative. */
export interface Integer {
  readonly text: string;
  readonly max: number;
  /** The same in all threads of a block. */
  readonly uniform: boolean;
}

interface Named {
  readonly id: number;
  readonly text: string;
}

export interface Counter extends Named, Integer {
  readonly writable?: boolean;
}

/**
 * Where real numbers are kept. A `window` is a few elements that this thread may use, and a `pointer` is a window
 * that can be moved. An `input` is read anywhere, and of a `strided` array a thread owns every `total`th element.
 */
export interface Storage extends Named {
  readonly kind: 'scalar' | 'window' | 'pointer' | 'struct' | 'vector' | 'series' | 'input' | 'pairs' | 'strided';
  readonly writable: boolean;
}

/** An array with one element for each thread of the block. */
export interface Tile {
  readonly id: number;
  readonly element: (index: string) => string;
}

/** What threads may do with a tile until the next barrier: use their own element, read any, or add to any. */
export type Phase = 'own' | 'read' | 'add';

export type HelperParameter =
  'value' | 'reference' | 'window' | 'constant window' | 'struct' | 'struct copy' | 'constant reference' | 'count';

export interface Helper extends Named {
  readonly parameters: readonly HelperParameter[];
  readonly returnsValue: boolean;
  readonly isTemplate: boolean;
}

/** What holds in all functions of a program. */
export interface Traits {
  readonly real: 'double' | 'float';
  readonly hazards: readonly Hazard[];
  /** What the forms have put in that the summary should count. */
  readonly features: Set<string>;
}

/** What a node may refer to, and what keeps the program free of races. Statements extend the lists in place. */
export interface Scope extends Traits {
  readonly storage: Storage[];
  readonly counters: Counter[];
  readonly helpers: readonly Helper[];
  readonly tiles: readonly Tile[];
  phases: readonly Phase[];
  /** All living threads of the block get here together. */
  readonly uniform: boolean;
  /** Set where `break` and `continue` are allowed. A collective loop is left by all threads at once. */
  readonly loop?: { readonly collective: boolean; readonly phases: readonly Phase[] } | undefined;
  readonly loopDepth: number;
  readonly within: 'kernel' | 'procedure' | 'function';
  /** Threads in a block. */
  readonly threads: number;
  readonly block: Extent;
  /** Whether no thread has returned ahead of the rest of its block, as far as the program is written. */
  readonly attendance: { isFull: boolean };
  /** Shuffles are allowed, and so single threads may not return. */
  readonly shuffles: boolean;
  /** The forms that this program does without. Many optimisations apply only where some features are absent. */
  readonly shunned: ReadonlySet<string>;
  readonly newName: (stem: string) => string;
}

/** Names that a compiler might want for itself. */
const AWKWARD_NAMES = ['v1_b', 'v1_d', 'tape', 'result', 'trip', 'v1_1', 't'];

export function emptyScope(traits: Traits, helpers: readonly Helper[], awkward: boolean): Scope {
  const spare = awkward ? [...AWKWARD_NAMES] : [];
  let count = 0;
  return {
    ...traits,
    storage: [],
    counters: [],
    helpers,
    tiles: [],
    phases: [],
    uniform: false,
    loopDepth: 0,
    within: 'function',
    threads: 1,
    block: [1, 1, 1],
    attendance: { isFull: true },
    shuffles: false,
    shunned: new Set(),
    newName: (stem) => (count > 1 ? spare.pop() : undefined) ?? `${stem}${count++}`,
  };
}

export const nested = (scope: Scope, changes: Partial<Scope> = {}): Scope => ({
  ...scope,
  storage: [...scope.storage],
  counters: [...scope.counters],
  ...changes,
});

export const storageOf = (scope: Scope, ...kinds: Storage['kind'][]): Storage[] =>
  scope.storage.filter(({ kind }) => kinds.includes(kind));
