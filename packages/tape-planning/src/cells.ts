import { recompute, type Invariant, type Root } from '@kerngrad/analysis';
import {
  BOOL,
  LONG_LONG,
  FALSE,
  constant,
  operandOf,
  pointee,
  resultOf,
  scalar,
  sizeOf,
  substituted,
} from '@kerngrad/ir';
import type { Builder, Operand, Substitution } from '@kerngrad/ir';
import type { SaveStrategy } from './save-strategy';

/** Whether an address lies inside a shared array of `bytes`. */
export function isInside(b: Builder, address: Operand, root: Root, bytes: Operand): Operand {
  const asBytes = (pointer: Operand) =>
    b.convert(pointer, { kind: 'pointer', to: scalar('char'), readOnly: true, volatile: true });
  const offset = b.convert(b.binary('sub', asBytes(address), asBytes(root.value)), LONG_LONG, 'offset');
  return b.and(b.binary('ge', offset, constant(LONG_LONG, 0)), b.binary('lt', offset, b.convert(bytes, LONG_LONG)));
}

/** The outermost struct that an address is a field of, so that all its fields can share one guard. */
const objectAround = ({ value, slice }: Invariant): Operand =>
  slice.reduceRight((inner, op) => (op.kind === 'member' && resultOf(op) === inner ? operandOf(op) : inner), value);

export interface CellGuards {
  /** Whether the addresses may be computed at all. */
  readonly reached: (b: Builder) => Operand;
  /** Whether one of them may be read and written. */
  readonly valid: (b: Builder, address: Operand) => Operand;
}

/** Keeps the few cells that a thread writes, where their addresses are the same on every iteration. */
export function cellStrategy(root: Root, addresses: readonly Invariant[], guards: CellGuards): SaveStrategy {
  return {
    choice: 'cells',
    reason: 'each thread writes the same cells on every iteration',
    slotBytes: addresses.reduce((total, { value }) => total + sizeOf(pointee(value)), 0),
    ownBytes: () => 0,
    declare(b, { slots }) {
      const cells = addresses.map((address) => ({
        address,
        pointer: b.alloc(address.value.type),
        isValid: b.alloc(BOOL),
        tape: slots(pointee(address.value), `${root.value.name ?? 'cell'}_tape`),
      }));
      const forValidCells = (act: (pointer: Operand, tape: (slot: Operand) => Operand) => unknown) =>
        cells.forEach(({ pointer, isValid, tape }) => b.when(b.load(isValid), () => act(b.load(pointer), tape)));
      return {
        begin() {
          for (const { isValid } of cells) b.store(isValid, FALSE);
          b.when(guards.reached(b), () => {
            for (const { address, pointer, isValid } of cells) {
              const copies: Substitution = new Map();
              b.store(pointer, recompute(b, address, copies));
              b.store(isValid, guards.valid(b, substituted(copies, objectAround(address))));
            }
          });
        },
        save: (slot) => forValidCells((pointer, tape) => b.store(tape(slot), b.load(pointer))),
        load: (slot) => forValidCells((pointer, tape) => b.store(pointer, b.load(tape(slot)))),
      };
    },
  };
}
