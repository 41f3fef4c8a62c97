import type { Intrinsic, Module, Primitive, Target } from '@kerngrad/ir';
import { cleanUp } from './clean-up';
import { lowerIntrinsics } from './intrinsics';
import { mapBodies, selfContained, withoutUnused, type SelfContained } from './kernels';
import { lowerMath } from './math';

export interface Language {
  readonly target: Target;
  /** Whether the back end prints this itself. If not, it is rewritten where simpler operations can say it. */
  readonly isNative: (op: Primitive | Intrinsic) => boolean;
}

/** Turns a module in the `lowered` stage into kernels that a language without CUDA's features can print. */
export function legalize(module: Module, { target, isNative }: Language): SelfContained {
  const plain = mapBodies(selfContained(module), (func) =>
    cleanUp(lowerMath(lowerIntrinsics(func, target, isNative), isNative)),
  );
  return withoutUnused(plain);
}
