#pragma once
#include "undo_log.cuh"

// Among the entries with no bytes, only those of the grid's barriers have an address.
template <typename Log>
__device__ inline bool log_grid_barrier(Log* log) {
  return log_entry(log, log, 0, 0);
}

template <typename Log>
__device__ inline void log_undo_over_grid(Log* log, int size) {
  while (log->size > size) {
    const int last = log->size - 1;
    if (log->bytes[last] == 0 && log->address[last] != nullptr) {
      log->size = last;
      cooperative_groups::this_grid().sync();
    } else {
      log_undo(log, last);
    }
  }
}
