import { isGridBarrier, isPrivate, type Access } from '@kerngrad/analysis';
import { BOOL, INT, VOID, contains, intrinsic, intrinsicType, operandOf, pointerTo, scalar } from '@kerngrad/ir';
import type { Builder, IntrinsicName, Op, Operand } from '@kerngrad/ir';
import type { TapePlace } from '@kerngrad/pipeline';
import type { GlobalTape } from './global-tape';
import type { SaveStrategy } from './save-strategy';
import { LOCAL_OVERFLOW, trapUnless } from './slots';

export const LOG_ENTRY_BYTES = 17;
const LOG_HEADER_BYTES = 11;

const GLOBAL_LOG_BYTES = 56;

const localLogBytes = (entries: number) => entries * LOG_ENTRY_BYTES + LOG_HEADER_BYTES;
const entriesIn = (share: number) => Math.max(1, Math.floor((share - LOG_HEADER_BYTES) / LOG_ENTRY_BYTES));

const declareLocalLog = (b: Builder, entries: number) =>
  b.alloc(intrinsicType('UndoLog', localLogBytes(entries), [entries]), 'undo');

/** With `own`, that many entries are in the thread's memory. */
function declareGlobalLog(b: Builder, tape: GlobalTape, own?: number): Operand {
  const type =
    own === undefined
      ? intrinsicType('GlobalUndoLog', GLOBAL_LOG_BYTES)
      : intrinsicType('SpillingUndoLog', GLOBAL_LOG_BYTES + localLogBytes(own), [own]);
  const log = b.alloc(type, 'undo');
  const columns = [
    tape.column(pointerTo(VOID), 'undo_address'),
    tape.column(scalar('unsigned long long'), 'undo_bits'),
    tape.column(scalar('unsigned char'), 'undo_bytes'),
  ];
  b.add(intrinsic('log_open', [log, ...columns, tape.stride(), tape.entries]));
  return log;
}

/** A `spilling` log starts as a local one, and goes on in the global tape. */
type LogPlace = TapePlace | 'spilling';

/** Records each write as it happens. `size` is the most entries that there can be, or else where it may grow. */
export function logStrategy(loop: Op, writes: readonly Access[], size: number | LogPlace): SaveStrategy {
  const logged = new Set(writes.map(({ op }) => op));
  const isVisibleToOthers = !writes.every(({ place }) => isPrivate(place));
  const spansGrid = isVisibleToOthers && contains(loop, isGridBarrier);
  const capacity = (share: number) => (typeof size === 'number' ? Math.max(1, size) : entriesIn(share));
  const isGlobal = size === 'global' || size === 'spilling';
  return {
    choice: isGlobal ? 'global log' : 'log',
    reason:
      typeof size === 'number'
        ? `the loop overwrites at most ${size} entries`
        : 'no small bound is known on what the loop overwrites, so a full log traps',
    slotBytes: 4,
    ownBytes: (_count, share) =>
      (isGlobal ? GLOBAL_LOG_BYTES : 0) + (size === 'global' ? 0 : localLogBytes(capacity(share))),
    isIncremental: true,
    declare(b, { slots, share, global }) {
      const own = size === 'spilling' ? capacity(share) : undefined;
      const tape = isGlobal ? global : undefined;
      const log = tape ? declareGlobalLog(b, tape, own) : declareLocalLog(b, capacity(share));
      const sizes = slots(INT, 'undo_size');
      const call = (name: IntrinsicName, ...operands: Operand[]) => intrinsic(name, [log, ...operands]);
      const append = (name: IntrinsicName, ...operands: Operand[]) =>
        trapUnless(b, b.value(call(name, ...operands), BOOL), loop.location, tape?.overflow ?? LOCAL_OVERFLOW);
      return {
        save: (slot) => b.store(sizes(slot), b.value(call('log_size'), INT)),
        load: (slot) => b.add(call(spansGrid ? 'log_undo_over_grid' : 'log_undo', b.load(sizes(slot)))),
        record(op, original) {
          if (op.kind === 'barrier' && isVisibleToOthers)
            append(isGridBarrier(op) ? 'log_grid_barrier' : 'log_barrier', ...(op.scope === 'warp' ? op.operands : []));
          if (!logged.has(original)) return;
          const address = operandOf(op);
          const value = operandOf(op, 1);
          append('log_store', address, op.kind === 'store' ? value : b.binary('add', b.load(address), value));
        },
      };
    },
  };
}
