import { arrayOf } from '@kerngrad/ir';
import type { Builder, Op, Operand, Type } from '@kerngrad/ir';

/** A way to bring some memory back to how it was at an earlier moment. */
export interface Keeper {
  /** Bytes per remembered moment. */
  readonly slotBytes: number;
  /** Bytes beside the slots, or undefined if it grows with the writes and takes a share of the budget. */
  readonly ownBytes: number | undefined;
  /** Whether going back needs every later write to have been recorded or undone. */
  readonly isIncremental: boolean;
  /** Declares its storage, and returns how to use it. `share` is what it may take if it grows. */
  readonly declare: (b: Builder, slots: number, share: number) => Storage;
}

export interface Storage {
  /** Runs once before the loop, where the loop's own values are in scope. */
  readonly begin?: () => void;
  readonly save: (slot: Operand) => void;
  readonly load: (slot: Operand) => void;
  /** Adds what has to precede an operation of the loop. */
  readonly record?: (op: Op, original: Op) => void;
}

/** Declares an array with one element per slot, and returns the address of each. */
export function declareSlots(b: Builder, type: Type, slots: number, name: string): (slot: Operand) => Operand {
  const tape = b.alloc(arrayOf(type, slots), name);
  return (slot) => b.element(tape, slot);
}
