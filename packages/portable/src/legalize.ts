import type { Intrinsic, Module, Primitive, Target } from '@kerngrad/ir';
import { cleanUp } from './clean-up';
import { lowerCollectives } from './collectives';
import { lowerIntrinsics } from './intrinsics';
import { mapBodies, moduleOf, selfContained, withoutUnused, type Kernel, type SelfContained } from './kernels';
import { lowerMath } from './math';
import type { Trapping } from './traps';

export interface Language {
  readonly target: Target;
  /** Whether the back end prints this itself. If not, it is rewritten where simpler operations can say it. */
  readonly isNative: (op: Primitive | Intrinsic) => boolean;
}

/** Its last parameter is its status. */
export interface LegalKernel extends Kernel, Trapping {}

export interface Legalized extends SelfContained {
  readonly kernels: readonly LegalKernel[];
}

/** Turns a module in the `lowered` stage into kernels that a language without CUDA's features can print. */
export function legalize(module: Module, { target, isNative }: Language): Legalized {
  const plain = mapBodies(selfContained(module), (func) =>
    cleanUp(lowerMath(lowerIntrinsics(func, target, isNative), isNative)),
  );
  const calls = moduleOf(plain);
  const kernels = plain.kernels.map((kernel) => ({
    ...kernel,
    ...lowerCollectives(calls, kernel.func, target, isNative),
  }));
  return { kernels, helpers: withoutUnused({ ...plain, kernels }).helpers };
}
