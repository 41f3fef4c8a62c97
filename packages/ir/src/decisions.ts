import type { Location } from './diagnostics';
import { functionById, type Func, type Module } from './module';
import { walk } from './traverse';

/** A choice that a pass made about a companion, kept so that `kerngrad explain` can show it. */
export interface Decision {
  /** A loop, a value or an array that the reverse sweep needs again, or a sum into a shadow. */
  readonly subject: 'loop' | 'value' | 'memory' | 'accumulation';
  readonly location: Location;
  /** The variable or the array that it is about. */
  readonly name?: string | undefined;
  /** A word or two, such as `checkpoint` or `warp sum`. */
  readonly choice: string;
  /** The per-thread storage that it takes. */
  readonly bytes?: number | undefined;
  /** How many times the adjoint runs each iteration forwards, or a phrase where that depends on the iteration count. */
  readonly replays?: number | string | undefined;
  /** One clause for the user, with no capital and no full stop. */
  readonly reason: string;
}

/** The choice for a floating-point value that is recovered by running its updates backwards, and so drifts. */
export const ROUNDING_INVERSE = 'invert, rounding';

export const withDecisions = (func: Func, decisions: readonly Decision[]): Func =>
  func.companion && decisions.length > 0
    ? { ...func, companion: { ...func.companion, decisions: [...(func.companion.decisions ?? []), ...decisions] } }
    : func;

/** The decisions about a companion and about the functions that it calls. */
export function decisionsFrom(module: Module, func: Func): Decision[] {
  const reached = new Set([func]);
  for (const { body } of reached)
    walk(body, (op) => op.kind === 'call' && reached.add(functionById(module, op.callee)));
  return [...reached].flatMap(({ companion }) => companion?.decisions ?? []);
}
