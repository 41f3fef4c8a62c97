import { isPrivate, type Access } from '@kerngrad/analysis';
import { BOOL, INT, operandOf, supportCall } from '@kerngrad/ir';
import type { Builder, Location, Op, Operand, Support } from '@kerngrad/ir';
import { declareSlots, type Keeper } from './keeper';

export const LOG_ENTRY_BYTES = 17;
const LOG_HEADER_BYTES = 11;

const UNDO_LOG: Support = {
  name: 'undo_log',
  code: `// What a thread overwrote, and the barriers that it passed, so that both can be undone in order.
template <int Capacity>
struct UndoLog {
  void* address[Capacity];
  unsigned long long bits[Capacity];
  unsigned char bytes[Capacity];
  int size = 0;
};

template <int Capacity>
__device__ inline bool log_entry(UndoLog<Capacity>* log, void* address, unsigned long long bits, int bytes) {
  if (log->size == Capacity) return false;
  log->address[log->size] = address;
  log->bits[log->size] = bits;
  log->bytes[log->size++] = (unsigned char)bytes;
  return true;
}

// A store that changes nothing is left out, so that of several threads storing one value only the first undoes it.
template <int Capacity, typename T, typename U>
__device__ inline bool log_store(UndoLog<Capacity>* log, T* address, U value) {
  for (unsigned at = 0; at < sizeof(U); at += 8) {
    const unsigned bytes = sizeof(U) - at < 8 ? sizeof(U) - at : 8;
    unsigned long long before = 0, after = 0;
    for (unsigned i = 0; i < bytes; i++) {
      before |= (unsigned long long)((const unsigned char*)address)[at + i] << 8 * i;
      after |= (unsigned long long)((const unsigned char*)&value)[at + i] << 8 * i;
    }
    if (before != after && !log_entry(log, (char*)address + at, before, bytes)) return false;
  }
  return true;
}

// A mask of zero stands for the whole block.
template <int Capacity>
__device__ inline bool log_barrier(UndoLog<Capacity>* log, unsigned mask = 0) {
  return log_entry(log, nullptr, mask, 0);
}

template <int Capacity>
__device__ inline int log_size(UndoLog<Capacity>* log) {
  return log->size;
}

template <int Capacity>
__device__ inline void log_undo(UndoLog<Capacity>* log, int size) {
  while (log->size > size) {
    const int last = --log->size;
    const unsigned long long bits = log->bits[last];
    for (int i = 0; i < log->bytes[last]; i++) ((unsigned char*)log->address[last])[i] = (unsigned char)(bits >> 8 * i);
    if (log->bytes[last] == 0 && bits == 0) __syncthreads();
    if (log->bytes[last] == 0 && bits != 0) __syncwarp((unsigned)bits);
  }
}`,
};

export function trapUnless(b: Builder, fits: Operand, { file, line }: Location): void {
  const message = `kerngrad: the loop at ${file.split(/[\\/]/).at(-1)}:${line} overflowed its tape; raise --tape-bytes, or use --tape global`;
  b.when(b.not(fits), () => b.add({ kind: 'trap', message }));
}

/** Records each write as it happens. `entries` is the most that there can be, if that is known. */
export function logKeeper(loop: Op, writes: readonly Access[], entries: number | undefined): Keeper {
  const logged = new Set(writes.map(({ op }) => op));
  const isVisibleToOthers = !writes.every(({ place }) => isPrivate(place));
  return {
    slotBytes: 4,
    ownBytes: entries === undefined ? undefined : entries * LOG_ENTRY_BYTES + LOG_HEADER_BYTES,
    isIncremental: true,
    declare(b, slots, share) {
      const capacity = Math.max(1, entries ?? Math.floor((share - LOG_HEADER_BYTES) / LOG_ENTRY_BYTES));
      const log = b.alloc(
        {
          kind: 'opaque',
          name: `kerngrad::UndoLog<${capacity}>`,
          bytes: capacity * LOG_ENTRY_BYTES + LOG_HEADER_BYTES,
        },
        'undo',
      );
      const sizes = declareSlots(b, INT, slots, 'undo_size');
      const call = (name: string, ...operands: Operand[]) => supportCall(UNDO_LOG, 'unknown', [log, ...operands], name);
      const append = (name: string, ...operands: Operand[]) =>
        trapUnless(b, b.value(call(name, ...operands), BOOL), loop.location);
      return {
        save: (slot) => b.store(sizes(slot), b.value(call('log_size'), INT)),
        load: (slot) => b.add(call('log_undo', b.load(sizes(slot)))),
        record(op, original) {
          if (op.kind === 'barrier' && isVisibleToOthers)
            append('log_barrier', ...(op.scope === 'warp' ? op.operands : []));
          if (!logged.has(original)) return;
          const [address, value] = [operandOf(op), operandOf(op, 1)];
          append('log_store', address, op.kind === 'store' ? value : b.binary('add', b.load(address), value));
        },
      };
    },
  };
}
