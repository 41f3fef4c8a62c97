#pragma once

// An undo log in a global tape, where the entries of all threads are interleaved.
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
}

// A log that starts in the thread's own memory, and goes on in a global tape.
template <typename T, int Own>
struct SpillingColumn {
  T own[Own];
  LogColumn<T> rest;
  __device__ T& operator[](int entry) { return entry < Own ? own[entry] : rest[entry - Own]; }
};

template <int Own>
struct SpillingUndoLog {
  SpillingColumn<void*, Own> address;
  SpillingColumn<unsigned long long, Own> bits;
  SpillingColumn<unsigned char, Own> bytes;
  int size, capacity;
};

template <int Own>
__device__ inline void log_open(SpillingUndoLog<Own>* log, void** address, unsigned long long* bits,
                                unsigned char* bytes, long long stride, int capacity) {
  log->address.rest = {address, stride}, log->bits.rest = {bits, stride}, log->bytes.rest = {bytes, stride};
  log->size = 0, log->capacity = capacity < 0x7fffffff - Own ? Own + capacity : 0x7fffffff;
}
