import {
  invariantIn,
  isBlockBarrier,
  isWarpBarrier,
  recompute,
  widestScopeIn,
  type Invariant,
  type Root,
} from '@kerngrad/analysis';
import {
  BOOL,
  LONG_LONG,
  FALSE,
  allOps,
  constant,
  contains,
  operandOf,
  pointee,
  resultOf,
  scalar,
  sizeOf,
  substituted,
} from '@kerngrad/ir';
import type { Builder, Op, Operand, Substitution } from '@kerngrad/ir';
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

/** A barrier for the threads that meet in a loop. `begin` runs where the loop's own values are in scope. */
function declareBarrier(b: Builder, loop: Op): { readonly begin?: () => unknown; readonly wait?: () => unknown } {
  if (contains(loop, isBlockBarrier)) return { wait: () => b.barrier(widestScopeIn(loop)) };
  // The first is the fence at the start of an iteration, which names all the lanes that run the loop.
  const fence = allOps(loop).find(isWarpBarrier);
  const mask = fence && invariantIn(loop, operandOf(fence));
  if (!mask) return {};
  const lanes = b.alloc(mask.value.type);
  return {
    begin: () => b.store(lanes, recompute(b, mask)),
    wait: () => b.add({ kind: 'barrier', scope: 'warp', operands: [b.load(lanes)] }),
  };
}

export interface CellGuards {
  /** Whether the addresses may be computed at all. */
  readonly reached: (b: Builder) => Operand;
  /** Whether this thread keeps the cell at one of them, which lies in `object`. No two threads may keep the same there. */
  readonly keeps: (b: Builder, address: Invariant, object: Operand) => Operand;
}

/** Keeps the few cells that a thread writes, where their addresses are the same on every iteration. */
export function cellStrategy(loop: Op, root: Root, addresses: readonly Invariant[], guards: CellGuards): SaveStrategy {
  return {
    choice: 'cells',
    reason: 'each thread writes the same cells on every iteration',
    slotBytes: addresses.reduce((total, { value }) => total + sizeOf(pointee(value)), 0),
    ownBytes: () => 0,
    declare(b, { slots }) {
      const cells = addresses.map((address) => ({
        address,
        pointer: b.alloc(address.value.type),
        isKept: b.alloc(BOOL),
        tape: slots(pointee(address.value), `${root.value.name ?? 'cell'}_tape`),
      }));
      const barrier = root.space === 'private' ? {} : declareBarrier(b, loop);
      return {
        begin() {
          barrier.begin?.();
          for (const { isKept } of cells) b.store(isKept, FALSE);
          b.when(guards.reached(b), () => {
            for (const { address, pointer, isKept } of cells) {
              const copies: Substitution = new Map();
              b.store(pointer, recompute(b, address, copies));
              b.store(isKept, guards.keeps(b, address, substituted(copies, objectAround(address))));
            }
          });
        },
        save(slot) {
          for (const { pointer, isKept, tape } of cells)
            b.when(b.load(isKept), () => b.store(tape(slot), b.load(b.load(pointer))));
        },
        // One thread's first address may be another's second, so they are put back in turn. Needless barriers go later.
        load(slot) {
          barrier.wait?.();
          for (const { pointer, isKept, tape } of cells) {
            b.when(b.load(isKept), () => b.store(b.load(pointer), b.load(tape(slot))));
            barrier.wait?.();
          }
        },
      };
    },
  };
}
