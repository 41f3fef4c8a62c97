import type { Builder, Op, Operand } from '@kerngrad/ir';
import type { GlobalTape } from './global-tape';
import type { Slots } from './slots';

/** A way to bring some memory back to how it was at an earlier program point. */
export interface SaveStrategy {
  /** For the user: what it is called, and why it was chosen. */
  readonly choice: string;
  readonly reason: string;
  /** Bytes for each saved copy. */
  readonly slotBytes: number;
  /** Bytes beside the slots. One that grows takes up to `share`. */
  readonly ownBytes: (count: number, share: number) => number;
  /** Whether going back needs every later write to have been recorded or undone. */
  readonly isIncremental?: boolean;
  /** Whether the launch decides how many of its slots can be used. */
  readonly mayFallShort?: boolean;
  /** Declares its storage, and returns how to use it. */
  readonly declare: (b: Builder, budget: SlotBudget) => Storage;
}

/** Where a save strategy may put `count` saved copies. */
export interface SlotBudget {
  readonly slots: Slots;
  readonly count: number;
  readonly share: number;
  readonly global: GlobalTape | undefined;
}

export interface Storage {
  /** Runs once before the loop, where the loop's own values are in scope. */
  readonly begin?: () => void;
  readonly save: (slot: Operand) => void;
  readonly load: (slot: Operand) => void;
  /** Adds what has to precede an operation of the loop. */
  readonly record?: (op: Op, original: Op) => void;
  /** The number of slots that can be used, if it may fall short. */
  readonly usable?: Operand;
}
