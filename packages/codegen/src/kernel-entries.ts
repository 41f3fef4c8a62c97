// What the manifest says of an output whose kernels a runtime launches by name.
import type { Func, Shadow } from '@kerngrad/ir';

/** A number, or an array in the device's memory, that a caller of the CUDA function would pass or set. */
export interface DataArgument {
  readonly kind: 'value' | 'buffer';
  readonly name: string;
  /** As the target's language spells it. */
  readonly type: string;
  /** The CUDA function's parameter, or the qualified name of a global. */
  readonly variable: string;
  /** The parameter's position in that function. A global has none. */
  readonly parameter?: number;
  /** The subscripts of a pack, and then the way to a part of a struct that is passed by value. */
  readonly path: readonly (string | number)[];
  /** `primal` is the source's own data, and `second` the tangent of an adjoint. */
  readonly role: 'primal' | Shadow['kind'] | 'shared-bytes';
  /** For a shadow: the parameter or global that it belongs to, and what the primal does with that. */
  readonly of?: string;
  readonly use?: Shadow['use'];
  /** For seeds that are left untouched on request. */
  readonly kept?: true;
  /** For an adjoint that holds a float for each 16-bit number of its primal. */
  readonly widened?: true;
}

/** Dynamic shared memory: `copies` times the primal's, which is first rounded up to a multiple of 16 bytes. */
export interface SharedArgument {
  readonly kind: 'shared';
  readonly name: string;
  readonly copies: number;
}

/** An array of one 32-bit integer, which the caller zeroes. A thread that traps leaves the number of its trap there. */
export interface StatusArgument {
  readonly kind: 'status';
  readonly name: string;
}

export type ArgumentEntry = DataArgument | SharedArgument | StatusArgument;

export interface KernelEntry {
  /** The entry point. */
  readonly name: string;
  /** The CUDA kernel that it is, or is a companion of. */
  readonly primal: string;
  /** `batch` is the primal for a batch, and `second` the tangent of the adjoint. */
  readonly role: 'primal' | 'batch' | 'tangent' | 'adjoint' | 'second';
  readonly arguments: readonly ArgumentEntry[];
  /** The message of each trap. The first has the number 1. */
  readonly traps: readonly string[];
  readonly width?: number;
  readonly batch?: number;
  readonly withPrimal?: true;
  /** Storage for each thread. */
  readonly tapeBytes: number;
  /** Arrays that an adjoint may leave changed. */
  readonly scratch: readonly string[];
}

export function kernelRole({ companion }: Func): KernelEntry['role'] {
  if (!companion) return 'primal';
  if (companion.order !== undefined) return companion.order === 0 ? 'batch' : 'second';
  return companion.mode === 'forward' ? 'tangent' : 'adjoint';
}
