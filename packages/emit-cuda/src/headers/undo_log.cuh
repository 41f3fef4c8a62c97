#pragma once

// What a thread overwrote, and the barriers that it passed, so that both can be undone in order.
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
__device__ inline bool log_barrier(Log* log, unsigned long long mask = 0) {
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
}
