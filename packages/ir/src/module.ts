import type { Decision } from './decisions';
import { invariant, type Location } from './diagnostics';
import type { Axis, Region } from './ops';
import type { Warps } from './target';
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
  /** Set on a parameter that does not stand for one of the source's. */
  readonly role?: ParameterRole;
  /** The array or value that its role concerns, such as `x` or `a.data`. */
  readonly of?: string;
  /**
   * What a pullback's host functions must know to pass it, in terms of the other parameters. For a `kept` flag, whether
   * it may be true. For the bytes of a tape, two counts: a thread logs at most the first, plus the second for each
   * iteration of the loops that the host cannot count.
   */
  readonly onHost?: Region | undefined;
  /** For an extent of the grid or the block. The three make one C++ parameter. */
  readonly axis?: Axis;
  /** Set where several of these parameters make one C++ parameter: its place in each pack, outermost first. */
  readonly pack?: readonly PackPlace[] | undefined;
}

/** An `array` is one that the source reaches through a struct or a global. A `kept` seed must be left untouched. */
export type ParameterRole =
  | 'grid'
  | 'block'
  | 'shared-bytes'
  | 'stream'
  | 'saved'
  | 'saved-bytes'
  | 'workspace'
  | 'workspace-bytes'
  | 'length'
  | 'seed'
  | 'gradient'
  | 'array'
  | 'record'
  | 'kept';

export interface PackPlace {
  readonly axis: 'batch' | 'width';
  readonly index: number;
  readonly size: number;
}

/** A `second` shadow is the tangent of an adjoint. */
export type ShadowKind = 'tangent' | 'adjoint' | 'second';

/** The names of the fields that lead to a part of some data. The empty path leads to all of it. */
export type FieldPath = readonly string[];

export interface Shadow {
  readonly kind: ShadowKind;
  /** A parameter's or a global's name, or `return`. */
  readonly of: string;
  readonly isGlobal?: boolean;
  /** The fields that were picked, each as a path of field names. One empty path picks everything. */
  readonly fields: readonly (readonly string[])[];
  /** With `--keep-seeds`: the fields whose seeds must be left untouched. */
  readonly kept?: readonly (readonly string[])[] | undefined;
  /** For a pullback: the fields that are in `--wrt`, and those that are in `--of`. */
  readonly inputs?: readonly FieldPath[];
  readonly outputs?: readonly FieldPath[];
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
  /** Where the things are that a pullback's adjoint reads from its forward's record, in the order of that. */
  readonly recorded?: readonly Location[];
  /** Parameters whose arrays a pullback's adjoint needs as the kernel left them. */
  readonly outcomes?: readonly string[];
  /** The per-thread storage that tape planning gave it. */
  readonly tapeBytes?: number;
  /** With a global tape: the bytes that one more entry takes for each thread. */
  readonly tapeEntryBytes?: number | undefined;
  readonly decisions?: readonly Decision[];
  /** It runs a term that the primal skips at a zero, itself or in a callee. */
  readonly restoresTerms?: boolean | undefined;
  /** Set on an adjoint that has the public convention, but that only these host functions launch. */
  readonly purpose?: 'workspace' | 'pullback' | undefined;
  readonly workspace?: WorkspaceLauncher | undefined;
}

/** The host functions that launch an adjoint, or a copy of it, with a workspace. */
export interface WorkspaceLauncher {
  /** The ids of the launcher and of its size query. */
  readonly launcher: string;
  readonly bytes: string;
  /** The arrays whose lengths both take last. */
  readonly lengths: readonly string[];
  /** Whether every run gives the same bits. */
  readonly isExact: boolean;
}

/** What a host function that the user calls is for. `primal` and `adjoint` are the ids of kernels. */
export type Exported = { readonly primal: string } & (
  | { readonly role: 'launcher' | 'launcher-bytes'; readonly adjoint: string }
  | { readonly role: 'forward' | 'saved-bytes' | 'workspace-bytes' | 'is-raised' }
  | { readonly role: 'writes-all'; readonly of: string }
  | { readonly role: 'gather-bytes' | 'replay' }
  /** It does an adjoint's work by the raised path, and may read the contents of these arrays. */
  | { readonly role: 'gather'; readonly reads: readonly string[] }
  | {
      readonly role: 'trace';
      /** It also does the kernel's writes. */
      readonly writes: boolean;
      /** The parameters that settle its addresses, with the launch. Unset if the contents of an array have a say. */
      readonly dependsOn?: readonly string[] | undefined;
    }
  | {
      readonly role: 'backward';
      /** The fallback. */
      readonly adjoint: string;
      /** The arrays whose contents it may read. */
      readonly reads: readonly string[];
      /** The path that it tries first, and one clause that says how or why. */
      readonly path: 'raised' | 'per-thread';
      readonly reason: string;
      /** Its raised path sums atomically, even where no index depends on data. */
      readonly isUnordered?: boolean;
    }
);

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
  /** A `host` function launches kernels. It reads no device memory, and is no thread. */
  readonly kind: 'kernel' | 'device' | 'host';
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
  /** The source reaches a barrier of the whole grid, so it and its companions need a cooperative launch. */
  readonly syncsGrid?: boolean | undefined;
  /** It calls `cudaGridDependencySynchronize`, so it may start before the kernel that writes its inputs has ended. */
  readonly awaitsEarlierGrids?: boolean | undefined;
  /** Seldom called. It is compiled `apart`, unless it takes the address of something that belongs in registers. */
  readonly cold?: 'apart' | 'inline' | undefined;
  /** For a function that a pass makes: a sentence for the comment above it. */
  readonly purpose?: string | undefined;
  /** Set on a kernel until it has its `arrayPairs`. */
  readonly argumentsMayAlias?: boolean | undefined;
  /** For an entry and its companions. Their conditions are in terms of the entry's parameters. */
  readonly arrayPairs?: readonly ArrayPair[] | undefined;
  /** It holds some elements in variables across writes, which is right only for the overlaps that its pairs allow. */
  readonly followsWrites?: boolean | undefined;
  readonly companion?: Companion | undefined;
  readonly exported?: Exported | undefined;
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
  /** Without it, they are CUDA's. */
  readonly warps?: Warps | undefined;
}

/** Whether it is a companion or a host function that the user calls by name. */
export const isExported = ({ companion, exported }: Func): boolean =>
  exported !== undefined || (companion?.public === true && companion.purpose === undefined);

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

/** The parameters as C++ sees them: the members of each pack or shape together, and each other parameter alone. */
export function declaredParameters(params: readonly Parameter[]): Parameter[][] {
  const groups = new Map<unknown, Parameter[]>();
  for (const param of params) {
    const key = param.pack
      ? `${param.name} ${param.shadow?.kind} ${param.shadow?.of}`
      : param.axis
        ? param.role
        : param;
    groups.set(key, [...(groups.get(key) ?? []), param]);
  }
  return [...groups.values()];
}

export const mapAdjoints = (module: Module, change: (func: Func) => Func): Module =>
  mapFunctions(module, (func) => (func.companion?.mode === 'reverse' ? change(func) : func));
