import { at, type Func, type Module } from '@kerngrad/ir';
import { cleanUp } from './clean-up';
import { lowerCollectives } from './collectives';
import { lowerIntrinsics } from './intrinsics';
import { mapBodies, selfContained, withoutUnused, type Kernel, type SelfContained } from './kernels';
import type { Language } from './language';
import { lowerMath } from './math';
import type { Trapping } from './traps';

/** Its last parameter is its status. */
export interface LegalKernel extends Kernel, Trapping {
  /** With the same parameters but for the status, and still with CUDA's features. */
  readonly unlowered: Func;
}

export interface Legalized extends SelfContained {
  readonly kernels: readonly LegalKernel[];
}

/** Turns a module in the `lowered` stage into kernels that a language without CUDA's features can print. */
export function legalize(module: Module, language: Language): Legalized {
  const { target, isNative } = language;
  const contained = selfContained(module);
  const plain = mapBodies(contained, (func) => cleanUp(lowerMath(lowerIntrinsics(func, target, isNative), isNative)));
  const kernels = plain.kernels.map((kernel, i) => ({
    ...kernel,
    unlowered: at(contained.kernels, i).func,
    ...lowerCollectives(kernel.func, language),
  }));
  return { kernels, helpers: withoutUnused({ ...plain, kernels }).helpers };
}
