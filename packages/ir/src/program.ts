// A host function of the source's, and the kernels that it launches. Its own code stays C++, and never becomes IR.
import type { Location } from './diagnostics';
import type { Func } from './module';
import type { Support } from './ops';

/** An array that a kernel reaches. */
export interface KernelArray {
  /** As `--wrt` would name it. */
  readonly name: string;
  /** The parameter or the global that leads to it. */
  readonly variable: string;
  readonly isGlobal: boolean;
  /** For a pointer in a struct: the way to it, and its offset in bytes. */
  readonly held?: { readonly path: readonly (string | number)[]; readonly offset: number } | undefined;
  readonly reads: boolean;
  readonly writes: boolean;
  /** The sizes of the floating-point numbers that the kernel finds in it. */
  readonly numberSizes: readonly number[];
  /** It holds integers, which the kernel may have made from the bits of numbers, or in fixed point. */
  readonly mayHideNumbers: boolean;
}

/** One instance of a kernel, as a launch sees it. */
export interface KernelSummary {
  readonly func: Func;
  readonly arrays: readonly KernelArray[];
}

/** A kernel with what is active in any of its launches: the names of arrays, and of numbers that it takes by value. */
export interface LaunchedKernel extends KernelSummary {
  readonly active: ReadonlySet<string>;
  /** The function that the recorded code calls in place of a launch. */
  readonly launcher: string;
  /** One of its launches. */
  readonly location: Location;
}

/**
 * What a library's function does with a parameter. `in`, `out` and `inout` are arrays on the device, and an output
 * depends on every input. A `scalar` points at numbers on either side. So does what is `sent` to other processes or
 * `received` from any. A `described` array goes into a handle, and any `descriptor` may stand for any such array.
 */
export const LIBRARY_ROLES = [
  'other',
  'in',
  'out',
  'inout',
  'scalar-in',
  'scalar-out',
  'sent',
  'received',
  'described',
  'descriptor',
] as const;
export type LibraryRole = (typeof LIBRARY_ROLES)[number];

/** How a companion makes a call of a library: through a C++ function with the same parameters, which records it. */
export interface LibraryRule {
  readonly name: string;
  readonly parameters: readonly LibraryRole[];
  readonly replacement: string;
  /** The replacement's definition. */
  readonly support?: Support | undefined;
}

/** Memory of the caller's that a companion must know of, with C++ expressions for it. */
export type Holding =
  | {
      readonly kind: 'device-array' | 'host-array' | 'host-numbers' | 'host-vector';
      readonly name: string;
      readonly primal: string;
      /** The shadow's address, given what its variable's name ends in. None for a passive one. */
      readonly shadow?: ((suffix: string) => string) | undefined;
      /** The primal could make it point elsewhere. */
      readonly mayMove?: boolean;
    }
  /** An adjoint puts `state` back, and `flat-state` byte for byte. Code without a definition must not change what is `guarded`. */
  | {
      readonly kind: 'passive-host' | 'state' | 'flat-state' | 'guarded';
      readonly name: string;
      readonly primal: string;
    }
  /** Device memory without a shadow. */
  | { readonly kind: 'passive-array'; readonly name: string; readonly primal: string; readonly isParameter: boolean }
  /** What lies behind a pointer that may be null, and what each element of a sequence holds. */
  | { readonly kind: 'if-present'; readonly primal: string; readonly inner: readonly Holding[] }
  | { readonly kind: 'for-each'; readonly primal: string; readonly each: string; readonly inner: readonly Holding[] };

export interface HostParameter {
  readonly name: string;
  readonly type: string;
  readonly defaultArgument?: string | undefined;
  /** What `check` can make of it. */
  readonly form: 'integer' | 'number' | 'device-array' | 'host-array' | 'host-vector' | 'other';
  /** For all but `other`: the type of the number, or of the elements. */
  readonly element?: string | undefined;
  readonly isReference: boolean;
  readonly shadow?: HostShadow | undefined;
}

export interface HostShadow {
  readonly tangent: string;
  readonly adjoint: string;
  /** The names from `--wrt` and `--of` that it serves. */
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

/** What a companion does about a launch, a copy or a call, for `explain`. */
export interface HostSite {
  readonly location: Location;
  readonly what: string;
  readonly isActive: boolean;
}

export type ThrustPart = 'algorithms' | 'vectors';

export interface HostProgram {
  readonly name: string;
  readonly namespace: readonly string[];
  /** How the source's own function is called. A method takes `self` first. */
  readonly primal: string;
  readonly isMethod: boolean;
  readonly location: Location;
  /** Such as `typename T, int N`, the arguments that it was read for, and statements that give the parameters these. */
  readonly template?:
    | { readonly parameters: string; readonly arguments: readonly string[]; readonly aliases: readonly string[] }
    | undefined;
  readonly parameters: readonly HostParameter[];
  /** The shadows of globals, which come last. */
  readonly globals: readonly (HostShadow & { readonly name: string })[];
  /** `element` is `float` or `double`, if the result is a number whose type is known. */
  readonly result: {
    readonly type: string;
    readonly isNumber: boolean;
    readonly element?: string | undefined;
    readonly isActive: boolean;
  };
  readonly holdings: readonly Holding[];
  /** Copies of the source's host code that go through the record, and a call of the entry's. */
  readonly recordedCode: string;
  readonly recordedCall: string;
  readonly kernels: readonly LaunchedKernel[];
  readonly libraries: readonly LibraryRule[];
  readonly thrust: readonly ThrustPart[];
  /** The loops that are marked as finding a root. */
  readonly roots: readonly Location[];
  /** The other loops that data may end, whose derivatives are tested if they turn out to solve something. */
  readonly watched: readonly Location[];
  /** It writes active numbers out, and reads numbers that an output depends on. */
  readonly watchesFiles: boolean;
  readonly sites: readonly HostSite[];
  /** The variables of the host code that carry derivatives. */
  readonly activeVariables: readonly { readonly name: string; readonly location: Location }[];
  /** The source's macros, which are expanded already. */
  readonly macroNames: readonly string[];
}
