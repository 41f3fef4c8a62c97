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
