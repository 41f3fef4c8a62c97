namespace cuda {
template <size_t Alignment> struct aligned_size_t {
  size_t value;
  explicit aligned_size_t(size_t value) : value(value) {}
  operator size_t() const { return value; }
};
// Where the block shares it, a stage is free once all have released it, and ready once all have filled it.
template <cuda::thread_scope Scope> struct pipeline {
  void producer_acquire() { if constexpr (Scope != thread_scope_thread) __syncthreads(); }
  void producer_commit() {}
  void consumer_wait() { if constexpr (Scope != thread_scope_thread) __syncthreads(); }
  void consumer_release() {}
};
template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {};
pipeline<thread_scope_thread> make_pipeline() { return {}; }
void __require_whole_block(unsigned threads) { if (threads != blockDim.x * blockDim.y * blockDim.z) __trap(); }
template <class Group, unsigned char Stages>
pipeline<thread_scope_block> make_pipeline(const Group& group, pipeline_shared_state<thread_scope_block, Stages>*) {
  __require_whole_block(group.size());
  __syncthreads();
  return {};
}
template <class Group, class State, class Role> pipeline<thread_scope_block> make_pipeline(const Group&, State*, Role) {
  __kerngrad_partitioned_pipeline();
  return {};
}
template <unsigned char Prior> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}

template <thread_scope Scope> struct barrier {
  void arrive_and_wait() { __syncthreads(); }
};
void init(barrier<thread_scope_block>*, long threads) { __require_whole_block(threads); }

// The last argument is a pipeline or a barrier.
template <class T, class Sync> void memcpy_async(T* to, const T* from, size_t bytes, Sync&) {
  __copy_elements(to, from, bytes, 0, 1);
}
template <class Group, class T, class Sync> void memcpy_async(const Group& group, T* to, const T* from, size_t bytes, Sync&) {
  __copy_elements(to, from, bytes, group.thread_rank(), group.size());
}
}
