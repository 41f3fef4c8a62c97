import type { Intrinsic, Primitive, Target } from '@kerngrad/ir';

export interface Language {
  readonly target: Target;
  /** Whether the back end prints this itself. If not, it is rewritten where simpler operations can say it. */
  readonly isNative: (op: Primitive | Intrinsic) => boolean;
  /** Not even a whole block may skip a barrier. */
  readonly skipsNoBarrier?: boolean;
  /** Its devices limit a block's shared memory to some multiple of this. */
  readonly sharedLimitStep?: number;
}
