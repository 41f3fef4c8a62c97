#pragma once
#include <cuda/atomic>
namespace cuda {
template <size_t Alignment> struct aligned_size_t {
  size_t value;
  explicit aligned_size_t(size_t value) : value(value) {}
  operator size_t() const { return value; }
};

// A thread's own pipeline, or one in which all of a block both produce and consume.
template <thread_scope Scope> struct pipeline {
  int stages = 0;
  static void meet() { if (Scope != thread_scope_thread) __syncthreads(); }
  void producer_acquire() {}
  void producer_commit() { __pipeline_commit(), stages++; }
  void consumer_wait() { __pipeline_wait_prior(stages - 1), meet(); }
  void consumer_release() { stages--, meet(); }
};
template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {};
inline pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <class Group, class State> pipeline<thread_scope_block> make_pipeline(const Group& group, State*) { return group.sync(), pipeline<thread_scope_block>(); }
template <unsigned char Prior> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) { __pipeline_wait_prior(Prior); }

template <thread_scope Scope> struct barrier {
  void arrive_and_wait() { __pipeline_commit(), __pipeline_wait_prior(0), __syncthreads(); }
  friend void init(barrier*, long threads) {
    if (threads != kerngrad::cpu::thread_count) kerngrad::cpu::fail("the CPU runner has only barriers for a whole block");
  }
};

template <class Sync> void memcpy_async(void* to, const void* from, size_t bytes, Sync&) {
  kerngrad::cpu::start_copy(to, from, bytes, bytes);
}
template <class Group, class Sync> void memcpy_async(const Group& group, void* to, const void* from, size_t bytes, Sync&) {
  if (group.thread_rank() == 0) kerngrad::cpu::start_copy(to, from, bytes, bytes);
}
}  // namespace cuda
