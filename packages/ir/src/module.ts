import type { Decision } from './decisions';
import { invariant, type Location } from './diagnostics';
import type { Region, Support } from './ops';
import type { Stage } from './stages';
import type { Leaf, Type } from './types';
import type { Value } from './values';

export type Mode = 'forward' | 'reverse';

/**
 * How C++ passes a parameter. For all but `value`, the IR value is the object's address: `reference` is `T&`, `copy`
 * is a struct passed by value, and `result` is no C++ parameter but the struct that the function returns.
 */
export type Passing = 'value' | 'reference' | 'copy' | 'result';

export interface Parameter {
  readonly name: string;
  readonly value: Value;
  readonly passing: Passing;
  readonly restrict?: boolean;
  /** The default argument, as source text. */
  readonly defaultArgument?: string;
  /** The length that an array parameter was declared with. */
  readonly extent?: number;
  /** In a template: the declared type in terms of the template's parameters, such as `const T*`. */
  readonly generic?: string;
  /** Set on the parameters that a companion adds. */
  readonly shadow?: Shadow;
  /** Set on the two parameters by which the caller gives an adjoint a global tape. */
  readonly tape?: 'buffer' | 'bytes';
  /** Set on a workspace launcher's parameter that is the length of this array. */
  readonly lengthOf?: string;
  /** Set where several of these parameters make one C++ parameter: its place in each pack, outermost first. */
  readonly pack?: readonly PackPlace[] | undefined;
}

export interface PackPlace {
  readonly axis: 'batch' | 'width';
  readonly index: number;
  readonly size: number;
}

/** A `second` shadow is the tangent of an adjoint. */
export type ShadowKind = 'tangent' | 'adjoint' | 'second';

export interface Shadow {
  readonly kind: ShadowKind;
  /** A parameter's or a global's name, or `return`. */
  readonly of: string;
  readonly isGlobal?: boolean;
  /** The fields that were picked, each as a path of field names. One empty path picks everything. */
  readonly fields: readonly (readonly string[])[];
  /** With `--keep-seeds`: the fields whose seeds must be left untouched. */
  readonly kept?: readonly (readonly string[])[] | undefined;
  /** An adjoint of something in `--wrt`, which must be able to take long sums. */
  readonly isGradient?: boolean;
  /** A gradient that holds a float for each 16-bit number of its primal. */
  readonly isWidened?: boolean;
  /** What the primal does with the data. */
  readonly use: 'reads' | 'writes' | 'adds';
}

export interface TemplateInstance {
  /** Such as `typename T, int N`. */
  readonly parameters: string;
  /** Such as `['double', '3']`. */
  readonly arguments: readonly string[];
  /** The return type in terms of the template's parameters. */
  readonly genericResult: string;
}

/** What marks a function as a derivative, or as on its way to being one. */
export interface Companion {
  readonly mode: Mode;
  /** The id of the function that it differentiates. */
  readonly primal: string;
  /** Requested by the user, and so named and laid out by the calling convention. Others are private. */
  readonly public: boolean;
  /** 0 is the primal itself, for a batch. 2 is the adjoint of the tangent, which is also the tangent of the adjoint. */
  readonly order?: 0 | 2 | undefined;
  /** How many tangents or seeds it takes at once. */
  readonly width?: number | undefined;
  /** How many problems it runs at once, and the parameters of which each has its own. */
  readonly batch?: { readonly size: number; readonly parameters: readonly string[] } | undefined;
  /** An adjoint that also leaves what the primal would have written. */
  readonly withPrimal?: boolean | undefined;
  /** Arrays that an adjoint may leave changed. */
  readonly scratch?: readonly string[];
  /** The per-thread storage that tape planning gave it. */
  readonly tapeBytes?: number;
  /** With a global tape: the bytes that one more entry takes for each thread. */
  readonly tapeEntryBytes?: number | undefined;
  readonly decisions?: readonly Decision[];
  /** Marks the copy of an adjoint, by id, that is on its way to being that adjoint's `workspace`. */
  readonly variant?: { readonly of: string; readonly isExact: boolean; readonly plan?: Func };
  readonly workspace?: WorkspaceLaunch | undefined;
}

/** What an adjoint's workspace launcher runs. */
export interface WorkspaceLaunch {
  /** It takes the adjoint's parameters, and then each part of the workspace. */
  readonly kernel: Func;
  /** Host code that sizes the parts. It takes the plan to fill in, the adjoint's parameters, and then the lengths. */
  readonly plan: Func;
  /** Whether every run gives the same bits. */
  readonly isExact: boolean;
  /** Defines `kerngrad::Plan`. */
  readonly runtime: Support;
}

/** An array that a function is given: a parameter's or a global's own, or that of a pointer which one holds. */
export interface ArrayArgument {
  readonly variable: string;
  readonly isGlobal: boolean;
  readonly pointer?: Leaf['path'];
}

/** An array that a function writes, and another that a caller might make the same. */
export interface ArrayPair {
  readonly written: ArrayArgument;
  readonly other: ArrayArgument;
  /** Set if each element of `other` is only read, before its counterpart is written. Yields the launches where that holds. */
  readonly elementwise: Region | undefined;
  /** Some element of `other` is read after its counterpart is written, and a variable follows it. */
  readonly isFollowed: boolean;
  /** Yields some of the launches that leave one of the two alone. */
  readonly unused: Region | undefined;
  /** For a device function that may be given parts of one object: the bytes of each that it is known to reach. */
  readonly reach: readonly [written: number, other: number] | undefined;
}

export interface Func {
  /** Unique in the module, and readable: `phys::spring<double,3>`. */
  readonly id: string;
  /** An identifier: `spring`. An operator gets a word, such as `operator_plus`. */
  readonly name: string;
  /** An unnamed one is the empty string. */
  readonly namespace: readonly string[];
  /** `internal` for a function that is `static` or in an unnamed namespace, and `C` for `extern "C"`. */
  readonly linkage?: 'internal' | 'C' | undefined;
  readonly kind: 'kernel' | 'device';
  /** A method takes `self` first, by reference. A `result` parameter comes last. */
  readonly params: readonly Parameter[];
  /** A source function yields its scalar result, if any. Functions that passes make can yield several. */
  readonly body: Region;
  readonly location: Location;
  /** Set where appended code can run the source's own definition as `spelling(arguments)`. */
  readonly spelling?: string | undefined;
  readonly template?: TemplateInstance | undefined;
  /** The arguments of `__launch_bounds__`. */
  readonly launchBounds?: readonly number[] | undefined;
  /** The most registers that a thread may use, for a kernel with no launch bounds. */
  readonly registers?: number | undefined;
  /** The source reaches `extern __shared__` memory. Signatures follow this, even if no use survives simplification. */
  readonly usesDynamicShared?: boolean | undefined;
  /** Some of its block barriers stand for those of a tile of several warps, so the other tiles may not reach them. */
  readonly syncsTiles?: boolean | undefined;
  /** It calls `cudaGridDependencySynchronize`, so it may start before the kernel that writes its inputs has ended. */
  readonly awaitsEarlierGrids?: boolean | undefined;
  /** Seldom called. It is compiled `apart`, unless it takes the address of something that belongs in registers. */
  readonly cold?: 'apart' | 'inline' | undefined;
  /** Set on a kernel until it has its `arrayPairs`. */
  readonly argumentsMayAlias?: boolean | undefined;
  /** For an entry and its companions. Their conditions are in terms of the entry's parameters. */
  readonly arrayPairs?: readonly ArrayPair[] | undefined;
  /** Some of its loads take what was written from variables, which is right only for the overlaps that its pairs allow. */
  readonly followsWrites?: boolean | undefined;
  readonly companion?: Companion | undefined;
}

export interface GlobalVariable {
  /** Qualified. */
  readonly name: string;
  readonly type: Type;
  readonly space: 'constant' | 'device';
  /** Whether its declaration gives it values. */
  readonly isInitialized?: boolean;
  readonly location: Location;
}

export interface Module {
  /** Set by the driver. The verifier holds the operations to those of the stage, if there is one. */
  readonly stage?: Stage | undefined;
  readonly functions: readonly Func[];
  /** The ids of the functions to differentiate. They stay in the module beside their companions. */
  readonly entries: readonly string[];
  readonly globals: readonly GlobalVariable[];
  /** Every identifier that the source uses at namespace scope or as a macro, which generated names must avoid. */
  readonly reservedNames: readonly string[];
}

export const SHARED_BYTES = 'shared_bytes';

const indexes = new WeakMap<readonly Func[], Map<string, Func>>();

export function functionById(module: Module, id: string): Func {
  let index = indexes.get(module.functions);
  if (!index) indexes.set(module.functions, (index = new Map(module.functions.map((func) => [func.id, func]))));
  const found = index.get(id);
  invariant(found, `no function ${id}`);
  return found;
}

export const mapFunctions = (module: Module, change: (func: Func) => Func): Module => ({
  ...module,
  functions: module.functions.map(change),
});

/** `func` itself if the body is its own, so that the facts cached for it still serve. */
export const withBody = (func: Func, body: Region): Func => (body === func.body ? func : { ...func, body });

/** A plain parameter of a function that a pass makes. */
export const valueParameter = (value: Value): Parameter => ({ name: value.name ?? 'arg', value, passing: 'value' });

/** The parameter by which a companion learns the size of the primal's dynamic shared memory. */
export const sharedBytesParameter = (func: Func): Parameter | undefined =>
  func.usesDynamicShared && func.companion?.public
    ? func.params.findLast(({ name, shadow }) => name === SHARED_BYTES && !shadow)
    : undefined;

/** The parameters as C++ sees them: the members of each pack together, and each other parameter alone. */
export function declaredParameters(params: readonly Parameter[]): Parameter[][] {
  const groups = new Map<unknown, Parameter[]>();
  for (const param of params) {
    const key = param.pack ? `${param.name} ${param.shadow?.kind} ${param.shadow?.of}` : param;
    groups.set(key, [...(groups.get(key) ?? []), param]);
  }
  return [...groups.values()];
}

export const mapAdjoints = (module: Module, change: (func: Func) => Func): Module =>
  mapFunctions(module, (func) => (func.companion?.mode === 'reverse' ? change(func) : func));
