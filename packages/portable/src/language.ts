import type { Intrinsic, Primitive, Target } from '@kerngrad/ir';

export interface Language {
  readonly target: Target;
  /** Whether the back end prints this itself. If not, it is rewritten where simpler operations can say it. */
  readonly isNative: (op: Primitive | Intrinsic) => boolean;
  /** Set where compilers copy a kernel's rest for each way past its barriers: the most ways that they can bear. */
  readonly maxBarrierPaths?: number;
}

