import type { Location } from './diagnostics';
import type { IntrinsicName } from './intrinsics';
import type { Type } from './types';
import type { Operand, Value } from './values';

export interface Region {
  readonly ops: readonly Op[];
  readonly yields: readonly Operand[];
}

/** Every operation has this shape, so traversal never depends on its kind. */
interface Shape<Kind extends string> {
  readonly kind: Kind;
  readonly operands: readonly Operand[];
  readonly results: readonly Value[];
  /** Values that the operation binds for its own regions, such as what a loop carries. */
  readonly params: readonly Value[];
  readonly regions: readonly Region[];
  readonly location: Location;
  /** In an adjoint: ties a forward write or loop to its `restore` and its `sweep`. Marks rise in program order. */
  readonly mark?: number | undefined;
}

export type UnaryOperator = 'neg' | 'not' | 'bitnot';
export type Comparison = 'lt' | 'le' | 'gt' | 'ge' | 'eq' | 'ne';
export type SourceOperator = 'add' | 'sub' | 'mul' | 'div' | 'rem' | 'shl' | 'shr' | 'and' | 'or' | 'xor' | Comparison;
/**
 * Derivative arithmetic: (partial, derivative) for a product, (derivative, divisor) for a quotient. A zero derivative
 * wins against infinity and NaN. In `times` a zero partial does too, and in `over` an infinite divisor.
 */
export const DERIVATIVE_OPERATORS = ['scale', 'times', 'over', 'strictly_over'] as const;
export type DerivativeOperator = (typeof DERIVATIVE_OPERATORS)[number];
export type BinaryOperator = SourceOperator | DerivativeOperator;

export const isDerivativeOperator = (operator: BinaryOperator): operator is DerivativeOperator =>
  DERIVATIVE_OPERATORS.some((each) => each === operator);

// Arithmetic. Conversions are explicit, and no arithmetic is done in a type narrower than int or float.

export interface Unary extends Shape<'unary'> {
  readonly operator: UnaryOperator;
}

/**
 * Both operands have one type, except for a shift's count. On bools, `and` and `or` do not short-circuit.
 * Pointers can be compared, and subtracted to give a `long`.
 */
export interface Binary extends Shape<'binary'> {
  readonly operator: BinaryOperator;
}

/** (condition, a, b), with both already computed. A source `?:` is an `if`. */
export type Select = Shape<'select'>;

/** A C++ conversion to the result's type. Between pointers, or a pointer and an integer, it reinterprets. */
export type Convert = Shape<'convert'>;

/** C++ text that a plugin or the front end brings, printed once per translation unit inside `namespace kerngrad`. */
export interface Support {
  readonly name: string;
  readonly code: string;
  /** A string names one of the emitter's headers. */
  readonly needs?: readonly (Support | string)[];
}

/**
 * `report` does nothing that the program can read back, like printf; `collective` only exchanges values with other
 * lanes; `unknown` may read and write whatever its operands point at.
 */
export type CallEffect = 'none' | 'report' | 'collective' | 'unknown';

/** A call of a math function, or of another function of the source's that has no body in the IR. */
export interface Primitive extends Shape<'primitive'> {
  /** What rules are keyed by: `sin` for `sin`, `sinf`, `std::sin` and `__sinf`. */
  readonly name: string;
  /** What the source called, where the emitter cannot tell that from the name and the types. */
  readonly spelling?: string | undefined;
  /** It is the target's fast, less accurate form of the function. */
  readonly approximate?: boolean | undefined;
  readonly effect: CallEffect;
  /** Operands that are passed by the address of a copy; the updated copies are the last results, in order. */
  readonly updates?: readonly number[];
  /** The definition of what `spelling` names. */
  readonly support?: Support;
}

/** An operation that the emitter implements. `intrinsics.ts` declares what each one does. */
export interface Intrinsic extends Shape<'intrinsic'> {
  readonly name: IntrinsicName;
  /** Types and numbers that are fixed at compile time. */
  readonly parameters?: readonly (Type | number)[];
}

/** A C string literal, with its escapes and quotes as in the source. */
export interface Text extends Shape<'text'> {
  readonly literal: string;
}

export const AXES = ['x', 'y', 'z'] as const;
export type Axis = (typeof AXES)[number];
export interface Builtin extends Shape<'builtin'> {
  readonly variable: 'threadIdx' | 'blockIdx' | 'blockDim' | 'gridDim';
  readonly axis: Axis;
}

// Memory. Only scalars, pointers and opaque values are loaded and stored; aggregates go leaf by leaf.
// After the activity pass, an access to active memory has the shadow's address as one more operand, the last.

/**
 * Gives a pointer to a new object. Every `extern __shared__` array is `dynamic-shared`: its pointer is to the
 * first element, and all of them start at the same address. Once `flatten` has merged them, each further one is a
 * copy of that memory, such as its shadow. Shared objects last for the whole launch.
 */
export interface Alloc extends Shape<'alloc'> {
  readonly space: 'private' | 'shared' | 'dynamic-shared';
  /** Private objects only: starts as all zeros, where it would otherwise be undefined. */
  readonly zeroed?: boolean;
  /** What `alignas` asks for. Casts to wider types count on it. */
  readonly alignment?: number | undefined;
  /** For `dynamic-shared`: a copy of twice the size, which has room for a float beside each 16-bit number. */
  readonly doubled?: boolean;
  /** For `shared`: the same for every copy of one declaration, as when its function is inlined twice. */
  readonly declaration?: string | undefined;
  /** For `shared`: declared outside any function, so that callers can see it too. */
  readonly atFileScope?: boolean | undefined;
}

/** The address of a `__constant__` or `__device__` variable, by its qualified name. */
export interface Global extends Shape<'global'> {
  readonly name: string;
}

/** (pointer, count): `pointer + count`. */
export type Offset = Shape<'offset'>;

/** (pointer to an array, index): `&(*pointer)[index]`. An array decays to its element 0. */
export type Element = Shape<'element'>;

/** (pointer to a struct): `&pointer->field`. */
export interface Member extends Shape<'member'> {
  readonly field: string;
}

/** (pointer) */
export type Load = Shape<'load'>;

/** (pointer, value) */
export interface Store extends Shape<'store'> {
  /**
   * In a sweep's `forwardBody`: every iteration writes these cells anew before it reads them, so they are not state.
   */
  readonly rewritten?: boolean;
  /** Nothing else needs its seed to be cleared, so the adjoint only reads that. */
  readonly keepsSeed?: boolean;
}

/**
 * How an update of memory is made safe. The adjoint leaves it `open` for atomic-accumulation to decide. An `owned` one is
 * atomic, except in launches that are tested to leave the element to one thread.
 */
export type Sharing = 'open' | 'plain' | 'owned' | 'atomic' | 'warp' | 'block';

/** (pointer, value): `*pointer += value` on floating-point data. Until it is lowered, an adjoint adds a float to a half. */
export interface Accumulate extends Shape<'accumulate'> {
  readonly sharing: Sharing;
  /** Nothing in the loops around it reads what it adds to, so their sweeps need not repeat it. */
  readonly isUnread?: boolean;
}

/** (pointer): reads an adjoint and leaves zero behind. */
export interface Take extends Shape<'take'> {
  readonly sharing: Sharing;
}

export const ATOMIC_OPERATIONS = [
  'add',
  'sub',
  'min',
  'max',
  'and',
  'or',
  'xor',
  'increment',
  'decrement',
  'exchange',
  'compare-exchange',
] as const;
export type AtomicOperation = (typeof ATOMIC_OPERATIONS)[number];

/** (pointer, arguments...): an atomic update. The result is the old value. */
export interface Atomic extends Shape<'atomic'> {
  readonly operation: AtomicOperation;
  /** The threads for which it is atomic, if they are not those of the device. */
  readonly scope?: 'block' | 'system' | undefined;
  /** What the source called, for messages. */
  readonly spelling?: string | undefined;
  /** An ordinary store follows that gives the outcome its derivative. */
  readonly settled?: boolean;
}

// Collectives.

/** `__syncthreads()`, its forms that reduce (predicate) to an int, `__syncwarp(mask)`, or the whole grid's `sync()`. */
export interface Barrier extends Shape<'barrier'> {
  readonly scope: 'grid' | 'block' | 'warp';
  readonly reduce?: 'count' | 'and' | 'or';
  /** Set where it stands for the barrier of each tile of this many threads, which the other tiles may skip. */
  readonly tileSize?: number;
  /** Added by a pass, and so not meant to meet any of the source's. */
  readonly isFence?: boolean;
  /** Part of an emulated collective, and so it need order only shared memory. */
  readonly isForSharedOnly?: boolean;
}

/** (mask, value, lane or delta, width) */
export interface Shuffle extends Shape<'shuffle'> {
  readonly mode: 'index' | 'up' | 'down' | 'xor';
}

/**
 * `active` takes no operands, and gives the lanes that happen to be together. `ballot`, `all`, `any` and `uniform` take a
 * predicate. `match` gives the lanes that have the same value, and the rest reduce an integer.
 */
export const VOTE_MODES = [
  'active',
  'ballot',
  'all',
  'any',
  'uniform',
  'match',
  'add',
  'min',
  'max',
  'and',
  'or',
  'xor',
] as const;
export type VoteMode = (typeof VOTE_MODES)[number];

/** (mask, value): a warp collective with an integer result. */
export interface Vote extends Shape<'vote'> {
  readonly mode: VoteMode;
}

// Control flow.

/** Calls a function of the module, by its id: one operand per parameter and one result per yield. */
export interface Call extends Shape<'call'> {
  readonly callee: string;
}

/**
 * (the grid's three extents, the block's, dynamic shared bytes, stream, then one operand per parameter): queues a kernel
 * of the module, by its id. The result is a status. Only host functions launch.
 */
export interface Launch extends Shape<'launch'> {
  readonly callee: string;
}

/** (condition), with the regions [then, else]. The taken region's yields are the results. */
export type If = Shape<'if'>;

export interface LoopHints {
  /** `#pragma unroll`, with its count if it has one. */
  readonly unroll?: number | true;
  /** The words of a `#pragma kerngrad` before the loop. */
  readonly pragma?: readonly string[];
  /** Set by the loop planner: differentiate this loop in forward mode, even inside an adjoint. */
  readonly forward?: boolean;
  /** Its iterations commute, apart from stepping its counters: they only add to memory and to what it carries. */
  readonly independent?: boolean;
  /** It looks for a root. No derivative may cross a `bracket` or a `marked` loop; crossing a `secant` earns a warning. */
  readonly search?: 'bracket' | 'marked' | 'secant';
}

/**
 * `while (test) body`, with the regions [test, body]. The params start as the operands, the body yields their
 * next values, and the results are their values when the test yields false. Once exits are normalised, the test
 * has no side effects.
 */
export interface Loop extends Shape<'loop'> {
  readonly hints: LoopHints;
}

/**
 * (scale, guesses...): the root of an equation, which stands for a search until the tangent pass. The params are the
 * unknowns, and the one region yields a residual for each. The results equal the guesses, and have the derivative of the
 * root beside them. Guesses that are not near a regular root trap, unless one more result, a bool, is there to say so.
 */
export interface Implicit extends Shape<'implicit'> {
  /** How near: relative to the guess or, if that is small, to `scale`, the size of the points that the search began from. */
  readonly tolerance: number;
  /** The derivative will be differentiated again. */
  readonly twice?: boolean;
}

/** One region that a `leave` with the same label jumps out of. Exists only until exits are normalised. */
export interface Scope extends Shape<'scope'> {
  readonly label: number;
}

/** The one jump: `break`, `continue` and `return` all leave an enclosing scope. */
export interface Leave extends Shape<'leave'> {
  readonly label: number;
}

/** Aborts the launch, after printing the message if there is one. */
export interface Trap extends Shape<'trap'> {
  readonly message?: string;
  /** Going on would spoil the results and do no other harm, for a target that can only report it. */
  readonly isHarmless?: boolean;
}

// Operations that exist only between the activity pass and tape planning. The emitter never sees them.

/** (value, shadow): makes a by-value parameter active. The shadow is its tangent, or points at its adjoint. */
export type Input = Shape<'input'>;

/** (value, shadow): a returned value. The shadow points at its tangent, or is its adjoint. */
export type Output = Shape<'output'>;

/**
 * (primal, then the parts of each `Term`): the result equals `primal`, and its differential is the sum of partial times
 * the input's differential over the terms whose guard holds. A partial has the result's derivative type, and may be NaN
 * where its guard fails.
 */
export type Linear = Shape<'linear'>;

/**
 * A loop run backwards, before it is decided how. The operands are the iteration count and the params' first values,
 * and the regions are [test, advance, reverse body]. The first `states` params are the primal loop's, which `test` and
 * `forwardBody` step as in a `loop`. `reverseBody` runs once per iteration, last iteration first, with the state and
 * the primal memory that the iteration began with; it carries the other params, whose final values are the results.
 */
export interface Sweep extends Shape<'sweep'> {
  readonly states: number;
  readonly hints: LoopHints;
  readonly strategy?: SweepStrategy;
}

/**
 * `any-order`: the iterations commute, so each is reversed as soon as it is reached. `count-down`: the state follows
 * from the iteration's number. The rest record iterations on a tape, and replay from checkpoints what does not fit.
 * Most of the bytes go to the tape under `store`, and to checkpoints under `checkpoint`; `balanced` is between.
 * `invert` is `balanced` for only those states whose updates cannot be run backwards.
 */
export type SweepStrategy = 'any-order' | 'count-down' | 'store' | 'balanced' | 'checkpoint' | 'invert';

/** The place where what the operation with this mark wrote is put back, if anything needs that. */
export type Restore = Shape<'restore'>;

/**
 * (value): a value of a forward branch or of a sweep's `forwardBody`, wanted in its reverse, where it is out of scope.
 */
export type Saved = Shape<'saved'>;

export type Op =
  | Unary
  | Binary
  | Select
  | Convert
  | Primitive
  | Intrinsic
  | Text
  | Builtin
  | Alloc
  | Global
  | Offset
  | Element
  | Member
  | Load
  | Store
  | Accumulate
  | Take
  | Atomic
  | Barrier
  | Shuffle
  | Vote
  | Call
  | Launch
  | If
  | Loop
  | Implicit
  | Scope
  | Leave
  | Trap
  | Input
  | Output
  | Linear
  | Sweep
  | Saved
  | Restore;

type SpecOf<O> = O extends Op ? Omit<O, Exclude<keyof Shape<string>, 'kind'>> & Partial<Shape<O['kind']>> : never;

/** An operation whose empty lists and location may be left out. */
export type OpSpec = SpecOf<Op>;
