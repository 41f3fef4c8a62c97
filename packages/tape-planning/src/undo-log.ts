import { isPrivate, type Access } from '@kerngrad/analysis';
import { BOOL, INT, VOID, operandOf, pointerTo, scalar, supportCall } from '@kerngrad/ir';
import type { Builder, Op, Operand, Support } from '@kerngrad/ir';
import type { TapePlace } from '@kerngrad/pipeline';
import type { GlobalTape } from './global-tape';
import type { SaveStrategy } from './save-strategy';
import { GLOBAL_OVERFLOW, LOCAL_OVERFLOW, trapUnless } from './slots';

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
  static constexpr int capacity = Capacity;
};

template <typename Log>
__device__ inline bool log_entry(Log* log, void* address, unsigned long long bits, int bytes) {
  if (log->size == log->capacity) return false;
  log->address[log->size] = address;
  log->bits[log->size] = bits;
  log->bytes[log->size++] = (unsigned char)bytes;
  return true;
}

// A store that changes nothing is left out, so that of several threads storing one value only the first undoes it.
template <typename Log, typename T, typename U>
__device__ inline bool log_store(Log* log, T* address, U value) {
  // One load, so that it cannot see half of such a store.
  const U old = *(const U*)address;
  for (unsigned at = 0; at < sizeof(U); at += 8) {
    const unsigned bytes = sizeof(U) - at < 8 ? sizeof(U) - at : 8;
    unsigned long long before = 0, after = 0;
    for (unsigned i = 0; i < bytes; i++) {
      before |= (unsigned long long)((const unsigned char*)&old)[at + i] << 8 * i;
      after |= (unsigned long long)((const unsigned char*)&value)[at + i] << 8 * i;
    }
    if (before != after && !log_entry(log, (char*)address + at, before, bytes)) return false;
  }
  return true;
}

// A mask of zero stands for the whole block.
template <typename Log>
__device__ inline bool log_barrier(Log* log, unsigned mask = 0) {
  return log_entry(log, nullptr, mask, 0);
}

template <typename Log>
__device__ inline int log_size(Log* log) {
  return log->size;
}

template <typename Log>
__device__ inline void log_undo(Log* log, int size) {
  while (log->size > size) {
    const int last = --log->size;
    const unsigned long long bits = log->bits[last];
    for (int i = 0; i < log->bytes[last]; i++) ((unsigned char*)log->address[last])[i] = (unsigned char)(bits >> 8 * i);
    if (log->bytes[last] == 0 && bits == 0) __syncthreads();
    if (log->bytes[last] == 0 && bits != 0) __syncwarp((unsigned)bits);
  }
}`,
};

const GLOBAL_LOG: Support = {
  name: 'log_open',
  code: `// An undo log in a global tape, where the entries of all threads are interleaved.
template <typename T>
struct LogColumn {
  T* first;
  long long stride;
  __device__ T& operator[](int entry) const { return first[entry * stride]; }
};

struct GlobalUndoLog {
  LogColumn<void*> address;
  LogColumn<unsigned long long> bits;
  LogColumn<unsigned char> bytes;
  int size, capacity;
};

__device__ inline void log_open(GlobalUndoLog* log, void** address, unsigned long long* bits, unsigned char* bytes,
                                long long stride, int capacity) {
  *log = {{address, stride}, {bits, stride}, {bytes, stride}, 0, capacity};
}`,
};
const GLOBAL_LOG_BYTES = 56;

const localLogBytes = (entries: number) => entries * LOG_ENTRY_BYTES + LOG_HEADER_BYTES;
const entriesIn = (share: number) => Math.max(1, Math.floor((share - LOG_HEADER_BYTES) / LOG_ENTRY_BYTES));

const declareLocalLog = (b: Builder, entries: number) =>
  b.alloc({ kind: 'opaque', name: `kerngrad::UndoLog<${entries}>`, bytes: localLogBytes(entries) }, 'undo');

function declareGlobalLog(b: Builder, tape: GlobalTape): Operand {
  const log = b.alloc({ kind: 'opaque', name: 'kerngrad::GlobalUndoLog', bytes: GLOBAL_LOG_BYTES }, 'undo');
  const columns = [
    tape.column(pointerTo(VOID), 'undo_address'),
    tape.column(scalar('unsigned long long'), 'undo_bits'),
    tape.column(scalar('unsigned char'), 'undo_bytes'),
  ];
  b.add(supportCall(GLOBAL_LOG, 'unknown', [log, ...columns, tape.stride(), tape.entries]));
  return log;
}

/** Records each write as it happens. `size` is the most entries that there can be, or else where it may grow. */
export function logStrategy(loop: Op, writes: readonly Access[], size: number | TapePlace): SaveStrategy {
  const logged = new Set(writes.map(({ op }) => op));
  const isVisibleToOthers = !writes.every(({ place }) => isPrivate(place));
  const capacity = (share: number) => (typeof size === 'number' ? Math.max(1, size) : entriesIn(share));
  return {
    choice: size === 'global' ? 'global log' : 'log',
    reason:
      typeof size === 'number'
        ? `the loop overwrites at most ${size} entries`
        : 'no small bound is known on what the loop overwrites, so a full log traps',
    slotBytes: 4,
    ownBytes: (_count, share) => (size === 'global' ? GLOBAL_LOG_BYTES : localLogBytes(capacity(share))),
    isIncremental: true,
    declare(b, { slots, share, global }) {
      const tape = size === 'global' ? global : undefined;
      const log = tape ? declareGlobalLog(b, tape) : declareLocalLog(b, capacity(share));
      const sizes = slots(INT, 'undo_size');
      const call = (name: string, ...operands: Operand[]) => supportCall(UNDO_LOG, 'unknown', [log, ...operands], name);
      const append = (name: string, ...operands: Operand[]) =>
        trapUnless(b, b.value(call(name, ...operands), BOOL), loop.location, tape ? GLOBAL_OVERFLOW : LOCAL_OVERFLOW);
      return {
        save: (slot) => b.store(sizes(slot), b.value(call('log_size'), INT)),
        load: (slot) => b.add(call('log_undo', b.load(sizes(slot)))),
        record(op, original) {
          if (op.kind === 'barrier' && isVisibleToOthers)
            append('log_barrier', ...(op.scope === 'warp' ? op.operands : []));
          if (!logged.has(original)) return;
          const address = operandOf(op);
          const value = operandOf(op, 1);
          append('log_store', address, op.kind === 'store' ? value : b.binary('add', b.load(address), value));
        },
      };
    },
  };
}
