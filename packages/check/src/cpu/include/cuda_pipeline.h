#pragma once
#include <cuda/atomic>
namespace cuda {
template <size_t Alignment> struct aligned_size_t {
  size_t value;
  explicit aligned_size_t(size_t value) : value(value) {}
  operator size_t() const { return value; }
};

// Only a thread's own pipeline.
template <thread_scope Scope> struct pipeline {
  int stages = 0;
  void producer_acquire() {}
  void producer_commit() { __pipeline_commit(), stages++; }
  void consumer_wait() { __pipeline_wait_prior(stages - 1); }
  void consumer_release() { stages--; }
};
inline pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <unsigned char Prior> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) { __pipeline_wait_prior(Prior); }
inline void memcpy_async(void* to, const void* from, size_t bytes, pipeline<thread_scope_thread>&) {
  kerngrad::cpu::start_copy(to, from, bytes, bytes);
}
template <class Group> void memcpy_async(const Group& group, void* to, const void* from, size_t bytes, pipeline<thread_scope_thread>&) {
  if (group.thread_rank() == 0) kerngrad::cpu::start_copy(to, from, bytes, bytes);
}
}  // namespace cuda
