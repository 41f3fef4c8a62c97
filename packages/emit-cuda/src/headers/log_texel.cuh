#pragma once
#include "texels.cuh"
#include "undo_log.cuh"

template <typename Log, typename T, typename U, typename... Views>
__device__ inline bool log_texel(Log* log, T* address, U value, const Views&... views) {
  const T old = load_texel(address, views...), next = (T)value;
  unsigned long long before = 0, after = 0;
  memcpy(&before, &old, sizeof old);
  memcpy(&after, &next, sizeof next);
  return before == after || log_entry(log, address, before, sizeof old);
}

// Undoes the last entry if it is a texel's, and says whether it was.
template <typename Log, typename... Views>
__device__ inline bool undo_texel(Log* log, const Views&... views) {
  const int last = log->size - 1, bytes = log->bytes[last];
  void* const address = log->address[last];
  const unsigned long long bits = log->bits[last];
  if ((unsigned long long)address >> 63 == 0) return false;
  if (bytes == 1) store_texel((unsigned char*)address, bits, views...);
  if (bytes == 2) store_texel((unsigned short*)address, bits, views...);
  if (bytes == 4) store_texel((unsigned*)address, bits, views...);
  if (bytes == 8) store_texel((unsigned long long*)address, bits, views...);
  log->size = last;
  return true;
}
