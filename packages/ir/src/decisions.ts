import type { Location } from './diagnostics';
import type { Func } from './module';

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
  /** How many more times the adjoint runs the primal's work, or a phrase where that depends on the trip count. */
  readonly replays?: number | string | undefined;
  /** One clause for the user, with no capital and no full stop. */
  readonly reason: string;
}

export const withDecisions = (func: Func, decisions: readonly Decision[]): Func =>
  func.companion && decisions.length > 0
    ? { ...func, companion: { ...func.companion, decisions: [...(func.companion.decisions ?? []), ...decisions] } }
    : func;
