// What the raised path gives to a pullback's host functions, which use it where it applies and fall back otherwise.
import type { Builder, Configuration, Func, Operand } from '@kerngrad/ir';

/** The arguments of a host function, beyond the kernel's own. */
export interface Arguments extends Configuration {
  /** In elements. */
  readonly length: (array: string) => Operand;
}

export interface ForwardArguments extends Arguments {
  /** The raised path's part of the saved buffer, aligned as the whole is. */
  readonly saved: Operand;
}

export interface BackwardArguments extends ForwardArguments {
  readonly workspace: Operand;
  /** Neither is null, unless its array is empty, and a gradient overlaps nothing. They may have any alignment. */
  readonly seed: (name: string) => Operand;
  readonly gradient: (name: string) => Operand;
  /** The forward's copy of an array that the kernel overwrites. */
  readonly oldContents?: (name: string) => Operand | undefined;
}

/**
 * The builders may use the primal's parameters, `gridDim` and `blockDim` as the kernel does. What they build runs only
 * for a grid that is not empty, and where no written array overlaps another.
 */
export interface Raised {
  /** The kernels that it launches, and their callees. */
  readonly functions: readonly Func[];
  /** One clause for `kerngrad explain`. */
  readonly summary: string;
  /** Whether it gathers what the adjoint's threads would add to the same elements. */
  readonly gathers: boolean;
  /** Whether it sums atomically even where no index depends on data, so that its bits may differ from run to run. */
  readonly isUnordered?: boolean;
  /** The arrays whose contents its backward reads. There, any other may be a placeholder. */
  readonly reads: readonly string[];
  /** The gradients that it assigns. A backward that is asked for another falls back. */
  readonly gradients: readonly string[];
  /** The seeds that it takes. A backward that is given another falls back. */
  readonly seeds: readonly string[];
  readonly applies: (b: Builder, given: Arguments) => Operand;
  readonly savedBytes: (b: Builder, given: Arguments) => Operand;
  readonly workspaceBytes: (b: Builder, given: Arguments) => Operand;
  /** Each gives a status. By default the forward launches the primal. */
  readonly forward?: (b: Builder, given: ForwardArguments) => Operand;
  readonly backward: (b: Builder, given: BackwardArguments) => Operand;
  /** Whether the forward assigns every element of an array. It is asked whether or not the path applies. */
  readonly writesAll?: (b: Builder, given: Arguments, array: string) => Operand;
}

/** Why a kernel has only the fallback, as one clause. */
export interface NotRaised {
  readonly reason: string;
}
