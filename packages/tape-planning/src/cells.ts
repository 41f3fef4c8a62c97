import { recompute, type Invariant, type Root } from '@kerngrad/analysis';
import { BOOL, LONG_LONG, FALSE, constant, pointee, scalar, sizeOf } from '@kerngrad/ir';
import type { Builder, Operand } from '@kerngrad/ir';
import { declareSlots, type Keeper } from './keeper';

/** Whether an address lies inside a shared array of `bytes`. */
export function isInside(b: Builder, address: Operand, root: Root, bytes: Operand): Operand {
  const asBytes = (pointer: Operand) =>
    b.convert(pointer, { kind: 'pointer', to: scalar('char'), readOnly: true, volatile: true });
  const offset = b.convert(b.binary('sub', asBytes(address), asBytes(root.value)), LONG_LONG);
  return b.and(b.binary('ge', offset, constant(LONG_LONG, 0)), b.binary('lt', offset, b.convert(bytes, LONG_LONG)));
}

export interface CellGuards {
  /** Whether the addresses may be computed at all. */
  readonly reached: (b: Builder) => Operand;
  /** Whether one of them may be read and written. */
  readonly valid: (b: Builder, address: Operand) => Operand;
}

/** Keeps the few cells that a thread writes, where their addresses are the same on every trip. */
export function cellKeeper(root: Root, addresses: readonly Invariant[], guards: CellGuards): Keeper {
  return {
    slotBytes: addresses.reduce((total, { value }) => total + sizeOf(pointee(value)), 0),
    ownBytes: 0,
    isIncremental: false,
    declare(b, slots) {
      const cells = addresses.map((address) => ({
        address,
        pointer: b.alloc(address.value.type),
        isValid: b.alloc(BOOL),
        tape: declareSlots(b, pointee(address.value), slots, `${root.value.name ?? 'cell'}_tape`),
      }));
      const forValidCells = (act: (pointer: Operand, tape: (slot: Operand) => Operand) => unknown) =>
        cells.forEach(({ pointer, isValid, tape }) => b.when(b.load(isValid), () => act(b.load(pointer), tape)));
      return {
        begin() {
          for (const { isValid } of cells) b.store(isValid, FALSE);
          b.when(guards.reached(b), () => {
            for (const { address, pointer, isValid } of cells) {
              const cell = recompute(b, address);
              b.store(pointer, cell);
              b.store(isValid, guards.valid(b, cell));
            }
          });
        },
        save: (slot) => forValidCells((pointer, tape) => b.store(tape(slot), b.load(pointer))),
        load: (slot) => forValidCells((pointer, tape) => b.store(pointer, b.load(tape(slot)))),
      };
    },
  };
}
