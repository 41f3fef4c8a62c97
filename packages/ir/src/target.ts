import { UNSIGNED, sizeOf, type ScalarType } from './types';
import { constant, type Constant, type Operand } from './values';

/** What passes may know about the device. An emitter describes the one that it prints for. */
export interface Target {
  /** What messages call it. */
  readonly name: string;
  /** The lanes of a warp. It is a power of two. */
  readonly warpSize: number;
  /** The fewest lanes that a warp can have where the same code is built for another card. By default, `warpSize`. */
  readonly leastWarpSize?: number;
  /** The unsigned integer that has exactly one bit for each lane. */
  readonly maskType: ScalarType;
  /** The most threads in a block. It is `MAX_BLOCK_ON_ANY_TARGET` or less. */
  readonly maxBlockThreads: number;
  /** The shared memory that a block can have without asking for it at the launch. */
  readonly staticSharedBytes: number;
  /** The most that a kernel's parameters can take together. */
  readonly parameterBytes: number;
  /** The most local memory that a thread can have. */
  readonly localBytes: number;
  /** The widest load, store or atomic addition, which must be aligned to its size. With 0, accesses are never joined. */
  readonly widestAccessBytes: number;
  /**
   * Its warps are only groups of threads, which exchange values through shared memory. So collectives are dear, every
   * kernel must reach its own together, and no loop is taken in rotation or in step.
   */
  readonly emulatesWarps?: boolean;
  /** The primal is printed from the IR, and can be given one array twice. */
  readonly guardsPrimal?: boolean;
  /** Even so, lanes can find those that happen to run with them, and take loops in rotation and in step. */
  readonly hasSubgroups?: boolean;
  /** It has cooperative launches, in which all blocks can meet at a barrier. */
  readonly hasGridBarrier?: boolean;
  /** It implements `multiply_tile`. */
  readonly hasTensorCores?: boolean;
  /** It has CUDA's surface objects. */
  readonly hasSurfaces?: boolean;
  /** No pass may bring in a double, such as for its range. */
  readonly lacksDouble?: boolean;
  /** The most 32-bit registers that a thread can have. */
  readonly maxRegisters: number;
  /** The limits on a thread's registers that are worth setting, smallest first. The first allows the largest block. */
  readonly registerLimits: readonly [RegisterLimit, ...RegisterLimit[]];
}

export interface RegisterLimit {
  readonly registers: number;
  /** With more 32-bit words of floating-point data alive at once, a kernel that is held to the limit spills heavily. */
  readonly maxLiveWords: number;
}

/** What a warp is to a source, where its architecture or the source itself decides that. */
export interface Warps {
  readonly lanes: number;
  /** The lanes run in step, as AMD's do: a collective takes the lanes that are at it, and waits for no others. */
  readonly areWavefronts: boolean;
}

/** The target as a source with these warps sees it. */
export const withWarps = (target: Target, warps: Warps | undefined): Target =>
  warps?.lanes === 32 && target.warpSize !== 32 ? { ...target, warpSize: 32, maskType: UNSIGNED } : target;

/** Proofs about indices rely on this, so that they hold whatever the target. */
export const MAX_BLOCK_ON_ANY_TARGET = 1024;

/** The mask that names every lane of a warp. */
export const fullMask = ({ maskType, warpSize }: Target): Constant => constant(maskType, (1n << BigInt(warpSize)) - 1n);

export const isFullMask = (mask: Operand): boolean =>
  mask.kind === 'constant' && mask.value === (1n << BigInt(8 * sizeOf(mask.type))) - 1n;
