import type { Barrier, Intrinsic, Module, Op, Shuffle, Support, Vote } from '@kerngrad/ir';
import { voteFunction } from './text/builtins';
import { readHeader } from './unit/headers';

/** Where the two dialects of the language differ: NVIDIA's CUDA and AMD's HIP. */
export interface Vendor {
  /** The macro that the compiler defines in its passes for the device. */
  readonly deviceMacro: string;
  readHeader(name: string): Support;
  /** The function for an operation between lanes, with the header that defines it. */
  warpFunction(op: Barrier | Shuffle | Vote): { readonly name: string; readonly header?: string };
  /** What follows the name of a function that has no mask among its operands to tell it the size of a warp. */
  maskArgument(op: Intrinsic | Vote, module: Module): string;
  /** Refuses an operation that the dialect lacks. */
  check(op: Op): void;
  /** Gives generated code, which has CUDA's names for the runtime, the dialect's own. */
  respell(code: string, use: (header: string) => void): string;
  /** What an output starts with, whatever its source includes. */
  readonly includes: readonly string[];
  /** What the support code of host functions needs, and that code in the dialect. */
  hostSupport(code: string): Omit<Support, 'name'>;
}

export const NVIDIA: Vendor = {
  deviceMacro: '__CUDA_ARCH__',
  readHeader,
  warpFunction(op) {
    if (op.kind === 'shuffle') return { name: op.mode === 'index' ? '__shfl_sync' : `__shfl_${op.mode}_sync` };
    return { name: op.kind === 'vote' ? voteFunction(op) : '__syncwarp' };
  },
  maskArgument: () => '',
  check: () => undefined,
  respell: (code) => code,
  includes: [],
  hostSupport: (code) => ({ code }),
};
